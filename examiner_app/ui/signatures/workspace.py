"""The Signatures workspace, which shows a signature as found, on the sheet, overlaid, marked up and on its page."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QButtonGroup, QToolButton

from examiner_app.actions import signatures
from examiner_app.actions.focus import PageLocation
from examiner_app.case.figures.excerpts import excerpt_of, with_margin
from examiner_app.case.figures.signature_cleaning import CleaningView, cleaning_view
from examiner_app.case.figures.signature_sheet import (
    SheetSignature,
    current_result,
    signature_at,
    signatures_in,
)
from examiner_app.case.findings.signature_items import signatures_beside
from examiner_app.case.records.bench import Excerpt
from examiner_app.layout.analysis import MAX_DECODED_PIXELS
from examiner_app.layout.elements import Box
from examiner_app.signatures import rendering
from examiner_app.signatures.results import SignatureMeasurements
from examiner_app.ui.page.image_pyramid import ImagePyramid
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.session import Session
from examiner_app.ui.signatures.item_bar import SignatureItemBar
from examiner_app.ui.signatures.selection import current_signature, current_signer
from examiner_app.ui.signatures.sheet import SignatureSheet
from examiner_app.ui.signatures.views import CleaningCanvases, ImageCanvas, OutlineCanvas
from examiner_app.ui.widgets import (
    ChoiceBox,
    FlowLayout,
    IconButton,
    button,
    column,
    horizontal_rule,
    label,
    make_panel,
    replace_texts,
    row,
    slider,
    stacked,
    tab_bar,
    widget_with_layout,
)
from examiner_app.workflow.task import Task

VIEWS = {
    "found": "As Found",
    "sheet": "Sheet",
    "overlay": "Overlay",
    "differences": "Differences",
    "page": "On the Page",
}
EMPTY_HINT = (
    "Add a questioned signature and about twelve known signatures of the person. They may be cut out or on whole "
    "pages. While this workspace is open, scans that you drop on the lists are added as signatures."
)
DRAW_HINT = (
    "Draw around a signature to correct its outline or to add another. Drag with the middle button to move the page."
)
SHEET_HINT = (
    "These are the known signatures of {}, in date order. Double-click one to overlay the questioned signature."
)
NOT_FOUND = "No signature was found. Open the On the Page tab and draw around the signature."
PER_ROW = 3
"""The number of signatures in one row of a figure that is made from the sheet."""
Attempt = Callable[..., object]


class SignatureWorkspace(SessionPanel):
    """Shows the current questioned signature with the selected person's known signatures."""

    def __init__(self, session: Session, attempt: Attempt) -> None:
        """`attempt` calls a function with the actions' context, and shows any error to the examiner."""
        super().__init__(session)
        self.tabs, self.sheet, self.page = tab_bar(*VIEWS.values()), SignatureSheet(), OutlineCanvas()
        self.overlay, self.differences = ImageCanvas("Overlay"), ImageCanvas("The strokes that differ most")
        self.found = CleaningCanvases()
        self.item_bar = SignatureItemBar(session, attempt, self._correct)
        self.note, self._size = label(role="muted", wrap=True, size=0.9), label("True size", "muted")
        self.others = ChoiceBox("Signature to compare with", min_characters=22)
        self._others: list[tuple[str, SignatureMeasurements | None]] = []
        self._listed: object = None
        self._page_shown: object = None
        self._opened_at_signature: str | None = None
        """The document whose page was last turned to its signature."""
        self._outlined: list[str] = []
        """The id of the document of each of the page's `others`."""
        self._excerpt: Excerpt | None = None
        self.enlarger = slider(2, 16, 4, "Enlargement", self._enlarge, 110)
        self.tools = {name: self._tool(name) for name in ("box", "lasso")}
        self.add_questioned = button(
            "Add Questioned Signatures…", lambda: attempt(signatures.add_questioned_signatures)
        )
        self.add_known = button("Add Known Signatures…", lambda: attempt(signatures.add_known_signatures))
        self._page_buttons = [
            IconButton(n, f"{n.capitalize()} page", partial(self._turn, s)) for n, s in (("previous", -1), ("next", 1))
        ]
        self._views = stacked(self.found, self.sheet, self.overlay, self.differences, self.page, tabs=self.tabs)
        self._controls = [
            widget_with_layout(row(*controls, spacing=6))
            for controls in (
                (),
                (self._size, self.enlarger),
                (label("Compare with", "muted"), self.others),
                (),
                (*self._page_buttons, label("Draw", "muted"), *self.tools.values()),
            )
        ]
        group = QButtonGroup(self)
        for each in self.tools.values():
            group.addButton(each)
        self.tools["box"].setChecked(True)
        adding = FlowLayout(self.add_questioned, self.add_known, spacing=8)
        foot = column(self.note, adding, margins=(12, 7, 12, 8), spacing=6)
        head = FlowLayout(self.tabs, *self._controls, margins=(0, 0, 10, 0), spacing=24)
        parts = head, horizontal_rule(), self.item_bar, self._views, horizontal_rule(), foot
        make_panel(self, column(*parts, grow=self._views))
        self.page.clicked.connect(lambda index: session.show_document(self._outlined[index]))
        self.tabs.currentChanged.connect(self.refresh)
        self.others.activated.connect(self.refresh)
        self.sheet.itemClicked.connect(self._choose)
        self.sheet.itemActivated.connect(self._open_overlay)
        self.page.drawn.connect(lambda outline: attempt(signatures.outline_signature, outline))

    def _tool(self, name: str) -> QToolButton:
        made = QToolButton()
        made.setText(name.capitalize())
        made.setCheckable(True)
        made.toggled.connect(self.refresh_if_shown)
        return made

    @property
    def view(self) -> str:
        """The key in `VIEWS` of the open tab."""
        return list(VIEWS)[self.tabs.currentIndex()]

    def show_view(self, name: str) -> None:
        """Open the tab that has this key in `VIEWS`."""
        self.tabs.setCurrentIndex(list(VIEWS).index(name))

    def excerpts(self) -> list[list[Excerpt]]:
        """Return the signatures of the first two tabs as rows of page regions for a report figure.

        The list is empty while another tab is open.
        """
        contents = self.session.contents
        if self.view == "found" and self._excerpt and self._excerpt.document in contents.documents:
            return [[self._excerpt]]
        entries = self.sheet.entries if self.view == "sheet" else []
        cards = [each.card for each in entries if each.card.document in contents.documents]
        shown = [excerpt_of(contents, e.document, e.signature.page, with_margin(e.signature.box)) for e in cards]
        return [shown[start : start + PER_ROW] for start in range(0, len(shown), PER_ROW)]

    def _enlarge(self, quarters: int) -> None:
        self._size.setText("True size" if quarters == 4 else f"{quarters / 4:g} times true size")
        self.sheet.enlarge(quarters / 4)

    def _choose(self) -> None:
        card = self.sheet.entries[self.sheet.currentRow()].card
        self.session.show(PageLocation(card.document, card.signature.page))

    def _open_overlay(self) -> None:
        self._choose()
        self.show_view("overlay")

    def _correct(self) -> None:
        self._opened_at_signature = None
        self.session.look_at(front="questioned")
        self.show_view("page")

    def _turn(self, step: int) -> None:
        if spot := self.session.front:
            pages = self.session.contents.documents[spot.document].pages
            self.session.show(PageLocation(spot.document, pages[(pages.index(spot.page) + step) % len(pages)]))

    def refresh(self) -> None:
        """Bring the open tab up to date. Its images are fetched in the background."""
        session, contents = self.session, self.session.contents
        for index, each in enumerate(self._controls):
            each.setVisible(index == self.tabs.currentIndex())
        for adding in (self.add_questioned, self.add_known):
            adding.setVisible(session.can_edit() and self.view in ("found", "sheet"))
        front, key, writer = session.front, current_signature(session), current_signer(session)
        tool = next(name for name, each in self.tools.items() if each.isChecked())
        self.page.use(tool if front and session.can_edit(front.document) else "")
        if self.view == "overlay":
            self._list_others(key, writer)
        if self.view == "page" and self._turn_to_signature():
            return
        about = {"overlay": (self._listed, self.others.currentIndex()), "page": front, "found": front}.get(self.view)
        sources = contents.documents, contents.exhibits, contents.signature_results, contents.writers
        if self.inputs_changed((self.view, key, writer, about, *sources)):
            session.jobs.forget(self)
            views = self._found, self._sheet, self._overlay, self._differences, self._page
            views[self.tabs.currentIndex()](key, writer)
        self.sheet.mark(front.document if front else None)

    def _turn_to_signature(self) -> bool:
        """Open a newly selected document at the page of its signature, and return whether that turned the page."""
        session, spot = self.session, self.session.front
        if spot is None or spot.document == self._opened_at_signature:
            return False
        outlined = [page for page, each in session.contents.documents[spot.document].edits.items() if each.keep]
        if not (pages := [each.page for each in session.visible.signature_places(spot.document)] or outlined):
            return False
        self._opened_at_signature = spot.document
        if spot.page not in pages:
            session.show(PageLocation(spot.document, pages[0]))
        return spot.page not in pages

    def _found(self, key: str | None, writer: str | None) -> None:
        session, holdings, contents = self.session, self.session.holdings, self.session.contents
        shown = (
            session.front.document if session.front and contents.documents[session.front.document].is_signature else key
        )
        self._excerpt = None
        self.note.setText("" if shown else EMPTY_HINT)
        self.found.say(" ")
        if shown is None:
            return
        place = next(iter(session.visible.signature_places(shown)), None)

        def show(view: CleaningView | None) -> None:
            if view is None:
                self.found.say(NOT_FOUND)
                return
            self._excerpt = view.excerpt
            self.found.untouched.show_pixels(view.untouched)
            self.found.cleaned.show_pixels(view.cleaned)
            self.note.setText(f"{session.visible.full_name(shown)}. {view.caption}")

        session.jobs.look(self, lambda task: cleaning_view(holdings, contents, shown, place, task.checkpoint), show)

    def _sheet(self, key: str | None, writer: str | None) -> None:
        session, holdings, visible = self.session, self.session.holdings, self.session.visible
        self.note.setText(SHEET_HINT.format(session.name(writer)) if key and writer else EMPTY_HINT)
        if visible.aliases:  # The old cards would reveal whose the new label is.
            self.sheet.show_cards([])

        def show(cards: list[SheetSignature]) -> None:
            self.sheet.show_cards([(each, session.name(each.document)) for each in cards])
            self.sheet.mark(session.front.document if session.front else None)

        self.session.jobs.look(self, lambda task: visible.signature_sheet(holdings, key, writer, task.checkpoint), show)

    def _list_others(self, key: str | None, writer: str | None) -> None:
        """List the signatures that can be overlaid, with suspected copies first, and select the one in front."""
        session, contents = self.session, self.session.contents
        result = current_result(contents, key)
        signer = result.candidate(writer) if result else None
        places = [*(each.other for each in (result.copies if result else ())), *(signer.references if signer else ())]
        others: dict[tuple[str, Box | None], SignatureMeasurements | None] = {}
        for each in places:
            others.setdefault((each.document, each.box), each)
        for document in (*(contents.signatures[writer] if writer else ()), *contents.signatures[None]):
            if document.id != key and all(document.id != each.document for each in places):
                others[document.id, None] = None
        listed, front = [(name, place) for (name, _), place in others.items()], session.front
        state = listed, contents.writers, front, [session.name(name) for name, _ in listed]
        if state != self._listed:
            self._others, self._listed = listed, state
            replace_texts(self.others, [session.name(name) for name, _ in listed])
            self.others.setCurrentIndex(
                next((n for n, (name, _) in enumerate(listed) if front and name == front.document), 0)
            )

    def _overlay(self, key: str | None, writer: str | None) -> None:
        holdings, contents = self.session.holdings, self.session.contents
        self.note.setText("")
        self.overlay.say(
            " " if key and self._others else "An overlay needs a questioned signature and one other signature."
        )
        if key is None or not self._others:
            return
        other, place = self._others[self.others.currentIndex()]
        own_place = next(iter(self.session.visible.signature_places(key)), None)

        def fetch(task: Task) -> tuple[np.ndarray, str] | None:
            first = signature_at(holdings, contents, key, own_place, task.checkpoint)
            second = signature_at(holdings, contents, other, place, task.checkpoint)
            if first is None or second is None:
                return None
            pixels, fit = rendering.render_overlay(first, second)
            return pixels, rendering.overlay_caption(fit, first, second)

        self.session.jobs.look(self, fetch, lambda found: self._show(self.overlay, found))

    def _show(self, view: ImageCanvas, found: tuple[np.ndarray, str] | None) -> None:
        if found is None:
            view.say(NOT_FOUND)
        else:
            view.show_pixels(found[0])
            self.note.setText(found[1])

    def _differences(self, key: str | None, writer: str | None) -> None:
        session, holdings, contents = self.session, self.session.holdings, self.session.contents
        result = current_result(contents, key)
        signer = result.candidate(writer) if result else None
        self.note.setText("")
        if not (key and result and signer and signer.differences and signer.log10_lr is not None):
            cause = (
                signer.withheld
                if signer
                else "The differences that the program found between the signatures are hidden in blind mode."
                * session.visible.concealed
            )
            self.differences.say(
                cause
                or "Differences are shown after the signatures are compared, and only for the people whose signatures "
                "are most similar."
            )
            return

        def fetch(task: Task) -> tuple[np.ndarray, str] | None:
            signature = signature_at(holdings, contents, key, result.questioned, task.checkpoint)
            if signature is None:
                return None
            return rendering.render_differences(signature, signer.differences), rendering.DIFFERENCES_CAPTION

        self.differences.say(" ")
        self.session.jobs.look(self, fetch, lambda found: self._show(self.differences, found))

    def _page(self, key: str | None, writer: str | None) -> None:
        session, contents, viewer = self.session, self.session.contents, self.session.viewer
        if (spot := session.front) is None:
            self.page.say("Choose a document on the left.")
            return
        document, size = contents.documents[spot.document], contents.page_size(spot.document, spot.page)
        where = f"{session.visible.full_name(document.id)}, page {spot.page + 1}."
        self.note.setText(f"{where} {DRAW_HINT}" if session.can_edit(document.id) else where)
        for each in self._page_buttons:
            each.setVisible(len(document.pages) > 1)
        source = contents.exhibit_of(document.id).sha256, spot.page
        raster = self.page.raster if source == self._page_shown else None
        if raster is None:
            self.page.say(" ")
        places = session.visible.signature_places(document.id)
        others = (each for each in signatures_beside(contents, document.id) if each is not document)
        beside = [(each.id, box) for each in others for box in each.edits_on(spot.page).keep]

        def fetch(task: Task) -> tuple[ImagePyramid, list[Box]]:
            found = places or (
                signatures_in(viewer.holdings, contents, document.id)[:1] if document.is_signature else []
            )
            page = raster or ImagePyramid(
                viewer.page(document.id, *source, MAX_DECODED_PIXELS).pixels, size.width, size.height
            )
            return page, [each.box for each in found if each.page == spot.page]

        def show(found: tuple[ImagePyramid, list[Box]]) -> None:
            self._page_shown, self.page.boxes = source, found[1]
            self._outlined = [each for each, _ in beside]
            self.page.others = [(box, contents.documents[each].name.partition(" (")[0]) for each, box in beside]
            self.page.show_raster(found[0], size, document.edits_on(spot.page).rotation or 0)

        self.session.jobs.look(self, fetch, show)
