"""Words in lines: marks are joined across the gaps that are small for this writer."""

from dataclasses import dataclass

import numpy as np

from .lines import Line


@dataclass(frozen=True, eq=False)
class Blot:
    """A word's ink on the level page."""

    x: np.ndarray
    y: np.ndarray
    line: int

    def image(self, margin: int = 0) -> tuple[np.ndarray, tuple[int, int]]:
        """The word alone, and the place of that image's top left corner."""
        left, top = int(self.x.min()) - margin, int(self.y.min()) - margin
        image = np.zeros((self.y.max() - top + 1 + margin, self.x.max() - left + 1 + margin), np.uint8)
        image[self.y - top, self.x - left] = 1
        return image, (left, top)


@dataclass(frozen=True, eq=False)
class _Run:
    """Marks that overlap along the line, and so cannot be in different words."""

    pixels: np.ndarray
    start: float
    end: float


def find_words(lines: list[Line], size: float) -> list[Blot]:
    slant = _slant(lines)
    parted = [_runs(line, slant, size) for line in lines]
    gaps = [_gaps(line, runs, size) for line, (runs, _) in zip(lines, parted, strict=True)]
    limit = word_gap(np.concatenate([np.zeros(0), *gaps]))
    blots: list[Blot] = []
    for line, (runs, loose), between in zip(lines, parted, gaps, strict=True):
        if not runs:
            continue
        cuts = [0, *(np.flatnonzero(between > limit) + 1), len(runs)]
        words = [runs[first:last] for first, last in zip(cuts, cuts[1:], strict=False)]
        pixels = [[run.pixels for run in word] for word in words]
        spans = np.array([[word[0].start, word[-1].end] for word in words])
        for mark in loose:
            away = np.maximum(spans[:, 0] - mark.end, mark.start - spans[:, 1])
            if away.min() < 0.6 * size:
                pixels[int(away.argmin())].append(mark.pixels)
        number = blots[-1].line + 1 if blots else 0
        for parts in pixels:
            own = np.concatenate(parts)
            if _is_word(line.x[own], line.y[own], size):
                blots.append(Blot(line.x[own], line.y[own], number))
    return blots


def word_gap(gaps: np.ndarray) -> float:
    """The gap, in body heights, above which this writer starts a new word.

    It is the split that best parts the gaps into narrow and wide, drawn toward the usual one when gaps are few.
    """
    usual = 0.85
    values = np.sort(np.sqrt(np.minimum(gaps, 2.6)))
    if len(values) < 4:
        return 1.15 * usual
    below = np.arange(1, len(values))
    low = np.cumsum(values)[:-1] / below
    high = (values.sum() - low * below) / below[::-1]
    best = int((below * below[::-1] * (high - low) ** 2).argmax())
    own = float(np.clip(((low[best] + high[best]) / 2) ** 2, 0.4, 1.3))
    trust = len(values) / (len(values) + 8)
    return trust * own + (1 - trust) * 1.15 * usual


def _slant(lines: list[Line]) -> float:
    """The shear that stacks the strokes most sharply. It serves to measure gaps; the words keep their slant."""
    shears = np.linspace(-0.7, 1.2, 14)
    scores = np.zeros(len(shears))
    for line in sorted(lines, key=lambda line: -len(line.x))[:5]:
        x, rise = line.x[::3], line.rise[::3]
        for index, shear in enumerate(shears):
            columns = x - shear * rise
            scores[index] += (np.bincount(((columns - columns.min()) / 2).astype(int)) ** 2).sum()
    return float(shears[scores.argmax()])


def _runs(line: Line, slant: float, size: float) -> tuple[list[_Run], list[_Run]]:
    """The runs of marks along the line's body, and the dots, accents and bars that float near it."""
    along = line.x - slant * line.rise
    order = np.argsort(line.marks, kind="stable")
    solid, loose = [], []
    for pixels in np.split(order, np.flatnonzero(np.diff(line.marks[order])) + 1):
        rise = line.rise[pixels]
        low, high = rise.min() / size, rise.max() / size
        body = pixels[np.abs(rise) < 0.75 * size]
        small = high - low < 0.3 and np.ptp(along[pixels]) < 0.4 * size
        if len(body) == 0 or low > 0.4 or small or (high < -0.1 and np.ptp(along[pixels]) < 0.5 * size):
            if low < 2.2 and high > -1.6:
                loose.append(_Run(pixels, along[pixels].min(), along[pixels].max()))
        else:
            solid.append(_Run(pixels, along[body].min(), along[body].max()))
    runs: list[_Run] = []
    for mark in sorted(solid, key=lambda mark: mark.start):
        if runs and mark.start <= runs[-1].end:
            last = runs.pop()
            mark = _Run(np.concatenate([last.pixels, mark.pixels]), last.start, max(last.end, mark.end))
        runs.append(mark)
    return runs, loose


def _gaps(line: Line, runs: list[_Run], size: float) -> np.ndarray:
    """Between neighbouring runs, in body heights: the mean of the clear width and the shortest distance."""
    if len(runs) < 2:
        return np.zeros(0)
    rows = np.clip(line.rise / size * 5 + 7.5, 0, 14).astype(int)
    left, right = np.full((len(runs), 15), np.inf), np.full((len(runs), 15), -np.inf)
    for index, run in enumerate(runs):
        x = line.x[run.pixels].astype(float)
        np.minimum.at(left[index], rows[run.pixels], x)
        np.maximum.at(right[index], rows[run.pixels], x)
    across = np.maximum(left[1:, :, None] - right[:-1, None, :], 0) / size
    shortest = np.hypot(across, np.subtract.outer(np.arange(15), np.arange(15)) / 5).min((1, 2))
    clear = np.array([after.start - before.end for before, after in zip(runs, runs[1:], strict=False)]) / size
    return np.asarray((clear + shortest) / 2)


def _is_word(x: np.ndarray, y: np.ndarray, size: float) -> bool:
    """Whether the ink is more than a dash, a stop or a speck."""
    height, width = np.ptp(y) / size, np.ptp(x) / size
    return bool(height > 0.45 and max(height, width) > 0.65)
