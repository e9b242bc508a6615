"""From a page to its loose ink: cut from the desk, flattened, levelled, with ruling and masked regions taken out."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..scans.page import WHOLE, Page
from .geometry import apply, bounding_box, corners, framed, resize, scaling, shift, turned_mask, warp
from .ink import Ink, darkness_of, is_negative, pen_width, separate, square_pixels
from .learned_ink import HALF_COVERED, edge_width, handwriting_in
from .measured import Measured
from .model import Box, PageEdits, Reason
from .ruling import find_ruling
from .sheet import find_sheet, flattening

MOST_PIXELS = 9_500_000
"""The layout works on no more pixels than this: A4 at a little over 300 dpi."""
SHORT_SIDE = 1700
COARSE_PEN = 3.2
"""In pixels. A scan whose strokes are narrower is enlarged."""
ON_THE_SHEET = 0.85
LINE_LONG, RULED_LONG, LEVEL, MARGIN = 16, 500, 2, 24
"""Ink so many sizes long, or ruling of so many pixels, is levelled if it tilts by so many degrees."""
SHAPE_SIDE = 3000
"""A freehand mask is drawn at no more than this many pixels a side, which bounds its memory."""


@dataclass(frozen=True, eq=False)
class LooseInk:
    ink: Measured
    """What may be writing."""
    removed: dict[Reason, np.ndarray]
    from_page: np.ndarray
    """The transform from the untouched page to these masks."""
    turn: float
    """The degrees by which that transform turns the page."""
    depth: float
    """The share of the paper's light that the darker strokes take away."""
    beyond: int = 0
    """Roughly, the pixels of ink that were cut off with the desk. They may be another sheet's."""
    blur: float = 0.0
    """For the network's ink: how wide the edges of the strokes were, in the untouched page's pixels."""

    @property
    def mask(self) -> np.ndarray:
        return self.ink.mask

    @property
    def sense(self) -> int:
        """-1 in a mirror, where turns go the other way."""
        return 1 if np.linalg.det(self.from_page) > 0 else -1

    def only(self, mask: np.ndarray) -> "LooseInk":
        return replace(self, ink=Measured(mask))

    def mirrored(self) -> "LooseInk":
        mirror = shift(self.mask.shape[1], 0) @ scaling(-1, 1)
        removed = {reason: cv2.flip(mask, 1) for reason, mask in self.removed.items()}
        return replace(self.only(cv2.flip(self.mask, 1)), removed=removed, from_page=mirror @ self.from_page)


def pixels_of(page: Page) -> tuple[np.ndarray, np.ndarray]:
    """The pixels in which handwriting is sought, and the transform to them from the untouched page."""
    pixels, (x, y, width, height) = (page.untyped.pixels, page.untyped.area) if page.untyped else (page.pixels, WHOLE)
    across, down = pixels.shape[1] / (width * page.width), pixels.shape[0] / (height * page.height)
    return pixels, scaling(across, down) @ shift(-x * page.width, -y * page.height)


def loose_ink(page: Page, edits: PageEdits) -> LooseInk:
    """Whatever is darker than its paper, less the ruling."""
    pixels, matrix = _working_pixels(page)
    if is_negative(pixels):
        pixels = cv2.bitwise_not(pixels)
    darkness, step, beyond = _on_sheet(pixels)
    ink, finer = _finely(darkness, separate)
    ink, level, turn, measured = _levelled(ink)
    loose = _edited(ink, measured, find_ruling(ink, measured.rough), level @ finer @ step @ matrix, turn, edits)
    return replace(loose, beyond=beyond)


def learned_ink(page: Page, edits: PageEdits, scale: float | None = None) -> tuple[LooseInk, float]:
    """What the ink network takes for handwriting, and the scale at which it saw the page.

    Unless that is given, a page is brought to about 200 dpi if it is A4.
    """
    pixels, matrix = _working_pixels(page)
    own = float(np.sqrt(np.linalg.det(matrix)))
    factor = min(1.0, SHORT_SIDE / min(pixels.shape[:2])) if scale is None else scale / own
    factor = min(factor, float(np.sqrt(MOST_PIXELS / (pixels.shape[0] * pixels.shape[1]))))
    pixels, step = resize(pixels, factor, factor)
    blur = edge_width(pixels, cover := handwriting_in(pixels)) / (factor * own)
    cover, flat = _flattened(cover, pixels)
    ink, finer = _finely(cover, lambda each: Ink(each, (each > HALF_COVERED).view(np.uint8), 0.0))
    ink, level, turn, measured = _levelled(ink)
    loose = _edited(ink, measured, np.zeros_like(ink.mask), level @ finer @ flat @ step @ matrix, turn, edits)
    return replace(loose, blur=blur), factor * own


def _working_pixels(page: Page) -> tuple[np.ndarray, np.ndarray]:
    pixels, matrix = pixels_of(page)
    aspect = page.dpi[0] / page.dpi[1] if page.dpi else 1.0
    pixels, step = square_pixels(pixels, aspect if abs(aspect - 1) > 0.01 else 1.0, MOST_PIXELS)
    return pixels, step @ matrix


