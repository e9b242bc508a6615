"""Testing whether one hand wrote all of a document, by comparing its passages with one another."""

import numpy as np

from .calibration import Calibration

PASSAGE = 5
"""The length of a passage, in average words."""
MOST_PASSAGES = 40
LEAST_PART = 9
"""A second hand that wrote fewer words than this cannot be told from ordinary variation."""


def passages(amounts: np.ndarray) -> np.ndarray:
    """The passage of each word, numbered from 0 without gaps."""
    count = np.clip(amounts.sum() // PASSAGE, 1, MOST_PASSAGES)
    return np.unique(((np.cumsum(amounts) - amounts / 2) * count / amounts.sum()).astype(int), return_inverse=True)[1]


def single_hand_log_lr_of(vectors: np.ndarray, amounts: np.ndarray, calibration: Calibration | None) -> float:
    """The lowest unbounded log10 ratio between two parts that make up the document, or NaN if it is too short.

    The parts tried are any stretch against the rest, and the two ends of the direction in which passages differ most.
    """
    if calibration is None or amounts.sum() < 2 * LEAST_PART:
        return float("nan")
    starts = np.unique(np.arange(MOST_PASSAGES) * len(amounts) // MOST_PASSAGES)
    sums, amounts = np.add.reduceat(vectors * amounts[:, None], starts), np.add.reduceat(amounts, starts)
    first, last = np.triu_indices(len(amounts))
    index = np.arange(len(amounts))
    spread = sums / amounts[:, None] - sums.sum(0) / amounts.sum()
    side = np.linalg.eigh(spread @ spread.T)[1][:, -1] > 0
    inside = np.vstack([(first[:, None] <= index) & (index <= last[:, None]), side]).astype(float)
    inside = inside[np.minimum(inside @ amounts, (1 - inside) @ amounts) >= LEAST_PART]
    if len(inside) == 0:
        return float("nan")
    gram, outside = sums @ sums.T, 1 - inside
    lengths = np.sqrt(((inside @ gram) * inside).sum(1) * ((outside @ gram) * outside).sum(1))
    scores = ((inside @ gram) * outside).sum(1) / (lengths + 1e-9)
    return float(calibration.unbounded(scores, inside @ amounts, outside @ amounts).min())
