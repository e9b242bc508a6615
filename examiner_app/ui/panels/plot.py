"""With one known writer: where the score falls among same-writer and different-writer scores."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from examiner_app.case.results import Plot
from examiner_app.ui import theme
from examiner_app.ui.page.marks import faded

CENTRED = Qt.AlignmentFlag.AlignCenter


class ScorePlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plot: Plot | None = None
        self.setFixedHeight(130 + 6 * self.fontMetrics().height())
        self.setAccessibleName("The score against the reference population and the writer's own exemplars")

    def show_plot(self, plot: Plot | None) -> None:
        self.plot = plot
        self.setVisible(plot is not None)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.plot is not None:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setFont(theme.font(0.85))
                self._draw(painter, self.plot)

    def _draw(self, painter: QPainter, plot: Plot) -> None:
        colours, line = theme.current(), painter.fontMetrics().height() + 1
        area = QRectF(self.rect()).adjusted(10, line + 6, -10, -4 * line - 22)
        curves = [each for each in (plot.different_writer, plot.same_writer) if each]
        peak = max((max(each) for each in curves), default=0) or 1
        seen = [x for curve in curves for x, y in zip(plot.axis, curve, strict=True) if y > peak / 500] or [0, 1]
        low, high = min(*seen, plot.score, *plot.own_scores), max(*seen, plot.score, *plot.own_scores)
        low, high = low - (high - low) * 0.03 - 1e-6, high + (high - low) * 0.03

        def across(score: float) -> float:
            return area.left() + (score - low) / (high - low) * area.width()

        def shade(curve: Sequence[float], colour: str) -> None:
            pairs = [(x, y) for x, y in zip(plot.axis, curve, strict=False) if low <= x <= high]
            if points := [QPointF(across(x), area.bottom() - y / peak * area.height()) for x, y in pairs]:
                painter.setPen(QPen(QColor(colour), 1.3))
                painter.setBrush(faded(colour, 55))
                feet = QPointF(points[0].x(), area.bottom()), QPointF(points[-1].x(), area.bottom())
                painter.drawPolygon(QPolygonF([feet[0], *points, feet[1]]))

        shade(plot.different_writer, colours.muted)
        shade(plot.same_writer, colours.accent)
        painter.setPen(QColor(colours.muted))
        painter.drawLine(QLineF(area.bottomLeft(), area.bottomRight()))
        step = next((each for each in (0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 50) if (high - low) / each <= 6), 100)
        for tick in (each * step for each in range(int(low / step) - 1, int(high / step) + 2)):
            if low <= tick <= high:
                painter.drawLine(QLineF(across(tick), area.bottom(), across(tick), area.bottom() + 4))
                painter.drawText(QRectF(across(tick) - 25, area.bottom() + 6, 50, line), CENTRED, f"{tick:g}")
        painter.setPen(QPen(QColor(colours.panel), 1))
        painter.setBrush(QColor(colours.caution))
        for each in plot.own_scores:
            painter.drawEllipse(QPointF(across(each), area.bottom() - 7), 4.5, 4.5)
        painter.setPen(QPen(QColor(colours.text), 2))
        painter.drawLine(QLineF(across(plot.score), area.top() - 4, across(plot.score), area.bottom()))
        caption = f"Questioned: {plot.score:z.2f}"
        width = painter.fontMetrics().horizontalAdvance(caption) + 4
        left = min(max(across(plot.score) - width / 2, 0), self.width() - width)
        painter.drawText(QRectF(left, 0, width, line), CENTRED, caption)
        keys = [(colours.muted, "Different writers"), (colours.accent, "Same writer")] if curves else []
        keys = [(colour, f"{text}, in the reference population") for colour, text in keys]
        own = (
            "This writer's exemplars against each other" if plot.own_scores else "Own variation needs a second exemplar"
        )
        for number, (colour, text) in enumerate([*keys, (colours.caution, own)]):
            top = area.bottom() + line + 14 + number * (line + 1)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            painter.drawEllipse(QPointF(8, top + line / 2), 4, 4)
            painter.setPen(QColor(colours.muted))
            painter.drawText(QRectF(18, top, self.width() - 18, line), Qt.AlignmentFlag.AlignVCenter, text)
