"""The actions that take material and opinions out of a case. Each asks for the reason, and records it."""

from collections.abc import Callable

from examiner_app.actions import conditions
from examiner_app.actions.action import Action
from examiner_app.actions.context import Context, DialogsProtocol
from examiner_app.actions.forms import ChoiceField, Form, FormField, FormValues, TableField, TextField
from examiner_app.case import blind
from examiner_app.case.edits import removal
from examiner_app.case.records.contents import Change
from examiner_app.case.records.removals import Manner
from examiner_app.case.review.set_aside import kept_items

MANNERS = {
    Manner.SET_ASIDE.value: "Set aside: it stays on the record, and the report lists it",
    Manner.REDACTED.value: "Redact: it is the wrong file or another person's data, and must not be disclosed",
}
_REASON_HINT = "The report prints your reason. If you redact an item, do not name the person or the file in the reason."
_RESTORE = "restore"


def reason_fields() -> dict[str, FormField]:
    """Return the form fields that ask why an item is removed, and whether to set it aside or redact it.

    `given_reason` reads their values.
    """
    return {"reason": TextField("Reason", hint=_REASON_HINT, lines=2), "manner": ChoiceField("Treat it as", MANNERS)}


def given_reason(values: FormValues) -> tuple[str, Manner]:
    """Return the reason for a removal and its manner (set aside or redacted) from the values of `reason_fields`."""
    return values["reason"], Manner(values["manner"])


def ask_reason(dialogs: DialogsProtocol, title: str, note: str, save: Callable[[str, Manner], object]) -> bool:
    """Ask why an item is removed and whether to set it aside or redact it, and pass both answers to `save`.

    Return False if the examiner cancels.
    """
    form = Form(title, reason_fields(), title.partition(" ")[0], note, wide=True)
    return dialogs.show_form(form, lambda values: save(*given_reason(values))) is not None


def remove_selected(context: Context) -> None:
    """Take the selected writers, documents and collections out of the examination."""
    session, own = context.session, context.session.case.contents
    keys = [
        each for each in context.selected if each in own.writers or each in own.documents or each in own.collections
    ]
    lost = removal.work_lost(removal.remove(own, keys, manner=Manner.SET_ASIDE))
    note = f"The following work will also be removed: {lost}." if lost else ""

    def save(reason: str, manner: Manner) -> bool:
        return session.commit(removal.remove(session.case.contents, keys, reason, manner))

    ask_reason(context.dialogs, "Remove from the examination", note, save)


def undo(context: Context) -> None:
    """Undo the latest change. If that takes out scans that have been examined, ask for the reason first."""
    session = context.session
    context.save_pending_text()
    reversal = session.history.next_undo
    if reversal is None or not removal.needs_reason(session.case.contents, reversal):
        session.undo()
        return

    def save(reason: str, manner: Manner) -> None:
        explained: Change = removal.with_reason(session.case.contents, reversal, reason, manner)
        session.undo(explained)

    note = "These scans have already been examined, so the case must record why they are taken out."
    ask_reason(context.dialogs, "Undo adding the scans", note, save)


def review_removals(context: Context) -> None:
    """List what was set aside or redacted, and offer to bring back or to redact something that was set aside."""
    session, contents = context.session, context.session.case.contents
    blind.check_revealed(contents)
    rows, choices = [], {}
    for key, each in contents.removals.items():
        what = "\n".join(kept_items(contents, each)) or each.what
        rows.append([each.time[:10], "Redacted" if each.manner is Manner.REDACTED else "Set aside", what, each.reason])
        if each.kept:
            choices[key] = f"{each.time[:10]}: {what.splitlines()[0]}"
    fields: dict[str, FormField] = {"table": TableField("Removals", ["Date", "Treatment", "What", "Reason"], rows)}
    if not choices or not session.can_edit():
        context.dialogs.show_form(Form("Set aside and redacted", fields, "Close"))
        return
    fields |= {
        "removal": ChoiceField("Item", choices),
        "action": ChoiceField("Action", {_RESTORE: "Bring it back into the examination", "redact": "Redact it"}),
        "reason": TextField("Reason for redacting", hint=_REASON_HINT),
    }

    def save(values: FormValues) -> bool:
        own, key = session.case.contents, values["removal"]
        restores = values["action"] == _RESTORE
        return session.commit(
            removal.restore(own, key) if restores else removal.redact_set_aside(own, key, values["reason"])
        )

    context.dialogs.show_form(Form("Set aside and redacted", fields, "Apply"), save)


ACTIONS = {
    "undo": Action("&Undo", undo, "Ctrl+Z", "undo", lambda c: c.session.history.undo_title),
    "remove": Action("Remo&ve from the Examination…", remove_selected, enabled=conditions.can_remove),
    "removals": Action("Set Aside and Redac&ted…", review_removals, enabled=lambda c: c.session.contents.removals),
}
