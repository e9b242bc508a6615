"""Finds the text lines on a deskewed page as ridges in the blurred ink. A line may slope and bend."""

from dataclasses import dataclass
from functools import cached_property
from statistics import median

import cv2
import numpy as np

from ..arrays import indices_by_label
from .spans import Spans


@dataclass(frozen=True)
class LineParameters:
    """Thresholds for finding text lines. Lengths are in x-heights unless another unit is given.

    A *ridge* is a chain of points at which the blurred ink is densest from top to bottom. A *track* is a chain of
    ridges that follows one line. A *spur* is a false ridge that loops or bars make beside a line.
    """

    downsampling: int = 4
    """Ridges are found on a page that is reduced by this factor, for speed."""
    blur: tuple[float, float] = (2.0, 0.5)
    """The Gaussian's standard deviation along and across the line. It merges letters but keeps lines apart."""
    min_blur_cells: int = 4
    """A blur over this many cells hides their width, so a longer blur is computed on wider cells, for speed."""
    blank_density: float = 0.5
    """A density up to this, on a scale of 255, is blank paper."""
    weak_ridge_share: float = 0.2
    """Every point of a ridge exceeds this share of the page's high ridge density (its 80th percentile)."""
    strong_ridge_share: float = 0.33
    """The densest point of a ridge also exceeds this share."""
    min_ridge_length: float = 2.5
    """A shorter ridge is ignored, unless it spans half the page."""
    end_length: float = 5
    """The height of the end of a ridge or track is its median over this length."""
    max_overlap: float = 3
    """A ridge continues a track only if it starts no more than this far before the track's end."""
    max_step: float = 1.15
    """A ridge continues a track only if their heights differ by less than this, plus an allowance for slope."""
    max_slope: float = 0.03
    """The allowance for slope, as a share of the gap between the track and the ridge."""
    max_sloping_gap: float = 20
    """The allowance stops growing at this gap, so that a distant ridge cannot join the next line."""
    gap_cost: float = 0.02
    """The weight of the gap against the difference in height, when a ridge could continue several tracks."""
    spur_distance: float = 1.2
    """A track this close above or below a longer one is a spur."""
    faint_spur_share: float = 0.55
    """A track is faint if it stays below this share of the median density of all tracks."""
    faint_spur_distance: float = 2.2
    """A faint track is a spur up to this greater distance."""
    core_half_height: float = 0.4
    """The core of a line reaches this far above and below its track."""
    min_split_area: float = 0.16
    """A component is split if a second line's core holds this much of it: about a letter, in squared x-heights."""
    min_rival_split_area: float = 0.09
    """This smaller area is enough if the second line is a rival for the whole component."""
    rival_share: float = 0.5
    """A line is a rival if its attraction for the component exceeds this share of the strongest line's."""


LINES = LineParameters()


@dataclass(frozen=True, eq=False)
class LineInk:
    """The ink of one text line."""

    spans: Spans
    components: np.ndarray
    """For each span, the number of its connected component. Each line numbers its own components from 0."""
    rise: np.ndarray
    """For each span, its height above the centre of the line, in pixels."""

    def within(self, mask: np.ndarray) -> "LineInk":
        """Return the part of the line that lies in `mask`, which must contain each span wholly or not at all."""
        kept = mask[self.spans.y, self.spans.start] > 0
        return self if kept.all() else LineInk(self.spans[kept], self.components[kept], self.rise[kept])

    def mirrored(self, width: int) -> "LineInk":
        """Return the line flipped from left to right on a page that is `width` pixels wide."""
        spans, order = self.spans.mirrored(width)
        return LineInk(spans, self.components[order], self.rise[order])

    @cached_property
    def areas(self) -> np.ndarray:
        """The number of pixels that each component has in this line."""
        return np.bincount(self.components, self.spans.lengths)


