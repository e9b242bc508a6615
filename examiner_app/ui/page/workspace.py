"""The Page and Side by Side workspaces: one or two pages, their toolbar, and the similar words below."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QSplitter, QToolBar

from examiner_app.actions.focus import Side
from examiner_app.case.records.bench import Excerpt
from examiner_app.ui.page.adjust import AdjustmentDialog
from examiner_app.ui.page.editable_page import EditablePage
from examiner_app.ui.page.legend import PageLegend
from examiner_app.ui.page.options import ViewSettings
from examiner_app.ui.page.pane import PagePane
from examiner_app.ui.page.similar_words import SimilarWordsStrip
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import Banner, column, horizontal_rule, widget_with_layout


class PageWorkspace(SessionPanel):
    """Shows the active page alone, or the questioned and the known page side by side."""

    def __init__(self, session: Session, view: ViewSettings) -> None:
        super().__init__(session)
        self.view, self.paired, self._similar_folded = view, False, False
        self.tools = QToolBar()
        self.adjust = AdjustmentDialog(self, view)
        self.panes: dict[Side, PagePane] = {
            "questioned": PagePane(session, view, "questioned"),
            "other": PagePane(session, view, "other"),
        }
        self.legend, self.similar = PageLegend(session, view), SimilarWordsStrip(session)
        self._pair = QSplitter(childrenCollapsible=False, handleWidth=1)
        for pane, twin in zip(self.panes.values(), reversed(self.panes.values()), strict=True):
            self._pair.addWidget(pane)
            self._link(pane.page, twin.page)
        self.panes["other"].hide()
        self.panes["other"].loaded.connect(self.match_scale)
        self.panes["questioned"].loaded.connect(self.match_scale)
        self.unscaled = Banner(
            "caution",
            "These pages may be shown at different scales, because the resolution of at least one is unknown.",
        )
        upper = column(self.tools, horizontal_rule(), self._pair, self.legend, grow=self._pair)
        split = self.split = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        split.addWidget(widget_with_layout(upper))
        split.addWidget(self.similar)
        split.setStretchFactor(0, 1)
        split.setCollapsible(0, False)
        split.setSizes([600, self.similar.sizeHint().height()])
        self.setLayout(column(split))
        self.legend.advice.named.connect(lambda: self.front.page.setFocus())

    @property
    def front(self) -> PagePane:
        """The pane that the examiner is working in."""
        return self.panes[self.session.focus.front]

    @property
    def _linked(self) -> bool:
        return self.paired and self.view.options.linked

    def _link(self, page: EditablePage, twin: EditablePage) -> None:
        def zoom(factor: float, anchor: QPointF) -> None:
            if self._linked:
                twin.zoom_by(factor, anchor, by_user=False)

        def pan(shift: QPointF) -> None:
            if self._linked:
                twin.pan_by(shift, by_user=False)

        page.fit_asked.connect(self.fit)
        page.zoomed.connect(zoom)
        page.panned.connect(pan)

    def excerpts(self) -> list[list[Excerpt]]:
        """Return the visible area of each page that is shown, as one row of a figure."""
        pages = [pane.page for pane in self.panes.values() if self.paired or pane is self.front]
        return [[page.excerpt() for page in pages if page.spot]]

    def pair(self, paired: bool) -> None:
        """Show both pages side by side if `paired` is true, or else only the active page."""
        if paired != self.paired:
            self.paired = paired
            self.refresh()
            self._pair.setSizes([1000, 1000])
            self._pair.refresh()
            for pane in self.panes.values():
                pane.page.fit_readably()
            self.match_scale()

    def fit(self, *, width: bool = False) -> None:
        """Fit each page to its pane, either whole or by its `width`."""
        for pane in self.panes.values():
            pane.page.fit_width() if width else pane.page.fit()
        self.match_scale()

    def match_scale(self, leader: EditablePage | None = None) -> None:
        """Bring linked pages to the same physical scale: that of `leader`, or else one at which both fit.

        It does nothing unless both pages have a resolution.
        """
        pages = [pane.page for pane in self.panes.values()]
        dpis = [page.page_size.resolution[0] for page in pages if page.page_size and page.page_size.resolution]
        if not self._linked or len(dpis) < 2:
            return
        scales = [page.zoom * dpi for page, dpi in zip(pages, dpis, strict=True)]
        leader = leader or next((page for page in pages if not page.fitted), None)
        scale = scales[pages.index(leader)] if leader else min(scales)
        for page, dpi in zip(pages, dpis, strict=True):
            page.look(scale / dpi, page.centre)

    def reveal(self, side: Side) -> None:
        """Scroll to the selected word in the pane `side`, and also in the other pane if both are shown."""
        for pane in self.panes.values():
            if pane.side == side or self.paired:
                pane.reveal()
        self.match_scale(self.panes[side].page)

    def refresh(self) -> None:
        """Show the panes, the similar words and the scale warning that apply now."""
        focus = self.session.focus
        for side, pane in sorted(self.panes.items(), key=lambda each: each[0] == focus.front):
            pane.setVisible(self.paired or side == focus.front)
        self.panes["other"].back.setVisible(not self.paired and focus.questioned is not None)
        compared = bool(self.session.contents.writers) and focus.questioned is not None
        self.similar.setVisible(compared and not self._similar_folded)
        spots = [each for each in (focus.questioned, focus.other) if each]
        unscaled = not all(self.session.contents.page_size(each.document, each.page).resolution for each in spots)
        self.unscaled.setVisible(self.paired and len(spots) == 2 and unscaled)

    def fold_similar_words(self, folded: bool) -> None:
        """Hide or show the strip of similar words."""
        if folded != self._similar_folded:
            self._similar_folded = folded
            self.refresh()
