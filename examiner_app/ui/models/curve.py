"""A line chart of one metric during a training run."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from examiner_app.ui import theme
from examiner_app.ui.painting import set_style, smooth_painter


class TrainingCurve(QWidget):
    """Plots a metric during training. Each of `points` is a pair: the fraction of the run completed, and the value."""

    def __init__(self, title: str, style: str, top: float | None = None) -> None:
        """`style` is the format specification for values. Without `top`, the axis ends at the highest value."""
        super().__init__()
        self._title, self._style, self._top = title, style, top
        self.points: list[tuple[float, float]] = []
        self.setMinimumSize(240, 170)
        self.setAccessibleName(title)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw the title with the latest value, the axes and the line."""
        colours, line = theme.current(), self.fontMetrics().height()
        area = QRectF(self.rect()).adjusted(50, line + 24, -16, -line - 14)
        top = self._top or max((value for _, value in self.points), default=0) or 1
        middle = Qt.AlignmentFlag.AlignVCenter
        with smooth_painter(self) as painter:
            set_style(painter, colours.border, fill=colours.panel)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            painter.setFont(theme.font(bold=True))
            painter.setPen(QColor(colours.text))
            latest = f": {self.points[-1][1]:{self._style}}" if self.points else ""
            painter.drawText(QRectF(12, 8, self.width(), line), middle, self._title + latest)
            painter.setFont(theme.font(0.85))
            for share in (0, 0.5, 1):
                y = area.bottom() - share * area.height()
                painter.setPen(QColor(colours.border))
                painter.drawLine(QLineF(area.left(), y, area.right(), y))
                painter.setPen(QColor(colours.muted))
                text = f"{share * top:{self._style}}"
                painter.drawText(
                    QRectF(0, y - line / 2, area.left() - 7, line), middle | Qt.AlignmentFlag.AlignRight, text
                )
            foot = QRectF(area.left(), area.bottom() + 5, area.width(), line)
            painter.drawText(foot, middle, "Start")
            painter.drawText(foot, middle | Qt.AlignmentFlag.AlignRight, "End")
            painter.setPen(QPen(QColor(colours.accent), 1.8))
            path = [
                QPointF(area.left() + x * area.width(), area.bottom() - y / top * area.height()) for x, y in self.points
            ]
            painter.drawPolyline(QPolygonF(path))
