"""Ruling, squares, tables, underlines and borders: long, thin, nearly straight lines."""

import cv2
import numpy as np

from ..arrays import members_of
from .ink import Ink, pen_width
from .spans import Spans

CELLS = 11
"""A line is followed through this many cells at a time, so it may bend over greater lengths."""
STEEPEST = 0.075
SPAN_IN_PENS, WIDEST_PEN, SPANS_A_PAGE, LEAST_SPAN = 26, 7, 17, 66
"""The length of those cells together, in pixels."""
SHORTEST_IN_SPANS, SHORTEST_IN_SIZES = 1.7, 4.5
PLAINLY_LONG, PLAINLY_TALL = 2.5, 1.3
"""Multiples of the shortest line. Below them a line must also be even."""
TRACE, LEAST_TRACE = 0.7, 10
"""The share of the paper's noise, and the darkness, from which a faint line is followed."""
RULED = 0.05
"""The share of the ink in level lines from which a page may have a grid."""
UNBROKEN, BESIDE = 0.9, 0.45
"""The cover along a line, and the most on its freer side."""
LEAST_FREE, SOME_FREE, MOSTLY_FREE, MOST_WAVER = 0.3, 0.4, 0.75, 0.6
"""Shares of a short line that touch nothing, and the pixels by which it may leave its course."""
DARKER, DARKER_BY, DARKEST_BY = 1.45, 12, (25, 55)
"""Ink on a line is a stroke's where it is so much darker than the line."""


def find_ruling(ink: Ink, size: float) -> np.ndarray:
    """The ink that belongs to level or upright lines. Strokes that cross a line keep their pixels.

    `size` is roughly that of the letters, whose own stems and bars are shorter than any line taken.
    """
    pen = pen_width(ink.mask)
    span = max(SPAN_IN_PENS * min(pen, WIDEST_PEN), max(ink.mask.shape) / SPANS_A_PAGE, LEAST_SPAN)
    shortest = max(SHORTEST_IN_SPANS * span, min(SHORTEST_IN_SIZES * size, max(ink.mask.shape) / 2))
    trace = (ink.darkness > max(TRACE * ink.noise, LEAST_TRACE)).view(np.uint8) if ink.noise else ink.mask
    # A ruling too faint to be ink is still followed, since its darker stretches are.
    traces = [ink.mask] if trace is ink.mask else [trace, ink.mask]
    left = ink.mask.copy()
    for image in traces:
        _erase_level_lines(left, image, cv2.transpose(image), ink.darkness, span, shortest, short_too=True)
    # On a narrow strip an upright line is no longer than a tall letter, so it is taken only as part of a grid.
    ruled = cv2.countNonZero(left) < (1 - RULED) * cv2.countNonZero(ink.mask)
    for image in traces:
        _erase_level_lines(left.T, image.T, image, ink.darkness.T, span, shortest, short_too=ruled, upright=True)
    return cv2.subtract(ink.mask, left)


def _erase_level_lines(
    mask: np.ndarray,
    trace: np.ndarray,
    transposed: np.ndarray,
    darkness: np.ndarray,
    span: float,
    shortest: float,
    *,
    short_too: bool,
    upright: bool = False,
) -> None:
    height, width = mask.shape
    cell = max(3, round(min(span, 0.9 * width) / CELLS))
    if width < LEAST_SPAN or height < 8:
        return
    cover = _cover(transposed, cell)
    columns = cover.shape[1]
    for line in _line_cells(cover, cell, span):
        x, end = int(line.start.min()), int(line.stop.max())
        from_side_to_side = short_too and x <= 1 and end >= columns - 1
        if (length := (end - x) * cell) < shortest and not (from_side_to_side and width < 4 * span):
            continue
        top, bottom = max(0, line.y[0] - 12), min(height, line.y[-1] + 13)
        band = cv2.dilate(line.drawn(0, top, columns, bottom - top), np.ones((3, 3), np.uint8))
        band = cv2.resize(band, (width, bottom - top), interpolation=cv2.INTER_NEAREST)
        near, depth, left = (np.ascontiguousarray(image[top:bottom]) for image in (trace, darkness, mask))
        plain = length > (PLAINLY_TALL if upright else PLAINLY_LONG) * shortest
        if plain or from_side_to_side or _is_even(near, band):
            _erase_line(left, near, depth, band)
            mask[top:bottom] = left


def _cover(transposed: np.ndarray, cell: int) -> np.ndarray:
    """Of 255, for each row and cell of a trace. Whole rows add up many times faster than short runs of one row."""
    thick = np.empty((len(transposed) + -len(transposed) % cell, transposed.shape[1]), np.uint8)
    thick[len(transposed) :] = cv2.dilate(transposed, np.ones((1, 3), np.uint8), thick[: len(transposed)])[-1]
    sums = np.add.reduce(thick.reshape(-1, cell, thick.shape[1]), 1, np.min_scalar_type(cell))
    return cv2.convertScaleAbs(cv2.transpose(sums), alpha=255 / cell)


