"""Small widgets and layouts that the panels share. None of them interprets a user's text as markup."""

import html
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QObject, QRect, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QAbstractItemView,
    QBoxLayout,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QLayoutItem,
    QListWidget,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QStackedWidget,
    QTabBar,
    QToolBar,
    QToolButton,
    QToolTip,
    QWidget,
)

from examiner_app.ui import icons, theme

W = TypeVar("W", bound=QWidget)
Margins = tuple[int, int, int, int]
"""The left, top, right and bottom margins of a layout, in pixels."""
LayoutItem = QWidget | QLayout | None
BAR_MARGINS = (12, 2, 10, 2)
STRETCH = None
"""An item of a row or column that takes up the remaining space."""


def with_accessible_name(widget: W, name: str) -> W:
    """Set the name by which a screen reader announces a widget, and return the widget."""
    widget.setAccessibleName(name)
    return widget


def plain_tooltip(text: str) -> str:
    """Escape text for use as a tooltip, because Qt has no plain-text tooltips."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def label(
    text: str = "", role: str = "", *, wrap: bool = False, size: float = 1.0, bold: bool = False, centred: bool = False
) -> QLabel:
    """Return a plain-text label. `role` selects a style, such as "muted", and `size` multiplies the font size."""
    widget = QLabel(textFormat=Qt.TextFormat.PlainText, text=text, wordWrap=wrap)
    widget.setProperty("role", role)
    widget.setFont(theme.font(size, bold=bold))
    if centred:
        widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    if wrap:
        widget.setMinimumWidth(40)  # Otherwise one long name would widen the whole panel.
    return widget


class _HintLabel(QLabel):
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
            QToolTip.showText(event.globalPos(), plain_tooltip(self.text()) + self.toolTip(), self)
            return True
        return super().event(event)


def hint_label(text: str = "") -> QLabel:
    """Return a small, muted label that takes the remaining space in a bar. Its tooltip has the full text."""
    widget = _HintLabel(textFormat=Qt.TextFormat.PlainText, text=text)
    widget.setFont(theme.font(0.88))
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    return widget


def heading(text: str) -> QLabel:
    """Return a small heading in capitals."""
    return label(text.upper(), "heading", size=0.85, bold=True)


def button(
    text: str, clicked: Callable[[], object] | None = None, *, primary: bool = False, tip: str = ""
) -> QPushButton:
    """Return a push button. A `primary` button is drawn in the accent colour, and `tip` is its tooltip."""
    widget = QPushButton(text, autoDefault=False)
    widget.setToolTip(tip)
    widget.setProperty("primary", primary)
    if clicked:
        widget.clicked.connect(lambda: clicked())
    return widget


def slider(low: int, high: int, value: int, name: str, moved: Callable[[int], object], width: int = 0) -> QSlider:
    """Return a horizontal slider that calls `moved` with each new value. `width` fixes its width in pixels."""
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setRange(low, high)
    widget.setValue(value)
    widget.setAccessibleName(name)
    widget.setToolTip(name)
    widget.setStyleSheet("selection-background-color: palette(link)")
    widget.valueChanged.connect(moved)
    if width:
        widget.setFixedWidth(width)
    return widget


class ChoiceBox(QComboBox):
    """A drop-down list in which each text stands for a value. The chosen value is its `currentData()`."""

    def __init__(self, name: str, options: Mapping[Any, str] | None = None, *, min_characters: int = 0) -> None:
        """`name` is for screen readers. With `min_characters`, long texts do not widen the list beyond that."""
        super().__init__(minimumContentsLength=min_characters)
        self.setAccessibleName(name)
        if min_characters:
            self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for value, text in (options or {}).items():
            self.addItem(text, value)

    def show_options(self, options: Mapping[Any, str], chosen: object) -> None:
        """Replace the list with `options`, which maps each value to its text, and select the value `chosen`."""
        self.clear()
        for value, text in options.items():
            self.addItem(text, value)
        self.setCurrentIndex(self.findData(chosen))


def replace_texts(widget: QComboBox | QListWidget, texts: Sequence[str]) -> None:
    """Fill a list with these texts. If it already holds them, its selection and scrolling are left alone."""
    if list(texts) != [widget.model().index(row, 0).data() for row in range(widget.count())]:
        widget.clear()
        widget.addItems(list(texts))


def set_up_list(view: QAbstractItemView, name: str, delegate: QAbstractItemDelegate) -> None:
    """Make a list or tree view frameless and smoothly scrolling, and set its accessible name and its item delegate."""
    view.setAccessibleName(name)
    view.setItemDelegate(delegate)
    view.setFrameShape(QFrame.Shape.NoFrame)
    view.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
    view.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)


def timer(parent: QObject, milliseconds: int, expired: Callable[[], object], *, repeats: bool = False) -> QTimer:
    """Return a stopped timer that calls `expired` once after each start or, if it `repeats`, at every interval."""
    made = QTimer(parent, singleShot=not repeats, interval=milliseconds)
    made.timeout.connect(expired)
    return made


def tab_bar(*titles: str) -> QTabBar:
    """Return a row of tabs with these titles."""
    widget = QTabBar(drawBase=False, expanding=False)
    for title in titles:
        widget.addTab(title)
    return widget


def horizontal_rule() -> QFrame:
    """Return a thin horizontal line."""
    widget = QFrame()
    widget.setProperty("role", "rule")
    widget.setFixedHeight(1)
    return widget


def _box(
    direction: QBoxLayout.Direction, items: tuple[LayoutItem, ...], margins: Margins, spacing: int, grow: LayoutItem
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(*margins)
    box.setSpacing(spacing)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, int(item is grow))
        else:
            box.addWidget(item, int(item is grow))
    return box


def row(*items: LayoutItem, margins: Margins = (0, 0, 0, 0), spacing: int = 8, grow: LayoutItem = None) -> QBoxLayout:
    """Return a layout of items from left to right, in which the item `grow` takes the spare width."""
    return _box(QBoxLayout.Direction.LeftToRight, items, margins, spacing, grow)


def column(
    *items: LayoutItem, margins: Margins = (0, 0, 0, 0), spacing: int = 0, grow: LayoutItem = None
) -> QBoxLayout:
    """Return a layout of items from top to bottom, in which the item `grow` takes the spare height."""
    return _box(QBoxLayout.Direction.TopToBottom, items, margins, spacing, grow)


def stacked(*pages: QWidget, tabs: QTabBar | None = None) -> QStackedWidget:
    """Return a widget that shows one of these pages at a time. If `tabs` is given, it chooses the page."""
    widget = QStackedWidget()
    for page in pages:
        widget.addWidget(page)
    if tabs is not None:
        tabs.currentChanged.connect(widget.setCurrentIndex)
    return widget


class FlowLayout(QLayout):
    """A row that wraps onto further lines, so that every control stays visible on a narrow screen."""

    def __init__(self, *items: QWidget, margins: Margins = (0, 0, 0, 0), spacing: int = 12) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self.setContentsMargins(*margins)
        self.setSpacing(spacing)
        for item in items:
            self.addWidget(item)

    def addItem(self, item: QLayoutItem) -> None:
        """Append an item."""
        self._items.append(item)

    def count(self) -> int:
        """Return the number of items."""
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        """Return the item at an index, or None."""
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        """Remove and return the item at an index, or None."""
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        """Tell Qt that the height depends on the width."""
        return True

    def heightForWidth(self, width: int) -> int:
        """Return the height of all the lines at this width."""
        places = self._places(QRect(0, 0, width, 0))
        return max((each.bottom() + 1 for _, each in places), default=0) + self.contentsMargins().bottom()

    def minimumSize(self) -> QSize:
        """Return the size that the largest item needs."""
        sizes = [each.sizeHint() for each in self._items]
        return reduce(QSize.expandedTo, sizes, QSize(0, 0)).grownBy(self.contentsMargins())

    def sizeHint(self) -> QSize:
        """Return the minimum size, because the layout can wrap to any larger one."""
        return self.minimumSize()

    def setGeometry(self, area: QRect) -> None:
        """Arrange the items in an area."""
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
    """Return a widget that holds a field with a label to its left."""
    return widget_with_layout(
        row(label(title, "muted"), with_accessible_name(field, field.accessibleName() or title), spacing=5)
    )


def show_overflow(bar: QToolBar) -> None:
    """Give a clear icon to the button that lists a toolbar's hidden tools. Qt's own is a few faint pixels."""
    more = bar.findChild(QToolButton, "qt_toolbar_ext_button")
    if more:
        more.setIcon(icons.on_accent("more"))
        more.setToolTip("More tools")
        more.setAccessibleName("More tools")


def widget_with_layout(layout: QLayout) -> QWidget:
    """Return a plain widget that has this layout."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def make_panel(widget: W, layout: QLayout) -> W:
    """Give a widget a layout and the background colour of a panel, and return it."""
    widget.setLayout(layout)
    widget.setBackgroundRole(QPalette.ColorRole.Base)
    widget.setAutoFillBackground(True)
    return widget


