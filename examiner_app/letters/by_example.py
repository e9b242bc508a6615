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
BANDS = 8
SHORTEST, LONGEST = 2, 30 * LINE_SIZE // STEP
"""In slices: a narrow letter, and a few words."""
STRETCHING = 0.04
"""The cost of taking one slice for two."""
MOST_HITS = 200
_slices: WeakKeyDictionary[Transcript, np.ndarray] = WeakKeyDictionary()


def slices_of(transcript: Transcript) -> np.ndarray:
    """(slices, features), each of unit length. Paper has a direction of its own."""
    if transcript not in _slices:
        count = transcript.image.shape[1] // STEP
        parts = [np.zeros((0, count), np.float32)]
        for plane in direction_planes(transcript.image[:, : count * STEP], 4, signed=False) if count else ():
            soft = cv2.GaussianBlur(plane, (0, 0), 1.2, sigmaY=ROWS / BANDS / 2)
            parts.append(np.sqrt(np.maximum(cv2.resize(soft, (count, BANDS), interpolation=cv2.INTER_AREA), 0)))
        features = np.concatenate([*parts, np.full((1, count), 0.4, np.float32)]).T
        _slices[transcript] = np.ascontiguousarray(features / np.linalg.norm(features, axis=1, keepdims=True))
    return _slices[transcript]


def find_like(example: Transcript, left: float, right: float, transcripts: Sequence[Transcript]) -> list[Hit]:
    """The closest, best first. A score is a likeness from 0 to 1, and no chance."""
    pattern = slices_of(example)[round(left / STEP) : round(right / STEP)]
    if not SHORTEST <= len(pattern) <= LONGEST:
        raise SearchError("Choose at least a letter, and at most a few words.")
    found = [hit for source, each in enumerate(transcripts) for hit in _closest(pattern, each, source)]
    return sorted(found, key=lambda hit: -hit.score)[:MOST_HITS]


def _closest(pattern: np.ndarray, transcript: Transcript, source: int) -> list[Hit]:
    if len(slices := slices_of(transcript)) < 3:
        return []
    costs = 1 - pattern @ slices.T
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
    hits = []
    for end in ends[np.argsort(total[ends], kind="stable")][: MOST_HITS // 4].tolist():
        left, right = STEP * int(start[end]), STEP * (end + 1)
        if transcript.image[:, left:right].any():
            hits.append(Hit(source, 1 - float(total[end]), left, right))
    return hits
