"""Measurements and arrows, drawn alike on screen and on paper, and where their labels hide no ink."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import product

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from examiner_app.bench import shading
from examiner_app.bench.habits import Habit, Segment

Inkiness = Callable[[QRectF], float]
"""How much there is to hide in an area: 0 on bare paper, and about 50 on writing."""
_DIRECTIONS = [QPointF(math.cos(turn), -math.sin(turn)) for turn in np.radians([0, 180, 90, 270, 45, 135, 315, 225])]
_FAR = 2.5
"""The inkiness that is worth moving a label one step further from its mark."""
_BARRED = 1000.0


def inkiness(pixels: np.ndarray, to_pixels: QTransform) -> Inkiness:
    whole = QRect(0, 0, pixels.shape[1], pixels.shape[0])

    def within(area: QRectF) -> float:
        part = to_pixels.mapRect(area).toAlignedRect() & whole
        step = max(1, part.height() // 24)
        there = pixels[part.top() : part.bottom() + 1 : step, part.left() : part.right() + 1 : step]
        return float((there[..., 1] if there.ndim == 3 else there).std()) if there.size else 0.0

    return within


class Labels:
    """Finds each label the clearest place near its mark: inside the bounds, and off the ink and the other labels."""

    def __init__(self, ink: Inkiness, bounds: QRectF) -> None:
        self._ink, self._bounds, self.taken = ink, bounds, list[QRectF]()

    def place(self, size: QSizeF, anchors: Sequence[QPointF], gap: float) -> QRectF:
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


def measurement_path(points: Sequence[QPointF], tick: float) -> QPainterPath:
    """A length with a cross-stroke at each end, or an angle with its arc."""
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


def leader(area: QRectF, anchors: Sequence[QPointF]) -> QLineF:
    """From a label's edge to the nearest point of its mark."""
    anchor = min(anchors, key=lambda each: QLineF(each, area.center()).length())
    x, y = min(max(anchor.x(), area.left()), area.right()), min(max(anchor.y(), area.top()), area.bottom())
    return QLineF(QPointF(x, y), anchor)


def draw_guides(painter: QPainter, to_view: QTransform, guides: Iterable[tuple[Habit, Segment]], weight: float) -> None:
    by_habit: dict[Habit, list[QLineF]] = {}
    for habit, (start, end) in guides:
        by_habit.setdefault(habit, []).append(to_view.map(QLineF(*start, *end)))
    for habit, lines in by_habit.items():
        painter.setPen(QPen(QColor(shading.HABIT_COLOURS[habit][1]), weight * (1 if habit is Habit.HEIGHT else 1.6)))
        painter.drawLines(lines)


def draw_arrow(painter: QPainter, tail: QPointF, tip: QPointF, radius: float, colour: str) -> None:
    """From a ring for its number to just short of what it points at."""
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
