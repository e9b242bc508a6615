"""Lines of writing as the reader takes them: straightened, upright, at one size, and laid end to end."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np

from ..layout.geometry import apply, corners, scaling, shift, warp
from ..layout.model import PageLayout
from ..layout.pen import SIZE
from ..layout.size import middle_row
from ..layout.slant import shear_of
from .crops import WordCrop

ROWS = 40
LINE_SIZE = 12
"""The size of the writing, in pixels."""
NARROWEST_GAP, WIDEST_GAP = 2, 22
BETWEEN_LINES = 32
FAINTEST = 40
"""Of 255: the least that counts as ink."""
SMOOTHING = 4 * SIZE
"""A short word's own middle row misleads, so it follows its neighbours within about this reach."""


@dataclass(frozen=True, eq=False)
class PlacedWord:
    crop: WordCrop
    ink: np.ndarray
    """`ROWS` high, and mirrored if it is read from the right."""
    reach: np.ndarray
    """(2, columns): the first row of ink and the one after the last, which may lie beyond `ink`. Equal on paper."""
    to_page: np.ndarray
    """From `ink` to the untouched page."""
    gap: int
    """The paper before it."""


def placed_lines(page: PageLayout, crops: Sequence[WordCrop]) -> Iterator[list[PlacedWord]]:
    """`crops` are the page's, or some of them in their order."""
    region_of = {word.id: region for _, region, word in page.numbered_words()}
    for region, group in groupby(crops, lambda crop: region_of[crop.word]):
        words = list(group)
        shear = shear_of([word.ink > 127 for word in words])
        for _, line in groupby(words, lambda crop: crop.line):
            yield _placed(list(line), shear, -1 if region.right_to_left else 1)


def _placed(line: list[WordCrop], shear: float, way: int) -> list[PlacedWord]:
    origins, widths = np.array([word.origin for word in line]), np.array([word.ink.shape[1] for word in line])
    middles = origins[:, 1] + [middle_row((word.ink > 100).view(np.uint8), 1.2 * SIZE) for word in line]
    centres = origins[:, 0] + widths / 2
    weights = widths**2 * np.exp(-0.5 * ((centres[:, None] - centres) / SMOOTHING) ** 2)
    placed, end, scale = list[PlacedWord](), -np.inf, LINE_SIZE / SIZE
    for word, middle in zip(line, weights @ middles / weights.sum(1), strict=True):
        upright = np.array([[1, shear, 0], [0, 1, 0], [0, 0, 1]]) @ shift(word.origin[0], word.origin[1] - middle)
        to_line = shift(0, ROWS / 2) @ scaling(way * scale, scale) @ upright
        frame = corners((0, 0, word.ink.shape[1], word.ink.shape[0]))
        across = apply(to_line, frame)[:, 0]
        left = int(np.floor(across.min()))
        ink = warp(word.ink, shift(-left, ROWS) @ to_line, (int(across.max()) + 1 - left, 3 * ROWS))
        first, _, width, _ = cv2.boundingRect((ink > FAINTEST).view(np.uint8))
        left, ink = left + first, ink[:, first : first + max(width, 1)]
        inked = ink > FAINTEST
        reach = np.array([inked.argmax(0) - ROWS, 2 * ROWS - inked[::-1].argmax(0)], np.int8) * inked.any(0)
        to_page = cv2.getPerspectiveTransform(frame.astype(np.float32), word.quad.astype(np.float32))
        to_page = to_page @ np.linalg.inv(shift(-left, 0) @ to_line)
        gap = int(np.clip(left - end, NARROWEST_GAP, WIDEST_GAP)) if placed else BETWEEN_LINES
        placed.append(PlacedWord(word, ink[ROWS:-ROWS], reach, to_page, gap))
        end = left + width
    return placed


def joined(words: Iterable[PlacedWord]) -> tuple[np.ndarray, np.ndarray]:
    """One image of them all, and each word's first column and the one after its last."""
    parts = [part for word in words for part in (np.zeros((ROWS, word.gap), np.uint8), word.ink)]
    spans = np.cumsum([part.shape[1] for part in parts], dtype=int).reshape(-1, 2)
    return np.concatenate([*parts, np.zeros((ROWS, BETWEEN_LINES), np.uint8)], 1), spans
