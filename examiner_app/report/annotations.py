"""Draws measurements and arrows for the window and the report, and places their labels where they hide no ink."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import product

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from examiner_app.bench import overlay_colours
from examiner_app.bench.habits import Habit, LineSegment
from examiner_app.grouping import group_by

InkDensity = Callable[[QRectF], float]
"""Measures the ink in an area as the standard deviation of its grey levels: 0 on blank paper, about 50 on writing."""
_DIRECTIONS = [QPointF(math.cos(turn), -math.sin(turn)) for turn in np.radians([0, 180, 90, 270, 45, 135, 315, 225])]
_FAR = 2.5
"""The cost of moving a label one step further from its mark, in the units of `InkDensity`."""
_BARRED = 1000.0


def ink_density(pixels: np.ndarray, to_pixels: QTransform) -> InkDensity:
    """Return a function that measures the ink in an area of `pixels`.

    `to_pixels` maps the area to pixel coordinates.
    """
    whole = QRect(0, 0, pixels.shape[1], pixels.shape[0])

    def within(area: QRectF) -> float:
        part = to_pixels.mapRect(area).toAlignedRect() & whole
        step = max(1, part.height() // 24)
        there = pixels[part.top() : part.bottom() + 1 : step, part.left() : part.right() + 1 : step]
        return float((there[..., 1] if there.ndim == 3 else there).std()) if there.size else 0.0

    return within


class LabelPlacer:
    """Places each label near its mark, inside the bounds and away from the ink and the other labels."""

    def __init__(self, ink: InkDensity, bounds: QRectF) -> None:
        self._ink, self._bounds, self.taken = ink, bounds, list[QRectF]()

    def place(self, size: QSizeF, anchors: Sequence[QPointF], gap: float) -> QRectF:
        """Choose and reserve the best rectangle for a label, at least `gap` away from one of the `anchors`."""

        def cost(option: tuple[int, QRectF]) -> float:
            step, area = option
            barred = (not self._bounds.contains(area)) + any(area.intersects(each) for each in self.taken)
            return self._ink(area) + _FAR * step + _BARRED * barred

        options = []
        for step, anchor, way in product(range(3), anchors, _DIRECTIONS):
            reach = gap + step * size.height()
            middle = anchor + QPointF(way.x() * (reach + size.width() / 2), way.y() * (reach + size.height() / 2))
            options.append((step, QRectF(middle - QPointF(size.width(), size.height()) / 2, size)))
        self.taken.append(min(options, key=cost)[1])
        return self.taken[-1]


def with_alpha(colour: str, alpha: int) -> QColor:
    """Return the colour with an opacity of `alpha`, from 0 to 255."""
    made = QColor(colour)
    made.setAlpha(alpha)
    return made


def measurement_path(points: Sequence[QPointF], tick: float) -> QPainterPath:
    """Return the path of a length (two points) with a tick at each end, or of an angle (three points) with an arc."""
    path = QPainterPath()
    path.addPolygon(QPolygonF(list(points)))
    if len(points) == 3:
        first, second = QLineF(points[1], points[0]), QLineF(points[1], points[2])
        radius, sweep = min(6 * tick, first.length(), second.length()), (first.angleTo(second) + 180) % 360 - 180
        circle = QRectF(points[1].x() - radius, points[1].y() - radius, 2 * radius, 2 * radius)
        path.arcMoveTo(circle, first.angle())
        path.arcTo(circle, first.angle(), sweep)
    else:
        across = QLineF.fromPolar(tick, QLineF(*points).angle() + 90).p2()
        for each in points:
            path.moveTo(each - across)
            path.lineTo(each + across)
    return path


def leader_line(area: QRectF, anchors: Sequence[QPointF]) -> QLineF:
    """Return the line from a label's edge to the nearest of its mark's points."""
    anchor = min(anchors, key=lambda each: QLineF(each, area.center()).length())
    x, y = min(max(anchor.x(), area.left()), area.right()), min(max(anchor.y(), area.top()), area.bottom())
    return QLineF(QPointF(x, y), anchor)


def draw_guides(
    painter: QPainter, to_view: QTransform, guides: Iterable[tuple[Habit, LineSegment]], weight: float
) -> None:
    """Draw the lines along which the program measured each handwriting feature, in that feature's colour."""
    for habit, own in group_by(guides, lambda guide: guide[0]).items():
        painter.setPen(
            QPen(QColor(overlay_colours.HABIT_COLOURS[habit][1]), weight * (1 if habit is Habit.HEIGHT else 1.6))
        )
        painter.drawLines([to_view.map(QLineF(*start, *end)) for _, (start, end) in own])


def draw_arrow(painter: QPainter, tail: QPointF, tip: QPointF, radius: float, colour: str) -> None:
    """Draw an arrow that ends just short of `tip`, with an empty ring at its tail for its number."""
    shaft = QLineF(tail, tip)
    way = QLineF.fromPolar(1, shaft.angle()).p2()
    painter.setPen(QPen(QColor(colour), radius / 6))
    if shaft.length() > 1.5 * radius:
        point, side = tip - way * radius / 5, QPointF(-way.y(), way.x()) * radius / 3.5
        neck = point - way * radius * 0.9
        painter.drawLine(tail, neck)
        head = QPainterPath()
        head.addPolygon(QPolygonF([point, neck + side, neck - side]))
        painter.fillPath(head, QColor(colour))
    painter.setBrush(Qt.GlobalColor.white)
    painter.drawEllipse(tail, radius, radius)
