"""Finds the sheet of paper in a photograph, by a sharp change of brightness or colour along straight sides."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from .geometry import box_corners, resize_image


@dataclass(frozen=True)
class SheetParameters:
    """Thresholds for finding a sheet. Contrasts are differences between natural logarithms of brightness."""

    working_side: int = 320
    """The picture is reduced to this many pixels on its longer side, for speed."""
    min_side: int = 60
    """No sheet is searched for if the reduced picture is narrower than this many pixels."""
    min_picture_contrast: float = 0.25
    """A picture with less contrast than this shows only paper."""
    min_edge_contrast: float = 0.2
    """A sheet's edge is sharp where the contrast across it exceeds this."""
    min_sharp_share: float = 0.5
    """More than this share of each visible side must be sharp."""
    min_quadrilateral_fill: float = 0.93
    """A sheet fills at least this share of the quadrilateral that is fitted to it."""
    min_hull_fill: float = 0.9
    """A sheet fills more than this share of its convex hull."""
    large_area_share: float = 0.04
    """An area is large above this share of the picture. A sheet must be the only large area of its kind."""
    min_sheet_share: float = 0.2
    """A sheet covers more than this share of the picture."""
    colour_tolerances: tuple[float, ...] = (0.06, 0.1, 0.16, 0.25)
    """The colour distances from the picture's centre, in log brightness, at which candidate areas are outlined."""
    min_desk_colour_change: float = 0.45
    """With fewer than three sides in view, the desk must differ this much in colour, which a shadow does not."""
    min_desk_contrast: float = 1.1
    """Alternatively, the desk must be darker by this contrast, which is more than a shadow causes."""
    inset: float = 2.5
    """The outline moves inwards by this many reduced pixels, so that the sheet's edge is not taken for ink."""


SHEET = SheetParameters()


def find_sheet(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray | None] | None:
    """Return the sheet's outline and its four corners, or None if the paper fills the picture.

    Both are arrays of x and y in pixels. The corners are None unless all four sides are in view.
    """
    step = max(1, max(pixels.shape[:2]) // (2 * SHEET.working_side))
    factor = min(1.0, SHEET.working_side * step / max(pixels.shape[:2]))
    small, _ = resize_image(np.ascontiguousarray(pixels[::step, ::step]), factor, factor)
    if min(small.shape[:2]) < SHEET.min_side:
        return None
    bare = cv2.medianBlur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)), 5)
    light = np.log(np.atleast_3d(bare).astype(np.float32) + 12)
    if max(np.ptp(np.percentile(channel, [3, 97])) for channel in cv2.split(light)) < SHEET.min_picture_contrast:
        return None
    best, best_score = None, 0.0
    for outline in _outlines(light):
        quad = cv2.approxPolyN(outline, 4).reshape(-1, 2).astype(float)
        area = cv2.contourArea(outline)
        if len(quad) != 4 or area < SHEET.min_quadrilateral_fill * cv2.contourArea(quad.astype(np.float32)):
            continue
        sides = [_sharp_share(light, quad[i - 1], quad[i], quad.mean(0)) for i in range(4)]
        seen = [side for side in sides if side is not None]
        if not seen or min(seen) <= SHEET.min_sharp_share:
            continue
        score = float(np.mean(seen)) * len(seen) * area
        if score > best_score and _lies_on_something(light, outline, len(seen)):
            best, best_score = (outline.reshape(-1, 2), quad if len(seen) == 4 else None), score
    if best is None:
        return None
    back = np.array(pixels.shape[1::-1]) / small.shape[1::-1]
    outline, whole = best
    centre = outline.mean(0)
    inset = outline + 0.5 - SHEET.inset * np.sign(outline - centre) * _inside(light, outline, 2)[:, None]
    return inset * back, None if whole is None else (whole + 0.5) * back


def perspective_correction(quad: np.ndarray) -> np.ndarray:
    """Return the transform that shows a sheet with these four corners from straight above, with the least rotation."""
    offsets = quad - quad.mean(0)
    quad = quad[np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]))]
    top, right, bottom, left = np.linalg.norm(np.roll(quad, -1, 0) - quad, axis=1)
    target = box_corners((0, 0, (top + bottom) / 2, (left + right) / 2))
    return cv2.getPerspectiveTransform(quad.astype(np.float32), target.astype(np.float32))


def _outlines(light: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the convex outlines of large areas that are brighter than the rest, or have the colour of the centre."""
    height, width = light.shape[:2]
    brightness = light @ np.full(light.shape[2], 1 / light.shape[2], np.float32)
    darkest, lightest = np.percentile(brightness, [2, 98])
    regions = [brightness > level for level in np.linspace(darkest, lightest, 8)[1:-1]]
    if light.shape[2] == 3:
        tint = light - brightness[..., None]
        middle = np.median(tint[height // 3 : -height // 3, width // 3 : -width // 3], axis=(0, 1))
        apart = np.sqrt(np.square(tint - middle) @ np.ones(3, np.float32))
        regions += [apart < reach for reach in SHEET.colour_tolerances]
    for region in regions:
        opened = cv2.morphologyEx(region.astype(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
        contours, _ = cv2.findContours(opened, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        large = [contour for contour in contours if cv2.contourArea(contour) > SHEET.large_area_share * height * width]
        if len(large) == 1:
            hull = cv2.convexHull(large[0])
            min_area = max(SHEET.min_sheet_share * height * width, SHEET.min_hull_fill * cv2.contourArea(hull))
            if len(hull) >= 4 and cv2.contourArea(large[0]) > min_area:
                yield hull


def _lies_on_something(light: np.ndarray, outline: np.ndarray, sides: int) -> bool:
    """Return whether the outline is a sheet on a desk, and not the edge of a shadow.

    A shadow can have straight edges too, but the paper in it keeps its colour and much of its brightness.
    """
    inside = cv2.fillConvexPoly(np.zeros(light.shape[:2], np.uint8), outline, 1) > 0
    if sides >= 3 or inside.all():
        return sides >= 3
    change = np.median(light[inside], axis=0) - np.median(light[~inside], axis=0)
    return bool(np.ptp(change) > SHEET.min_desk_colour_change or change.mean() > SHEET.min_desk_contrast)


def _inside(light: np.ndarray, points: np.ndarray, margin: int) -> np.ndarray:
    return np.asarray(((points >= margin) & (points < np.array(light.shape[1::-1]) - margin)).all(1))


def _sharp_share(light: np.ndarray, start: np.ndarray, end: np.ndarray, centre: np.ndarray) -> float | None:
    """Return the share of a side along which the picture changes sharply, or None for a side on the border."""
    along = start + np.linspace(0.05, 0.95, 40)[:, None] * (end - start)
    normal = np.array([end[1] - start[1], start[0] - end[0]]) / max(float(np.linalg.norm(end - start)), 1.0)
    normal *= np.sign(normal @ (start - centre))
    along = along[_inside(light, along, 3)]
    if len(along) < 20:
        return None

    def at(distance: float) -> np.ndarray:
        x, y = np.clip(np.round(along + distance * normal), 0, np.array(light.shape[1::-1]) - 1).astype(int).T
        return np.asarray(light[y, x])

    return float(np.mean(np.abs(at(5) - at(-5)).max(1) > SHEET.min_edge_contrast))
