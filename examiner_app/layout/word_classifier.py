"""A small network that says what each word is, and how large its writing is."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from .geometry import resize
from .pen import SIZE
from .small_networks import STRIDE, judge_columns
from .tiles import WIDTH, ribbon_of


class Kind(IntEnum):
    UPRIGHT = 0
    UPSIDE_DOWN = 1
    SIDEWAYS = 2
    PRINT = 3
    NOT_WRITING = 4


@dataclass(frozen=True, eq=False)
class WordClasses:
    evidence: np.ndarray
    """(words, kinds): the mean log-probability over each word."""
    lengths: np.ndarray
    """The length of each word, in tiles."""
    sizes: np.ndarray
    """The size of the writing, as each word suggests it."""

    def size(self, words: Sequence[int] | slice = slice(None)) -> float:
        weights = self.lengths * (np.exp(self.evidence[:, Kind.UPRIGHT]) + 0.1)
        return float(np.exp(np.average(np.log(self.sizes[words]), weights=weights[words])))


def for_classifier(mask: np.ndarray, size: float) -> np.ndarray:
    padded = cv2.copyMakeBorder(mask * np.uint8(255), 2, 2, 2, 2, cv2.BORDER_CONSTANT)
    return resize(padded, SIZE / size, SIZE / size)[0]


def classify_words(words: Sequence[np.ndarray], size: float) -> WordClasses:
    """`words` are masks in reading order, and `size` is a first guess at the size of their writing."""
    if not words:
        return WordClasses(np.zeros((0, len(Kind))), np.zeros(0), np.zeros(0))
    ribbon = ribbon_of([for_classifier(word, size) for word in words])
    columns = judge_columns("sorter.onnx", ribbon.tiles)
    logits = columns[:, :-1]
    logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
    np.maximum(logits, -7, out=logits)
    first = ribbon.places[:, 0] // STRIDE
    last = -(-(ribbon.places[:, 0] + ribbon.places[:, 2]) // STRIDE)
    running = np.cumsum(np.vstack([np.zeros(columns.shape[1]), columns]), 0)
    means = (running[last] - running[first]) / (last - first)[:, None]
    return WordClasses(means[:, :-1], ribbon.places[:, 2] / WIDTH, size * np.exp(means[:, -1]))
