"""Finds the words that two documents share stroke for stroke, from their fingerprints alone."""

import numpy as np

from .fingerprint import COLUMNS, ROWS, Fingerprint
from .pooling import l2_normalize

MIN_CORRELATION = 0.72
"""Two thumbnails that correlate less than this before they are aligned are not the same word."""
MIN_ALIGNED_CORRELATION = 0.965
"""After alignment they must correlate this well. A person seldom writes a word again so exactly."""
MAX_ASPECT_CHANGE = 0.12
"""The most by which the logarithm of a copied word's width over its height may change."""
_BASIS = np.stack([*np.meshgrid(np.linspace(-1, 1, COLUMNS), np.linspace(-1, 1, ROWS)), np.ones((ROWS, COLUMNS))])


def shared_words(first: Fingerprint, second: Fingerprint) -> np.ndarray:
    """Find the words that are exact copies between two documents. Return their index pairs, with shape (words, 2)."""
    if not len(first.places) or not len(second.places):
        return np.zeros((0, 2), int)
    likeness = first.patterns @ second.patterns.T
    own = np.flatnonzero(likeness.max(1) > MIN_CORRELATION)
    if not len(own):
        return np.zeros((0, 2), int)
    other = likeness[own].argmax(1)
    here, there = first.places[own], second.places[other]
    same_shape = np.abs(np.log(here[:, 2] / here[:, 3] * there[:, 3] / there[:, 2])) < MAX_ASPECT_CHANGE
    close = aligned_correlation(first.thumbnails[own], second.thumbnails[other]) > MIN_ALIGNED_CORRELATION
    return np.column_stack([own, other])[same_shape & close]


def aligned_correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the correlation of pairs of word thumbnails after allowing for a small affine distortion.

    The method is known as tangent distance.
    """
    images = np.stack([first, second]).reshape(2, -1, ROWS, COLUMNS).astype(np.float32)
    centred = images - images.mean(3, keepdims=True)
    images /= np.sqrt((centred**2).sum((2, 3), keepdims=True)) + 1e-6
    slopes = np.stack(np.gradient(images.mean(0), axis=(1, 2)), 1)[:, :, None] * _BASIS
    tangents = (slopes - slopes.mean(4, keepdims=True)).reshape(len(first), 6, ROWS * COLUMNS)
    difference = np.subtract(*l2_normalize(centred.reshape(2, -1, ROWS * COLUMNS)))[..., None]
    steps = np.linalg.solve(tangents @ tangents.swapaxes(1, 2) + 1e-3 * np.eye(6), tangents @ difference)
    return np.asarray(1 - ((difference - tangents.swapaxes(1, 2) @ steps) ** 2).sum((1, 2)) / 2)


def in_same_order(pairs: np.ndarray) -> bool:
    """Return whether the words that two documents share are mostly in the same order and similarly far apart in both.

    That is the pattern of a copied page. `pairs` has shape (words, 2), and holds each shared word's index in the two
    documents. The answer is False for fewer than two pairs.
    """
    steps = np.diff(pairs, axis=0)
    alike = (steps[:, 1] > 0) & (np.abs(steps[:, 1] - steps[:, 0]) <= 1 + steps[:, 0] // 4)
    return len(pairs) > 1 and bool(alike.mean() >= 0.6)
