"""The widget for the score plot that is shown when there is only one candidate."""

from PySide6.QtGui import QFontMetrics, QPaintEvent
from PySide6.QtWidgets import QWidget

from examiner_app.case.records.results import ScorePlotData
from examiner_app.report.score_plot import PlotColours, draw_plot, plot_lines
from examiner_app.ui import theme
from examiner_app.ui.painting import smooth_painter

MARGIN = 6


class ScorePlot(QWidget):
    """Shows a score among measured scores of same-writer and different-writer comparisons."""

    def __init__(self) -> None:
        super().__init__()
        self.plot: ScorePlotData | None = None
        self._font = theme.font(0.85)
        self._line = QFontMetrics(self._font).height() + 1
        self.setAccessibleName("Plot of the score among measured scores for the same writer and for different writers")

    def show_plot(self, plot: ScorePlotData | None) -> None:
        """Show a plot, or hide the widget if there is none."""
        self.plot = plot
        self.setVisible(plot is not None)
        self.setFixedHeight(round(plot_lines(plot) * self._line) if plot else 0)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw the plot as the report does, in the theme's colours."""
        if self.plot is not None:
            now = theme.current()
            colours = PlotColours(now.muted, now.panel, now.muted, now.accent, now.caution, now.text)
            with smooth_painter(self) as painter:
                painter.setFont(self._font)
                painter.translate(MARGIN, 0)
                draw_plot(painter, self.plot, self.width() - 2 * MARGIN, self._line, colours)
