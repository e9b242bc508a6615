"""The comparison chart: one questioned word against every candidate, and the pairs pinned for the report."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSplitter

from examiner_app.actions.focus import Spot
from examiner_app.case import edits
from examiner_app.case.bench_records import Excerpt, Figure
from examiner_app.case.excerpts import word_excerpt
from examiner_app.case.figure_edits import add_figure
from examiner_app.case.records import Pin, Place
from examiner_app.ui.page.similar_words import Found, comparison_sources, mark_cards
from examiner_app.ui.page.word_card import WordCard
from examiner_app.ui.panel import Panel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    STRETCH,
    Elided,
    IconButton,
    Scroller,
    column,
    heading,
    holding,
    label,
    named,
    on_panel,
    row,
    rule,
)
from examiner_app.workflow.compare import likenesses, words_of
from examiner_app.workflow.task import Task

CARD, CHOICE = QSize(136, 60), QSize(104, 46)
MATCHES = 4
CANDIDATES = 20
"""The first so many, and the chosen one."""
CHOICES = 400
PICTURED = 6
"""The writers in a picture of the chart."""
Crops = dict[Place, np.ndarray]


class _Choice(WordCard):
    def lead_back(self) -> None:
        self.session.show(Spot(self.place.document, self.place.page, self.place.box))


class WordPicker(Panel):
    """The words of the questioned page in hand."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cards: list[WordCard] = []
        self._followed: Place | None = None
        self._area = Scroller(sideways=True)
        self._area.setFixedHeight(CHOICE.height() + 22)
        head = row(
            heading("Questioned word"),
            hint := Elided(muted=True),
            margins=(12, 9, 12, 2),
        )
        head.setStretch(1, 1)
        hint.show_text("Pick one here, or on the page. The arrow keys move among words, and the space bar picks.")
        self.setLayout(column(head, self._area))

    def refresh(self) -> None:
        session, spot = self.session, self.session.focus.questioned
        contents, viewer = session.contents, session.viewer
        if self.is_new(spot and (spot.page, contents.reading(spot.document))):
            self.cards = []
            self._area.say("")
            session.jobs.forget("word picker")
            if spot:

                def find(task: Task) -> tuple[list[Place], Crops]:
                    places = [each for each in words_of(viewer, contents, spot.document) if each.page == spot.page][
                        :CHOICES
                    ]
                    return places, viewer.crops(places, task.checkpoint)

                session.jobs.look("word picker", find, self._fill)
        self._mark()

    def _mark(self) -> None:
        mark_cards(self.session, self.cards)
        lit = next((each for each in self.cards if each.lit), None)
        if lit is not None and lit.place != self._followed:
            self._followed = lit.place
            QTimer.singleShot(0, lit, lambda: self._area.ensureWidgetVisible(lit, 120, 0))

    def _fill(self, found: tuple[list[Place], Crops]) -> None:
        self.cards = [_Choice(self.session, each, found[1].get(each), CHOICE) for each in found[0]]
        for card in self.cards:
            card.setToolTip("Compare this word")
        self._area.fill(row(*self.cards, STRETCH, margins=(12, 3, 12, 3), spacing=4))
        self._followed = None
        self._mark()
        if self.hasFocus():
            self.focusInEvent(QFocusEvent(QEvent.Type.FocusIn))

    def focusInEvent(self, event: QFocusEvent) -> None:
        """The keys go on to the word in focus, or the first."""
        if self.cards:
            next((each for each in self.cards if each.lit), self.cards[0]).setFocus()


