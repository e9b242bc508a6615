"""The strip under the page, which shows questioned words above the selected candidate's most similar words."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGridLayout

from examiner_app.actions.focus import PageLocation
from examiner_app.case.records import WordPlace
from examiner_app.ui.page.word_card import WordCard
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    ElidedLabel,
    ScrollArea,
    column,
    heading,
    label,
    make_panel,
    row,
)
from examiner_app.workflow.compare import SimilarWordMatch, match_similar_words
from examiner_app.workflow.task import Task

CARD_SIZE = QSize(132, 54)
SHOWN_WORDS, SHOWN_MATCHES = 12, 3
"""The number of questioned words that are shown, and of known words for each."""
SimilarWordImages = tuple[list[SimilarWordMatch], dict[WordPlace, np.ndarray]]
"""The similar words that were found, and the image of each word."""


def comparison_sources(session: Session, writers: list[str]) -> object:
    """Return a cache key that changes whenever the search for these writers' most similar words must be repeated."""
    contents, result = session.contents, session.result
    documents = [session.questioned, *(each.id for writer in writers for each in contents.exemplars[writer])]
    compared = [each.exemplars for each in (result.candidates if result else ()) if each.writer in writers]
    return (
        writers,
        compared,
        [(contents.model_output(each), session.visible.full_name(each)) for each in documents if each],
    )


def similar_words_job(
    session: Session, spot: PageLocation, writers: list[str], words: int, matches: int
) -> Callable[[Task], SimilarWordImages]:
    """Return a background job that finds, for some words of a questioned document, each writer's most similar words.

    `words` is the number of questioned words, and `matches` is the number of similar words to find for each of them
    from each writer. `spot` identifies the document; if it has a selected word, that word is one of the questioned
    words.
    """
    contents, viewer, chosen = session.contents, session.viewer, (spot.page, spot.word) if spot.word else None

    def find(task: Task) -> SimilarWordImages:
        found = match_similar_words(
            viewer,
            contents,
            spot.document,
            writers,
            chosen=chosen,
            words=words,
            matches=matches,
            checkpoint=task.checkpoint,
        )
        places = [place for each in found for place in (each.questioned, *each.known)]
        return found, viewer.crops(places, task.checkpoint)

    return find


class SimilarWordsStrip(SessionPanel):
    """Shows a column for each questioned word, with the candidate's most similar words under it."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cards: list[WordCard] = []
        self._chosen: object = None
        self._title, self._area = ElidedLabel(muted=True), ScrollArea()
        head = row(heading("Similar words"), self._title, margins=(12, 7, 12, 0), grow=self._title)
        make_panel(self, column(head, self._area))

    def sizeHint(self) -> QSize:
        """Ask for enough height to show one known word under each questioned word."""
        return QSize(400, 2 * CARD_SIZE.height() + 48)

    def refresh(self) -> None:
        """Find the words again if the candidate has changed, or a word was selected that is not shown."""
        session, spot, writer = self.session, self.session.focus.questioned, self.session.focus.candidate
        shown = [each.place for each in self.cards if each.beside is None]
        chosen = (spot.page, spot.word) if spot and spot.word else None
        new = self.inputs_changed(comparison_sources(session, [writer] if writer else []))
        if spot is None or writer is None:
            if new:
                self._say("Choose a candidate to see the questioned words beside that writer's most similar words.")
        elif new or (chosen != self._chosen and chosen and chosen not in [(each.page, each.box) for each in shown]):
            self._chosen = chosen

            if new:  # never leave one writer's words under another writer's name
                self._say("Searching…")
            find = similar_words_job(session, spot, [writer], SHOWN_WORDS, SHOWN_MATCHES)
            session.jobs.look("similar words", find, self._fill)
        mark_cards(self.session, self.cards)

    def _say(self, text: str) -> None:
        self.session.jobs.forget("similar words")
        self.cards = []
        self._title.show_text("")
        self._area.say(text)

    def _fill(self, result: SimilarWordImages) -> None:
        (found, crops), session = result, self.session
        if not found:
            self._say("There are no words to compare.")
            return
        self._title.show_text(f"{session.name(found[0].writer)}. Any two writers have some words that look alike.")
        grid, self.cards = QGridLayout(), []
        grid.setSpacing(4)
        grid.setContentsMargins(12, 6, 12, 2)
        grid.addWidget(label("Questioned", size=0.88, bold=True), 0, 0)
        grid.addWidget(label("Known", "muted", size=0.88, bold=True), 1, 0)
        for number, each in enumerate(found, 1):
            for line, place in enumerate((each.questioned, *each.known)):
                beside = each.questioned if line else None
                self.cards.append(WordCard(session, place, crops.get(place), CARD_SIZE, beside=beside))
                grid.addWidget(self.cards[-1], line, number, Qt.AlignmentFlag.AlignTop)
        grid.setRowStretch(SHOWN_MATCHES + 1, 1)
        grid.setColumnStretch(len(found) + 1, 1)
        self._area.fill(grid)
        mark_cards(self.session, self.cards)


def mark_cards(session: Session, cards: list[WordCard]) -> None:
    """Highlight the word images that are selected on the open pages, and mark those pinned to the comparison chart."""
    spots = {(each.document, each.page, each.word) for each in (session.focus.questioned, session.focus.other) if each}
    for card in cards:
        lit = (card.place.document, card.place.page, card.place.box) in spots
        if lit != card.lit:
            card.lit = lit
            card.update()
        if card.pin or session.contents.pins:
            card.show_pin()
