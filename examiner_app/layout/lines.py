"""Lines of writing on a level page: ridges in the blurred ink, which may slope and bend."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..arrays import order_of
from .ink import reduced

STEP = 4
"""Ridges are sought on a page reduced so many times. The lengths below are in body heights."""
SMEAR = 2.0, 0.5
"""Along the line and across it."""
BARE, FAINT_CREST, STRONG_CREST = 0.5, 0.2, 0.33
"""The density of bare paper. Then shares of the high crests: all of a ridge passes one, and its top the other."""
SHORTEST_RIDGE, TAIL = 2.5, 5
MOST_OVERLAP, MOST_STEP, MOST_SLOPE, SLOPING_FOR, BY_THE_GAP = 3, 1.15, 0.03, 20, 0.02
"""A ridge continues a line if it starts after the line's end and about level with its tail."""
FAINT_SPUR, FAINT_SPUR_REACH, SPUR_REACH = 0.55, 2.2, 1.2
BODY, LETTER, PART_OF_A_LETTER, RIVAL = 0.4, 0.16, 0.09, 0.5
"""A line's body, two areas of it, and the share of a mark's own line's pull from which the smaller is enough."""


@dataclass(frozen=True, eq=False)
class LinePixels:
    x: np.ndarray
    y: np.ndarray
    """The line's ink pixels."""
    marks: np.ndarray
    """For each pixel, the connected mark that it belongs to."""
    rise: np.ndarray
    """For each pixel, how far above the middle of the line it lies."""

    def within(self, mask: np.ndarray) -> "LinePixels":
        kept = mask[self.y, self.x] > 0
        return self if kept.all() else LinePixels(self.x[kept], self.y[kept], self.marks[kept], self.rise[kept])

    @cached_property
    def edges(self) -> "LinePixels":
        """The first and last pixel of each stroke in each row, mark by mark. They bound the ink, and are far fewer."""
        parts = (np.abs(np.diff(self.x, prepend=-2, append=-2)) != 1) | (np.diff(self.marks, prepend=0, append=0) != 0)
        ends = np.flatnonzero(parts[1:] | parts[:-1])
        ends = ends[order_of(self.marks[ends])]
        return LinePixels(self.x[ends].astype(float), self.y[ends], self.marks[ends], self.rise[ends])

    @cached_property
    def areas(self) -> np.ndarray:
        """For each mark's number, its pixels in this line."""
        return np.bincount(self.marks)


