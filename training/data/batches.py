"""Training batches for the handwriting networks.

A batch depends only on the seed and its number, so runs can resume.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import IterableDataset, get_worker_info

from examiner_app.engine.baseline_inputs import (
    PIECE,
    WINDOW,
    compose_page,
    page_for_pieces,
    page_square,
    square_of,
    trace,
)
from examiner_app.engine.inputs import PATCH_SIDE, page_patch, shrink_for_patch
from examiner_app.engine.normalization import Proportions, measure_proportions, transform_word
from examiner_app.layout.geometry import translation_matrix, warp_image
from examiner_app.layout.pen import SUPERSAMPLING, normalize_stroke_width
from examiner_app.layout.tiles import RIBBON_GAP, TILE_HEIGHT, TILE_WIDTH, build_ribbon

from ..recipes import Recipe
from .augment import WritingConditions, augment_and_standardize, degrade_conditions, random_conditions
from .split import pages_by_writer
from .store import StoredPage

TILES_PER_PAGE = 2
PAGE_BRANCH_EVERY = 4
"""The compact GRN sees the patch of one page in this many. If it always did, it would rely on the patch alone."""
POOR_COPY_SHARE = 0.12
"""The share of pages in a batch that are simulated as poor copies."""
SLANT_ERROR, WIDTH_ERROR = 0.07, 0.11
"""The standard deviations of simulated errors in normalising slant and width: half those for a single word."""
DISGUISED_SLANT, DISGUISED_STRETCH = 0.2, 0.1
"""The standard deviations of a change made before normalising, so that traces of resampling identify no writer."""
NINE_SQUARES = np.random.default_rng(9).random((9, 2))
"""The relative positions of the nine squares of a page that the GRN's paper preset can be shown."""


@dataclass(frozen=True)
class WriterBatch:
    """The inputs of one training step, and the index of each item's writer."""

    arguments: tuple[Tensor, ...]
    """The arguments that the network is called with. Images are still uint8, which is quicker to transfer."""
    labels: Tensor

    def on(self, device: torch.device) -> tuple[list[Tensor], Tensor]:
        """Return the network's inputs and the writer labels on `device`, with the images as floats from 0 to 1."""
        moved = [tensor.to(device, non_blocking=True) for tensor in self.arguments]
        scaled = [
            t.float().div(255).contiguous(memory_format=torch.channels_last) if t.dtype == torch.uint8 else t
            for t in moved
        ]
        return scaled, self.labels.to(device, non_blocking=True)

    def pin_memory(self) -> "WriterBatch":
        """Return a copy in page-locked memory. torch's DataLoader calls this when it feeds a GPU."""
        return WriterBatch(tuple(tensor.pin_memory() for tensor in self.arguments), self.labels.pin_memory())


