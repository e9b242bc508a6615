"""Lengths and angles on a page, allowing for pixels that are not square."""

import math
from collections.abc import Sequence

from examiner_app.case.records import Point, Sheet

MM_PER_INCH = 25.4


def _true(start: Point, end: Point, sheet: Sheet) -> Point:
    across, down = sheet.resolution or (1.0, 1.0)
    return (end[0] - start[0]) / across, (end[1] - start[1]) / down


def length_mm(start: Point, end: Point, sheet: Sheet) -> float | None:
    """None when the page has no known scale."""
    return math.hypot(*_true(start, end, sheet)) * MM_PER_INCH if sheet.resolution else None


def angle_degrees(first: Point, corner: Point, second: Point, sheet: Sheet) -> float:
    (ax, ay), (bx, by) = _true(corner, first, sheet), _true(corner, second, sheet)
    return abs(math.degrees(math.atan2(ax * by - ay * bx, ax * bx + ay * by)))


def dpi_from_length(start: Point, end: Point, millimetres: float, sheet: Sheet) -> tuple[float, float]:
    """The resolution at which the two points are this far apart, keeping the shape of the page's pixels."""
    across, down = sheet.resolution or (1.0, 1.0)
    factor = math.hypot(*_true(start, end, sheet)) * MM_PER_INCH / millimetres
    return across * factor, down * factor


def measurement_text(points: Sequence[Point], sheet: Sheet) -> str:
    if len(points) == 3:
        return f"{angle_degrees(points[0], points[1], points[2], sheet):.1f}°"
    millimetres = length_mm(points[0], points[1], sheet)
    return f"{math.dist(*points):.0f} px (no scale)" if millimetres is None else f"{millimetres:.1f} mm"
