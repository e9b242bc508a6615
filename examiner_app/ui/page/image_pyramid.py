"""Draws images of any size on screen. Only the visible part is ever passed to Qt."""

import math
from collections.abc import Callable, Hashable

import cv2
import numpy as np
from cachetools import LRUCache
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QTransform

from examiner_app.bench.enhancement import Adjustment

_FORMATS = {
    1: QImage.Format.Format_Grayscale8,
    3: QImage.Format.Format_RGB888,
    4: QImage.Format.Format_RGBA8888_Premultiplied,
}


def to_qimage(pixels: np.ndarray) -> QImage:
    """Copy a uint8 array to a QImage. It may be grey, RGB or premultiplied RGBA."""
    pixels = np.ascontiguousarray(pixels)
    rows, columns = pixels.shape[:2]
    layout = _FORMATS[pixels.shape[2] if pixels.ndim == 3 else 1]
    return QImage(pixels.data, columns, rows, pixels.strides[0], layout).copy()


def fit_into(picture: QRectF, area: QRectF, largest: float) -> QTransform:
    """Return the transform that centres `picture` in `area`, as large as fits but enlarged at most `largest` times."""
    scale = min(area.width() / picture.width(), area.height() / picture.height(), largest)
    corner = area.center() - picture.center() * scale
    return QTransform.fromTranslate(corner.x(), corner.y()).scale(scale, scale)


class RenderCache:
    """Caches the last few images that were rendered for a widget, such as its page, loupe and navigator."""

    def __init__(self) -> None:
        self._images: LRUCache[Hashable, QImage] = LRUCache(4)

    def draw(
        self, painter: QPainter, outline: QPainterPath, key: Hashable, render: Callable[[QTransform, QRect], np.ndarray]
    ) -> None:
        """Paint the image for `key` inside `outline`, and render it first if it is not cached.

        `render` receives the transform to device pixels, and the rectangle of those pixels to return.
        """
        device, density = painter.device(), painter.device().devicePixelRatioF()
        to_device = QTransform.fromScale(density, density)
        room = painter.clipBoundingRect() if painter.hasClipping() else QRectF(0, 0, device.width(), device.height())
        seen = to_device.mapRect(outline.boundingRect() & room).toAlignedRect()
        if seen.isEmpty():
            return
        key = key, seen.getRect(), density
        if key not in self._images:
            self._images[key] = to_qimage(render(to_device, seen))
            self._images[key].setDevicePixelRatio(density)
        painter.save()
        painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
        painter.drawImage(QRectF(seen).topLeft() / density, self._images[key])
        painter.restore()


def transform_key(transform: QTransform) -> tuple[float, ...]:
    """Return the six coefficients of an affine transform, for use in a cache key."""
    return transform.m11(), transform.m12(), transform.m21(), transform.m22(), transform.dx(), transform.dy()


class ImagePyramid:
    """An image that covers a page of `width` by `height`, with copies at successively halved sizes.

    It is slow to build, so build it on a worker thread.
    """

    def __init__(self, pixels: np.ndarray, width: int, height: int, smallest: int = 400) -> None:
        self.area = QRectF(0, 0, width, height)
        self.outline = QPainterPath()
        self.outline.addRect(self.area)
        self.levels = [pixels]
        while max(self.levels[-1].shape[:2]) > smallest and min(self.levels[-1].shape[:2]) > 1:
            self.levels.append(cv2.resize(self.levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        self._rendered = RenderCache()

    def draw(self, painter: QPainter, to_view: QTransform, adjustment: Adjustment | None = None) -> None:
        """Paint the image with a transform from page to view coordinates, and an optional display adjustment."""

        def render(to_device: QTransform, seen: QRect) -> np.ndarray:
            return (adjustment or Adjustment()).apply(self.render(to_view * to_device, seen))

        self._rendered.draw(painter, to_view.map(self.outline), (transform_key(to_view), adjustment), render)

    def level(self, width: float) -> tuple[np.ndarray, QTransform]:
        """Return the smallest copy that is at least `width` pixels wide, and the transform from the page to it."""
        level = next((each for each in reversed(self.levels) if each.shape[1] >= width), self.levels[0])
        return level, QTransform.fromScale(level.shape[1] / self.area.width(), level.shape[0] / self.area.height())

    def render(self, to_device: QTransform, seen: QRect) -> np.ndarray:
        """Return the image, resampled by the page-to-screen transform `to_device`, for the screen rectangle `seen`.

        Outside the page, the image's edge pixels are repeated.
        """
        shown = math.sqrt(abs(to_device.determinant())) * self.area.width()
        level, to_level = self.level(shown * 0.8)
        (rows, columns), to_level = level.shape[:2], to_device.inverted()[0] * to_level
        source = to_level.mapRect(QRectF(seen)).toAlignedRect().adjusted(-2, -2, 2, 2) & QRect(0, 0, columns, rows)
        if source.isEmpty():
            source = QRect(0, 0, 1, 1)
        # OpenCV counts from the middle of a pixel, and Qt from its corner.
        back = QTransform.fromTranslate(seen.x() + 0.5, seen.y() + 0.5) * to_level
        back *= QTransform.fromTranslate(-source.x() - 0.5, -source.y() - 0.5)
        return cv2.warpAffine(
            level[source.top() : source.bottom() + 1, source.left() : source.right() + 1],
            np.array([[back.m11(), back.m21(), back.dx()], [back.m12(), back.m22(), back.dy()]]),
            (seen.width(), seen.height()),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
