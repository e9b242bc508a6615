"""The scale, details and style of many exhibits at once."""

import re

from examiner_app.actions.context import Context
from examiner_app.actions.details import FORMS, SCRIPT_CHOICES, SOURCES
from examiner_app.actions.forms import Choice, Field, Form, Number, Text, Values
from examiner_app.case.errors import CaseError
from examiner_app.case.many_exhibits import describe_many
from examiner_app.case.page_edits import DPI_RANGE
from examiner_app.case.records import STYLES
from examiner_app.text import counted

UNCHANGED = "unchanged"
_LEAVE = {UNCHANGED: "Leave as they are"}
_RESOLUTIONS = _LEAVE | {"given": "As given below", "file": "As each file states"}


def chosen_documents(context: Context) -> list[str]:
    """The case's own that are selected, or whose writer is, in the order of their list."""
    own, keys = context.session.case.contents, set(context.selected)
    listed = [*own.all_questioned, *(each for writer in own.writers for each in own.known_of(writer))]
    return [each.id for each in listed if each.id in keys or each.writer in keys]


def can_describe(context: Context) -> bool:
    own = context.session.case.contents
    held = (key in own.documents or (key in own.writers and own.known_of(key)) for key in context.selected)
    return context.session.can_edit() and any(held)


def _wanted(values: Values) -> Values:
    wanted = {key: values[key] for key in ("form", "source", "style", "script") if values[key] != UNCHANGED}
    wanted |= {key: values[key] for key in ("date", "notes") if values.get(key, "").strip()}
    if values["resolution"] != UNCHANGED:
        wanted["dpi"] = (values["dpi"], values["dpi"]) if values["resolution"] == "given" else None
    if first := values["numbering"].strip():
        if not (parts := re.fullmatch(r"(.*?)([1-9][0-9]{0,8})", first)):
            raise CaseError("The first exhibit number must end in a figure, such as K1.")
        wanted["numbering"] = parts[1], int(parts[2])
    return wanted


def edit_many(context: Context) -> None:
    session, documents = context.session, chosen_documents(context)
    fields: dict[str, Field] = {
        "numbering": Text("Number them from", hint="K1"),
        "date": Text("Date written"),
        "form": Choice("Original or copy", _LEAVE | FORMS),
        "source": Choice("Obtained", _LEAVE | SOURCES),
        "style": Choice("Style", _LEAVE | {"": "Not recorded"} | STYLES),
        "script": Choice("Script", _LEAVE | SCRIPT_CHOICES),
        "resolution": Choice("Resolution", _RESOLUTIONS),
        "dpi": Number("Dots to the inch", 300, DPI_RANGE, " dpi", chooses=("resolution", "given")),
    }
    if not session.concealed:
        fields["notes"] = Text("Notes", lines=2)
    note = f"For {counted(len(documents), 'document')}, in the order of the list. What you leave empty stays as it is."
    context.dialogs.fill_in(
        Form("Details of several exhibits", fields, note=note),
        lambda values: session.commit(describe_many(session.case.contents, documents, **_wanted(values))),
    )
