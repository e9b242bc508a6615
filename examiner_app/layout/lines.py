"""Lines of writing on a level page: ridges in the blurred ink, which may slope and bend."""

from dataclasses import dataclass
from functools import cached_property
from statistics import median

import cv2
import numpy as np

from ..arrays import members_of
from .spans import Spans

STEP = 4
"""Ridges are sought on a page reduced so many times. The lengths below are in body heights."""
SMEAR = 2.0, 0.5
"""Along the line and across it."""
LEAST_SMEAR = 4
"""A smear over so many cells hides their width, so a longer one is made on wider cells."""
BARE, FAINT_CREST, STRONG_CREST = 0.5, 0.2, 0.33
"""The density of bare paper. Then shares of the high crests: all of a ridge passes one, and its top the other."""
SHORTEST_RIDGE, TAIL = 2.5, 5
MOST_OVERLAP, MOST_STEP, MOST_SLOPE, SLOPING_FOR, BY_THE_GAP = 3, 1.15, 0.03, 20, 0.02
"""A ridge continues a line if it starts after the line's end and about level with its tail."""
FAINT_SPUR, FAINT_SPUR_REACH, SPUR_REACH = 0.55, 2.2, 1.2
BODY, LETTER, PART_OF_A_LETTER, RIVAL = 0.4, 0.16, 0.09, 0.5
"""A line's body, two areas of it, and the share of a mark's own line's pull from which the smaller is enough."""


@dataclass(frozen=True, eq=False)
class LineInk:
    spans: Spans
    marks: np.ndarray
    """For each span, the connected mark that it belongs to. Each line numbers its own."""
    rise: np.ndarray
    """For each span, how far above the middle of the line it lies."""

    def within(self, mask: np.ndarray) -> "LineInk":
        """`mask` holds each span whole or not at all."""
        kept = mask[self.spans.y, self.spans.start] > 0
        return self if kept.all() else LineInk(self.spans[kept], self.marks[kept], self.rise[kept])

    def mirrored(self, width: int) -> "LineInk":
        spans, order = self.spans.mirrored(width)
        return LineInk(spans, self.marks[order], self.rise[order])

    @cached_property
    def areas(self) -> np.ndarray:
        """For each mark's number, its pixels in this line."""
        return np.bincount(self.marks, self.spans.lengths)


