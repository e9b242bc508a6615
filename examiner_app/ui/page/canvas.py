"""The base widget for a page that can be zoomed and panned.

There are three coordinate systems. Page coordinates are the scan's pixels. Upright coordinates have square pixels, are
rotated so that the page can be read, and have their origin at its centre. View coordinates are the widget's pixels.
"""

import math

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from examiner_app.case.figures.pictures import pixel_aspect
from examiner_app.case.records import PageSize
from examiner_app.ui import theme
from examiner_app.ui.painting import draw_hint, smooth_painter
from examiner_app.ui.widgets import timer

MARGIN = 18
MAX_ZOOM = 24.0
MIN_READABLE_WIDTH = 0.5
"""A page that would fill less than this fraction of the view's width is too small to read."""
ARROW_KEYS = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}
"""The direction of each arrow key."""


def upright_transform(page_size: PageSize, degrees: float) -> QTransform:
    """Return the transform from page pixels to upright coordinates, whose origin is the centre of the page.

    It makes the pixels square, and rotates the page anticlockwise by `degrees`.
    """
    centred = QTransform.fromTranslate(-page_size.width / 2, -page_size.height / 2)
    return centred * QTransform.fromScale(1, pixel_aspect(page_size.resolution)) * QTransform().rotate(-degrees)


