"""A list of two-line rows with thumbnails and warning icons, on which scans can be dropped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QMimeData, QRect, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from examiner_app.ui import icons, theme
from examiner_app.ui.drops import accept_as_copy, dropped_paths
from examiner_app.ui.painting import ModelIndex, draw_elided_text, draw_hint, draw_row_background, smooth_painter
from examiner_app.ui.thumbnails import Thumbnails
from examiner_app.ui.widgets import plain_tooltip, set_up_list

KEY_ROLE = Qt.ItemDataRole.UserRole
DOCUMENTS_MIME_TYPE = "application/x-examiner-documents"


@dataclass(frozen=True)
class ListRow:
    """The contents of one row, and its child rows. `key` is the id of the document, writer or collection."""

    key: str
    title: str
    detail: str = ""
    tone: str = "muted"
    """The name of the theme's colour for the detail line."""
    pictures: tuple[str, ...] = ()
    """The ids of the documents whose thumbnails are shown."""
    icon: str = ""
    warning: str = ""
    children: tuple["ListRow", ...] = ()
    in_hand: bool = False
    """Whether this is the selected questioned document. It stays marked whichever row is selected."""


def _walk(rows: Sequence[ListRow], parent: str = "") -> Iterator[tuple[str, ListRow]]:
    for each in rows:
        yield parent, each
        yield from _walk(each.children, each.key)


