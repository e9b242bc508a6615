"""Files dropped on the window, and where they go."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, QRectF, Qt
from PySide6.QtGui import QColor, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLayout, QWidget

from examiner_app.ui import theme

NOT_A_FILE = "That is not a file on disk. Save the message, attachment or picture first, and drop the saved file."


def dropped_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def is_unsaved_file(data: QMimeData) -> bool:
    """As is dragged out of Outlook, a browser or an open archive."""
    return data.hasUrls() or data.hasImage() or any("FileGroupDescriptor" in each for each in data.formats())


def take_as_copy(event: QDropEvent) -> None:
    """Never as a move, after which a file manager may delete the exhibit."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()


class DropZone(QWidget):
    """A dashed area that says what it takes."""

    def __init__(self, content: QLayout, dropped: Callable[[list[Path]], object]) -> None:
        super().__init__()
        self._dropped, self._hovered = dropped, False
        self.setAcceptDrops(True)
        self.setLayout(content)

    def _hover(self, hovered: bool) -> None:
        self._hovered = hovered
        self.update()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event.mimeData()):
            take_as_copy(event)
            self._hover(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._hover(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self._hover(False)
        take_as_copy(event)
        self._dropped(dropped_paths(event.mimeData()))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.accent if self._hovered else colours.faint), 1, Qt.PenStyle.DashLine))
            painter.setBrush(QColor(colours.selection if self._hovered else colours.panel))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
