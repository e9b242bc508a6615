"""The bar under the page that says what its colours mean, and the controls for viewing."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QMenu, QWidget, QWidgetAction

from examiner_app.ui import theme
from examiner_app.ui.page import colours
from examiner_app.ui.page.options import View
from examiner_app.ui.page.pane import no_evidence
from examiner_app.ui.page.raster import CHANNELS
from examiner_app.ui.panel import Panel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import STRETCH, button, column, holding, label, named, on_panel, row, slider

STAGE_NAMES = ("Stage 1, fine", "Stage 2", "Stage 3, coarse")


class Swatch(QWidget):
    def __init__(self, stops: colours.Stops, width: int) -> None:
        super().__init__()
        self.stops = stops
        self.setFixedSize(width, 11)

    def paintEvent(self, event: QPaintEvent) -> None:
        gradient = QLinearGradient(0, 0, self.width(), 0)
        for number, stop in enumerate(self.stops):
            gradient.setColorAt(number / max(len(self.stops) - 1, 1), QColor(*stop))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.3)
            painter.setPen(QColor(theme.current().border))
            for brush in (QColor("white"), gradient):
                painter.setBrush(brush)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)


def colour_key(colour: str, text: str) -> QWidget:
    red, green, blue = bytes.fromhex(colour[1:])
    return holding(row(Swatch(((red, green, blue, 255),), 11), label(text, "muted"), spacing=4))


class Legend(Panel):
    def __init__(self, session: Session, view: View) -> None:
        super().__init__(session)
        self._view, self._last = view, "attention"
        self._title, self._low, self._high = label(bold=True), label(role="muted"), label(role="muted")
        self._ramp = Swatch(colours.ATTENTION, 84)
        self.stage = named(QComboBox(), "Stage of the network")
        self.stage.addItems(STAGE_NAMES)
        self.stage.currentIndexChanged.connect(lambda stage: view.set(stage=stage))
        self.opacity = slider(
            5, 100, round(view.options.opacity * 100), "Opacity", lambda value: view.set(opacity=value / 100)
        )
        self.opacity.setFixedWidth(84)
        self.meaning = label(role="muted", wrap=True, size=0.9)
        scale = row(
            self._title, self._low, self._ramp, self._high, STRETCH, self.stage, label("Opacity", "muted"), self.opacity
        )
        scale.addStrut(self.stage.sizeHint().height())
        self.setLayout(column(scale, self.meaning, margins=(12, 6, 12, 6), spacing=2))
        on_panel(self)
        view.changed.connect(self.refresh_if_shown)

    def refresh(self) -> None:
        """With no overlay it stays, greyed, so that the page does not jump as one is switched on and off."""
        session, options = self.session, self._view.options
        self._last = options.overlay or self._last
        attention = self._last == "attention"
        self.setEnabled(bool(options.overlay))
        self.stage.setVisible(attention)
        self._ramp.stops = colours.ATTENTION if attention else colours.EVIDENCE
        self._ramp.update()
        self._title.setText("Attention" if attention else "Strokes")
        self._low.setText("less" if attention else "against")
        self._high.setText("more" if attention else "for")
        if attention:
            model = session.model
            meaning = model.card.attention_label if model else "The writing that the model heeds most."
            if model and not any(name.startswith("mask") for name in model.runtime.outputs):
                meaning = "This model's network cannot show what it heeds."
        else:
            meaning = no_evidence(session) or (
                f"What in the questioned writing raised and lowered the model's score for "
                f"{session.name(session.focus.candidate or '')}. Shades are relative to this document."
            )
        self.meaning.setText(meaning)


class AdjustMenu(QMenu):
    """Brightness, contrast and colour channels."""

    def __init__(self, parent: QWidget, view: View) -> None:
        super().__init__(parent)
        self.brightness = slider(-100, 100, 0, "Brightness", lambda value: view.adjust(brightness=value))
        self.contrast = slider(-100, 100, 0, "Contrast", lambda value: view.adjust(contrast=value))
        self.channel = named(QComboBox(), "Channel")
        self.channel.addItems(CHANNELS)
        self.channel.currentTextChanged.connect(lambda name: view.adjust(channel=name))
        self.inverted = QCheckBox("Negative")
        self.inverted.toggled.connect(lambda on: view.adjust(inverted=on))
        fields = QFormLayout(labelAlignment=Qt.AlignmentFlag.AlignLeft)
        for field in (self.brightness, self.contrast, self.channel):
            fields.addRow(field.accessibleName(), field)
        note = label("For viewing only. The scan and the results stay as they are.", "muted", wrap=True, size=0.9)
        last = row(self.inverted, STRETCH, button("Reset", self.reset))
        body = holding(column(fields, last, note, margins=(12, 12, 12, 10), spacing=8))
        body.setFixedWidth(280)
        holder = QWidgetAction(self)
        holder.setDefaultWidget(body)
        self.addAction(holder)

    def reset(self) -> None:
        self.brightness.setValue(0)
        self.contrast.setValue(0)
        self.channel.setCurrentIndex(0)
        self.inverted.setChecked(False)
