"""One measure of a person's signatures, with the questioned one's among them. The window draws it too."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from examiner_app.signatures.ranges import Range


def draw_range(painter: QPainter, area: QRectF, values: Range, known: str, questioned: str) -> None:
    """The known signatures are ticks on a band, and the questioned one is a diamond."""
    reach, middle = area.height() / 2, area.center().y()

    def x(value: float) -> float:
        return area.left() + reach + values.share(value) * (area.width() - 2 * reach)

    band = QColor(known)
    band.setAlpha(50)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    left, right = x(min(values.known)), x(max(values.known))
    painter.fillRect(QRectF(left, middle - 0.6 * reach, right - left, 1.2 * reach), band)
    painter.setPen(QPen(QColor(known), reach / 6, c=Qt.PenCapStyle.FlatCap))
    for value in values.known:
        painter.drawLine(QLineF(x(value), middle - 0.6 * reach, x(value), middle + 0.6 * reach))
    centre, steps = QPointF(x(values.questioned), middle), ((0.7, 0), (0, 1), (-0.7, 0), (0, -1))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(questioned))
    painter.drawPolygon(QPolygonF([centre + QPointF(*step) * reach for step in steps]))
