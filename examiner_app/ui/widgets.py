"""Small widgets that the panels share. None of them ever reads a user's text as markup."""

import html
from collections.abc import Callable
from functools import reduce
from typing import TypeVar

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QLabel,
    QLayout,
    QLayoutItem,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QTabBar,
    QToolBar,
    QToolButton,
    QToolTip,
    QWidget,
)

from examiner_app.ui import icons, theme

W = TypeVar("W", bound=QWidget)
Margins = tuple[int, int, int, int]
BAR_MARGINS = (12, 2, 10, 2)
STRETCH = None
"""Among the items of a row or column, room that takes up what is left."""


def named(widget: W, name: str) -> W:
    """With the name that a screen reader gives it."""
    widget.setAccessibleName(name)
    return widget


def plain_tip(text: str) -> str:
    """Qt has no plain-text tooltips, so the text is escaped."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def label(text: str = "", role: str = "", *, wrap: bool = False, size: float = 1.0, bold: bool = False) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    made.setWordWrap(wrap)
    made.setFont(theme.font(size, bold=bold))
    if wrap:
        made.setMinimumWidth(40)  # or one long name would widen its panel
    return made


class _Remark(QLabel):
    def paintEvent(self, event: QPaintEvent) -> None:
        flags, words = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap, self.text().split()
        text = self.text()
        while words and self.fontMetrics().boundingRect(self.rect(), flags, text).height() > self.height():
            words.pop()
            text = " ".join(words) + "…"
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.current().muted))
            painter.drawText(self.rect(), flags, text)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), plain_tip(self.text()) + self.toolTip(), self)
            return True
        return super().event(event)


def small(text: str = "") -> QLabel:
    """A remark in a bar. It takes the room that is left, and what does not fit is in its tooltip."""
    made = _Remark(textFormat=Qt.TextFormat.PlainText, text=text)
    made.setFont(theme.font(0.88))
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    return made


def heading(text: str) -> QLabel:
    return label(text.upper(), "heading", size=0.85, bold=True)


def button(text: str, clicked: Callable[[], object] | None = None, *, primary: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setProperty("primary", primary)
    made.setAutoDefault(False)
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


def slider(low: int, high: int, value: int, name: str, moved: Callable[[int], object]) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setRange(low, high)
    made.setValue(value)
    made.setAccessibleName(name)
    made.setToolTip(name)
    made.setStyleSheet("selection-background-color: palette(link)")
    made.valueChanged.connect(moved)
    return made


def tab_bar(*titles: str) -> QTabBar:
    made = QTabBar(drawBase=False, expanding=False)
    for title in titles:
        made.addTab(title)
    return made


def rule() -> QFrame:
    made = QFrame()
    made.setProperty("role", "rule")
    made.setFixedHeight(1)
    return made


def _box(
    direction: QBoxLayout.Direction, items: tuple[QWidget | QLayout | None, ...], margins: Margins, spacing: int
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(*margins)
    box.setSpacing(spacing)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    return box


def row(*items: QWidget | QLayout | None, margins: Margins = (0, 0, 0, 0), spacing: int = 8) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, margins, spacing)


def column(*items: QWidget | QLayout | None, margins: Margins = (0, 0, 0, 0), spacing: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margins, spacing)


class Flow(QLayout):
    """A row that goes on to another line where it is too long, so that no control is lost on a narrow screen."""

    def __init__(self, *items: QWidget, margins: Margins = (0, 0, 0, 0), spacing: int = 12) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self.setContentsMargins(*margins)
        self.setSpacing(spacing)
        for item in items:
            self.addWidget(item)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        places = self._places(QRect(0, 0, width, 0))
        return max((each.bottom() + 1 for _, each in places), default=0) + self.contentsMargins().bottom()

    def minimumSize(self) -> QSize:
        sizes = [each.sizeHint() for each in self._items]
        return reduce(QSize.expandedTo, sizes, QSize(0, 0)).grownBy(self.contentsMargins())

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def setGeometry(self, area: QRect) -> None:
        super().setGeometry(area)
        for item, place in self._places(area):
            item.setGeometry(place)

    def _places(self, area: QRect) -> list[tuple[QLayoutItem, QRect]]:
        inner, shown = area.marginsRemoved(self.contentsMargins()), [each for each in self._items if not each.isEmpty()]
        x, y, height, places = inner.x(), inner.y(), max((each.sizeHint().height() for each in shown), default=0), []
        for item in shown:
            if x > inner.x() and x + item.sizeHint().width() > inner.right() + 1:
                x, y = inner.x(), y + height + self.spacing() // 4
            places.append((item, QRect(x, y, item.sizeHint().width(), height)))
            x += item.sizeHint().width() + self.spacing()
        return places


def labelled(title: str, field: QWidget) -> QWidget:
    return holding(row(label(title, "muted"), named(field, field.accessibleName() or title), spacing=5))


def show_overflow(bar: QToolBar) -> None:
    """Buttons that do not fit go under one at the end. Qt's own sign for it is a few faint pixels."""
    more = bar.findChild(QToolButton, "qt_toolbar_ext_button")
    if more:
        more.setIcon(icons.on_accent("more"))
        more.setToolTip("More tools")
        more.setAccessibleName("More tools")


