"""The Search tab, which lists every occurrence of some text or of a chosen shape, by document and writer."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit

from examiner_app.case.records.contents import Contents
from examiner_app.letters.by_example import find_by_example
from examiner_app.letters.search import LIKELY_SCORE, MAX_QUERY_LENGTH, SearchError, SearchHit, TextQuery
from examiner_app.letters.transcript import Transcript
from examiner_app.text import counted
from examiner_app.ui.letters.gallery import GalleryHeading, GalleryItem, GalleryPiece, OccurrenceGallery
from examiner_app.ui.letters.transcript_loader import TranscriptLoader
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import ChoiceBox, ElidedLabel, button, column, row, timer, with_accessible_name
from examiner_app.workflow.task import Task
from examiner_app.workflow.transcripts import occurrence_of

CASES = {"any": "Capital or small", "capital": "Capital", "small": "Small"}
POSITIONS = {"anywhere": "Anywhere", "start": "Start of a word", "middle": "Middle of a word", "end": "End of a word"}
POSITIONS |= {"word": "Whole word"}
BATCH_SIZE = 150
"""The number of hits that are laid out at a time. More are added as the list is scrolled."""
MACHINE_TEXT = "The search uses the text that the program read from the pages, with your corrections."
HINT = "Type a word or some letters. To search by shape in any script, select a word on a page or in the transcript."
SearchExample = tuple[Transcript, float, float]
"""A piece of writing to search for: its transcript, and its left and right column."""
HitGroup = tuple[str, list[tuple[str, Transcript, SearchHit]]]
"""The key of a questioned document or a writer, and its hits, each with its document's key and transcript."""


