"""Detects the signatures on a page, and cuts each out without the lines, print and stamps that cross it.

Throughout this module, `inch` is the length of one inch of paper in working pixels.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from ..layout.analysis import NO_EDITS
from ..layout.binarization import MAX_LAYOUT_PIXELS, handwriting_pixels, rasterize_boxes, rasterize_masks
from ..layout.elements import Box, PageEdits
from ..layout.geometry import (
    bounding_box,
    box_corners,
    enclosing_box,
    fit_to_frame,
    rotation_matrix,
    transform_points,
    translation_matrix,
    warp_image,
)
from ..layout.ink import MIN_INK_DARKNESS, is_negative, measure_darkness, pen_width, to_square_pixels
from ..scans.page import Page
from .background_removal import is_clean_cut_out, remove_background
from .strokes import SignatureStrokes, stroke_mask

ASSUMED_DPI = 300
"""The resolution that is assumed for a small image that does not state one."""
A4_INCHES = 8.27
"""The width of an A4 sheet, in inches."""
WHOLE_PAGE_PIXELS = 2_500_000
"""An image with at least this many pixels and no stated resolution is assumed to be an A4 sheet."""
PLAUSIBLE_DPI = (60, 1200)
MAX_PEN_INCHES = 0.022
"""The widest plausible pen stroke, in inches."""
MAX_CUT_OUT_AREA = 25
"""An image smaller than this many square inches may be a signature that is already cut out."""
CONTEXT_PIXELS = 60
"""The network also sees this many pixels around a drawn region, so that it can recognise a printed line."""
MARGIN = 6
"""The blank margin around a signature that is cut out, in pixels."""
DUST_PIXELS = 40
"""A cluster of marks with fewer pixels than this is dust."""
DUST_FRACTION = 0.01
"""A cluster with less than this fraction of the largest cluster's ink is dust too."""
DUST_DISTANCE = 25
"""Marks within this many pixels of one another form one cluster."""
MAX_INCHES, MIN_INCHES = (6.5, 4.0), (0.3, 0.12)
"""The largest and smallest (width, height) of a signature, in inches."""
MAX_GAP_INCHES = (0.4, 0.13)
"""Parts closer than this (across, down), in inches, belong to one signature. Taller parts may be further apart."""
FRAGMENT_INCHES = (1.0, 0.25)
"""A part narrower or lower than this (width, height), in inches, may be a detached piece of a signature."""
MAX_PARTS, MAX_DETECTIONS = 400, 24
MIN_PROMINENCE = 0.1
"""A detection with less than this fraction of the best one's prominence is taken for a date, a tick or a scrap."""


@dataclass(frozen=True, eq=False)
class Signature:
    """The ink of one signature, cut out of its page."""

    ink: np.ndarray
    """The darkness of the strokes as uint8, and 0 elsewhere. The pixels are square."""
    page: int = 0
    box: Box = (0, 0, 0, 0)
    """The signature's position on its page, in the page's pixels."""
    dpi: float | None = None
    """The resolution of `ink`, or None if the page has no scale."""
    crossed: float = 0.0
    """The fraction of the strokes that touch something that was removed, or that may not be handwriting."""

    @cached_property
    def strokes(self) -> SignatureStrokes:
        """The strokes at a standard size, with their measurements."""
        return SignatureStrokes.of(self.ink)

    @cached_property
    def is_bilevel(self) -> bool:
        """Whether this is a black-and-white copy, which has lost the grey levels that show pen pressure."""
        inked = self.ink[self.ink > MIN_INK_DARKNESS]
        return bool(np.mean(inked > 0.9 * inked.max()) > 0.8)

    def turned(self, quarters: int) -> "Signature":
        """Return the signature rotated anticlockwise by this many quarter turns."""
        return replace(self, ink=np.ascontiguousarray(np.rot90(self.ink, quarters)))


