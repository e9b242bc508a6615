"""Runs the suitability network, which estimates the script of writing and how much copying has damaged it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .elements import PageLayout, Suitability
from .pen import normalize_size, normalize_stroke_width
from .small_networks import COLUMN_STRIDE, predict_columns
from .tiles import build_ribbon
from .words import WordInk

SUITABILITY_NETWORK = "suitability.onnx"


@dataclass(frozen=True)
class SuitabilityParameters:
    """Settings for estimating a page's script (such as Latin), image quality and reading direction."""

    max_tiles: int = 32
    """The most tiles of one page that are judged. More would not change the means."""
    sample_words: int = 14
    """This many words are enough to tell the direction of a script and whether a copy is good."""
    low_resolution_damage: float = 1.6
    """The network's ink has at least this damage, divided by the writing size in the original's pixels."""
    blur_damage: float = 0.5
    """It also has at least this damage, multiplied by the width of the strokes' edges in writing sizes."""
    right_to_left_scripts: tuple[str, ...] = ("Arabic", "Syriac")
    """The scripts that are always read from the right."""
    left_to_right_scripts: tuple[str, ...] = ("Latin", "Greek", "Cyrillic")
    """The scripts that are always read from the left."""
    ragged_edge_ratio: float = 3
    """Other writing is read from the right if its left margin is this many times as uneven as its right margin."""


SUITABILITY = SuitabilityParameters()


def predict_suitability(words: Sequence[np.ndarray]) -> Suitability:
    """Estimate the script and copy quality of word images that have the standard size and stroke width."""
    tiles = build_ribbon(words).tiles
    sample = np.linspace(0, len(tiles) - 1, min(len(tiles), SUITABILITY.max_tiles)).round().astype(int)
    return predict_tile_suitability(tiles[sample])


def predict_tile_suitability(tiles: np.ndarray) -> Suitability:
    """Estimate the script and copy quality of uint8 images of handwriting, with shape (tiles, rows, columns).

    The network's predictions are averaged over the columns, weighted by their ink.
    """
    columns = predict_columns(SUITABILITY_NETWORK, tiles)
    ink = tiles.sum(1, np.uint16).reshape(-1, COLUMN_STRIDE).sum(1) + 1e-6
    logits = columns[:, :-1]
    shares = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
    return Suitability(np.average(shares, 0, ink), float(np.average(np.clip(columns[:, -1], 0, 1), weights=ink)))


def predict_page_suitability(page: PageLayout, words: Sequence[np.ndarray]) -> Suitability:
    """Estimate a page's script (such as Latin) and image quality from images of its words.

    The images must be normalised to the networks' letter size and stroke width. The ink segmentation network draws
    smooth strokes even from a coarse or blurred scan, which hides the damage. For regions that it binarized, the
    estimated damage is therefore at least what the scan's resolution and blur imply.
    """
    judged = predict_suitability(words)
    bounds = [
        max(SUITABILITY.low_resolution_damage, SUITABILITY.blur_damage * region.blur) / region.size_on_page
        for region in page.regions
        if region.learned
    ]
    return replace(judged, damage=max([judged.damage, *bounds]))


def mean_suitability(parts: Sequence[Suitability], amounts: Sequence[float]) -> Suitability:
    """Average the script and copy quality estimates of a document's parts, weighted by their amounts of writing."""
    scripts = np.average([part.scripts for part in parts], 0, amounts)
    return Suitability(scripts, float(np.average([part.damage for part in parts], weights=amounts)))


def sample_suitability(
    words: Sequence[WordInk], size: float, pen: float, count: int = SUITABILITY.sample_words
) -> Suitability:
    """Estimate a page's script and copy quality from about `count` words spread over it.

    `size` and `pen` are the writing size and the stroke width, in pixels.
    """
    sample = words[:: max(1, len(words) // count)]
    return predict_suitability([normalize_stroke_width(normalize_size(word.image, size, pen)) for word in sample])


def is_right_to_left(words: Sequence[WordInk], suitability: Suitability) -> bool:
    """Return whether the writing is read from right to left.

    A script with a known direction decides this. Otherwise, the lines are taken to start at the straighter margin.
    """
    if suitability.script in SUITABILITY.right_to_left_scripts:
        return True
    if suitability.script in SUITABILITY.left_to_right_scripts:
        return False
    lines: dict[int, list[int]] = {}
    for word in words:
        lines.setdefault(word.line, []).extend((word.corner[0], word.corner[0] + word.image.shape[1]))
    left, right = np.std([(min(edges), max(edges)) for edges in lines.values()], axis=0)
    return bool(left > SUITABILITY.ragged_edge_ratio * right)
