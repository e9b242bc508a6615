"""One side of the comparison: a page with its title bar, whose image layers are loaded in the background."""

from collections.abc import Callable, Hashable
from typing import Any

from PySide6.QtCore import QRectF, Signal

from examiner_app.actions.focus import PageLocation, Side
from examiner_app.bench.habits import PageHabits
from examiner_app.case.figures.measure_table import page_habits
from examiner_app.case.records import PageSize
from examiner_app.case.records.bench import StoredHeatMap
from examiner_app.case.records.results import ModelOutput
from examiner_app.layout.analysis import MAX_DECODED_PIXELS, label_pixels
from examiner_app.layout.elements import PageLayout
from examiner_app.ui.page import colours
from examiner_app.ui.page.editable_page import EditablePage
from examiner_app.ui.page.heat_map import HeatMapOverlay
from examiner_app.ui.page.image_pyramid import ImagePyramid
from examiner_app.ui.page.options import ViewSettings
from examiner_app.ui.page.scale_strip import ScaleStrip
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    Banner,
    ElidedLabel,
    IconButton,
    button,
    column,
    label,
    make_panel,
    row,
)
from examiner_app.workflow import overlays
from examiner_app.workflow.task import Task

HINTS = {
    "questioned": "Drop a questioned scan here.",
    "other": "Choose a candidate, or an exemplar on the left, to see known writing here.",
}

TWO_HANDS = "{} seems to contain the writing of two people. Each part is outlined."


