"""Runs the word classifier, a small network that estimates the class and the writing size of each word."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from .geometry import resize_image
from .pen import STANDARD_SIZE
from .small_networks import COLUMN_STRIDE, predict_columns
from .tiles import TILE_WIDTH, build_ribbon


class WordClass(IntEnum):
    """The classes of the word classifier, in the order of its outputs. The first three are handwriting."""

    UPRIGHT = 0
    UPSIDE_DOWN = 1
    SIDEWAYS = 2
    PRINT = 3
    NOT_WRITING = 4


@dataclass(frozen=True, eq=False)
class WordPredictions:
    """The word classifier's output for a sequence of words."""

    log_probabilities: np.ndarray
    """The log probability of each class, averaged along each word, with shape (words, classes)."""
    lengths: np.ndarray
    """The length of each word, in tiles."""
    sizes: np.ndarray
    """The writing size that each word suggests, in the pixels of its mask."""

    def size(self, words: Sequence[int] | slice = slice(None)) -> float:
        """Return the mean letter size of the selected words, in which long, upright words count most."""
        weights = self.lengths * (np.exp(self.log_probabilities[:, WordClass.UPRIGHT]) + 0.1)
        return float(np.exp(np.average(np.log(self.sizes[words]), weights=weights[words])))


def classifier_input(mask: np.ndarray, size: float) -> np.ndarray:
    """Return a word's mask as a uint8 image, rescaled to the fixed writing size that the word classifier expects.

    `size` is the writing size (about the height of a small letter) in the pixels of `mask`.
    """
    padded = cv2.copyMakeBorder(mask * np.uint8(255), 2, 2, 2, 2, cv2.BORDER_CONSTANT)
    return resize_image(padded, STANDARD_SIZE / size, STANDARD_SIZE / size)[0]


def classify_words(words: Sequence[np.ndarray], size: float) -> WordPredictions:
    """Classify word masks that are in reading order. `size` is a first estimate of their writing size in pixels."""
    if not words:
        return WordPredictions(np.zeros((0, len(WordClass))), np.zeros(0), np.zeros(0))
    ribbon = build_ribbon([classifier_input(word, size) for word in words])
    columns = predict_columns("sorter.onnx", ribbon.tiles)
    logits = columns[:, :-1]
    logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
    np.maximum(logits, -7, out=logits)
    first = ribbon.places[:, 0] // COLUMN_STRIDE
    last = -(-(ribbon.places[:, 0] + ribbon.places[:, 2]) // COLUMN_STRIDE)
    running = np.cumsum(np.vstack([np.zeros(columns.shape[1]), columns]), 0)
    means = (running[last] - running[first]) / (last - first)[:, None]
    return WordPredictions(means[:, :-1], ribbon.places[:, 2] / TILE_WIDTH, size * np.exp(means[:, -1]))
