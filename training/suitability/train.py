"""Training the suitability network on real words, their mirror images, flawed copies of them, and other scripts."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from examiner_app.engine.crops import WordCrop, crop_words
from examiner_app.layout.analysis import analyse_layout
from examiner_app.layout.elements import MIRRORED, SCRIPTS, TURNED
from examiner_app.layout.geometry import box_corners
from examiner_app.layout.ink import measure_darkness, threshold_darkness
from examiner_app.layout.pen import SUPERSAMPLING, normalize_stroke_width
from examiner_app.layout.small_networks import COLUMN_STRIDE
from examiner_app.layout.tiles import RIBBON_GAP, TILE_WIDTH, build_ribbon

from ..data.augment import augment_and_standardize, random_conditions
from ..data.copies import flawed_scan, random_excerpt, render_words
from ..data.store import StoredPage
from ..small_networks import Example, SmallNetworkTask, column_network
from .damage import column_damage
from .lettering import Typeface, render_lettering

CHANNELS = 32
REAL, LETTERED, FLAWED_WORDS, FLAWED_PAGES = 0.56, 0.22, 0.19, 0.03
"""How often each kind of example is drawn: real words, lettering, flawed words and flawed pages.

Flawed words are cheap to make. A flawed page is slow, but it shows the layout's own mistakes.
"""
CLEAN_DAMAGE = 0.07
"""The damage that `column_damage` gives for a clean copy, from resampling alone."""
MAX_LEGIBLE_DAMAGE = 0.35
"""Writing with more damage than this is not used to teach the script."""
Item = TypeVar("Item")
PagesByScript = Mapping[str, Sequence[StoredPage]]


def suitability_task(
    pages: PagesByScript, faces: Mapping[str, Sequence[Typeface]], flaws: Sequence[str], start: Path | None
) -> SmallNetworkTask:
    """Create the task that trains a network to predict script and image damage at every eighth pixel column.

    `pages` and the fonts in `faces` are keyed by script, and `flaws` names the scan defects to simulate.
    """
    torch.manual_seed(0)
    seed = zlib.crc32(start.read_bytes()) if start else 0  # A run that continues another sees other examples.
    network = column_network(CHANNELS, len(SCRIPTS) + 1)
    return SmallNetworkTask(
        network, partial(suitability_examples, pages, faces, flaws), suitability_losses, start, seed
    )


def suitability_examples(
    pages: PagesByScript, faces: Mapping[str, Sequence[Typeface]], flaws: Sequence[str], rng: np.random.Generator
) -> Iterator[Example]:
    """Yield endless training images of words, each with targets of shape (columns, 2).

    A column's targets are the index of its script and its damage from 0 to 1. They are -1 and NaN where there is no
    label.
    """
    written = sorted(pages)
    probabilities = np.sqrt([len(pages[script]) for script in written])
    # Scripts with real handwriting are also lettered, and more often, or the look of a font would give the class away.
    in_fonts = sorted(faces) + 2 * [script for script in written if script in faces]
    while True:
        script = written[rng.choice(len(written), p=probabilities / probabilities.sum())]
        page = _one_of(pages[script], rng)
        draw = rng.choice(4, p=(REAL, LETTERED, FLAWED_WORDS, FLAWED_PAGES))
        if draw == 0:
            masks = [page.words()[index][:, :600].copy() for index in random_excerpt(page, 4, rng)]
            yield from _clean_tiles(*_randomly_flipped(masks, script, rng), rng, slant=0.1)
        elif draw == 1:
            script = _one_of(in_fonts, rng)
            yield from _clean_tiles(render_lettering(_one_of(faces[script], rng), rng), script, rng, slant=0.25)
        else:
            yield from (_flawed_word_tiles if draw == 2 else _flawed_page_tiles)(page, script, _one_of(flaws, rng), rng)


def _one_of(items: Sequence[Item], rng: np.random.Generator) -> Item:
    return items[int(rng.integers(len(items)))]


def _randomly_flipped(masks: list[np.ndarray], script: str, rng: np.random.Generator) -> tuple[list[np.ndarray], str]:
    """Sometimes mirror or rotate the words, and return them with their label.

    The layout may turn a mirrored page upside down, which leaves it flipped from top to bottom.
    """
    axes, label = (((), script), ((1,), MIRRORED), ((0,), MIRRORED), ((0, 1), TURNED))[
        rng.choice(4, p=(0.73, 0.11, 0.08, 0.08))
    ]
    return [np.ascontiguousarray(np.flip(mask, axes)) for mask in masks], label


def _clean_tiles(masks: list[np.ndarray], script: str, rng: np.random.Generator, slant: float) -> Iterator[Example]:
    conditions = replace(random_conditions(rng), slant=rng.normal(0, slant), stretch=np.exp(rng.normal(0, slant / 3)))
    words = [augment_and_standardize(mask, conditions, rng) for mask in masks]
    # A rough pen or a coarse scanner is some damage, which is not measured here.
    rough = conditions.flow > 0.3 or conditions.grain > 0.3 or max(conditions.coarseness) > 2
    return _tiles(words, [np.full(word.shape[1], np.nan if rough else CLEAN_DAMAGE) for word in words], script)


def _flawed_word_tiles(page: StoredPage, script: str, flaw: str, rng: np.random.Generator) -> Iterator[Example]:
    masks = [page.words()[index][:140, :500] * np.uint8(255) for index in random_excerpt(page, 4, rng)]
    lefts = np.cumsum([20, *(mask.shape[1] + 16 for mask in masks)])
    boxes = [(int(x), 80 - len(mask) // 2, *mask.shape[::-1]) for x, mask in zip(lefts, masks, strict=False)]
    clean = np.zeros((160, lefts[-1]), np.uint8)
    for (x, y, width, height), mask in zip(boxes, masks, strict=True):
        clean[y : y + height, x : x + width] = mask
    found = threshold_darkness(measure_darkness(flawed_scan(clean, flaw, rng.random(), rng).pixels)).mask
    words = []
    for x, y, width, height in boxes:
        if (mask := found[y : y + height, x : x + width]).any():
            ink = normalize_stroke_width(mask)
            quad = box_corners((x, y, SUPERSAMPLING * ink.shape[1], SUPERSAMPLING * len(ink)))
            words.append(WordCrop("", (x, y, width, height), 0, ink, quad))
    return _tiles([word.ink for word in words], [column_damage(word, clean) for word in words], script)


def _flawed_page_tiles(page: StoredPage, script: str, flaw: str, rng: np.random.Generator) -> Iterator[Example]:
    clean = render_words(page, random_excerpt(page, rng.uniform(7, 20), rng), rng)
    words = crop_words(analyse_layout(flawed_scan(clean, flaw, rng.random(), rng)))[:30]
    tiles = _tiles([word.ink for word in words], [column_damage(word, clean) for word in words], script)
    return (tile for _, tile in zip(range(14), tiles, strict=False))


def _tiles(words: list[np.ndarray], damage: list[np.ndarray], script: str) -> Iterator[Example]:
    """Cut the words into tiles. Each column's targets are the script, or -1, and the damage, or NaN."""
    if not words:
        return
    tiles = build_ribbon(words).tiles
    along = np.concatenate([np.pad(values, (0, RIBBON_GAP), "edge") for values in damage])
    centres = np.arange(COLUMN_STRIDE // 2, len(tiles) * TILE_WIDTH, COLUMN_STRIDE)
    targets = np.stack([np.full(len(centres), SCRIPTS.index(script)), along[np.minimum(centres, len(along) - 1)]], 1)
    targets[targets[:, 1] > MAX_LEGIBLE_DAMAGE, 0] = -1
    targets[centres >= len(along)] = -1, np.nan
    whole = max(1, round(len(along) / TILE_WIDTH))
    yield from zip(tiles[:whole], targets.astype(np.float32).reshape(len(tiles), -1, 2), strict=False)


def suitability_losses(outputs: Tensor, targets: Tensor) -> dict[str, Tensor]:
    """Return the cross-entropy of the predicted script and the weighted smooth L1 loss of the predicted damage."""
    damage = targets[..., 1]
    errors = functional.smooth_l1_loss(outputs[:, -1], damage.nan_to_num(), reduction="none", beta=0.15)
    return {
        "script": functional.cross_entropy(outputs[:, :-1], targets[..., 0].long(), ignore_index=-1),
        "damage": 12 * errors[damage.isfinite()].mean(),
    }
