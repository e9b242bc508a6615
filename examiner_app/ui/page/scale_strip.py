"""The strip under a page, with its scale bar, its resolution and a menu of magnifications."""

from functools import partial

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from examiner_app.bench.enhancement import Adjustment
from examiner_app.case.figures.measuring import round_length, scale_text
from examiner_app.scans.page import MM_PER_INCH
from examiner_app.ui import theme
from examiner_app.ui.page.page_canvas import PageCanvas
from examiner_app.ui.widgets import STRETCH, label, make_panel, row, with_accessible_name

MAX_BAR_LENGTH, LEFT_MARGIN = 110, 12
RESOLUTION_ROOM = 140
"""The resolution is shown only if this many screen pixels are free for it."""
MAGNIFICATIONS = (1, 2, 4, 8, 16)


class ScaleStrip(QWidget):
    """Shows the scale of a canvas, and notes when the page is adjusted for viewing or repeats another page."""

    def __init__(self, page: PageCanvas) -> None:
        super().__init__()
        self._page = page
        self.adjusted = label("Adjusted for viewing", "caution", size=0.88)
        self.repeated = label("This page repeats another, so it is not compared", "caution", size=0.88)
        self.repeated.hide()
        self.power = with_accessible_name(
            QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup), "Magnification"
        )
        # Without this, the button is taller while it has no text, and the page jumps when it has loaded.
        self.power.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        self.power.setStyleSheet("padding: 1px 5px")
        self.power.setFont(theme.font(0.88))
        self.power.setMenu(menu := QMenu(self))
        for times in MAGNIFICATIONS:
            menu.addAction("True Size" if times == 1 else f"{times} Times", partial(page.magnify, times))
        make_panel(self, row(STRETCH, self.repeated, self.adjusted, self.power, margins=(0, 1, 6, 1)))
        self.setMinimumWidth(60)
        page.view_changed.connect(self.refresh)
        page.view.changed.connect(self.refresh)
        self.refresh()

    @property
    def bar(self) -> tuple[float, float] | None:
        """The scale bar's length in millimetres on paper and in pixels on screen, or None if the page has no scale."""
        page = self._page
        if not (page.page_size and page.page_size.resolution):
            return None
        per_millimetre = page.zoom * page.page_size.resolution[0] / MM_PER_INCH
        return (length := round_length(MAX_BAR_LENGTH / per_millimetre)), length * per_millimetre

    def refresh(self) -> None:
        """Show the canvas's current magnification."""
        page, times = self._page, self._page.magnification
        if times is None:
            self.power.setText(f"{page.zoom:.0%} zoom" if page.page_size else "")
        else:
            self.power.setText("True size ▾" if abs(times - 1) < 0.005 else f"{times:.{1 if times >= 2 else 2}f}× ▾")
        self.power.setEnabled(times is not None)
        self.adjusted.setVisible(page.spot is not None and page.adjustment != Adjustment())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QPen(QColor(theme.current().muted), 1))
            painter.setFont(theme.font(0.88))
            left, middle, text = float(LEFT_MARGIN), self.height() // 2, "No scale" if self._page.page_size else ""
            if bar := self.bar:
                ends = left, left + bar[1]
                painter.drawLines([QLineF(x, middle - 3, x, middle + 3) for x in ends])
                painter.drawLine(QLineF(ends[0], middle, ends[1], middle))
                left, text = ends[1] + 6, f"{bar[0]:g} mm"
            shown = [each for each in (self.repeated, self.adjusted, self.power) if each.isVisible()]
            room = min((each.x() for each in shown), default=self.width()) - left
            if bar and self._page.page_size and room > RESOLUTION_ROOM:
                text += f"   ·   {scale_text(self._page.page_size)}"
            painter.drawText(QRectF(left, 0, max(room, 50), self.height()), Qt.AlignmentFlag.AlignVCenter, text)
