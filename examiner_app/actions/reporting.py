"""The actions that write, issue and export the report, and that write a hand-over copy of the case."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from examiner_app.actions import conditions, details, files, keys
from examiner_app.actions.action import Action
from examiner_app.actions.context import Context
from examiner_app.actions.files import suggested_path
from examiner_app.actions.forms import CheckListField, ChoiceField, Form, FormField, FormValues, TableField, TextField
from examiner_app.case import blind
from examiner_app.case.errors import CaseError
from examiner_app.case.findings import opinions
from examiner_app.case.keys import SigningKey
from examiner_app.case.review import issuing
from examiner_app.case.review.checklist import checklist
from examiner_app.case.review.handover import HandOverPlan
from examiner_app.case.store.schema import SUFFIX
from examiner_app.report import saving
from examiner_app.report.exports import write_csv, write_json
from examiner_app.workflow.task import Task

ExportWriter = Callable[[Path, Task, str | None], object]
"""Writes a file. Its third argument is the SHA-256 of the model in use."""


def _check_exportable(context: Context) -> None:
    context.save_pending_text()
    blind.check_revealed(context.session.case.contents)
    saving.check_recordable(context.session.case)


def _ensure_case_details(context: Context) -> bool:
    own, note = context.session.case.contents.details, "The report needs a case reference and the name of the examiner."
    return bool(own.examiner and own.reference) or details.edit_details(context, note=note, verb="Continue")


def _export(context: Context, what: str, suggestion: Path, write: ExportWriter, *, of_results: bool = True) -> None:
    session, again = context.session, False
    if of_results and session.needs_examining:
        why = (
            "Some results are missing or out of date. Unless you examine again, the saved file will mark them as "
            "missing or out of date."
        )
        answer = context.dialogs.ask("Examine again first?", why, "Examine Again", "Leave as They Are")
        if answer is None:
            return
        again = answer == "Examine Again"
    path = context.dialogs.choose_save_path(f"Write the {what}", suggestion, suggestion.suffix[1:].upper())
    if path is None:
        return

    def run(task: Task) -> None:
        write(path, task, session.model.sha256 if session.model else None)

    if again:
        session.examine()
    session.jobs.work(f"Writing the {what}", run, lambda _: context.show_written_file(path), owed=True)


def _typeset(context: Context, kind: str, **options: object) -> ExportWriter:
    case = context.session.case
    return lambda path, task, model: context.typeset(kind, case, path, task, model=model, **options)


def write_report(context: Context, kind: str = "pdf", suffix: str = ".pdf") -> None:
    """Write a draft of the report as a PDF or, with `kind="word"`, as a Word file."""
    _check_exportable(context)
    if _ensure_case_details(context):
        _export(context, "report", suggested_path(context, suffix), _typeset(context, kind))


def write_annex(context: Context) -> None:
    """Write the report's technical annex alone as a PDF."""
    _check_exportable(context)
    _export(context, "technical annex", suggested_path(context, " annex.pdf"), _typeset(context, "annex"))


def write_trail(context: Context) -> None:
    """Write the audit trail alone as a PDF."""
    _check_exportable(context)
    _export(context, "audit trail", suggested_path(context, " trail.pdf"), _typeset(context, "trail"), of_results=False)


def export_results(context: Context, name: str, writer: Callable[..., None]) -> None:
    """Export the results with `writer`. The `name` of the format, such as "CSV", also gives the file's suffix."""
    _check_exportable(context)
    case, suggestion = context.session.case, suggested_path(context, f".{name.lower()}")
    _export(context, f"{name} export", suggestion, lambda path, _, model: writer(case, path, model=model, replace=True))


def preview_report(context: Context) -> None:
    """Open the preview of the report."""
    context.save_pending_text()
    blind.check_revealed(context.session.case.contents)
    context.open_tool("preview")


def _checklist_field(context: Context) -> TableField:
    session = context.session
    items = checklist(session.unredacted, results_due=session.needs_examining)
    rows = [[each.topic, "\n".join(each.problems) or "✓ Nothing to do"] for each in items]
    return TableField("Checklist", ["Topic", "Missing, out of date or unchecked"], rows, fits_rows=True)


def show_checklist(context: Context) -> None:
    """Show everything that is missing, out of date or unchecked before the report is issued."""
    context.save_pending_text()
    blind.check_revealed(context.session.case.contents)
    note = "Nothing on this list prevents you from issuing the report."
    context.dialogs.show_form(Form("Before you issue", {"checklist": _checklist_field(context)}, "Close", note))


def confirm_opinions(context: Context) -> None:
    """List the opinions that were recorded before the evidence changed, and confirm those that the examiner ticks."""
    context.save_pending_text()
    session = context.session
    waiting = opinions.awaiting_confirmation(session.case.contents)
    if not waiting:
        raise CaseError("There is nothing to confirm. The evidence has not changed since you recorded your opinions.")
    options = [f"{opinions.question_title(session.unredacted, each)}: {each.conclusion}" for each in waiting]
    note = "These opinions were recorded before the evidence changed. Untick any that you no longer hold."
    fields = {"held": CheckListField("Opinions", options, range(len(waiting)))}

    def confirm(values: FormValues) -> bool:
        return session.commit(opinions.reaffirm_many(session.case.contents, [waiting[at] for at in values["held"]]))

    context.dialogs.show_form(Form("Confirm opinions", fields, "Confirm", note, wide=True), confirm)


def _can_confirm_opinions(context: Context) -> bool:
    session = context.session
    return session.can_edit() and session.visible.fully_revealed and bool(session.contents.opinions)


