"""The comparison chart: the examiner's pinned words or, where there are none, the program's own choice."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from examiner_app.case.contents import Contents
from examiner_app.case.errors import CaseError
from examiner_app.case.holdings import Holdings
from examiner_app.case.pictures import crops
from examiner_app.case.records import Pin, Place
from examiner_app.case.results import RankingResult
from examiner_app.case.snapshot import CaseSnapshot
from examiner_app.engine.description import Description
from examiner_app.evidence.results import Outcome
from examiner_app.evidence.words import similar_words, telling_words
from examiner_app.report import figures
from examiner_app.report.typeset import SMALL, Cell, Strip, caption, isolated, paragraph, table, together

_WORDS = 5
_WRITERS = 2  # the first candidate and the nearest rival
_COLUMN = 155.0


@dataclass(frozen=True)
class _Chosen:
    writers: list[str]
    rows: list[list[Place | None]]
    """A questioned word, and then each writer's most similar."""


class Charts:
    """Cuts out the words for all charts at the start, so that each page is decoded once."""

    def __init__(self, holdings: Holdings, snapshot: CaseSnapshot, checkpoint: Callable[[], None]) -> None:
        contents = self._contents = snapshot.contents
        self._pins: dict[str, list[Pin]] = {}
        for pin in contents.pins.values():
            self._pins.setdefault(pin.questioned.document, []).append(pin)

        @lru_cache(maxsize=64)
        def described(document: str, model: str) -> Description | None:
            reading = holdings.reading(document, model)
            try:
                return holdings.description(reading) if reading else None
            except CaseError:  # its collection has gone since the snapshot
                return None

        self._chosen: dict[str, _Chosen] = {}
        for document in contents.questioned:
            checkpoint()
            result = contents.rankings.get(document.id)
            if document.id in self._pins or result is None or snapshot.out_of_date(result):
                continue
            if result.outcome in (Outcome.LEAD, Outcome.NO_LEAD) and (chosen := _choose(contents, result, described)):
                self._chosen[document.id] = chosen
        places = [place for pin in contents.pins.values() for place in (pin.questioned, pin.known)]
        places += [place for each in self._chosen.values() for row in each.rows for place in row if place]
        self._crops: dict[Place, np.ndarray] = crops(holdings, places, checkpoint)

    def pinned_elsewhere(self) -> list[str]:
        """Documents with pinned words that are no longer questioned."""
        return [each for each in self._pins if self._contents.documents[each].writer]

    def of(self, document: str) -> Iterator[Strip]:
        if pins := self._pins.get(document):
            yield from caption("Comparison chart: words chosen by the examiner")
            rows = [[self._cell(pin.questioned), self._cell(pin.known, pin.known_label), pin.note] for pin in pins]
            yield from table([1, 1, 1], rows, ["Questioned", "Known", "Examiner's note"])
        elif chosen := self._chosen.get(document):
            yield from caption("Comparison chart: words chosen by the program")
            yield from together(
                paragraph(
                    "Beside each questioned word is each candidate's most similar word, which need not be the same "
                    "word. The closest of many words looks alike even for the wrong writer, so this chart adds nothing "
                    "to the strength of the evidence.",
                    SMALL,
                )
            )
            names = [self._contents.name(writer) for writer in chosen.writers]
            cells = [[self._cell(place) for place in row] for row in chosen.rows]
            yield from table([1] * (1 + len(names)), cells, ["Questioned", *names])

    def _cell(self, place: Place | None, label: str = "") -> Cell:
        if place is None:
            return ""
        document = self._contents.documents.get(place.document)
        if document:
            owner = [self._contents.name(document.writer)] if label and document.writer else []
            label = ", ".join(map(isolated, [*owner, self._contents.name(document.id)]))
        where = (f"{label}, page {place.page + 1}, at {place.box[0]}, {place.box[1]}", SMALL)
        pixels = self._crops.get(place)
        return ["The original is not at hand." if pixels is None else figures.word(pixels, _COLUMN), where]


def _choose(
    contents: Contents, result: RankingResult, described: Callable[[str, str], Description | None]
) -> _Chosen | None:
    model = result.provenance.model
    questioned = described(result.subject, model)
    known = {
        candidate.writer: found
        for candidate in result.candidates[:_WRITERS]
        if (found := {key: each for key in candidate.exemplars if (each := described(key, model)) and each.words})
    }
    if questioned is None or not known:
        return None

    def place(document: str, description: Description, number: int) -> Place:
        page, word = description.words[number]
        original = contents.exhibit_of(document).sha256
        return Place(document=document, original=original, page=page, box=word.box, quad=word.quad.tolist())

    # Chosen against both writers' exemplars, so that the choice favours neither.
    pooled = {key: each for exemplars in known.values() for key, each in exemplars.items()}
    rows = []
    for number in telling_words(questioned, pooled, _WORDS):
        row: list[Place | None] = [place(result.subject, questioned, number)]
        for exemplars in known.values():
            best = next(iter(similar_words(questioned, number, exemplars, 1)), None)
            row.append(place(best.document, exemplars[best.document], best.word) if best else None)
        rows.append(row)
    return _Chosen(list(known), rows) if rows else None
