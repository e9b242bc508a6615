"""Fills a letter chart with the letters that two writings share, and judges the rows that the examiner approves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from examiner_app.case.errors import CaseError
from examiner_app.case.findings import letter_charts as charts
from examiner_app.case.records import WordPlace
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.letters import LetterChart, LetterRow, Occurrence, RowSide
from examiner_app.layout.geometry import pairwise_iou
from examiner_app.letters.chart_rows import CHART_ROWS, missing_characters, rank_chart_rows
from examiner_app.letters.cuts import Cut, CutFinder
from examiner_app.letters.forms import MIN_KNOWN_OCCURRENCES, LetterFormModel
from examiner_app.letters.quality import reading_quality
from examiner_app.letters.search import TextQuery
from examiner_app.workflow.transcripts import TranscriptCache, occurrence_of

_MAX_LISTED = 120
"""The most occurrences on one side of a row. If there are more, this many are sampled evenly."""
_STRUCK_IOU = 0.5
"""A newly found cut stays struck out if it overlaps a struck-out one by this intersection over union."""
_CHECKED_IOU = 0.85
"""A newly found cut counts as one that the examiner has accepted or approved only if they overlap this much."""


@dataclass(frozen=True, eq=False)
class _Writing:
    """One side of a chart: the questioned document, or the writing that it is compared with."""

    documents: list[str]
    finder: CutFinder


class ChartMaker:
    """Computes a letter chart, which shows the same letters side by side in a questioned document and other writing.

    `counterpart` is the id of the writer, or of the second questioned document, to compare with. The chart is not saved
    to the case.
    """

    def __init__(
        self,
        texts: TranscriptCache,
        contents: Contents,
        document: str,
        counterpart: str,
        checkpoint: Callable[[], None],
    ) -> None:
        if counterpart == document:
            raise CaseError("A document cannot be charted against itself.")
        self._contents, self._checkpoint, reader = contents, checkpoint, texts.reader
        self._questioned = self._writing(texts, [document])
        self._known = self._writing(texts, charts.compared_documents(contents, document, counterpart))
        self._forms = LetterFormModel.of(reader.arrays)
        self._unjudged = charts.reason_not_judged(contents, document, counterpart)
        earlier = charts.chart_of(contents, document, counterpart)
        self.rows = charts.rows_of(contents, earlier) if earlier else []
        ours, theirs = self._questioned.finder, self._known.finder
        is_writer = counterpart not in contents.documents
        self.chart = (earlier or LetterChart(document=document)).changed(
            writer=counterpart if is_writer else "",
            other_document="" if is_writer else counterpart,
            writer_label=contents.name(counterpart) if is_writer else "",
            lacking=missing_characters(ours, theirs),
            quality=[reading_quality(each.transcripts) for each in (ours, theirs)],
            unread=dict.fromkeys(
                why for e in ours.transcripts + theirs.transcripts for why in e.unread.values()
            ).keys(),
            basis=charts.chart_basis_digest(contents, document, counterpart),
            reader=reader.card.name,
            reader_sha256=reader.sha256,
            validation=reader.card.validation,
        )

    def _writing(self, texts: TranscriptCache, documents: Sequence[str]) -> _Writing:
        read = {key: each for key in documents if (each := texts.of(self._contents, key, self._checkpoint))}
        return _Writing(list(read), CutFinder(list(read.values()), texts.reader))

    def filled(self) -> list[LetterRow]:
        """Return the existing rows brought up to date, followed by new rows until the chart is full."""
        rows = [self.row(each) for each in self.rows]
        for query in rank_chart_rows(self._questioned.finder, self._known.finder):
            blank = LetterRow(chart=self.chart.id, text=query.text, whole_word=query.position == "word")
            if sum(each.chosen_by == "program" for each in rows) < CHART_ROWS and not _among(blank, rows):
                rows.append(self.row(blank))
        if not rows:
            causes = " ".join(self.chart.unread) + " You can type the text under Transcript." * bool(self.chart.unread)
            raise CaseError(f"The two writings share no letters that the program could recognise. {causes}".strip())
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

    def with_cut(self, row: str, place: WordPlace, *, shown: bool) -> list[LetterRow]:
        """Return the rows with one cut brought into its row, or struck out. An approved row is judged again."""

        def decided(side: RowSide) -> RowSide:
            listed = [
                each.changed(struck=not shown, accepted=shown) if each.place == place else each
                for each in side.occurrences
            ]
            return side.changed(occurrences=listed)

        rows = [
            e.changed(questioned=decided(e.questioned), known=decided(e.known)) if e.id == row else e for e in self.rows
        ]
        return list(map(self.row, rows))

    def with_approval(self, row: str) -> list[LetterRow]:
        """Return the rows with one of them approved and judged.

        Raises CaseError if that row has no questioned cut, or no longer has the cuts that the examiner was shown.
        """
        rows = [self.row(each.changed(approved=True) if each.id == row else each) for each in self.rows]
        own = next((each for each in rows if each.id == row), None)
        if own is None or not own.approved:
            raise CaseError(
                "The pictures in this row have changed since the chart was filled. Press Fill Again, and check the row."
            )
        if not own.questioned.shown:
            raise CaseError(
                "This row shows no questioned writing. Accept one of the pictures that the program held back as "
                "doubtful, or leave the row out."
            )
        return rows

    def row(self, row: LetterRow) -> LetterRow:
        """Return a row updated by searching for its letters again. It stays approved only if it shows the same cuts."""
        self._checkpoint()
        query = TextQuery(row.text, position="word" if row.whole_word else "anywhere", exact=True)
        (questioned, ours), (known, theirs) = (
            self._side(writing, query, earlier)
            for writing, earlier in ((self._questioned, row.questioned), (self._known, row.known))
        )
        approved = row.approved and _same_cuts(questioned, row.questioned) and _same_cuts(known, row.known)
        row = row.changed(
            questioned=questioned, known=known, approved=approved, within=None, sharing=0, population=0, unjudged=""
        )
        return self._judged(row, ours, theirs) if approved else row

    def _judged(self, row: LetterRow, ours: Sequence[Cut], theirs: Sequence[Cut]) -> LetterRow:
        forms = self._forms
        if self._unjudged or forms is None:
            return row.changed(
                unjudged=self._unjudged
                or "The text recognition model was trained on too few writers to judge letter forms."
            )
        if not set(row.text) <= set(forms.alphabet):
            return row.changed(unjudged="The text recognition model does not know these letters.")
        questioned, known = (
            forms.forms_of(row.text, writing.finder.descriptors(cuts))
            for writing, cuts in ((self._questioned, ours), (self._known, theirs))
        )
        if (found := forms.compare(row.text, questioned, known)) is None:
            return row.changed(
                unjudged=f"A comparison needs at least {MIN_KNOWN_OCCURRENCES} known occurrences "
                "and one questioned occurrence."
            )
        return row.changed(**vars(found))

    def _side(self, writing: _Writing, query: TextQuery, earlier: RowSide) -> tuple[RowSide, list[Cut]]:
        """Return one side of a row, with the examiner's earlier decisions carried over, and the cuts that it shows."""
        cuts = writing.finder.cuts(query)
        count = min(len(cuts), _MAX_LISTED)
        listed = [cuts[index * len(cuts) // count] for index in range(count)]
        struck = [each for each in earlier.occurrences if each.struck]
        accepted = [each for each in earlier.occurrences if each.accepted]
        occurrences = []
        for cut in listed:
            source = cut.hit.source
            found = occurrence_of(
                self._contents, writing.documents[source], writing.finder.transcripts[source], cut.hit
            )
            is_accepted = _overlaps(found, accepted, _CHECKED_IOU)
            is_struck = not is_accepted and _overlaps(found, struck, _STRUCK_IOU)
            occurrences.append(found.changed(doubt=cut.doubt, accepted=is_accepted, struck=is_struck))
        shown = [cut for cut, each in zip(listed, occurrences, strict=True) if each.is_shown]
        return RowSide(occurrences=tuple(occurrences), found=len(cuts)), shown


def _overlaps(found: Occurrence, others: Sequence[Occurrence], least: float) -> bool:
    page = found.place.document, found.place.page
    boxes = [each.place.box for each in others if (each.place.document, each.place.page) == page]
    return bool(boxes) and bool((pairwise_iou([found.place.box], boxes) >= least).any())


def _same_cuts(now: RowSide, before: RowSide) -> bool:
    new, old = now.shown, before.shown
    return len(new) == len(old) and all(_overlaps(a, [b], _CHECKED_IOU) for a, b in zip(new, old, strict=True))


def _among(row: LetterRow, rows: Sequence[LetterRow]) -> bool:
    return any((each.text, each.whole_word) == (row.text, row.whole_word) for each in rows)
