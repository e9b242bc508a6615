"""Decides which gaps in a line separate words.

A logistic regression judges each gap against the writer's own spacing. Where it is uncertain, a small network also
looks at the letters on either side.
"""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from statistics import median

import numpy as np

from ..models.files import ModelError
from .components import GroupedLine, group_indices
from .geometry import resize_image
from .pen import STANDARD_SIZE
from .small_networks import run_small_network
from .tiles import TILE_HEIGHT, TILE_WIDTH

GAP_NETWORK = "gaps.onnx"
GAP_WEIGHTS_FILE = "gap-weights.json"
UNCERTAIN_LOG_ODDS = 4.0
"""A gap whose log odds are nearer to 0 than this is also shown to the gap network."""


@dataclass(frozen=True)
class GapParameters:
    """Settings of the features that tell gaps between words from gaps within words.

    If a setting changes, the regression and the network that classify gaps must be trained again. A *root width* is the
    square root of a gap's width, where the width is a multiple of the writing size (about a small letter's height).
    """

    tile_gap_margin: int = 2
    """The pixels of paper that the network sees on each side of a gap, however wide the gap is."""
    bands: int = 17
    """The number of horizontal bands in which the facing edges of two groups are compared."""
    bands_per_size: int = 5
    """The number of those bands in one writing size."""
    max_gap_width: float = 3.0
    """Gap widths are capped at this many writing sizes, because a wider gap gives no more information."""
    max_letter_height: float = 2.0
    """Letter heights are capped at this many writing sizes, for the same reason."""
    min_punctuation_area: float = 0.012
    """A mark in a gap with less area than this, in squared writing sizes, is dust and not punctuation."""
    full_stop_height: float = -0.25
    """Punctuation centred below this height is a full stop or comma. It is in writing sizes from the line's centre."""
    prior_spacing: tuple[float, float, float] = (0.92, 0.55, 1.25)
    """A typical writer's threshold between gaps, mean narrow gap and mean wide gap, as root widths."""
    prior_weight: int = 5
    """The typical spacing counts as much as this many of the writer's own gaps, which steadies short texts."""
    trust_range: tuple[float, float] = (0.7, 1.1)
    """Trust in the writer's own spacing rises from 0 to 1 as the widest gap's root width crosses this range.

    If even the widest gap is narrow, there may be no gap between words to learn from.
    """
    min_contrast: float = 0.1
    """The least difference between the mean wide and narrow root widths. A feature is divided by that difference."""
    virtual_gap_width: float = 0.4
    """The root width of the narrow gaps that are added for writers who join every letter and so leave none."""
    virtual_gap_interval: float = 5
    """One such gap is added for each stretch of writing that is this many writing sizes long."""


GAPS = GapParameters()
_BAND_DISTANCES = np.subtract.outer(np.arange(GAPS.bands), np.arange(GAPS.bands)) / GAPS.bands_per_size


@cache
def gap_weights() -> np.ndarray:
    """Return the regression weights that turn a row of gap features into the log odds of a word boundary.

    `examiner-train gaps` fits them, and they are stored among the program's resources.
    """
    try:
        return np.array(json.loads((files("examiner_resources") / GAP_WEIGHTS_FILE).read_bytes())["weights"], float)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"The program's file {GAP_WEIGHTS_FILE} is missing or damaged. Reinstall Examiner.") from error


def gap_log_odds(lines: list[GroupedLine], size: float, *, use_gap_network: bool) -> list[np.ndarray]:
    """Return, for each line, the log odds that each gap between neighbouring pieces of ink separates two words."""
    log_odds = [features @ gap_weights() for features in gap_features(lines, size)]
    for line, own in zip(lines, log_odds, strict=True) if use_gap_network else ():
        if len(uncertain := np.flatnonzero(np.abs(own) < UNCERTAIN_LOG_ODDS)):
            tiles = gap_tiles(line, size, uncertain)
            own[uncertain] += [run_small_network(GAP_NETWORK, tile[None]).item() for tile in tiles]
    return log_odds