def issue_report(context: Context) -> None:
    """Issue the next numbered report, and store it permanently in the case.

    The results are not updated first, so that the issued report matches the draft that the examiner has read.
    """
    _check_exportable(context)
    if not _ensure_case_details(context):
        return
    if files.is_unnamed(context):  # An unnamed case might be discarded, and the report's number would be lost with it.
        detail = "An issued report is stored in the case file, and this case has not been saved as a file yet."
        if not context.dialogs.ask("Save the case first?", detail, "Save…") or not files.save_as(context, wait=True):
            return
    contents = context.session.case.contents
    last, number = issuing.last_issued(contents), issuing.next_report(contents, "to be given").number
    fields: dict[str, FormField] = (
        {"reason": TextField(f"Why it replaces report {last.number}", lines=3)} if last else {}
    )
    fields["checklist"] = _checklist_field(context)
    note = (
        f"This will be report {number} of this case, and it will be stored in the case permanently. You cannot undo "
        "this."
    )
    fields |= keys.key_fields(context, contents.details.examiner)
    unlocked: list[SigningKey | None] = []

    def check(values: FormValues) -> None:
        key = keys.chosen_key(context, values)
        issuing.next_report(contents, values.get("reason", ""), key.certificate if key else None)
        unlocked.append(key)

    if values := context.dialogs.show_form(Form("Issue the report", fields, "Issue", note, wide=True), check):
        write = _typeset(context, "pdf", issue=values.get("reason", ""), key=unlocked[-1])
        _export(context, "report", suggested_path(context, f" report {number}.pdf"), write, of_results=False)


def save_issued(context: Context) -> None:
    """Ask for one of the issued reports, and save a copy of it."""
    case = context.session.case
    blind.check_revealed(case.contents)
    replaced = {each.replaces: f", replaced by {each.number}" for each in case.contents.issued.values()}
    reports = {
        key: f"Report {each.number}, issued {each.time[:10]}{replaced.get(each.number, '')}"
        for key, each in reversed(list(case.contents.issued.items()))
    }
    form = Form(
        "Issued reports",
        {"report": ChoiceField("Report", reports)},
        "Save a Copy",
        "The copy is identical to the report that was issued.",
    )
    if values := context.dialogs.show_form(form):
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
    """Show what a copy of the case for another party will and will not hold, and then write it."""
    _check_exportable(context)
    case = context.session.case

    def plans(task: Task) -> tuple[HandOverPlan, HandOverPlan]:
        return HandOverPlan.of(case), HandOverPlan.of(case, unmasked=True)

    context.session.jobs.work("Listing what the copy will hold", plans, lambda both: _confirm_hand_over(context, *both))


def _confirm_hand_over(context: Context, plan: HandOverPlan, unmasked: HandOverPlan) -> None:
    case = context.session.case
    fields: dict[str, FormField] = {"plan": TableField("Contents", ["Item", "In the copy"], plan.summary())}
    if whole := [each.name for each, masked in zip(unmasked.files, plan.files, strict=True) if each != masked]:
        options = {"": "Remove them, as listed above", "shown": f"Include them: {', '.join(whole)}"}
        fields["masks"] = ChoiceField("Masked regions", options)
    note = (
        "Whoever receives this copy of the case can check its audit trail against an issued report. The open case is "
        "not changed."
    )
    if (values := context.dialogs.show_form(Form("Write a copy to hand over", fields, "Continue", note))) is None:
        return

    def write(path: Path, task: Task, model: str | None) -> None:
        saving.save_hand_over_copy(
            case,
            path,
            lambda done, total: task.progress(done, total, ""),
            replace=True,
            unmasked=bool(values.get("masks")),
        )

    _export(context, "hand-over copy", suggested_path(context, f" hand-over{SUFFIX}"), write, of_results=False)


def _several_documents(context: Context) -> bool:
    return conditions.documents_selected(context) and len(context.selected) > 1


_HAS_CONTENTS = conditions.has_contents
ACTIONS = {
    "preview": Action("&Preview the Report…", preview_report, "Ctrl+Shift+P", "report", _HAS_CONTENTS, short="Report"),
    "report": Action("Write &Report…", write_report, "Ctrl+P", enabled=_HAS_CONTENTS),
    "word": Action(
        "Write Report for &Word…", partial(write_report, kind="word", suffix=".docx"), enabled=_HAS_CONTENTS
    ),
    "annex": Action("Write the Technical Anne&x…", write_annex, enabled=_HAS_CONTENTS),
    "confirm-opinions": Action("Confir&m Opinions…", confirm_opinions, enabled=_can_confirm_opinions),
    "checklist": Action("Ch&ecklist Before Issuing…", show_checklist, enabled=_HAS_CONTENTS),
    "issue": Action("&Issue the Report…", issue_report, enabled=_HAS_CONTENTS),
    "issued": Action("Issued Rep&orts…", save_issued, enabled=lambda context: context.session.contents.issued),
    "trail-file": Action("Write the Audit &Trail…", write_trail, enabled=_HAS_CONTENTS),
    "csv": Action("Export &CSV…", partial(export_results, name="CSV", writer=write_csv), enabled=_HAS_CONTENTS),
    "json": Action("Export &JSON…", partial(export_results, name="JSON", writer=write_json), enabled=_HAS_CONTENTS),
    "hand-over": Action("Write a &Hand-Over Copy…", hand_over, enabled=_HAS_CONTENTS),
    "letterhead": Action("&Letterhead and Standing Text…", details.edit_letterhead, enabled=conditions.editable),
    "grades": Action("Scale of Opi&nions…", details.edit_grades, enabled=conditions.editable),
    "join": Action("Make &One Document of These…", details.join_files, enabled=_several_documents),
}
