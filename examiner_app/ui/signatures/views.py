"""The canvases of the Signatures workspace: a plain image, and a page on which the examiner outlines a signature."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QGridLayout, QWidget

from examiner_app.case.figures.signature_cleaning import CLEANED_TITLE, UNTOUCHED_TITLE
from examiner_app.case.records import PageSize
from examiner_app.layout.elements import Box
from examiner_app.ui import theme
from examiner_app.ui.page.canvas import ZoomCanvas
from examiner_app.ui.page.image_pyramid import ImagePyramid
from examiner_app.ui.widgets import label

MIN_DRAG = 8
"""An outline that is not larger than this many screen pixels is taken for a click."""
LASSO_STEP = 4
"""The distance between the points of a lasso, in screen pixels."""


class ImageCanvas(ZoomCanvas):
    """An image that can be zoomed and panned."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.raster: ImagePyramid | None = None
        self.setAccessibleName(name)

    def say(self, hint: str) -> None:
        """Show a message instead of an image."""
        self.raster, self.hint = None, hint
        self.update()

    def show_raster(self, raster: ImagePyramid, size: PageSize, degrees: float = 0) -> None:
        """Show a page's image, rotated anticlockwise by `degrees`."""
        self.raster, self.hint = raster, ""
        self.set_page(size, degrees)
        self.update()

    def show_pixels(self, pixels: np.ndarray) -> None:
        """Show a grey or RGB array."""
        rows, columns = pixels.shape[:2]
        self.show_raster(ImagePyramid(pixels, columns, rows), PageSize(width=columns, height=rows))

    def draw(self, painter: QPainter) -> None:
        """Paint the image."""
        if self.raster:
            self.raster.draw(painter, self.to_view)


class CleaningCanvases(QWidget):
    """A signature as it lies on its page and, beside it, as the program cleaned it."""

    def __init__(self) -> None:
        super().__init__()
        self.untouched, self.cleaned = ImageCanvas(UNTOUCHED_TITLE), ImageCanvas(CLEANED_TITLE)
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 6, 8, 8)
        grid.setRowStretch(1, 1)
        for number, canvas in enumerate((self.untouched, self.cleaned)):
            grid.addWidget(label(canvas.accessibleName(), "muted"), 0, number)
            grid.addWidget(canvas, 1, number)
            grid.setColumnStretch(number, 1)

    def say(self, hint: str) -> None:
        """Show a message instead of the pictures."""
        self.untouched.say(hint)
        self.cleaned.say(" ")


class OutlineCanvas(ImageCanvas):
    """Shows a page with boxes around some regions, and lets the examiner draw a new box or a freehand outline."""

    drawn = Signal(list)
    """Emitted with a lasso's points or a box's two corners, in the page's pixels."""
    clicked = Signal(int)
    """Emitted with the index in `others` of a place that was clicked."""

    def __init__(self, name: str = "The signature on its page") -> None:
        super().__init__(name)
        self.boxes: Sequence[Box] = ()
        self.others: Sequence[tuple[Box, str]] = ()
        """Further places, each with its label, that are drawn more faintly."""
        self.tool = ""
        self._path: list[QPointF] = []

    def use(self, tool: str) -> None:
        """Choose the tool: "box", "lasso", or "" for none."""
        self.tool, self._path = tool, []
        self.setCursor(Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor)

    def draw(self, painter: QPainter) -> None:
        """Paint the page, the boxes and the outline that is being drawn."""
        super().draw(painter)
        painter.setPen(QPen(QColor(theme.LIGHT.muted), 1))
        for box, text in self.others:
            area = self.to_view.mapRect(QRectF(*box))
            painter.drawRoundedRect(area, 3, 3)
            painter.drawText(area.topLeft() + QPointF(0, -5), text)
        painter.setPen(QPen(QColor(theme.LIGHT.accent), 2))
        for box in self.boxes:
            painter.drawRoundedRect(self.to_view.mapRect(QRectF(*box)).adjusted(-3, -3, 3, 3), 3, 3)
        painter.setPen(QPen(QColor(theme.LIGHT.danger), 1.5, Qt.PenStyle.DashLine))
        if len(self._path) > 1 and self.tool == "box":
            painter.drawPolygon(self.to_view.map(QPolygonF(QRectF(self._path[0], self._path[-1]))))
        elif len(self._path) > 1:
            painter.drawPolygon(self.to_view.map(QPolygonF(self._path)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tool and self.raster and event.button() == Qt.MouseButton.LeftButton:
            self._path = [self.to_page(event.position())]
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._path:
            super().mouseMoveEvent(event)
        elif (event.position() - self.to_view.map(self._path[-1])).manhattanLength() >= LASSO_STEP:
            self._path.append(self.to_page(event.position()))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self._path and event.button() == Qt.MouseButton.LeftButton:
            path, self._path = [*self._path, self.to_page(event.position())], []
            path = [path[0], path[-1]] if self.tool == "box" else path
            extent = self.to_view.map(QPolygonF(path)).boundingRect()
            self.update()
            if min(extent.width(), extent.height()) > MIN_DRAG:
                self.drawn.emit([(round(each.x()), round(each.y())) for each in path])
            else:
                for index in [n for n, (box, _) in enumerate(self.others) if QRectF(*box).contains(path[0])][:1]:
                    self.clicked.emit(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._path:
            self._path = []
            self.update()
        else:
            super().keyPressEvent(event)