class SearchView(SessionPanel):
    """Searches the case's transcripts as the examiner types, and shows the hits as images."""

    charted = Signal(str, bool)
    """Emitted with the text, and whether it is a whole word, when the examiner asks for a chart row."""

    def __init__(self, session: Session, texts: TranscriptLoader) -> None:
        super().__init__(session)
        self._texts = texts
        self._example: SearchExample | None = None
        self._pending: list[HitGroup] = []
        prompt = "Letters or a word"
        self.text = with_accessible_name(QLineEdit(placeholderText=prompt, maxLength=MAX_QUERY_LENGTH), prompt)
        self.text.setClearButtonEnabled(True)
        self.case, self.position = ChoiceBox("Case", CASES), ChoiceBox("Position in the word", POSITIONS)
        self.doubtful = QCheckBox("Include doubtful matches")
        self.doubtful.setChecked(True)
        self.add = button(
            "Add to Chart", lambda: self.charted.emit(self.text.text(), self.position.currentData() == "word")
        )
        self.status, self.gallery = ElidedLabel(muted=True), OccurrenceGallery(session, "Occurrences")
        controls = row(self.text, self.case, self.position, self.add, margins=(12, 8, 12, 4), spacing=6, grow=self.text)
        below = row(self.status, self.doubtful, margins=(12, 0, 12, 4), grow=self.status)
        self.setLayout(column(controls, below, self.gallery))
        self.text.textEdited.connect(self._typed)
        self.text.returnPressed.connect(self.gallery.setFocus)
        for signal in (self.doubtful.toggled, self.case.currentIndexChanged, self.position.currentIndexChanged):
            signal.connect(lambda: self.refresh())
        self.gallery.opened.connect(self._open)
        self.gallery.clicked.connect(lambda: self._open(self.gallery.current))
        self.gallery.verticalScrollBar().valueChanged.connect(self._scrolled)
        self._delay = timer(self, 400, self.refresh_if_shown)
        texts.changed.connect(self._more_was_read)
        session.opened.connect(self._typed)

    def search_by_example(self, example: SearchExample) -> None:
        """Search for writing that looks like the example, instead of for text."""
        self._example = example
        self.text.clear()
        self.refresh()

    def _typed(self) -> None:
        self._example = None
        self.refresh_if_shown()

    def _more_was_read(self) -> None:
        if not self._texts.waiting:
            self._delay.stop()
            self.refresh_if_shown()
        elif not self._delay.isActive():
            self._delay.start()

    def _open(self, item: GalleryItem | None) -> None:
        if isinstance(item, GalleryPiece):
            self.session.reveal(item.occurrence.place)

    def refresh(self) -> None:
        """Search again in the background if the query or the transcripts have changed."""
        session, texts, example, transcripts = self.session, self._texts, self._example, self._texts.transcripts
        query = TextQuery(self.text.text(), self.case.currentData(), self.position.currentData())
        doubtful = self.doubtful.isChecked()
        read = {key: each for key in texts.documents if (each := texts.of(key))}
        can_chart = session.can_edit() and session.contents.questioned and len(texts.documents) > 1
        self.add.setEnabled(bool(query.text.strip() and can_chart))
        for control in (self.case, self.position):
            control.setEnabled(example is None)
        names = list(map(session.visible.full_name, read))
        if not self.inputs_changed((query, doubtful, example, list(read.items()), names, texts.error)):
            return
        session.jobs.forget("search")
        if not (example or query.text.strip()) or transcripts is None:
            self._pending = []
            self.status.show_text(self._coverage(read))
            self.gallery.show_items((), texts.error or HINT)
            return
        contents = session.contents

        def find(task: Task) -> list[HitGroup] | str:
            try:
                own = list(read.values())
                hits = find_by_example(*example, transcripts=own) if example else transcripts.searcher(own).find(query)
            except SearchError as error:
                return str(error)
            return _grouped(contents, read, [each for each in hits if doubtful or each.score >= LIKELY_SCORE])

        session.jobs.look("search", find, lambda found: self._show(found, read))

    def _coverage(self, read: dict[str, Transcript]) -> str:
        waiting = len(self._texts.waiting)
        incomplete = [each.words for each in read.values() if each.unread]
        unread = sum(not all(word.read or word.corrected for word in words) for words in incomplete)
        notes = [f"The program is still reading {counted(waiting, 'document')}."] * bool(waiting)
        notes += [
            f"Some writing in {counted(unread, 'document')} has no text in the transcript. See the Transcript tab."
        ] * bool(unread)
        if others := len(self._texts.documents) - len(read) - waiting:
            notes.append(
                f"The search left out {counted(others, 'document')} in which no words were found, or which the program "
                "has not examined yet."
            )
        return " ".join(notes)

    def _show(self, found: list[HitGroup] | str, read: dict[str, Transcript]) -> None:
        self._pending = [] if isinstance(found, str) else found
        count = sum(len(hits) for _, hits in self._pending)
        lead = f"The search found {counted(count, 'place')}{' with a similar shape' if self._example else ''}."
        self.status.show_text(f"{lead} {self._coverage(read) or MACHINE_TEXT * (not self._example)}")
        self.gallery.show_items(self._next_items(), found if isinstance(found, str) else "Nothing was found.")

    def _next_items(self) -> list[GalleryItem]:
        items: list[GalleryItem] = []
        while self._pending and len(items) < BATCH_SIZE:
            key, hits = self._pending.pop(0)
            if key:
                doubts = sum(hit.score < LIKELY_SCORE for _, _, hit in hits)
                kind = "Known" if key in self.session.contents.writers else "Questioned"
                detail = f"{kind}: {len(hits) - doubts}" + (f", and {doubts} doubtful" if doubts else "")
                items.append(GalleryHeading(self.session.name(key), detail, "muted", large=True))
            if hits[BATCH_SIZE:]:
                self._pending.insert(0, ("", hits[BATCH_SIZE:]))
            for document, transcript, hit in hits[:BATCH_SIZE]:
                if document in self.session.contents.documents:
                    found = occurrence_of(self.session.contents, document, transcript, hit)
                    items.append(GalleryPiece(found, doubtful=hit.score < LIKELY_SCORE))
        return items

    def _scrolled(self, value: int) -> None:
        if self._pending and value > self.gallery.verticalScrollBar().maximum() - self.gallery.height():
            self.gallery.show_items([*self.gallery.items, *self._next_items()], keep_place=True)


def _grouped(contents: Contents, read: dict[str, Transcript], hits: list[SearchHit]) -> list[HitGroup]:
    documents = list(read)
    owners = [contents.documents[key].writer or key for key in documents]
    groups: dict[str, list[tuple[str, Transcript, SearchHit]]] = {owner: [] for owner in owners}
    for hit in hits:
        groups[owners[hit.source]].append((documents[hit.source], read[documents[hit.source]], hit))
    return [group for group in groups.items() if group[1]]
