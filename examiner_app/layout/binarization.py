"""Binarizes a page: crops it to the sheet, corrects perspective and skew, and removes ruling and masked areas."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..scans.page import WHOLE_PAGE, Page
from .elements import Box, ExclusionReason, PageEdits
from .geometry import (
    bounding_box,
    box_corners,
    fit_to_frame,
    resize_image,
    rotate_mask,
    scaling_matrix,
    transform_points,
    translation_matrix,
    warp_image,
)
from .ink import ThresholdedInk, is_negative, measure_darkness, pen_width, threshold_darkness, to_square_pixels
from .ink_mask import InkMask
from .ink_network import COVERAGE_THRESHOLD, edge_width, predict_ink_coverage
from .ruling import find_ruling
from .sheet import find_sheet, perspective_correction

MAX_LAYOUT_PIXELS = 9_500_000
"""Layout analysis works on at most this many pixels, which is A4 at a little over 300 dpi."""


@dataclass(frozen=True)
class BinarizationParameters:
    """Settings for preparing a page's ink."""

    network_short_side: int = 1700
    """The ink network first sees a page with at most this many pixels on its short side: about 200 dpi for A4."""
    min_pen_width: float = 3.2
    """A scan whose strokes are narrower than this many pixels is enlarged before it is thresholded."""
    min_share_on_sheet: float = 0.85
    """The network's ink is cropped to a detected sheet only if this share of it lies on the sheet."""
    min_deskew_length: float = 16
    """Ink is deskewed at this stage only if it is longer than this many letter sizes, so that its angle is reliable."""
    min_ruled_length: int = 500
    """Ink that reaches both side edges, as ruling does, is deskewed if the picture is longer than this, in pixels."""
    min_skew: float = 2
    """A skew of fewer degrees than this is not corrected at this stage."""
    margin: int = 24
    """The blank paper that is kept around the ink, in pixels."""
    max_shape_side: int = 3000
    """A freehand mask is drawn with at most this many pixels a side, which bounds its memory."""


BINARIZATION = BinarizationParameters()


@dataclass(frozen=True, eq=False)
class BinarizedPage:
    """A page's ink after binarization, before it is divided into words, print and clutter."""

    ink: InkMask
    """The ink that may be writing."""
    removed: dict[ExclusionReason, np.ndarray]
    """Masks of the ink that has already been removed, by the reason for removing it."""
    from_page: np.ndarray
    """The transform from the original page to these masks."""
    rotation: float
    """The degrees by which that transform rotates the page anticlockwise."""
    stroke_darkness: float
    """The share of the paper's light that the darker strokes absorb, from 0 to 1."""
    ink_off_sheet: int = 0
    """The approximate number of ink pixels that were cropped away with the desk. They may belong to another sheet."""
    blur: float = 0.0
    """The width of the strokes' edges in the original page's pixels. It is measured only for the network's ink."""

    @property
    def mask(self) -> np.ndarray:
        """The mask of the ink that may be writing."""
        return self.ink.mask

    @property
    def mirror_sign(self) -> int:
        """-1 if the masks are a mirror image of the page, which reverses rotations, and otherwise 1."""
        return 1 if np.linalg.det(self.from_page) > 0 else -1

    def with_mask(self, mask: np.ndarray) -> "BinarizedPage":
        """Return the same page with another mask as its ink."""
        return replace(self, ink=InkMask(mask))

    def mirrored(self) -> "BinarizedPage":
        """Return the same page flipped from left to right."""
        mirror = translation_matrix(self.mask.shape[1], 0) @ scaling_matrix(-1, 1)
        removed = {reason: cv2.flip(mask, 1) for reason, mask in self.removed.items()}
        return replace(self.with_mask(cv2.flip(self.mask, 1)), removed=removed, from_page=mirror @ self.from_page)


def handwriting_pixels(page: Page) -> tuple[np.ndarray, np.ndarray]:
    """Return the pixels in which handwriting is searched for, and the transform to them from the original page."""
    layer = page.handwriting_layer
    pixels, (x, y, width, height) = (layer.pixels, layer.area) if layer else (page.pixels, WHOLE_PAGE)
    across, down = pixels.shape[1] / (width * page.width), pixels.shape[0] / (height * page.height)
    return pixels, scaling_matrix(across, down) @ translation_matrix(-x * page.width, -y * page.height)