def _line_cells(cover: np.ndarray, cell: int, span: float) -> list[Spans]:
    """One column a cell: each stretch where the trace runs on almost unbroken, with paper to at least one side."""
    half, aside = CELLS // 2, max(5, round(span / 20))
    rise = int(STEEPEST * cell * half) + 1
    # Even the best cells within reach of a place seldom add up to a line, so only a few rows are looked at.
    best = cv2.blur(cv2.dilate(cover, np.ones((2 * rise + 1, 1), np.uint8)), (CELLS, 1))
    rows = np.flatnonzero(best.max(1) >= UNBROKEN * 255 - 1) + aside + rise
    if not len(rows):
        return []
    wide = cv2.copyMakeBorder(cover, rise + aside, rise + aside, half, half, cv2.BORDER_CONSTANT)
    found, stride = np.zeros_like(wide), wide.shape[1]
    near = {dy: np.append(wide[rows + dy], np.zeros(CELLS, np.uint16)) for dy in range(-rise, rise + 1)}
    for climb in np.linspace(-rise, rise, 2 * min(rise, round(rise / 1.5) + 1) + 1):
        steps = [round(climb * (dx - half) / half) for dx in range(CELLS)]
        total = np.zeros(len(rows) * stride, np.uint16)
        for dx, dy in enumerate(steps):
            total += near[dy][dx : dx + len(total)]
        ys, xs = np.divmod(np.flatnonzero(total > int(UNBROKEN * 255 * CELLS)), stride)
        paths = np.add.outer(np.array(steps) * stride + np.arange(CELLS), (rows[ys] * stride + xs)[xs < cover.shape[1]])
        above, below = (wide.take(paths + way * aside * stride).sum(0, np.uint16) for way in (-1, 1))
        found.ravel()[paths[:, np.minimum(above, below) < BESIDE * 255 * CELLS]] = 1
    on_line = Spans.of(found[rise + aside : -rise - aside, half:-half])
    return [on_line[part] for part in members_of(on_line.marks())]


def _column_sums(mask: np.ndarray) -> np.ndarray:
    return np.asarray(cv2.reduce(mask, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[0])


def _is_even(trace: np.ndarray, band: np.ndarray) -> bool:
    """Whether a short line keeps its course from pixel to pixel. The feet of joined letters line up too, but waver."""
    inked = trace & band
    columns = np.flatnonzero(band.any(0))
    beyond = _column_sums(trace & cv2.dilate(band, np.ones((7, 1), np.uint8)))[columns]
    thickness = _column_sums(inked)[columns]
    free = (thickness > 0) & (beyond == thickness)
    if free.mean() < LEAST_FREE:
        return False
    middles = (np.arange(len(band)) @ inked[:, columns[free]]) / thickness[free]
    course = np.polynomial.Polynomial.fit(columns[free], middles, 5)
    steady = np.percentile(np.abs(middles - course(columns[free])), 80) < MOST_WAVER
    return bool(free.mean() > (SOME_FREE if steady else MOSTLY_FREE))


def _erase_line(mask: np.ndarray, trace: np.ndarray, darkness: np.ndarray, band: np.ndarray) -> None:
    """Erase the columns of `band` where the ink is no thicker and no darker than the line itself."""
    depth = (darkness * band).max(0)
    thickness = _column_sums(on_band := trace & band)
    present = thickness > 0
    if not present.any() or not (mask & band).any():
        return
    level = np.percentile(depth[present], 45)
    inked = _column_sums(mask & band)
    usual = np.median(inked[inked > 0]) if (inked > 0).sum() > 0.6 * present.sum() else np.median(thickness[present])
    tall = np.ones((int(usual * 1.2 + 2.5), 1), np.uint8)
    anchor = (0, 0), (0, len(tall) - 1)
    crossing = cv2.dilate(cv2.erode(mask, tall, anchor=anchor[0], borderValue=0), tall, anchor=anchor[1])
    # A stroke that crosses at a shallow angle is thin too, but it leaves the line's course, or is darker than it.
    alone = present & (np.abs(thickness - np.median(thickness[present])) <= 1)
    rows = np.arange(len(band), dtype=np.float32)
    sums = np.stack([rows @ on_band, thickness]).astype(np.float32) * alone
    moment, weight = cv2.blur(sums, (61, 1))
    on_course = (np.abs(rows[:, None] - moment / np.maximum(weight, 1e-6)) <= usual / 2 + 1) | (weight < 0.3)
    darkest = level + np.clip(4 * (level - np.percentile(depth[present], 15)), *DARKEST_BY)
    mask[(band > crossing) & on_course & (darkness <= min(DARKER * level + DARKER_BY, darkest))] = 0
