"""The actions that edit the details of a case or an exhibit, the laboratory's scales and letterhead, and blind mode."""

import base64
import io
import math
import re
from pathlib import Path

from PIL import Image

from examiner_app.actions.context import Context
from examiner_app.actions.focus import first_page
from examiner_app.actions.forms import ChoiceField, Form, FormField, FormValues, LabelField, TextField, TextPairField
from examiner_app.case import blind, edits
from examiner_app.case.edits import joining, removal
from examiner_app.case.errors import CaseError
from examiner_app.case.figures.pictures import THUMBNAIL_PIXELS
from examiner_app.case.findings.scale import verbal_scale
from examiner_app.case.findings.worksheet import USUAL_GRADES, grades
from examiner_app.case.records import RECEIPT_FIELDS, STYLES, Details, Exhibit
from examiner_app.case.records.contents import Change
from examiner_app.engine.scope import STATABLE_SCRIPTS
from examiner_app.scans.files import read_scan_file
from examiner_app.scans.page import ScanError
from examiner_app.scans.read import read_page
from examiner_app.text import counted, printable
from examiner_app.workflow.blind_views import result_was_seen

FORMS = {"": "Not recorded", "original": "Original", "copy": "Copy"}
SOURCES = {
    "": "Not recorded",
    "requested": "Requested (written on request)",
    "collected": "Collected (course of business)",
}
SCRIPT_CHOICES = {"": "Let the program decide"} | {script: script for script in STATABLE_SCRIPTS}
SCALE_STEPS = 6
MAX_LISTED_FILES = 10
LOGO_FILES = "Pictures (*.png *.jpg *.jpeg *.tif *.tiff *.bmp *.webp);;All files (*)"
LOGO_PIXELS = 640, 200
"""The largest width and height of a stored logo, which give about 300 dpi at its printed size."""
_RECEIPT_LABELS = (
    ("Description", "Such as: one sheet of ruled paper, written in blue ballpoint"),
    ("Received on", "The date on which the laboratory received it"),
    ("Received from", "Who delivered it, and how it was packed"),
    ("Custody", "Where it was kept, and where it went afterwards"),
)
"""The title and the hint of each of the `RECEIPT_FIELDS`."""


def _own_details(context: Context) -> Details:
    blind.check_no_review(
        context.session.case.contents, "The case details can be changed after the review has finished."
    )
    return context.session.contents.details


def edit_details(context: Context, note: str = "", verb: str = "Save") -> bool:
    """Show the form for the case details, and return whether it was saved. `verb` labels the accept button."""
    details = _own_details(context)
    caution = (
        "You can reword the propositions for your report. The likelihood ratios always compare the proposition that "
        "this person wrote the document with the proposition that another, unrelated person did."
    )
    fields: dict[str, FormField] = {
        "reference": TextField("Case reference", details.reference),
        "examiner": TextField("Examiner", details.examiner),
        "laboratory": TextField("Laboratory", details.laboratory),
        "client": TextField("Client", details.client, "Who asked for the examination"),
        "client_reference": TextField("Client's reference", details.client_reference),
        "request": TextField(
            "Request", details.request, "The question, as it should appear on the first page of the report", lines=3
        ),
        "same_writer": TextField("First proposition", details.same_writer, lines=2),
        "different_writer": TextField("Second proposition", details.different_writer, lines=2),
        "caution": LabelField("", caution),
    }
    form = Form("Case details", fields, verb, note, wide=True)
    return context.dialogs.show_form(form, lambda values: _set_details(context, values)) is not None


def _set_details(context: Context, values: FormValues) -> bool:
    session, preferences = context.session, context.preferences
    contents = session.case.contents
    edited = {name for name, value in values.items() if value or value != getattr(contents.details, name)}
    examiner = values.get("examiner", contents.details.examiner)
    if examiner != contents.details.examiner and (qualifications := preferences.qualifications_of(examiner)):
        values = {"qualifications": qualifications} | values
    elif examiner and not contents.details.examiner and contents.details.qualifications:
        edited.add("qualifications")  # They were entered before the examiner was named.
    saved = session.commit(edits.set_details(contents, **values))
    preferences.remember_details(session.case.contents.details, edited)
    return saved


def receipt_fields(exhibit: Exhibit | None = None) -> dict[str, FormField]:
    """Return the form's fields for what an item is, how it was received and where it went, filled from `exhibit`."""
    return {
        name: TextField(title, getattr(exhibit, name, ""), hint)
        for name, (title, hint) in zip(RECEIPT_FIELDS, _RECEIPT_LABELS, strict=True)
    }


