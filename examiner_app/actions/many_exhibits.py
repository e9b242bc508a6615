"""The action that sets the details, style and resolution of several exhibits at once."""

import re

from examiner_app.actions.context import Context
from examiner_app.actions.details import FORMS, SCRIPT_CHOICES, SOURCES, receipt_fields
from examiner_app.actions.forms import ChoiceField, Form, FormField, FormValues, NumberField, TextField
from examiner_app.case.edits.bulk_edits import describe_many
from examiner_app.case.edits.page_edits import DPI_RANGE
from examiner_app.case.errors import CaseError
from examiner_app.case.records import STYLES, Exhibit
from examiner_app.text import counted

UNCHANGED = "unchanged"
_LEAVE = {UNCHANGED: "Leave as they are"}
_RESOLUTIONS = _LEAVE | {"given": "As given below", "file": "As each file states"}


def selected_documents(context: Context) -> list[str]:
    """Return the ids of the selected documents and of the selected writers' documents, in the order shown.

    Documents from a collection are left out.
    """
    own, keys = context.session.case.contents, set(context.selected)
    listed = [*own.all_questioned, *(each for writer in own.writers for each in own.known_writing_of(writer))]
    return [each.id for each in listed if each.id in keys or each.writer in keys]


def can_edit_exhibits(context: Context) -> bool:
    """Return whether the selection includes any document whose details can be edited."""
    own = context.session.case.contents
    held = (key in own.documents or (key in own.writers and own.known_writing_of(key)) for key in context.selected)
    return context.session.can_edit() and any(held)


def _requested_changes(values: FormValues) -> FormValues:
    wanted = {key: values[key] for key in ("form", "source", "style", "script") if values[key] != UNCHANGED}
    wanted |= {key: values[key] for key in ("date", *Exhibit.free_text) if values.get(key, "").strip()}
    if values["resolution"] != UNCHANGED:
        wanted["dpi"] = (values["dpi"], values["dpi"]) if values["resolution"] == "given" else None
    if first := values["numbering"].strip():
        if not (parts := re.fullmatch(r"(.*?)([1-9][0-9]{0,8})", first)):
            raise CaseError("The first exhibit number must end in a number, such as K1.")
        wanted["numbering"] = parts[1], int(parts[2])
    return wanted


def edit_exhibits(context: Context) -> None:
    """Show the form for the details of all the selected documents."""
    session, documents = context.session, selected_documents(context)
    fields: dict[str, FormField] = {
        "numbering": TextField("Number them from", hint="K1"),
        "date": TextField("Date written"),
        "form": ChoiceField("Original or copy", _LEAVE | FORMS),
        "source": ChoiceField("Obtained", _LEAVE | SOURCES),
        "style": ChoiceField("Style", _LEAVE | {"": "Not recorded"} | STYLES),
        "script": ChoiceField("Script", _LEAVE | SCRIPT_CHOICES),
        "resolution": ChoiceField("Resolution", _RESOLUTIONS),
        "dpi": NumberField("Dots per inch", 300, DPI_RANGE, " dpi", chooses=("resolution", "given")),
    }
    if not session.visible.concealed:
        fields |= receipt_fields() | {"notes": TextField("Notes", lines=2)}
    note = (
        f"These details apply to {counted(len(documents), 'document')}, in the order of the list. Fields that you "
        "leave empty are not changed."
    )
    context.dialogs.show_form(
        Form("Details of several exhibits", fields, note=note, wide=True),
        lambda values: session.commit(describe_many(session.case.contents, documents, **_requested_changes(values))),
    )
