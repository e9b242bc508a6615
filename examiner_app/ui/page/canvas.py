"""A page to zoom and pan."""

import math

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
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

from examiner_app.case.pictures import pixel_aspect
from examiner_app.case.records import PageSize
from examiner_app.ui import theme

MARGIN = 18
LARGEST_ZOOM = 24.0
THUMBNAIL = 0.5
"""A page that would fill less of the view's width than this is too small to read."""
ARROWS = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}


def upright(page_size: PageSize, degrees: float) -> QTransform:
    """From a page's pixels to the upright page: square pixels, turned anticlockwise about the page's middle."""
    centred = QTransform.fromTranslate(-page_size.width / 2, -page_size.height / 2)
    return centred * QTransform.fromScale(1, pixel_aspect(page_size.resolution)) * QTransform().rotate(-degrees)


class Canvas(QWidget):
    zoomed = Signal(float, QPointF)
    panned = Signal(QPointF)
    """Both only for the examiner's own movements, which a linked canvas repeats."""
    looked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.page_size: PageSize | None = None
        self.hint = ""
        self.zoom, self.centre = 1.0, QPointF()
        self.fitted, self._opened_out = True, False
        self.to_upright = QTransform()
        self._grip: QPointF | None = None
        self._owed, self._anchor = 0.0, QPointF()
        self._glide = QTimer(self, interval=15)
        self._glide.timeout.connect(self._glide_on)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(160, 80)

    def lay(self, page_size: PageSize | None, degrees: float = 0) -> None:
        to_upright = upright(page_size, degrees) if page_size else QTransform()
        self.page_size, turned = page_size, to_upright != self.to_upright
        self.to_upright = to_upright
        if turned:
            self._fit_again()

    def _fit_again(self) -> None:
        self.open_out() if self._opened_out else self.fit()

    @property
    def desk_to_view(self) -> QTransform:
        view = QTransform.fromTranslate(self.width() / 2, self.height() / 2).scale(self.zoom, self.zoom)
        return view.translate(-self.centre.x(), -self.centre.y())

    @property
    def to_view(self) -> QTransform:
        return self.to_upright * self.desk_to_view

    def to_page(self, position: QPointF) -> QPointF:
        return self.to_view.inverted()[0].map(position)

    def _bounds(self) -> QRectF:
        return (
            self.to_upright.mapRect(QRectF(0, 0, self.page_size.width, self.page_size.height))
            if self.page_size
            else QRectF(0, 0, 1, 1)
        )

    @property
    def in_view(self) -> QRectF:
        """The part of the page that is on screen."""
        page = QRectF(0, 0, self.page_size.width, self.page_size.height) if self.page_size else QRectF()
        return self.to_view.inverted()[0].mapRect(QRectF(self.rect())) & page

    def fitting_zoom(self) -> float:
        bounds = self._bounds()
        room = max(self.width() - 2 * MARGIN, 20), max(self.height() - 2 * MARGIN, 20)
        return min(room[0] / bounds.width(), room[1] / bounds.height(), 2.0)

    def fit(self) -> None:
        self.look(self.fitting_zoom(), QPointF())
        self.fitted = True

    def width_zoom(self) -> float:
        return max(self.width() - 2 * MARGIN, 20) / self._bounds().width()

    def fit_width(self) -> None:
        zoom = min(self.width_zoom(), LARGEST_ZOOM)
        self.look(zoom, QPointF(0, min(self._bounds().top() + (self.height() / 2 - MARGIN) / zoom, 0)))

    def open_out(self) -> None:
        """The whole page, unless that would be a thumbnail in a wide, low view. Then its top, at the view's width."""
        self.fit_width() if self.fitting_zoom() < THUMBNAIL * min(self.width_zoom(), 2.0) else self.fit()
        self.fitted = self._opened_out = True

    def look(self, zoom: float, centre: QPointF) -> None:
        bounds = self._bounds()
        x = min(max(centre.x(), bounds.left()), bounds.right())
        self.centre = QPointF(x, min(max(centre.y(), bounds.top()), bounds.bottom()))
        self.zoom, self.fitted, self._opened_out = zoom, False, False
        self.looked.emit()
        self.update()

    def bring_into_view(self, area: QRectF, least: float = 48) -> None:
        """Centre on part of the page, so near that its shorter side is at `least` so many pixels on screen."""
        there = self.to_upright.mapRect(area)
        widest = 0.7 * min(self.width() / there.width(), self.height() / there.height())
        self.look(min(max(self.zoom, least / min(there.width(), there.height())), widest, LARGEST_ZOOM), there.center())

    def zoom_by(self, factor: float, anchor: QPointF | None = None, *, own: bool = True) -> None:
        """`anchor`, measured from the middle of the widget, stays where it is."""
        anchor = anchor or QPointF()
        smallest = min(self.fitting_zoom() / 3, self.zoom)
        zoom = min(max(self.zoom * factor, smallest), LARGEST_ZOOM) if own else self.zoom * factor
        factor = zoom / self.zoom
        self.look(zoom, self.centre + anchor / self.zoom - anchor / zoom)
        if own:
            self.zoomed.emit(factor, anchor)

    def pan_by(self, shift: QPointF, *, own: bool = True) -> None:
        self.look(self.zoom, self.centre - shift / self.zoom)
        if own:
            self.panned.emit(shift)

    def glide(self, factor: float, anchor: QPointF | None = None) -> None:
        """Zoom over a few frames."""
        self._owed, self._anchor = self._owed + math.log(factor), anchor or QPointF()
        self._glide.start()

    def _glide_on(self) -> None:
        step = self._owed if abs(self._owed) < 0.02 else self._owed * 0.45
        self._owed -= step
        self.zoom_by(math.exp(step), self._anchor)
        if not self._owed:
            self._glide.stop()

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.current().page_workspace))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hint or self.page_size is None:
                painter.setPen(QColor(theme.current().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(30, 0, -30, 0), flags, self.hint)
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
        return position - QPointF(self.width() / 2, self.height() / 2)

    def wheelEvent(self, event: QWheelEvent) -> None:
        touchpad = event.phase() != Qt.ScrollPhase.NoScrollPhase
        if touchpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan_by(QPointF(event.pixelDelta()))
        else:
            self.glide(1.25 ** (event.angleDelta().y() / 120), self.from_middle(event.position()))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom_by(1 + event.value(), self.from_middle(event.position()))
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            self.pan_by(ARROWS[Qt.Key(event.key())] * -60)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            self.pan_by(event.position() - self._grip)
            self._grip = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None
