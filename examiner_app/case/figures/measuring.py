"""Lengths and angles on a page, allowing for pixels that are not square."""

import math
from collections.abc import Sequence

from examiner_app.case.records import PageSize, Point
from examiner_app.scans.page import MM_PER_INCH


def _true(start: Point, end: Point, page_size: PageSize) -> Point:
    across, down = page_size.resolution or (1.0, 1.0)
    return (end[0] - start[0]) / across, (end[1] - start[1]) / down


def length_mm(start: Point, end: Point, page_size: PageSize) -> float | None:
    """Return the distance between two points of a page in millimetres, or None if the page has no scale."""
    return math.hypot(*_true(start, end, page_size)) * MM_PER_INCH if page_size.resolution else None


def angle_degrees(first: Point, corner: Point, second: Point, page_size: PageSize) -> float:
    """Return the angle at `corner` between the lines to two points, from 0 to 180 degrees."""
    (ax, ay), (bx, by) = _true(corner, first, page_size), _true(corner, second, page_size)
    return abs(math.degrees(math.atan2(ax * by - ay * bx, ax * bx + ay * by)))


def dpi_from_length(start: Point, end: Point, millimetres: float, page_size: PageSize) -> tuple[float, float]:
    """Return the horizontal and vertical dpi at which two points are this far apart. The pixels keep their shape."""
    across, down = page_size.resolution or (1.0, 1.0)
    factor = math.hypot(*_true(start, end, page_size)) * MM_PER_INCH / millimetres
    return across * factor, down * factor


def measurement_text(points: Sequence[Point], page_size: PageSize) -> str:
    """Format the length between two points, or the angle at the middle one of three, with its unit."""
    if len(points) == 3:
        return f"{angle_degrees(points[0], points[1], points[2], page_size):.1f}°"
    millimetres = length_mm(points[0], points[1], page_size)
    return f"{math.dist(*points):.0f} px (no scale)" if millimetres is None else f"{millimetres:.1f} mm"


def scale_text(page_size: PageSize) -> str:
    """Format a page's resolution, and say whether the examiner set it."""
    if page_size.resolution is None:
        return "no scale"
    across, down = map(round, page_size.resolution)
    return (f"{across} dpi" if across == down else f"{across} × {down} dpi") + (" (set)" if page_size.set_dpi else "")


def round_length(most: float) -> float:
    """Return the length of a scale bar: the greatest of 1, 2 or 5 times a power of ten that does not exceed `most`."""
    power = 10.0 ** math.floor(math.log10(most))
    return power * max(step for step in (1, 2, 5) if step * power <= most * (1 + 1e-9))


def measurement_label(points: Sequence[Point], page_size: PageSize, name: str) -> str:
    """Format a measurement's value followed by its name, for drawing on a page."""
    return " · ".join(filter(None, (measurement_text(points, page_size), name)))
