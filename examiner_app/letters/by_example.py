"""Query by example: finds writing that looks like a chosen piece, in any script.

It uses dynamic time warping over stroke direction features, which are computed for narrow vertical slices of the line.
"""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from ..engine.line_image import LINE_HEIGHT, LINE_WRITING_SIZE
from .search import SearchError, SearchHit
from .stroke_directions import direction_planes
from .transcript import Transcript

SLICE_WIDTH = 3
"""The width of a slice, in columns of the line image."""
BANDS = 6
"""The number of horizontal bands in which a slice's stroke directions are measured."""
MEAN_REMOVED = 0.85
"""The fraction of the document's mean slice that is subtracted from each slice."""
BLANK_FEATURE = 0.4
"""The value of a constant extra feature, which gives blank paper a direction of its own in feature space."""
MIN_SLICES, MAX_SLICES = 2, 30 * LINE_WRITING_SIZE // SLICE_WIDTH
"""The shortest and longest example, in slices. These are about one narrow letter and a few words."""
WARP_PENALTY = 0.2
"""The extra cost of matching one slice with two."""
MAX_HITS = 300
LISTED_DEVIATIONS = 1.5
"""A match is listed if its cost is this many robust standard deviations below the median cost."""
LIKELY_DEVIATIONS = 2.7
"""At this many standard deviations a match scores 0.5, and is no longer shown as doubtful."""
_slices: WeakKeyDictionary[Transcript, np.ndarray] = WeakKeyDictionary()


def slice_features(transcript: Transcript) -> np.ndarray:
    """Return stroke direction features for each narrow vertical slice of the transcript's line image.

    The result has shape (slices, features) and rows of unit length. It is cached.
    """
    if transcript not in _slices:
        count, bands = transcript.image.shape[1] // SLICE_WIDTH, []
        for plane in direction_planes(transcript.image[:, : count * SLICE_WIDTH]) if count else ():
            soft = cv2.GaussianBlur(plane, (0, 0), 1.2, sigmaY=LINE_HEIGHT / BANDS / 2)
            bands.append(np.sqrt(np.maximum(cv2.resize(soft, (count, BANDS), interpolation=cv2.INTER_AREA), 0)))
        features = np.concatenate([np.zeros((0, count), np.float32), *bands]).T
        if (ink := features.sum(1, keepdims=True)).any():
            features = features - MEAN_REMOVED * features.mean(0) * np.minimum(ink / ink.mean(), 1.5)
        features = np.hstack([features, np.full((count, 1), BLANK_FEATURE, np.float32)])
        _slices[transcript] = (features / np.linalg.norm(features, axis=1, keepdims=True)).astype(np.float16)
    return _slices[transcript]


def find_by_example(
    example: Transcript, left: float, right: float, transcripts: Sequence[Transcript]
) -> list[SearchHit]:
    """Search `transcripts` for writing that looks like a selected piece of writing, and return the best hits first.

    The selection is the pixel columns `left` to `right` of `example.image`, which shows a document's words end to end.
    A hit's score says how far it stands out from typical matches, and is not a probability. Raises SearchError if the
    selection is too short or too long.
    """
    pattern = slice_features(example)[round(left / SLICE_WIDTH) : round(right / SLICE_WIDTH)]
    if not MIN_SLICES <= len(pattern) <= MAX_SLICES:
        raise SearchError("The writing that you select to search for must be between one letter and a few words long.")
    parts = [_local_matches(pattern, each, source) for source, each in enumerate(transcripts)]
    found = np.concatenate([np.zeros((0, 4)), *parts])
    if not len(found):
        return []
    best = found[np.argsort(found[:, 1], kind="stable")[:MAX_HITS]]
    usual = np.median(found[:, 1])
    deviations = (usual - best[:, 1]) / (1.48 * np.median(np.abs(found[:, 1] - usual)) + 1e-6)
    rows = zip(best.tolist(), deviations.tolist(), strict=True)
    listed = ((row, LIKELY_DEVIATIONS - each) for row, each in rows if each > LISTED_DEVIATIONS)
    return [SearchHit(int(row[0]), float(1 / (1 + np.exp(shortfall))), *row[2:]) for row, shortfall in listed]


def _local_matches(pattern: np.ndarray, transcript: Transcript, source: int) -> np.ndarray:
    """Return a row (source, cost, left column, right column) for each local minimum of the warping cost."""
    if len(slices := slice_features(transcript)) < 3:
        return np.zeros((0, 4))
    costs = 1 - pattern.astype(np.float32) @ slices.astype(np.float32).T
    columns = np.arange(costs.shape[1])
    earlier, last = (np.full(len(columns), np.inf, np.float32), columns), (costs[0], columns)
    for row in range(1, len(costs)):
        total, start = np.full(len(columns), np.inf, np.float32), columns.copy()
        for (before, began), back, extra in (
            (last, 1, 0),
            (last, 2, WARP_PENALTY),
            (earlier, 1, costs[row - 1, 1:] + WARP_PENALTY),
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
    return np.stack([np.full(len(ends), source), total[ends], SLICE_WIDTH * start[ends], SLICE_WIDTH * (ends + 1)], 1)
