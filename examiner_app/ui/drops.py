"""Helpers for accepting files that are dropped on the window."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, QRectF, Qt
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QLayout, QWidget

from examiner_app.ui import theme
from examiner_app.ui.painting import DASHED, set_style, smooth_painter

NOT_A_FILE = (
    "The item that you dropped is not a saved file. Save the message, attachment or picture first, and then drop the "
    "file."
)


def dropped_paths(data: QMimeData) -> list[Path]:
    """Return the local files and folders in a drag."""
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def is_unsaved_file(data: QMimeData) -> bool:
    """Return whether dragged data looks like a file, such as an email attachment or a picture from a browser.

    It is meant for drags that hold no local path, so that the examiner can be told to save the file first.
    """
    return data.hasUrls() or data.hasImage() or any("FileGroupDescriptor" in each for each in data.formats())


def accept_as_copy(event: QDropEvent) -> None:
    """Accept a drag-and-drop event as a copy, never as a move, after which a file manager might delete the original."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()


class DropZone(QWidget):
    """An area with a dashed border, which calls `dropped` with the paths that are dropped on it."""

    def __init__(self, content: QLayout, dropped: Callable[[list[Path]], object]) -> None:
        super().__init__()
        self._dropped, self._hovered = dropped, False
        self.setAcceptDrops(True)
        self.setLayout(content)

    def _hover(self, hovered: bool) -> None:
        self._hovered = hovered
        self.update()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Highlight the area if the drag holds files."""
        if dropped_paths(event.mimeData()):
            accept_as_copy(event)
            self._hover(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        """Remove the highlight."""
        self._hover(False)

    def dropEvent(self, event: QDropEvent) -> None:
        """Pass on the dropped paths."""
        self._hover(False)
        accept_as_copy(event)
        self._dropped(dropped_paths(event.mimeData()))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw the background and the border."""
        colours = theme.current()
        with smooth_painter(self) as painter:
            set_style(
                painter,
                colours.accent if self._hovered else colours.faint,
                1,
                DASHED,
                fill=colours.selection if self._hovered else colours.panel,
            )
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
