"""The actions that start, finish and sign a second examiner's review."""

from collections.abc import Callable, Sequence
from pathlib import Path

from examiner_app.actions import conditions, files, keys
from examiner_app.actions.action import Action
from examiner_app.actions.context import Context
from examiner_app.actions.forms import ChoiceField, Form, FormField, FormValues, TableField, TextField
from examiner_app.actions.workspaces import WorkspaceId
from examiner_app.case import blind, review
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.findings import opinions
from examiner_app.case.records import Opinion
from examiner_app.case.records.contents import Change, Contents
from examiner_app.case.records.reviews import Review
from examiner_app.case.review import signing

_REVIEW_NOTE = (
    "Until the reviewer has finished, the program hides the writers' names, the scores, and the first examiner's "
    "opinions and working notes, on any computer. The case file itself is not encrypted."
)


def _ask_reviewer(context: Context, case: Case, usual: str, author: str, save: Callable[[Change], object]) -> bool:
    review.check_reviewable(case.contents)
    form = Form("Blind review", {"name": TextField("Reviewer", usual)}, "Start the Review", _REVIEW_NOTE)
    answer = context.dialogs.show_form(
        form, lambda v: save(review.start(case.contents, v["name"], case.trail(), author))
    )
    return answer is not None


def _switch_examiner(context: Context, change: Change) -> bool:
    session = context.session
    if not session.commit(change, undoable=False):
        return False
    session.history.clear()
    # Otherwise the lead would stay open under its new label.
    session.look_at(chosen=None, other=None, front="questioned")
    context.go_to(WorkspaceId.PAGE)
    return True


def send_for_review(context: Context) -> None:
    """Ask for the reviewer's name, and start a blind review of the open case."""
    case = context.session.case
    if context.save_pending_text():
        _ask_reviewer(
            context, case, "", case.contents.details.examiner, lambda change: _switch_examiner(context, change)
        )


def open_for_review(context: Context, paths: Sequence[Path] = ()) -> None:
    """Start the blind review of a case file before any of the case is shown. Without `paths`, ask for the file."""
    for path in paths[:1] or context.dialogs.choose_files("Open a case to review", files.CASE_FILES, several=False):
        with Case.open(path) as case:
            if case.read_only:
                raise CaseError(f"The review cannot be recorded, because the case is read-only. {case.read_only}")
            usual = str(context.preferences.default_details().get("examiner", ""))
            usual = "" if usual == case.contents.details.examiner else usual
            if not blind.review_in_progress(case.contents) and not _ask_reviewer(context, case, usual, "", case.apply):
                return
        files.open_case(context, path)


def finish_review(context: Context) -> None:
    """Ask for confirmation, end the blind review, and show both examiners' opinions for them to sign."""
    session = context.session
    if not context.save_pending_text():
        return
    contents, under_way = session.case.contents, blind.review_in_progress(session.case.contents)
    change = review.finish(contents, session.unredacted)
    assert under_way is not None
    given = {each.subject for each in review.second_opinions(contents, under_way) if each.conclusion}
    lacking = len({each.subject for each in opinions.reported_opinions(contents) if each.conclusion} - given)
    detail = (
        "After you finish the review, you cannot change your opinion. You will see the first examiner's opinion, "
        "the names and the scores."
    )
    if lacking:
        detail += (
            f"\n\nYou have given no conclusion on {lacking} of the documents on which the first examiner gave one."
        )
    if context.dialogs.ask("Finish the review?", detail, "Finish and Compare") and _switch_examiner(context, change):
        blind.check_revealed(session.contents)
        compare_and_sign(context)


def abandon_review(context: Context) -> None:
    """End the blind review without a comparison, after asking."""
    detail = (
        "All hidden information will be shown again, and the opinions will not be compared. The report will state "
        "that a review was abandoned."
    )
    if context.save_pending_text() and context.dialogs.ask("Abandon the review?", detail, "Abandon"):
        _switch_examiner(context, review.abandon(context.session.case.contents, context.session.unredacted))


def _opinion_text(opinion: Opinion | None) -> str:
    return "\n".join(filter(None, opinions.wording_of(opinion))) or "No conclusion" if opinion else "None given"


def _comparison(contents: Contents, reviewed: Review) -> TableField:
    rows = []
    for row in review.summary(contents, reviewed):
        pair = row.members[0]
        writers = ", ".join(
            opinions.party_name(contents, each.either) + (f" ({label})" if label else "")
            for each in row.members
            for label in [each.second and reviewed.labels.get(each.second.id)]
        )
        about = "\n".join(filter(None, (", ".join(opinions.subject_names(contents, pair.either)), writers)))
        rows.append(
            [about, _opinion_text(pair.first), _opinion_text(pair.second), "\n".join((row.verdict, *row.marks))]
        )
    return TableField("The two opinions", ["Question", reviewed.examiner, reviewed.reviewer, "Comparison"], rows)


def _sign_once(context: Context, reviewed: Review, signer: str) -> bool:
    session, contents = context.session, context.session.case.contents
    both = reviewed.reviewer, reviewed.examiner
    signers = {name: f"{name}. {signing.signature_text(contents, reviewed, name)}" for name in both}
    fields: dict[str, FormField] = {
        "table": _comparison(contents, reviewed),
        "signer": ChoiceField("Signed by", signers, signer),
        "remarks": TextField(
            "Remarks", hint="If your opinions differ, say how you resolved the difference, or that it remains.", lines=2
        ),
        **keys.key_fields(context, signer),
    }

    def sign(values: FormValues) -> bool:
        change = signing.sign(
            session.case.contents, values["signer"], values["remarks"], keys.chosen_key(context, values)
        )
        return session.commit(change, undoable=False)

    note = " ".join([review.outcome(contents, reviewed), *review.caveats(contents, reviewed)])
    return context.dialogs.show_form(Form("Compare and sign", fields, "Sign", note), sign) is not None


def compare_and_sign(context: Context) -> None:
    """Show the two opinions side by side until both examiners have signed, or one of them cancels."""
    context.save_pending_text()
    case, is_first = context.session.case, True
    while reviewed := review.latest_review(case.contents):
        waiting = signing.unsigned_examiners(case.contents, reviewed)
        if not (waiting or is_first) or not _sign_once(context, reviewed, (waiting or [reviewed.reviewer])[-1]):
            return
        is_first = False


def _review_in_progress(context: Context) -> bool:
    return conditions.editable(context) and blind.review_in_progress(context.session.contents) is not None


def _may_start(context: Context) -> bool:
    return conditions.editable(context) and conditions.has_contents(context) and not _review_in_progress(context)


def _comparable(context: Context) -> bool:
    contents = context.session.contents
    return review.latest_review(contents) is not None and not blind.documents_awaiting_view(contents)


ACTIONS = {
    "opinion": Action(
        "Wor&ksheet and Opinion", lambda c: c.open_tool("opinion"), "Ctrl+R", enabled=conditions.has_contents
    ),
    "send-for-review": Action("&Start a Blind Review…", send_for_review, enabled=_may_start),
    "open-for-review": Action("Open a Case to Re&view…", open_for_review),
    "finish-review": Action("&Finish the Review…", finish_review, enabled=_review_in_progress),
    "abandon-review": Action("&Abandon the Review…", abandon_review, enabled=_review_in_progress),
    "sign": Action("&Compare and Sign…", compare_and_sign, enabled=_comparable),
}
