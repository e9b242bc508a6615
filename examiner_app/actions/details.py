"""The details of a case and of an exhibit, the verbal scale, and blind mode."""

import math
import re

from examiner_app.actions.context import Context
from examiner_app.actions.forms import Choice, Field, Form, Remark, Text, TextPair, Values
from examiner_app.case import blind, edits
from examiner_app.case.errors import CaseError
from examiner_app.case.records import STYLES
from examiner_app.case.scale import verbal_scale
from examiner_app.text import counted

FORMS = {"": "Not recorded", "original": "Original", "copy": "Copy"}
SOURCES = {
    "": "Not recorded",
    "requested": "Requested (written on request)",
    "collected": "Collected (course of business)",
}
SCALE_STEPS = 6


def edit_details(context: Context, note: str = "", verb: str = "Save") -> bool:
    details = context.session.case.contents.details
    caution = (
        "Reword these as your report needs. The ratios always weigh the same writer against another, unrelated one."
    )
    fields: dict[str, Field] = {
        "reference": Text("Case reference", details.reference),
        "examiner": Text("Examiner", details.examiner),
        "laboratory": Text("Laboratory", details.laboratory),
        "request": Text("Request", details.request, lines=3),
        "same_writer": Text("First proposition", details.same_writer, lines=2),
        "different_writer": Text("Second proposition", details.different_writer, lines=2),
        "caution": Remark("", caution),
    }
    form = Form("Case details", fields, verb, note, wide=True)
    return context.dialogs.fill_in(form, lambda values: _set_details(context, values)) is not None


def _set_details(context: Context, values: Values) -> bool:
    session = context.session
    saved = session.commit(edits.set_details(session.case.contents, **values))
    context.preferences.remember_details(session.case.contents.details)
    return saved


def edit_exhibit(context: Context) -> None:
    session, (key,) = context.session, context.selected
    document, exhibit = session.contents.documents[key], session.contents.exhibit_of(key)
    styles = {document.style: document.style} | {"": "Not recorded"} | STYLES
    fields: dict[str, Field] = {
        "number": Text("Exhibit number", exhibit.number),
        "name": Text("Name", document.name),
        "date": Text("Date written", exhibit.date, "As far as it is known"),
        "form": Choice("Original or copy", FORMS, exhibit.form),
        "source": Choice("Obtained", SOURCES, exhibit.source),
        "style": Choice("Style", styles, document.style),
        "notes": Text("Notes", exhibit.notes, lines=3),
        "file": Remark("File", f"{exhibit.file_name}, {counted(exhibit.size, 'byte')}"),
        "hash": Remark("SHA-256", f"{exhibit.sha256[:32]}\n{exhibit.sha256[32:]}"),
    }
    context.dialogs.fill_in(
        Form("Exhibit details", fields),
        lambda values: session.commit(edits.describe_exhibit(session.case.contents, key, **values)),
    )


def _ratio(text: str) -> float:
    """Commas or spaces group thousands, and a point starts a fraction. What countries read differently is refused."""
    if re.fullmatch(r"\d+(\.\d{1,2}|\.\d{4,})?|\d{1,3}([,\s]\d{3})+", text):
        return float(re.sub(r"[,\s]", "", text))
    if re.fullmatch(r"\d[\d.,\s]*", text):
        raise CaseError(f"{text} can be read in two ways. Write thousands as 10000, and fractions as 1.5.")
    raise CaseError("Every step but the last needs a ratio, such as 100.")


def parse_scale(rows: list[tuple[str, str]]) -> tuple[tuple[float | None, str], ...] | None:
    """Typed ratios and phrases as a case keeps them. With no phrase at all, None: the program's own scale."""
    filled = [(bound.strip(), phrase.strip()) for bound, phrase in rows if bound.strip() or phrase.strip()]
    if not filled:
        return None
    if not all(phrase for _, phrase in filled):
        raise CaseError("Every step needs its wording.")
    ratios = [_ratio(bound) for bound, _ in filled[:-1]]
    if filled[-1][0]:
        raise CaseError("Leave the last step's ratio empty: it covers everything above the one before.")
    if not all(low < high < math.inf for low, high in zip([1.0, *ratios], ratios, strict=False)):
        raise CaseError("The ratios must be above 1, and rise from step to step.")
    return tuple(zip([*map(math.log10, ratios), None], (phrase for _, phrase in filled), strict=True))


def edit_scale(context: Context) -> None:
    steps = list(verbal_scale(context.session.case.contents.details).steps)
    steps += [(math.inf, "")] * max(SCALE_STEPS - len(steps), 1)
    fields = {
        str(number): TextPair("Up to", "" if math.isinf(bound) else f"{10**bound:.2f}".rstrip("0").rstrip("."), phrase)
        for number, (bound, phrase) in enumerate(steps)
    }
    note = "How your laboratory words a ratio. The last step has no upper ratio. Empty all to restore the default."
    context.dialogs.fill_in(
        Form("Verbal scale", fields, note=note),
        lambda values: _set_details(context, {"scale": parse_scale(list(values.values()))}),
    )


def toggle_blind(context: Context) -> None:
    session = context.session
    on, why = not session.contents.details.blind, "You have not recorded every view. The audit trail will show this."
    if (
        on
        or not blind.awaiting_view(session.contents)
        or context.dialogs.ask("Show names and scores?", why, "Show Them")
    ):
        session.look_at(chosen=None, other=None)  # or the lead would stay open, under its new label
        session.commit(edits.set_blind(session.case.contents, on), undoable=False)
        session.look_at(other=None)


def record_view(context: Context) -> None:
    session, document, aliases = context.session, context.session.questioned, context.session.aliases
    assert document is not None
    fields: dict[str, Field] = {
        "closest": Choice("Closest hand", {"": "None of them"} | aliases, session.focus.chosen),
        "text": Text("What you saw", lines=5),
    }

    def save(values: Values) -> bool:
        writer, alias = values["closest"] or None, aliases.get(values["closest"], "")
        change = edits.record_view(session.case.contents, document, writer, alias, values["text"])
        return session.commit(change, undoable=False)

    note = "This cannot be changed once the names and scores are shown."
    context.dialogs.fill_in(Form("Record your view", fields, "Record and Reveal", note), save)
