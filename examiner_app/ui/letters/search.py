"""Every occurrence of some letters, or of writing like a chosen piece, by questioned document and writer."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit

from examiner_app.case.contents import Contents
from examiner_app.letters.by_example import find_like
from examiner_app.letters.search import LIKELY, LONGEST_TEXT, Hit, Query, SearchError
from examiner_app.letters.transcript import Transcript
from examiner_app.text import counted
from examiner_app.ui.letters.gallery import Gallery, Heading, Item, Piece
from examiner_app.ui.letters.texts import Texts
from examiner_app.ui.panel import Panel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import Elided, button, column, named, row
from examiner_app.workflow.task import Task
from examiner_app.workflow.transcripts import occurrence_of

CASES = {"any": "Capital or small", "capital": "Capital", "small": "Small"}
POSITIONS = {"anywhere": "Anywhere", "start": "Start of a word", "middle": "Middle", "end": "End of a word"}
POSITIONS |= {"word": "Whole word"}
AT_ONCE = 150
"""So many are laid out at first. More follow as the list is scrolled."""
MACHINE_TEXT = "The search goes by machine text, except where you corrected it."
HINT = "Type a word or some letters. To search by example, in any script, pick a word on a page or in the transcript."
Example = tuple[Transcript, float, float]
Group = tuple[str, list[tuple[str, Transcript, Hit]]]
"""A questioned document or a writer, and each hit with its document."""


def _choice(options: dict[str, str], name: str, changed: Callable[[], object]) -> QComboBox:
    made = named(QComboBox(), name)
    for key, text in options.items():
        made.addItem(text, key)
    made.currentIndexChanged.connect(lambda: changed())
    return made


class SearchView(Panel):
    charted = Signal(str, bool)
    """The examiner wants a row for this text, as a whole word or not."""

    def __init__(self, session: Session, texts: Texts) -> None:
        super().__init__(session)
        self._texts = texts
        self._example: Example | None = None
        self._waiting: list[Group] = []
        self.text = named(QLineEdit(placeholderText="Letters or a word", maxLength=LONGEST_TEXT), "Letters or a word")
        self.text.setClearButtonEnabled(True)
        self.case, self.position = _choice(CASES, "Case", self.refresh), _choice(POSITIONS, "Place", self.refresh)
        self.doubtful = QCheckBox("Doubtful too")
        self.doubtful.setChecked(True)
        self.add = button(
            "Add to Chart", lambda: self.charted.emit(self.text.text(), self.position.currentData() == "word")
        )
        self.status, self.gallery = Elided(muted=True), Gallery(session, "Occurrences")
        controls = row(self.text, self.case, self.position, self.add, margins=(12, 8, 12, 4), spacing=6)
        controls.setStretch(0, 1)
        below = row(self.status, self.doubtful, margins=(12, 0, 12, 4))
        below.setStretch(0, 1)
        self.setLayout(column(controls, below, self.gallery))
        self.text.textEdited.connect(self._typed)
        self.text.returnPressed.connect(self.gallery.setFocus)
        self.doubtful.toggled.connect(lambda: self.refresh())
        self.gallery.opened.connect(self._open)
        self.gallery.clicked.connect(lambda: self._open(self.gallery.current))
        self.gallery.verticalScrollBar().valueChanged.connect(self._scrolled)
        self._later = QTimer(self, singleShot=True, interval=400)
        self._later.timeout.connect(self.refresh_if_shown)
        texts.changed.connect(self._more_was_read)
        session.opened.connect(self._typed)

    def find_like(self, example: Example) -> None:
        self._example = example
        self.text.clear()
        self.refresh()

    def _typed(self) -> None:
        self._example = None
        self.refresh_if_shown()

    def _more_was_read(self) -> None:
        if not self._texts.waiting:
            self._later.stop()
            self.refresh_if_shown()
        elif not self._later.isActive():
            self._later.start()

    def _open(self, item: Item | None) -> None:
        if isinstance(item, Piece):
            self.session.reveal(item.occurrence.place)

    def refresh(self) -> None:
        session, texts, example, transcripts = self.session, self._texts, self._example, self._texts.transcripts
        query, doubtful = (
            Query(self.text.text(), self.case.currentData(), self.position.currentData()),
            self.doubtful.isChecked(),
        )
        read = {key: each for key in texts.documents if (each := texts.of(key))}
        self.add.setEnabled(
            bool(query.text.strip() and session.can_edit() and texts.writers and session.contents.questioned)
        )
        for control in (self.case, self.position):
            control.setEnabled(example is None)
        if not self.is_new(
            (query, doubtful, example, list(read.items()), list(map(session.full_name, read)), texts.error)
        ):
            return
        session.jobs.forget("search")
        if not (example or query.text.strip()) or transcripts is None:
            self._waiting = []
            self.status.show_text(self._coverage(read))
            self.gallery.show_items((), texts.error or HINT)
            return
        contents = session.contents

        def find(task: Task) -> list[Group] | str:
            try:
                own = list(read.values())
                hits = find_like(*example, transcripts=own) if example else transcripts.searcher(own).find(query)
            except SearchError as error:
                return str(error)
            return _grouped(contents, read, [each for each in hits if doubtful or each.score >= LIKELY])

        session.jobs.look("search", find, lambda found: self._show(found, read))

    def _coverage(self, read: dict[str, Transcript]) -> str:
        waiting = len(self._texts.waiting)
        unread = sum(
            any(not (word.read or word.corrected) for word in each.words) for each in read.values() if each.unread
        )
        notes = [f"Still reading {counted(waiting, 'document')}."] * bool(waiting)
        notes += [f"Some writing in {counted(unread, 'document')} has no text: see Transcript."] * bool(unread)
        if others := len(self._texts.documents) - len(read) - waiting:
            notes.append(f"Not searched: {counted(others, 'document')} with no words, or not yet examined.")
        return " ".join(notes)

    def _show(self, found: list[Group] | str, read: dict[str, Transcript]) -> None:
        self._waiting = [] if isinstance(found, str) else found
        count = sum(len(hits) for _, hits in self._waiting)
        lead = f"{count:,} look like the example, by shape alone." if self._example else f"{count:,} found."
        self.status.show_text(f"{lead} {self._coverage(read) or MACHINE_TEXT * (not self._example)}")
        self.gallery.show_items(self._next_items(), found if isinstance(found, str) else "It was not found.")

    def _next_items(self) -> list[Item]:
        items: list[Item] = []
        while self._waiting and len(items) < AT_ONCE:
            key, hits = self._waiting.pop(0)
            if key:
                doubts = sum(hit.score < LIKELY for _, _, hit in hits)
                kind = "Known" if key in self.session.contents.writers else "Questioned"
                detail = f"{kind}: {len(hits) - doubts}" + (f", and {doubts} doubtful" if doubts else "")
                items.append(Heading(self.session.name(key), detail, "muted", large=True))
            if hits[AT_ONCE:]:
                self._waiting.insert(0, ("", hits[AT_ONCE:]))
            for document, transcript, hit in hits[:AT_ONCE]:
                if document in self.session.contents.documents:
                    found = occurrence_of(self.session.contents, document, transcript, hit)
                    items.append(Piece(found, doubtful=hit.score < LIKELY))
        return items

    def _scrolled(self, value: int) -> None:
        if self._waiting and value > self.gallery.verticalScrollBar().maximum() - self.gallery.height():
            self.gallery.show_items([*self.gallery.items, *self._next_items()], keep_place=True)


def _grouped(contents: Contents, read: dict[str, Transcript], hits: list[Hit]) -> list[Group]:
    documents = list(read)
    owners = [contents.documents[key].writer or key for key in documents]
    groups: dict[str, list[tuple[str, Transcript, Hit]]] = {owner: [] for owner in owners}
    for hit in hits:
        groups[owners[hit.source]].append((documents[hit.source], read[documents[hit.source]], hit))
    return [group for group in groups.items() if group[1]]
