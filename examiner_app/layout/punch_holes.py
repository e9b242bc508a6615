"""Recognises the shadows of punch holes, which the word classifier takes for the round letters of a word."""

from dataclasses import dataclass

import cv2
import numpy as np

from .geometry import box_gaps
from .words import WordInk


@dataclass(frozen=True)
class HoleParameters:
    """Thresholds for a punch hole. Distances are in x-heights."""

    max_length: float = 0.6
    """No part of a hole is longer than this many tiles. The longer words are the text."""
    min_text_length: float = 8
    """With fewer tiles of text than this, which is about a line, it is not known where the margin is."""
    min_margin_gap: float = 2.5
    """A hole lies at least this far to the side of all the text."""
    max_part_gap: float = 1.0
    """Marks that lie this close together are parts of one hole."""
    min_diameter: float = 2.4
    """A hole is larger than a letter or a digit."""
    rim: float = 0.55
    min_rim_share: float = 0.6
    """This share of a hole's ink lies further from its centre than `rim` times its radius."""
    max_aspect: float = 1.4
    """The longer side of a hole's box is within this multiple of the shorter."""


HOLES = HoleParameters()


def punch_holes(words: list[WordInk], lengths: np.ndarray, x_height: float) -> list[int]:
    """Return the indices of the detected words that are really punched holes in the page's margin.

    `lengths` holds each word's length in tiles, the fixed-width images that the word classifier takes as input.
    `x_height` is in pixels.
    """
    bounds, in_text = np.array([word.bounds for word in words]), lengths > HOLES.max_length
    if lengths[in_text].sum() < HOLES.min_text_length:
        return []
    gaps = np.maximum(bounds[in_text, 0].min() - bounds[:, 2], bounds[:, 0] - bounds[in_text, 2].max())
    marks = np.flatnonzero(gaps > HOLES.min_margin_gap * x_height)
    if not len(marks):
        return []
    together = box_gaps(bounds[marks].tolist(), bounds[marks]).max(2) < HOLES.max_part_gap * x_height
    rings = (marks[near].tolist() for near in together if _is_ring([words[i] for i in marks[near]], x_height))
    return sorted({index for ring in rings for index in ring})


def _is_ring(parts: list[WordInk], x_height: float) -> bool:
    points = np.vstack([np.argwhere(each.image)[:, ::-1] + each.corner for each in parts]).astype(np.float32)
    (centre, radius), sides = cv2.minEnclosingCircle(points), np.ptp(points, axis=0)
    on_rim = np.hypot(*(points - centre).T) > HOLES.rim * radius
    is_round = sides.max() < HOLES.max_aspect * sides.min()
    return bool(is_round and sides.min() > HOLES.min_diameter * x_height and on_rim.mean() > HOLES.min_rim_share)
