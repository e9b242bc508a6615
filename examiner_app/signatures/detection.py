"""Detects the signatures on a page, and cuts each out without the lines, print and stamps that cross it.

Throughout this module, `inch` is the length of one inch of paper in working pixels.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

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
    pairwise_iou,
    rotation_matrix,
    transform_points,
    translation_matrix,
    warp_image,
)
from ..layout.ink import MIN_INK_DARKNESS, is_negative, measure_darkness, pen_width, to_square_pixels
from ..scans.page import HandwritingLayer, Page
from ..scans.placed import PlacedObject
from .background_removal import is_clean_cut_out, remove_background
from .cutting_out import CleanedImage, crop_ink, cut_out, mask_box, without_dust
from .grouping import MarkGroup, MarkKind, group_marks, mark_kind
from .signature import ASSUMED_DPI, Signature
from .strokes import MIN_TURNS, stroke_mask

A4_INCHES = 8.27
"""The width of an A4 sheet, in inches."""
WHOLE_PAGE_PIXELS = 2_500_000
"""An image with at least this many pixels and no stated resolution is assumed to be an A4 sheet."""
PLAUSIBLE_DPI = (60, 1200)
MAX_PEN_INCHES = 0.022
"""The widest plausible pen stroke, in inches."""
MAX_CUT_OUT_AREA = 25
"""An image smaller than this many square inches may be a signature that is already cut out."""
CONTEXT_PIXELS = 300
"""This many pixels around a drawn region are cleaned with it, so that a printed line can be recognised."""
OUTLINE_MARGIN = 12
"""The margin, in the page's pixels, that is kept around a signature that the program found."""
MIN_PLACED_SHARE = 0.15
"""A signature on a scan belongs to an object in the same place if it fills this share of the object's area."""


def extract_ink(page: Page) -> np.ndarray | None:
    """Return the ink of a page that is known to hold one signature and nothing else, or None if it is blank."""
    darkness = measure_darkness(page.pixels)
    strokes = without_dust(_stroke_mask(darkness))
    return crop_ink(darkness, strokes, mask_box(strokes)) if strokes.any() else None


def find_signatures(
    page: Page,
    edits: PageEdits = NO_EDITS,
    dpi: tuple[float, float] | None = None,
    placed: Sequence[PlacedObject] = (),
) -> list[Signature]:
    """Return the signatures, initials and other short writing on a page, in that order, the most prominent first.

    If `edits` marks regions as the only ones to examine, all the writing in them is treated as one signature. `dpi`
    overrides the page's resolution. `placed` holds the pictures, drawings and text that are stored in the file as
    separate objects on the page.
    """
    dpi, found, taken = dpi or page.dpi, list[Signature](), list[Box]()
    for each in placed:
        box = _box_on(page, each)
        if each.pixels is None or (edits.keep and not any(_share_inside(box, kept) for kept in edits.keep)):
            continue
        alone = replace(page, handwriting_layer=HandwritingLayer(each.pixels, each.area, ()))
        # A picture can be placed at any size, so its resolution on the page says nothing about the pen's movement.
        own = [_as_placed(e, each) for e in _signatures_in_image(alone, edits, None, ASSUMED_DPI)]
        found += [e for e in own if all(_share_inside(e.box, other.box) < 0.8 for other in found)]
        taken += [box] * bool(own)
    for signature in _signatures_in_image(page, replace(edits, masks=(*edits.masks, *taken)), dpi):
        holders = [each for each in placed if _holds(page, each, signature.box)]
        fits = pairwise_iou([signature.box], [_box_on(page, each) for each in holders])
        found.append(_as_placed(signature, holders[fits.argmax()]) if holders else signature)
    if edits.keep and found:
        return [max(found, key=lambda each: each.box[2] * each.box[3])]
    return sorted(found, key=lambda each: list(MarkKind).index(each.kind))


def outline_of(signature: Signature) -> Box:
    """Return a box that holds a signature with a small margin. It may reach beyond the page."""
    x, y, width, height = signature.box
    return x - OUTLINE_MARGIN, y - OUTLINE_MARGIN, width + 2 * OUTLINE_MARGIN, height + 2 * OUTLINE_MARGIN


def signatures_and_initials(found: Iterable[Signature]) -> list[Signature]:
    """Return only the signatures and initials in `found`, in reading order, leaving out dates and other writing."""
    return [each for each in in_reading_order(found) if each.kind is not MarkKind.OTHER]


