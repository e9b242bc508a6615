"""The program's and the examiner's measurements of each document, with their mean and range over several documents."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from cachetools import LRUCache, cached

from examiner_app.bench.habits import (
    BANDED_SCRIPTS,
    LENGTH_HABITS,
    PROPORTION_HABITS,
    Habit,
    PageHabits,
    interquartile_mean,
    measure_habits,
)
from examiner_app.case.errors import CaseError
from examiner_app.case.figures.measuring import angle_degrees, length_mm
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import Measurement, PageSize
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.results import ModelOutput
from examiner_app.case.store.legacy import holds_its_layout
from examiner_app.evidence.results import WarningKind
from examiner_app.layout.elements import MIN_SCRIPT_SHARE

MILLIMETRES, DEGREES, LETTER_HEIGHTS = "mm", "°", "×"
HABIT_DEFINITIONS = {
    Habit.SLANT: "The angle between the strokes and a line at right angles to the baseline. Rightward is positive.",
    Habit.HEIGHT: "The height of the small letters above the baseline, or of the capitals if all letters are capitals.",
    Habit.ASCENDERS: "The distance from the baseline to the top of tall letters and capitals, in letter heights.",
    Habit.DESCENDERS: "The distance that letters such as g extend below the baseline, in letter heights.",
    Habit.WIDTH: "The distance between strokes within a word, in letter heights. Narrow writing has a low value.",
    Habit.WORD_GAP: "The distance from the ink of one word to that of the next, allowing for the slant.",
    Habit.LINE_GAP: "The distance from one baseline to the next. On ruled paper, it is set by the ruling.",
}
"""The definition of each of the program's measurements, as it is shown beside the measurement's name."""
RANGE_CAUTION = (
    "A writer's full range of variation cannot be seen in only a few documents. If a range is measured on three "
    "exemplars, half of the same writer's other documents fall outside it. Many different writers also have the same "
    "range."
)


@dataclass(frozen=True)
class Quantity:
    """Something that is measured, such as the slant, with its unit."""

    name: str
    unit: str
    habit: Habit | None = None
    """The habit that the program measures, or None if the examiner measured the quantity."""

    @property
    def decimals(self) -> int:
        """The number of decimal places with which values are printed."""
        return 2 if self.unit == LETTER_HEIGHTS else 1

    def number(self, value: float) -> str:
        """Format a value without its unit."""
        return f"{value:z.{self.decimals}f}"

    def text(self, value: float) -> str:
        """Format a value with its unit."""
        return f"{self.number(value)}{' ' * (self.unit == MILLIMETRES)}{self.unit}"


AUTOMATIC_QUANTITIES = tuple(
    Quantity(
        each.value,
        MILLIMETRES if each in LENGTH_HABITS else LETTER_HEIGHTS if each in PROPORTION_HABITS else DEGREES,
        each,
    )
    for each in Habit
)


@dataclass(frozen=True)
class MeasurementRange:
    """The number, mean and range of the values of one quantity over some documents."""

    quantity: Quantity
    count: int
    mean: float
    low: float
    high: float

    @property
    def range_text(self) -> str:
        """The range in words, or "" if there is only one value."""
        return f"{self.quantity.number(self.low)} to {self.quantity.number(self.high)}" if self.count > 1 else ""

    def holds(self, other: "MeasurementRange | None") -> bool | None:
        """Return whether the mean of `other` is within this range, after rounding as for printing.

        The result is None if `other` is None or this range has fewer than two values.
        """
        if other is None or self.count < 2:
            return None
        low, mean, high = (round(each, self.quantity.decimals) for each in (self.low, other.mean, self.high))
        return low <= mean <= high


@dataclass(frozen=True)
class MeasurementTable:
    """A table of measured values for some quantities and documents. The operator `|` combines two tables."""

    quantities: tuple[Quantity, ...]
    values: Mapping[str, Mapping[Quantity, Sequence[float]]]
    """The values by document id and quantity. The program gives one value, and the examiner any number."""

    def spread(self, documents: Iterable[str], quantity: Quantity) -> MeasurementRange | None:
        """Return the mean and range of a quantity over these documents, or None if it has no values there."""
        values = [value for key in documents for value in self.values.get(key, {}).get(quantity, ())]
        return (
            MeasurementRange(quantity, len(values), sum(values) / len(values), min(values), max(values))
            if values
            else None
        )

    def __or__(self, other: "MeasurementTable") -> "MeasurementTable":
        keys = {**self.values, **other.values}
        values = {key: {**self.values.get(key, {}), **other.values.get(key, {})} for key in keys}
        return MeasurementTable(self.quantities + other.quantities, values)


def comparable_documents(contents: Contents, writers: Iterable[str], questioned: Sequence[str]) -> dict[str, list[str]]:
    """Return, by writer, the ids of the known documents to compare with the questioned ones.

    Signatures are compared with signatures, and handwriting with handwriting. Known duplicates are left out.
    """
    kinds = {contents.documents[key].is_signature for key in questioned} or {False, True}
    results = filter(None, [contents.known, *map(contents.rankings.get, questioned)])
    copies = {e.documents[-1] for one in results for e in one.warnings if e.kind == WarningKind.DUPLICATE}
    return {
        key: [
            each.id for each in contents.known_writing_of(key) if each.is_signature in kinds and each.id not in copies
        ]
        for key in writers
        if key in contents.writers
    }


def page_habits(holdings: Holdings, model_output: ModelOutput) -> dict[int, PageHabits]:
    """Return the measured habits of the handwriting, such as slant and spacing, by page index.

    The result is empty for a model output in case file format 1, which has no word outlines.
    """
    description = (
        holdings.description(model_output) if model_output.words and not holds_its_layout(model_output) else None
    )
    if description is None or description.profile is None:
        return {}
    banded = description.profile.suitability.share_of(*BANDED_SCRIPTS) >= MIN_SCRIPT_SHARE
    return {page.index: measure_habits(page, banded=banded) for page in description.pages}


@cached(LRUCache(4096), key=lambda holdings, model_output, sizes: (model_output.key, sizes), lock=threading.Lock())
def _measured(
    holdings: Holdings, model_output: ModelOutput, sizes: tuple[PageSize, ...]
) -> dict[Quantity, list[float]]:
    pages, found = page_habits(holdings, model_output), {}
    for quantity, habit in zip(AUTOMATIC_QUANTITIES, Habit, strict=True):
        values = [
            length_mm(*sample.span, sizes[page]) if habit in LENGTH_HABITS else sample.value
            for page, habits in pages.items()
            for sample in habits.samples.get(habit, ())
        ]
        if (value := interquartile_mean([each for each in values if each is not None])) is not None:
            found[quantity] = [value]
    return found


def automatic_measurements(
    holdings: Holdings, contents: Contents, documents: Iterable[str], checkpoint: Callable[[], None] = lambda: None
) -> MeasurementTable:
    """Return the program's measurements, such as slant, of those documents that have an up-to-date analysis."""
    values = {}
    for key in documents:
        checkpoint()
        if model_output := contents.model_output(key):
            with suppress(CaseError):  # The document's collection is no longer available.
                values[key] = _measured(holdings, model_output, contents.exhibit_of(key).sheets)
    return MeasurementTable(AUTOMATIC_QUANTITIES, values)


