"""The examiner's corrections to the reader's text, and letter charts."""

from collections.abc import Hashable, Set
from typing import Literal, Self

from pydantic import Field

from examiner_app.case.records import Place, Point
from examiner_app.case.records.base import OnPage, Record, Value
from examiner_app.layout.model import Box
from examiner_app.letters.corrections import WordText


class Correction(Record, OnPage):
    """What one word says. The fields after `document` are those of `WordText`."""

    kind = "corrections"
    noun = "corrected word"
    neutral = True
    word: str
    box: Box
    text: str
    spaced: bool | None = None
    edges: tuple[tuple[Point, Point], ...] | None = None

    def for_transcript(self) -> WordText:
        return WordText(self.word, self.page, self.box, self.text, self.spaced, self.edges)


class LetterChart(Record):
    """One questioned document beside one writer's exemplars."""

    kind = "letter_charts"
    noun = "letter chart"
    belongs_to = ("document", "writer")
    document: str
    writer: str
    writer_label: str = ""
    """For when the writer belongs to a collection that is not at hand."""
    lacking: str = ""
    """The questioned letters that the exemplars do not have."""
    unread: tuple[str, ...] = ()
    """Why some of the writing had no text."""
    basis: str = ""
    """`letter_charts.basis` when the chart was filled."""
    reader: str = ""
    reader_sha256: str = ""
    validation: dict[str, str] = Field(default_factory=dict)

    @property
    def unique_key(self) -> Hashable:
        """A document has one chart for each writer."""
        return self.document, self.writer


class Occurrence(Value):
    place: Place
    size: float
    """Of the writing there, in the page's pixels."""
    shear: float = 0
    """The tangent of its slant."""
    corrected: bool = False
    """Its text is the examiner's, not the reader's."""
    struck: bool = False


class Side(Value):
    """The questioned or the known half of a row."""

    occurrences: tuple[Occurrence, ...] = ()
    found: int = 0
    """More than are listed, where there are very many."""

    @property
    def shown(self) -> list[Occurrence]:
        return [each for each in self.occurrences if not each.struck]


class LetterRow(Record):
    """Every occurrence of one word or group of letters, and what the program makes of their forms."""

    kind = "letter_rows"
    noun = "row of a letter chart"
    belongs_to = ("chart",)
    free_text = ("note",)
    chart: str
    text: str
    whole_word: bool = False
    chosen_by: Literal["program", "examiner"] = "program"
    questioned: Side = Side()
    known: Side = Side()
    within: bool | None = None
    """Whether the questioned forms lie within the writer's range. None where that is not judged."""
    unjudged: str = ""
    sharing: int = 0
    population: int = 0
    note: str = ""
    left_out: bool = False
    """By the examiner. The report still names it, with its finding."""

    def without(self, gone: Set[str]) -> Self | None:
        """It outlives one exemplar, with the examiner's note and strikes. Its chart is then out of date."""
        if self.chart in gone:
            return None
        questioned, known = (
            side.changed(occurrences=[each for each in side.occurrences if each.place.document not in gone])
            for side in (self.questioned, self.known)
        )
        return self.changed(questioned=questioned, known=known)
