"""The details of a case and of an exhibit, the laboratory's scales and letterhead, and blind mode."""

import base64
import io
import math
import re
from pathlib import Path

from PIL import Image

from examiner_app.actions.context import Context
from examiner_app.actions.focus import first_page
from examiner_app.actions.forms import Choice, Field, Form, Remark, Text, TextPair, Values
from examiner_app.case import blind, edits, joining, removal
from examiner_app.case.contents import Change
from examiner_app.case.errors import CaseError
from examiner_app.case.pictures import THUMBNAIL_PIXELS
from examiner_app.case.records import STYLES, Details
from examiner_app.case.scale import verbal_scale
from examiner_app.case.worksheet import USUAL_GRADES, grades
from examiner_app.engine.scope import STATABLE_SCRIPTS
from examiner_app.scans.files import read_file
from examiner_app.scans.page import ScanError
from examiner_app.scans.read import read_page
from examiner_app.text import counted, printable

FORMS = {"": "Not recorded", "original": "Original", "copy": "Copy"}
SOURCES = {
    "": "Not recorded",
    "requested": "Requested (written on request)",
    "collected": "Collected (course of business)",
}
SCRIPT_CHOICES = {"": "Let the program judge it"} | {script: script for script in STATABLE_SCRIPTS}
SCALE_STEPS = 6
LISTED = 10
LOGO_FILES = "Pictures (*.png *.jpg *.jpeg *.tif *.tiff *.bmp *.webp);;All files (*)"
LOGO_PIXELS = 640, 200
"""About 300 to the inch, at the size that it is printed."""


def _own_details(context: Context) -> Details:
    blind.check_no_review(context.session.case.contents, "Its details can be changed once that is finished.")
    return context.session.case.contents.details


def edit_details(context: Context, note: str = "", verb: str = "Save") -> bool:
    details = _own_details(context)
    caution = (
        "Reword these as your report needs. The ratios always weigh the same writer against another, unrelated one."
    )
    fields: dict[str, Field] = {
        "reference": Text("Case reference", details.reference),
        "examiner": Text("Examiner", details.examiner),
        "laboratory": Text("Laboratory", details.laboratory),
        "request": Text("Request", details.request, "The question, as the report's first page is to put it", lines=3),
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
        "script": Choice("Script", {document.script: document.script} | SCRIPT_CHOICES, document.script),
        "notes": Text("Notes", exhibit.notes, lines=3),
        "file": Remark("File", f"{exhibit.file_name}, {counted(exhibit.size, 'byte')}"),
        "hash": Remark("SHA-256", f"{exhibit.sha256[:32]}\n{exhibit.sha256[32:]}"),
    }
    if blind.open_review(session.contents):
        del fields["notes"]  # they are the first examiner's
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
    steps = list(verbal_scale(_own_details(context)).steps)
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


def edit_grades(context: Context) -> None:
    def save(values: Values) -> bool:
        typed = tuple(dict.fromkeys(filter(None, map(str.strip, values["grades"].splitlines()))))
        if len(typed) == 1:
            raise CaseError("A scale needs at least two grades.")
        return _set_details(context, {"grades": typed if typed and typed != USUAL_GRADES else None})

    fields = {"grades": Text("Grades", "\n".join(grades(_own_details(context))), lines=11)}
    note = (
        "The conclusions that your laboratory's examiners choose from: one a line, from the strongest for the writer "
        "to the strongest against. Opinions already written keep their words. Empty it to restore the usual scale."
    )
    context.dialogs.fill_in(Form("Scale of opinions", fields, note=note, wide=True), save)


def _logo(path: Path) -> str:
    try:
        pixels = read_page(read_file(path), 0, max_pixels=THUMBNAIL_PIXELS).pixels
    except ScanError as error:
        raise CaseError(f"{printable(path.name)}: {error}") from error
    picture, file = Image.fromarray(pixels), io.BytesIO()
    picture.thumbnail(LOGO_PIXELS)
    picture.convert("RGB").quantize().save(file, "PNG", optimize=True)
    return base64.b64encode(file.getvalue()).decode()


def edit_letterhead(context: Context) -> None:
    details = _own_details(context)
    logos = ({"keep": "Keep the present one"} if details.logo else {}) | {"": "None", "new": "Choose a picture…"}
    fields: dict[str, Field] = {
        "laboratory": Text("Laboratory", details.laboratory),
        "address": Text("Address", details.address, lines=4),
        "logo": Choice("Logo", logos),
    }

    def save(values: Values) -> bool:
        logo = details.logo if values["logo"] else ""
        if values["logo"] == "new":
            chosen = context.dialogs.choose_files("Choose the logo", LOGO_FILES, several=False)
            logo = _logo(chosen[0]) if chosen else logo
        return _set_details(context, values | {"logo": logo})

    context.dialogs.fill_in(Form("Letterhead", fields, note="It heads the report, and new cases start with it."), save)


def join_files(context: Context) -> None:
    session, case = context.session, context.session.case
    keys = [key for key in case.contents.documents if key in context.selected]
    lost = removal.work_lost(joining.removal_of_parts(case.contents, keys))
    note = "They are then examined together, as pages by one hand, and get one result. The files stay as they are."
    note += f" Your work on the separate documents goes: {lost}. Undo brings it back." if lost else ""
    fields: dict[str, Field] = {
        "name": Text("Name", session.name(keys[0])),
        "files": Remark("In this order", "\n".join(map(session.name, keys[:LISTED])) + "\n…" * (len(keys) > LISTED)),
    }

    def joined(change: Change) -> None:
        if session.commit(change):
            session.show(first_page(session.contents, change.steps[-1].record.id))
            session.examine()

    if values := context.dialogs.fill_in(Form("Make one document", fields, "Join", note)):
        session.jobs.work("Joining the files", lambda task: joining.join(case, keys, values["name"]), joined)


def toggle_blind(context: Context) -> None:
    session = context.session
    change = edits.set_blind(session.case.contents, not session.contents.details.blind)
    on, why = not session.contents.details.blind, "You have not recorded every view. The audit trail will show this."
    if (
        on
        or not blind.awaiting_view(session.contents)
        or context.dialogs.ask("Show names and scores?", why, "Show Them")
    ):
        session.look_at(chosen=None, other=None)  # or the lead would stay open, under its new label
        session.commit(change, undoable=False)
        session.look_at(other=None)


def record_view(context: Context) -> None:
    session, document, aliases = context.session, context.session.questioned, context.session.aliases
    assert document is not None
    blind.check_no_review(session.contents, "Record your conclusion under Opinion.")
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