def binarize(page: Page, edits: PageEdits) -> BinarizedPage:
    """Return everything that is darker than the paper around it, without ruling and the areas that `edits` exclude."""
    pixels, matrix = _working_pixels(page)
    if is_negative(pixels):
        pixels = cv2.bitwise_not(pixels)
    darkness, step, ink_off_sheet = _darkness_on_sheet(pixels)
    ink, finer = _threshold_finely(darkness, threshold_darkness)
    ink, level, rotation, ink_mask = _deskew(ink)
    ruling, matrix = find_ruling(ink, ink_mask.rough_size), level @ finer @ step @ matrix
    return replace(_apply_edits(ink, ink_mask, ruling, matrix, rotation, edits), ink_off_sheet=ink_off_sheet)


def binarize_with_network(
    page: Page, edits: PageEdits, scale: float | None = None, known_ink: np.ndarray | None = None
) -> tuple[BinarizedPage, float]:
    """Binarize a page with the ink segmentation network, and return the result and the scale that was used.

    `scale` is the factor by which the original page is resized for the network. By default, an A4 page is reduced to
    about 200 dpi. `known_ink` is a mask, with 255 for ink, that is added to the ink that the network finds. It has the
    shape of the image that `handwriting_pixels` returns.
    """
    pixels, matrix = _working_pixels(page)
    own = float(np.sqrt(np.linalg.det(matrix)))
    factor = min(1.0, BINARIZATION.network_short_side / min(pixels.shape[:2])) if scale is None else scale / own
    factor = min(factor, float(np.sqrt(MAX_LAYOUT_PIXELS / (pixels.shape[0] * pixels.shape[1]))))
    pixels, step = resize_image(pixels, factor, factor)
    blur = edge_width(pixels, coverage := predict_ink_coverage(pixels)) / (factor * own)
    if known_ink is not None:
        coverage = np.maximum(coverage, cv2.resize(known_ink, coverage.shape[::-1], interpolation=cv2.INTER_AREA))
    coverage, flat = _correct_perspective(coverage, pixels)
    ink, finer = _threshold_finely(
        coverage, lambda each: ThresholdedInk(each, (each > COVERAGE_THRESHOLD).view(np.uint8), 0.0)
    )
    ink, level, rotation, ink_mask = _deskew(ink)
    no_ruling, matrix = np.zeros_like(ink.mask), level @ finer @ flat @ step @ matrix
    return replace(_apply_edits(ink, ink_mask, no_ruling, matrix, rotation, edits), blur=blur), factor * own


def _working_pixels(page: Page) -> tuple[np.ndarray, np.ndarray]:
    pixels, matrix = handwriting_pixels(page)
    aspect = page.dpi[0] / page.dpi[1] if page.dpi else 1.0
    pixels, step = to_square_pixels(pixels, aspect if abs(aspect - 1) > 0.01 else 1.0, MAX_LAYOUT_PIXELS)
    return pixels, step @ matrix


def _threshold_finely(
    darkness: np.ndarray, threshold: Callable[[np.ndarray], ThresholdedInk]
) -> tuple[ThresholdedInk, np.ndarray]:
    """Threshold the image, enlarged if its strokes are narrow, and return the ink and the transform.

    The grey levels of a coarse scan locate the edges of its strokes more finely than its pixels do.
    """
    ink = threshold(darkness)
    if darkness.size * 2.25 < MAX_LAYOUT_PIXELS and 0 < pen_width(ink.mask) < BINARIZATION.min_pen_width:
        darkness, step = resize_image(darkness, *[2.0 if darkness.size * 4 < MAX_LAYOUT_PIXELS else 1.5] * 2)
        return threshold(darkness), step
    return ink, np.eye(3)


def _apply_edits(
    ink: ThresholdedInk, ink_mask: InkMask, ruling: np.ndarray, matrix: np.ndarray, rotation: float, edits: PageEdits
) -> BinarizedPage:
    mask, removed = cv2.subtract(ink.mask, ruling), {ExclusionReason.RULING: ruling}
    if edits.masks or edits.shapes or edits.keep:
        wanted = rasterize_boxes(edits.keep, matrix, mask) if edits.keep else np.ones_like(mask)
        wanted &= 1 - rasterize_masks(edits, matrix, mask)
        removed[ExclusionReason.MASKED], mask = mask & (1 - wanted), mask & wanted
    inked = ink.darkness[::4, ::4][mask[::4, ::4] > 0]
    if rotation or any(map(cv2.countNonZero, removed.values())):
        ink_mask = InkMask(mask)
    stroke_darkness = float(np.percentile(inked, 90)) / 255 if inked.size else 0.0
    return BinarizedPage(ink_mask, removed, matrix, rotation, stroke_darkness)


