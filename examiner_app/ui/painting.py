"""The drawing operations that the window's own widgets and list delegates share."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem, QWidget

from examiner_app.ui import theme

ModelIndex = QModelIndex | QPersistentModelIndex
DASHED = Qt.PenStyle.DashLine
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute | Qt.AlignmentFlag.AlignVCenter


@contextmanager
def smooth_painter(widget: QWidget) -> Iterator[QPainter]:
    """Paint on a widget with antialiasing."""
    with QPainter(widget) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        yield painter


def set_style(
    painter: QPainter,
    outline: str | None = None,
    width: float = 1,
    line: Qt.PenStyle = Qt.PenStyle.SolidLine,
    *,
    fill: QColor | str | None = None,
) -> None:
    """Set the colours of the shapes that are drawn next. Without a colour, there is no outline or no fill."""
    painter.setPen(Qt.PenStyle.NoPen if outline is None else QPen(QColor(outline), width, line))
    painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else QColor(fill))


def draw_hint(painter: QPainter, area: QRect | QRectF, text: str) -> None:
    """Draw a muted, wrapped message in the middle of an area that has nothing else to show."""
    painter.setPen(QColor(theme.current().muted))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)


def draw_elided_text(
    painter: QPainter,
    area: QRect,
    text: str,
    colour: str,
    size: float = 1.0,
    *,
    bold: bool = False,
    keep_end: bool = True,
) -> int:
    """Draw one line of text, and return its width in pixels.

    Text that does not fit is shortened with an ellipsis: in the middle if `keep_end` is true, or else at the end.
    """
    painter.setFont(theme.font(size, bold=bold))
    painter.setPen(QColor(colour))
    mode = Qt.TextElideMode.ElideMiddle if keep_end else Qt.TextElideMode.ElideRight
    text = painter.fontMetrics().elidedText(text, mode, area.width())
    painter.drawText(area, _LEFT, text)
    return painter.fontMetrics().horizontalAdvance(text)


def draw_row_background(painter: QPainter, option: QStyleOptionViewItem, lit: bool = False) -> None:
    """Draw the background of a row that is selected, is under the pointer, or is highlighted with `lit`."""
    selected = lit or option.state & QStyle.StateFlag.State_Selected
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if selected or option.state & QStyle.StateFlag.State_MouseOver:
        set_style(painter, fill=theme.current().selection if selected else theme.current().hover)
        painter.drawRoundedRect(option.rect.adjusted(5, 1, -5, -1), 6, 6)
