"""Finds long, thin, nearly straight lines: ruling, grids, tables, underlines and borders."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import indices_by_label
from .ink import ThresholdedInk, pen_width
from .spans import Spans


@dataclass(frozen=True)
class RulingParameters:
    """Thresholds for finding the ruled lines of lined or squared paper.

    A ruled line is followed with a sliding *window*, which is divided along its length into *cells*. The search runs on
    the *trace*, a mask of dark pixels that may include some that are too faint to count as ink.
    """

    window_cells: int = 11
    """The number of cells in a window. A line must be straight only within a window, so it may bend overall."""
    max_slope: float = 0.075
    """The steepest slope that is followed, as rise over run."""
    window_in_pens: float = 26
    """A window is at least this many stroke widths long, so that a letter does not fill it."""
    max_pen_width: float = 7
    """For that purpose, the stroke width is capped at this many pixels."""
    max_windows_per_page: int = 17
    """A window is at least as long as the page's longer side divided by this."""
    min_window: int = 66
    """A window is at least this many pixels long. No lines are searched for in a narrower picture."""
    min_length_in_windows: float = 1.7
    """A line is at least this many windows long."""
    min_length_in_sizes: float = 4.5
    """A line is also at least this many letter sizes long, or half the page, so that letters' stems and bars stay."""
    certain_horizontal_length: float = 2.5
    """A horizontal line that is shorter than this multiple of the minimum length must also be steady."""
    certain_vertical_length: float = 1.3
    """The same multiple for a vertical line. It is lower because writing seldom lines up vertically."""
    trace_noise_share: float = 0.7
    """The trace holds the pixels that are darker than this share of the paper's noise level."""
    min_trace_darkness: int = 10
    """Pixels of the trace are also darker than this, out of 255."""
    grid_ink_share: float = 0.05
    """A page may have a grid if horizontal lines make up more than this share of its ink."""
    min_coverage: float = 0.9
    """The trace covers more than this share of a line's path through a window."""
    max_side_coverage: float = 0.45
    """The trace covers less than this share of a parallel path on at least one side, which excludes solid areas."""
    min_free_share: float = 0.3
    """A short line is kept as writing if less than this share of its length is free of other ink."""
    steady_free_share: float = 0.4
    """A short line that keeps its course is ruling if more than this share is free."""
    wavering_free_share: float = 0.75
    """A short line that wavers is ruling only if more than this share is free."""
    max_waver: float = 0.6
    """A line keeps its course if four fifths of it lie within this many pixels of a smooth curve."""
    stroke_darkness_ratio: float = 1.45
    """Ink on a line belongs to a stroke if it exceeds this multiple of the line's darkness plus the offset below."""
    stroke_darkness_offset: int = 12
    """That offset, out of 255."""
    stroke_darkness_margin_range: tuple[float, float] = (25, 55)
    """Ink also belongs to a stroke if it is darker than the line by a margin.

    The margin grows with the line's unevenness within this range, out of 255.
    """


RULING = RulingParameters()


def find_ruling(ink: ThresholdedInk, size: float) -> np.ndarray:
    """Return the mask of the ink that belongs to horizontal or vertical lines, without the strokes that cross them.

    `size` is the approximate letter size in pixels. The letters' own stems and bars are shorter than any line found.
    """
    pen, side = min(pen_width(ink.mask), RULING.max_pen_width), max(ink.mask.shape)
    window = max(RULING.window_in_pens * pen, side / RULING.max_windows_per_page, RULING.min_window)
    shortest = max(RULING.min_length_in_windows * window, min(RULING.min_length_in_sizes * size, side / 2))
    faintest = max(RULING.trace_noise_share * ink.noise, RULING.min_trace_darkness)
    trace = (ink.darkness > faintest).view(np.uint8) if ink.noise else ink.mask
    # Ruling that is too faint to be ink is followed too, because its darker stretches do count as ink.
    traces = [ink.mask] if trace is ink.mask else [trace, ink.mask]
    left = ink.mask.copy()
    for image in traces:
        _erase_level_lines(left, image, cv2.transpose(image), ink.darkness, window, shortest, short_too=True)
    # On a narrow strip a vertical line is no longer than a tall letter, so it is erased only as part of a grid.
    ruled = cv2.countNonZero(left) < (1 - RULING.grid_ink_share) * cv2.countNonZero(ink.mask)
    for image in traces:
        _erase_level_lines(left.T, image.T, image, ink.darkness.T, window, shortest, short_too=ruled, upright=True)
    return cv2.subtract(ink.mask, left)