class Matches(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cards: list[WordCard] = []
        self._area = Scroller()
        self.setLayout(column(self._area))

    def _writers(self) -> list[str]:
        session = self.session
        ranked = [each.writer for each in session.result.candidates] if session.result else []
        order = [
            each
            for each in session.aliases or ranked or session.contents.candidate_writers
            if each in session.contents.writers
        ]
        return [each for number, each in enumerate(order) if number < CANDIDATES or each == session.focus.candidate]

    def refresh(self) -> None:
        session, spot, writers = self.session, self.session.focus.questioned, self._writers()
        contents, viewer = session.contents, session.viewer
        if self.is_new((spot, comparison_sources(session, writers))):
            self.cards = []
            session.jobs.forget("matches")
            if not (spot and writers):
                self._area.say("The chart needs a questioned document and a known writer.")
            elif spot.word is None:
                self._area.say("Pick a questioned word above to see each candidate's most similar words.")
            else:
                self._area.say("Looking…")
                chosen = spot.page, spot.word

                def find(task: Task) -> Found:
                    found = likenesses(
                        viewer,
                        contents,
                        spot.document,
                        writers,
                        chosen=chosen,
                        words=1,
                        matches=MATCHES,
                        checkpoint=task.checkpoint,
                    )
                    places = [place for each in found for place in (each.questioned, *each.known)]
                    return found, viewer.crops(places, task.checkpoint)

                session.jobs.look("matches", find, self._fill)
        mark_cards(session, self.cards)

    def _fill(self, result: Found) -> None:
        (found, crops), session = result, self.session
        if not found:
            self._area.say("There are no words to compare.")
            return
        grid, self.cards = QGridLayout(), []
        grid.setSpacing(6)
        grid.setContentsMargins(12, 8, 12, 10)
        grid.addWidget(heading("Questioned"), 0, 1)
        grid.addWidget(heading("Most similar first. Point at a word, or press P on it, to pin it"), 0, 3, 1, MATCHES)
        for line, each in enumerate(found, 1):
            name = Elided(bold=True)
            name.show_text(session.name(each.writer))
            grid.addWidget(name, line, 0)
            grid.addWidget(WordCard(session, each.questioned, crops.get(each.questioned), CARD), line, 1)
            for number, place in enumerate(each.known, 3):
                self.cards.append(WordCard(session, place, crops.get(place), CARD, beside=each.questioned))
                grid.addWidget(self.cards[-1], line, number)
        if len(session.contents.candidate_writers) > CANDIDATES:
            more = f"The first {CANDIDATES} are shown. Choose any other candidate to add them."
            grid.addWidget(label(more, "muted"), len(found) + 1, 0, 1, MATCHES + 3)
        grid.setColumnMinimumWidth(0, 110)
        grid.setColumnMinimumWidth(2, 4)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(MATCHES + 3, 1)
        grid.setRowStretch(len(found) + 2, 1)
        self._area.fill(grid)
        mark_cards(session, self.cards)


class Pinned(Panel):
    charted = Signal(str)
    """A pair has been made into this figure."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cards: list[WordCard] = []
        self.notes: dict[str, QLineEdit] = {}
        self._known: set[str] = set()
        self._area = Scroller()
        self.setLayout(column(row(heading("Pinned for the report"), margins=(12, 9, 12, 2)), self._area))
        session.leaving.connect(self._save_notes)

    def refresh(self) -> None:
        session, viewer = self.session, self.session.viewer
        pins = [each for each in session.contents.pins.values() if each.questioned.document == session.questioned]
        if self.is_new([(each.id, self._source(each)) for each in pins]):
            places = [place for each in pins for place in (each.questioned, each.known)]
            self._save_notes()
            session.jobs.look(
                "pinned", lambda task: viewer.crops(places, task.checkpoint), lambda crops: self._fill(pins, crops)
            )
        for pin in pins:
            field = self.notes.get(pin.id)
            if field and not field.isModified() and field.text() != pin.note:
                field.setText(pin.note)

    def _source(self, pin: Pin) -> str:
        if pin.known.document in self.session.contents.documents or self.session.concealed:
            return self.session.full_name(pin.known.document)
        return pin.known_label

    def _fill(self, pins: list[Pin], crops: Crops) -> None:
        self._save_notes()
        session, lines = self.session, column(margins=(12, 4, 12, 8), spacing=4)
        before = self.notes
        typing = next((key for key, field in before.items() if field.hasFocus()), None)
        self.cards, self.notes = [], {}
        for pin in (session.contents.pins[each.id] for each in pins if each.id in session.contents.pins):
            pair = [WordCard(session, each, crops.get(each), CARD) for each in (pin.questioned, pin.known)]
            self.cards += pair
            source, note = (
                Elided(muted=True),
                named(QLineEdit(pin.note, placeholderText="What do you see?"), "Note"),
            )
            source.show_text(self._source(pin))
            note.setReadOnly(not session.can_edit())
            note.editingFinished.connect(self._save_notes)
            self.notes[pin.id] = note
            unpin = IconButton("close", "Unpin", lambda key=pin.id: self._unpin(key))  # type: ignore[misc]
            unpin.setEnabled(session.can_edit())
            chart = IconButton("arrow", "Make a figure of this pair, to draw arrows on", partial(self._chart, pin.id))
            chart.setEnabled(session.can_edit() and pin.known.document in session.contents.documents)
            lines.addLayout(row(*pair, column(source, note, spacing=2), chart, unpin, spacing=6))
        lines.addStretch(1)
        if self.notes:
            self._area.fill(lines)
            if key := typing if typing in self.notes and self.notes.keys() <= before.keys() else self._just_pinned():
                self.notes[key].setFocus()
        else:
            self._area.say("Pairs that you pin are kept here with your notes, and make the report's comparison chart.")

    def _just_pinned(self) -> str | None:
        """Its note is what the examiner types next."""
        latest = next(reversed(self.notes))
        fresh, self._known = latest not in self._known, set(self.session.contents.pins)
        return latest if fresh and isinstance(self.window().focusWidget(), WordCard | IconButton) else None

    def _chart(self, key: str) -> None:
        self._save_notes()
        contents = self.session.contents
        if pin := contents.pins.get(key):
            figure = Figure(
                excerpts=tuple(word_excerpt(contents, e) for e in (pin.questioned, pin.known)), caption=pin.note
            )
            if self.session.commit(add_figure(contents, figure)):
                self.charted.emit(figure.id)

    def _unpin(self, key: str) -> None:
        if key in self.session.case.contents.pins:
            self.session.edit(edits.unpin_words, key)

    def _save_notes(self) -> None:
        for key, field in list(self.notes.items()):
            if field.isModified() and key in self.session.case.contents.pins:
                typed = field.text()
                field.setModified(False)
                if self.session.edit(edits.annotate_pin, key, typed) is None:
                    field.setModified(True)


class Chart(QSplitter):
    def __init__(self, session: Session) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self.picker, self.matches, self.pinned = WordPicker(session), Matches(session), Pinned(session)
        upper = column(self.picker, rule(), self.matches)
        upper.setStretch(2, 1)
        for part in (holding(upper), self.pinned):
            on_panel(part)
            self.addWidget(part)
        self.setSizes([560, 240])
        self.setFocusProxy(self.picker)

    def excerpts(self) -> list[list[Excerpt]]:
        """For each of the first few writers: the questioned word, and that writer's most similar."""
        rows: dict[str | None, list[Place]] = {}
        contents = self.matches.session.contents
        for card in self.matches.cards:
            if card.beside and card.place.document in contents.documents:
                rows.setdefault(contents.documents[card.place.document].writer, [card.beside]).append(card.place)
        return [[word_excerpt(contents, each) for each in places] for places in list(rows.values())[:PICTURED]]
