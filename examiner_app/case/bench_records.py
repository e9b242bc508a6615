"""The records of work at the bench: alignments on the light box, and figures."""

from typing import Annotated, Any, Literal

from pydantic import Field

from examiner_app.bench.enhancing import Adjustment
from examiner_app.bench.habits import Habit
from examiner_app.bench.superimposing import Blend
from examiner_app.case.records import Point
from examiner_app.case.records.base import OnPage, Record, Relocation, Value
from examiner_app.layout.model import Box

SIZE_RANGE = (0.05, 20.0)
ENLARGEMENT_RANGE = (0.1, 40.0)
MOST_EXCERPTS = 60
"""In one figure. More would make a chart of several pages that nobody can take in."""
Method = Literal["by hand", "by points", "by the program"]
Share = Annotated[float, Field(ge=0, le=1)]


class Pose(Value):
    """How one page lies on another."""

    pivot: Point
    """A point of the upper page, about which it is turned and resized."""
    onto: Point
    """The point of the lower page that it lies on."""
    degrees: float = 0
    """Anticlockwise."""
    size: float = Field(default=1, ge=SIZE_RANGE[0], le=SIZE_RANGE[1])
    """1 is true scale or, where a resolution is unknown, pixel for pixel."""
    method: Method = "by hand"


class Alignment(Record):
    kind = "alignments"
    lower: tuple[str, int]
    upper: tuple[str, int]
    """Each a document and a page."""
    words: tuple[Box, Box] | None = None
    """Those in focus when it was made. Two pages can have one alignment for each pair of words."""
    pose: Pose

    def owner_ids(self) -> set[str]:
        return {self.lower[0], self.upper[0]}

    def _page_fields(self, move: Relocation) -> dict[str, Any]:
        lower_word, upper_word = self.words or (None, None)
        return {"lower": move.locate(*self.lower, lower_word), "upper": move.locate(*self.upper, upper_word)}


class Superimposed(OnPage):
    """The page that lies over an excerpt."""

    original: str
    pose: Pose
    box: Box | None = None
    """The part of it that is shown, if that is not all."""
    blend: Blend = "tinted"
    opacity: Share = 1
    adjustment: Adjustment = Adjustment()


class ModelMap(Value):
    """One of the model's overlays over an excerpt. It is kept as it was seen, since the model may later be another."""

    belongs_to = ("writer",)
    kind: Literal["attention", "evidence"]
    model: str
    """Its SHA-256."""
    revision: str
    stage: int = 0
    writer: str | None = None
    opacity: Share = 1
    values: str
    """A small grey PNG of the excerpt's box, in base64."""


class Arrow(Value):
    number: int = Field(ge=1)
    tail: Point
    tip: Point


class Excerpt(OnPage):
    """A region of an original, and what is done to it. It holds no pixels of the scan."""

    original: str
    box: Box
    quarter_turns: int = 0
    """Anticlockwise."""
    adjustment: Adjustment = Adjustment()
    cleaned: bool = False
    over: Superimposed | None = None
    map: ModelMap | None = None
    word_boxes: tuple[Box, ...] = ()
    measurements: bool = False
    habits: tuple[Habit, ...] = ()
    """Whether the examiner's measurements are drawn on it, and which of the program's."""
    arrows: tuple[Arrow, ...] = ()
    starts_row: bool = False
    offered: bool = False
    """The program put it forward, as one of a writer's most similar words."""

    @property
    def is_plain(self) -> bool:
        return not (self.cleaned or self.over or self.adjustment.steps())

    @property
    def pages(self) -> list[tuple[str, int]]:
        """Each document and page that it shows."""
        return [(self.document, self.page), *([(self.over.document, self.over.page)] if self.over else [])]


class Figure(Record):
    """One or more excerpts at one scale. With several it is a chart."""

    kind = "figures"
    free_text = ("caption", "notes")
    excerpts: tuple[Excerpt, ...] = Field(min_length=1, max_length=MOST_EXCERPTS)
    caption: str = ""
    notes: dict[int, str] = Field(default_factory=dict)
    """By the number of their arrows."""
    enlargement: float | None = Field(default=None, ge=ENLARGEMENT_RANGE[0], le=ENLARGEMENT_RANGE[1])
    """On paper, against true size. None is as large as fits."""
    columns: int = Field(default=0, ge=0)
    """With 0, as many as let the excerpts be largest."""
    placement: Literal["figure", "plate", "none"] = "figure"
    """In the report: among the text, on a page of its own, or left out."""
    position: str = ""
    """The key that orders the figures, once this one has been moved. The id never changes, since reviews hold it."""

    @property
    def sort_key(self) -> str:
        return self.position or self.id

    @property
    def numbers(self) -> list[int]:
        return sorted({arrow.number for excerpt in self.excerpts for arrow in excerpt.arrows})
