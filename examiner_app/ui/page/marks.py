"""Word boxes, regions and measurements, drawn in screen pixels so that lines stay fine at any zoom."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPainterPathStroker, QPen, QPolygonF, QTransform

from examiner_app.case.records import Edits, PageSize, Point
from examiner_app.engine.two_hands import HandRegion
from examiner_app.layout.model import Box, Shape
from examiner_app.report.annotations import Labels, leader, measurement_path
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


def under_the_ink(painter: QPainter, negative: bool) -> None:
    """From here on marks tint the paper, and the ink shows through them."""
    modes = QPainter.CompositionMode
    painter.setCompositionMode(modes.CompositionMode_Screen if negative else modes.CompositionMode_Multiply)


def _tag_size(painter: QPainter, text: str) -> QSizeF:
    painter.setFont(theme.font(0.85, bold=True))
    return QSizeF(painter.fontMetrics().size(0, text)) + QSizeF(8, 2)


def tag(painter: QPainter, corner: QPointF, text: str, colour: str) -> None:
    """A small label whose lower left is at `corner`."""
    size = _tag_size(painter, text)
    area = QRectF(corner - QPointF(0, size.height()), size)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(faded(colour, 24))
    painter.drawRoundedRect(area, 3, 3)
    painter.setPen(QColor(colour))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)


def shape_path(shape: Shape) -> QPainterPath:
    path = QPainterPath()
    path.addPolygon(QPolygonF([QPointF(*each) for each in shape.points]))
    if not shape.brush:
        path.closeSubpath()
        return path
    path.lineTo(path.currentPosition() + QPointF(0.01, 0))  # or a dab would have no outline
    brush = QPen(QColor(), shape.brush, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
    return QPainterPathStroker(brush).createStroke(path)


def masks(painter: QPainter, to_view: QTransform, edits: Edits) -> None:
    boxes = [Shape(((x, y), (x + w, y), (x + w, y + h), (x, y + h))) for x, y, w, h in edits.masks]
    for shape in (*boxes, *edits.shapes):
        path = to_view.map(shape_path(shape))
        painter.fillPath(path, faded(colours.MASK, 70))
        painter.fillPath(path, QBrush(faded(colours.MASK, 120), Qt.BrushStyle.BDiagPattern))
        if not shape.brush:
            painter.strokePath(path, QPen(QColor(colours.MASK), 1.5))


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
        painter.setBrush(QColor(colours.CHOSEN))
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
    masks(painter, to_view, edits)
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
    painter: QPainter, to_view: QTransform, points: Sequence[Point], text: str, labels: Labels, *, lit: bool = False
) -> None:
    shown, colour = [to_view.map(QPointF(*each)) for each in points], colours.CHOSEN if lit else colours.MEASURE
    painter.strokePath(measurement_path(shown, 4), QPen(QColor(colour), 1.5))
    if text:
        area = labels.place(_tag_size(painter, text), shown, 6)
        painter.setPen(QPen(QColor(colour), 1, Qt.PenStyle.DotLine))
        painter.drawLine(leader(area, shown))
        tag(painter, area.bottomLeft(), text, colour)