class PagePane(SessionPanel):
    """One of the two panes of the page workspace. It shows the questioned page or the page it is compared with."""

    loaded = Signal()
    """Emitted when the pane has changed to another page."""

    def __init__(self, session: Session, view: ViewSettings, side: Side) -> None:
        super().__init__(session)
        self.view, self.side = view, side
        self.page = EditablePage(session, view, side)
        self.gauge = ScaleStrip(self.page)
        self._layer_keys: dict[str, Hashable] = {}
        self._tool = "select"
        self._kind, self._title = label(role="heading", size=0.85, bold=True), ElidedLabel(bold=True)
        self.back = button("Back to questioned", lambda: session.look_at(front="questioned"))
        self.back.setStyleSheet("padding: 2px 8px")
        self._number = label(role="muted")
        self._previous = IconButton("previous", "Previous page (Page Up)", lambda: self.turn(-1))
        self._next = IconButton("next", "Next page (Page Down)", lambda: self.turn(1))
        self.details = IconButton("details", "Exhibit details")
        parts = self._kind, self._title, self.details, self._previous, self._number, self._next, self.back
        header = row(*parts, margins=(12, 2, 10, 2), grow=self._title)
        header.addStrut(28)
        self.separate = button("Make Each a Document", primary=True)
        self.hands = Banner("caution", "", self.separate)
        make_panel(self, column(header, self.page, self.gauge, grow=self.page))
        self.back.hide()
        view.changed.connect(self.refresh_if_shown)
        session.opened.connect(self._forget)

    def _forget(self) -> None:
        self._layer_keys.clear()
        self.refresh_if_shown()

    def _pages(self) -> list[PageLocation]:
        """Return the pages to turn through. For an exemplar, these are all the pages of its writer."""
        spot, contents = self.session.focus.spot(self.side), self.session.contents
        if spot is None:
            return []
        document = contents.documents[spot.document]
        documents = contents.known_writing_of(document.writer) if document.writer else [document]
        return [PageLocation(each.id, page) for each in documents for page in each.pages]

    def turn(self, step: int) -> None:
        """Go forward or back by `step` pages, if there is such a page."""
        pages, spot = self._pages(), self.session.focus.spot(self.side)
        if spot and 0 <= (number := pages.index(PageLocation(spot.document, spot.page)) + step) < len(pages):
            self.session.show(pages[number], self.side)

    def reveal(self) -> None:
        """Scroll the selected word into view."""
        if self.page.spot and self.page.spot.word:
            self.page.bring_into_view(QRectF(*self.page.spot.word))

    def refresh(self) -> None:
        """Show the selected page, and reload in the background any of its image layers that are out of date."""
        page, spot, contents = self.page, self.session.focus.spot(self.side), self.session.contents
        before, page.spot = page.spot, spot
        moved = not (before and spot and (before.document, before.page) == (spot.document, spot.page))
        if moved or self._tool != self.view.options.tool:
            self._tool = self.view.options.tool
            page.activate_tool(self._tool)
            if self._tool != "select" and self.side == self.session.focus.front:
                page.setFocus()  # for Esc
        if moved:
            page.found = page.region = page.measurement = None
            page.words = []
            self.gauge.repeated.hide()
            self._layer_keys.pop("found", None)
        self._update_header(spot)
        page.hint = "" if spot else HINTS[self.side]
        if spot is None:
            page.set_page(None)
            page.scan = page.cleaned = page.overlay = page.guides = None
            self._layer_keys.clear()
        else:
            edits, page.edits = page.edits, contents.documents[spot.document].edits_on(spot.page)
            if page.words[:1] != ([spot.word] if spot.word else []):
                page.words = [spot.word] if spot.word else []
            if edits != page.edits and not moved:
                page.words = [each for each in page.words if each in page.boxes]
            if page.region not in page.regions:
                page.region = None
            page.measurement = contents.measurements.get(page.measurement.id) if page.measurement else None
            self._orient()
            if moved:
                page.fit_readably()
            self._fetch_layers(spot)
        if moved:
            self.loaded.emit()
        self.gauge.refresh()
        page.update()

    def _orient(self) -> None:
        if spot := self.page.spot:
            turns = self.page.quarter_turns = round(self.page.rotation / 90)
            self.page.set_page(self.session.contents.page_size(spot.document, spot.page), 90 * turns)

    def _update_header(self, spot: PageLocation | None) -> None:
        contents, pages = self.session.contents, self._pages()
        known = self.side == "other" if spot is None else contents.documents[spot.document].writer is not None
        self._kind.setText("KNOWN" if known else "QUESTIONED")
        self._title.show_text(self.session.visible.full_name(spot.document) if spot else "")
        two_hands = spot is not None and bool(contents.two_writer_regions(spot.document))
        self.hands.say(TWO_HANDS.format(self._title.text()) if two_hands else "")
        self.separate.setEnabled(self.page.editable)
        self.details.setVisible(
            spot is not None and self.page.editable and spot.document not in self.session.visible.hidden
        )
        for each in (self._previous, self._number, self._next):
            each.setVisible(len(pages) > 1)
        if spot:
            number = pages.index(PageLocation(spot.document, spot.page))
            self._number.setText(f"{number + 1} of {len(pages)}")
            self._previous.setEnabled(number > 0)
            self._next.setEnabled(number < len(pages) - 1)

    def _fetch(self, layer: str, key: Hashable, run: Callable[[Task], Any]) -> None:
        """Reload the page attribute named `layer` with `run` if `key` has changed. A key of None removes the layer."""
        if layer in self._layer_keys and self._layer_keys[layer] == key:
            return
        self._layer_keys[layer] = key
        self.session.jobs.forget((self.side, layer))
        if layer != "found":  # the old words stay until the new are found, so that the boxes do not blink
            setattr(self.page, layer, None)
        if key is not None:
            self.session.jobs.look((self.side, layer), run, lambda value: self._show(layer, value))

    def _show(self, layer: str, value: object) -> None:
        setattr(self.page, layer, value)
        if layer == "found":
            self.gauge.repeated.setVisible(bool(self.page.found and self.page.found.is_duplicate_page))
            was_fitted = self.page.fitted
            self._orient()
            if self.page.fitted and not was_fitted:
                self.reveal()
            self.page.picked.emit()
        self.page.update()

    def _fetch_layers(self, spot: PageLocation) -> None:
        contents, viewer, edits = self.session.contents, self.session.viewer, self.page.edits
        page_size, reading = contents.page_size(spot.document, spot.page), contents.model_output(spot.document)
        source = spot.document, contents.exhibit_of(spot.document).sha256, spot.page

        def scan(task: Task) -> ImagePyramid:
            return ImagePyramid(viewer.page(*source).pixels, page_size.width, page_size.height)

        def found(task: Task) -> PageLayout | None:
            description = viewer.description(reading) if reading else None
            return next((each for each in description.pages if each.index == spot.page), None) if description else None

        def cleaned(task: Task) -> ImagePyramid:
            labels = label_pixels(viewer.page(*source, MAX_DECODED_PIXELS), edits.for_layout())
            return ImagePyramid(colours.colour_pixel_labels(labels), page_size.width, page_size.height)

        def guides(task: Task) -> PageHabits | None:
            return page_habits(viewer.holdings, reading).get(spot.page) if reading else None

        self._fetch("guides", (reading.key, spot.page) if reading and self.view.options.habits else None, guides)
        self._fetch("found", (reading.key, spot.page) if reading else None, found)
        self._fetch("scan", source[1:], scan)
        self._fetch("cleaned", (source, edits) if self.view.options.cleaned else None, cleaned)
        self._fetch_overlay(spot, page_size, reading)

    def _fetch_overlay(self, spot: PageLocation, page_size: PageSize, reading: ModelOutput | None) -> None:
        session, options = self.session, self.view.options
        viewer, holdings, model, writer = session.viewer, session.holdings, session.model, session.focus.candidate
        document = session.contents.documents[spot.document]
        key: Hashable = None
        if reading and reading.words and options.overlay == "attention":
            key = reading.key, spot.page, options.stage
        elif (
            reading
            and options.overlay == "evidence"
            and self.side == "questioned"
            and not evidence_overlay_problem(session)
        ):
            key = reading.key, spot.page, writer, document.style, document.script, session.snapshot.known.digest

        def overlay(task: Task) -> HeatMapOverlay | None:
            if not (reading and (description := viewer.description(reading))):
                return None
            values = None
            about = StoredHeatMap(kind="attention", model=reading.model, revision=reading.revision, values="")
            if options.overlay == "attention":
                values = overlays.attention(description, spot.page, page_size, options.stage)
                about = about.changed(stage=options.stage)
            elif model and writer:
                weights = overlays.for_and_against(
                    holdings, model, description, document.id, writer, spot.page, page_size
                )
                values = None if weights is None else (weights + 1) / 2
                about = about.changed(kind="evidence", writer=writer)
            return None if values is None else HeatMapOverlay(values, page_size, about)

        self._fetch("overlay", key, overlay)


def evidence_overlay_problem(session: Session) -> str:
    """Return the reason why the evidence overlay cannot be shown, or "" if it can.

    The evidence overlay is a heat map of the strokes that raise or lower the selected candidate writer's score.
    """
    result, writer = session.result, session.focus.candidate
    if session.visible.concealed:
        return "This overlay is hidden in blind mode."
    if result is None or writer is None:
        return "Choose a candidate to see which strokes raise or lower that writer's score."
    if session.model is None or session.out_of_date(result):
        return "Press Examine to bring this overlay up to date."
    if not any(each.writer == writer and each.score is not None for each in result.candidates):
        return "This writer has no usable exemplar to compare with."
    return ""