def edit_exhibit(context: Context) -> None:
    """Show the form for the details of the selected document and its exhibit."""
    session, (key,) = context.session, context.selected
    document, exhibit = session.contents.documents[key], session.contents.exhibit_of(key)
    styles = {document.style: document.style} | {"": "Not recorded"} | STYLES
    fields: dict[str, FormField] = {
        "number": TextField("Exhibit number", exhibit.number),
        "name": TextField("Name", document.name),
        "date": TextField("Date written", exhibit.date, "Enter as much of the date as is known"),
        "form": ChoiceField("Original or copy", FORMS, exhibit.form),
        "source": ChoiceField("Obtained", SOURCES, exhibit.source),
        "style": ChoiceField("Style", styles, document.style),
        "script": ChoiceField("Script", {document.script: document.script} | SCRIPT_CHOICES, document.script),
        **receipt_fields(exhibit),
        "notes": TextField("Notes", exhibit.notes, lines=2),
        "file": LabelField("File", f"{exhibit.file_name}, {counted(exhibit.size, 'byte')}"),
        "hash": LabelField("SHA-256", f"{exhibit.sha256[:32]}\n{exhibit.sha256[32:]}"),
    }
    if blind.review_in_progress(session.contents):
        del fields["notes"]  # The first examiner wrote them.
    context.dialogs.show_form(
        Form("Exhibit details", fields, wide=True),
        lambda values: session.commit(edits.describe_exhibit(session.case.contents, key, **values)),
    )


def _ratio(text: str) -> float:
    """Parse a ratio, in which commas or spaces group thousands. Forms that differ between countries are refused."""
    if re.fullmatch(r"\d+(\.\d{1,2}|\.\d{4,})?|\d{1,3}([,\s]\d{3})+", text):
        return float(re.sub(r"[,\s]", "", text))
    if re.fullmatch(r"\d[\d.,\s]*", text):
        raise CaseError(
            f"{text} can be read in two ways. Write thousands without a separator (10000), and decimals with a "
            "point (1.5)."
        )
    raise CaseError("Every step of the scale except the last needs a likelihood ratio, such as 100.")


def parse_scale(rows: list[tuple[str, str]]) -> tuple[tuple[float | None, str], ...] | None:
    """Convert typed pairs of a likelihood ratio and a phrase to the stored pairs of a log10 ratio and a phrase.

    Return None, which means the default scale, if every row is empty. Raise CaseError if the scale is not valid.
    """
    filled = [(bound.strip(), phrase.strip()) for bound, phrase in rows if bound.strip() or phrase.strip()]
    if not filled:
        return None
    if not all(phrase for _, phrase in filled):
        raise CaseError("Every step of the scale needs a phrase, such as “moderate”.")
    ratios = [_ratio(bound) for bound, _ in filled[:-1]]
    if filled[-1][0]:
        raise CaseError("Leave the likelihood ratio of the last step empty. That step covers all higher ratios.")
    if not all(low < high < math.inf for low, high in zip([1.0, *ratios], ratios, strict=False)):
        raise CaseError(
            "Each likelihood ratio must be greater than 1, and greater than the ratio of the step before it."
        )
    return tuple(zip([*map(math.log10, ratios), None], (phrase for _, phrase in filled), strict=True))


def edit_scale(context: Context) -> None:
    """Show the form for the phrases that describe likelihood ratios."""
    steps = list(verbal_scale(_own_details(context)).steps)
    steps += [(math.inf, "")] * max(SCALE_STEPS - len(steps), 1)
    fields = {
        str(number): TextPairField(
            "Up to", "" if math.isinf(bound) else f"{10**bound:.2f}".rstrip("0").rstrip("."), phrase
        )
        for number, (bound, phrase) in enumerate(steps)
    }
    note = (
        "Enter the phrase that your laboratory uses for each range of likelihood ratios. The last range has no "
        "upper limit. Clear all the fields to restore the default scale."
    )
    context.dialogs.show_form(
        Form("Verbal scale", fields, note=note),
        lambda values: _set_details(context, {"scale": parse_scale(list(values.values()))}),
    )


def edit_grades(context: Context) -> None:
    """Show the form for the conclusions from which an examiner chooses."""

    def save(values: FormValues) -> bool:
        typed = tuple(dict.fromkeys(filter(None, map(str.strip, values["grades"].splitlines()))))
        if len(typed) == 1:
            raise CaseError("A scale of conclusions needs at least two grades.")
        return _set_details(context, {"grades": typed if typed and typed != USUAL_GRADES else None})

    fields = {"grades": TextField("Grades", "\n".join(grades(_own_details(context))), lines=11)}
    note = (
        "Enter the conclusions from which your laboratory's examiners choose, one on each line. Start with the "
        "strongest conclusion for the same writer, and end with the strongest for different writers. Existing "
        "opinions keep their wording. Clear the list to restore the default scale."
    )
    context.dialogs.show_form(Form("Scale of opinions", fields, note=note, wide=True), save)