class ScrollArea(QScrollArea):
    """A frameless scroll area whose contents are replaced as a whole. With `sideways`, it scrolls horizontally."""

    def __init__(self, *, sideways: bool = False) -> None:
        super().__init__()
        self._sideways = sideways
        if sideways:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setBackgroundRole(QPalette.ColorRole.Base)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Let an ordinary mouse wheel scroll a horizontal area."""
        if self._sideways:
            bar = self.horizontalScrollBar()
            bar.setValue(bar.value() - event.angleDelta().x() - event.angleDelta().y())
        else:
            super().wheelEvent(event)

    def fill(self, content: QLayout) -> None:
        """Replace the contents. The old widgets are deleted later, because one of them may be handling a click."""
        if old := self.takeWidget():
            old.setParent(self)
            old.deleteLater()
        self.setWidget(make_panel(QWidget(), content))

    def say(self, text: str) -> None:
        """Replace the contents with a centred message."""
        self.fill(column(label(text, "muted", wrap=True, centred=True), margins=(24, 12, 24, 12)))


def scrolling(content: QLayout, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    """Return a layout in which `content` fills the available space, and scrolls only if that is too small."""
    scroller = ScrollArea()
    scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroller.fill(column(content, margins=margins))
    return column(scroller)


class ElidedLabel(QLabel):
    """A one-line label that is shortened to fit, and has its full text as a tooltip."""

    def __init__(self, text: str = "", *, bold: bool = False, muted: bool = False) -> None:
        super().__init__()
        self._muted = muted
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setFont(theme.font(bold=bold))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.show_text(text)

    def set_muted(self, muted: bool) -> None:
        """Choose between the muted and the normal text colour."""
        self._muted = muted
        self.update()

    def show_text(self, text: str) -> None:
        """Set the text and the tooltip."""
        self.setText(text)
        self.setToolTip(plain_tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw as much of the text as fits."""
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.current().muted if self._muted else theme.current().text))
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignAbsolute, text)


