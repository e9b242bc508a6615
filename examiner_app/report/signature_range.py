"""Draws one measurement of a questioned signature among the known signatures, for the report and the window."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from examiner_app.report.annotations import with_alpha
from examiner_app.signatures.ranges import SignatureRange


def draw_range(painter: QPainter, area: QRectF, values: SignatureRange, known: str, questioned: str) -> None:
    """Draw the known signatures as ticks on a band, and the questioned one as a diamond, in the two given colours."""
    reach, middle = area.height() / 2, area.center().y()

    def x(value: float) -> float:
        return area.left() + reach + values.share(value) * (area.width() - 2 * reach)

    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    left, right = x(min(values.known)), x(max(values.known))
    painter.fillRect(QRectF(left, middle - 0.6 * reach, right - left, 1.2 * reach), with_alpha(known, 50))
    painter.setPen(QPen(QColor(known), reach / 6, c=Qt.PenCapStyle.FlatCap))
    for value in values.known:
        painter.drawLine(QLineF(x(value), middle - 0.6 * reach, x(value), middle + 0.6 * reach))
    centre, steps = QPointF(x(values.questioned), middle), ((0.7, 0), (0, 1), (-0.7, 0), (0, -1))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(questioned))
    painter.drawPolygon(QPolygonF([centre + QPointF(*step) * reach for step in steps]))
