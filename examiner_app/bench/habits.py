"""Measures slant, letter height, proportions and spacing from a page's layout, with guide lines that show how.

Heights run between the centres of strokes, so that they do not depend on the pen. The *band* of a word is the strip
that its small letters fill.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise

import cv2
import numpy as np

from examiner_app.layout.elements import Line, PageLayout, Region, Word
from examiner_app.layout.geometry import transform_points
from examiner_app.layout.size import centre_row, stroke_crossings
from examiner_app.layout.slant import shear_of

LineSegment = tuple[tuple[float, float], tuple[float, float]]
"""The two ends of a straight line, in the pixels of the original page."""


class Habit(StrEnum):
    """A feature of handwriting that the program measures. The values are shown to the examiner and stored in cases."""

    SLANT = "Slant"
    HEIGHT = "Letter height"
    ASCENDERS = "Ascenders"
    DESCENDERS = "Descenders"
    WIDTH = "Stroke spacing"
    WORD_GAP = "Word spacing"
    LINE_GAP = "Line spacing"


LENGTH_HABITS = (Habit.HEIGHT, Habit.WORD_GAP, Habit.LINE_GAP)
"""The habits that are lengths on the page."""
PROPORTION_HABITS = (Habit.ASCENDERS, Habit.DESCENDERS, Habit.WIDTH)
"""The habits that are given as multiples of the letter height."""
BANDED_SCRIPTS = ("Latin", "Greek", "Cyrillic")
"""The scripts whose small letters fill a band between two lines. In other scripts only spacing is measured."""
_SHEARS = np.linspace(-1.0, 1.6, 53)
"""The tangents of the slants that are tried, from 45 degrees backward to 58 degrees forward."""


@dataclass(frozen=True)
class MeasuringParameters:
    """Thresholds for measuring slant, size and spacing. Lengths are in letter heights unless another unit is given."""

    min_word_width: float = 3.0
    """A word that is narrower than this many writing sizes has too few peaks and troughs to show its band."""
    min_ascender: float = 1.45
    """A peak that is higher than this above the baseline is an ascender."""
    min_descender: float = 0.45
    """A trough that is deeper than this below the baseline is a descender."""
    max_extender: float = 4.5
    """A stroke that reaches further than this from the baseline is ignored."""
    max_gap: float = 12.0
    """A wider gap separates two columns or paragraphs, and not two words or lines."""
    broad_pen: float = 0.25
    """Strokes are widened to this before their spacing is measured. It is about a felt-tip pen in small writing."""
    min_samples: int = 3
    """No value is given for a habit with fewer samples."""


MEASURING = MeasuringParameters()


@dataclass(frozen=True)
class HabitSample:
    """One measurement of a stroke, a word, a gap or a line."""

    marks: tuple[LineSegment, ...]
    """The guide lines that show the measurement on the page."""
    span: LineSegment
    """The distance that was measured. For a slant, it is a line that leans as the writing does."""
    value: float
    """For a slant, the degrees to the right of the baseline's perpendicular. For a proportion, the letter heights."""


@dataclass(frozen=True, eq=False)
class PageHabits:
    """All the measurements of the handwriting on one page, such as slant and spacing, grouped by what they measure."""

    samples: dict[Habit, list[HabitSample]] = field(default_factory=lambda: defaultdict(list))

    def typical(self, habit: Habit) -> float | None:
        """Return the page's typical value of one measurement, such as slant, or None if there are too few samples.

        Lengths are in the page's pixels.
        """
        samples = self.samples.get(habit, ())
        return interquartile_mean([math.dist(*each.span) if habit in LENGTH_HABITS else each.value for each in samples])

    def marks(self, habits: Iterable[Habit] = Habit) -> list[tuple[Habit, LineSegment]]:
        """Return the line segments that show on the page how these habits were measured, each with its habit."""
        return [(habit, mark) for habit in habits for each in self.samples.get(habit, ()) for mark in each.marks]


def interquartile_mean(values: Sequence[float]) -> float | None:
    """Return the mean of the middle half of the values, which resists a few wrong ones, or None with too few."""
    if len(values) < MEASURING.min_samples:
        return None
    outer = (len(values) + 1) // 4
    return float(np.sort(values)[outer : len(values) - outer].mean())


@dataclass(frozen=True, eq=False)
class _Band:
    """The band of one word's small letters, with the peaks and troughs of its outline, in the upright region."""

    word: Word
    top: float
    bottom: float
    peaks: np.ndarray
    troughs: np.ndarray

    @property
    def ends(self) -> tuple[float, float]:
        return self.word.corner[0], self.word.corner[0] + self.word.mask.shape[1]


def measure_habits(page: PageLayout, *, banded: bool = True) -> PageHabits:
    """Measure the slant, letter height, proportions and spacing of the handwriting on a page.

    `banded` says that the script has an x-height, as Latin, Greek and Cyrillic do. If it is false, only word and line
    spacing are returned.
    """
    found = PageHabits()
    for region in page.regions:
        _Measurer(region, found).measure()
    if not banded:
        return PageHabits({habit: found.samples[habit] for habit in (Habit.WORD_GAP, Habit.LINE_GAP)})
    return found


