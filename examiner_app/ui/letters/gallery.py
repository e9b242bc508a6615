"""A list of word and letter images under headings, all at one scale. Images are cut out only when they are in view."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from examiner_app.case.figures.letter_pictures import crop_inches, fade_neighbours, share_above_middle
from examiner_app.case.records import WordPlace
from examiner_app.case.records.letters import Occurrence
from examiner_app.ui import theme
from examiner_app.ui.page.image_pyramid import to_qimage
from examiner_app.ui.painting import DASHED, ModelIndex, draw_elided_text, draw_hint, set_style
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import plain_tooltip, set_up_list
from examiner_app.workflow.task import Task

Role = Qt.ItemDataRole
PADDING, MIN_WIDTH = 3, 26
ZOOMS = (110, 150, 200, 270, 360, 480)
"""The zoom levels, in screen pixels per inch of paper."""
MAX_CACHED_IMAGES = 4000
"""The cache of images is emptied when it grows beyond this many."""


@dataclass(frozen=True)
class GalleryHeading:
    """A heading between the images of a gallery. A heading without a title acts as a line break."""

    title: str = ""
    detail: str = ""
    colour: str = "text"
    """The colour of the detail text, as the name of a field of the theme."""
    large: bool = False
    remark: str = ""
    key: Any = None
    """What the heading stands for. A heading without a key cannot be selected."""


@dataclass(frozen=True)
class GalleryPiece:
    """A gallery item that shows one occurrence of a word or letters, with an optional, possibly editable caption."""

    occurrence: Occurrence
    key: Any = None
    caption: str | None = None
    doubtful: bool = False
    editable: bool = False
    remark: str = ""
    """A sentence for the tooltip."""


GalleryItem = GalleryHeading | GalleryPiece


class _GalleryModel(QAbstractListModel):
    edited = Signal(object, str)

    def __init__(self, gallery: "OccurrenceGallery") -> None:
        super().__init__(gallery)
        self.items: Sequence[GalleryItem] = ()
        self._session = gallery.session

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.items)

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        item = self.items[index.row()] if index.isValid() else GalleryHeading()
        if isinstance(item, GalleryHeading) and item.key is None:
            return Qt.ItemFlag.NoItemFlags
        usual = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return usual | Qt.ItemFlag.ItemIsEditable if isinstance(item, GalleryPiece) and item.editable else usual

    def data(self, index: ModelIndex, role: int = Role.DisplayRole) -> Any:
        item = self.items[index.row()]
        if role == Role.EditRole and isinstance(item, GalleryPiece):
            return item.caption
        if role not in (Role.AccessibleTextRole, Role.ToolTipRole):
            return None
        if isinstance(item, GalleryHeading):
            text = "\n".join(filter(None, (item.title, item.detail, item.remark)))
        else:
            found, place = item.occurrence, item.occurrence.place
            notes = ["Text entered by the examiner" if found.corrected else "Machine text"]
            notes += ["doubtful"] * item.doubtful + ["struck out"] * found.struck
            source = f"{self._session.visible.full_name(place.document)}, page {place.page + 1}"
            source += f", line {found.line}, word {found.word}" if found.line else ""
            text = f"{source}\n{', '.join(notes)}" + (f": {item.caption}" if item.caption else "")
            text += f"\n{item.remark}" if item.remark else ""
        return plain_tooltip(text) if role == Role.ToolTipRole else text

    def setData(self, index: ModelIndex, value: Any, role: int = Role.EditRole) -> bool:
        self.edited.emit(self.items[index.row()], str(value))
        return True


class _GalleryDelegate(QStyledItemDelegate):
    def __init__(self, gallery: "OccurrenceGallery") -> None:
        super().__init__(gallery)
        self._gallery = gallery

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return self._gallery.size_of(index.row())

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        area, height = self._gallery.visualRect(index), editor.sizeHint().height()
        editor.setGeometry(area.left(), area.bottom() - height + 4, max(area.width(), 110), height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        item, area = self._gallery.items[index.row()], self._gallery.visualRect(index)
        current = bool(option.state & QStyle.StateFlag.State_Selected)  # type: ignore[attr-defined]
        painter.save()
        if isinstance(item, GalleryHeading):
            _paint_heading(painter, item, area, current)
        else:
            self._paint_piece(painter, item, area, self._gallery.frame_of(index.row()), current)
        painter.restore()

    def _paint_piece(self, painter: QPainter, item: GalleryPiece, area: QRect, target: QRect, current: bool) -> None:
        shades, line, found = theme.current(), self._gallery.fontMetrics().height(), item.occurrence
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setOpacity(0.35 if found.struck else 0.6 if found.held_back else 1)
        if image := self._gallery.picture(found):
            painter.drawImage(target, image)
        painter.setOpacity(1)
        colour = shades.accent if current else shades.caution if item.doubtful else shades.border
        set_style(painter, colour, 1 + current, DASHED if item.doubtful and not current else Qt.PenStyle.SolidLine)
        painter.drawRect(target.adjusted(-1, -1, 0, 0))
        if found.struck:
            painter.setPen(QPen(QColor(shades.danger), 2))
            painter.drawLine(target.bottomLeft(), target.topRight())
        if item.caption:
            font = theme.font(bold=found.corrected)
            font.setItalic(not found.corrected)
            painter.setFont(font)
            painter.setPen(QColor(shades.text if found.corrected else shades.muted))
            painter.drawText(area.adjusted(0, area.height() - line, 0, 0), Qt.AlignmentFlag.AlignCenter, item.caption)


def _paint_heading(painter: QPainter, item: GalleryHeading, area: QRect, current: bool) -> None:
    shades = theme.current()
    if item.large:
        area = area.adjusted(0, 8, 0, 0)
        painter.fillRect(area, QColor(shades.selection if current else shades.window))
    area = area.adjusted(6, 2, -6, -2)
    line = QRect(area.left(), area.top(), area.width(), area.height() // (2 if item.remark else 1))
    write = partial(draw_elided_text, painter, keep_end=False)
    line.setLeft(line.left() + write(line, item.title, shades.text, 1.2 if item.large else 0.95, bold=True) + 14)
    write(line, item.detail, getattr(shades, item.colour), 1 if item.large else 0.95, bold=item.large)
    write(area.adjusted(0, line.height(), 0, 0), item.remark, shades.muted, 0.95)


class OccurrenceGallery(QListView):
    """Shows headings and pieces of writing in wrapping rows, and fetches the images in the background."""

    opened = Signal(object)
    """Emitted with a piece that should be shown on its page."""
    deleted = Signal(object)
    """Emitted with the current item when Delete or Backspace is pressed."""
    confirmed = Signal()
    """Emitted when the space bar is pressed, unless the current item is editable. Holding it down does not repeat."""
    moved = Signal()
    """Emitted when the current item may have changed."""

    def __init__(self, session: Session, name: str, zoom: int = 2) -> None:
        super().__init__()
        self.session, self.zoom, self.hint = session, zoom, ""
        self._pictures: dict[WordPlace, QImage | None] = {}
        self._wanted: list[Occurrence] = []
        self._fetching: WordPlace | None = None
        self._frames: list[tuple[QRect, int]] = []
        """For each item, its image's rectangle within the item, and the item's height."""
        self._items = _GalleryModel(self)
        self.edited = self._items.edited
        self.setModel(self._items)
        set_up_list(self, name, _GalleryDelegate(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setSpacing(2)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().currentChanged.connect(self.moved)
        session.opened.connect(self._reset)

    @property
    def items(self) -> Sequence[GalleryItem]:
        """The gallery's headings and images of writing, in display order."""
        return self._items.items

    @property
    def current(self) -> GalleryItem | None:
        """The item that has the keyboard cursor, if any."""
        return self.items[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def show_items(self, items: Sequence[GalleryItem], hint: str = "", *, keep_place: bool = False) -> None:
        """Replace the items. `hint` is shown if there are none, and `keep_place` keeps the selection and scrolling."""
        self.hint, row, scrolled = hint, self.currentIndex().row(), self.verticalScrollBar().value()
        reset = not keep_place or len(items) != len(self.items)  # otherwise an open editor stays open
        if reset:
            self._items.beginResetModel()
        self._items.items = items
        self._measure()
        if reset:
            self._items.endResetModel()
        self.doItemsLayout()
        if reset and keep_place and 0 <= row < len(items):
            self.go_to(row)
        self.verticalScrollBar().setValue(scrolled if keep_place else 0)
        self.verticalScrollBar().setSingleStep(24)
        self.moved.emit()

    def in_view(self) -> list[list[WordPlace]]:
        """Return the page locations of the images that are fully visible, grouped by heading.

        Images that are struck out or held back are left out.
        """
        rows: list[list[WordPlace]] = [[]]
        for row, item in enumerate(self.items):
            if isinstance(item, GalleryHeading):
                rows.append([])
            elif item.occurrence.is_shown and self.viewport().rect().contains(self.frame_of(row)):
                place = item.occurrence.place
                rows[-1] += [place] if place.document in self.session.contents.documents else []
        return [each for each in rows if each]

    def go_to(self, row: int) -> None:
        """Make the item at this index the current one."""
        self.setCurrentIndex(self._items.index(row))

    def bring_to_top(self, row: int) -> None:
        """Make the item at this index the current one, and scroll it to the top of the view."""
        self.go_to(row)
        self.scrollTo(self._items.index(row), QListView.ScrollHint.PositionAtTop)

    def scroll_towards(self, row: int) -> bool:
        """Scroll down by up to one screen if the item at this index ends below the view, and return whether it did."""
        bar, height = self.verticalScrollBar(), self.viewport().height()
        before = bar.value()
        bar.setValue(before + min(max(self.visualRect(self._items.index(row)).bottom() - height, 0), height * 3 // 4))
        return bar.value() != before

    def zoom_by(self, steps: int) -> None:
        """Move up or down by this many zoom levels."""
        self.zoom = min(max(self.zoom + steps, 0), len(ZOOMS) - 1)
        self._measure()
        self.doItemsLayout()
        self.viewport().update()

    def _measure(self) -> None:
        """Lay out the images so that those under one heading share a middle line, as they would in writing."""
        self._frames, scale = [], ZOOMS[self.zoom]
        for is_piece, group in groupby(self.items, lambda item: isinstance(item, GalleryPiece)):
            run = list(group)
            if not is_piece:
                self._frames += [(QRect(), 0)] * len(run)
                continue
            sizes = np.array([crop_inches(self.session.contents, each.occurrence) for each in run]) * scale  # type: ignore[union-attr]
            above = sizes[:, 1] * [share_above_middle(each.occurrence.place) for each in run]  # type: ignore[union-attr]
            most_above, most_below = (np.percentile(each, 90) for each in (above, sizes[:, 1] - above))
            tops = np.maximum(most_above - above, 0)
            row_height = round(most_above + most_below)
            for width, height, top in np.column_stack([sizes, tops]).round().astype(int).tolist():
                self._frames.append((QRect(0, top, max(width, 1), max(height, 1)), max(top + height, row_height)))

    def frame_of(self, row: int) -> QRect:
        """Return the rectangle of the image at index `row`, in viewport coordinates."""
        area, frame = self.visualRect(self._items.index(row)), self._frames[row][0]
        return frame.translated(area.center().x() - frame.width() // 2, area.top() + PADDING)

    def size_of(self, row: int) -> QSize:
        """Return the size that the item at this index needs."""
        item, metrics = self.items[row], self.fontMetrics()
        if isinstance(item, GalleryHeading):
            height = bool(item.title) * (metrics.height() * (1 + bool(item.remark)) + (18 if item.large else 4))
            return QSize(self.viewport().width() - 3 * self.spacing(), max(height, 1))
        width, height = (each + 2 * PADDING for each in (self._frames[row][0].width(), self._frames[row][1]))
        if item.caption is not None:
            width = max(width, int(1.15 * metrics.horizontalAdvance(item.caption)) + 4)
            height = height + metrics.height()
        return QSize(max(width, MIN_WIDTH), height)

    def picture(self, occurrence: Occurrence) -> QImage | None:
        """Return the cropped image of an occurrence. If it is not loaded yet, queue it for loading and return None."""
        if occurrence.place not in self._pictures:
            self._wanted.append(occurrence)
        return self._pictures.get(occurrence.place)

    def _fetch(self) -> None:
        """Cut out all the listed images of one page at a time, so that each page appears as soon as it is decoded."""
        wanted = [each for each in self._wanted if each.place not in self._pictures]
        if not wanted or (first := wanted[0].place) == self._fetching:
            return
        listed, viewer = (each.occurrence for each in self.items if isinstance(each, GalleryPiece)), self.session.viewer
        page = first.document, first.page
        found = {e.place: e for e in (*wanted, *listed) if (e.place.document, e.place.page) == page}

        def cut(task: Task) -> dict[WordPlace, QImage | None]:
            crops = viewer.crops(found, task.checkpoint)
            return {
                key: to_qimage(fade_neighbours(crops[key], each)) if key in crops else None
                for key, each in found.items()
            }

        def show(pictures: dict[WordPlace, QImage | None]) -> None:
            if len(self._pictures) > MAX_CACHED_IMAGES:
                self._pictures.clear()
            self._pictures |= pictures
            self._fetching = None
            self._fetch()
            self.viewport().update()

        self._fetching = first
        self.session.jobs.look(("gallery", id(self)), cut, show)

    def _reset(self) -> None:
        self._pictures, self._wanted, self._fetching = {}, [], None
        self.show_items(())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        item = self.current
        if (
            event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            and isinstance(item, GalleryPiece)
            and not item.editable
        ):
            self.opened.emit(item)
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and item:
            self.deleted.emit(item)
        elif event.key() == Qt.Key.Key_Space and not (isinstance(item, GalleryPiece) and item.editable):
            if not event.isAutoRepeat():
                self.confirmed.emit()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scheduleDelayedItemsLayout()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._wanted = []
        super().paintEvent(event)
        self._fetch()
        if not self.items:
            with QPainter(self.viewport()) as painter:
                draw_hint(painter, self.viewport().rect().adjusted(40, 12, -40, -12), self.hint)