def extract_ink(page: Page) -> np.ndarray | None:
    """Return the ink of a page that is known to hold one signature and nothing else, or None if it is blank."""
    darkness = measure_darkness(page.pixels)
    strokes = _without_dust(_stroke_mask(darkness))
    return _crop_ink(darkness, strokes, _box(strokes)) if strokes.any() else None


def find_signatures(page: Page, edits: PageEdits = NO_EDITS, dpi: tuple[float, float] | None = None) -> list[Signature]:
    """Return the possible signatures on a page, the most prominent first.

    If the examiner kept regions in `edits`, all the writing in them is one signature. `dpi` overrides the page's
    resolution.
    """
    dpi = dpi or page.dpi
    pixels, from_page = _working_pixels(page, edits, dpi)
    scale = float(np.hypot(*from_page[:2, 0]))
    darkness = measure_darkness(pixels)
    marks = _stroke_mask(darkness) & (1 - rasterize_masks(edits, from_page, darkness))
    if edits.keep:
        marks &= rasterize_boxes(edits.keep, from_page, darkness)
    if not marks.any():
        return []
    inch = float(np.clip(scale * dpi[0] if dpi else _estimate_dpi(page, scale, marks), *PLAUSIBLE_DPI))
    small = darkness.size < MAX_CUT_OUT_AREA * max(inch, ASSUMED_DPI) ** 2
    is_clean = small and is_clean_cut_out(pixels, darkness, marks, inch)
    own, handwriting = (marks, marks) if is_clean else remove_background(pixels, darkness, marks, inch)
    rest = marks & ~own
    if not (own := _without_dust(own)).any():
        return []
    alone = edits.keep or (small and rest.sum() < own.sum() / 2)
    near_rest, found = cv2.dilate(rest, np.ones((5, 5), np.uint8)), []
    for x, y, width, height in [_box(own)] if alone else _signature_boxes(own, inch):
        area = np.s_[y : y + height, x : x + width]
        outline = transform_points(np.linalg.inv(from_page), box_corners((x + 0.5, y + 0.5, width - 1, height - 1)))
        ink = _crop_ink(darkness[area] * (1 - rest[area]), own[area], (0, 0, width, height)) if rest.any() else None
        signature = Signature(
            _crop_ink(darkness, own, (x, y, width, height)) if ink is None else ink,
            page.index,
            bounding_box(outline, page.width, page.height),
            scale * dpi[0] if dpi else None,
            float(((near_rest[area] > 0) | (handwriting[area] < 0.5))[own[area] > 0].mean()),
        )
        if len(signature.strokes.centre_line) > DUST_PIXELS:
            found.append(signature)
    return found


def _estimate_dpi(page: Page, scale: float, marks: np.ndarray) -> float:
    """Estimate the working pixels per inch. A large image is an A4 sheet, unless its pen would then be too broad."""
    if page.width * page.height < WHOLE_PAGE_PIXELS:
        return scale * ASSUMED_DPI
    return max(scale * min(page.width, page.height) / A4_INCHES, pen_width(marks) / MAX_PEN_INCHES)


def _working_pixels(page: Page, edits: PageEdits, dpi: tuple[float, float] | None) -> tuple[np.ndarray, np.ndarray]:
    """Return the page as dark on light, with square pixels, cropped and rotated as edited, and the transform to it."""
    pixels, matrix = handwriting_pixels(page)
    if is_negative(pixels):
        pixels = cv2.bitwise_not(pixels)
    if edits.keep:
        outward = CONTEXT_PIXELS * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
        kept = transform_points(matrix, box_corners(enclosing_box(edits.keep))) + outward
        x, y, width, height = bounding_box(kept, pixels.shape[1], pixels.shape[0])
        pixels, matrix = pixels[y : y + height, x : x + width], translation_matrix(-x, -y) @ matrix
    pixels, step = to_square_pixels(pixels, dpi[0] / dpi[1] if dpi else 1.0, MAX_LAYOUT_PIXELS)
    if edits.rotation:
        turn, size = fit_to_frame(
            rotation_matrix(edits.rotation), box_corners((0, 0, pixels.shape[1], pixels.shape[0]))
        )
        paper = np.median(pixels[::4, ::4], (0, 1)).astype(np.uint8)
        inside = warp_image(np.full_like(pixels, 255), turn, size) == 255
        pixels, step = np.where(inside, warp_image(pixels, turn, size), paper), turn @ step
    return pixels, step @ matrix


