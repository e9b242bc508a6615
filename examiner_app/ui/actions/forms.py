"""The details of a case and of an exhibit, the verbal scale, and blind mode."""

import math
from typing import TYPE_CHECKING

from examiner_app.case import blind, edits
from examiner_app.case.errors import CaseError
from examiner_app.case.scale import verbal_scale
from examiner_app.ui import dialogs
from examiner_app.ui.dialogs import Form
from examiner_app.ui.widgets import counted, label

if TYPE_CHECKING:
    from examiner_app.ui.window import Window

STYLES = {
    "": "Not recorded",
    "cursive": "Cursive",
    "hand printing": "Hand printing",
    "capitals": "Capitals",
    "mixed": "Mixed",
}
STYLES |= {"signature": "Signature", "another script": "Another script", "disguised": "Disguise suspected"}
FORMS = {"": "Not recorded", "original": "Original", "copy": "Copy"}
SOURCES = {
    "": "Not recorded",
    "requested": "Requested (written on request)",
    "collected": "Collected (course of business)",
}
SCALE_STEPS = 6


def edit_details(window: "Window", note: str = "", verb: str = "Save") -> bool:
    session, details = window.session, window.session.case.contents.details
    form = Form(window, "Case details", verb, note)
    form.setMinimumWidth(600)
    lines = {
        "reference": form.line("Case reference", details.reference),
        "examiner": form.line("Examiner", details.examiner),
        "laboratory": form.line("Laboratory", details.laboratory),
    }
    paragraphs = {
        "request": form.paragraph("Request", details.request),
        "same_writer": form.paragraph("First proposition", details.same_writer, 2),
        "different_writer": form.paragraph("Second proposition", details.different_writer, 2),
    }

    caution = (
        "Reword these as your report needs. The ratios always weigh the same writer against another, unrelated one."
    )
    form.add("", label(caution, "muted", wrap=True, size=0.9))

    def save() -> bool:
        typed = {name: each.text() for name, each in lines.items()}
        typed |= {name: each.toPlainText() for name, each in paragraphs.items()}
        saved = session.commit(edits.set_details(session.case.contents, **typed))
        window.preferences.remember_details(session.case.contents.details)
        return saved

    return form.run(save)


def edit_exhibit(window: "Window") -> None:
    session, (key,) = window.session, window.exhibits.selected
    document, exhibit = session.contents.documents[key], session.contents.exhibit_of(key)
    form = Form(window, "Exhibit details")
    number, name = form.line("Exhibit number", exhibit.number), form.line("Name", document.name)
    date = form.line("Date written", exhibit.date, "As far as it is known")
    kind, source = (
        form.choice("Original or copy", FORMS, exhibit.form),
        form.choice("Obtained", SOURCES, exhibit.source),
    )
    style = form.choice("Style", STYLES | {document.style: STYLES.get(document.style, document.style)}, document.style)
    notes = form.paragraph("Notes", exhibit.notes)
    form.add("File", label(f"{exhibit.file_name}, {counted(exhibit.size, 'byte')}", "muted", wrap=True))
    form.add("SHA-256", label(f"{exhibit.sha256[:32]}\n{exhibit.sha256[32:]}", "muted"))

    def save() -> bool:
        texts = {"number": number.text(), "date": date.text(), "name": name.text(), "notes": notes.toPlainText()}
        choices = {"form": kind.currentData(), "source": source.currentData(), "style": style.currentData()}
        return session.commit(edits.describe_exhibit(session.case.contents, key, **texts, **choices))

    form.run(save)


def parse_scale(rows: list[tuple[str, str]]) -> tuple[tuple[float | None, str], ...] | None:
    """Typed ratios and phrases as a case keeps them. With no phrase at all, None: the program's own scale."""
    filled = [(bound.strip(), phrase.strip()) for bound, phrase in rows if bound.strip() or phrase.strip()]
    if not filled:
        return None
    if not all(phrase for _, phrase in filled):
        raise CaseError("Every step needs its wording.")
    try:
        ratios = [float(bound.replace(",", "").replace(" ", "")) for bound, _ in filled[:-1]]
    except ValueError:
        raise CaseError("Every step but the last needs a ratio, such as 100.") from None
    if filled[-1][0]:
        raise CaseError("Leave the last step's ratio empty: it covers everything above the one before.")
    if not all(low < high < math.inf for low, high in zip([1.0, *ratios], ratios, strict=False)):
        raise CaseError("The ratios must be above 1, and rise from step to step.")
    return tuple(zip([*map(math.log10, ratios), None], (phrase for _, phrase in filled), strict=True))


def edit_scale(window: "Window") -> None:
    session = window.session
    steps = list(verbal_scale(session.case.contents.details).steps)
    note = "How your laboratory words a ratio. The last step has no upper ratio. Empty all to restore the default."
    form, fields = Form(window, "Verbal scale", note=note), []
    for bound, phrase in steps + [(math.inf, "")] * max(SCALE_STEPS - len(steps), 1):
        fields.append(form.pair("Up to", "" if math.isinf(bound) else f"{10**bound:.10g}", phrase))

    def save() -> bool:
        scale = parse_scale([(bound.text(), phrase.text()) for bound, phrase in fields])
        saved = session.commit(edits.set_details(session.case.contents, scale=scale))
        window.preferences.remember_details(session.case.contents.details)
        return saved

    form.run(save)


def toggle_blind(window: "Window") -> None:
    session = window.session
    on, why = not session.contents.details.blind, "You have not recorded every view. The audit trail will show this."
    if (
        on
        or not blind.awaiting_view(session.contents)
        or dialogs.ask(window, "Show names and scores?", why, "Show Them")
    ):
        session.look_at(chosen=None, other=None)  # or the lead would stay open, under its new label
        session.commit(edits.set_blind(session.case.contents, on), undoable=False)
        session.look_at(other=None)


def record_view(window: "Window") -> None:
    session, document, aliases = window.session, window.session.questioned, window.session.aliases
    assert document is not None
    form = Form(
        window, "Record your view", "Record and Reveal", "This cannot be changed once the names and scores are shown."
    )
    closest = form.choice("Closest hand", {"": "None of them"} | aliases, session.focus.chosen)
    text = form.paragraph("What you saw", lines=5)

    def save() -> bool:
        writer = closest.currentData() or None
        change = edits.record_view(
            session.case.contents, document, writer, aliases.get(writer or "", ""), text.toPlainText()
        )
        return session.commit(change, undoable=False)

    form.run(save)