def _erase_level_lines(
    mask: np.ndarray,
    trace: np.ndarray,
    transposed: np.ndarray,
    darkness: np.ndarray,
    window: float,
    shortest: float,
    *,
    short_too: bool,
    upright: bool = False,
) -> None:
    """Erase horizontal lines from `mask` in place. For vertical lines, pass transposed images and set `upright`."""
    height, width = mask.shape
    cell = max(3, round(min(window, 0.9 * width) / RULING.window_cells))
    if width < RULING.min_window or height < 8:
        return
    coverage = _cell_coverage(transposed, cell)
    columns = coverage.shape[1]
    for line in _line_cells(coverage, cell, window):
        x, end = int(line.start.min()), int(line.stop.max())
        from_side_to_side = short_too and x <= 1 and end >= columns - 1
        if (length := (end - x) * cell) < shortest and not (from_side_to_side and width < 4 * window):
            continue
        top, bottom = max(0, line.y[0] - 12), min(height, line.y[-1] + 13)
        band = cv2.dilate(line.to_mask(0, top, columns, bottom - top), np.ones((3, 3), np.uint8))
        band = cv2.resize(band, (width, bottom - top), interpolation=cv2.INTER_NEAREST)
        near, depth, left = (np.ascontiguousarray(image[top:bottom]) for image in (trace, darkness, mask))
        plain = length > (RULING.certain_vertical_length if upright else RULING.certain_horizontal_length) * shortest
        if plain or from_side_to_side or _is_steady(near, band):
            _erase_line(left, near, depth, band)
            mask[top:bottom] = left


def _cell_coverage(transposed: np.ndarray, cell: int) -> np.ndarray:
    """Return how much of each cell the trace covers, from 0 to 255, with shape (rows, cells).

    The trace is passed transposed, because whole rows add up many times faster than short runs within a row.
    """
    thick = np.empty((len(transposed) + -len(transposed) % cell, transposed.shape[1]), np.uint8)
    thick[len(transposed) :] = cv2.dilate(transposed, np.ones((1, 3), np.uint8), thick[: len(transposed)])[-1]
    sums = np.add.reduce(thick.reshape(-1, cell, thick.shape[1]), 1, np.min_scalar_type(cell))
    return cv2.convertScaleAbs(cv2.transpose(sums), alpha=255 / cell)


def _line_cells(coverage: np.ndarray, cell: int, window: float) -> list[Spans]:
    """Return each stretch where the trace runs almost unbroken with paper on at least one side, in cell columns."""
    half, aside = RULING.window_cells // 2, max(5, round(window / 20))
    rise = int(RULING.max_slope * cell * half) + 1
    # In most rows even the best cells within reach do not add up to a line, so those rows are skipped.
    best = cv2.blur(cv2.dilate(coverage, np.ones((2 * rise + 1, 1), np.uint8)), (RULING.window_cells, 1))
    rows = np.flatnonzero(best.max(1) >= RULING.min_coverage * 255 - 1) + aside + rise
    if not len(rows):
        return []
    wide = cv2.copyMakeBorder(coverage, rise + aside, rise + aside, half, half, cv2.BORDER_CONSTANT)
    found, stride = np.zeros_like(wide), wide.shape[1]
    near = {dy: np.append(wide[rows + dy], np.zeros(RULING.window_cells, np.uint16)) for dy in range(-rise, rise + 1)}
    for climb in np.linspace(-rise, rise, 2 * min(rise, round(rise / 1.5) + 1) + 1):
        steps = [round(climb * (dx - half) / half) for dx in range(RULING.window_cells)]
        total = np.zeros(len(rows) * stride, np.uint16)
        for dx, dy in enumerate(steps):
            total += near[dy][dx : dx + len(total)]
        ys, xs = np.divmod(np.flatnonzero(total > int(RULING.min_coverage * 255 * RULING.window_cells)), stride)
        starts = (rows[ys] * stride + xs)[xs < coverage.shape[1]]
        paths = np.add.outer(np.array(steps) * stride + np.arange(RULING.window_cells), starts)
        above, below = (wide.take(paths + way * aside * stride).sum(0, np.uint16) for way in (-1, 1))
        found.ravel()[paths[:, np.minimum(above, below) < RULING.max_side_coverage * 255 * RULING.window_cells]] = 1
    on_line = Spans.from_mask(found[rise + aside : -rise - aside, half:-half])
    return [on_line[part] for part in indices_by_label(on_line.label_components())]


def _column_sums(mask: np.ndarray) -> np.ndarray:
    return np.asarray(cv2.reduce(mask, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[0])


def _is_steady(trace: np.ndarray, band: np.ndarray) -> bool:
    """Return whether a short line keeps its course. The feet of joined letters line up too, but they waver."""
    inked = trace & band
    columns = np.flatnonzero(band.any(0))
    beyond = _column_sums(trace & cv2.dilate(band, np.ones((7, 1), np.uint8)))[columns]
    thickness = _column_sums(inked)[columns]
    free = (thickness > 0) & (beyond == thickness)
    if free.mean() < RULING.min_free_share:
        return False
    middles = (np.arange(len(band)) @ inked[:, columns[free]]) / thickness[free]
    course = np.polynomial.Polynomial.fit(columns[free], middles, 5)
    steady = np.percentile(np.abs(middles - course(columns[free])), 80) < RULING.max_waver
    return bool(free.mean() > (RULING.steady_free_share if steady else RULING.wavering_free_share))


def _erase_line(mask: np.ndarray, trace: np.ndarray, darkness: np.ndarray, band: np.ndarray) -> None:
    """Erase from `mask` the columns of `band` where the ink is no thicker and no darker than the line itself."""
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
    darkest = level + np.clip(4 * (level - np.percentile(depth[present], 15)), *RULING.stroke_darkness_margin_range)
    darkest = min(RULING.stroke_darkness_ratio * level + RULING.stroke_darkness_offset, darkest)
    mask[(band > crossing) & on_course & (darkness <= darkest)] = 0
