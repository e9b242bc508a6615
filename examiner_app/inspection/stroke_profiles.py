"""Measures the ink of a page in profiles across its strokes, for pieces of writing about one letter wide.

Only the middle of each stroke is measured, so ruling and the paper's colour hardly count.
"""

from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

import cv2
import numpy as np

from ..layout.elements import PageLayout, Region, Word
from ..layout.geometry import scaling_matrix, transform_points, transform_scale
from ..scans.page import Page


class InkMeasure(IntEnum):
    """The properties of ink, such as colour and stroke width, that are measured for each letter-sized piece of writing.

    Each member is an index into a vector of measurements. `BLUENESS` and `PURPLENESS` are stored as they are, and the
    other measurements as their natural logarithms.
    """

    BLUENESS = 0
    """How much more red than blue light the ink absorbs, as a share of its optical density."""
    PURPLENESS = 1
    """How much more green than other light it absorbs, likewise."""
    DARKNESS = 2
    """The median optical density in the middle of the strokes."""
    LIGHT_PARTS = 3
    DARK_PARTS = 4
    """The same for the lighter and the darker parts of the strokes."""
    WIDTH = 5
    SHARPNESS = 6
    """The steepness of the strokes' edges."""
    FLATNESS = 7
    """How evenly the ink covers a stroke from side to side."""
    GRAIN = 8
    """The unevenness along the strokes."""


@dataclass(frozen=True)
class ProfileParameters:
    """Settings for sampling the strokes. Lengths are in stroke widths unless stated otherwise."""

    piece_width: float = 1.5
    """The width of a piece of writing, in writing sizes."""
    reach: float = 1.9
    """A profile runs this far to each side of the middle of the stroke."""
    side_samples: int = 7
    """The number of samples to each side."""
    max_end_darkness: float = 0.3
    """A profile is clear of other strokes if each side falls below this share of the darkness in its middle."""
    min_pen: float = 5.0
    """Strokes are taken to be at least this many pixels wide, because finer steps would show nothing new."""
    level_angle: float = 15
    """A stroke within this many degrees of the line's direction is not clear. It may be ruling or a striking out."""
    min_profiles: int = 8
    """A piece with fewer profiles than this, such as a dot, is not measured."""
    min_clear_share: float = 0.42
    """A piece with a smaller share of clear profiles is a blot or is struck out. Only its colour is measured."""
    stroke_share: float = 0.2
    """The least share of a piece that a stroke in another colour must make up."""
    black_level: float = 8
    """This is added to all brightness levels, out of 255, so that the noise of black ink has a finite density."""


PROFILES = ProfileParameters()
_MOST_SAMPLED = 32_000
_PAD = 3


@dataclass(frozen=True, eq=False)
class InkPieces:
    """The ink measurements of a page, with one for each letter-sized piece of writing, in reading order."""

    lines: np.ndarray
    """(pieces,): the number of each piece's line."""
    bounds: np.ndarray
    """(pieces, 4): the left, top, right and bottom on the original page."""
    lengths: np.ndarray
    """(pieces,): the length of the strokes, in writing sizes."""
    measures: np.ndarray
    """(pieces, measures): each `InkMeasure`. All but the colours are NaN for a blot."""
    hue_ranges: np.ndarray
    """(pieces, 4): a low and a high quantile of the blueness and of the purpleness, which a single stroke can move."""
    colours: np.ndarray
    """(pieces, 2, 3): the RGB colour of the ink and of the paper."""


def measure_ink(page: Page, layout: PageLayout) -> InkPieces | None:
    """Measure the handwriting that the layout found on the page. Return None if there is none."""
    to_pixels = scaling_matrix(page.pixels.shape[1] / page.width, page.pixels.shape[0] / page.height)
    found, lines, sizes = [], list[int](), list[float]()
    for line, region, word in layout.numbered_words():
        points, normals, piece, count = _centre_line(word, region)
        matrix = to_pixels @ region.to_page
        middles = transform_points(matrix, points)
        level = np.abs(normals[:, 0]) < np.sin(np.radians(PROFILES.level_angle))
        found.append((middles, transform_points(matrix, points + normals) - middles, level, piece + len(lines)))
        lines += [line] * count
        sizes += [region.size] * count
    if not found:
        return None
    middles, normals, level, owners = map(np.concatenate, zip(*found, strict=True))
    counts = np.bincount(owners, minlength=len(lines))
    if not (kept := counts >= PROFILES.min_profiles).any():
        return None
    used, main = kept[owners], layout.regions[0]
    middles, normals, owners = middles[used], normals[used], (np.cumsum(kept) - 1)[owners[used]]
    pen = max(main.pen * transform_scale(to_pixels @ main.to_page), PROFILES.min_pen)
    measured = _measures(page.pixels, middles, normals * (pen / np.hypot(*normals.T))[:, None], level[used], owners)
    (left, right), (top, bottom) = (_quantiles(axis, owners, 0, 1).T for axis in middles.T)
    bounds = np.column_stack([left - pen, top - pen, right + pen, bottom + pen]) / np.tile(to_pixels.diagonal()[:2], 2)
    bounds = bounds.clip(0, (page.width, page.height) * 2)
    return InkPieces(np.array(lines)[kept], bounds, (counts / sizes)[kept], *measured)


