"""Starting, finishing and signing a second examiner's review."""

from collections.abc import Callable

from examiner_app.actions import conditions, files
from examiner_app.actions.action import Action
from examiner_app.actions.context import Context
from examiner_app.actions.forms import Choice, Field, Form, Grid, Text, Values
from examiner_app.case import blind, opinions, review
from examiner_app.case.contents import Change, Contents
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.records import Opinion
from examiner_app.case.review_records import Review

_HIDDEN = (
    "Until the reviewer has recorded a conclusion and finished, the case shows no names, no scores, and nothing of "
    "the first examiner's opinion or working, wherever it is opened."
)


def _ask_reviewer(context: Context, case: Case, usual: str, author: str, save: Callable[[Change], object]) -> bool:
    review.check_reviewable(case.contents)
    form = Form("Blind review", {"name": Text("Reviewer", usual)}, "Start the Review", _HIDDEN)
    answer = context.dialogs.fill_in(form, lambda v: save(review.start(case.contents, v["name"], case.trail(), author)))
    return answer is not None


def _change_hands(context: Context, change: Change) -> bool:
    session = context.session
    if not session.commit(change, undoable=False):
        return False
    session.history.clear()
    session.look_at(chosen=None, other=None, front="questioned")  # or the lead would stay open, under its new label
    context.go_to("page")
    return True


def send_for_review(context: Context) -> None:
    case = context.session.case
    if context.save_typing():
        _ask_reviewer(context, case, "", case.contents.details.examiner, lambda change: _change_hands(context, change))


def open_for_review(context: Context) -> None:
    """The review starts before anything of the case is on screen."""
    for path in context.dialogs.choose_files("Open a case to review", files.CASE_FILES, several=False):
        with Case.open(path) as case:
            if case.read_only:
                raise CaseError(f"A review is written into the case, which is read-only. {case.read_only}")
            usual = str(context.preferences.usual_details().get("examiner", ""))
            usual = "" if usual == case.contents.details.examiner else usual
            if not blind.open_review(case.contents) and not _ask_reviewer(context, case, usual, "", case.apply):
                return
        files.open_case(context, path)


def finish(context: Context) -> None:
    session = context.session
    if not context.save_typing():
        return
    contents, under_way = session.case.contents, blind.open_review(session.case.contents)
    change = review.finish(contents, session.contents)
    assert under_way is not None
    given = {each.subject for each in review.second_opinions(contents, under_way) if each.conclusion}
    lacking = len({each.subject for each in opinions.standing(contents) if each.conclusion} - given)
    detail = "Your opinion cannot be changed after this. You then see the first examiner's, the names and the scores."
    detail += f"\n\nThe first examiner concluded on {lacking} more of the questioned documents than you." * bool(
        lacking
    )
    if context.dialogs.ask("Finish the review?", detail, "Finish and Compare") and _change_hands(context, change):
        blind.check_revealed(session.contents)
        compare_and_sign(context)


def abandon(context: Context) -> None:
    detail = "Everything is shown again, and no comparison is made. The report will say that a review was abandoned."
    if context.save_typing() and context.dialogs.ask("Abandon the review?", detail, "Abandon"):
        _change_hands(context, review.abandon(context.session.case.contents, context.session.contents))


def _said(opinion: Opinion | None) -> str:
    return "\n".join(filter(None, opinions.wording_of(opinion))) or "No conclusion" if opinion else "None given"


def _comparison(contents: Contents, reviewed: Review) -> Grid:
    rows = []
    for row in review.summary(contents, reviewed):
        pair = row.members[0]
        writers = ", ".join(
            opinions.writer_name(contents, each.either) + (f" ({label})" if label else "")
            for each in row.members
            for label in [each.second and reviewed.labels.get(each.second.id)]
        )
        about = "\n".join(filter(None, (", ".join(opinions.subject_names(contents, pair.either)), writers)))
        rows.append([about, _said(pair.first), _said(pair.second), "\n".join((row.verdict, *row.marks))])
    return Grid("The two opinions", ["Question", reviewed.examiner, reviewed.reviewer, "Comparison"], rows)


def _sign_once(context: Context, reviewed: Review) -> bool:
    session, contents = context.session, context.session.case.contents
    both = reviewed.reviewer, reviewed.examiner
    signers = {name: f"{name}. {review.signature_text(contents, reviewed, name)}" for name in both}
    waiting = [name for name in both if name in review.unsigned(contents, reviewed)]
    fields: dict[str, Field] = {
        "table": _comparison(contents, reviewed),
        "signer": Choice("Signed by", signers, next(iter(waiting), None)),
        "remarks": Text("Remarks", hint="Where you differ: how that was settled, or that it stands.", lines=2),
    }

    def sign(values: Values) -> bool:
        return session.commit(review.sign(session.case.contents, values["signer"], values["remarks"]), undoable=False)

    note = " ".join([review.outcome(contents, reviewed), *review.caveats(contents, reviewed)])
    return context.dialogs.fill_in(Form("Compare and sign", fields, "Sign", note), sign) is not None


def compare_and_sign(context: Context) -> None:
    context.save_typing()
    case = context.session.case
    while (reviewed := review.latest_review(case.contents)) and _sign_once(context, reviewed):
        if not review.unsigned(case.contents, case.contents.reviews[reviewed.id]):
            return


def _under_way(context: Context) -> bool:
    return conditions.editable(context) and blind.open_review(context.session.contents) is not None


def _may_start(context: Context) -> bool:
    return conditions.editable(context) and conditions.has_contents(context) and not _under_way(context)


def _comparable(context: Context) -> bool:
    contents = context.session.contents
    return review.latest_review(contents) is not None and not blind.awaiting_view(contents)


ACTIONS = {
    "opinion": Action(
        "Wor&ksheet and Opinion", lambda c: c.open_tool("opinion"), "Ctrl+R", enabled=conditions.has_contents
    ),
    "send-for-review": Action("&Start a Blind Review…", send_for_review, enabled=_may_start),
    "open-for-review": Action("Open a Case to Re&view…", open_for_review),
    "finish-review": Action("&Finish the Review…", finish, enabled=_under_way),
    "abandon-review": Action("&Abandon the Review…", abandon, enabled=_under_way),
    "sign": Action("&Compare and Sign…", compare_and_sign, enabled=_comparable),
}
