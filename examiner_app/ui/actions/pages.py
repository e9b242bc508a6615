"""Edits to the page in front, other than those made by dragging."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QListWidget

from examiner_app.case import edits, page_edits
from examiner_app.ui.dialogs import Form
from examiner_app.ui.focus import Spot
from examiner_app.ui.page.pane import scale_text

if TYPE_CHECKING:
    from examiner_app.ui.window import Window


def _spot(window: "Window") -> Spot:
    assert window.session.front is not None
    return window.session.front


def delete_picked(window: "Window") -> None:
    """The measurement, region or word boxes picked on the page."""
    session, page, spot = window.session, window.desk.front.page, _spot(window)
    if page.measurement:
        session.edit(edits.delete_measurement, page.measurement.id)
    elif page.region:
        session.edit(page_edits.clear_region, spot.document, spot.page, page.region)
    else:
        session.edit(page_edits.delete_words, spot.document, spot.page, page.all_boxes, page.words)
    page.pick()


def merge_words(window: "Window") -> None:
    page, spot = window.desk.front.page, _spot(window)
    window.session.edit(page_edits.merge_words, spot.document, spot.page, page.all_boxes, page.words)
    page.pick()


def reset_words(window: "Window") -> None:
    window.session.edit(page_edits.reset_words, _spot(window).document, _spot(window).page)


def annotate_measurement(window: "Window") -> None:
    measurement, form = window.desk.front.page.measurement, Form(window, "Name the measurement")
    assert measurement is not None
    note = form.line("Name", measurement.note, "Height of the capital T")
    if form.run():
        window.session.edit(edits.annotate_measurement, measurement.id, note.text())


def _wrapped(degrees: float) -> float:
    return round(180 - (180 - degrees) % 360, 1)


def turn(window: "Window", degrees: float) -> None:
    spot = _spot(window)
    window.session.edit(
        page_edits.rotate_page, spot.document, spot.page, _wrapped(window.desk.front.page.rotation + degrees)
    )


def correct_rotation(window: "Window") -> None:
    page, spot = window.desk.front.page, _spot(window)
    note = "The turn that brings the scan's lines of writing level and the right way up. Slant is never changed."
    form = Form(window, "Correct the rotation", note=note)
    how = form.choice("Rotation", {"auto": "Found by the program", "set": "As given below"})
    how.setCurrentIndex(page.edits.rotation is not None)
    degrees = form.number("Anticlockwise", _wrapped(page.rotation), -180, 180, "°")
    degrees.valueChanged.connect(lambda: how.setCurrentIndex(1))
    if form.run():
        window.session.edit(
            page_edits.rotate_page, spot.document, spot.page, degrees.value() if how.currentIndex() else None
        )


def set_scale(window: "Window", spot: Spot | None = None) -> None:
    session, spot = window.session, spot or _spot(window)
    sheet, pages = session.contents.sheet(spot.document, spot.page), session.contents.documents[spot.document].pages
    stated = scale_text(sheet.changed(set_dpi=None))
    form = Form(window, "Set the scale", note="Lengths and the light box need the resolution. The ranking does not.")
    ways = {
        "dpi": "As given below",
        "measure": "From a known length on the page…",
        "file": f"As the file states ({stated})",
    }
    how = form.choice("Resolution", ways)
    across, down = (
        form.number(title, value, *page_edits.DPI_RANGE, " dpi")
        for title, value in zip(("Across", "Down"), sheet.resolution or (300, 300), strict=True)
    )
    if across.value() == down.value():
        across.valueChanged.connect(down.setValue)
    scope = form.choice("For", {"page": "This page", "all": "Every page of this document"}) if len(pages) > 1 else None
    if not form.run():
        return
    if how.currentData() == "measure":
        session.show(spot, "questioned" if spot == session.focus.questioned else "other")
        if window.workspace != "pair":
            window.go_to("page")
        window.view.set(tool="scale")
        return
    dpi = (across.value(), down.value()) if how.currentData() == "dpi" else None
    session.edit(page_edits.set_scale, spot.document, pages if scope and scope.currentIndex() else [spot.page], dpi)


def separate_pages(window: "Window") -> None:
    session, spot = window.session, _spot(window)
    pages = session.contents.documents[spot.document].pages
    form = Form(window, "Separate pages", "Separate", "The pages that you choose become a document of their own.")
    listed = form.add("Pages", QListWidget())
    listed.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
    listed.addItems([f"Page {each + 1}" for each in pages])
    listed.item(pages.index(spot.page)).setSelected(True)

    def save() -> bool:
        chosen = [pages[each.row()] for each in listed.selectedIndexes()]
        return session.commit(page_edits.separate_pages(session.case.contents, spot.document, chosen))

    form.run(save)
