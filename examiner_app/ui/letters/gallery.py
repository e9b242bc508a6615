"""Pieces of writing under headings, all at one scale. Only those in view are cut from their pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QFrame, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from examiner_app.case.letter_charts import crop_inches
from examiner_app.case.letter_records import Occurrence
from examiner_app.case.records import Place
from examiner_app.ui import theme
from examiner_app.ui.page.raster import to_image
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import plain_tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
PADDING, SMALLEST = 3, 26
ZOOMS = (110, 150, 200, 270, 360, 480)
"""Pixels of the screen to an inch of the paper."""
MOST_KEPT = 4000


@dataclass(frozen=True)
class Heading:
    """It has a line to itself. One without a title only starts a new line."""

    title: str = ""
    detail: str = ""
    colour: str = "text"
    """Of the detail: a field of the theme."""
    large: bool = False
    remark: str = ""
    key: Any = None


@dataclass(frozen=True)
class Piece:
    occurrence: Occurrence
    key: Any = None
    caption: str | None = None
    doubtful: bool = False
    editable: bool = False


Item = Heading | Piece


class _Items(QAbstractListModel):
    edited = Signal(object, str)

    def __init__(self, gallery: "Gallery") -> None:
        super().__init__(gallery)
        self.items: Sequence[Item] = ()
        self._session = gallery.session

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.items)

    def flags(self, index: Index) -> Qt.ItemFlag:
        item = self.items[index.row()] if index.isValid() else Heading()
        if isinstance(item, Heading) and item.key is None:
            return Qt.ItemFlag.NoItemFlags
        usual = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return usual | Qt.ItemFlag.ItemIsEditable if isinstance(item, Piece) and item.editable else usual

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        item = self.items[index.row()]
        if role == Role.EditRole and isinstance(item, Piece):
            return item.caption
        if role not in (Role.AccessibleTextRole, Role.ToolTipRole):
            return None
        if isinstance(item, Heading):
            text = "\n".join(filter(None, (item.title, item.detail, item.remark)))
        else:
            found, place = item.occurrence, item.occurrence.place
            notes = ["Text by the examiner" if found.corrected else "Machine text"]
            notes += ["doubtful"] * item.doubtful + ["struck out"] * found.struck
            text = f"{self._session.full_name(place.document)}, page {place.page + 1}\n{', '.join(notes)}"
            text += f": {item.caption}" if item.caption else ""
        return plain_tip(text) if role == Role.ToolTipRole else text

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self.edited.emit(self.items[index.row()], str(value))
        return True


class _Painter(QStyledItemDelegate):
    def __init__(self, gallery: "Gallery") -> None:
        super().__init__(gallery)
        self._gallery = gallery

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._gallery.size_of(self._gallery.items[index.row()])

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        area, height = self._gallery.visualRect(index), editor.sizeHint().height()
        editor.setGeometry(area.left(), area.bottom() - height + 4, max(area.width(), 110), height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item, area = self._gallery.items[index.row()], self._gallery.visualRect(index)
        current = bool(option.state & QStyle.StateFlag.State_Selected)  # type: ignore[attr-defined]
        painter.save()
        if isinstance(item, Heading):
            _paint_heading(painter, item, area, current)
        else:
            self._paint_piece(painter, item, area, current)
        painter.restore()

    def _paint_piece(self, painter: QPainter, item: Piece, area: QRect, current: bool) -> None:
        shades, line, found = theme.current(), self._gallery.fontMetrics().height(), item.occurrence
        room = area.adjusted(0, 0, 0, -line * (item.caption is not None))
        target = QRect(room.topLeft(), self._gallery.picture_size(found))
        target.moveCenter(room.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setOpacity(0.35 if found.struck else 1)
        if image := self._gallery.picture(found.place):
            painter.drawImage(target, image)
        painter.setOpacity(1)
        pen = QPen(
            QColor(shades.accent if current else shades.caution if item.doubtful else shades.border), 1 + current
        )
        pen.setStyle(Qt.PenStyle.DashLine if item.doubtful and not current else Qt.PenStyle.SolidLine)
        painter.setPen(pen)
        painter.drawRect(target.adjusted(-1, -1, 0, 0))
        if found.struck:
            painter.setPen(QPen(QColor(shades.danger), 2))
            painter.drawLine(target.bottomLeft(), target.topRight())
        if item.caption:
            font = theme.font(bold=found.corrected)
            font.setItalic(not found.corrected)
            painter.setFont(font)
            painter.setPen(QColor(shades.text if found.corrected else shades.muted))
            painter.drawText(area.adjusted(0, room.height(), 0, 0), Qt.AlignmentFlag.AlignCenter, item.caption)


def _paint_heading(painter: QPainter, item: Heading, area: QRect, current: bool) -> None:
    shades = theme.current()
    if item.large:
        area = area.adjusted(0, 8, 0, 0)
        painter.fillRect(area, QColor(shades.selection if current else shades.window))
    area = area.adjusted(6, 2, -6, -2)
    line = QRect(area.left(), area.top(), area.width(), area.height() // (2 if item.remark else 1))
    for text, font, colour in (
        (item.title, theme.font(1.2 if item.large else 0.95, bold=True), "text"),
        (item.detail, theme.font(1 if item.large else 0.95, bold=item.large), item.colour),
    ):
        line.setLeft(line.left() + _write(painter, line, text, font, getattr(shades, colour)) + 14)
    _write(painter, area.adjusted(0, line.height(), 0, 0), item.remark, theme.font(0.95), shades.muted)


def _write(painter: QPainter, area: QRect, text: str, font: Any, colour: str) -> int:
    painter.setFont(font)
    painter.setPen(QColor(colour))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignAbsolute, text)
    return painter.fontMetrics().horizontalAdvance(text)


class Gallery(QListView):
    opened = Signal(object)
    """A piece should be shown on its page."""
    deleted = Signal(object)
    moved = Signal()

    def __init__(self, session: Session, name: str, zoom: int = 2) -> None:
        super().__init__()
        self.session, self.zoom, self.hint = session, zoom, ""
        self._pictures: dict[Place, QImage | None] = {}
        self._wanted: list[Place] = []
        self._fetching = False
        self._items = _Items(self)
        self.edited = self._items.edited
        self.setModel(self._items)
        self.setItemDelegate(_Painter(self))
        self.setAccessibleName(name)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setSpacing(2)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().currentChanged.connect(self.moved)
        session.opened.connect(self._start_afresh)
        session.jobs.busy_changed.connect(self._ask_again)

    @property
    def items(self) -> Sequence[Item]:
        return self._items.items

    @property
    def current(self) -> Item | None:
        return self.items[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def show_items(self, items: Sequence[Item], hint: str = "", *, keep_place: bool = False) -> None:
        """`hint` stands in their place if there are none."""
        self.hint, row, scrolled = hint, self.currentIndex().row(), self.verticalScrollBar().value()
        if keep_place and len(items) == len(self.items):  # an open editor stays open
            self._items.items = items
        else:
            self._items.beginResetModel()
            self._items.items = items
            self._items.endResetModel()
            if keep_place and 0 <= row < len(items):
                self.go_to(row)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled if keep_place else 0)
        self.verticalScrollBar().setSingleStep(24)
        self.moved.emit()

    def go_to(self, row: int) -> None:
        self.setCurrentIndex(self._items.index(row))

    def zoom_by(self, steps: int) -> None:
        self.zoom = min(max(self.zoom + steps, 0), len(ZOOMS) - 1)
        self.doItemsLayout()
        self.viewport().update()

    def picture_size(self, occurrence: Occurrence) -> QSize:
        return QSize(
            *(max(1, round(each * ZOOMS[self.zoom])) for each in crop_inches(self.session.contents, occurrence))
        )

    def size_of(self, item: Item) -> QSize:
        metrics = self.fontMetrics()
        if isinstance(item, Heading):
            height = bool(item.title) * (metrics.height() * (1 + bool(item.remark)) + (18 if item.large else 4))
            return QSize(self.viewport().width() - 3 * self.spacing(), max(height, 1))
        size = self.picture_size(item.occurrence) + QSize(2 * PADDING, 2 * PADDING)
        if item.caption is not None:
            size = QSize(
                max(size.width(), int(1.15 * metrics.horizontalAdvance(item.caption)) + 4),
                size.height() + metrics.height(),
            )
        return size.expandedTo(QSize(SMALLEST, SMALLEST))

    def picture(self, place: Place) -> QImage | None:
        """None until it has been cut out, which this starts."""
        if place not in self._pictures:
            if not self._wanted:
                QTimer.singleShot(0, self, self._fetch)
            self._wanted.append(place)
        return self._pictures.get(place)

    def _fetch(self) -> None:
        """One page at a time, with all that the list has from it, so that each page shows as soon as it is decoded."""
        wanted, self._wanted = self._wanted, []
        if self._fetching or not wanted:
            return
        page, viewer = (wanted[0].document, wanted[0].page), self.session.viewer
        listed = (each.occurrence.place for each in self.items if isinstance(each, Piece))
        places = {wanted[0], *(each for each in listed if (each.document, each.page) == page)}

        def show(crops: dict[Place, np.ndarray]) -> None:
            if len(self._pictures) > MOST_KEPT:
                self._pictures.clear()
            self._pictures |= {place: to_image(crops[place]) if place in crops else None for place in places}
            self._ask_again()

        self._fetching = True
        self.session.jobs.look(("gallery", id(self)), lambda task: viewer.crops(places, task.checkpoint), show)

    def _ask_again(self) -> None:
        self._fetching = False
        self.viewport().update()

    def _start_afresh(self) -> None:
        self._pictures.clear()
        self.show_items(())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        item = self.current
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(item, Piece) and not item.editable:
            self.opened.emit(item)
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and item:
            self.deleted.emit(item)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scheduleDelayedItemsLayout()

    def paintEvent(self, event: Any) -> None:
        super().paintEvent(event)
        if not self.items:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme.current().muted))
                area = self.viewport().rect().adjusted(40, 12, -40, -12)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.hint)