def _logo(path: Path) -> str:
    try:
        pixels = read_page(read_scan_file(path), 0, max_pixels=THUMBNAIL_PIXELS).pixels
    except ScanError as error:
        raise CaseError(f"{printable(path.name)}: {error}") from error
    picture, file = Image.fromarray(pixels), io.BytesIO()
    picture.thumbnail(LOGO_PIXELS)
    picture.convert("RGB").quantize().save(file, "PNG", optimize=True)
    return base64.b64encode(file.getvalue()).decode()


def edit_letterhead(context: Context) -> None:
    """Show the form for the laboratory's letterhead, method and declaration, and the examiner's qualifications.

    A text that the case lacks is offered from the settings, so that it has to be typed only once.
    """
    details, preferences = _own_details(context), context.preferences
    usual = preferences.default_details() | {"qualifications": preferences.qualifications_of(details.examiner)}

    def text_field(title: str, name: str, hint: str = "", lines: int = 1) -> TextField:
        return TextField(title, getattr(details, name) or str(usual[name]), hint, lines)

    logos = ({"keep": "Keep the current logo"} if details.logo else {}) | {"": "None", "new": "Choose a picture…"}
    fields: dict[str, FormField] = {
        "laboratory": text_field("Laboratory", "laboratory"),
        "address": text_field("Address", "address", lines=2),
        "logo": ChoiceField("Logo", logos),
        "method": text_field("Method", "method", "How your laboratory examines documents", 4),
        "declaration": text_field("Declaration", "declaration", "The declaration that your court requires", 4),
        "of": LabelField("Examiner", details.examiner or "Not yet named. See Case Details."),
        "qualifications": text_field("Qualifications", "qualifications", "This examiner's training and experience", 4),
    }

    def save(values: FormValues) -> bool:
        logo = details.logo if values["logo"] else ""
        if values["logo"] == "new":
            chosen = context.dialogs.choose_files("Choose the logo", LOGO_FILES, several=False)
            logo = _logo(chosen[0]) if chosen else logo
        return _set_details(context, values | {"logo": logo})

    note = "These texts are printed in this case's report, and every new case starts with them."
    context.dialogs.show_form(Form("Letterhead and standing text", fields, note=note, wide=True), save)


def join_files(context: Context) -> None:
    """Ask for a name, and join the selected documents into one."""
    session, case = context.session, context.session.case
    keys = [key for key in case.contents.documents if key in context.selected]
    lost = removal.work_lost(joining.preview_join(case.contents, keys))
    note = (
        "The selected documents will be examined together as pages by one writer, and will get one result. The "
        "original files are not changed."
    )
    note += f" This work on the separate documents will be removed: {lost}. Undo restores it." if lost else ""
    fields: dict[str, FormField] = {
        "name": TextField("Name", session.name(keys[0])),
        "files": LabelField(
            "In this order",
            "\n".join(map(session.name, keys[:MAX_LISTED_FILES])) + "\n…" * (len(keys) > MAX_LISTED_FILES),
        ),
    }

    def joined(change: Change) -> None:
        if session.commit(change):
            session.show(first_page(session.contents, change.steps[-1].record.id))
            session.examine()

    if values := context.dialogs.show_form(Form("Make one document", fields, "Join", note)):
        session.jobs.work("Joining the files", lambda task: joining.join(case, keys, values["name"]), joined)


def toggle_blind(context: Context) -> None:
    """Turn blind mode, which hides names and scores, on or off.

    Ask first if that would reveal a result before the examiner has recorded their own impression.
    """
    session = context.session
    change = edits.set_blind(session.case.contents, not session.contents.details.blind)
    why = (
        "For some questioned documents, you have not yet recorded who you think wrote them. If you continue, the "
        "audit trail will show that you saw the names and scores before you did so."
    )
    if not blind.documents_awaiting_view(session.contents) or context.dialogs.ask(
        "Show names and scores?", why, "Show Them"
    ):
        session.look_at(chosen=None, other=None)  # Otherwise the lead would stay open under its new label.
        session.commit(change, undoable=False)
        session.look_at(other=None)


def record_view(context: Context) -> None:
    """Ask for the examiner's own impression of the selected document in blind mode, and then reveal its result."""
    session, document, aliases = context.session, context.session.questioned, context.session.visible.aliases
    assert document is not None
    blind.check_no_review(session.contents, "Record your conclusion in the Opinion tab.")
    fields: dict[str, FormField] = {
        "closest": ChoiceField("Most similar writer", {"": "None of them", **aliases}, session.focus.chosen),
        "text": TextField("Your observations", lines=5),
    }

    def save(values: FormValues) -> bool:
        writer, alias = values["closest"] or None, aliases.get(values["closest"], "")
        change = edits.record_view(
            session.case.contents, document, writer, alias, values["text"], seen=result_was_seen(session.case, document)
        )
        return session.commit(change, undoable=False)

    note = "The names and scores will be shown next. After that, you cannot change the view that you record here."
    context.dialogs.show_form(Form("Record your blind view", fields, "Record and Reveal", note), save)
