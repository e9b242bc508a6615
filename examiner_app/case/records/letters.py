"""The stored records of the examiner's corrections to a transcript, and of letter charts."""

from collections.abc import Hashable, Set
from typing import Literal, Self

from pydantic import Field

from examiner_app.case.records import Point, WordPlace
from examiner_app.case.records.base import OnPage, Record, Value
from examiner_app.layout.elements import Box
from examiner_app.letters.corrections import WordCorrection
from examiner_app.letters.cuts import Doubt
from examiner_app.letters.quality import ReadingQuality


class Correction(Record, OnPage):
    """What one word says, according to the examiner. Apart from `document`, the fields are those of
    `WordCorrection`."""

    kind = "corrections"
    noun = "corrected word"
    neutral = True
    word: str
    box: Box
    text: str
    spaced: bool | None = None
    edges: tuple[tuple[Point, Point], ...] | None = None

    def for_transcript(self) -> WordCorrection:
        """Return the correction in the form that the `letters` package uses."""
        return WordCorrection(self.word, self.page, self.box, self.text, self.spaced, self.edges)


class LetterChart(Record):
    """A comparison of letter forms between one questioned document and a writer's exemplars or another document."""

    kind = "letter_charts"
    noun = "letter chart"
    belongs_to = ("document", "writer", "other_document")
    document: str
    writer: str = ""
    other_document: str = ""
    """The id of the second questioned document, in a chart that has no `writer`."""
    writer_label: str = ""
    """The writer's name, for use when the writer's collection cannot be opened."""
    lacking: str = ""
    """The letters of the questioned document that were not found in the writing that it is compared with."""
    quality: tuple[ReadingQuality, ReadingQuality] | None = None
    """How well the questioned writing and the other writing were read. The oldest charts do not say."""
    unread: tuple[str, ...] = ()
    """The reasons why some of the writing has no transcript."""
    basis: str = ""
    """The value of `letter_charts.chart_basis_digest` when the chart was filled."""
    reader: str = ""
    reader_sha256: str = ""
    validation: dict[str, str] = Field(default_factory=dict)

    @property
    def counterpart(self) -> str:
        """The id of the writer, or of the second questioned document, that the document is compared with."""
        return self.writer or self.other_document

    @property
    def unique_key(self) -> Hashable:
        """The key that allows only one letter chart for each questioned document and counterpart."""
        return self.document, self.counterpart


class Occurrence(Value):
    """One place on a page where the letters or the word of a letter chart's row are written."""

    place: WordPlace
    size: float
    """The size of the writing at that place, in the page's pixels."""
    shear: float = 0
    """The tangent of the writing's slant."""
    corrected: bool = False
    """Whether its text comes from the examiner, and not from the text recognizer."""
    line: int = 0
    word: int = 0
    """The number of its line on the page, and of its word in that line. They count from 1, and 0 means unknown."""
    doubt: Doubt | None = None
    """Why the program doubts the cut, if it does."""
    accepted: bool = False
    """Whether the examiner brought a doubtful cut into the chart."""
    struck: bool = False

    @property
    def held_back(self) -> bool:
        """Whether the cut is kept out of the chart because it is doubtful, and the examiner has not decided on it."""
        return self.doubt is not None and not (self.accepted or self.struck)

    @property
    def is_shown(self) -> bool:
        """Whether the cut is part of the chart."""
        return not (self.struck or self.held_back)


class RowSide(Value):
    """The questioned or the known half of a row of a letter chart."""

    occurrences: tuple[Occurrence, ...] = ()
    found: int = 0
    """How many occurrences were found. If there were very many, only some are listed."""

    @property
    def shown(self) -> list[Occurrence]:
        """The occurrences that are neither struck out nor held back."""
        return [each for each in self.occurrences if each.is_shown]


class LetterRow(Record):
    """The occurrences of one word or group of letters, with the program's finding on their forms."""

    kind = "letter_rows"
    noun = "letter chart row"
    belongs_to = ("chart",)
    free_text = ("note",)
    chart: str
    text: str
    whole_word: bool = False
    chosen_by: Literal["program", "examiner"] = "program"
    questioned: RowSide = RowSide()
    known: RowSide = RowSide()
    approved: bool = False
    """Whether the examiner confirmed that each cut shown holds these letters. Only then is it judged or printed."""
    within: bool | None = None
    """Whether the questioned forms lie within the writer's range, or None. Read it through `finding`."""
    unjudged: str = ""
    sharing: int = 0
    population: int = 0
    note: str = ""
    left_out: bool = False
    """Whether the examiner left the row out. The report still lists it, with any finding."""

    @property
    def finding(self) -> bool | None:
        """The value of `within` if the row is approved, and otherwise None. Earlier releases judged unapproved rows."""
        return self.within if self.approved else None

    def without(self, gone: Set[str]) -> Self | None:
        """Return the row without its occurrences in the documents whose ids are in `gone`, or None if its chart is
        gone. A row that loses a cut which was shown also loses its approval, and the finding that rested on that cut.
        """
        if self.chart in gone:
            return None
        questioned, known = (
            side.changed(occurrences=[each for each in side.occurrences if each.place.document not in gone])
            for side in (self.questioned, self.known)
        )
        row = self.changed(questioned=questioned, known=known)
        if (questioned.shown, known.shown) == (self.questioned.shown, self.known.shown) or not self.approved:
            return row
        return row.changed(approved=False, within=None, unjudged="", sharing=0, population=0)
