"""The Letters workspace, and what the menus ask of it."""

from pathlib import Path

from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from examiner_app.actions.context import Dialogs, FrontPage
from examiner_app.case.bench_records import MOST_EXCERPTS, Excerpt
from examiner_app.case.excerpts import word_excerpt
from examiner_app.ui.letters.chart import ChartView
from examiner_app.ui.letters.gallery import Gallery, Piece
from examiner_app.ui.letters.search import Example, SearchView
from examiner_app.ui.letters.texts import Texts
from examiner_app.ui.letters.transcript import TranscriptView
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import STRETCH, IconButton, column, on_panel, row, rule, tab_bar

IN_A_ROW = 10


class LettersWorkspace(QWidget):
    def __init__(self, session: Session, dialogs: Dialogs, reader: Path | None) -> None:
        super().__init__()
        self._session, self.texts = session, Texts(self, session, reader)
        self.chart, self.search = ChartView(session, self.texts, dialogs), SearchView(session, self.texts)
        self.transcript = TranscriptView(session, self.texts, dialogs)
        self._views = self.chart, self.search, self.transcript
        self.tabs, stack = tab_bar("Letter Chart", "Search", "Transcript"), QStackedWidget()
        for view in self._views:
            stack.addWidget(view)
        zoom = [
            IconButton("zoom-out", "Smaller", lambda: self.gallery.zoom_by(-1)),
            IconButton("zoom-in", "Larger", lambda: self.gallery.zoom_by(1)),
        ]
        self.setLayout(column(row(self.tabs, STRETCH, *zoom, margins=(0, 0, 8, 0), spacing=2), rule(), stack))
        on_panel(self)
        self.tabs.currentChanged.connect(stack.setCurrentIndex)
        self.search.charted.connect(self._add_row)
        self.transcript.example.connect(self._find_like)

    @property
    def gallery(self) -> Gallery:
        return self._views[self.tabs.currentIndex()].gallery

    def excerpts(self) -> list[list[Excerpt]]:
        """For a figure: the pieces in view, a row for each heading."""
        contents = self._session.contents
        rows = ([word_excerpt(contents, each).changed(offered=False) for each in row] for row in self.gallery.in_view())
        return [row[:IN_A_ROW] for row in rows][: MOST_EXCERPTS // IN_A_ROW]

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.gallery.setFocus()

    def _show(self, view: QWidget) -> None:
        self.tabs.setCurrentIndex(self._views.index(view))
        self.gallery.setFocus()

    def start(self, job: str, page: FrontPage | None) -> None:
        """`page` is what was in front when the examiner asked."""
        self._show({"fill": self.chart, "find": self.search, "alike": self.search}.get(job, self.transcript))
        if job == "fill":
            self.chart.fill()
        elif job == "find":
            self.search.text.setFocus()
            self.search.text.selectAll()
        elif job == "paste":
            self.transcript.paste()
        elif page:
            self._take_words(page, search=job == "alike")

    def _take_words(self, page: FrontPage, *, search: bool) -> None:
        transcript, spot = self.texts.of(page.spot.document), page.spot
        words = enumerate(transcript.words if transcript else ())
        picked = [index for index, word in words if word.page == spot.page and word.box in page.words]
        if search and transcript and picked:
            self._find_like((transcript, transcript.words[picked[0]].span[0], transcript.words[picked[-1]].span[1]))
        elif search:
            self._session.complained.emit("That page is still being read. Try again in a moment.")
        for number, item in enumerate(self.gallery.items if picked and not search else ()):
            if isinstance(item, Piece) and item.key == picked[0]:
                self.gallery.go_to(number)

    def _find_like(self, example: Example) -> None:
        self._show(self.search)
        self.search.find_like(example)

    def _add_row(self, text: str, whole_word: bool) -> None:
        self._show(self.chart)
        self.chart.add_row(text, whole_word)
