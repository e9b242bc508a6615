"""Slant, letter height, proportions and spacing, measured from a page's layout, with the marks that show how.

Heights run between the middles of strokes, so that they do not depend on the pen.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise

import cv2
import numpy as np

from examiner_app.layout.geometry import apply
from examiner_app.layout.model import Line, PageLayout, Region, Word
from examiner_app.layout.size import crossings, middle_row
from examiner_app.layout.slant import shear_of

Segment = tuple[tuple[float, float], tuple[float, float]]
"""In the pixels of the untouched page."""


class Habit(StrEnum):
    SLANT = "Slant"
    HEIGHT = "Letter height"
    ASCENDERS = "Ascenders"
    DESCENDERS = "Descenders"
    WIDTH = "Stroke spacing"
    WORD_GAP = "Word spacing"
    LINE_GAP = "Line spacing"


LENGTHS = (Habit.HEIGHT, Habit.WORD_GAP, Habit.LINE_GAP)
PROPORTIONS = (Habit.ASCENDERS, Habit.DESCENDERS, Habit.WIDTH)
"""Given in letter heights."""
ALPHABETS = ("Latin", "Greek", "Cyrillic")
"""The scripts whose small letters fill a band between two lines. In any other only the spacing is measured."""
SHORTEST_WORD = 3.0
"""In sizes of the writing. A shorter word has too few turns of the pen to show its band."""
TALL, DEEP, FURTHEST = 1.45, 0.45, 4.5
"""In letter heights from the baseline: above which a stroke is an ascender, below which a descender, and the limit."""
WIDEST_GAP = 12.0
"""In letter heights. Anything wider is the gap between two columns or paragraphs."""
BROAD_PEN = 0.25
"""In letter heights: about a felt tip in small writing."""
SHEARS = np.linspace(-1.0, 1.6, 53)
"""The tangents of the slants that are tried: from 45 degrees backward to 58 forward."""
LEAST_SAMPLES = 3


@dataclass(frozen=True)
class Sample:
    """One stroke, word, gap or line that was measured."""

    marks: tuple[Segment, ...]
    span: Segment
    """What was measured. For a slant it leans as the writing does."""
    value: float
    """Degrees to the right of the baseline's perpendicular for a slant, and letter heights for a proportion."""


@dataclass(frozen=True, eq=False)
class Habits:
    """Of one page."""

    samples: dict[Habit, list[Sample]] = field(default_factory=lambda: defaultdict(list))

    def typical(self, habit: Habit) -> float | None:
        """With lengths in the page's pixels."""
        samples = self.samples.get(habit, ())
        return typical([math.dist(*each.span) if habit in LENGTHS else each.value for each in samples])

    def marks(self, habits: Iterable[Habit] = Habit) -> list[tuple[Habit, Segment]]:
        return [(habit, mark) for habit in habits for each in self.samples.get(habit, ()) for mark in each.marks]


def typical(values: Sequence[float]) -> float | None:
    """The mean of the middle half, which a few wrong samples do not move. None with too few."""
    if len(values) < LEAST_SAMPLES:
        return None
    outer = (len(values) + 1) // 4
    return float(np.sort(values)[outer : len(values) - outer].mean())


@dataclass(frozen=True, eq=False)
class _Band:
    """The small letters of one word, in its upright region."""

    word: Word
    top: float
    bottom: float
    peaks: np.ndarray
    troughs: np.ndarray

    @property
    def ends(self) -> tuple[float, float]:
        return self.word.corner[0], self.word.corner[0] + self.word.mask.shape[1]


def habits_of(page: PageLayout, *, banded: bool = True) -> Habits:
    """Writing is `banded` if it is in one of the `ALPHABETS`."""
    found = Habits()
    for region in page.regions:
        _Measurer(region, found).measure()
    if not banded:
        return Habits({habit: found.samples[habit] for habit in (Habit.WORD_GAP, Habit.LINE_GAP)})
    return found


