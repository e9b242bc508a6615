"""The bar that explains how to use the current tool, and holds its settings."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from examiner_app.case.edits.figure_edits import figure_names
from examiner_app.case.figures.measure_table import names_in_use
from examiner_app.text import counted
from examiner_app.ui.page.options import ViewSettings
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import BAR_MARGINS, button, hint_label, labelled, plain_tooltip, replace_texts, row, slider

KEYBOARD_HINT = (
    "The arrow keys move a crosshair. Hold Shift for small steps, or Ctrl for large steps. "
    "The space bar clicks, or starts and ends a drag."
)
_POINTS = {"length": 2, "angle": 3}


class ToolAdvice(QWidget):
    """Shows the instructions for the active page tool, with any controls that the tool needs.

    These are a field for a measurement's name, a slider for the brush width, or buttons for the chart being built.
    """

    chart_asked = Signal(str)
    """Emitted with a figure's id when the examiner asks to open the chart that is being built."""
    named = Signal()
    """Emitted when a measurement's name has been entered, so that the keyboard focus can return to the page."""

    def __init__(self, session: Session, view: ViewSettings) -> None:
        super().__init__()
        self._session, self._view = session, view
        self.text = hint_label()
        self.text.setToolTip(plain_tooltip(KEYBOARD_HINT))
        self.name = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.name.setFixedWidth(190)
        self.name.setToolTip("Measurements with the same name are compared in the Measurements workspace")
        self.name.currentTextChanged.connect(lambda text: view.set(measuring=text))
        self.name.activated.connect(self.named)
        if line := self.name.lineEdit():
            line.setPlaceholderText("Height of the capital T")
            line.returnPressed.connect(self.named)
        brush = slider(3, 80, view.options.brush, "Width of the brush", lambda value: view.set(brush=value), 120)
        self._naming, self._brush = labelled("Name", self.name), labelled("Width", brush)
        self.open_chart = button("Open the Chart", lambda: self.chart_asked.emit(view.options.chart))
        self.new_chart = button("Start Another Chart", lambda: view.set(chart=None))
        for each in (self.open_chart, self.new_chart):
            each.setStyleSheet("padding: 3px 9px")
        settings = self._naming, self._brush, self.new_chart, self.open_chart
        self.setLayout(row(self.text, *settings, margins=BAR_MARGINS, grow=self.text))
        self.advise("")

    def advise(self, advice: str) -> None:
        """Show these instructions, and the settings of the current tool."""
        options, contents = self._view.options, self._session.contents
        chart = contents.figures.get(options.chart or "") if options.tool == "excerpt" else None
        if chart:
            advice += f" {figure_names(contents)[chart.id]} has {counted(len(chart.excerpts), 'region')}."
        self.text.setText(f"{advice} Press Esc to stop.")
        self._brush.setVisible(options.tool == "brush")
        self._naming.setVisible(options.tool in _POINTS)
        for each in (self.open_chart, self.new_chart):
            each.setVisible(chart is not None)
        if options.tool in _POINTS:
            with QSignalBlocker(self.name):
                replace_texts(self.name, names_in_use(contents, _POINTS[options.tool]))
                if self.name.currentText() != options.measuring:
                    self.name.setCurrentText(options.measuring)
