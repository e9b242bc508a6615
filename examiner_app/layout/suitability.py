"""What script the writing is in, and how much the copy has damaged it, as a small network judges them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .model import PageLayout, Suitability
from .pen import at_fine_size, standard_pen
from .small_networks import STRIDE, judge_columns
from .tiles import ribbon_of
from .words import WordInk

NETWORK = "suitability.onnx"
MOST_TILES = 32
"""Of one page. More would not change the means."""
FROM_THE_RIGHT, FROM_THE_LEFT = ("Arabic", "Syriac"), ("Latin", "Greek", "Cyrillic")
FIRST_LOOK = 14
"""Enough words to tell the direction of a script, and whether a copy is sound."""
UNSEEN, BLURRED = 1.6, 0.5
"""The damage of writing whose small letters are as high as one pixel, or as the edge of a stroke is wide."""
RAGGED = 3
"""The lines' free ends are at least this many times as uneven as their starts."""


def suitability_of(words: Sequence[np.ndarray]) -> Suitability:
    """`words` are at the standard size and pen."""
    tiles = ribbon_of(words).tiles
    return suitability_of_tiles(tiles[np.linspace(0, len(tiles) - 1, min(len(tiles), MOST_TILES)).round().astype(int)])


def suitability_of_tiles(tiles: np.ndarray) -> Suitability:
    columns = judge_columns(NETWORK, tiles)
    ink = tiles.sum(1, np.uint16).reshape(-1, STRIDE).sum(1) + 1e-6
    logits = columns[:, :-1]
    shares = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
    return Suitability(np.average(shares, 0, ink), float(np.average(np.clip(columns[:, -1], 0, 1), weights=ink)))


def suitability_of_page(page: PageLayout, words: Sequence[np.ndarray]) -> Suitability:
    """The ink network draws smooth strokes from few or blurred pixels, so there the pixels set the least damage."""
    judged = suitability_of(words)
    learned = (region for region in page.regions if region.learned)
    least = max((max(UNSEEN, BLURRED * each.blur) / each.size_on_page for each in learned), default=0.0)
    return replace(judged, damage=max(judged.damage, least))


def combined(parts: Sequence[Suitability], amounts: Sequence[float]) -> Suitability:
    """Of a document, from its pages and their amounts of writing."""
    scripts = np.average([part.scripts for part in parts], 0, amounts)
    return Suitability(scripts, float(np.average([part.damage for part in parts], weights=amounts)))


def look_at(words: Sequence[WordInk], size: float, pen: float, count: int = FIRST_LOOK) -> Suitability:
    """At about so many words from all over the page."""
    sample = words[:: max(1, len(words) // count)]
    return suitability_of([standard_pen(at_fine_size(word.image, size, pen)) for word in sample])


def runs_from_the_right(words: Sequence[WordInk], suitability: Suitability) -> bool:
    """By the script. In one that the network does not know, lines start on the side where they are flush."""
    if suitability.script in FROM_THE_RIGHT:
        return True
    if suitability.script in FROM_THE_LEFT:
        return False
    lines: dict[int, list[int]] = {}
    for word in words:
        lines.setdefault(word.line, []).extend((word.corner[0], word.corner[0] + word.image.shape[1]))
    left, right = np.std([(min(edges), max(edges)) for edges in lines.values()], axis=0)
    return bool(left > RAGGED * right)