def _finely(darkness: np.ndarray, cut: Callable[[np.ndarray], Ink]) -> tuple[Ink, np.ndarray]:
    """The greys of a coarse scan hold the edges of its strokes more finely than its pixels do."""
    ink = cut(darkness)
    if darkness.size * 2.25 < MOST_PIXELS and 0 < pen_width(ink.mask) < COARSE_PEN:
        darkness, step = resize(darkness, *[2.0 if darkness.size * 4 < MOST_PIXELS else 1.5] * 2)
        return cut(darkness), step
    return ink, np.eye(3)


def _edited(
    ink: Ink, measured: Measured, ruling: np.ndarray, matrix: np.ndarray, turn: float, edits: PageEdits
) -> LooseInk:
    mask, removed = cv2.subtract(ink.mask, ruling), {Reason.RULING: ruling}
    if edits.masks or edits.shapes or edits.keep:
        wanted = region(edits.keep, matrix, mask) if edits.keep else np.ones_like(mask)
        wanted &= 1 - masked(edits, matrix, mask)
        removed[Reason.MASKED], mask = mask & (1 - wanted), mask & wanted
    inked = ink.darkness[::4, ::4][mask[::4, ::4] > 0]
    if turn or any(map(cv2.countNonZero, removed.values())):
        measured = Measured(mask)
    return LooseInk(measured, removed, matrix, turn, float(np.percentile(inked, 90)) / 255 if inked.size else 0.0)


def region(boxes: tuple[Box, ...], from_page: np.ndarray, like: np.ndarray) -> np.ndarray:
    inside = np.zeros_like(like)
    for box in boxes:
        cv2.fillConvexPoly(inside, np.round(apply(from_page, corners(box)) - 0.5).astype(np.int32), 1)
    return inside


def masked(edits: PageEdits, from_page: np.ndarray, like: np.ndarray) -> np.ndarray:
    """1 under the boxes, lassos and brush strokes that leave something out."""
    inside = region(edits.masks, from_page, like)
    for shape in edits.shapes:
        x, y, width, height = shape.box
        factor = min(1.0, SHAPE_SIDE / max(width, height))
        to_own = scaling(factor, factor) @ shift(-x, -y)
        own = np.zeros((int(height * factor) + 1, int(width * factor) + 1), np.uint8)
        points = np.round(apply(to_own, np.array(shape.points))).astype(np.int32)
        if shape.brush:
            cv2.polylines(own, [np.concatenate([points[:1], points])], False, 1, max(1, round(shape.brush * factor)))
        else:
            cv2.fillPoly(own, [points], 1)
        left, top, across, down = bounding_box(apply(from_page, corners(shape.box)), like.shape[1], like.shape[0])
        to_part = shift(-left, -top) @ from_page @ np.linalg.inv(to_own)
        inside[top : top + down, left : left + across] |= warp(own, to_part, (across, down), smooth=False)
    return inside


def _within(outline: np.ndarray, ink: np.ndarray) -> np.ndarray:
    return np.asarray(ink * cv2.fillPoly(np.zeros_like(ink), [np.round(outline).astype(np.int32)], 1))


def _on_sheet(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    darkness, sheet = darkness_of(pixels), find_sheet(pixels)
    if sheet is None:
        return darkness, np.eye(3), 0
    (outline, quad), inked = sheet, np.count_nonzero(darkness > HALF_COVERED)
    darkness = _within(outline, darkness)
    matrix, size = framed(np.eye(3) if quad is None else flattening(quad), outline)
    return warp(darkness, matrix, size), matrix, int(inked - np.count_nonzero(darkness > HALF_COVERED))


def _flattened(cover: np.ndarray, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As seen from straight above, if a whole sheet is in view and the writing is on it."""
    outline, quad = find_sheet(pixels) or (None, None)
    if outline is None or quad is None:
        return cover, np.eye(3)
    on_sheet = _within(outline, cover)
    if on_sheet.sum() < ON_THE_SHEET * cover.sum():
        return cover, np.eye(3)
    matrix, size = framed(flattening(quad), outline)
    return warp(on_sheet, matrix, size), matrix


def _is_ruled_through(ink: Ink) -> bool:
    return bool(ink.mask[:, :2].any() and ink.mask[:, -2:].any() and max(ink.mask.shape) > RULED_LONG)


def _levelled(ink: Ink) -> tuple[Ink, np.ndarray, float, Measured]:
    """The ink cropped, and turned so that its lines and ruling are level or upright. Last, its mask before the turn."""
    x, y, width, height = cv2.boundingRect(ink.mask)
    if not width:
        return ink, np.eye(3), 0.0, Measured(ink.mask)
    x, y = max(0, x - MARGIN), max(0, y - MARGIN)
    crop = np.s_[y : y + height + 2 * MARGIN, x : x + width + 2 * MARGIN]
    measured = Measured(ink.mask[crop].copy())
    long = max(width, height) > LINE_LONG * measured.rough or _is_ruled_through(ink)
    turn = (measured.angle + 45) % 90 - 45 if long else 0.0
    if abs(turn) < LEVEL:
        return Ink(ink.darkness[crop], measured.mask, ink.noise), shift(-x, -y), 0.0, measured
    mask, matrix = turned_mask(ink.mask, turn, MARGIN)
    return Ink(warp(ink.darkness, matrix, mask.shape[::-1]), mask, ink.noise), matrix, turn, measured