def _turns(word: Word, region: Region) -> tuple[np.ndarray, np.ndarray]:
    """The peaks and the troughs of a word's outline, moved to the middle of the stroke. Dots have none."""
    reach, peaks, troughs = max(2, round(region.size / 3)), [np.empty((0, 2))], [np.empty((0, 2))]
    pen = max(1, round(0.6 * region.pen))
    depth = cv2.distanceTransform(np.pad(word.mask, 1), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
    for contour in cv2.findContours(word.mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        if cv2.boundingRect(contour)[3] < 0.5 * region.size + region.pen:
            continue
        x, y = contour[:, 0].T
        near = np.lib.stride_tricks.sliding_window_view(np.pad(y, reach, mode="wrap"), 2 * reach + 1)
        heading = np.roll(x, -reach // 2) - np.roll(x, reach // 2)
        # An outline runs leftwards over a peak, and rightwards under a trough.
        for turns, extreme, sense in ((peaks, near.min(1), -1), (troughs, near.max(1), 1)):
            at = np.flatnonzero((y == extreme) & (heading * sense > 0))
            runs = np.split(at, np.flatnonzero(np.diff(at) > reach) + 1) if len(at) else []
            for run in runs:
                column, row = int(x[run[len(run) // 2]]), int(y[run[0]])
                stroke = depth[max(row - pen, 0) : row + pen + 1, max(column - 1, 0) : column + 2]
                turns.append(np.array([[column + 0.5, row + 0.5 - sense * (min(stroke.max(), pen) - 0.75)]]))
    return np.concatenate(peaks) + word.corner, np.concatenate(troughs) + word.corner


def _band(word: Word, region: Region) -> _Band | None:
    if word.mask.shape[1] < SHORTEST_WORD * region.size:
        return None
    peaks, troughs = _turns(word, region)
    middle, levels = word.corner[1] + middle_row(word.mask, region.size), []
    for distances in (middle - peaks[:, 1], troughs[:, 1] - middle):
        inside = distances[(distances > 0.1 * region.size) & (distances < region.size)]
        if len(inside) < 2:
            return None
        levels.append(float(np.median(inside)))
    return _Band(word, middle - levels[0], middle + levels[1], peaks, troughs)


class _Measurer:
    def __init__(self, region: Region, found: Habits) -> None:
        self._region, self._found = region, found
        self._bands = [[band for word in line.words if (band := _band(word, region))] for line in region.lines]
        heights = [band.bottom - band.top for line in self._bands for band in line]
        self._height = typical(heights) or region.size

    def measure(self) -> None:
        baselines = []
        for line, bands in zip(self._region.lines, self._bands, strict=True):
            if not bands:
                continue
            baseline, shear = self._baseline(bands), self._shear(line)
            for band in bands:
                self._word(band, shear)
            self._slant(bands[0], shear, baseline[0])
            self._word_gaps(line, shear, baseline)
            baselines.append((baseline, min(each.ends[0] for each in bands), max(each.ends[1] for each in bands)))
        for (above, left, right), (below, start, end) in pairwise(baselines):
            if (x := max(left, start)) < (last := min(right, end)):
                x = (x + last) / 2
                top, bottom = float(np.polyval(above, x)), float(np.polyval(below, x))
                if self._height < bottom - top < WIDEST_GAP * self._height:
                    self._add(Habit.LINE_GAP, [(x, top), (x, bottom)])

    def _add(self, habit: Habit, span: Sequence[Sequence[float]], value: float = 0.0, *marks: object) -> None:
        """It is drawn as its span, unless other marks are given."""
        points = apply(self._region.to_page, np.array([span, *marks], float)).round(2).tolist()
        first, *others = ((tuple(start), tuple(end)) for start, end in zip(points[::2], points[1::2], strict=True))
        self._found.samples[habit].append(Sample(tuple(others) or (first,), first, value))

    def _shear(self, line: Line) -> float:
        """A dozen rows to the letter height show it as well as all do."""
        step = max(1, int(min(self._height / 12, self._region.pen / 1.5)))
        masks = [word.mask[::step, ::step] for word in line.words]
        return shear_of(masks, SHEARS) if any(each.any() for each in masks) else 0.0

    @staticmethod
    def _baseline(bands: list[_Band]) -> np.ndarray:
        """Slope and offset. One or two words are too few to give a slope."""
        x, y = np.array([(np.mean(each.ends), each.bottom) for each in bands]).T
        return np.polyfit(x, y, 1) if len(bands) > 2 and np.ptp(x) else np.array([0.0, y.mean()])

    def _word(self, band: _Band, shear: float) -> None:
        (left, right), height = band.ends, self._height
        rules = ([(left, level), (right, level)] for level in (band.top, band.bottom))
        self._add(Habit.HEIGHT, [(left, band.top), (left, band.bottom)], 0.0, *rules)
        for habit, turns, sense, least in (
            (Habit.ASCENDERS, band.peaks, -1, TALL),
            (Habit.DESCENDERS, band.troughs, 1, DEEP),
        ):
            for x, y in turns.tolist():
                if least < (reach := sense * (y - band.bottom) / height) < FURTHEST:
                    tick = [(x - height / 3, y), (x + height / 3, y)]
                    self._add(habit, [(x, y), (x, band.bottom)], reach, tick)
        self._stroke_spacing(band)

    def _stroke_spacing(self, band: _Band) -> None:
        """Close strokes run together under a broad pen, so every pen is first made as broad."""
        height, (left, top) = self._height, band.word.corner
        pen = max(BROAD_PEN * height, self._region.pen)
        paper = cv2.distanceTransform(1 - band.word.mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        middle, reach = round((band.top + band.bottom) / 2) - top, int(height / 6)
        rows = (paper[max(middle - reach, 0) : middle + reach + 1] <= (pen - self._region.pen) / 2 + 0.5).view(np.uint8)
        strokes, inked = float(crossings(rows).mean()) if rows.size else 0.0, np.flatnonzero(rows.any(axis=0))
        if strokes > 2:
            start, pitch = inked[0] + left + pen / 2, (np.ptp(inked) - pen) / (strokes - 1)
            self._add(Habit.WIDTH, [(start, middle + top), (start + pitch, middle + top)], pitch / height)

    def _slant(self, first: _Band, shear: float, slope: float) -> None:
        x, y, reach = first.ends[0] - self._height, first.bottom, 2.5 * self._height
        span = [(x, y), (x + shear * reach, y - reach)]
        self._add(Habit.SLANT, span, float(np.degrees(np.arctan(shear) - np.arctan(slope))))

    def _word_gaps(self, line: Line, shear: float, baseline: np.ndarray) -> None:
        """Along the baseline once the slant is taken out, between the ink that lies in the band of small letters."""
        extents = []
        for word in line.words:
            y, x = np.nonzero(word.mask)
            x, y = x + word.corner[0], y + word.corner[1]
            rise = np.polyval(baseline, x) - y - self._height / 2
            if len(along := (x - shear * rise)[abs(rise) < self._height]):
                extents.append((along.min(), along.max() + 1))
        for (_, end), (start, _) in pairwise(sorted(extents)):
            if 0 < start - end < WIDEST_GAP * self._height:
                level = float(np.polyval(baseline, end)) - self._height / 2
                self._add(Habit.WORD_GAP, [(end, level), (start, level)])
