"""Training the word classifier on a collection's words in every orientation, and on rendered print and clutter."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from examiner_app.layout.pen import STANDARD_SIZE, SUPERSAMPLING
from examiner_app.layout.size import writing_size
from examiner_app.layout.small_networks import COLUMN_STRIDE
from examiner_app.layout.tiles import RIBBON_GAP, TILE_WIDTH, build_ribbon
from examiner_app.layout.word_classifier import WordClass, classifier_input

from ..data.augment import augment_word, random_conditions
from ..data.store import StoredPage
from ..small_networks import Example, SmallNetworkTask, column_network
from .rendered import render_non_writing, render_print

KIND_SHARES = (0.42, 0.16, 0.07, 0.23, 0.12)
"""How often each `WordClass` is drawn, in the order of its members."""


@lru_cache(maxsize=4096)
def _measured_size(page: StoredPage) -> float:
    return writing_size([word[4:-4, 4:-4] for word in page.words()], STANDARD_SIZE * SUPERSAMPLING)


def word_classifier_example(rng: np.random.Generator, pages: Sequence[StoredPage], fonts: list[Path]) -> Example:
    """Return one training image of words laid end to end, and its targets of shape (columns, 2).

    A column's targets are its `WordClass`, or -1 for blank paper, and the log of the relative writing size, or NaN if
    unknown.
    """
    words: list[np.ndarray] = []
    labels = []
    while sum(word.shape[1] + RIBBON_GAP for word in words) < TILE_WIDTH + 16 and not (words and rng.random() < 0.1):
        if not words or rng.random() < 0.25:
            kind, page = WordClass(rng.choice(len(WordClass), p=KIND_SHARES)), pages[int(rng.integers(len(pages)))]
            conditions = random_conditions(rng, size_spread=0.22)
        log_size = np.nan
        if kind == WordClass.PRINT:
            mask = augment_word(
                render_print(rng, fonts), replace(conditions, scale=1, nib=0, widen=conditions.widen / 2), rng
            )
            mask = np.rot90(mask, rng.choice(4, p=(0.8, 0.02, 0.16, 0.02)))
        elif kind == WordClass.NOT_WRITING:
            mask = render_non_writing(rng)
        else:
            word, odd = page.words()[rng.integers(len(page.words()))][:, :440].copy(), rng.random() < 0.08
            mask = augment_word(word, replace(conditions, scale=rng.uniform(0.5, 2.4)) if odd else conditions, rng)
            mask = np.rot90(mask, {WordClass.UPRIGHT: 0, WordClass.UPSIDE_DOWN: 2}.get(kind, rng.choice([1, 3])))
            if kind == WordClass.UPRIGHT and not odd:
                log_size = np.log(conditions.scale * _measured_size(page) / (STANDARD_SIZE * SUPERSAMPLING))
        x, y, width, height = cv2.boundingRect(np.ascontiguousarray(mask))
        words.append(classifier_input(mask[y : y + height, x : x + width], STANDARD_SIZE * SUPERSAMPLING))
        labels.append((kind, log_size))
    ribbon = build_ribbon(words, list(rng.integers(-2, 3, len(words))))
    end = ribbon.places[-1, 0] + ribbon.places[-1, 2]
    start = int(rng.integers(max(1, end - TILE_WIDTH)))
    centres = start + np.arange(COLUMN_STRIDE / 2, TILE_WIDTH, COLUMN_STRIDE)
    targets = np.array(labels, np.float32)[np.searchsorted(ribbon.places[:, 0], centres, "right") - 1]
    targets[centres > end] = -1, np.nan
    return np.concatenate(list(ribbon.tiles), axis=1)[:, start : start + TILE_WIDTH], targets


def word_classifier_losses(outputs: Tensor, targets: Tensor) -> dict[str, Tensor]:
    """Return the cross-entropy of the word classes and the squared error of the log of the writing size."""
    sizes = targets[..., 1]
    kinds = functional.cross_entropy(outputs[:, :-1], targets[..., 0].long(), ignore_index=-1, label_smoothing=0.01)
    return {"kind": kinds, "size": 12 * (outputs[:, -1] - sizes.nan_to_num())[sizes.isfinite()].square().mean()}


def word_classifier_task(pages: Sequence[StoredPage], fonts: list[Path], start: Path | None) -> SmallNetworkTask:
    """Create the task that trains a network to predict `WordClass` and writing size at every eighth pixel column."""
    torch.manual_seed(0)
    network = column_network(16, len(WordClass) + 1)
    return SmallNetworkTask(
        network,
        lambda rng: (word_classifier_example(rng, pages, fonts) for _ in count()),
        word_classifier_losses,
        start,
    )
