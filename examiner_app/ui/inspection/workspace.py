"""The Inspect workspace: a page with its findings outlined, above the pictures of the selected finding."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from examiner_app.actions import inspecting
from examiner_app.actions.focus import PageLocation
from examiner_app.case.figures.finding_pictures import pictures_of
from examiner_app.case.masking import page_masks
from examiner_app.inspection.figures import Picture
from examiner_app.layout.analysis import MAX_DECODED_PIXELS
from examiner_app.ui.inspection.findings import FindingsPanel
from examiner_app.ui.page.image_pyramid import ImagePyramid
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.session import Session
from examiner_app.ui.signatures.views import ImageCanvas, OutlineCanvas
from examiner_app.ui.widgets import (
    IconButton,
    button,
    column,
    hint_label,
    horizontal_rule,
    label,
    make_panel,
    row,
    widget_with_layout,
)
from examiner_app.workflow.task import Task

MOST_PICTURES = 3
_HINT = "To add a finding of your own, drag a box around it on the page."


class InspectionWorkspace(SessionPanel):
    """Inspects the questioned documents in the background while it is open, and shows what was found."""

    def __init__(self, session: Session, attempt: Callable[..., object], findings: FindingsPanel) -> None:
        """`attempt` calls a function with the actions' context, and shows any error to the examiner."""
        super().__init__(session)
        self._findings, self._page_shown, self._place_shown = findings, object(), object()
        self.page, self._where = OutlineCanvas("The page with its findings"), label(bold=True)
        self.pictures = [ImageCanvas(f"Picture {number} of the finding") for number in range(1, MOST_PICTURES + 1)]
        self._captions = [label(role="muted", wrap=True, size=0.85) for _ in self.pictures]
        self._frames = [
            widget_with_layout(column(canvas, caption, spacing=3, grow=canvas))
            for canvas, caption in zip(self.pictures, self._captions, strict=True)
        ]
        self._strip: QWidget = widget_with_layout(row(*self._frames, margins=(8, 6, 8, 6)))
        self._turning = [
            IconButton(name, f"{name.capitalize()} page", lambda step=step: self._turn(step))  # type: ignore[misc]
            for name, step in (("previous", -1), ("next", 1))
        ]
        overlay, hint = button("Lay a Page over This…", lambda: attempt(inspecting.lay_page_over)), hint_label(_HINT)
        head = row(self._where, *self._turning, hint, overlay, margins=(12, 4, 10, 4), grow=hint)
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for part in (self.page, self._strip):
            halves.addWidget(part)
        halves.setSizes([600, 400])
        make_panel(self, column(head, horizontal_rule(), halves, grow=halves))
        self.page.drawn.connect(lambda corners: attempt(inspecting.mark_place, corners))
        findings.chosen.connect(self.refresh_if_shown)
        session.opened.connect(self._forget)

    def _forget(self) -> None:
        self._page_shown, self._place_shown = object(), object()

    def _turn(self, step: int) -> None:
        if spot := self.session.focus.questioned:
            pages = self.session.contents.documents[spot.document].pages
            self.session.show(PageLocation(spot.document, pages[(pages.index(spot.page) + step) % len(pages)]))

    def refresh(self) -> None:
        """Start an inspection if one is due, and show the page and the pictures of the selected finding."""
        session, holdings, own = self.session, self.session.holdings, self.session.case.contents
        self._findings.keep_inspected()
        current, spot = self._findings.current, session.focus.questioned
        place = current.place if current else None
        if (place, own.documents) != self._place_shown:
            self._place_shown = place, own.documents
            self._show_pictures([])
            session.jobs.look(
                self.pictures[0], lambda _: pictures_of(holdings, place) if place else [], self._show_pictures
            )
            if place and spot and spot.page != place.page:
                session.show(PageLocation(place.document, place.page))
                return
        self._show_page(spot)

    def _show_page(self, spot: PageLocation | None) -> None:
        session, contents, viewer = self.session, self.session.contents, self.session.viewer
        self._where.setText(f"Page {spot.page + 1}" if spot else "")
        for each in self._turning:
            each.setVisible(spot is not None and len(contents.documents[spot.document].pages) > 1)
        self.page.use("box" if spot and session.can_edit() else "")
        if spot is None:
            self._page_shown = None
            self.page.say("Add a questioned document to inspect it.")
            return
        marked = (each for each in self._findings.findings if not each.decision or each.decision.accepted)
        self.page.boxes = [each.place.box for each in marked if each.place.box and each.place.page == spot.page]
        self.page.update()
        sha, size = contents.exhibit_of(spot.document).sha256, contents.page_size(spot.document, spot.page)
        source = sha, spot.page, page_masks(session.case.contents, sha, spot.page)

        def fetch(task: Task) -> ImagePyramid:
            return ImagePyramid(
                viewer.page(spot.document, sha, spot.page, MAX_DECODED_PIXELS).pixels, size.width, size.height
            )

        if source != self._page_shown:
            self._page_shown = source
            self.page.say(" ")
            session.jobs.look(self.page, fetch, lambda raster: self.page.show_raster(raster, size))

    def _show_pictures(self, pictures: list[Picture]) -> None:
        self._strip.setVisible(self._findings.current is not None)
        for number, frame in enumerate(self._frames):
            frame.setVisible(number < len(pictures))
        for canvas, caption, picture in zip(self.pictures, self._captions, pictures, strict=False):
            canvas.show_pixels(picture.pixels)
            caption.setText(picture.caption)
