"""Redrawing stored words as a page, with or without a flaw, so that they can go through the layout like a scan."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from examiner_app.engine.baseline_inputs import compose_page
from examiner_app.layout.pen import SUPERSAMPLING
from examiner_app.scans.page import Page

from .augment import augment_word, random_conditions
from .flaws import FLAWS, simulate_scan
from .store import StoredPage


def random_excerpt(page: StoredPage, amount: float, rng: np.random.Generator) -> range:
    """Choose the indices of consecutive words that are about `amount` average words long, or all of a shorter page."""
    widths = page.words().table[:, 2]
    lengths = widths * page.amount / widths.sum()
    long_enough = np.flatnonzero((lengths > 0.7) & (np.cumsum(lengths[::-1])[::-1] >= amount))
    first = int(rng.choice(long_enough)) if len(long_enough) else 0
    return range(first, min(len(lengths), first + 1 + int(np.searchsorted(np.cumsum(lengths[first:]), amount - 0.4))))


def render_words(page: StoredPage, span: Sequence[int], rng: np.random.Generator) -> np.ndarray:
    """Draw the page's words whose indices are in `span` at their positions, as a uint8 image with 255 for ink.

    Half of the time, the words are redrawn with a random simulated pen.
    """
    words = page.words()
    masks = [words[index] for index in span]
    if rng.random() < 0.5:
        conditions = replace(random_conditions(rng), scale=1.0, stretch=1.0, turn=0.0)
        masks = [augment_word(mask, conditions, rng) for mask in masks]
    return np.pad(compose_page([mask * np.uint8(255) for mask in masks], words.origins[span] * SUPERSAMPLING)[0], 50)


def flawed_scan(ink: np.ndarray, flaw: str, severity: float, rng: np.random.Generator) -> Page:
    """Simulate a scan of `ink` (uint8, 255 for ink) with the flaw of this name, at a severity from 0 to 1."""
    page = FLAWS[flaw](cv2.GaussianBlur(ink, (0, 0), 0.6) / np.float32(255), severity, rng)
    return Page(simulate_scan(page, rng), ink.shape[1], ink.shape[0])