def _extrema(word: Word, region: Region) -> tuple[np.ndarray, np.ndarray]:
    """Return the x and y of the peaks and of the troughs of a word's outline, at the stroke's centre, ignoring dots."""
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
    if word.mask.shape[1] < MEASURING.min_word_width * region.size:
        return None
    peaks, troughs = _extrema(word, region)
    middle, levels = word.corner[1] + centre_row(word.mask, region.size), []
    for distances in (middle - peaks[:, 1], troughs[:, 1] - middle):
        inside = distances[(distances > 0.1 * region.size) & (distances < region.size)]
        if len(inside) < 2:
            return None
        levels.append(float(np.median(inside)))
    return _Band(word, middle - levels[0], middle + levels[1], peaks, troughs)


class _Measurer:
    def __init__(self, region: Region, found: PageHabits) -> None:
        self._region, self._found = region, found
        self._bands = [[band for word in line.words if (band := _band(word, region))] for line in region.lines]
        heights = [band.bottom - band.top for line in self._bands for band in line]
        self._height = interquartile_mean(heights) or region.size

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
                if self._height < bottom - top < MEASURING.max_gap * self._height:
                    self._add(Habit.LINE_GAP, [(x, top), (x, bottom)])

    def _add(self, habit: Habit, span: Sequence[Sequence[float]], value: float = 0.0, *marks: object) -> None:
        """Record a sample. It is drawn as its span, unless other guide lines are given."""
        points = transform_points(self._region.to_page, np.array([span, *marks], float)).round(2).tolist()
        first, *others = ((tuple(start), tuple(end)) for start, end in zip(points[::2], points[1::2], strict=True))
        self._found.samples[habit].append(HabitSample(tuple(others) or (first,), first, value))

    def _shear(self, line: Line) -> float:
        """Return the tangent of the line's slant. About twelve rows for each letter height are enough to measure it."""
        step = max(1, int(min(self._height / 12, self._region.pen / 1.5)))
        masks = [word.mask[::step, ::step] for word in line.words]
        return shear_of(masks, _SHEARS) if any(each.any() for each in masks) else 0.0

    @staticmethod
    def _baseline(bands: list[_Band]) -> np.ndarray:
        """Return the slope and offset of the baseline. With one or two words, the slope is taken to be 0."""
        x, y = np.array([(np.mean(each.ends), each.bottom) for each in bands]).T
        return np.polyfit(x, y, 1) if len(bands) > 2 and np.ptp(x) else np.array([0.0, y.mean()])

    def _word(self, band: _Band, shear: float) -> None:
        (left, right), height = band.ends, self._height
        rules = ([(left, level), (right, level)] for level in (band.top, band.bottom))
        self._add(Habit.HEIGHT, [(left, band.top), (left, band.bottom)], 0.0, *rules)
        for habit, turns, sense, least in (
            (Habit.ASCENDERS, band.peaks, -1, MEASURING.min_ascender),
            (Habit.DESCENDERS, band.troughs, 1, MEASURING.min_descender),
        ):
            for x, y in turns.tolist():
                if least < (reach := sense * (y - band.bottom) / height) < MEASURING.max_extender:
                    tick = [(x - height / 3, y), (x + height / 3, y)]
                    self._add(habit, [(x, y), (x, band.bottom)], reach, tick)
        self._stroke_spacing(band)

    def _stroke_spacing(self, band: _Band) -> None:
        """Measure the distance between strokes.

        A broad pen merges close strokes, so all pens are first made equally broad.
        """
        height, (left, top) = self._height, band.word.corner
        pen = max(MEASURING.broad_pen * height, self._region.pen)
        paper = cv2.distanceTransform(1 - band.word.mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        middle, reach = round((band.top + band.bottom) / 2) - top, int(height / 6)
        rows = (paper[max(middle - reach, 0) : middle + reach + 1] <= (pen - self._region.pen) / 2 + 0.5).view(np.uint8)
        strokes, inked = float(stroke_crossings(rows).mean()) if rows.size else 0.0, np.flatnonzero(rows.any(axis=0))
        if strokes > 2:
            start, pitch = inked[0] + left + pen / 2, (np.ptp(inked) - pen) / (strokes - 1)
            self._add(Habit.WIDTH, [(start, middle + top), (start + pitch, middle + top)], pitch / height)

    def _slant(self, first: _Band, shear: float, slope: float) -> None:
        x, y, reach = first.ends[0] - self._height, first.bottom, 2.5 * self._height
        span = [(x, y), (x + shear * reach, y - reach)]
        self._add(Habit.SLANT, span, float(np.degrees(np.arctan(shear) - np.arctan(slope))))

    def _word_gaps(self, line: Line, shear: float, baseline: np.ndarray) -> None:
        """Measure the gaps along the baseline, with the slant removed, between the ink near the band of
        small letters.
        """
        extents = []
        for word in line.words:
            y, x = np.nonzero(word.mask)
            x, y = x + word.corner[0], y + word.corner[1]
            rise = np.polyval(baseline, x) - y - self._height / 2
            if len(along := (x - shear * rise)[abs(rise) < self._height]):
                extents.append((along.min(), along.max() + 1))
        for (_, end), (start, _) in pairwise(sorted(extents)):
            if 0 < start - end < MEASURING.max_gap * self._height:
                level = float(np.polyval(baseline, end)) - self._height / 2
                self._add(Habit.WORD_GAP, [(end, level), (start, level)])
