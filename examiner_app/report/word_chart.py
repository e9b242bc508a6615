"""The word comparison chart, which shows the examiner's pinned words or, if there are none, the program's choice."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from examiner_app.case.errors import CaseError
from examiner_app.case.figures.excerpts import ORIGINAL_UNAVAILABLE
from examiner_app.case.figures.pictures import WordImage, crops, place_of
from examiner_app.case.holdings import Holdings
from examiner_app.case.masking import is_masked, page_masks
from examiner_app.case.records import WordPlace
from examiner_app.case.records.contents import Contents, is_collection_id
from examiner_app.case.records.results import RankingResult
from examiner_app.case.snapshot import CaseSnapshot
from examiner_app.engine.description import Description
from examiner_app.evidence.results import Outcome
from examiner_app.evidence.words import best_matched_words, similar_words
from examiner_app.grouping import group_by
from examiner_app.report import figures
from examiner_app.report.elements import (
    SMALL,
    Cell,
    ReportElement,
    bidi_isolate,
    caption,
    keep_together,
    paragraph,
    subheading,
    table,
)
from examiner_app.report.figure_layout import floor_to_two_digits

_WORDS = 5
_WRITERS = 2  # the first candidate and, unless that is someone from a collection, the nearest rival
_COLUMN, _TALLEST, _UNSCALED_HEIGHT = 155.0, 110.0, 36.0
_ENLARGEMENT = 1.5
_CHOSEN = (
    "Each row shows a questioned word and the most similar word in each candidate's exemplars, which may be a "
    "different word. Even a person who did not write the document will have some similar-looking words, so this "
    "chart adds nothing to the strength of the evidence."
)
_PINNED = (
    "For each questioned word, the program offered a few of the most similar known words. The examiner chose these "
    "pairs from among them."
)


@dataclass(frozen=True)
class _Chosen:
    writers: list[str]
    rows: list[list[WordPlace | None]]
    """Each row holds a questioned word, followed by each writer's most similar word."""


