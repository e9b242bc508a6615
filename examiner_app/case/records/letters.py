"""The stored records of the examiner's corrections to a transcript, and of letter charts."""

from collections.abc import Hashable, Set
from typing import Literal, Self

from pydantic import Field

from examiner_app.case.records import Point, WordPlace
from examiner_app.case.records.base import OnPage, Record, Value
from examiner_app.layout.elements import Box
from examiner_app.letters.corrections import WordCorrection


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
    """A comparison of letter forms between one questioned document and one writer's exemplars."""

    kind = "letter_charts"
    noun = "letter chart"
    belongs_to = ("document", "writer")
    document: str
    writer: str
    writer_label: str = ""
    """The writer's name, for use when the writer's collection cannot be opened."""
    lacking: str = ""
    """The letters of the questioned document that were not found in the exemplars."""
    unread: tuple[str, ...] = ()
    """The reasons why some of the writing has no transcript."""
    basis: str = ""
    """The value of `letter_charts.chart_basis_digest` when the chart was filled."""
    reader: str = ""
    reader_sha256: str = ""
    validation: dict[str, str] = Field(default_factory=dict)

    @property
    def unique_key(self) -> Hashable:
        """The key that allows only one letter chart for each pair of a questioned document and a writer."""
        return self.document, self.writer


class Occurrence(Value):
    """One place on a page where the letters or the word of a letter chart's row are written."""

    place: WordPlace
    size: float
    """The size of the writing at that place, in the page's pixels."""
    shear: float = 0
    """The tangent of the writing's slant."""
    corrected: bool = False
    """Whether its text comes from the examiner, and not from the text recognizer."""
    struck: bool = False


class RowSide(Value):
    """The questioned or the known half of a row of a letter chart."""

    occurrences: tuple[Occurrence, ...] = ()
    found: int = 0
    """How many occurrences were found. If there were very many, only some are listed."""

    @property
    def shown(self) -> list[Occurrence]:
        """The occurrences that the examiner has not struck out."""
        return [each for each in self.occurrences if not each.struck]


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
    within: bool | None = None
    """Whether the questioned forms lie within the writer's range, or None if that was not judged."""
    unjudged: str = ""
    sharing: int = 0
    population: int = 0
    note: str = ""
    left_out: bool = False
    """Whether the examiner left the row out. The report still lists it, with its finding."""

    def without(self, gone: Set[str]) -> Self | None:
        """Return the row without its occurrences in the documents whose ids are in `gone`, or None if its chart is
        gone.
        """
        if self.chart in gone:
            return None
        questioned, known = (
            side.changed(occurrences=[each for each in side.occurrences if each.place.document not in gone])
            for side in (self.questioned, self.known)
        )
        return self.changed(questioned=questioned, known=known)
