"""The inputs of the published baseline networks: words as squares, pieces of the page, and pen strokes."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..layout.geometry import resize_image
from .network import NetworkInputs, Origins, word_placements

PIECE = 96, 384
"""The rows and columns of one piece of a page."""
WINDOW = 100
"""The number of pen steps in one input."""
STEP = 2.5
"""The length of one pen step, in pixels at the standard size."""


def square_of(word: np.ndarray, side: int) -> tuple[np.ndarray, tuple[int, int, int, int]]:
    """Return a word scaled and padded to a square of `side` pixels, with its x, y, width and height in the square."""
    scaled, _ = resize_image(word, side / max(word.shape), side / max(word.shape))
    height, width = scaled.shape
    x, y = (side - width) // 2, (side - height) // 2
    return np.pad(scaled, ((y, side - height - y), (x, side - width - x))), (x, y, width, height)


def compose_page(words: Sequence[np.ndarray], origins: Origins) -> tuple[np.ndarray, np.ndarray]:
    """Return the upright page trimmed to its writing, and the index of the word at each pixel, or -1."""
    top_lefts = np.asarray(origins) - np.min(origins, axis=0)
    width, height = (top_lefts + [word.shape[::-1] for word in words]).max(0)
    page, owners = np.zeros((height, width), np.uint8), np.full((height, width), -1, np.int16)
    for index, (word, (x, y)) in enumerate(zip(words, top_lefts, strict=True)):
        place = np.s_[y : y + word.shape[0], x : x + word.shape[1]]
        page[place] = np.maximum(page[place], word)
        owners[place][word > 60] = index
    return page, owners


def page_square(page: np.ndarray, side: int, where: Sequence[float] = (0.5, 0.5)) -> np.ndarray:
    """Return a square crop that covers about a ninth of the page's area, scaled to `side` by `side` pixels.

    `where` gives the crop's vertical and horizontal position, each from 0 (top or left edge) to 1 (bottom or right
    edge).
    """

    length = min(max(round(page.size**0.5 / 3), 96), *page.shape)
    y, x = (round(share * (extent - length)) for share, extent in zip(where, page.shape, strict=True))
    return square_of(page[y : y + length, x : x + length], side)[0]


def square_inputs(words: Sequence[np.ndarray], origins: Origins, side: int) -> NetworkInputs:
    """Return a baseline network's inputs: a square image of each word, and one of the middle of the page."""
    squares, boxes = zip(*(square_of(word, side) for word in words), strict=True)
    items, places = np.stack(squares), np.array(boxes)
    places[:, 0] += side * np.arange(len(words))
    owners = np.where(items[:, ::2, ::2] > 60, np.arange(len(words), dtype=np.int16)[:, None, None], -1)
    patch = page_square(compose_page(words, origins)[0], side)
    return NetworkInputs(items[:, None], owners, [word.shape for word in words], patch, word_placements(words, places))


def page_for_pieces(page: np.ndarray) -> np.ndarray:
    """Return the page image scaled by 2/3 and padded, so that crops of shape `PIECE` can be cut from it."""
    page, _ = resize_image(page, 2 / 3, 2 / 3)
    return np.pad(page, [(0, max(0, size - extent)) for extent, size in zip(page.shape, PIECE, strict=True)])


def piece_inputs(words: Sequence[np.ndarray], origins: Origins) -> NetworkInputs:
    """Return a baseline network's inputs: equal-sized crops that cover the page, overlapping as needed."""
    whole, owners = compose_page(words, origins)
    page = page_for_pieces(whole)
    rows, columns = (
        np.minimum(np.arange(new) * 3 // 2, old - 1) for new, old in zip(page.shape, whole.shape, strict=True)
    )
    owners = np.where(page > 20, owners[np.ix_(rows, columns)], -1)
    ys, xs = (
        np.linspace(0, extent - size, -(-extent // size)).astype(int)
        for extent, size in zip(page.shape, PIECE, strict=True)
    )
    cuts = [np.s_[y : y + PIECE[0], x : x + PIECE[1]] for y in ys for x in xs]
    cuts = [cut for cut in cuts if owners[cut].max() >= 0] or cuts[:1]
    return NetworkInputs(
        np.stack([page[cut] for cut in cuts])[:, None],
        np.stack([owners[cut] for cut in cuts]),
        [w.shape for w in words],
    )


def trace(ink: np.ndarray) -> np.ndarray:
    """Return a simulated pen path for a word's image, with shape (steps, 3): dx, dy, and 1 for pen down or 0 for up.

    The literature calls this input "random hybrid strokes". A scan does not record the order of the strokes, so the pen
    follows the ink's outlines from left to right. Unlike a skeleton, outlines need no guess at junctions.
    """
    fine = (cv2.resize(ink, None, fx=2, fy=2) > 110).view(np.uint8)
    contours, _ = cv2.findContours(fine, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    outlines = sorted((c.reshape(-1, 2) / 2 for c in contours if len(c) >= 12), key=lambda points: points[:, 0].min())
    steps, last = [np.zeros((0, 3))], np.array([0.0, len(ink) / 2])
    for outline in outlines:
        ring = np.roll(outline, -int(outline[:, 0].argmin()), axis=0)
        ring = (np.roll(ring, 1, axis=0) + ring + np.roll(ring, -1, axis=0)) / 3
        arc = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(ring, axis=0), axis=1))])
        at = np.arange(0, arc[-1], STEP)
        points = np.stack([np.interp(at, arc, ring[:, 0]), np.interp(at, arc, ring[:, 1])], 1)
        steps.append(np.array([[*np.clip((points[0] - last) / (4 * STEP), -3, 3), 0]]))
        steps.append(np.pad(np.diff(points, axis=0) / STEP, ((0, 0), (0, 1)), constant_values=1))
        last = points[-1]
    return np.concatenate(steps).astype(np.float32)


def stroke_inputs(words: Sequence[np.ndarray]) -> NetworkInputs:
    """Return the pen steps of all the words, cut into windows of `WINDOW` steps."""
    traced = [trace(word) for word in words]
    steps = np.concatenate([np.zeros((1, 3), np.float32), *traced])
    owners = np.concatenate([[0], np.repeat(np.arange(len(words)), [len(part) for part in traced])])
    picks = (np.arange(-(-len(steps) // WINDOW) * WINDOW) % len(steps)).reshape(-1, 1, WINDOW)
    return NetworkInputs(
        np.ascontiguousarray(steps[picks].transpose(0, 3, 1, 2)), owners[picks], [word.shape for word in words]
    )