def find_lines(ink: Spans, shape: tuple[int, ...], size: float) -> list[LineInk]:
    """From top to bottom. A mark goes whole to one line, unless it runs through the bodies of several."""
    shape = (-(-shape[0] // STEP), -(-shape[1] // STEP))
    density = _density(ink, shape, size / STEP)
    tracks = _without_spurs(_join(_ridges(density, size / STEP), size / STEP), density, size / STEP)
    if not tracks:
        return []
    middles = np.array([np.interp(np.arange(shape[1]), *track.T) for track in tracks])
    middles, columns = (middles + 0.5) * STEP - 0.5, ink.middles // STEP
    nearest, marks = _nearest_track(tracks, ink.y // STEP, columns, shape), ink.marks()
    owner = _owners(marks, nearest, np.abs(ink.y - middles[nearest, columns]) / size, ink.lengths / size**2)
    rise = middles[owner, columns] - ink.y
    return [LineInk(ink[part], _renumbered(marks[part]), rise[part]) for part in members_of(owner)]


def _renumbered(marks: np.ndarray) -> np.ndarray:
    marks = marks - marks.min()
    return np.asarray((np.cumsum(np.bincount(marks) > 0) - 1)[marks])


def _density(ink: Spans, shape: tuple[int, int], unit: float) -> np.ndarray:
    """Stroke crossings, smeared along the line, on the reduced page. There the body height is `unit`."""
    along, across = np.multiply(SMEAR, unit)
    wide = max(1, int(along / LEAST_SMEAR))
    rows, columns = shape[0], shape[1] // wide + 1
    cells = np.concatenate([ink.y // STEP * columns + (x - 1).clip(0) // (STEP * wide) for x in (ink.start, ink.stop)])
    edges = np.bincount(cells, None, rows * columns).reshape(rows, columns).astype(np.float32) * (255 / STEP**2 / wide)
    smeared = cv2.GaussianBlur(edges, (0, 0), along / wide, sigmaY=across, borderType=cv2.BORDER_CONSTANT)
    return cv2.resize(smeared, None, fx=wide, fy=1)[:, : shape[1]]


def _ridges(blurred: np.ndarray, unit: float) -> list[np.ndarray]:
    """Runs of x and y, one point a column, where the ink is densest from top to bottom."""
    crest = (blurred >= cv2.dilate(blurred, np.ones((int(2 * unit) | 1, 1), np.uint8))) & (blurred > BARE)
    if not crest.any():
        return []
    crest &= blurred > FAINT_CREST * np.percentile(blurred[crest], 80)
    spans = Spans.of(crest.view(np.uint8))
    own, xs = spans.pixels()
    order = np.lexsort((xs, labels := spans.marks()[own]))
    runs = np.split(np.stack([xs, spans.y[own]], 1)[order], np.flatnonzero(np.diff(labels[order])) + 1)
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
        step = np.abs(median(run[:tail, 1].tolist()) - ends[: len(tracks), 1])
        fits = (gap > -MOST_OVERLAP * unit) & (
            step < MOST_STEP * unit + MOST_SLOPE * np.clip(gap, 0, SLOPING_FOR * unit)
        )
        if fits.any():
            index = int(np.where(fits, step + BY_THE_GAP * gap, np.inf).argmin())
            tracks[index] = np.concatenate([tracks[index], run[run[:, 0] > ends[index, 0]]])
        else:
            index = len(tracks)
            tracks.append(run)
        ends[index] = tracks[index][-1, 0], median(tracks[index][-tail:, 1].tolist())
    return sorted(tracks, key=lambda track: median(track[:, 1].tolist()))


def _without_spurs(tracks: list[np.ndarray], density: np.ndarray, unit: float) -> list[np.ndarray]:
    """Drop the short ridges that loops and bars make just above or below a real line."""
    spans = np.array([[t[0, 0], t[-1, 0], t[:, 1].min(), t[:, 1].max()] for t in tracks]).reshape(-1, 4)
    lengths = spans[:, 1] - spans[:, 0]
    usual = np.median(density[tuple(np.concatenate(tracks).astype(int).T[::-1])]) if tracks else 0
    kept = []
    for track, length in zip(tracks, lengths, strict=True):
        x, y = map(median, track.T.tolist())
        faint = density[track[:, 1].astype(int), track[:, 0].astype(int)].max() < FAINT_SPUR * usual
        reach = (FAINT_SPUR_REACH if faint else SPUR_REACH) * unit
        near = (lengths > length) & (spans[:, 0] < x) & (x < spans[:, 1])
        near &= (spans[:, 2] - reach < y) & (y < spans[:, 3] + reach)
        if all(abs(np.interp(x, *tracks[other].T) - y) > reach for other in np.flatnonzero(near)):
            kept.append(track)
    return kept


def _nearest_track(tracks: list[np.ndarray], ys: np.ndarray, xs: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """For each of these places."""
    drawn, paper = np.zeros(shape, np.int32), np.ones(shape, np.uint8)
    for number, track in enumerate(tracks):
        columns = np.arange(int(track[0, 0]), int(track[-1, 0]) + 1)
        rows = np.round(np.interp(columns, *track.T)).astype(int)
        drawn[rows, columns], paper[rows, columns] = number, 0
    _, seeds = cv2.distanceTransformWithLabels(paper, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    return np.asarray(drawn[paper == 0][seeds[ys, xs] - 1])


def _owners(marks: np.ndarray, nearest: np.ndarray, distance: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """The line of each span."""
    tracks, count = int(nearest.max()) + 1, int(marks.max()) + 1
    pairs, pair_of = np.unique(marks * tracks + nearest, return_inverse=True)
    pull = np.bincount(pair_of, areas * (np.exp(-2 * distance**2) + 1e-4))
    in_body = np.bincount(pair_of, areas * (distance < BODY))
    main, strongest = np.zeros(count, int), np.zeros(count)
    order = np.argsort(pull)
    main[pairs[order] // tracks], strongest[pairs[order] // tracks] = pairs[order] % tracks, pull[order]
    # A share of a mark stays with another line only if it is a letter's worth of that line's body.
    own_share = in_body > np.where(pull > RIVAL * strongest[pairs // tracks], PART_OF_A_LETTER, LETTER)
    return np.where(own_share[pair_of], nearest, main[marks])
