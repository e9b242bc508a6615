"""Fills a letter chart with every occurrence of the letters that a questioned document and exemplars share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from examiner_app.case.errors import CaseError
from examiner_app.case.findings import letter_charts as charts
from examiner_app.case.records import WordPlace
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.letters import LetterChart, LetterRow, Occurrence, RowSide
from examiner_app.layout.geometry import pairwise_iou
from examiner_app.letters.chart_rows import CHART_ROWS, choose_chart_rows, missing_characters
from examiner_app.letters.forms import MIN_KNOWN_OCCURRENCES, LetterFormModel, letter_descriptors
from examiner_app.letters.search import LIKELY_SCORE, SearchHit, TextQuery, TranscriptIndex
from examiner_app.letters.transcript import Transcript
from examiner_app.workflow.transcripts import TranscriptCache, occurrence_of

_MAX_LISTED = 120
"""The most occurrences on one side of a row. If there are more, this many are sampled evenly."""
_SAME_OCCURRENCE_IOU = 0.5
"""A newly found occurrence stays struck out if it overlaps a struck-out one by this intersection over union."""


@dataclass(frozen=True, eq=False)
class _Writing:
    """One side of a chart: the questioned document, or the writer's exemplars."""

    documents: list[str]
    transcripts: list[Transcript]
    searcher: TranscriptIndex

    @property
    def text(self) -> str:
        return " ".join(each.letters.text for each in self.transcripts)