def value_of(contents: Contents, measurement: Measurement) -> tuple[float | None, str]:
    """Return a measurement's value and unit. The value is None for a length on a page that has no scale."""
    points, page_size = measurement.points, contents.page_size(measurement.document, measurement.page)
    if len(points) == 3:
        return angle_degrees(points[0], points[1], points[2], page_size), DEGREES
    return length_mm(points[0], points[1], page_size), MILLIMETRES


def manual_measurements(contents: Contents) -> MeasurementTable:
    """Return a table of the lengths and angles that the examiner measured and named.

    Measurements with the same unit and name, ignoring case and spacing, are grouped as one quantity.
    """
    quantities: dict[tuple[str, str], Quantity] = {}
    values: dict[str, dict[Quantity, list[float]]] = {}
    for each in contents.measurements.values():
        name, (value, unit) = " ".join(each.note.split()), value_of(contents, each)
        if name and value is not None:
            quantity = quantities.setdefault((name.casefold(), unit), Quantity(name, unit))
            values.setdefault(each.document, {}).setdefault(quantity, []).append(value)
    return MeasurementTable(tuple(quantities.values()), values)


def names_in_use(contents: Contents, points: int) -> list[str]:
    """Return the names that the examiner has given to lengths (2 points) or to angles (3 points)."""
    return list(dict.fromkeys(e.note for e in contents.measurements.values() if e.note and len(e.points) == points))
