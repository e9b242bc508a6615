"""Word boxes, regions and measurements, drawn in screen pixels so that lines stay fine at any zoom."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from examiner_app.case.measuring import measurement_text
from examiner_app.case.records import Edits, PageSize, Point
from examiner_app.engine.two_hands import HandRegion
from examiner_app.layout.model import Box
from examiner_app.ui import theme
from examiner_app.ui.page import colours

HANDLE = 4
HAND_TAG = 64
"""About the width of a hand's label."""


def faded(colour: str, alpha: int) -> QColor:
    made = QColor(colour)
    made.setAlpha(alpha)
    return made


def handles(area: QRectF) -> dict[tuple[int, int], QPointF]:
    """The corners and the middles of the sides, by their direction from the centre."""
    return {
        (x, y): area.center() + QPointF(x * area.width() / 2, y * area.height() / 2)
        for x in (-1, 0, 1)
        for y in (-1, 0, 1)
        if x or y
    }


def tag(painter: QPainter, corner: QPointF, text: str, colour: str) -> QPointF:
    """A small label whose lower left is at `corner`. Gives the corner for one beside it."""
    painter.setFont(theme.font(0.85, bold=True))
    size = painter.fontMetrics().size(0, text)
    area = QRectF(corner.x(), corner.y() - size.height() - 3, size.width() + 10, size.height() + 3)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(area, 3, 3)
    painter.setPen(QColor("white"))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
    return area.bottomRight() + QPointF(4, 0)


def words(painter: QPainter, to_view: QTransform, outlines: Sequence[QPolygonF], colour: str) -> None:
    path = QPainterPath()
    for each in outlines:
        path.addPolygon(each)
        path.closeSubpath()
    painter.strokePath(to_view.map(path), QPen(faded(colour, 150), 1))


def chosen(painter: QPainter, to_view: QTransform, box: Box, *, grips: bool) -> None:
    area = to_view.mapRect(QRectF(*box))
    painter.setPen(QPen(QColor(colours.CHOSEN), 2))
    painter.setBrush(faded(colours.CHOSEN, 16))
    painter.drawRect(area)
    if grips:
        painter.setPen(QPen(QColor(colours.CHOSEN), 1))
        painter.setBrush(QColor("white"))
        for each in handles(area).values():
            painter.drawRect(QRectF(each.x() - 2.5, each.y() - 2.5, 5, 5))


def regions(painter: QPainter, to_view: QTransform, edits: Edits, page_size: PageSize) -> None:
    if edits.keep:
        outside = QPainterPath()
        outside.addRect(to_view.mapRect(QRectF(0, 0, page_size.width, page_size.height)))
        for box in edits.keep:
            inside = QPainterPath()
            inside.addRect(to_view.mapRect(QRectF(*box)))
            outside = outside.subtracted(inside)
        painter.fillPath(outside, faded(colours.MASK, 110))
    for box in edits.masks:
        area = to_view.mapRect(QRectF(*box))
        painter.fillRect(area, faded(colours.MASK, 60))
        painter.fillRect(area, QBrush(faded(colours.MASK, 120), Qt.BrushStyle.BDiagPattern))
    for boxes, colour, text in ((edits.masks, colours.MASK, "Masked"), (edits.keep, colours.KEEP, "Kept")):
        for box in boxes:
            area = to_view.mapRect(QRectF(*box))
            painter.setPen(QPen(QColor(colour), 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(area)
            tag(painter, area.topLeft(), text, colour)


def hands(painter: QPainter, to_view: QTransform, found: Sequence[HandRegion]) -> None:
    """Each is named beside its box where there is room, so that no writing is hidden."""
    for each in found:
        area, colour = to_view.mapRect(QRectF(*each.box)).adjusted(-2, -1, 2, 1), colours.HANDS[each.hand - 1]
        painter.setPen(QPen(QColor(colour), 2, Qt.PenStyle.DashLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(area)
        fits = area.right() + HAND_TAG < painter.device().width()
        corner = area.topRight() + (QPointF(3, 18) if fits else QPointF(-HAND_TAG, -1))
        tag(painter, corner, f"Hand {each.hand}?", colour)


def measurement(
    painter: QPainter,
    to_view: QTransform,
    points: Sequence[Point],
    page_size: PageSize,
    note: str = "",
    *,
    lit: bool = False,
    told: bool = True,
) -> None:
    shown = [to_view.map(QPointF(*each)) for each in points]
    colour = colours.CHOSEN if lit else colours.MEASURE
    path = QPainterPath()
    path.addPolygon(QPolygonF(shown))
    if len(shown) == 3:
        first, second = QLineF(shown[1], shown[0]), QLineF(shown[1], shown[2])
        radius, sweep = min(24, first.length(), second.length()), (first.angleTo(second) + 180) % 360 - 180
        circle = QRectF(shown[1].x() - radius, shown[1].y() - radius, 2 * radius, 2 * radius)
        path.arcMoveTo(circle, first.angle())
        path.arcTo(circle, first.angle(), sweep)
    for each in shown:
        path.addEllipse(each, 2.5, 2.5)
    painter.strokePath(path, QPen(QColor(255, 255, 255, 210), 3.5))
    painter.strokePath(path, QPen(QColor(colour), 1.5))
    text = measurement_text(points, page_size) + (f" · {note}" if note else "")
    if told:
        tag(painter, max(shown, key=QPointF.x) + QPointF(8, -4), text, colour)
