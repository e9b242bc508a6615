"""Builds the text recognizer's input: lines that are levelled, deslanted, scaled to one size and joined end to end."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np

from ..layout.elements import PageLayout
from ..layout.geometry import box_corners, scaling_matrix, transform_points, translation_matrix, warp_image
from ..layout.pen import STANDARD_SIZE
from ..layout.size import centre_row
from ..layout.slant import shear_of
from .crops import WordCrop

LINE_HEIGHT = 40
"""The height of a line image, in pixels."""
LINE_WRITING_SIZE = 12
"""The size to which the writing is scaled in a line image, in pixels."""
MIN_WORD_GAP, MAX_WORD_GAP = 2, 22
"""The gap between two words is clamped to this range, in columns."""
LINE_GAP = 32
"""The gap between the end of one line and the start of the next, in columns."""
INK_THRESHOLD = 40
"""A pixel counts as ink above this darkness, out of 255."""
MIDLINE_SMOOTHING = 4 * STANDARD_SIZE
"""The distance in crop pixels over which a line's middle row is smoothed. A short word's own is unreliable."""


@dataclass(frozen=True, eq=False)
class NormalizedWord:
    """One word as it appears in a line image, with the transform back to its page."""

    crop: WordCrop
    ink: np.ndarray
    """The word's darkness as uint8, `LINE_HEIGHT` rows high. Right-to-left writing is mirrored."""
    reach: np.ndarray
    """(2, columns): each column's first row of ink and the row after its last.

    These rows may lie outside `ink`. They are equal in a column without ink.
    """
    to_page: np.ndarray
    """The 3 by 3 transform from `ink` to the original page."""
    gap: int
    """The number of blank columns before the word."""


def normalize_lines(page: PageLayout, crops: Sequence[WordCrop]) -> Iterator[list[NormalizedWord]]:
    """Yield the normalised words of each line. `crops` are all or some of the page's words, in reading order."""
    region_of = {word.id: region for _, region, word in page.numbered_words()}
    for region, group in groupby(crops, lambda crop: region_of[crop.word]):
        words = list(group)
        shear = shear_of([word.ink > 127 for word in words])
        for _, line in groupby(words, lambda crop: crop.line):
            yield _normalize_line(list(line), shear, -1 if region.right_to_left else 1)


def _normalize_line(line: list[WordCrop], shear: float, direction: int) -> list[NormalizedWord]:
    origins, widths = np.array([word.origin for word in line]), np.array([word.ink.shape[1] for word in line])
    middles = origins[:, 1] + [centre_row((word.ink > 100).view(np.uint8), 1.2 * STANDARD_SIZE) for word in line]
    centres = origins[:, 0] + widths / 2
    weights = widths**2 * np.exp(-0.5 * ((centres[:, None] - centres) / MIDLINE_SMOOTHING) ** 2)
    placed, end, scale = list[NormalizedWord](), -np.inf, LINE_WRITING_SIZE / STANDARD_SIZE
    for word, middle in zip(line, weights @ middles / weights.sum(1), strict=True):
        upright = np.array([[1, shear, 0], [0, 1, 0], [0, 0, 1]]) @ translation_matrix(
            word.origin[0], word.origin[1] - middle
        )
        to_line = translation_matrix(0, LINE_HEIGHT / 2) @ scaling_matrix(direction * scale, scale) @ upright
        frame = box_corners((0, 0, word.ink.shape[1], word.ink.shape[0]))
        across = transform_points(to_line, frame)[:, 0]
        left = int(np.floor(across.min()))
        ink = warp_image(
            word.ink, translation_matrix(-left, LINE_HEIGHT) @ to_line, (int(across.max()) + 1 - left, 3 * LINE_HEIGHT)
        )
        first, _, width, _ = cv2.boundingRect((ink > INK_THRESHOLD).view(np.uint8))
        left, ink = left + first, ink[:, first : first + max(width, 1)]
        inked = ink > INK_THRESHOLD
        reach = np.array([inked.argmax(0) - LINE_HEIGHT, 2 * LINE_HEIGHT - inked[::-1].argmax(0)], np.int8) * inked.any(
            0
        )
        to_page = cv2.getPerspectiveTransform(frame.astype(np.float32), word.quad.astype(np.float32))
        to_page = to_page @ np.linalg.inv(translation_matrix(-left, 0) @ to_line)
        gap = int(np.clip(left - end, MIN_WORD_GAP, MAX_WORD_GAP)) if placed else LINE_GAP
        placed.append(NormalizedWord(word, ink[LINE_HEIGHT:-LINE_HEIGHT], reach, to_page, gap))
        end = left + width
    return placed


def join_words(words: Iterable[NormalizedWord]) -> tuple[np.ndarray, np.ndarray]:
    """Join words into one uint8 line image, and return it with their spans.

    The spans have shape (words, 2), and hold each word's first column and the column after its last.
    """
    parts = [part for word in words for part in (np.zeros((LINE_HEIGHT, word.gap), np.uint8), word.ink)]
    spans = np.cumsum([part.shape[1] for part in parts], dtype=int).reshape(-1, 2)
    return np.concatenate([*parts, np.zeros((LINE_HEIGHT, LINE_GAP), np.uint8)], 1), spans