class IconLabel(QWidget):
    """An icon that cannot be clicked. `colour` is the name of a field of the theme."""

    def __init__(self, name: str, colour: str, side: int = icons.SIZE) -> None:
        super().__init__()
        self._name, self._colour = name, colour
        self.setFixedSize(side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw the icon in the current theme."""
        with QPainter(self) as painter:
            icons.draw(painter, self._name, getattr(theme.current(), self._colour), QRectF(self.rect()))


class IconButton(QToolButton):
    """A button that shows only an icon. `tip` is its tooltip and its accessible name."""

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
        """Redraw the icon when the theme changes."""
        if event.type() == QEvent.Type.PaletteChange:
            self.setIcon(icons.icon(self._name))
        super().changeEvent(event)


class Banner(QFrame):
    """A message on a coloured background, followed by any extra widgets. `role` is "note", "caution" or "danger".

    It starts hidden.
    """

    def __init__(self, role: str, text: str = "", *extras: QWidget, rounded: bool = False) -> None:
        super().__init__()
        self.setProperty("role", role)
        self.setProperty("rounded", rounded)
        self.message = label(text, wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        glyph = IconLabel("details", "accent") if role == "note" else IconLabel("warning", role)
        self.body = column(row(glyph, self.message, *extras, margins=(10, 6, 8, 6), grow=self.message))
        self.setLayout(self.body)
        self.hide()

    def say(self, text: str) -> None:
        """Show a message, or hide the banner if the message is empty."""
        self.message.setText(text)
        self.setVisible(bool(text))
