"""The bar under the page, which explains the current tool or, if there is none, the colours on the page."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QLinearGradient, QPaintEvent
from PySide6.QtWidgets import QWidget

from examiner_app.bench import overlay_colours
from examiner_app.ui import theme
from examiner_app.ui.page import colours
from examiner_app.ui.page.options import ViewSettings
from examiner_app.ui.page.pane import evidence_overlay_problem
from examiner_app.ui.page.tool_advice import ToolAdvice
from examiner_app.ui.page.tools import PAGE_TOOLS
from examiner_app.ui.painting import smooth_painter
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    BAR_MARGINS,
    ChoiceBox,
    FlowLayout,
    column,
    hint_label,
    label,
    make_panel,
    row,
    slider,
    stacked,
    widget_with_layout,
)

STAGE_NAMES = ("Fine", "Medium", "Coarse")
NO_OVERLAY_HINT = (
    "Use Overlays to see word boxes, measurements, ink that was left out, and the strokes that count most."
)
UNTOUCHED_HINT = "This is the exhibit as it was scanned. Only the regions that you masked are marked."


class Swatch(QWidget):
    """A small sample of a colour or of a gradient, given as RGBA stops."""

    def __init__(self, stops: colours.GradientStops, width: int) -> None:
        super().__init__()
        self.stops = stops
        self.setFixedSize(width, 11)

    def paintEvent(self, event: QPaintEvent) -> None:
        gradient = QLinearGradient(0, 0, self.width(), 0)
        for number, stop in enumerate(self.stops):
            gradient.setColorAt(number / max(len(self.stops) - 1, 1), QColor(*stop))
        with smooth_painter(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else 0.3)
            painter.setPen(QColor(theme.current().border))
            for brush in (QColor("white"), gradient):
                painter.setBrush(brush)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)


def colour_key(colour: str, text: str) -> QWidget:
    """Return a widget with a swatch of the colour "#rrggbb" and its label."""
    red, green, blue = bytes.fromhex(colour[1:])
    return widget_with_layout(row(Swatch(((red, green, blue, 255),), 11), label(text, "muted", size=0.88), spacing=4))


def _keys(named_colours: dict[str, str]) -> QWidget:
    keys = [colour_key(colour, text) for text, colour in named_colours.items()]
    return widget_with_layout(FlowLayout(*keys, margins=BAR_MARGINS, spacing=9))


class PageLegend(SessionPanel):
    """A strip that shows the active tool's instructions or the key to the colours drawn over the page.

    Its height is fixed, so that the page does not jump when the strip's content changes.
    """

    def __init__(self, session: Session, view: ViewSettings) -> None:
        super().__init__(session)
        self._view, self.advice = view, ToolAdvice(session, view)
        self._low, self._high = label(role="muted", size=0.88), label(role="muted", size=0.88)
        self._ramp = Swatch(colours.ATTENTION_GRADIENT, 50)
        self.stage = ChoiceBox("Level of detail", dict(enumerate(STAGE_NAMES)))
        self.stage.setToolTip("Level of detail")
        self.stage.currentIndexChanged.connect(lambda stage: view.set(stage=stage))
        percent = round(view.options.opacity * 100)
        self.opacity = slider(5, 100, percent, "Opacity", lambda value: view.set(opacity=value / 100), 60)
        self.meaning = hint_label()
        parts = self._low, self._ramp, self._high, self.meaning, self.stage, self.opacity
        self._overlay = widget_with_layout(row(*parts, margins=BAR_MARGINS, spacing=6, grow=self.meaning))
        left_out = {reason.value.capitalize(): colour for reason, colour in colours.EXCLUSION_COLOURS.items()}
        self._cleaned = _keys({"Handwriting": colours.INK} | left_out)
        self._habits = _keys({str(habit): colour for habit, (_, colour) in overlay_colours.HABIT_COLOURS.items()})
        self._hint = hint_label()
        self._plain = widget_with_layout(row(self._hint, margins=BAR_MARGINS))
        self._stack = stacked(self._plain, self._overlay, self._cleaned, self._habits, self.advice)
        make_panel(self, column(self._stack))
        self.setFixedHeight(2 * self.meaning.fontMetrics().height() + 8)
        view.changed.connect(self.refresh_if_shown)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self.height())

    def refresh(self) -> None:
        """Show whichever explanation applies to the current tool and overlays."""
        options, tool = self._view.options, PAGE_TOOLS.get(self._view.options.tool)
        self.advice.advise(tool.advice if tool else "")
        self._hint.setText(UNTOUCHED_HINT if options.untouched else NO_OVERLAY_HINT)
        if options.overlay:
            self._explain(options.overlay == "attention")
        wanted = {
            self.advice: tool and tool.advice,
            self._habits: options.habits,
            self._cleaned: options.cleaned,
            self._overlay: options.overlay,
        }
        self._stack.setCurrentWidget(next((each for each, on in wanted.items() if on), self._plain))

    def _explain(self, attention: bool) -> None:
        session = self.session
        self.stage.setVisible(attention)
        self._ramp.stops = colours.ATTENTION_GRADIENT if attention else colours.EVIDENCE_GRADIENT
        self._ramp.update()
        self._low.setText("less" if attention else "against")
        self._high.setText("more" if attention else "for")
        if attention:
            model = session.model
            meaning = (
                model.card.attention_label if model else "The colours show the strokes that count most in the score."
            )
            if model and not any(name.startswith("mask") for name in model.runtime.outputs):
                meaning = "This model cannot show which strokes count most in the score."
        else:
            meaning = evidence_overlay_problem(session) or (
                "The colours show which questioned strokes raise or lower the score for "
                f"{session.name(session.focus.candidate or '')}. The colours can be compared only within this "
                "document."
            )
        self.meaning.setText(meaning)