class WordCharts:
    """Builds a report's word comparison charts. All words are cropped at the start, so each page is decoded once."""

    def __init__(
        self, holdings: Holdings, snapshot: CaseSnapshot, checkpoint: Callable[[], None], chosen_for: Iterable[str] = ()
    ) -> None:
        """Prepare the pinned words, and the program's choice of words for the documents with ids in `chosen_for`."""
        contents = self._contents = snapshot.contents
        self._pins = group_by(contents.pins.values(), lambda pin: pin.questioned.document)

        @lru_cache(maxsize=64)
        def described(document: str, model: str) -> Description | None:
            reading = holdings.model_output(document, model)
            try:
                return holdings.description(reading) if reading else None
            except CaseError:  # the document's collection became unavailable after the snapshot
                return None

        self._chosen: dict[str, _Chosen] = {}
        charted = {*self._pins, *(each.document for each in contents.letter_charts.values())}
        for document in chosen_for:
            checkpoint()
            result = contents.rankings.get(document)
            if document in charted or result is None or snapshot.out_of_date(result):
                continue
            # Without a lead, the first of several candidates is likely to be a stranger who has no part in the case.
            is_alone = result.outcome is Outcome.NO_LEAD and len(result.candidates) == 1
            if (result.outcome is Outcome.LEAD or is_alone) and (chosen := _choose(contents, result, described)):
                self._chosen[document] = chosen
        places = [place for pin in contents.pins.values() for place in (pin.questioned, pin.known)]
        places += [place for each in self._chosen.values() for row in each.rows for place in row if place]
        self._crops: dict[WordPlace, WordImage] = crops(holdings, places, checkpoint)

    def pinned(self) -> Iterator[ReportElement]:
        """Yield the charts of the word pairs that the examiner pinned."""
        for document, pins in self._pins.items():
            moved = ", which is now an exemplar" if self._contents.documents[document].writer else ""
            yield from subheading(f"{bidi_isolate(self._contents.name(document))}{moved}")
            yield from keep_together(paragraph(_PINNED, SMALL))
            size = self._enlargement(places := [place for pin in pins for place in (pin.questioned, pin.known)])
            rows = [[self._cell(e.questioned, size), self._cell(e.known, size, e.known_label), e.note] for e in pins]
            yield from table([1, 1, 1], rows, ["Questioned", "Known", "Examiner's note"])
            yield from self._scale_bar(places, size)

    def chosen(self, document: str) -> Iterator[ReportElement]:
        """Yield the chart of the words that the program chose for a questioned document, if it has one."""
        if chosen := self._chosen.get(document):
            yield from caption("Comparison chart: words chosen by the program")
            yield from keep_together(paragraph(_CHOSEN, SMALL))
            names = [self._contents.name(writer) for writer in chosen.writers]
            size = self._enlargement(places := [place for row in chosen.rows for place in row if place])
            cells = [[self._cell(place, size) for place in row] for row in chosen.rows]
            chart, space = table([1] * (1 + len(names)), cells, ["Questioned", *names])
            yield from (*keep_together([chart]), space, *self._scale_bar(places, size))

    def _scale_bar(self, places: list[WordPlace], enlargement: float) -> Iterator[ReportElement]:
        """Yield a scale bar, unless no word is to scale. Its label says if it does not apply to every word."""
        scaled = [self._points(each) is not None for each in places if each in self._crops]
        if any(scaled):
            some = (
                f"The scale bar applies only to the words that are shown to scale, which are {enlargement:.2g} "
                "times their true size."
            )
            yield figures.scale_bar(enlargement, "" if all(scaled) else some)

    def _points(self, place: WordPlace) -> float | None:
        """Return the points per crop pixel at true size, or None if the page's resolution is unknown."""
        known = place.document in self._contents.documents and place in self._crops
        dpi = self._contents.page_size(place.document, place.page).resolution if known else None
        return figures.POINTS_PER_INCH / dpi[0] / self._crops[place].share if dpi else None

    def _enlargement(self, places: list[WordPlace]) -> float:
        """Return the largest enlargement at which every word fits, rounded down to two significant figures."""
        fits = [_fit(self._crops[each]) / points for each in places if (points := self._points(each))]
        return floor_to_two_digits(min([_ENLARGEMENT, *fits]))

    def _cell(self, place: WordPlace | None, enlargement: float, label: str = "") -> Cell:
        if place is None:
            return ""
        document, crop = self._contents.documents.get(place.document), self._crops.get(place)
        if document:
            owner = [self._contents.name(document.writer)] if label and document.writer else []
            label = ", ".join(map(bidi_isolate, [*owner, self._contents.name(document.id)]))
        where = f"{label}, page {place.page + 1}, at ({place.box[0]}, {place.box[1]})"
        if is_masked(page_masks(self._contents, place.original, place.page), place.box):
            return ["The examiner later excluded this word from the examination.", (where, SMALL)]
        if crop is None:
            return [ORIGINAL_UNAVAILABLE, (where, SMALL)]
        if points := self._points(place):
            return [figures.word_picture(crop.pixels, points * enlargement), (where, SMALL)]
        unscaled = min(_fit(crop), _UNSCALED_HEIGHT / len(crop.pixels), 1.0)
        return [
            figures.word_picture(crop.pixels, unscaled),
            (f"{where}. This word is not to scale, because the scan's resolution is unknown.", SMALL),
        ]


def _fit(crop: WordImage) -> float:
    """Return the largest number of points per pixel at which a crop fits into a table cell."""
    return float(min(_COLUMN / crop.pixels.shape[1], _TALLEST / crop.pixels.shape[0]))


def _choose(
    contents: Contents, result: RankingResult, described: Callable[[str, str], Description | None]
) -> _Chosen | None:
    model = result.provenance.model
    questioned = described(result.subject, model)
    known = {
        candidate.writer: found
        for rank, candidate in enumerate(result.candidates[:_WRITERS])
        if not (rank and is_collection_id(candidate.writer))
        and (found := {key: each for key in candidate.exemplars if (each := described(key, model)) and each.words})
    }
    if questioned is None or not known:
        return None

    def place(document: str, description: Description, number: int) -> WordPlace:
        page, word = description.words[number]
        return place_of(contents, document, page, word)

    # The words are chosen against both writers' exemplars, so that the choice favours neither writer.
    pooled = {key: each for exemplars in known.values() for key, each in exemplars.items()}
    rows = []
    for number in best_matched_words(questioned, pooled, _WORDS):
        row: list[WordPlace | None] = [place(result.subject, questioned, number)]
        for exemplars in known.values():
            best = next(iter(similar_words(questioned, number, exemplars, 1)), None)
            row.append(place(best.document, exemplars[best.document], best.word) if best else None)
        rows.append(row)
    return _Chosen(list(known), rows) if rows else None
