"""The Letters workspace, and the entry point for the menu commands that use it."""

from pathlib import Path

from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QWidget

from examiner_app.actions.context import ActivePage, DialogsProtocol
from examiner_app.case.figures.excerpts import word_excerpt
from examiner_app.case.records.bench import MAX_EXCERPTS, Excerpt
from examiner_app.ui.letters.chart import LetterChartView
from examiner_app.ui.letters.gallery import GalleryPiece, OccurrenceGallery
from examiner_app.ui.letters.search import SearchExample, SearchView
from examiner_app.ui.letters.transcript import TranscriptView
from examiner_app.ui.letters.transcript_loader import TranscriptLoader
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    STRETCH,
    IconButton,
    column,
    horizontal_rule,
    make_panel,
    row,
    stacked,
    tab_bar,
)

MAX_PER_ROW = 10
"""The most pieces in one row of a figure that is made from this workspace."""


class LettersWorkspace(QWidget):
    """Holds the Letter Chart, Search and Transcript tabs."""

    def __init__(self, session: Session, dialogs: DialogsProtocol, reader: Path | None) -> None:
        super().__init__()
        self._session, self.texts = session, TranscriptLoader(self, session, reader)
        self.chart, self.search = LetterChartView(session, self.texts, dialogs), SearchView(session, self.texts)
        self.transcript = TranscriptView(session, self.texts, dialogs)
        self._views = self.chart, self.search, self.transcript
        self.tabs = tab_bar("Letter Chart", "Search", "Transcript")
        zoom = [
            IconButton("zoom-out", "Smaller", lambda: self.gallery.zoom_by(-1)),
            IconButton("zoom-in", "Larger", lambda: self.gallery.zoom_by(1)),
        ]
        head = row(self.tabs, STRETCH, *zoom, margins=(0, 0, 8, 0), spacing=2)
        make_panel(self, column(head, horizontal_rule(), stacked(*self._views, tabs=self.tabs)))
        self.search.charted.connect(self._add_row)
        self.chart.transcript_wanted.connect(self._paste_transcript)
        self.transcript.example.connect(self._search_by_example)

    @property
    def gallery(self) -> OccurrenceGallery:
        """The gallery of the open tab."""
        return self._views[self.tabs.currentIndex()].gallery

    def excerpts(self) -> list[list[Excerpt]]:
        """Return the gallery's visible images as page regions for a report figure, with one row for each heading."""
        contents = self._session.contents
        rows = ([word_excerpt(contents, each).changed(offered=False) for each in row] for row in self.gallery.in_view())
        return [row[:MAX_PER_ROW] for row in rows][: MAX_EXCERPTS // MAX_PER_ROW]

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.gallery.setFocus()

    def _show(self, view: QWidget) -> None:
        self.tabs.setCurrentIndex(self._views.index(view))
        self.gallery.setFocus()

    def start(self, job: str, page: ActivePage | None) -> None:
        """Run the menu command that `job` names, and show its tab.

        "fill" fills the letter chart, "find" searches for text, "alike" searches by shape, and "paste" asks for a text
        to align with the words. Any other value shows the transcript. `page` is the active page.
        """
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

    def _take_words(self, page: ActivePage, *, search: bool) -> None:
        transcript, spot = self.texts.of(page.spot.document), page.spot
        words = enumerate(transcript.words if transcript else ())
        picked = [index for index, word in words if word.page == spot.page and word.box in page.words]
        if search and transcript and picked:
            first, last = transcript.words[picked[0]], transcript.words[picked[-1]]
            self._search_by_example((transcript, first.span[0], last.span[1]))
        elif search:
            self._session.error_reported.emit("That page is still being read. Try again in a moment.")
        for number, item in enumerate(self.gallery.items if picked and not search else ()):
            if isinstance(item, GalleryPiece) and item.key == picked[0]:
                self.gallery.go_to(number)

    def _search_by_example(self, example: SearchExample) -> None:
        self._show(self.search)
        self.search.search_by_example(example)

    def _paste_transcript(self, document: str) -> None:
        self._session.show_document(document)
        self._show(self.transcript)
        self.transcript.paste()

    def _add_row(self, text: str, whole_word: bool) -> None:
        self._show(self.chart)
        self.chart.add_row(text, whole_word)