def find_lines(mask: np.ndarray, size: float) -> list[LinePixels]:
    """From top to bottom. A mark goes whole to one line, unless it runs through the bodies of several."""
    inked = np.flatnonzero(mask.view(bool))
    ys, xs = np.divmod(inked.astype(np.int32), np.int32(mask.shape[1]))
    density = _density(mask, size / STEP)
    tracks = _without_spurs(_join(_ridges(density, size / STEP), size / STEP), density, size / STEP)
    if not tracks:
        return []
    shape = (-(-mask.shape[0] // STEP), -(-mask.shape[1] // STEP))
    middles = np.array([np.interp(np.arange(shape[1]), *track.T) for track in tracks])
    middles, columns = (middles.astype(np.float32) + 0.5) * STEP - 0.5, xs // STEP
    nearest = _nearest_track(tracks, shape).take(ys // STEP * shape[1] + columns)
    count, labels = cv2.connectedComponents(mask)
    marks = labels.ravel()[inked]
    distance = np.abs(ys.astype(np.float32) - middles.take(nearest * shape[1] + columns)) / np.float32(size)
    owner = _owners(marks, nearest, distance, size, count)
    order = order_of(owner)
    lines = []
    for part in np.split(order, np.flatnonzero(np.diff(owner[order])) + 1):
        x, y = xs[part].astype(int), ys[part].astype(int)
        lines.append(LinePixels(x, y, marks[part], middles[owner[part[0]]][columns[part]] - y))
    return lines


def _density(mask: np.ndarray, unit: float) -> np.ndarray:
    """Stroke crossings, smeared along the line, on the reduced page. There the body height is `unit`."""
    edges = cv2.compare(mask[:, 1:], mask[:, :-1], cv2.CMP_NE) if mask.shape[1] > 1 else mask
    along, across = np.multiply(SMEAR, unit)
    small = reduced(edges, STEP).astype(np.float32)
    return cv2.GaussianBlur(small, (0, 0), along, sigmaY=across, borderType=cv2.BORDER_CONSTANT)


def _ridges(blurred: np.ndarray, unit: float) -> list[np.ndarray]:
    """Runs of x and y, one point a column, where the ink is densest from top to bottom."""
    crest = (blurred >= cv2.dilate(blurred, np.ones((int(2 * unit) | 1, 1), np.uint8))) & (blurred > BARE)
    if not crest.any():
        return []
    crest &= blurred > FAINT_CREST * np.percentile(blurred[crest], 80)
    _, labels = cv2.connectedComponents(crest.view(np.uint8))
    xs, ys = np.nonzero(crest.T)
    order = np.argsort(labels[ys, xs], kind="stable")
    runs = np.split(np.stack([xs, ys], 1)[order], np.flatnonzero(np.diff(labels[ys, xs][order])) + 1)
    strong = STRONG_CREST * np.percentile(blurred[crest], 80)
    return [
        run.astype(float)
        for run in runs
        if len(run) >= min(SHORTEST_RIDGE * unit, crest.shape[1] / 2) and blurred[run[:, 1], run[:, 0]].max() > strong
    ]


def _join(runs: list[np.ndarray], unit: float) -> list[np.ndarray]:
    """Chain the runs that continue one another, and order the chains from the top."""
    tracks: list[np.ndarray] = []
    tail = max(2, int(TAIL * unit))
    ends = np.zeros((len(runs), 2))
    for run in sorted(runs, key=lambda run: run[0, 0]):
        gap = run[0, 0] - ends[: len(tracks), 0]
        step = np.abs(np.median(run[:tail, 1]) - ends[: len(tracks), 1])
        fits = (gap > -MOST_OVERLAP * unit) & (
            step < MOST_STEP * unit + MOST_SLOPE * np.clip(gap, 0, SLOPING_FOR * unit)
        )
        if fits.any():
            index = int(np.where(fits, step + BY_THE_GAP * gap, np.inf).argmin())
            tracks[index] = np.concatenate([tracks[index], run[run[:, 0] > ends[index, 0]]])
        else:
            index = len(tracks)
            tracks.append(run)
        ends[index] = tracks[index][-1, 0], np.median(tracks[index][-tail:, 1])
    return sorted(tracks, key=lambda track: float(np.median(track[:, 1])))


def _without_spurs(tracks: list[np.ndarray], density: np.ndarray, unit: float) -> list[np.ndarray]:
    """Drop the short ridges that loops and bars make just above or below a real line."""
    spans = np.array([[t[0, 0], t[-1, 0], t[:, 1].min(), t[:, 1].max()] for t in tracks]).reshape(-1, 4)
    lengths = spans[:, 1] - spans[:, 0]
    usual = np.median(density[tuple(np.concatenate(tracks).astype(int).T[::-1])]) if tracks else 0
    kept = []
    for track, length in zip(tracks, lengths, strict=True):
        x, y = np.median(track, axis=0)
        faint = density[track[:, 1].astype(int), track[:, 0].astype(int)].max() < FAINT_SPUR * usual
        reach = (FAINT_SPUR_REACH if faint else SPUR_REACH) * unit
        near = (lengths > length) & (spans[:, 0] < x) & (x < spans[:, 1])
        near &= (spans[:, 2] - reach < y) & (y < spans[:, 3] + reach)
        if all(abs(np.interp(x, *tracks[other].T) - y) > reach for other in np.flatnonzero(near)):
            kept.append(track)
    return kept


def _nearest_track(tracks: list[np.ndarray], shape: tuple[int, int]) -> np.ndarray:
    drawn = np.zeros(shape, np.int32)
    for number, track in enumerate(tracks, 1):
        columns = np.arange(int(track[0, 0]), int(track[-1, 0]) + 1)
        drawn[np.round(np.interp(columns, *track.T)).astype(int), columns] = number
    _, seeds = cv2.distanceTransformWithLabels(
        (drawn == 0).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    track_of = np.zeros(seeds.max() + 1, np.int32)
    track_of[seeds[drawn > 0]] = drawn[drawn > 0] - 1
    return np.asarray(track_of[seeds])


def _owners(marks: np.ndarray, nearest: np.ndarray, distance: np.ndarray, size: float, count: int) -> np.ndarray:
    """The line of each pixel."""
    tracks = int(nearest.max()) + 1
    keys = marks.astype(np.int64) * tracks + nearest
    starts = np.flatnonzero(np.diff(keys, prepend=-1))  # a row of one stroke shares a key
    pairs, pair_of = np.unique(keys[starts], return_inverse=True)
    pair_of = np.repeat(pair_of, np.diff(starts, append=len(keys)))
    pull = np.bincount(pair_of, np.exp(-2 * distance**2) + 1e-4)
    in_body = np.bincount(pair_of, distance < BODY)
    main, strongest = np.zeros(count, int), np.zeros(count)
    order = np.argsort(pull)
    main[pairs[order] // tracks], strongest[pairs[order] // tracks] = pairs[order] % tracks, pull[order]
    # A share of a mark stays with another line only if it is a letter's worth of that line's body.
    own_share = in_body > np.where(pull > RIVAL * strongest[pairs // tracks], PART_OF_A_LETTER, LETTER) * size**2
    return np.where(own_share[pair_of], nearest, main[marks])
