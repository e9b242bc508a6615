"""Which gaps in a line part words: by this writer's own spacing and, in doubt, by the letters beside them."""

from statistics import median

import numpy as np

from .geometry import resize
from .pen import SIZE
from .runs import PartedLine, numbered
from .small_networks import run_small_network
from .tiles import HEIGHT, WIDTH

NETWORK = "gaps.onnx"
WEIGHTS = np.array([-5.69, 4.6, 4.35, -10.28, 0.79, 5.62, 0.16, 1.05, 0.84, -1.45, -0.57, -1.42, -2.24, 0.47, 0.6])
"""Of `gap_features`, for the log odds that a gap parts two words. `examiner-train gaps` fits them."""
DOUBT = 4.0
"""Log odds nearer to 0 than this are put to the network."""
SEAM = 2
"""The pixels of paper that the network sees on either side of a gap, however wide that is."""
ROWS, ROWS_A_SIZE = 17, 5
"""The bands in which the facing edges of two runs are compared."""
WIDEST, TALLEST, LEAST_STOP = 3.0, 2.0, 0.012
"""In sizes of the writing, and the last in their squares. A gap or a letter that is larger says no more."""
STOP_BELOW = -0.25
USUAL_SPACING, USUAL_WEIGHT = (0.92, 0.55, 1.25), 5
"""The split, the narrow gaps and the wide ones, as roots of widths. They weigh as much as so many of a writer's own."""
NO_WIDE_GAP, A_WIDE_GAP, LEAST_CONTRAST = 0.7, 1.1, 0.1
"""Where even the widest gap is narrow, the writer's own tell nothing."""
JOIN, JOIN_EVERY = 0.4, 5
"""A writer who joins every letter leaves no narrow gaps to learn from, so such a gap stands in for each few letters."""
_DOWN = np.subtract.outer(np.arange(ROWS), np.arange(ROWS)) / ROWS_A_SIZE


def gap_odds(lines: list[PartedLine], size: float, *, by_shape: bool) -> list[np.ndarray]:
    """For each line, the log odds that each gap between neighbouring runs parts two words."""
    odds = [features @ WEIGHTS for features in gap_features(lines, size)]
    for line, own in zip(lines, odds, strict=True) if by_shape else ():
        if len(doubtful := np.flatnonzero(np.abs(own) < DOUBT)):
            own[doubtful] += [run_small_network(NETWORK, tile[None]).item() for tile in gap_tiles(line, size, doubtful)]
    return odds


def gap_tiles(part: PartedLine, size: float, gaps: np.ndarray) -> np.ndarray:
    """The writing on both sides of each of these gaps, set upright and pushed together at the middle of a tile."""
    line, factor = part.line, SIZE / size
    spans, x = line.spans.pixels()
    along, margin = x - (part.slant * line.rise)[spans], WIDTH / 2 / factor
    left, rows = along.min() - margin, round(HEIGHT / factor)
    drawn = np.zeros((rows + 2, int(along.max() + margin - left) + 2), np.uint8)
    drawn[np.clip(rows / 2 + 1 - line.rise, 0, rows + 1).astype(int)[spans], (along - left).astype(int)] = 255
    strip, matrix = resize(drawn[1:-1], factor, HEIGHT / rows)
    sides = np.array([(part.runs[gap].end, part.runs[gap + 1].start) for gap in gaps])
    ends, starts = np.rint((sides - left) * matrix[0, 0]).astype(int).T
    half = np.arange(WIDTH // 2)
    columns = np.hstack([ends[:, None] + SEAM - half[::-1], starts[:, None] - SEAM + half])
    return np.ascontiguousarray(strip.take(columns, 1, mode="clip").swapaxes(0, 1))


def gap_features(lines: list[PartedLine], size: float) -> list[np.ndarray]:
    """For each line, a row for each gap between neighbouring runs."""
    measured = [_measures(line, size) for line in lines]
    widths = [np.sqrt(np.minimum(rows[:, :2].mean(1), WIDEST)) for rows in measured]
    joins = np.full(int(sum(run.end - run.start for line in lines for run in line.runs) / size / JOIN_EVERY), JOIN)
    split, narrow, wide = _own_spacing(np.concatenate([joins, *widths]))
    features = []
    for line, rows, width in zip(lines, measured, widths, strict=True):
        lengths = np.log(np.array([run.end - run.start for run in line.runs]) / size + 0.5)
        padded = np.concatenate([[wide], width, [wide]])
        ones = np.ones(len(width))
        columns = [
            ones,
            *np.sqrt(np.minimum(rows[:, :2], WIDEST)).T,
            ones * narrow,
            ones * wide,
            ((width - split) / (wide - narrow)).clip(-1, 1),
            ones * median(lengths.tolist()),
            lengths[:-1],
            lengths[1:],
            np.maximum(padded[:-2], padded[2:]),
            np.minimum(padded[:-2], padded[2:]),
            *rows[:, 2:].T,
        ]
        features.append(np.array(columns).T)
    return features


def _own_spacing(widths: np.ndarray) -> tuple[float, float, float]:
    """The split that best parts the gaps, and the means on either side; near the usual ones when gaps are few."""
    usual, values = np.array(USUAL_SPACING), np.sort(widths)
    if len(values) >= USUAL_WEIGHT - 1:
        below = np.arange(1, len(values))
        low = np.cumsum(values)[:-1] / below
        high = (values.sum() - low * below) / below[::-1]
        best = int((below * below[::-1] * (high - low) ** 2).argmax())
        own = np.array([(low[best] + high[best]) / 2, low[best], high[best]])
        trust = np.interp(values[-1], (NO_WIDE_GAP, A_WIDE_GAP), (0, 1))
        usual += (own - usual) * trust * len(values) / (len(values) + USUAL_WEIGHT)
    return float(usual[0]), float(usual[1]), float(max(usual[2], usual[1] + LEAST_CONTRAST))


def _measures(part: PartedLine, size: float) -> np.ndarray:
    """The clear width and the shortest distance, a stop and a dash in the gap, and the heights on either side."""
    line, runs = part.line, part.runs
    rows = (line.rise * (ROWS_A_SIZE / size) + ROWS / 2).clip(0, ROWS - 1).astype(int)
    # A last row takes the marks of no run.
    left, right = np.full((len(runs) + 1, ROWS), np.inf), np.full((len(runs) + 1, ROWS), -np.inf)
    cells = numbered(line, [run.marks for run in runs])[line.marks].astype(int) * ROWS + rows
    np.minimum.at(left.reshape(-1), cells, line.spans.start.astype(float))
    np.maximum.at(right.reshape(-1), cells, line.spans.stop - 1.0)
    across = np.maximum(left[1:-1, :, None] - right[:-2, None, :], 0) / size
    shortest = np.sqrt((across**2 + _DOWN**2).min((1, 2)))
    starts, ends, tops = np.array([(run.start, run.end, min(run.high, TALLEST)) for run in runs]).T
    large = (line.areas > LEAST_STOP * size**2).tolist()
    marks = [mark for mark in part.floating if large[mark.marks[0]]]
    middles = np.array([(mark.start + mark.end) / 2 for mark in marks])[:, None]
    is_low = np.array([(mark.low + mark.high) / 2 < STOP_BELOW for mark in marks], bool)
    inside = (ends[:-1] < middles) & (middles < starts[1:])
    low, high = inside[is_low].any(0), inside[~is_low].any(0)
    return np.array([(starts[1:] - ends[:-1]) / size, shortest, low, high, tops[:-1], tops[1:]]).T
