"""Draws word boxes, regions and measurements on a page. They are drawn in screen pixels, so lines stay thin."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPainterPathStroker, QPen, QPolygonF, QTransform

from examiner_app.case.records import PageSize, Point, StoredPageEdits
from examiner_app.engine.two_hands import HandRegion
from examiner_app.layout.elements import Box, FreehandShape
from examiner_app.report.annotations import LabelPlacer, leader_line, measurement_path
from examiner_app.ui import theme
from examiner_app.ui.page import colours
from examiner_app.ui.painting import DASHED, set_style

HANDLE = 4
"""Half the size of the area in which a resize handle can be grabbed, in screen pixels."""
HAND_TAG_WIDTH = 64
"""The approximate width of the label on a hand's region, in screen pixels."""


def with_alpha(colour: str, alpha: int) -> QColor:
    """Return the colour with an opacity of `alpha`, from 0 to 255."""
    made = QColor(colour)
    made.setAlpha(alpha)
    return made


def handles(area: QRectF) -> dict[tuple[int, int], QPointF]:
    """Return the corners and the midpoints of the sides, keyed by their (x, y) direction from the centre."""
    return {
        (x, y): area.center() + QPointF(x * area.width() / 2, y * area.height() / 2)
        for x in (-1, 0, 1)
        for y in (-1, 0, 1)
        if x or y
    }


def paint_under_ink(painter: QPainter, negative: bool) -> None:
    """Set the painter to tint only the paper, so that later marks hide no ink. `negative` is for an inverted page."""
    modes = QPainter.CompositionMode
    painter.setCompositionMode(modes.CompositionMode_Screen if negative else modes.CompositionMode_Multiply)


def _tag_size(painter: QPainter, text: str) -> QSizeF:
    painter.setFont(theme.font(0.85, bold=True))
    return QSizeF(painter.fontMetrics().size(0, text)) + QSizeF(8, 2)


def draw_tag(painter: QPainter, corner: QPointF, text: str, colour: str) -> None:
    """Draw a small label with its lower left corner at `corner`."""
    size = _tag_size(painter, text)
    area = QRectF(corner - QPointF(0, size.height()), size)
    set_style(painter, fill=with_alpha(colour, 24))
    painter.drawRoundedRect(area, 3, 3)
    painter.setPen(QColor(colour))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)


def shape_path(shape: FreehandShape) -> QPainterPath:
    """Return the outline of a lasso or a brush stroke, in page coordinates."""
    path = QPainterPath()
    path.addPolygon(QPolygonF([QPointF(*each) for each in shape.points]))
    if not shape.brush:
        path.closeSubpath()
        return path
    path.lineTo(path.currentPosition() + QPointF(0.01, 0))  # a single click would otherwise have no outline
    brush = QPen(QColor(), shape.brush, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
    return QPainterPathStroker(brush).createStroke(path)


def draw_masks(painter: QPainter, to_view: QTransform, edits: StoredPageEdits) -> None:
    """Hatch the masked boxes and shapes of a page."""
    boxes = [FreehandShape(((x, y), (x + w, y), (x + w, y + h), (x, y + h))) for x, y, w, h in edits.masks]
    for shape in (*boxes, *edits.shapes):
        path = to_view.map(shape_path(shape))
        painter.fillPath(path, with_alpha(colours.MASK, 70))
        painter.fillPath(path, QBrush(with_alpha(colours.MASK, 120), Qt.BrushStyle.BDiagPattern))
        if not shape.brush:
            painter.strokePath(path, QPen(QColor(colours.MASK), 1.5))


def draw_words(painter: QPainter, to_view: QTransform, outlines: Sequence[QPolygonF], colour: str) -> None:
    """Draw the outlines of words, which are given in page coordinates."""
    path = QPainterPath()
    for each in outlines:
        path.addPolygon(each)
        path.closeSubpath()
    painter.strokePath(to_view.map(path), QPen(with_alpha(colour, 150), 1))


def draw_selection(painter: QPainter, to_view: QTransform, box: Box, *, grips: bool) -> None:
    """Highlight a selected box, with resize handles if `grips` is set."""
    area = to_view.mapRect(QRectF(*box))
    set_style(painter, colours.CHOSEN, 2, fill=with_alpha(colours.CHOSEN, 16))
    painter.drawRect(area)
    if grips:
        set_style(painter, colours.CHOSEN, 1, fill=colours.CHOSEN)
        for each in handles(area).values():
            painter.drawRect(QRectF(each.x() - 2.5, each.y() - 2.5, 5, 5))


def draw_regions(painter: QPainter, to_view: QTransform, edits: StoredPageEdits, page_size: PageSize) -> None:
    """Draw a page's masked and kept regions with their labels, and shade whatever is outside the kept ones."""
    if edits.keep:
        outside = QPainterPath()
        outside.addRect(to_view.mapRect(QRectF(0, 0, page_size.width, page_size.height)))
        for box in edits.keep:
            inside = QPainterPath()
            inside.addRect(to_view.mapRect(QRectF(*box)))
            outside = outside.subtracted(inside)
        painter.fillPath(outside, with_alpha(colours.MASK, 110))
    draw_masks(painter, to_view, edits)
    for boxes, colour, text in ((edits.masks, colours.MASK, "Masked"), (edits.keep, colours.KEEP, "Kept")):
        for box in boxes:
            area = to_view.mapRect(QRectF(*box))
            set_style(painter, colour, 1.5)
            painter.drawRect(area)
            draw_tag(painter, area.topLeft(), text, colour)


def draw_hands(painter: QPainter, to_view: QTransform, found: Sequence[HandRegion]) -> None:
    """Outline and label the regions of a page that appear to be by different writers, with one colour for each writer.

    A label is placed beside its box if there is room, so that it hides no writing.
    """
    for each in found:
        area, colour = to_view.mapRect(QRectF(*each.box)).adjusted(-2, -1, 2, 1), colours.HANDS[each.hand - 1]
        set_style(painter, colour, 2, DASHED)
        painter.drawRect(area)
        fits = area.right() + HAND_TAG_WIDTH < painter.device().width()
        corner = area.topRight() + (QPointF(3, 18) if fits else QPointF(-HAND_TAG_WIDTH, -1))
        draw_tag(painter, corner, f"Hand {each.hand}?", colour)


def draw_measurement(
    painter: QPainter,
    to_view: QTransform,
    points: Sequence[Point],
    text: str,
    labels: LabelPlacer,
    *,
    lit: bool = False,
) -> None:
    """Draw a length or an angle, with its text placed by `labels`. `lit` highlights it as selected."""
    shown, colour = [to_view.map(QPointF(*each)) for each in points], colours.CHOSEN if lit else colours.MEASURE
    painter.strokePath(measurement_path(shown, 4), QPen(QColor(colour), 1.5))
    if text:
        area = labels.place(_tag_size(painter, text), shown, 6)
        painter.setPen(QPen(QColor(colour), 1, Qt.PenStyle.DotLine))
        painter.drawLine(leader_line(area, shown))
        draw_tag(painter, area.bottomLeft(), text, colour)
