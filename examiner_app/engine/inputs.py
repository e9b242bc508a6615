"""Builds a network's inputs from a page's words: by default, tiles of words and a patch of the page."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import cv2
import numpy as np

from ..layout.geometry import resize_image
from ..layout.tiles import RIBBON_GAP, TILE_WIDTH, build_ribbon
from .baseline_inputs import piece_inputs, square_inputs, stroke_inputs
from .legacy import mosaic
from .network import NetworkInputs, Origins, word_placements
from .normalization import transform_word

InputKind = Literal["tiles", "squares", "pieces", "strokes"]
MIN_TILES = 10
"""Words that fill fewer tiles than this are shown to the network several times, which steadies their description."""
VIEWS = (1.0, 0.93, 1.075, 0.965, 1.035)
"""The scales at which repeated words are shown. Their positions shift too."""
INKED = 12
"""The mean darkness, out of 255, above which a cell of the finest feature map counts as inked."""
CELLS = 12, 32
"""The rows and columns of a tile's finest feature map, unless a model's card gives others."""
PATCH_SIDE = 192
"""The side of the compact GRN's patch of the page, in pixels."""
PAGE_SCALE = 1 / 3
"""The scale of the page in that patch, which then holds about eight lines of five words."""


def inputs_of(
    kind: InputKind, words: Sequence[np.ndarray], origins: Origins, side: int, cells: tuple[int, int] = CELLS
) -> NetworkInputs:
    """Build the images that the writer identification network takes, from a page's word images.

    `origins` holds the words' positions on the page, and `kind` says how words are cut into inputs. The network also
    gets a square view of the page, which is `side` pixels wide. For models of file format 1, pass the kind "tiles" and
    a `side` of 0, which gives a mosaic of words in place of that view.
    """
    match kind:
        case "squares":
            return square_inputs(words, origins, side)
        case "pieces":
            return piece_inputs(words, origins)
        case "strokes":
            return stroke_inputs(words)
    return _tile_inputs(words, origins, side, *cells)


def normalized_inputs(
    words: Sequence[np.ndarray], origins: Origins, correction: np.ndarray, make: Callable[..., NetworkInputs]
) -> NetworkInputs:
    """Correct the words' slant and width with the matrix `correction`, and then build network inputs with `make`.

    The word placements in the result include the correction, so the network's output maps can still be projected back
    onto the original word images.
    """
    corrected, transforms = zip(*(transform_word(word, correction) for word in words), strict=True)
    inputs = make(corrected, np.asarray(origins) * correction.diagonal()[:2])
    if inputs.placements is not None:
        inputs = replace(inputs, placements=inputs.placements @ np.resize(transforms, inputs.placements.shape))
    return replace(inputs, shapes=[word.shape for word in words])


def _tile_inputs(words: Sequence[np.ndarray], origins: Origins, side: int, rows: int, columns: int) -> NetworkInputs:
    views = min(-(-MIN_TILES * TILE_WIDTH // sum(word.shape[1] + RIBBON_GAP for word in words)), 2 * len(VIEWS))
    shown = [
        resize_image(word, VIEWS[view % len(VIEWS)], VIEWS[view % len(VIEWS)])[0]
        for view in range(views)
        for word in words
    ]
    ribbon = build_ribbon(shown, [(0, 1, -1)[view % 3] for view in range(views) for _ in words])
    count = len(ribbon.tiles)
    inked = (
        cv2.resize(ribbon.tiles.reshape(-1, TILE_WIDTH), (columns, count * rows), interpolation=cv2.INTER_AREA) > INKED
    )
    middles = np.arange(0.5, count * columns) * TILE_WIDTH / columns
    under = (np.searchsorted(ribbon.places[:, 0], middles, "right") - 1) % len(words)
    owners = np.where(inked.reshape(count, rows, columns), under.reshape(count, 1, columns), -1)
    patch = page_patch(list(map(shrink_for_patch, words)), origins, side) if side else mosaic(ribbon.tiles)
    return NetworkInputs(
        ribbon.tiles[:, None], owners, [word.shape for word in words], patch, word_placements(words, ribbon.places)
    )


def shrink_for_patch(word: np.ndarray) -> np.ndarray:
    """Return a word's image scaled by `PAGE_SCALE`, for the reduced view of the page that `page_patch` builds."""
    return resize_image(word, PAGE_SCALE, PAGE_SCALE)[0]


def page_patch(small_words: Sequence[np.ndarray], origins: Origins, side: int, middle: int | None = None) -> np.ndarray:
    """Return a square patch of the page that keeps the words' spacing, from their `shrink_for_patch` images.

    It is centred on the word with the index `middle`, or by default on the most central word.
    """
    top_lefts = np.round(np.asarray(origins) * PAGE_SCALE).astype(int)
    sizes = np.array([word.shape[::-1] for word in small_words])
    centres = top_lefts + sizes // 2
    if middle is None:
        middle = int(np.abs(centres - np.median(centres, axis=0)).sum(1).argmin())
    top_lefts += side // 2 - centres[middle]
    patch = np.zeros((side, side), np.uint8)
    for index in np.flatnonzero(((top_lefts < side) & (top_lefts + sizes > 0)).all(1)).tolist():
        (x, y), word = top_lefts[index], small_words[index]
        shown = word[max(0, -y) : side - y, max(0, -x) : side - x]
        there = patch[max(0, y) :, max(0, x) :][: shown.shape[0], : shown.shape[1]]
        np.maximum(there, shown, out=there)
    return patch