def find_lines(ink: Spans, shape: tuple[int, ...], x_height: float) -> list[LineInk]:
    """Divide a page's ink into text lines, and return them from top to bottom.

    `shape` is the page's (rows, columns), and `x_height` is in pixels. Each connected component is assigned to a single
    line, unless it runs through the central bands of several lines, in which case it is split between them.
    """
    shape = (-(-shape[0] // LINES.downsampling), -(-shape[1] // LINES.downsampling))
    unit = x_height / LINES.downsampling
    density = _density(ink, shape, unit)
    tracks = _without_spurs(_join(_ridges(density, unit), unit), density, unit)
    if not tracks:
        return []
    middles = np.array([np.interp(np.arange(shape[1]), *track.T) for track in tracks])
    middles, columns = (middles + 0.5) * LINES.downsampling - 0.5, ink.middles // LINES.downsampling
    nearest, components = _nearest_track(tracks, ink.y // LINES.downsampling, columns, shape), ink.label_components()
    distance = np.abs(ink.y - middles[nearest, columns]) / x_height
    owner = _assign_to_lines(components, nearest, distance, ink.lengths / x_height**2)
    rise = middles[owner, columns] - ink.y
    return [LineInk(ink[part], _renumbered(components[part]), rise[part]) for part in indices_by_label(owner)]


def _renumbered(components: np.ndarray) -> np.ndarray:
    components = components - components.min()
    return np.asarray((np.cumsum(np.bincount(components) > 0) - 1)[components])


def _density(ink: Spans, shape: tuple[int, int], unit: float) -> np.ndarray:
    """Return the blurred density of stroke edges on the reduced page, where the x-height is `unit` cells."""
    along, across = np.multiply(LINES.blur, unit)
    wide = max(1, int(along / LINES.min_blur_cells))
    rows, columns = shape[0], shape[1] // wide + 1
    step = LINES.downsampling
    cells = np.concatenate([ink.y // step * columns + (x - 1).clip(0) // (step * wide) for x in (ink.start, ink.stop)])
    edges = np.bincount(cells, None, rows * columns).reshape(rows, columns).astype(np.float32) * (255 / step**2 / wide)
    smeared = cv2.GaussianBlur(edges, (0, 0), along / wide, sigmaY=across, borderType=cv2.BORDER_CONSTANT)
    return cv2.resize(smeared, None, fx=wide, fy=1)[:, : shape[1]]


def _ridges(blurred: np.ndarray, unit: float) -> list[np.ndarray]:
    """Return each ridge as an array of x and y, with one point for each column."""
    crest = blurred >= cv2.dilate(blurred, np.ones((int(2 * unit) | 1, 1), np.uint8))
    crest &= blurred > LINES.blank_density
    if not crest.any():
        return []
    crest &= blurred > LINES.weak_ridge_share * np.percentile(blurred[crest], 80)
    spans = Spans.from_mask(crest.view(np.uint8))
    own, xs = spans.pixels()
    order = np.lexsort((xs, labels := spans.label_components()[own]))
    ridges = np.split(np.stack([xs, spans.y[own]], 1)[order], np.flatnonzero(np.diff(labels[order])) + 1)
    strong = LINES.strong_ridge_share * np.percentile(blurred[crest], 80)
    return [
        ridge.astype(float)
        for ridge in ridges
        if len(ridge) >= min(LINES.min_ridge_length * unit, crest.shape[1] / 2)
        and blurred[ridge[:, 1], ridge[:, 0]].max() > strong
    ]


def _join(ridges: list[np.ndarray], unit: float) -> list[np.ndarray]:
    """Chain the ridges that continue one another into tracks, and order the tracks from the top."""
    tracks: list[np.ndarray] = []
    tail = max(2, int(LINES.end_length * unit))
    ends = np.zeros((len(ridges), 2))
    for ridge in sorted(ridges, key=lambda ridge: ridge[0, 0]):
        gap = ridge[0, 0] - ends[: len(tracks), 0]
        step = np.abs(median(ridge[:tail, 1].tolist()) - ends[: len(tracks), 1])
        max_step = LINES.max_step * unit + LINES.max_slope * np.clip(gap, 0, LINES.max_sloping_gap * unit)
        fits = (gap > -LINES.max_overlap * unit) & (step < max_step)
        if fits.any():
            index = int(np.where(fits, step + LINES.gap_cost * gap, np.inf).argmin())
            tracks[index] = np.concatenate([tracks[index], ridge[ridge[:, 0] > ends[index, 0]]])
        else:
            index = len(tracks)
            tracks.append(ridge)
        ends[index] = tracks[index][-1, 0], median(tracks[index][-tail:, 1].tolist())
    return sorted(tracks, key=lambda track: median(track[:, 1].tolist()))


def _without_spurs(tracks: list[np.ndarray], density: np.ndarray, unit: float) -> list[np.ndarray]:
    """Drop the short tracks that loops and bars make just above or below a real line."""
    spans = np.array([[t[0, 0], t[-1, 0], t[:, 1].min(), t[:, 1].max()] for t in tracks]).reshape(-1, 4)
    lengths = spans[:, 1] - spans[:, 0]
    usual = np.median(density[tuple(np.concatenate(tracks).astype(int).T[::-1])]) if tracks else 0
    kept = []
    for track, length in zip(tracks, lengths, strict=True):
        x, y = map(median, track.T.tolist())
        faint = density[track[:, 1].astype(int), track[:, 0].astype(int)].max() < LINES.faint_spur_share * usual
        reach = (LINES.faint_spur_distance if faint else LINES.spur_distance) * unit
        near = (lengths > length) & (spans[:, 0] < x) & (x < spans[:, 1])
        near &= (spans[:, 2] - reach < y) & (y < spans[:, 3] + reach)
        if all(abs(np.interp(x, *tracks[other].T) - y) > reach for other in np.flatnonzero(near)):
            kept.append(track)
    return kept


def _nearest_track(tracks: list[np.ndarray], ys: np.ndarray, xs: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Return the index of the track that is nearest to each of the cells (`ys`, `xs`)."""
    drawn, paper = np.zeros(shape, np.int32), np.ones(shape, np.uint8)
    for number, track in enumerate(tracks):
        columns = np.arange(int(track[0, 0]), int(track[-1, 0]) + 1)
        rows = np.round(np.interp(columns, *track.T)).astype(int)
        drawn[rows, columns], paper[rows, columns] = number, 0
    _, seeds = cv2.distanceTransformWithLabels(paper, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    return np.asarray(drawn[paper == 0][seeds[ys, xs] - 1])


def _assign_to_lines(
    components: np.ndarray, nearest: np.ndarray, distance: np.ndarray, areas: np.ndarray
) -> np.ndarray:
    """Return the index of the line to which each span belongs."""
    tracks, count = int(nearest.max()) + 1, int(components.max()) + 1
    pairs, pair_of = np.unique(components * tracks + nearest, return_inverse=True)
    pull = np.bincount(pair_of, areas * (np.exp(-2 * distance**2) + 1e-4))
    in_core = np.bincount(pair_of, areas * (distance < LINES.core_half_height))
    main, strongest = np.zeros(count, int), np.zeros(count)
    order = np.argsort(pull)
    main[pairs[order] // tracks], strongest[pairs[order] // tracks] = pairs[order] % tracks, pull[order]
    # Part of a component goes to another line only if about a letter's worth of it lies in that line's core.
    is_rival = pull > LINES.rival_share * strongest[pairs // tracks]
    own_share = in_core > np.where(is_rival, LINES.min_rival_split_area, LINES.min_split_area)
    return np.where(own_share[pair_of], nearest, main[components])
