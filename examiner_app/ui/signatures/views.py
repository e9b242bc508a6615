"""The canvases of the Signatures workspace: a plain image, and a page on which the examiner outlines a signature."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QPolygonF

from examiner_app.case.records import PageSize
from examiner_app.layout.elements import Box
from examiner_app.ui import theme
from examiner_app.ui.page.canvas import ZoomCanvas
from examiner_app.ui.page.image_pyramid import ImagePyramid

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


class OutlineCanvas(ImageCanvas):
    """A page with some places boxed, on which the examiner can draw a box or a lasso."""

    drawn = Signal(list)
    """Emitted with a lasso's points or a box's two corners, in the page's pixels."""

    def __init__(self, name: str = "The signature on its page") -> None:
        super().__init__(name)
        self.boxes: Sequence[Box] = ()
        self.tool = ""
        self._path: list[QPointF] = []

    def use(self, tool: str) -> None:
        """Choose the tool: "box", "lasso", or "" for none."""
        self.tool, self._path = tool, []
        self.setCursor(Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor)

    def draw(self, painter: QPainter) -> None:
        """Paint the page, the boxes and the outline that is being drawn."""
        super().draw(painter)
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

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._path:
            self._path = []
            self.update()
        else:
            super().keyPressEvent(event)
