"""The Chart workspace: one questioned word beside each candidate's most similar words, and the pinned pairs."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSplitter, QWidget

from examiner_app.actions.focus import PageLocation
from examiner_app.actions.visible import HIDDEN_TEXT
from examiner_app.case import edits
from examiner_app.case.edits.figure_edits import add_figure
from examiner_app.case.figures.excerpts import word_excerpt
from examiner_app.case.records import Pin, WordPlace
from examiner_app.case.records.bench import Excerpt, Figure
from examiner_app.ui.page.similar_words import SimilarWordImages, comparison_sources, mark_cards, similar_words_job
from examiner_app.ui.page.word_card import WordCard
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    STRETCH,
    ElidedLabel,
    IconButton,
    ScrollArea,
    column,
    heading,
    horizontal_rule,
    label,
    make_panel,
    row,
    with_accessible_name,
)
from examiner_app.workflow.compare import words_of
from examiner_app.workflow.task import Task

CARD_SIZE = QSize(136, 60)
PICKER_CARD_SIZE = QSize(104, 46)
MATCHES_PER_WRITER = 4
MAX_CANDIDATES = 20
"""The chart shows this many candidates from the top of the ranking, and also the selected one."""
MAX_PICKER_WORDS = 400
MAX_FIGURE_WRITERS = 6
"""A figure that is made from the chart shows at most this many writers."""
Crops = dict[WordPlace, np.ndarray]


class _PickerCard(WordCard):
    def show_on_page(self) -> None:
        self.session.show(PageLocation(self.place.document, self.place.page, self.place.box))


class WordPicker(SessionPanel):
    """A strip with the words of the open questioned page, from which one is selected."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cards: list[WordCard] = []
        self._followed: WordPlace | None = None
        self._area = ScrollArea(sideways=True)
        self._area.setFixedHeight(PICKER_CARD_SIZE.height() + 22)
        hint = ElidedLabel(
            "Select a word here or on the page. You can also use the arrow keys and the space bar.", muted=True
        )
        head = row(heading("Questioned word"), hint, margins=(12, 9, 12, 2), grow=hint)
        self.setLayout(column(head, self._area))

    def refresh(self) -> None:
        """Load the words if the page has changed, and highlight the selected one."""
        session, spot = self.session, self.session.focus.questioned
        contents, viewer = session.contents, session.viewer
        if self.inputs_changed(spot and (spot.page, contents.model_output(spot.document))):
            self.cards = []
            self._area.say("")
            session.jobs.forget("word picker")
            if spot:

                def find(task: Task) -> tuple[list[WordPlace], Crops]:
                    places = [each for each in words_of(viewer, contents, spot.document) if each.page == spot.page][
                        :MAX_PICKER_WORDS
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

    def _fill(self, found: tuple[list[WordPlace], Crops]) -> None:
        self.cards = [_PickerCard(self.session, each, found[1].get(each), PICKER_CARD_SIZE) for each in found[0]]
        for card in self.cards:
            card.setToolTip("Compare this word")
        self._area.fill(row(*self.cards, STRETCH, margins=(12, 3, 12, 3), spacing=4))
        self._followed = None
        self._mark()
        if self.hasFocus():
            self.focusInEvent(QFocusEvent(QEvent.Type.FocusIn))

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Pass the keyboard focus on to the selected word, or to the first."""
        if self.cards:
            next((each for each in self.cards if each.lit), self.cards[0]).setFocus()


class MatchesGrid(SessionPanel):
    """A grid with one row for each candidate, which shows that writer's words that are most like the selected one."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cards: list[WordCard] = []
        self._area = ScrollArea()
        self.setLayout(column(self._area))

    def _writers(self) -> list[str]:
        session, contents, ranking = self.session, self.session.contents, self.session.visible.ranking
        ranked = [each.writer for each in ranking.candidates] if ranking else []
        order = [each for each in ranked or contents.candidate_writers if each in contents.writers]
        return [each for number, each in enumerate(order) if number < MAX_CANDIDATES or each == session.focus.candidate]

    def refresh(self) -> None:
        """Search again if the selected word or the candidates have changed."""
        session, spot, writers = self.session, self.session.focus.questioned, self._writers()
        if self.inputs_changed((spot, comparison_sources(session, writers))):
            self.cards = []
            session.jobs.forget("matches")
            if not (spot and writers):
                self._area.say("The chart needs a questioned document and a known writer.")
            elif spot.word is None:
                self._area.say("Select a questioned word above to see each candidate's most similar words.")
            else:
                self._area.say("Searching…")
                session.jobs.look(
                    "matches", similar_words_job(session, spot, writers, 1, MATCHES_PER_WRITER), self._fill
                )
        mark_cards(session, self.cards)

    def _fill(self, result: SimilarWordImages) -> None:
        (found, crops), session = result, self.session
        if not found:
            self._area.say("There are no words to compare.")
            return
        grid, self.cards = QGridLayout(), []
        grid.setSpacing(6)
        grid.setContentsMargins(12, 8, 12, 10)
        grid.addWidget(heading("Questioned"), 0, 1)
        grid.addWidget(
            heading("Most similar first. To pin a word, click its pin or press P"), 0, 3, 1, MATCHES_PER_WRITER
        )
        for line, each in enumerate(found, 1):
            grid.addWidget(ElidedLabel(session.name(each.writer), bold=True), line, 0)
            grid.addWidget(WordCard(session, each.questioned, crops.get(each.questioned), CARD_SIZE), line, 1)
            for number, place in enumerate(each.known, 3):
                self.cards.append(WordCard(session, place, crops.get(place), CARD_SIZE, beside=each.questioned))
                grid.addWidget(self.cards[-1], line, number)
        if len(session.contents.candidate_writers) > MAX_CANDIDATES:
            more = (
                f"The first {MAX_CANDIDATES} candidates are shown. To add another, select that candidate in the list."
            )
            grid.addWidget(label(more, "muted"), len(found) + 1, 0, 1, MATCHES_PER_WRITER + 3)
        grid.setColumnMinimumWidth(0, 110)
        grid.setColumnMinimumWidth(2, 4)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(MATCHES_PER_WRITER + 3, 1)
        grid.setRowStretch(len(found) + 2, 1)
        self._area.fill(grid)
        mark_cards(session, self.cards)


class PinnedPairs(SessionPanel):
    """The pairs of words that are pinned for the selected questioned document, each with the examiner's note."""

    charted = Signal(str)
    """Sent with the id of a figure that has been made from a pair."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cards: list[WordCard] = []
        self.notes: dict[str, QLineEdit] = {}
        self._known: set[str] = set()
        self._area = ScrollArea()
        make_panel(self, column(row(heading("Pinned for the report"), margins=(12, 9, 12, 2)), self._area))
        session.leaving.connect(self._save_notes)

    def refresh(self) -> None:
        """Show the current pairs, without disturbing a note that is being typed."""
        session, viewer = self.session, self.session.viewer
        pins = [each for each in session.contents.pins.values() if each.questioned.document == session.questioned]
        if self.inputs_changed([(each.id, self._source(each), each.note == HIDDEN_TEXT) for each in pins]):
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
        visible, document = self.session.visible, pin.known.document
        available = document in visible.contents.documents
        return visible.full_name(document) if available or not pin.known_label else pin.known_label

    def _fill(self, pins: list[Pin], crops: Crops) -> None:
        self._save_notes()
        session, lines = self.session, column(margins=(12, 4, 12, 8), spacing=4)
        before = self.notes
        typing = next((key for key, field in before.items() if field.hasFocus()), None)
        self.cards, self.notes = [], {}
        for pin in (session.contents.pins[each.id] for each in pins if each.id in session.contents.pins):
            pair = [WordCard(session, each, crops.get(each), CARD_SIZE) for each in (pin.questioned, pin.known)]
            self.cards += pair
            source = ElidedLabel(self._source(pin), muted=True)
            note = with_accessible_name(QLineEdit(pin.note, placeholderText="Describe what you see."), "Note")
            note.setReadOnly(pin.note == HIDDEN_TEXT or not session.can_edit())
            note.editingFinished.connect(self._save_notes)
            self.notes[pin.id] = note
            unpin = IconButton("close", "Unpin", lambda key=pin.id: self._unpin(key))  # type: ignore[misc]
            unpin.setEnabled(session.can_edit())
            chart = IconButton(
                "arrow", "Make a figure of this pair, on which you can draw arrows", partial(self._chart, pin.id)
            )
            chart.setEnabled(session.can_edit() and pin.known.document in session.contents.documents)
            lines.addLayout(row(*pair, column(source, note, spacing=2), chart, unpin, spacing=6))
        lines.addStretch(1)
        if self.notes:
            self._area.fill(lines)
            if key := typing if typing in self.notes and self.notes.keys() <= before.keys() else self._just_pinned():
                self.notes[key].setFocus()
        else:
            self._area.say(
                "The pairs of words that you pin are kept here with your notes. They form the comparison chart "
                "in the report."
            )

    def _just_pinned(self) -> str | None:
        """Return the id of a pair that was pinned just now, because the examiner will type its note next."""
        latest = next(reversed(self.notes))
        fresh, self._known = latest not in self._known, set(self.session.contents.pins)
        return latest if fresh and isinstance(self.window().focusWidget(), WordCard | IconButton) else None

    def _chart(self, key: str) -> None:
        self._save_notes()
        if pin := self.session.contents.pins.get(key):
            excerpts = tuple(word_excerpt(self.session.contents, each) for each in (pin.questioned, pin.known))
            figure = Figure(excerpts=excerpts, caption="" if pin.note == HIDDEN_TEXT else pin.note)
            if self.session.edit_with_collections(add_figure, figure):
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


class WordChartWorkspace(QSplitter):
    """The workspace that combines the word picker, the grid of matches and the pinned pairs."""

    def __init__(self, session: Session) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self.picker, self.matches, self.pinned = WordPicker(session), MatchesGrid(session), PinnedPairs(session)
        self.addWidget(make_panel(QWidget(), column(self.picker, horizontal_rule(), self.matches, grow=self.matches)))
        self.addWidget(self.pinned)
        self.setSizes([560, 240])
        self.setFocusProxy(self.picker)

    def excerpts(self) -> list[list[Excerpt]]:
        """Return page regions for a report figure, with one row for each of the first few writers.

        A row holds the questioned word, and then that writer's most similar words.
        """
        rows: dict[str | None, list[WordPlace]] = {}
        contents = self.matches.session.contents
        for card in self.matches.cards:
            if card.beside and card.place.document in contents.documents:
                rows.setdefault(contents.documents[card.place.document].writer, [card.beside]).append(card.place)
        return [
            [word_excerpt(contents, each) for each in places] for places in list(rows.values())[:MAX_FIGURE_WRITERS]
        ]
