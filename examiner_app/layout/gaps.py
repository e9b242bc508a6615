"""Which gaps in a line part words, judged by this writer's own spacing."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .lines import LinePixels

ROWS = 17
WEIGHTS = np.array([-5.69, 4.6, 4.35, -10.28, 0.79, 5.62, 0.16, 1.05, 0.84, -1.45, -0.57, -1.42, -2.24, 0.47, 0.6])
"""Of `gap_features`, for the log odds that a gap parts two words. `examiner-train gaps` fits them."""


@dataclass(frozen=True, eq=False)
class Run:
    """Marks that overlap along the line, and so cannot be in different words."""

    pixels: np.ndarray
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class PartedLine:
    line: LinePixels
    runs: list[Run]
    floating: list[Run]
    """Dots, accents, bars and punctuation."""


def parted(lines: list[LinePixels], size: float) -> list[PartedLine]:
    slant = _slant(lines)
    return [part for line in lines if (part := _parted(line, slant, size)).runs]


def gap_features(lines: list[PartedLine], size: float) -> list[np.ndarray]:
    """For each line, a row for each gap between neighbouring runs."""
    measured = [_measures(line, size) for line in lines]
    widths = [np.sqrt(np.minimum(rows[:, :2].mean(1), 3.0)) for rows in measured]
    # A writer who joins every letter leaves no narrow gaps to learn from, so joins stand in for them.
    joins = np.full(int(sum(run.end - run.start for line in lines for run in line.runs) / size / 5), 0.4)
    split, narrow, wide = _own_spacing(np.concatenate([joins, *widths]))
    features = []
    for line, rows, width in zip(lines, measured, widths, strict=True):
        lengths = np.log(np.array([run.end - run.start for run in line.runs]) / size + 0.5)
        padded = np.pad(width, 1, constant_values=wide)
        columns = [
            np.ones_like(width),
            *np.sqrt(np.minimum(rows[:, :2], 3.0)).T,
            np.full_like(width, narrow),
            np.full_like(width, wide),
            np.clip((width - split) / (wide - narrow), -1, 1),
            np.full_like(width, np.median(lengths)),
            lengths[:-1],
            lengths[1:],
            np.maximum(padded[:-2], padded[2:]),
            np.minimum(padded[:-2], padded[2:]),
            *rows[:, 2:].T,
        ]
        features.append(np.stack(columns, 1))
    return features


def _own_spacing(widths: np.ndarray) -> tuple[float, float, float]:
    """The split that best parts the gaps, and the means on either side; near the usual ones when gaps are few."""
    usual, values = np.array([0.92, 0.55, 1.25]), np.sort(widths)
    if len(values) >= 4:
        below = np.arange(1, len(values))
        low = np.cumsum(values)[:-1] / below
        high = (values.sum() - low * below) / below[::-1]
        best = int((below * below[::-1] * (high - low) ** 2).argmax())
        own = np.array([(low[best] + high[best]) / 2, low[best], high[best]])
        usual += (own - usual) * len(values) / (len(values) + 5) * min(1.0, max(0.0, (values[-1] - 0.7) / 0.4))
    return float(usual[0]), float(usual[1]), float(max(usual[2], usual[1] + 0.1))


def _measures(part: PartedLine, size: float) -> np.ndarray:
    """The clear width and the shortest distance, a stop and a dash in the gap, and the heights on either side."""
    line, runs = part.line, part.runs
    rows = np.clip(line.rise / size * 5 + ROWS / 2, 0, ROWS - 1).astype(int)
    left, right = np.full((len(runs), ROWS), np.inf), np.full((len(runs), ROWS), -np.inf)
    counts, pixels = [len(run.pixels) for run in runs], np.concatenate([run.pixels for run in runs])
    cells, x = np.repeat(np.arange(len(runs)) * ROWS, counts) + rows[pixels], line.x[pixels].astype(float)
    np.minimum.at(left.reshape(-1), cells, x)
    np.maximum.at(right.reshape(-1), cells, x)
    across = np.maximum(left[1:, :, None] - right[:-1, None, :], 0) / size
    shortest = np.hypot(across, np.subtract.outer(np.arange(ROWS), np.arange(ROWS)) / 5).min((1, 2))
    starts, ends = np.array([(run.start, run.end) for run in runs]).T
    marks = [mark for mark in part.floating if len(mark.pixels) > 0.012 * size**2]
    middles = np.array([(mark.start + mark.end) / 2 for mark in marks])[:, None]
    is_low = np.array([line.rise[mark.pixels].mean() < -0.25 * size for mark in marks], bool)
    inside = (ends[:-1] < middles) & (middles < starts[1:])
    low, high = inside[is_low].any(0), inside[~is_low].any(0)
    tops = np.maximum.reduceat(line.rise[pixels], np.cumsum([0, *counts[:-1]])) / size
    return np.stack(
        [(starts[1:] - ends[:-1]) / size, shortest, low, high, np.minimum(tops[:-1], 2), np.minimum(tops[1:], 2)], 1
    )


def _slant(lines: list[LinePixels]) -> float:
    """The shear that stacks the strokes most sharply. It serves to measure gaps; the words keep their slant."""
    shears = np.linspace(-0.7, 1.2, 14)
    scores = np.zeros(len(shears))
    for line in sorted(lines, key=lambda line: -len(line.x))[:4]:
        x, rise = line.x[::5], line.rise[::5]
        for index, shear in enumerate(shears):
            columns = x - shear * rise
            scores[index] += (np.bincount(((columns - columns.min()) / 2).astype(int)) ** 2).sum()
    return float(shears[scores.argmax()])


def _parted(line: LinePixels, slant: float, size: float) -> PartedLine:
    order = line.by_mark
    firsts = np.flatnonzero(np.diff(line.marks[order], prepend=-1))
    along, rise = (line.x - slant * line.rise)[order], line.rise[order] / size
    in_body = np.abs(rise) < 0.85
    extents = [
        reduce.reduceat(values, firsts).tolist()
        for values, beside in (
            (rise, rise),
            (along, along),
            (np.where(in_body, along, np.inf), np.where(in_body, along, -np.inf)),
        )
        for reduce, values in ((np.minimum, values), (np.maximum, beside))
    ]
    solid, floating = [], []
    marks = (order[first:last] for first, last in pairwise([*firsts.tolist(), len(order)]))
    for pixels, low, high, left, right, start, end in zip(marks, *extents, strict=True):
        width = (right - left) / size
        speck, stop = high - low < 0.35 and width < 0.45, high < -0.1 and width < 0.6
        if start > end or low > 0.45 or speck or stop:
            if low < 2.5 and high > -1.8:
                floating.append(Run(pixels, left, right))
        else:
            solid.append(Run(pixels, start, end))
    runs: list[Run] = []
    for mark in sorted(solid, key=lambda mark: mark.start):
        if runs and mark.start <= runs[-1].end:
            last = runs.pop()
            mark = Run(np.concatenate([last.pixels, mark.pixels]), last.start, max(last.end, mark.end))
        runs.append(mark)
    return PartedLine(line, runs, floating)
