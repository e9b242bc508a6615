"""The stored records of alignments on the light box, and of figures."""

from typing import Annotated, Any, Literal

from pydantic import Field

from examiner_app.bench.blending import Blend
from examiner_app.bench.enhancement import Adjustment
from examiner_app.bench.habits import Habit
from examiner_app.case.records import Point
from examiner_app.case.records.base import OnPage, Record, Relocation, Value
from examiner_app.layout.elements import Box

SIZE_RANGE = (0.05, 20.0)
ENLARGEMENT_RANGE = (0.1, 40.0)
MAX_EXCERPTS = 60
"""The greatest number of excerpts in one figure. More would fill several pages, and nobody could compare them."""
AlignmentMethod = Literal["by hand", "by points", "by the program"]
Share = Annotated[float, Field(ge=0, le=1)]


class Pose(Value):
    """The position, rotation and size with which an upper page is laid over a lower page."""

    pivot: Point
    """The point of the upper page about which it is rotated and resized."""
    onto: Point
    """The point of the lower page on which the pivot lies."""
    degrees: float = 0
    """The rotation, anticlockwise."""
    size: float = Field(default=1, ge=SIZE_RANGE[0], le=SIZE_RANGE[1])
    """The scale factor. 1 means true scale or, if either resolution is unknown, pixel for pixel."""
    method: AlignmentMethod = "by hand"


class Alignment(Record):
    """The saved position, rotation and scale with which the examiner overlaid one page on another to compare them."""

    kind = "alignments"
    lower: tuple[str, int]
    upper: tuple[str, int]
    """`lower` and `upper` are each a document id and a page index."""
    words: tuple[Box, Box] | None = None
    """The lower and the upper word that were in focus. Two pages can have one alignment for each pair of words."""
    pose: Pose

    def owner_ids(self) -> set[str]:
        """Return the ids of the lower and the upper document."""
        return {self.lower[0], self.upper[0]}

    def _page_fields(self, move: Relocation) -> dict[str, Any]:
        lower_word, upper_word = self.words or (None, None)
        return {"lower": move.locate(*self.lower, lower_word), "upper": move.locate(*self.upper, upper_word)}


class Superimposed(OnPage):
    """A second page that is drawn over a figure's excerpt for comparison, with its position and opacity."""

    original: str
    pose: Pose
    box: Box | None = None
    """The part of the page that is shown, or None for all of it."""
    blend: Blend = "tinted"
    opacity: Share = 1
    adjustment: Adjustment = Adjustment()


class StoredHeatMap(Value):
    """A heat map from the model, drawn over an excerpt. It is stored as it was seen, because the model may change."""

    belongs_to = ("writer",)
    kind: Literal["attention", "evidence"]
    model: str
    """The SHA-256 of the model file."""
    revision: str
    stage: int = 0
    writer: str | None = None
    opacity: Share = 1
    values: str
    """The map for the excerpt's box, as a small greyscale PNG in base64."""


class Arrow(Value):
    """A numbered arrow on an excerpt, in the pixels of the page."""

    number: int = Field(ge=1)
    tail: Point
    tip: Point


class Excerpt(OnPage):
    """A region of a scanned page that is shown in a report figure, with its display settings. It holds no pixels."""

    original: str
    box: Box
    quarter_turns: int = 0
    """The number of quarter turns anticlockwise."""
    adjustment: Adjustment = Adjustment()
    cleaned: bool = False
    over: Superimposed | None = None
    map: StoredHeatMap | None = None
    word_boxes: tuple[Box, ...] = ()
    measurements: bool = False
    """Whether the examiner's measurements are drawn on it."""
    habits: tuple[Habit, ...] = ()
    """The program's measurements that are drawn on it."""
    arrows: tuple[Arrow, ...] = ()
    starts_row: bool = False
    offered: bool = False
    """Whether the program proposed it, as one of a writer's most similar words."""

    @property
    def is_plain(self) -> bool:
        """Whether it shows the scan without cleaning, adjustment or another page over it."""
        return not (self.cleaned or self.over or self.adjustment.steps())

    @property
    def pages(self) -> list[tuple[str, int]]:
        """The document id and page index of each page that it shows."""
        return [(self.document, self.page), *([(self.over.document, self.over.page)] if self.over else [])]


class Figure(Record):
    """One or more excerpts that are printed at one scale. A figure with several excerpts is called a chart."""

    kind = "figures"
    free_text = ("caption", "notes")
    excerpts: tuple[Excerpt, ...] = Field(min_length=1, max_length=MAX_EXCERPTS)
    caption: str = ""
    notes: dict[int, str] = Field(default_factory=dict)
    """The examiner's note for each arrow number."""
    enlargement: float | None = Field(default=None, ge=ENLARGEMENT_RANGE[0], le=ENLARGEMENT_RANGE[1])
    """The printed size divided by the true size. None prints it as large as fits."""
    columns: int = Field(default=0, ge=0)
    """The number of columns. 0 chooses the number that lets the excerpts be largest."""
    placement: Literal["figure", "plate", "none"] = "figure"
    """Where it is in the report: within the text, on a page of its own, or nowhere."""
    position: str = ""
    """The key that orders the figures, once this one has been moved. The id never changes, since reviews hold it."""

    @property
    def sort_key(self) -> str:
        """The key that orders the figures."""
        return self.position or self.id

    @property
    def numbers(self) -> list[int]:
        """The numbers that its arrows have, in ascending order."""
        return sorted({arrow.number for excerpt in self.excerpts for arrow in excerpt.arrows})