def _stroke_mask(darkness: np.ndarray) -> np.ndarray:
    """Return a mask of the strokes that are darker than the grain of the paper."""
    sample = darkness[::3, ::3]
    floor, upper = np.percentile(sample, [50, 70])
    if darkness.max() < floor + MIN_INK_DARKNESS:
        return np.zeros_like(darkness)
    return np.asarray(stroke_mask(darkness) & (darkness > min(floor + 5 * (upper - floor), floor + 40)))


def _box(mask: np.ndarray) -> Box:
    x, y, width, height = cv2.boundingRect(mask)
    return x, y, width, height


def _without_dust(strokes: np.ndarray) -> np.ndarray:
    count, labels = cv2.connectedComponents(cv2.dilate(strokes, np.ones((DUST_DISTANCE, DUST_DISTANCE), np.uint8)))
    mass = np.bincount(labels[strokes > 0], minlength=count)
    is_kept = mass > max(DUST_PIXELS, DUST_FRACTION * mass.max())
    return np.asarray(strokes & is_kept.take(labels.astype(np.int32, copy=False)))


def _crop_ink(darkness: np.ndarray, strokes: np.ndarray, box: Box) -> np.ndarray:
    """Return the darkness of the strokes in `box`, with their soft edges, on a blank background with a margin."""
    x, y, width, height = box
    area = np.s_[y : y + height, x : x + width]
    return np.pad(darkness[area] * cv2.dilate(strokes[area], np.ones((5, 5), np.uint8)), MARGIN)


def _signature_boxes(strokes: np.ndarray, inch: float) -> list[Box]:
    """Return the boxes of signature-sized groups of marks. Those that are tall, intricate and low on the page are
    first.
    """
    near = cv2.dilate(strokes, np.ones((max(1, round(0.04 * inch)), max(1, round(0.1 * inch))), np.uint8))
    stats = cv2.connectedComponentsWithStats(near)[2]
    boxes = [tuple(stats[label, :4]) for label in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:MAX_PARTS]]
    groups: list[Box] = []
    for box in boxes:
        while joined := next((each for each in groups if _belong_together(each, box, inch)), None):
            groups.remove(joined)
            box = enclosing_box([box, joined])
        groups.append(box)
    weights = {}
    for x, y, width, height in groups:
        own = strokes[y : y + height, x : x + width]
        left, top, width, height = _box(own)
        inches = width / inch, height / inch
        if np.all(np.greater(inches, MIN_INCHES) & np.less(inches, MAX_INCHES)):
            weights[x + left, y + top, width, height] = np.sqrt(own.sum()) * height * (1 + y / len(strokes))
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)[:MAX_DETECTIONS]
    return [box for box in ranked if weights[box] > MIN_PROMINENCE * weights[ranked[0]]]


def _belong_together(first: Box, second: Box, inch: float) -> bool:
    across, down = (max(first[i] - second[i] - second[i + 2], second[i] - first[i] - first[i + 2]) for i in (0, 1))
    tall = min(max(first[3], second[3]), 1.5 * inch)
    # A dot, an underlining or a few small letters may stand above or below. Anything larger is another line.
    lesser = any(box[2] < FRAGMENT_INCHES[0] * inch or box[3] < FRAGMENT_INCHES[1] * inch for box in (first, second))
    reach = max(MAX_GAP_INCHES[1] * inch, 0.25 * tall) - 0.04 * inch if lesser else -0.3 * min(first[3], second[3])
    return across < max(MAX_GAP_INCHES[0] * inch, 0.5 * tall) and down < reach