def rasterize_boxes(boxes: tuple[Box, ...], from_page: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Return a mask with the shape of `like` that is 1 inside the boxes.

    The boxes are in the original page's pixels, and `from_page` transforms those to the mask's.
    """
    inside = np.zeros_like(like)
    for box in boxes:
        cv2.fillConvexPoly(inside, np.round(transform_points(from_page, box_corners(box)) - 0.5).astype(np.int32), 1)
    return inside


def rasterize_masks(edits: PageEdits, from_page: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Return a mask with the shape of `like` that is 1 under the examiner's masking boxes, lassos and brush strokes.

    `from_page` is the transform from the original page to the mask.
    """
    inside = rasterize_boxes(edits.masks, from_page, like)
    for shape in edits.shapes:
        x, y, width, height = shape.box
        factor = min(1.0, BINARIZATION.max_shape_side / max(width, height))
        to_own = scaling_matrix(factor, factor) @ translation_matrix(-x, -y)
        own = np.zeros((int(height * factor) + 1, int(width * factor) + 1), np.uint8)
        points = np.round(transform_points(to_own, np.array(shape.points))).astype(np.int32)
        if shape.brush:
            cv2.polylines(own, [np.concatenate([points[:1], points])], False, 1, max(1, round(shape.brush * factor)))
        else:
            cv2.fillPoly(own, [points], 1)
        left, top, across, down = bounding_box(
            transform_points(from_page, box_corners(shape.box)), like.shape[1], like.shape[0]
        )
        to_part = translation_matrix(-left, -top) @ from_page @ np.linalg.inv(to_own)
        inside[top : top + down, left : left + across] |= warp_image(own, to_part, (across, down), smooth=False)
    return inside


def _within(outline: np.ndarray, ink: np.ndarray) -> np.ndarray:
    return np.asarray(ink * cv2.fillPoly(np.zeros_like(ink), [np.round(outline).astype(np.int32)], 1))


def _darkness_on_sheet(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    darkness, sheet = measure_darkness(pixels), find_sheet(pixels)
    if sheet is None:
        return darkness, np.eye(3), 0
    (outline, quad), inked = sheet, np.count_nonzero(darkness > COVERAGE_THRESHOLD)
    darkness = _within(outline, darkness)
    matrix, size = fit_to_frame(np.eye(3) if quad is None else perspective_correction(quad), outline)
    return warp_image(darkness, matrix, size), matrix, int(inked - np.count_nonzero(darkness > COVERAGE_THRESHOLD))


def _correct_perspective(coverage: np.ndarray, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the coverage as seen from straight above, and the transform.

    Nothing changes unless a whole sheet is in view and the writing lies on it.
    """
    outline, quad = find_sheet(pixels) or (None, None)
    if outline is None or quad is None:
        return coverage, np.eye(3)
    on_sheet = _within(outline, coverage)
    if on_sheet.sum() < BINARIZATION.min_share_on_sheet * coverage.sum():
        return coverage, np.eye(3)
    matrix, size = fit_to_frame(perspective_correction(quad), outline)
    return warp_image(on_sheet, matrix, size), matrix


def _is_ruled_through(ink: ThresholdedInk) -> bool:
    reaches_both_sides = ink.mask[:, :2].any() and ink.mask[:, -2:].any()
    return bool(reaches_both_sides and max(ink.mask.shape) > BINARIZATION.min_ruled_length)


def _deskew(ink: ThresholdedInk) -> tuple[ThresholdedInk, np.ndarray, float, InkMask]:
    """Crop the ink, and rotate it so that its lines and ruling are horizontal or vertical.

    Return the new ink, the transform, the rotation in degrees, and the cropped mask as it was before the rotation.
    """
    x, y, width, height = cv2.boundingRect(ink.mask)
    if not width:
        return ink, np.eye(3), 0.0, InkMask(ink.mask)
    x, y = max(0, x - BINARIZATION.margin), max(0, y - BINARIZATION.margin)
    crop = np.s_[y : y + height + 2 * BINARIZATION.margin, x : x + width + 2 * BINARIZATION.margin]
    ink_mask = InkMask(ink.mask[crop].copy())
    long = max(width, height) > BINARIZATION.min_deskew_length * ink_mask.rough_size or _is_ruled_through(ink)
    rotation = (ink_mask.angle + 45) % 90 - 45 if long else 0.0
    if abs(rotation) < BINARIZATION.min_skew:
        return ThresholdedInk(ink.darkness[crop], ink_mask.mask, ink.noise), translation_matrix(-x, -y), 0.0, ink_mask
    mask, matrix = rotate_mask(ink.mask, rotation, BINARIZATION.margin)
    return (
        ThresholdedInk(warp_image(ink.darkness, matrix, mask.shape[::-1]), mask, ink.noise),
        matrix,
        rotation,
        ink_mask,
    )