class ZoomCanvas(QWidget):
    """Handles zooming and panning by mouse, touchpad and keyboard. A subclass paints the content in `draw`."""

    zoomed = Signal(float, QPointF)
    panned = Signal(QPointF)
    """This and `zoomed` are emitted only for the examiner's own movements, so that a linked canvas can follow."""
    view_changed = Signal()
    """Emitted after any change of zoom or position."""

    def __init__(self) -> None:
        super().__init__()
        self.page_size: PageSize | None = None
        self.hint = ""
        self.zoom, self.centre = 1.0, QPointF()
        self.fitted, self._fitted_readably = True, False
        self.to_upright = QTransform()
        self._drag_origin: QPointF | None = None
        self._pending_zoom, self._anchor = 0.0, QPointF()
        self._zoom_timer = timer(self, 15, self._step_zoom, repeats=True)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(160, 80)

    def set_page(self, page_size: PageSize | None, degrees: float = 0) -> None:
        """Set the page's size and anticlockwise rotation. With None there is no page, and the hint is shown."""
        to_upright = upright_transform(page_size, degrees) if page_size else QTransform()
        self.page_size, turned = page_size, to_upright != self.to_upright
        self.to_upright = to_upright
        if turned:
            self._fit_again()

    def _fit_again(self) -> None:
        self.fit_readably() if self._fitted_readably else self.fit()

    @property
    def upright_to_view(self) -> QTransform:
        """The transform from the coordinates of the page, after it is rotated upright, to the widget's pixels."""
        view = QTransform.fromTranslate(self.width() / 2, self.height() / 2).scale(self.zoom, self.zoom)
        return view.translate(-self.centre.x(), -self.centre.y())

    @property
    def to_view(self) -> QTransform:
        """The transform from page to view coordinates."""
        return self.to_upright * self.upright_to_view

    def to_page(self, position: QPointF) -> QPointF:
        """Convert a position from view to page coordinates."""
        return self.to_view.inverted()[0].map(position)

    def _bounds(self) -> QRectF:
        size = self.page_size
        return self.to_upright.mapRect(QRectF(0, 0, size.width, size.height)) if size else QRectF(0, 0, 1, 1)

    @property
    def in_view(self) -> QRectF:
        """The visible part of the page, in page coordinates."""
        page = QRectF(0, 0, self.page_size.width, self.page_size.height) if self.page_size else QRectF()
        return self.to_view.inverted()[0].mapRect(QRectF(self.rect())) & page

    def fitting_zoom(self) -> float:
        """Return the zoom at which the whole page is visible, up to 2."""
        bounds = self._bounds()
        room = max(self.width() - 2 * MARGIN, 20), max(self.height() - 2 * MARGIN, 20)
        return min(room[0] / bounds.width(), room[1] / bounds.height(), 2.0)

    def fit(self) -> None:
        """Show the whole page, and keep it fitted when the widget is resized."""
        self.look(self.fitting_zoom(), QPointF())
        self.fitted = True

    def width_zoom(self) -> float:
        """Return the zoom at which the page fills the widget's width."""
        return max(self.width() - 2 * MARGIN, 20) / self._bounds().width()

    def fit_width(self) -> None:
        """Show the top of the page at the widget's full width."""
        zoom = min(self.width_zoom(), MAX_ZOOM)
        self.look(zoom, QPointF(0, min(self._bounds().top() + (self.height() / 2 - MARGIN) / zoom, 0)))

    def fit_readably(self) -> None:
        """Show the whole page or, if it would be too small to read in a wide view, its top at full width."""
        self.fit_width() if self.fitting_zoom() < MIN_READABLE_WIDTH * min(self.width_zoom(), 2.0) else self.fit()
        self.fitted = self._fitted_readably = True

    def look(self, zoom: float, centre: QPointF) -> None:
        """Set the zoom and the centre of the view, which is in pixels of the page after it is rotated upright."""
        bounds = self._bounds()
        x = min(max(centre.x(), bounds.left()), bounds.right())
        self.centre = QPointF(x, min(max(centre.y(), bounds.top()), bounds.bottom()))
        self.zoom, self.fitted, self._fitted_readably = zoom, False, False
        self.view_changed.emit()
        self.update()

    def bring_into_view(self, area: QRectF, min_pixels: float = 48) -> None:
        """Centre on an area of the page, and zoom in until its shorter side is `min_pixels` on screen, if it fits."""
        there = self.to_upright.mapRect(area)
        widest = 0.7 * min(self.width() / there.width(), self.height() / there.height())
        nearest = max(self.zoom, min_pixels / min(there.width(), there.height()))
        self.look(min(nearest, widest, MAX_ZOOM), there.center())

    def zoom_by(self, factor: float, anchor: QPointF | None = None, *, by_user: bool = True) -> None:
        """Multiply the zoom, keeping fixed the point `anchor`, which is measured from the widget's centre.

        `by_user` is False when following a linked canvas. The zoom is then not limited, and no signal is emitted.
        """
        anchor = anchor or QPointF()
        smallest = min(self.fitting_zoom() / 3, self.zoom)
        zoom = min(max(self.zoom * factor, smallest), MAX_ZOOM) if by_user else self.zoom * factor
        factor = zoom / self.zoom
        self.look(zoom, self.centre + anchor / self.zoom - anchor / zoom)
        if by_user:
            self.zoomed.emit(factor, anchor)

    def pan_by(self, shift: QPointF, *, by_user: bool = True) -> None:
        """Move the page by `shift` screen pixels. `by_user` is False when following a linked canvas."""
        self.look(self.zoom, self.centre - shift / self.zoom)
        if by_user:
            self.panned.emit(shift)

    def zoom_smoothly(self, factor: float, anchor: QPointF | None = None) -> None:
        """Multiply the zoom smoothly, over a few frames."""
        self._pending_zoom, self._anchor = self._pending_zoom + math.log(factor), anchor or QPointF()
        self._zoom_timer.start()

    def _step_zoom(self) -> None:
        step = self._pending_zoom if abs(self._pending_zoom) < 0.02 else self._pending_zoom * 0.45
        self._pending_zoom -= step
        self.zoom_by(math.exp(step), self._anchor)
        if not self._pending_zoom:
            self._zoom_timer.stop()

    def draw(self, painter: QPainter) -> None:
        """Paint the content over the blank page, in view coordinates."""
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.current().page_workspace))
            if self.hint or self.page_size is None:
                draw_hint(painter, self.rect().adjusted(30, 0, -30, 0), self.hint)
                return
            page = self.to_view.mapRect(QRectF(0, 0, self.page_size.width, self.page_size.height))
            for spread in (1, 2, 4):
                painter.fillRect(page.adjusted(-spread, 1 - spread, spread, spread + 1), QColor(0, 0, 0, 14))
            painter.fillRect(page, Qt.GlobalColor.white)
            self.draw(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.fitted:
            self._fit_again()

    def from_middle(self, position: QPointF) -> QPointF:
        """Return a position in the view relative to the widget's centre."""
        return position - QPointF(self.width() / 2, self.height() / 2)

    def wheelEvent(self, event: QWheelEvent) -> None:
        touchpad = event.phase() != Qt.ScrollPhase.NoScrollPhase
        if touchpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan_by(QPointF(event.pixelDelta()))
        else:
            self.zoom_smoothly(1.25 ** (event.angleDelta().y() / 120), self.from_middle(event.position()))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom_by(1 + event.value(), self.from_middle(event.position()))
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROW_KEYS:
            self.pan_by(ARROW_KEYS[Qt.Key(event.key())] * -60)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            self._drag_origin = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag_origin is not None:
            self.pan_by(event.position() - self._drag_origin)
            self._drag_origin = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag_origin = None
