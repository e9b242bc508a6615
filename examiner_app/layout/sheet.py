"""The sheet of paper in a photograph, told from the desk by a sharp, straight-sided change of light or colour."""

from collections.abc import Iterator

import cv2
import numpy as np

from .geometry import corners, resize

SIDE, LEAST_SIDE = 320, 60
LEAST_CONTRAST, SHARP = 0.25, 0.2
"""In log light: across the picture, and across a sheet's edge."""
FOUR_SIDED, CONVEX, MOSTLY_SHARP = 0.93, 0.9, 0.5
LARGE, LEAST_SHEET = 0.04, 0.2
"""Shares of the picture. A sheet is the only large region of its kind."""
SAME_COLOUR = 0.06, 0.1, 0.16, 0.25
OTHER_COLOUR, FAR_DARKER = 0.45, 1.1
"""In log light. More than a shadow does."""
INSET = 2.5


def find_sheet(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray | None] | None:
    """The sheet's outline, and its four corners if all are in view. None when the paper fills the picture."""
    step = max(1, max(pixels.shape[:2]) // (2 * SIDE))
    factor = min(1.0, SIDE * step / max(pixels.shape[:2]))
    small, _ = resize(np.ascontiguousarray(pixels[::step, ::step]), factor, factor)
    if min(small.shape[:2]) < LEAST_SIDE:
        return None
    bare = cv2.medianBlur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)), 5)
    light = np.log(np.atleast_3d(bare).astype(np.float32) + 12)
    if max(np.ptp(np.percentile(channel, [3, 97])) for channel in cv2.split(light)) < LEAST_CONTRAST:
        return None
    best, best_score = None, 0.0
    for outline in _outlines(light):
        quad = cv2.approxPolyN(outline, 4).reshape(-1, 2).astype(float)
        if len(quad) != 4 or cv2.contourArea(outline) < FOUR_SIDED * cv2.contourArea(quad.astype(np.float32)):
            continue
        sides = [_edge(light, quad[i - 1], quad[i], quad.mean(0)) for i in range(4)]
        seen = [side for side in sides if side is not None]
        score = float(np.mean(seen)) * len(seen) * cv2.contourArea(outline) if seen else 0.0
        if seen and min(seen) > MOSTLY_SHARP and score > best_score and _lies_on_something(light, outline, len(seen)):
            best, best_score = (outline.reshape(-1, 2), quad if len(seen) == 4 else None), score
    if best is None:
        return None
    back = np.array(pixels.shape[1::-1]) / small.shape[1::-1]
    outline, whole = best
    centre = outline.mean(0)
    inset = outline + 0.5 - INSET * np.sign(outline - centre) * _inside(light, outline, 2)[:, None]
    return inset * back, None if whole is None else (whole + 0.5) * back


def flattening(quad: np.ndarray) -> np.ndarray:
    """The transform that shows the sheet as if from straight above, turned as little as can be."""
    offsets = quad - quad.mean(0)
    quad = quad[np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]))]
    top, right, bottom, left = np.linalg.norm(np.roll(quad, -1, 0) - quad, axis=1)
    target = corners((0, 0, (top + bottom) / 2, (left + right) / 2))
    return cv2.getPerspectiveTransform(quad.astype(np.float32), target.astype(np.float32))


def _outlines(light: np.ndarray) -> Iterator[np.ndarray]:
    """Convex outlines of large regions that are brighter than the rest, or coloured like the picture's middle."""
    height, width = light.shape[:2]
    brightness = light @ np.full(light.shape[2], 1 / light.shape[2], np.float32)
    darkest, lightest = np.percentile(brightness, [2, 98])
    regions = [brightness > level for level in np.linspace(darkest, lightest, 8)[1:-1]]
    if light.shape[2] == 3:
        tint = light - brightness[..., None]
        middle = np.median(tint[height // 3 : -height // 3, width // 3 : -width // 3], axis=(0, 1))
        apart = np.sqrt(np.square(tint - middle) @ np.ones(3, np.float32))
        regions += [apart < reach for reach in SAME_COLOUR]
    for region in regions:
        opened = cv2.morphologyEx(region.astype(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
        contours, _ = cv2.findContours(opened, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        large = [contour for contour in contours if cv2.contourArea(contour) > LARGE * height * width]
        if len(large) == 1:
            hull = cv2.convexHull(large[0])
            if len(hull) >= 4 and cv2.contourArea(large[0]) > max(
                LEAST_SHEET * height * width, CONVEX * cv2.contourArea(hull)
            ):
                yield hull


def _lies_on_something(light: np.ndarray, outline: np.ndarray, sides: int) -> bool:
    """A shadow has straight edges too, but what lies in it keeps the paper's colour and much of its light."""
    inside = cv2.fillConvexPoly(np.zeros(light.shape[:2], np.uint8), outline, 1) > 0
    if sides >= 3 or inside.all():
        return sides >= 3
    change = np.median(light[inside], axis=0) - np.median(light[~inside], axis=0)
    return bool(np.ptp(change) > OTHER_COLOUR or change.mean() > FAR_DARKER)


def _inside(light: np.ndarray, points: np.ndarray, margin: int) -> np.ndarray:
    return np.asarray(((points >= margin) & (points < np.array(light.shape[1::-1]) - margin)).all(1))


def _edge(light: np.ndarray, start: np.ndarray, end: np.ndarray, centre: np.ndarray) -> float | None:
    """The share of a side along which the picture changes sharply. None for a side on the picture's border."""
    along = start + np.linspace(0.05, 0.95, 40)[:, None] * (end - start)
    normal = np.array([end[1] - start[1], start[0] - end[0]]) / max(float(np.linalg.norm(end - start)), 1.0)
    normal *= np.sign(normal @ (start - centre))
    along = along[_inside(light, along, 3)]
    if len(along) < 20:
        return None

    def at(distance: float) -> np.ndarray:
        x, y = np.clip(np.round(along + distance * normal), 0, np.array(light.shape[1::-1]) - 1).astype(int).T
        return np.asarray(light[y, x])

    return float(np.mean(np.abs(at(5) - at(-5)).max(1) > SHARP))