def gap_tiles(part: GroupedLine, size: float, gaps: np.ndarray) -> np.ndarray:
    """Return an image of each selected gap in a line, as input for the network that finds word boundaries.

    `gaps` holds indices, where gap i follows `part.groups[i]`, and `size` is the writing size in pixels. The result is
    uint8 with shape (gaps, rows, columns). Each image shows the writing on both sides with its slant removed. The gap
    is at the centre and is redrawn at a small fixed width.
    """
    line, factor = part.line, STANDARD_SIZE / size
    spans, x = line.spans.pixels()
    along, margin = x - (part.slant * line.rise)[spans], TILE_WIDTH / 2 / factor
    left, rows = along.min() - margin, round(TILE_HEIGHT / factor)
    drawn = np.zeros((rows + 2, int(along.max() + margin - left) + 2), np.uint8)
    drawn[np.clip(rows / 2 + 1 - line.rise, 0, rows + 1).astype(int)[spans], (along - left).astype(int)] = 255
    strip, matrix = resize_image(drawn[1:-1], factor, TILE_HEIGHT / rows)
    sides = np.array([(part.groups[gap].end, part.groups[gap + 1].start) for gap in gaps])
    ends, starts = np.rint((sides - left) * matrix[0, 0]).astype(int).T
    offsets = np.arange(TILE_WIDTH // 2) - GAPS.tile_gap_margin
    columns = np.hstack([ends[:, None] - offsets[::-1], starts[:, None] + offsets])
    return np.ascontiguousarray(strip.take(columns, 1, mode="clip").swapaxes(0, 1))


def gap_features(lines: list[GroupedLine], size: float) -> list[np.ndarray]:
    """Measure each gap between neighbouring pieces of ink, to tell whether it separates two words.

    Return an array of shape (gaps, 15) for each line.
    """
    measured = [_gap_measurements(line, size) for line in lines]
    widths = [np.sqrt(np.minimum(rows[:, :2].mean(1), GAPS.max_gap_width)) for rows in measured]
    written = sum(group.end - group.start for line in lines for group in line.groups) / size
    joins = np.full(int(written / GAPS.virtual_gap_interval), GAPS.virtual_gap_width)
    split, narrow, wide = _writer_spacing(np.concatenate([joins, *widths]))
    features = []
    for line, rows, width in zip(lines, measured, widths, strict=True):
        lengths = np.log(np.array([group.end - group.start for group in line.groups]) / size + 0.5)
        padded = np.concatenate([[wide], width, [wide]])
        ones = np.ones(len(width))
        columns = [
            ones,
            *np.sqrt(np.minimum(rows[:, :2], GAPS.max_gap_width)).T,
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


def _writer_spacing(widths: np.ndarray) -> tuple[float, float, float]:
    """Return the root width that best separates narrow from wide gaps (Otsu's method), and the mean of each kind.

    With few gaps, the result stays near the typical spacing.
    """
    usual, values = np.array(GAPS.prior_spacing), np.sort(widths)
    if len(values) >= GAPS.prior_weight - 1:
        below = np.arange(1, len(values))
        low = np.cumsum(values)[:-1] / below
        high = (values.sum() - low * below) / below[::-1]
        best = int((below * below[::-1] * (high - low) ** 2).argmax())
        own = np.array([(low[best] + high[best]) / 2, low[best], high[best]])
        trust = np.interp(values[-1], GAPS.trust_range, (0, 1))
        usual += (own - usual) * trust * len(values) / (len(values) + GAPS.prior_weight)
    return float(usual[0]), float(usual[1]), float(max(usual[2], usual[1] + GAPS.min_contrast))


def _gap_measurements(part: GroupedLine, size: float) -> np.ndarray:
    """Return an array of shape (gaps, 6), with lengths in writing sizes.

    Its columns are the horizontal width, the shortest distance, whether the gap holds low punctuation, whether it holds
    higher punctuation, and the heights of the groups before and after it.
    """
    line, groups = part.line, part.groups
    rows = (line.rise * (GAPS.bands_per_size / size) + GAPS.bands / 2).clip(0, GAPS.bands - 1).astype(int)
    # The extra last row collects the components that belong to no group.
    left, right = np.full((len(groups) + 1, GAPS.bands), np.inf), np.full((len(groups) + 1, GAPS.bands), -np.inf)
    cells = group_indices(line, [group.components for group in groups])[line.components].astype(int) * GAPS.bands + rows
    np.minimum.at(left.reshape(-1), cells, line.spans.start.astype(float))
    np.maximum.at(right.reshape(-1), cells, line.spans.stop - 1.0)
    across = np.maximum(left[1:-1, :, None] - right[:-2, None, :], 0) / size
    shortest = np.sqrt((across**2 + _BAND_DISTANCES**2).min((1, 2)))
    starts, ends, tops = np.array([(group.start, group.end, group.high) for group in groups]).T
    tops = np.minimum(tops, GAPS.max_letter_height)
    large = (line.areas > GAPS.min_punctuation_area * size**2).tolist()
    components = [component for component in part.small_marks if large[component.components[0]]]
    middles = np.array([(component.start + component.end) / 2 for component in components])[:, None]
    is_low = np.array([(component.low + component.high) / 2 < GAPS.full_stop_height for component in components], bool)
    inside = (ends[:-1] < middles) & (middles < starts[1:])
    low, high = inside[is_low].any(0), inside[~is_low].any(0)
    return np.array([(starts[1:] - ends[:-1]) / size, shortest, low, high, tops[:-1], tops[1:]]).T
