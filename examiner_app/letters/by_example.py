"""Finding writing that looks like a chosen piece, in any script: dynamic time warping over stroke directions."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from ..engine.line_image import LINE_SIZE, ROWS
from .search import Hit, SearchError
from .strokes import direction_planes
from .transcript import Transcript

STEP = 3
"""Columns to a slice."""
BANDS = 6
COMMON, PAPER = 0.85, 0.4
"""The share of the document's usual slice that is taken from each, and the weight of being blank."""
SHORTEST, LONGEST = 2, 30 * LINE_SIZE // STEP
"""In slices: a narrow letter, and a few words."""
STRETCHING = 0.2
"""The cost of taking one slice for two."""
MOST_HITS = 300
NOTABLE, STRIKING = 1.5, 2.7
"""In deviations from the usual misfit: what is listed at all, and what is not called doubtful."""
_slices: WeakKeyDictionary[Transcript, np.ndarray] = WeakKeyDictionary()


def slices_of(transcript: Transcript) -> np.ndarray:
    """(slices, features), each of unit length. Paper has a direction of its own."""
    if transcript not in _slices:
        count, bands = transcript.image.shape[1] // STEP, []
        for plane in direction_planes(transcript.image[:, : count * STEP]) if count else ():
            soft = cv2.GaussianBlur(plane, (0, 0), 1.2, sigmaY=ROWS / BANDS / 2)
            bands.append(np.sqrt(np.maximum(cv2.resize(soft, (count, BANDS), interpolation=cv2.INTER_AREA), 0)))
        features = np.concatenate([np.zeros((0, count), np.float32), *bands]).T
        if (ink := features.sum(1, keepdims=True)).any():
            features = features - COMMON * features.mean(0) * np.minimum(ink / ink.mean(), 1.5)
        features = np.hstack([features, np.full((count, 1), PAPER, np.float32)])
        _slices[transcript] = (features / np.linalg.norm(features, axis=1, keepdims=True)).astype(np.float16)
    return _slices[transcript]


def find_like(example: Transcript, left: float, right: float, transcripts: Sequence[Transcript]) -> list[Hit]:
    """Best first. A score says how far a piece stands out from writing in general, and is no chance."""
    pattern = slices_of(example)[round(left / STEP) : round(right / STEP)]
    if not SHORTEST <= len(pattern) <= LONGEST:
        raise SearchError("Choose at least a letter, and at most a few words.")
    parts = [_closest(pattern, each, source) for source, each in enumerate(transcripts)]
    found = np.concatenate([np.zeros((0, 4)), *parts])
    if not len(found):
        return []
    best = found[np.argsort(found[:, 1], kind="stable")[:MOST_HITS]]
    usual = np.median(found[:, 1])
    deviations = (usual - best[:, 1]) / (1.48 * np.median(np.abs(found[:, 1] - usual)) + 1e-6)
    rows = zip(best.tolist(), deviations.tolist(), strict=True)
    return [
        Hit(int(row[0]), float(1 / (1 + np.exp(STRIKING - each))), *row[2:]) for row, each in rows if each > NOTABLE
    ]


def _closest(pattern: np.ndarray, transcript: Transcript, source: int) -> np.ndarray:
    """For each place that fits better than its neighbours: the source, the misfit, and its columns."""
    if len(slices := slices_of(transcript)) < 3:
        return np.zeros((0, 4))
    costs = 1 - pattern.astype(np.float32) @ slices.astype(np.float32).T
    columns = np.arange(costs.shape[1])
    earlier, last = (np.full(len(columns), np.inf, np.float32), columns), (costs[0], columns)
    for row in range(1, len(costs)):
        total, start = np.full(len(columns), np.inf, np.float32), columns.copy()
        for (before, began), back, extra in (
            (last, 1, 0),
            (last, 2, STRETCHING),
            (earlier, 1, costs[row - 1, 1:] + STRETCHING),
        ):
            tried = before[:-back] + extra
            better = tried < total[back:]
            np.copyto(total[back:], tried, where=better)
            np.copyto(start[back:], began[:-back], where=better)
        earlier, last = last, (total + costs[row], start)
    total, start = np.minimum(last[0] / len(costs), 1), last[1]
    lowest = cv2.erode(total[None], np.ones((1, len(costs) | 1), np.uint8))[0]
    ends = np.flatnonzero((total <= lowest) & (total < 1))
    ink = np.concatenate([[0], np.cumsum(slices[:, -1] < 0.99)])
    ends = ends[2 * (ink[ends + 1] - ink[start[ends]]) > ends + 1 - start[ends]]
    return np.stack([np.full(len(ends), source), total[ends], STEP * start[ends], STEP * (ends + 1)], 1)