class ChartMaker:
    """Computes the rows of the letter chart for one questioned document and one writer. It saves nothing."""

    def __init__(
        self, texts: TranscriptCache, contents: Contents, document: str, writer: str, checkpoint: Callable[[], None]
    ) -> None:
        self._contents, self._checkpoint, reader = contents, checkpoint, texts.reader
        self._questioned = self._writing(texts, [document])
        self._known = self._writing(texts, charts.compared_exemplars(contents, document, writer))
        self._forms = LetterFormModel.of(reader.arrays)
        self._unjudged = charts.reason_not_judged(contents, document, writer)
        earlier = charts.chart_of(contents, document, writer)
        self.rows = charts.rows_of(contents, earlier) if earlier else []
        sides = self._questioned.transcripts + self._known.transcripts
        self.chart = (earlier or LetterChart(document=document, writer=writer)).changed(
            writer_label=contents.name(writer),
            lacking=missing_characters(_sure_text(self._questioned.transcripts), self._known.text),
            unread=dict.fromkeys(cause for each in sides for cause in each.unread.values()).keys(),
            basis=charts.chart_basis_digest(contents, document, writer),
            reader=reader.card.name,
            reader_sha256=reader.sha256,
            validation=reader.card.validation,
        )

    def _writing(self, texts: TranscriptCache, documents: Sequence[str]) -> _Writing:
        read = {key: each for key in documents if (each := texts.of(self._contents, key, self._checkpoint))}
        return _Writing(list(read), list(read.values()), TranscriptIndex(list(read.values())))

    def filled(self) -> list[LetterRow]:
        """Return the existing rows brought up to date, followed by new rows until the chart is full."""
        rows = [self.row(each) for each in self.rows]
        for piece in choose_chart_rows(self._questioned.text, self._known.text, 2 * CHART_ROWS):
            blank = LetterRow(chart=self.chart.id, text=piece.text, whole_word=piece.position == "word")
            if sum(each.chosen_by == "program" for each in rows) < CHART_ROWS and not _among(blank, rows):
                row = self.row(blank)
                rows += [row] * bool(row.questioned.found and row.known.found)
        if not rows:
            causes = " ".join(self.chart.unread) + " You can type the text under Transcript." * bool(self.chart.unread)
            raise CaseError(
                "The questioned writing and these exemplars share no letters that the program could recognise. "
                f"{causes}"
            )
        return rows

    def with_row(self, text: str, whole_word: bool) -> list[LetterRow]:
        """Return the rows with a new one, chosen by the examiner, for the given letters or word."""
        blank = LetterRow(chart=self.chart.id, text=text, whole_word=whole_word, chosen_by="examiner")
        if _among(blank, self.rows):
            raise CaseError(f"The chart has a row for “{text}” already.")
        if not (row := self.row(blank)).questioned.found:
            raise CaseError(
                f"The questioned writing has no “{text}”. A chart treats capitals and small letters as different."
            )
        return [*map(self.row, self.rows), row]

    def with_strike(self, row: str, place: WordPlace) -> list[LetterRow]:
        """Return the rows with one occurrence struck out, or restored if it was struck out."""

        def toggled(side: RowSide) -> RowSide:
            listed = [each.changed(struck=each.struck != (each.place == place)) for each in side.occurrences]
            return side.changed(occurrences=listed)

        rows = [
            e.changed(questioned=toggled(e.questioned), known=toggled(e.known)) if e.id == row else e for e in self.rows
        ]
        return list(map(self.row, rows))

    def row(self, row: LetterRow) -> LetterRow:
        """Return a letter chart's row updated by searching for its letters again and comparing their shapes."""
        self._checkpoint()
        query = TextQuery(row.text, position="word" if row.whole_word else "anywhere", exact=True)
        (questioned, ours), (known, theirs) = (
            self._side(writing, query, earlier)
            for writing, earlier in ((self._questioned, row.questioned), (self._known, row.known))
        )
        row = row.changed(questioned=questioned, known=known, within=None, sharing=0, population=0, unjudged="")
        forms = self._forms
        if self._unjudged or forms is None:
            return row.changed(
                unjudged=self._unjudged
                or "The text recognition model was trained on too few writers to judge letter forms."
            )
        if not set(row.text) <= set(forms.alphabet):
            return row.changed(unjudged="The text recognition model does not know these letters.")
        found = forms.compare(row.text, forms.forms_of(row.text, ours), forms.forms_of(row.text, theirs))
        if found is None:
            return row.changed(
                unjudged=f"A comparison needs at least {MIN_KNOWN_OCCURRENCES} known occurrences "
                "and one questioned occurrence."
            )
        return row.changed(**vars(found))

    def _side(self, writing: _Writing, query: TextQuery, earlier: RowSide) -> tuple[RowSide, np.ndarray]:
        """Return one side of a row, and the feature vectors of its letters that are not struck out."""
        hits = [each for each in writing.searcher.find(query) if each.score >= LIKELY_SCORE]
        hits.sort(key=lambda each: (each.source, each.left))
        listed = (
            [hits[index * len(hits) // _MAX_LISTED] for index in range(_MAX_LISTED)]
            if len(hits) > _MAX_LISTED
            else hits
        )
        struck = [each.place for each in earlier.occurrences if each.struck]
        occurrences, columns = [], {source: [np.zeros((0, 2))] for source in range(len(writing.transcripts))}
        for hit in listed:
            occurrence = self._occurrence(writing, hit, struck)
            occurrences.append(occurrence)
            if not occurrence.struck:
                columns[hit.source].append(writing.transcripts[hit.source].letters.columns[list(hit.rows)])
        parts = [
            letter_descriptors(writing.transcripts[source].image, np.vstack(own)) for source, own in columns.items()
        ]
        return RowSide(occurrences=tuple(occurrences), found=len(hits)), np.vstack(
            [letter_descriptors(np.zeros(0), np.zeros(0)), *parts]
        )

    def _occurrence(self, writing: _Writing, hit: SearchHit, struck: Sequence[WordPlace]) -> Occurrence:
        found = occurrence_of(self._contents, writing.documents[hit.source], writing.transcripts[hit.source], hit)
        near = [each.box for each in struck if (each.document, each.page) == (found.place.document, found.place.page)]
        return found.changed(struck=bool((pairwise_iou([found.place.box], near) >= _SAME_OCCURRENCE_IOU).any()))


def _among(row: LetterRow, rows: Sequence[LetterRow]) -> bool:
    return any((each.text, each.whole_word) == (row.text, row.whole_word) for each in rows)


def _sure_text(transcripts: Sequence[Transcript]) -> str:
    """Return only the confidently recognised letters, so that a misreading never prompts a request for exemplars."""
    return "".join(each.letters[each.letters.probabilities[:, 0] > 0.9].text for each in transcripts)