def holding(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def on_panel(widget: QWidget) -> None:
    widget.setBackgroundRole(QPalette.ColorRole.Base)
    widget.setAutoFillBackground(True)


class Scroller(QScrollArea):
    def __init__(self, *, sideways: bool = False) -> None:
        super().__init__()
        self._sideways = sideways
        if sideways:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setBackgroundRole(QPalette.ColorRole.Base)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._sideways:
            bar = self.horizontalScrollBar()
            bar.setValue(bar.value() - event.angleDelta().x() - event.angleDelta().y())
        else:
            super().wheelEvent(event)

    def fill(self, content: QLayout) -> None:
        """Replace what is shown. The old widgets go later, as one of them may be handling a click."""
        if old := self.takeWidget():
            old.setParent(self)
            old.deleteLater()
        inner = holding(content)
        on_panel(inner)
        self.setWidget(inner)

    def say(self, text: str) -> None:
        hint = label(text, "muted", wrap=True)
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.fill(column(hint, margins=(24, 12, 24, 12)))


class Elided(QLabel):
    """One line that shortens itself, and gives the whole as its tooltip."""

    def __init__(self, *, bold: bool = False, muted: bool = False) -> None:
        super().__init__()
        self._muted = muted
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setFont(theme.font(bold=bold))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def set_muted(self, muted: bool) -> None:
        self._muted = muted
        self.update()

    def show_text(self, text: str) -> None:
        self.setText(text)
        self.setToolTip(plain_tip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.current().muted if self._muted else theme.current().text))
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignAbsolute, text)


class Glyph(QWidget):
    """An icon that is no button. `colour` names a field of the theme."""

    def __init__(self, name: str, colour: str, side: int = icons.SIZE) -> None:
        super().__init__()
        self._name, self._colour = name, colour
        self.setFixedSize(side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            icons.draw(painter, self._name, getattr(theme.current(), self._colour), QRectF(self.rect()))


class IconButton(QToolButton):
    def __init__(self, name: str, tip: str, clicked: Callable[[], object] | None = None) -> None:
        super().__init__()
        self._name = name
        self.setIcon(icons.icon(name))
        self.setIconSize(QSize(icons.SIZE, icons.SIZE))
        self.setToolTip(tip)
        self.setAccessibleName(tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if clicked:
            self.clicked.connect(lambda: clicked())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.setIcon(icons.icon(self._name))
        super().changeEvent(event)


class Banner(QFrame):
    """A tinted message. `role` is "note", "caution" or "danger"."""

    def __init__(self, role: str, text: str = "", *extras: QWidget, rounded: bool = False) -> None:
        super().__init__()
        self.setProperty("role", role)
        self.setProperty("rounded", rounded)
        self.message = label(text, wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        glyph = Glyph("details", "accent") if role == "note" else Glyph("warning", role)
        line = row(glyph, self.message, *extras, margins=(10, 6, 8, 6))
        line.setStretch(1, 1)
        self.body = column(line)
        self.setLayout(self.body)

    def say(self, text: str) -> None:
        """Show the text, or go away if there is none."""
        self.message.setText(text)
        self.setVisible(bool(text))
