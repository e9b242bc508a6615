"""Finds words of similar shape, so that an examiner can compare like with like. They play no part in a score."""

from collections.abc import Mapping
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from ..engine.description import Description
from ..engine.fingerprint import framed_by_moments
from ..engine.pooling import l2_normalize

ROWS, COLUMNS, DIRECTIONS = 4, 10, 8
_shapes: WeakKeyDictionary[Description, tuple[np.ndarray, np.ndarray]] = WeakKeyDictionary()


@dataclass(frozen=True)
class WordMatch:
    """A word of an exemplar, by the document's key and the word's index, with its similarity to a questioned word."""

    document: str
    word: int
    similarity: float


def similar_words(
    questioned: Description, word: int, exemplars: Mapping[str, Description], count: int
) -> list[WordMatch]:
    """Return the `count` words of the exemplars whose shapes are most like the questioned word at index `word`."""
    matches = []
    for key, exemplar in exemplars.items():
        likeness = _likeness(questioned, exemplar, slice(word, word + 1))[0]
        matches += [WordMatch(key, int(index), float(likeness[index])) for index in np.argsort(-likeness)[:count]]
    return sorted(matches, key=lambda match: -match.similarity)[:count]


def best_matched_words(questioned: Description, exemplars: Mapping[str, Description], count: int) -> list[int]:
    """Return the indices of the `count` questioned words with the closest matches, preferring longer words."""
    lengths = np.minimum([word.ink.shape[1] / 70 for _, word in questioned.words], 1.5)
    best = np.zeros(len(lengths))
    for exemplar in exemplars.values():
        best = np.maximum(best, _likeness(questioned, exemplar, slice(None)).max(1, initial=0))
    return [int(index) for index in np.argsort(-best * lengths**0.6, kind="stable")[:count]]


def _likeness(questioned: Description, exemplar: Description, words: slice) -> np.ndarray:
    (shapes, sizes), (other_shapes, other_sizes) = _shapes_of(questioned), _shapes_of(exemplar)
    unlike_size = np.square(sizes[words, None] - other_sizes).sum(2)
    return np.asarray(shapes[words] @ other_shapes.T * np.exp(-1.5 * unlike_size))


def _shapes_of(description: Description) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's histograms of edge directions, and the logarithms of its width and height."""
    if description not in _shapes:
        shapes = np.zeros((len(description.words), ROWS, COLUMNS, DIRECTIONS), np.float32)
        sizes = np.zeros((len(description.words), 2))
        for index, (_, word) in enumerate(description.words):
            framed, place = framed_by_moments(word.ink, 6 * ROWS, 7 * COLUMNS)
            strength, angle = cv2.cartToPolar(cv2.Sobel(framed, cv2.CV_32F, 1, 0), cv2.Sobel(framed, cv2.CV_32F, 0, 1))
            share = np.maximum(np.cos(angle[..., None] - np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS), 0) ** 4
            edges = cv2.blur((strength[..., None] * share).astype(np.float32), (7, 5))
            shapes[index] = np.sqrt(np.maximum(edges.reshape(ROWS, 6, COLUMNS, 7, DIRECTIONS).mean((1, 3)), 0))
            sizes[index] = np.log(place[2:])
        shapes -= shapes.mean(2, keepdims=True)
        _shapes[description] = l2_normalize(shapes.reshape(len(shapes), ROWS * COLUMNS * DIRECTIONS)), sizes
    return _shapes[description]
