"""Draws the model's maps of single words onto the page, where those words are written."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from examiner_app.case.collections.views import with_stated_style
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import PageSize
from examiner_app.engine.crops import WordCrop
from examiner_app.engine.description import Description
from examiner_app.engine.explain import score_attributions
from examiner_app.engine.model import Model
from examiner_app.workflow.examine import known_writer

OVERLAY_PIXELS = 2_500_000
"""The most pixels that an overlay has. The overlay of a larger page is reduced."""


def spread(words: Sequence[WordCrop], maps: Sequence[np.ndarray], page_size: PageSize) -> np.ndarray:
    """Return a float32 heat map of a page, made by drawing each word's own heat map at the word's position.

    A large page is scaled down to about `OVERLAY_PIXELS`. Where words overlap, the larger magnitude wins.
    """
    factor = min(1.0, math.sqrt(OVERLAY_PIXELS / (page_size.width * page_size.height)))
    size = np.maximum(np.round(np.array([page_size.width, page_size.height]) * factor).astype(int), 1)
    page = np.zeros((size[1], size[0]), np.float32)
    for word, values in zip(words, maps, strict=True):
        quad = np.asarray(word.quad, float) * size / (page_size.width, page_size.height)
        left, top = np.maximum(np.floor(quad.min(axis=0)).astype(int), 0)
        right, bottom = np.minimum(np.ceil(quad.max(axis=0)).astype(int), size)
        if right <= left or bottom <= top:
            continue
        rows, columns = word.ink.shape
        smooth = cv2.resize(values.astype(np.float32), (columns, rows), interpolation=cv2.INTER_LINEAR)
        corners = np.array([[0, 0], [columns, 0], [columns, rows], [0, rows]], np.float32) - np.float32(0.5)
        warp = cv2.getPerspectiveTransform(corners, (quad - (left, top) - 0.5).astype(np.float32))
        patch = cv2.warpPerspective(smooth, warp, (int(right - left), int(bottom - top)))
        there = page[top:bottom, left:right]
        np.copyto(there, patch, where=np.abs(patch) > np.abs(there))
    return page


def attention(description: Description, page: int, page_size: PageSize, stage: int) -> np.ndarray | None:
    """Return a page's heat map of the network's attention at one of its stages, or None if it has no such stage.

    The values are scaled so that 0 and 1 are the document's 5th and 99.5th percentiles.
    """
    masks = [each[stage] for each in description.attention if stage < len(each)]
    if not masks:
        return None
    low, high = np.percentile(np.concatenate([each.ravel() for each in masks]), (5, 99.5))
    stretched = [np.clip((each.astype(np.float32) - low) / max(high - low, 1), 0, 1) for each in masks]
    return _on_page(description, stretched, page, page_size)


def for_and_against(
    holdings: Holdings,
    model: Model,
    description: Description,
    document: str,
    writer: str,
    page: int,
    page_size: PageSize,
) -> np.ndarray | None:
    """Return a map of a page that runs from -1 where ink lowers a writer's score to 1 where it raises it.

    Returns None if that writer has no exemplar to compare with.
    """
    known = known_writer(holdings, model, writer)
    profile = with_stated_style(description.profile, holdings.snapshot().contents.documents.get(document))
    reference = known.reference(writer, profile) if known and profile else None
    if reference is None:
        return None
    weights = score_attributions(model, description, reference)
    strokes = [
        np.clip(_near_ink(each, word), -1, 1) for each, (_, word) in zip(weights, description.words, strict=True)
    ]
    return _on_page(description, strokes, page, page_size)


def _near_ink(values: np.ndarray, word: WordCrop) -> np.ndarray:
    """Restrict a word's map to its strokes, because the network's coarse cells also cover bare paper."""
    smooth = cv2.resize(values, word.ink.shape[::-1], interpolation=cv2.INTER_LINEAR)
    halo = cv2.GaussianBlur(cv2.dilate(word.ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))), (0, 0), 1.0)
    return smooth * halo / np.float32(255)


def _on_page(description: Description, maps: Sequence[np.ndarray], page: int, page_size: PageSize) -> np.ndarray:
    here = [number for number, (on, _) in enumerate(description.words) if on == page]
    return spread([description.words[each][1] for each in here], [maps[each] for each in here], page_size)