class WriterBatches(IterableDataset):
    """An endless stream of augmented handwriting batches, labelled by writer, for the network that `recipe` describes.

    Each batch is seeded by its number, so setting the attribute `first` resumes the stream at that batch.
    """

    def __init__(
        self, pages: list[StoredPage], recipe: Recipe, seed: tuple[int, ...], *, by_label: bool = False
    ) -> None:
        """With `by_label`, a word's page patch comes from any page of its writer, as it does in the GRN's paper."""
        self.recipe, self.seed, self.by_label, self.first = recipe, seed, by_label, 0
        self.writers = [own for _, own in sorted(pages_by_writer(pages).items())]
        amounts = np.array([sum(page.amount for page in own) for own in self.writers])
        # Writers with more writing come up more often, but not in proportion.
        self.probabilities = np.minimum(amounts, np.percentile(amounts, 95)) ** 0.6
        self.probabilities /= self.probabilities.sum()

    def __iter__(self) -> Iterator[WriterBatch]:
        worker = get_worker_info()
        if worker:
            cv2.setNumThreads(1)
        for number in count(self.first + (worker.id if worker else 0), worker.num_workers if worker else 1):
            yield self.batch(np.random.default_rng([*self.seed, number]))

    def batch(self, rng: np.random.Generator, size: int | None = None) -> WriterBatch:
        """Draw one batch of `size` items, or of the recipe's batch size."""
        each = TILES_PER_PAGE if self.recipe.inputs == "tiles" else 1
        labels = rng.choice(len(self.writers), (size or self.recipe.batch) // each, p=self.probabilities)
        pages = [self._page_of(label, rng) for label in labels]
        arrays: tuple[np.ndarray, ...]
        if self.recipe.inputs == "tiles":
            arrays = _tile_batch(pages, [_conditions(rng) for _ in pages], rng)
        elif self.recipe.inputs == "squares":
            sources = [self._page_of(label, rng) for label in labels] if self.by_label else pages
            patches = [
                page_square(composed_page(page), self.recipe.side, NINE_SQUARES[rng.integers(9)]) for page in sources
            ]
            words = [standard_pen_words(page)[rng.integers(len(page.words()))] for page in pages]
            squares = [square_of(word, self.recipe.side)[0] for word in words]
            arrays = np.stack(patches)[:, None], np.stack(squares)[:, None], np.arange(len(pages))
        elif self.recipe.inputs == "pieces":
            arrays = (np.stack([_piece(page, rng) for page in pages])[:, None],)
        else:
            arrays = (np.stack([_window(page, rng) for page in pages])[:, :, None],)
        return WriterBatch(tuple(map(torch.from_numpy, arrays)), torch.from_numpy(np.repeat(labels, each)))

    def _page_of(self, label: int, rng: np.random.Generator) -> StoredPage:
        return self.writers[label][rng.integers(len(self.writers[label]))]


def _conditions(rng: np.random.Generator) -> WritingConditions:
    conditions = random_conditions(rng)
    return degrade_conditions(conditions, rng) if rng.random() < POOR_COPY_SHARE else conditions


def _tile_batch(
    pages: list[StoredPage], hands: list[WritingConditions], rng: np.random.Generator
) -> tuple[np.ndarray, ...]:
    tiles = [_tiles(page, hand, rng) for page, hand in zip(pages, hands, strict=True)]
    patches = [_patch(pages[number], hands[number], rng) for number in range(0, len(pages), PAGE_BRANCH_EVERY)]
    index = np.full(len(pages), -1)
    index[::PAGE_BRANCH_EVERY] = np.arange(len(patches))
    return np.stack(patches)[:, None], np.concatenate(tiles)[:, None], np.repeat(index, TILES_PER_PAGE)


def _patch(page: StoredPage, conditions: WritingConditions, rng: np.random.Generator) -> np.ndarray:
    """Draw the patch of a word, a line or the page. Line spacing is varied, because the paper often determines it."""
    words, lines, middle = _patch_words(page), page.words().lines, int(rng.integers(len(page.words())))
    shown = ([middle], np.flatnonzero(lines == lines[middle]).tolist(), list(range(len(words))))[rng.integers(3)]
    origins = page.words().origins[shown] * _correction(page).diagonal()[:2]
    origins += np.outer(lines[shown], (0, rng.normal(0, 6)))
    patch = page_patch([words[index] for index in shown], origins, PATCH_SIDE, shown.index(middle))
    about_middle = (
        translation_matrix(PATCH_SIDE / 2, PATCH_SIDE / 2)
        @ conditions.shape_change()
        @ translation_matrix(-PATCH_SIDE / 2, -PATCH_SIDE / 2)
    )
    return warp_image(patch, about_middle, (PATCH_SIDE, PATCH_SIDE))


def _tiles(page: StoredPage, conditions: WritingConditions, rng: np.random.Generator) -> np.ndarray:
    words = page.words()
    disguise = WritingConditions(slant=rng.normal(0, DISGUISED_SLANT), stretch=np.exp(rng.normal(0, DISGUISED_STRETCH)))
    conditions = replace(conditions, slant=disguise.slant, stretch=disguise.stretch)
    error = Proportions(*rng.normal(0, (SLANT_ERROR, WIDTH_ERROR)) * rng.choice((0.4, 1.4))).to_isotropic()
    correction = error @ _correction(page) @ np.linalg.inv(disguise.shape_change())
    length, start = TILES_PER_PAGE * TILE_WIDTH, int(rng.integers(24))
    drawn: list[np.ndarray] = []
    while (room := start + length - sum(word.shape[1] + RIBBON_GAP for word in drawn)) > 0:
        word = words[rng.integers(len(words))]
        wanted = min(
            400, round(1.2 * SUPERSAMPLING * room) + 40
        )  # Rewriting is slow, so little is drawn beyond the last tile.
        left = rng.integers(max(1, word.shape[1] - 400))
        seen = augment_and_standardize(np.ascontiguousarray(word[:, left : left + wanted]), conditions, rng)
        drawn.append(transform_word(seen, correction)[0])
    strip = np.concatenate(list(build_ribbon(drawn, list(rng.integers(-2, 3, len(drawn)))).tiles), axis=1)
    return strip[:, start : start + length].reshape(TILE_HEIGHT, TILES_PER_PAGE, TILE_WIDTH).swapaxes(0, 1)


def _piece(page: StoredPage, rng: np.random.Generator) -> np.ndarray:
    image = _page_to_cut(page)
    y, x = (rng.integers(extent - size + 1) for extent, size in zip(image.shape, PIECE, strict=True))
    return image[y : y + PIECE[0], x : x + PIECE[1]]


def _window(page: StoredPage, rng: np.random.Generator) -> np.ndarray:
    steps = _steps(page)
    return np.asarray(steps[(rng.integers(len(steps)) + np.arange(WINDOW)) % len(steps)].T)


@lru_cache(maxsize=100_000)
def _correction(page: StoredPage) -> np.ndarray:
    return measure_proportions(standard_pen_words(page)).correction()


@lru_cache(maxsize=2000)
def _patch_words(page: StoredPage) -> list[np.ndarray]:
    return [shrink_for_patch(transform_word(word, _correction(page))[0]) for word in standard_pen_words(page)]


@lru_cache(maxsize=500)
def standard_pen_words(page: StoredPage) -> list[np.ndarray]:
    """Return the images of the page's words, redrawn with the standard stroke width."""
    return [normalize_stroke_width(word) for word in page.words()]


@lru_cache(maxsize=500)
def composed_page(page: StoredPage) -> np.ndarray:
    """Return an image of the page with all its words in place, redrawn with the standard stroke width."""
    return compose_page(standard_pen_words(page), page.words().origins)[0]


@lru_cache(maxsize=500)
def _page_to_cut(page: StoredPage) -> np.ndarray:
    return page_for_pieces(composed_page(page))


@lru_cache(maxsize=500)
def _steps(page: StoredPage) -> np.ndarray:
    return np.concatenate([np.zeros((1, 3), np.float32), *map(trace, standard_pen_words(page))])
