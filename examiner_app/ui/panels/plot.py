"""The score plot, as a widget."""

from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from examiner_app.case.results import Plot
from examiner_app.report.score_plot import PlotColours, draw_plot, plot_lines
from examiner_app.ui import theme

MARGIN = 6


class ScorePlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plot: Plot | None = None
        self._font = theme.font(0.85)
        self._line = QFontMetrics(self._font).height() + 1
        self.setAccessibleName("The score against the reference population and the writer's own exemplars")

    def show_plot(self, plot: Plot | None) -> None:
        self.plot = plot
        self.setVisible(plot is not None)
        self.setFixedHeight(round(plot_lines(plot) * self._line) if plot else 0)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.plot is not None:
            now = theme.current()
            colours = PlotColours(now.muted, now.panel, now.muted, now.accent, now.caution, now.text)
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setFont(self._font)
                painter.translate(MARGIN, 0)
                draw_plot(painter, self.plot, self.width() - 2 * MARGIN, self._line, colours)