def _centre_line(word: Word, region: Region) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Return points along the middle of a word's strokes, the unit normal and the piece of each, and the pieces' count.

    The points are in the upright region. The pieces are numbered in reading order.
    """
    mask = cv2.copyMakeBorder(word.mask, _PAD, _PAD, _PAD, _PAD, cv2.BORDER_CONSTANT)
    smooth = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), max(1.0, 0.45 * region.pen))
    y, x = np.divmod(np.flatnonzero(word.mask.astype(bool)), word.mask.shape[1])
    at, row, flat = (y + _PAD) * mask.shape[1] + x + _PAD, mask.shape[1], smooth.ravel()
    right, left, below, above = flat[at + 1], flat[at - 1], flat[at + row], flat[at - row]
    xx, yy = right + left - 2 * flat[at], below + above - 2 * flat[at]
    xy = (flat[at + row + 1] + flat[at - row - 1] - flat[at + row - 1] - flat[at - row + 1]) / 4
    # Steger's line points: the strongest curvature is across the stroke, and its peak lies within this pixel.
    angle, curvature = np.arctan2(-2 * xy, yy - xx) / 2, np.hypot((xx - yy) / 2, xy) - (xx + yy) / 2
    normals = np.column_stack([np.cos(angle), np.sin(angle)])
    offsets = ((right - left) * normals[:, 0] + (below - above) * normals[:, 1]) / (2 * curvature + 1e-6)
    ridge = (np.abs(offsets) < 0.5) & (curvature > 1e-3)
    points = (np.column_stack([x, y]) + offsets[:, None] * normals)[ridge] + word.corner + 0.5
    width = word.mask.shape[1]
    count = max(1, round(width / (PROFILES.piece_width * region.size)))
    # A separate letter or digit stays in one piece.
    own, x = cv2.connectedComponents(word.mask)[1][y[ridge], x[ridge]], x[ridge]
    first, last = np.full(own.max(initial=0) + 1, width), np.zeros(own.max(initial=0) + 1, int)
    np.minimum.at(first, own, x)
    np.maximum.at(last, own, x)
    columns = np.where((last - first)[own] < 1.5 * width / count, (first + last)[own] / 2, x)
    piece = (columns * count / width).astype(int)
    return points, normals[ridge], count - 1 - piece if region.right_to_left else piece, count


def _sample(pixels: np.ndarray, middles: np.ndarray, directions: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Return the brightness at multiples of each direction from each middle, with shape (steps, points, 3)."""
    low = np.maximum(middles.min(0) - np.abs(directions).max() * steps.max() - 2, 0).astype(int)
    high = (middles.max(0) + np.abs(directions).max() * steps.max() + 3).astype(int)
    part = pixels[low[1] : high[1], low[0] : high[0]]
    if len(middles) > _MOST_SAMPLED or (max(part.shape[:2]) > _MOST_SAMPLED and len(middles) > 1):  # OpenCV's limits
        halves = np.s_[: len(middles) // 2], np.s_[len(middles) // 2 :]
        return np.concatenate([_sample(pixels, middles[half], directions[half], steps) for half in halves], 1)
    start = (middles - low - 0.5).astype(np.float32)
    x, y = (start[:, axis] + directions[:, axis].astype(np.float32) * steps[:, None] for axis in (0, 1))
    found = cv2.remap(part, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return (found if found.ndim == 3 else cv2.cvtColor(found, cv2.COLOR_GRAY2RGB)) + np.float32(PROFILES.black_level)


def _quantiles(values: np.ndarray, owners: np.ndarray, *shares: float) -> np.ndarray:
    """Return quantiles of the values of each owner, with shape (owners, shares), or (owners,) for one share."""
    counts, span = np.bincount(owners), float(np.ptp(values)) + 1
    ordered = np.sort(owners * span + (values - values.min())) - np.repeat(np.arange(len(counts)) * span, counts)
    places = (np.cumsum(counts) - counts)[:, None] + np.rint(np.outer(np.maximum(counts - 1, 0), shares)).astype(int)
    found = ordered[places.clip(0, len(ordered) - 1)] + values.min()
    return np.asarray(found[:, 0] if len(shares) == 1 else found)


def _medians(values: np.ndarray, owners: np.ndarray) -> np.ndarray:
    return np.column_stack([_quantiles(column, owners, 0.5) for column in values.T])


def _measures(
    pixels: np.ndarray, middles: np.ndarray, normals: np.ndarray, level: np.ndarray, owners: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the measures, hue ranges and colours of each piece. `normals` are one stroke width long."""
    side = PROFILES.side_samples
    across = _sample(pixels, middles, normals, np.linspace(-1, 1, 2 * side + 1, dtype=np.float32) * PROFILES.reach)
    along = _sample(pixels, middles, normals[:, ::-1] * (-1, 1), np.linspace(-0.7, 0.7, 5, dtype=np.float32))
    paper = _medians(np.maximum(across[0], across[-1]), owners).astype(np.float32)
    density = np.log(paper[owners] / across[side - side // 3 : side + side // 3 + 1].mean(0))
    hues = density @ np.array([[1, -1], [0, 2], [-1, -1]]) / np.maximum(density @ np.ones((3, 1)), 0.05)

    light = cv2.cvtColor(paper[None, owners], cv2.COLOR_RGB2GRAY)
    shapes, clear = _shapes(*(1 - cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) / light for each in (across, along)))
    clear &= ~level
    measurable = np.bincount(owners, clear) >= PROFILES.min_clear_share * np.bincount(owners)
    used = clear | ~measurable[owners]
    shapes, own = _without_direction(np.log(shapes[used]), normals[used]), owners[used]
    strokes = np.hstack([_quantiles(shapes[:, 0], own, 0.5, 0.15, 0.85), _medians(shapes[:, 1:], own)])
    strokes[~measurable] = np.nan
    colours = np.stack([_medians(across[side], owners), paper], 1) - PROFILES.black_level
    medians, shares = _medians(hues, owners), (PROFILES.stroke_share, 1 - PROFILES.stroke_share)
    hues[level] = medians[owners[level]]
    ranges = np.hstack([_quantiles(each, owners, *shares) for each in hues.T])
    return np.hstack([medians, strokes]), ranges, colours.round().clip(0, 255).astype(np.uint8)


def _shapes(across: np.ndarray, along: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each profile's density, width, sharpness, flatness and grain, and whether it is clear of other strokes.

    The arguments hold the share of the light that is absorbed, with shape (steps, points).
    """
    side = PROFILES.side_samples
    peak = across[side - 1 : side + 2].max(0).clip(0.02, 0.98)
    # Each side of a profile counts only up to its lightest point, beyond which another stroke may begin.
    sides = np.stack([across[side + 1 :], across[side - 1 :: -1]], 1).clip(0)
    for inner, outer in pairwise(sides):
        np.minimum(inner, outer, out=outer)
    shapes = [
        -np.log(1 - peak),
        (sides.sum((0, 1)) + across[side].clip(0.02)) / peak,
        (sides[:-1] - sides[1:]).max(0).mean(0) / peak + 0.02,
        sides[0].mean(0) / peak + 0.02,
        np.abs(np.diff(along, 2, axis=0)).mean(0) / peak + 0.01,
    ]
    return np.column_stack(shapes), sides[-1].max(0) < PROFILES.max_end_darkness * peak


def _without_direction(values: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Remove what the stroke's direction explains. Most people press harder on a downstroke, and a nib is not round."""
    angles = 2 * np.arctan2(normals[:, 1], normals[:, 0]).astype(np.float32)
    waves = np.column_stack([np.cos(angles), np.sin(angles), np.cos(2 * angles), np.sin(2 * angles)])
    waves -= waves.mean(0)
    return np.asarray(values - waves @ np.linalg.solve(waves.T @ waves + np.eye(4), waves.T @ values))