class _RowDelegate(QStyledItemDelegate):
    def __init__(self, view: "RowList") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(100, option.fontMetrics.height() * 2 + 14)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        view, colours = self._view, theme.current()
        row = view.rows[index.data(KEY_ROLE)]
        painter.save()
        draw_row_background(painter, option, lit=row.key == view.target)
        if row.in_hand:
            painter.fillRect(QRect(0, option.rect.y() + 6, 3, option.rect.height() - 12), QColor(colours.accent))
        area = option.rect.adjusted(11, 6, -11, -6)
        area.setLeft(area.left() + 20 * view.depths[row.key])
        side = area.height()
        if row.icon:
            icons.draw(painter, row.icon, colours.muted, QRectF(area.x(), area.center().y() - 9, 20, 20))
            area.setLeft(area.left() + 28)
        for document in row.pictures:
            view.thumbnails.draw(painter, document, QRectF(area.x() + 0.5, area.y() + 0.5, side, side - 1))
            area.setLeft(area.left() + side + 3)
        area.setLeft(area.left() + 5 * bool(row.pictures))
        opener = ("collapse" if view.isExpanded(index) else "next") if row.children else ""
        for name, colour in ((opener, colours.faint), ("warning" if row.warning else "", colours.caution)):
            if name:
                icons.draw(painter, name, colour, QRectF(area.right() - 14, area.center().y() - 7, 16, 16))
                area.setRight(area.right() - 20)
        draw_elided_text(painter, area.adjusted(0, 0, 0, -side // 2), row.title, colours.text, bold=row.in_hand)
        draw_elided_text(painter, area.adjusted(0, side // 2, 0, 0), row.detail, getattr(colours, row.tone), 0.88)
        painter.restore()


class RowList(QTreeWidget):
    """A tree of `ListRow`s. It shows `hint` while it is empty, and accepts files and documents if `drops` is true."""

    dropped = Signal(list, str)
    """Sent with the dropped paths, and the key of the row that they were dropped on or an empty string."""
    moved = Signal(list, str)
    """Sent like `dropped`, but with the ids of documents that were dragged from another such list."""
    delete_pressed = Signal()

    def __init__(self, thumbnails: Thumbnails, name: str, hint: str = "", *, drops: bool = False) -> None:
        super().__init__()
        self.thumbnails, self.hint = thumbnails, hint
        self.rows: dict[str, ListRow] = {}
        self.items: dict[str, QTreeWidgetItem] = {}
        self.depths: dict[str, int] = {}
        self.target: str | None = None
        self.drops_on_rows = False
        self._parents: list[tuple[str, str]] = []
        self._given: Sequence[ListRow] = []
        set_up_list(self, name, _RowDelegate(self))
        self.setHeaderHidden(True)
        self.setIndentation(0)
        self.setUniformRowHeights(True)
        self.setMouseTracking(True)
        self.setExpandsOnDoubleClick(False)
        self.setStyleSheet("QTreeView { selection-background-color: transparent; }")
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.setAcceptDrops(drops)
        self.setDragEnabled(drops)
        self.itemClicked.connect(lambda item: item.setExpanded(not item.isExpanded()))
        thumbnails.arrived.connect(self.viewport().update)

    @property
    def selected(self) -> list[str]:
        """The keys of the selected rows."""
        return [each.data(0, KEY_ROLE) for each in self.selectedItems()]

    def select(self, key: str | None) -> None:
        """Select one row, or none, without sending signals."""
        with QSignalBlocker(self):
            if key is not None and key in self.items:
                self.setCurrentItem(self.items[key], 0, self.selectionModel().SelectionFlag.ClearAndSelect)
            else:
                self.clearSelection()

    def set_rows(self, rows: Sequence[ListRow]) -> None:
        """Replace the rows. If rows are only appended, as in an import, the existing items are left as they are."""
        if rows == self._given:
            return
        self._given, flat = rows, list(_walk(rows))
        parents = [(parent, each.key) for parent, each in flat]
        before, self.rows = self.rows, {each.key: each for _, each in flat}
        self.blockSignals(True)
        selected, expanded, scrolled = set[str](), set[str](), self.verticalScrollBar().value()
        rebuilt = parents[: len(self._parents)] != self._parents
        if rebuilt:
            selected, expanded = set(self.selected), {key for key, item in self.items.items() if item.isExpanded()}
            self.items.clear()
            self.clear()
        for parent, each in flat:
            item = self.items.get(each.key)
            if item is None:
                item = self.items[each.key] = QTreeWidgetItem(
                    self.items[parent] if parent else self.invisibleRootItem()
                )
                item.setData(0, KEY_ROLE, each.key)
                item.setSelected(each.key in selected)
                item.setExpanded(each.key in expanded)
                self.depths[each.key] = self.depths[parent] + 1 if parent else 0
            elif before[each.key] == each:
                continue
            item.setText(0, each.title)
            item.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, f"{each.detail} {each.warning}")
            item.setToolTip(0, plain_tooltip("\n".join(filter(None, (each.title, each.detail, each.warning)))))
        self._parents = parents
        self.blockSignals(False)
        if rebuilt:
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)

    def event(self, event: QEvent) -> bool:
        """Emit `delete_pressed` for the Delete key, so that it acts on the selected rows and not on the page."""
        # Delete is also the shortcut for the selection on the page, so the list must claim the key.
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Delete:
            if event.type() == QEvent.Type.KeyPress:
                self.delete_pressed.emit()
            event.accept()
            return True
        return super().event(event)

    def mimeData(self, items: Sequence[QTreeWidgetItem]) -> QMimeData:
        """Return the keys of the dragged rows."""
        data = QMimeData()
        data.setData(DOCUMENTS_MIME_TYPE, " ".join(each.data(0, KEY_ROLE) for each in items).encode())
        return data

    def _aim(self, target: str | None) -> None:
        self.target = target
        self.viewport().update()

    def _key_at(self, event: QDropEvent) -> str:
        return (self.indexAt(event.position().toPoint()).data(KEY_ROLE) or "") if self.drops_on_rows else ""

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Accept files and dragged documents."""
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        """Highlight the row, or the whole list, that would receive the drop."""
        if dropped_paths(event.mimeData()) or event.mimeData().hasFormat(DOCUMENTS_MIME_TYPE):
            accept_as_copy(event)
            self._aim(self._key_at(event))

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        """Remove the highlight."""
        self._aim(None)

    def dropEvent(self, event: QDropEvent) -> None:
        """Report the dropped files or documents."""
        self._aim(None)
        accept_as_copy(event)
        if event.mimeData().hasFormat(DOCUMENTS_MIME_TYPE):
            self.moved.emit(
                bytes(event.mimeData().data(DOCUMENTS_MIME_TYPE).data()).decode(errors="replace").split(),
                self._key_at(event),
            )
        else:
            self.dropped.emit(dropped_paths(event.mimeData()), self._key_at(event))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw the rows, the outline for a drop on the whole list, and the hint of an empty list."""
        super().paintEvent(event)
        with smooth_painter(self.viewport()) as painter:
            area = self.viewport().rect().adjusted(6, 2, -6, -4)
            if self.target == "":
                painter.setPen(QPen(QColor(theme.current().accent), 1.5, Qt.PenStyle.DashLine))
                painter.drawRoundedRect(area, 8, 8)
            if not self.rows:
                draw_hint(painter, area.adjusted(14, 0, -14, 0), self.hint)