def in_reading_order(found: Iterable[Signature]) -> list[Signature]:
    """Sort signatures by page, row and column. Initials follow all the signatures, and other writing comes last."""
    own = list(found)

    def place(signature: Signature) -> tuple[int, ...]:
        x, y, _, height = signature.box
        beside = [e.box for e in own if (e.page, e.kind) == (signature.page, signature.kind)]
        row = min(top for _, top, _, tall in beside if top <= y + height / 2 and top + tall >= y + height / 2)
        return list(MarkKind).index(signature.kind), signature.page, row, x

    return sorted(own, key=place)


def _box_on(page: Page, placed: PlacedObject) -> Box:
    x, y, width, height = np.multiply(placed.area, (page.width, page.height) * 2).tolist()
    return int(x) - 2, int(y) - 2, int(width) + 6, int(height) + 6


def _share_inside(box: Box, other: Box) -> float:
    sides = np.minimum(np.add(box[:2], box[2:]), np.add(other[:2], other[2:])) - np.maximum(box[:2], other[:2])
    return float(sides.clip(0).prod() / max(box[2] * box[3], 1))


def _holds(page: Page, placed: PlacedObject, box: Box) -> bool:
    area = _box_on(page, placed)
    return _share_inside(box, area) > 0.7 and (not placed.over_scan or _share_inside(area, box) > MIN_PLACED_SHARE)


def _as_placed(signature: Signature, placed: PlacedObject) -> Signature:
    return replace(signature, origin=placed.origin, stretch=placed.stretch, dpi=None)


def _signatures_in_image(
    page: Page, edits: PageEdits, dpi: tuple[float, float] | None, fixed_inch: float | None = None
) -> Iterator[Signature]:
    pixels, from_page = _working_pixels(page, edits, dpi)
    if not pixels.size:
        return
    scale, darkness = float(np.hypot(*from_page[:2, 0])), measure_darkness(pixels)
    marks = _stroke_mask(darkness) & (1 - rasterize_masks(edits, from_page, darkness))
    kept = rasterize_boxes(edits.keep, from_page, darkness) if edits.keep else np.ones_like(marks)
    if not (marks & kept).any():
        return
    inch = fixed_inch or float(np.clip(scale * dpi[0] if dpi else _estimate_dpi(page, scale, marks), *PLAUSIBLE_DPI))
    small = darkness.size < MAX_CUT_OUT_AREA * max(inch, ASSUMED_DPI) ** 2
    if small and is_clean_cut_out(pixels, darkness, marks, inch):
        own, lines, handwriting = marks, np.zeros_like(marks), marks
    else:
        own, lines, handwriting = remove_background(pixels, darkness, marks, inch)
    image = CleanedImage(darkness, marks, own, lines, handwriting, inch)
    # A cut-out is one signature at any size, but a small form may have several, each on its own line.
    is_alone = bool(edits.keep) or (small and (marks & ~own).sum() < own.sum() / 2 and _line_count(lines, inch) < 2)
    if not (own := without_dust(own & kept)).any():
        return
    x, y, width, height = box = mask_box(own)
    whole = MarkGroup(box, own[y : y + height, x : x + width])
    groups = [whole] if is_alone else group_marks(own, lines, inch)
    if edits.keep and mark_kind(whole, inch) is MarkKind.INITIALS:
        groups = [replace(whole, kind=MarkKind.INITIALS)]
    for signature in filter(None, (cut_out(image, each) for each in groups)):
        kind = MarkKind.OTHER if not edits.keep and _is_scrap(signature) else signature.kind
        x, y, width, height = signature.box
        outline = transform_points(np.linalg.inv(from_page), box_corners((x + 0.5, y + 0.5, width - 1, height - 1)))
        box, resolution = bounding_box(outline, page.width, page.height), scale * dpi[0] if dpi else None
        found = replace(signature, page=page.index, box=box, kind=kind, dpi=resolution, is_revealed=page.revealed_ink)
        if not is_alone and kind is not MarkKind.OTHER:
            # By itself it is cleaned at full resolution, and exactly as it is once a case has outlined it.
            again = _signatures_in_image(page, replace(edits, keep=(outline_of(found),)), dpi, fixed_inch)
            found = replace(next(again, found), kind=kind)
        yield found


def _is_scrap(signature: Signature) -> bool:
    """Return whether a mark is a tick, a bracket, or the remains of print or of a stamp."""
    return signature.strokes.turns < MIN_TURNS or (signature.kind is MarkKind.INITIALS and signature.crossed > 0.5)


def _line_count(lines: np.ndarray, inch: float) -> int:
    stats = cv2.connectedComponentsWithStats(cv2.dilate(lines, np.ones((9, int(inch / 4) | 1), np.uint8)))[2]
    return int(np.count_nonzero(stats[1:, cv2.CC_STAT_WIDTH] > inch))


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
