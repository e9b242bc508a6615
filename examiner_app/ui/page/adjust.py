"""The dialog that adjusts how a page is displayed: colour channel, ink separation, levels, brightness and contrast."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QWidget

from examiner_app.bench.enhancement import COLOUR_CHANNELS, Adjustment, auto_levels
from examiner_app.layout.ink import to_grey
from examiner_app.ui import theme
from examiner_app.ui.page.options import ViewSettings
from examiner_app.ui.page.page_canvas import PageCanvas
from examiner_app.ui.widgets import (
    STRETCH,
    ChoiceBox,
    button,
    column,
    label,
    row,
    slider,
    widget_with_layout,
)

GAMMA_STEPS = 50
"""The number of slider steps that double the gamma."""
SAMPLE_WIDTH = 500
"""The histogram is computed from about this many pixels across the visible area."""


class Histogram(QWidget):
    """Shows the grey levels on a logarithmic scale, so that paper does not dwarf ink. Clipped levels are shaded."""

    def __init__(self, view: ViewSettings) -> None:
        super().__init__()
        self._view, self.counts = view, np.zeros(256).astype(np.intp)
        self.setFixedHeight(38)

    def paintEvent(self, event: QPaintEvent) -> None:
        shades, adjustment = theme.current(), self._view.options.adjustment
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(shades.border))
            painter.scale(self.width() / 256, self.height())
            kept = QRectF(adjustment.black, 0, adjustment.white - adjustment.black + 1, 1)
            painter.fillRect(kept, QColor(shades.panel))
            for grey, height in enumerate((np.log1p(self.counts) / np.log1p(max(self.counts.max(), 1))).tolist()):
                painter.fillRect(QRectF(grey, 1 - height, 1, height), QColor(shades.muted))


class AdjustmentDialog(QDialog):
    """A dialog that stays open beside the page. It changes only the display, never the scan or a result."""

    def __init__(self, parent: QWidget, view: ViewSettings) -> None:
        super().__init__(parent, Qt.WindowType.Tool)
        self._view = view
        self.canvas: Callable[[], PageCanvas | None] = lambda: None
        """Returns the canvas that is in front, if any."""
        self.setWindowTitle("Adjust for viewing")
        self.channel = ChoiceBox("Channel", dict(enumerate(COLOUR_CHANNELS)))
        self.channel.currentTextChanged.connect(lambda name: view.adjust(channel=name, inks=None))
        self.pick = button(
            "Pick…",
            self._pick_inks,
            tip="Separate writing from a stamp or another ink by its colour (colour deconvolution)",
        )
        self.swap, self.rejoin = button("Swap", self._swap), button("Off", lambda: view.adjust(inks=None))
        self.histogram = Histogram(view)
        self.black = slider(0, 254, 0, "Black point", lambda at: self._level(at, max(self.white.value(), at + 1)))
        self.white = slider(1, 255, 255, "White point", lambda at: self._level(min(self.black.value(), at - 1), at))
        self.gamma = slider(
            -100, 100, 0, "Middle tones", lambda at: view.adjust(gamma=round(2 ** (at / GAMMA_STEPS), 2))
        )
        self.brightness = slider(-100, 100, 0, "Brightness", lambda value: view.adjust(brightness=value))
        self.contrast = slider(-100, 100, 0, "Contrast", lambda value: view.adjust(contrast=value))
        self.inverted = QCheckBox("Negative")
        self.inverted.toggled.connect(lambda on: view.adjust(inverted=on))
        fields = QFormLayout(labelAlignment=Qt.AlignmentFlag.AlignLeft)
        fields.addRow("Channel", self.channel)
        fields.addRow("Two inks", widget_with_layout(row(self.pick, self.swap, self.rejoin, spacing=4)))
        fields.addRow("Levels", self.histogram)
        for field in (self.black, self.white, self.gamma, self.brightness, self.contrast):
            fields.addRow(field.accessibleName(), field)
        self.automatic = button("Auto Levels", self._stretch)
        last = row(self.inverted, STRETCH, self.automatic, button("Reset", self.reset), spacing=4)
        note = label("These settings do not change the scan or the results.", "muted", size=0.88)
        self.setLayout(column(fields, last, note, margins=(12, 12, 12, 10), spacing=8))
        view.changed.connect(self.refresh)
        self.refresh()

    def popup(self, corner: QPoint) -> None:
        """Show the dialog with its top right corner at `corner`. If it is already open, it stays where it is."""
        if not self.isVisible():
            self.move(corner - QPoint(self.sizeHint().width(), 0))
        self.show()
        self.activateWindow()
        self.refresh()

    def reset(self) -> None:
        """Remove every adjustment."""
        self._view.set(adjustment=Adjustment())

    def refresh(self) -> None:
        """Set the controls and the histogram from the current adjustment."""
        adjustment, canvas = self._view.options.adjustment, self.canvas()
        sliders = (self.black, self.white, self.brightness, self.contrast)
        with ExitStack() as blocked:
            for each in (*sliders, self.gamma, self.channel, self.inverted):
                blocked.enter_context(QSignalBlocker(each))
            for each, name in zip(sliders, ("black", "white", "brightness", "contrast"), strict=True):
                each.setValue(getattr(adjustment, name))
            if round(2 ** (self.gamma.value() / GAMMA_STEPS), 2) != adjustment.gamma:
                self.gamma.setValue(round(GAMMA_STEPS * np.log2(adjustment.gamma)))
            self.channel.setCurrentText(adjustment.channel)
            self.inverted.setChecked(adjustment.inverted)
        for choice in (self.swap, self.rejoin):
            choice.setEnabled(adjustment.inks is not None)
        self.pick.setEnabled(canvas is not None and canvas.has_tool("inks"))
        if self.isVisible():
            self.histogram.counts = np.bincount(self._greys().ravel(), minlength=256)
            self.histogram.update()

    def _greys(self) -> np.ndarray:
        """Return the grey values of the visible area, before the levels are applied."""
        canvas = self.canvas()
        if canvas is None or canvas.scan is None or canvas.in_view.isEmpty():
            return np.zeros(0, np.uint8)
        pixels, to_pixels = canvas.scan.level(SAMPLE_WIDTH * canvas.scan.area.width() / canvas.in_view.width())
        part = to_pixels.mapRect(canvas.in_view).toAlignedRect()
        visible = pixels[part.top() : part.bottom() + 1, part.left() : part.right() + 1]
        return to_grey(canvas.adjustment.select_channel(visible))

    def _level(self, black: int, white: int) -> None:
        self._view.adjust(black=black, white=white)

    def _stretch(self) -> None:
        if (greys := self._greys()).size:
            self._level(*auto_levels(greys))

    def _swap(self) -> None:
        if inks := self._view.options.adjustment.inks:
            self._view.adjust(inks=inks.swapped())

    def _pick_inks(self) -> None:
        """Start the tool that picks two inks, with the page back in its own colours."""
        adjustment = replace(self._view.options.adjustment, inks=None, channel=COLOUR_CHANNELS[0])
        self._view.set(tool="inks", adjustment=adjustment)
        if canvas := self.canvas():
            canvas.activateWindow()
