"""Writing, issuing and exporting the report, and handing a copy of the case over."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from examiner_app.actions import conditions, details, files
from examiner_app.actions.action import Action
from examiner_app.actions.context import Context
from examiner_app.actions.files import suggested_path
from examiner_app.actions.forms import Choice, Field, Form, Remark, Text
from examiner_app.case import blind, issuing
from examiner_app.case.schema import SUFFIX
from examiner_app.report import saving
from examiner_app.report.exports import write_csv, write_json
from examiner_app.workflow.task import Task

Write = Callable[[Path, Task, str | None], object]
"""Gets the SHA-256 of the model in use."""


def _check(context: Context) -> None:
    context.save_typing()
    blind.check_revealed(context.session.case.contents)
    saving.check_recordable(context.session.case)


def _is_named(context: Context) -> bool:
    own, note = context.session.case.contents.details, "The report names the case and its examiner."
    return bool(own.examiner and own.reference) or details.edit_details(context, note=note, verb="Continue")


def _export(context: Context, what: str, suggestion: Path, write: Write, *, of_results: bool = True) -> None:
    session, again = context.session, False
    if of_results and session.needs_examining:
        why = "Some results are missing or out of date, and would be marked so."
        answer = context.dialogs.ask("Examine again first?", why, "Examine Again", "Leave as They Are")
        if answer is None:
            return
        again = answer == "Examine Again"
    path = context.dialogs.choose_target(f"Write the {what}", suggestion, suggestion.suffix[1:].upper())
    if path is None:
        return

    def run(task: Task) -> None:
        write(path, task, session.model.sha256 if session.model else None)

    if again:
        session.examine()
    session.jobs.work(f"Writing the {what}", run, lambda _: context.say_written(path), owed=True)


def _typeset(context: Context, kind: str, **options: object) -> Write:
    case = context.session.case
    return lambda path, task, model: context.typeset(kind, case, path, task, model=model, **options)


def write_report(context: Context, kind: str = "pdf", suffix: str = ".pdf") -> None:
    _check(context)
    if _is_named(context):
        _export(context, "report", suggested_path(context, suffix), _typeset(context, kind))


def write_trail(context: Context) -> None:
    _check(context)
    _export(context, "audit trail", suggested_path(context, " trail.pdf"), _typeset(context, "trail"), of_results=False)


def export(context: Context, name: str, writer: Callable[..., None]) -> None:
    _check(context)
    case, suggestion = context.session.case, suggested_path(context, f".{name.lower()}")
    _export(context, f"{name} export", suggestion, lambda path, _, model: writer(case, path, model=model, replace=True))


def preview(context: Context) -> None:
    context.save_typing()
    blind.check_revealed(context.session.case.contents)
    context.open_tool("preview")


def issue(context: Context) -> None:
    """Nothing is examined on the way: what is issued is what the examiner has read."""
    _check(context)
    if not _is_named(context):
        return
    if files.is_unnamed(context):  # it might be discarded, and the report's number with it
        detail = "An issued report is kept in its case, and this case has no file yet."
        if not context.dialogs.ask("Save the case first?", detail, "Save…") or not files.save_as(context, wait=True):
            return
    contents = context.session.case.contents
    last, number = issuing.last_issued(contents), issuing.next_report(contents, "to be given").number
    doubts = ["Some results are missing or out of date."] * context.session.needs_examining
    doubts += issuing.reservations(contents)
    fields: dict[str, Field] = {"reason": Text(f"Why it replaces report {last.number}", lines=3)} if last else {}
    fields["doubts"] = Remark("It will say", "\n".join(doubts)) if doubts else Remark("Review", "Both have signed.")
    note = f"It becomes report {number} of this case, and is kept in the case for good. This cannot be undone."
    values = context.dialogs.fill_in(
        Form("Issue the report", fields, "Issue", note, wide=True),
        lambda values: issuing.next_report(contents, values.get("reason", "")),
    )
    if values is not None:
        write = _typeset(context, "pdf", issue=values.get("reason", ""))
        _export(context, "report", suggested_path(context, f" report {number}.pdf"), write, of_results=False)


def save_issued(context: Context) -> None:
    case = context.session.case
    blind.check_revealed(case.contents)
    replaced = {each.replaces: f", replaced by {each.number}" for each in case.contents.issued.values()}
    reports = {
        key: f"Report {each.number}, issued {each.time[:10]}{replaced.get(each.number, '')}"
        for key, each in reversed(list(case.contents.issued.items()))
    }
    form = Form("Issued reports", {"report": Choice("Report", reports)}, "Save a Copy", "Each is as it was issued.")
    if values := context.dialogs.fill_in(form):
        report = case.contents.issued[values["report"]]
        suggestion = suggested_path(context, f" report {report.number}.pdf")
        _export(
            context,
            "report",
            suggestion,
            lambda path, *_: saving.save_issued_again(case, path, report),
            of_results=False,
        )


def hand_over(context: Context) -> None:
    _check(context)
    case = context.session.case
    detail = (
        "The copy holds the case as it stands, with whole scans, masked parts included. It lacks what you removed or "
        "withdrew, and says that it is such a copy. This case is not changed."
    )

    def write(path: Path, task: Task, model: str | None) -> None:
        saving.hand_over(case, path, lambda done, total: task.progress(done, total, ""), replace=True)

    if context.dialogs.ask("Write a copy to hand over?", detail, "Continue"):
        _export(context, "hand-over copy", suggested_path(context, f" hand-over{SUFFIX}"), write, of_results=False)


def _several_documents(context: Context) -> bool:
    return conditions.documents(context) and len(context.selected) > 1


_FULL = conditions.has_contents
ACTIONS = {
    "preview": Action("&Preview the Report…", preview, "Ctrl+Shift+P", "report", _FULL, short="Report"),
    "report": Action("Write &Report…", write_report, "Ctrl+P", enabled=_FULL),
    "word": Action("Write Report for &Word…", partial(write_report, kind="word", suffix=".docx"), enabled=_FULL),
    "issue": Action("&Issue the Report…", issue, enabled=_FULL),
    "issued": Action("Issued Rep&orts…", save_issued, enabled=lambda context: context.session.contents.issued),
    "trail-file": Action("Write the Audit &Trail…", write_trail, enabled=_FULL),
    "csv": Action("Export &CSV…", partial(export, name="CSV", writer=write_csv), enabled=_FULL),
    "json": Action("Export &JSON…", partial(export, name="JSON", writer=write_json), enabled=_FULL),
    "hand-over": Action("Write a &Hand-Over Copy…", hand_over, enabled=_FULL),
    "letterhead": Action("&Letterhead…", details.edit_letterhead, enabled=conditions.editable),
    "grades": Action("Scale of Opi&nions…", details.edit_grades, enabled=conditions.editable),
    "join": Action("Make &One Document of These…", details.join_files, enabled=_several_documents),
}
