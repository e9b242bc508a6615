"""Pictures of any size on screen. Only the part in view is ever handed to Qt."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPolygonF, QTransform

CHANNELS = ("All colours", "Grey", "Red", "Green", "Blue")
_FORMATS = {
    1: QImage.Format.Format_Grayscale8,
    3: QImage.Format.Format_RGB888,
    4: QImage.Format.Format_RGBA8888_Premultiplied,
}


def to_image(pixels: np.ndarray) -> QImage:
    pixels = np.ascontiguousarray(pixels)
    rows, columns = pixels.shape[:2]
    layout = _FORMATS[pixels.shape[2] if pixels.ndim == 3 else 1]
    return QImage(pixels.data, columns, rows, pixels.strides[0], layout).copy()


def fit_into(picture: QRectF, area: QRectF, largest: float) -> QTransform:
    scale = min(area.width() / picture.width(), area.height() / picture.height(), largest)
    corner = area.center() - picture.center() * scale
    return QTransform.fromTranslate(corner.x(), corner.y()).scale(scale, scale)


@dataclass(frozen=True)
class Adjustment:
    """For viewing only: nothing that is examined or stored passes through it."""

    brightness: int = 0
    contrast: int = 0
    """Both from -100 to 100."""
    channel: str = CHANNELS[0]
    inverted: bool = False
    tint: tuple[int, int, int] | None = None
    """Shows the ink in this colour."""

    def apply(self, pixels: np.ndarray) -> np.ndarray:
        if self == Adjustment():
            return pixels
        if pixels.ndim == 3 and self.channel in CHANNELS[2:]:
            pixels = np.ascontiguousarray(pixels[..., CHANNELS.index(self.channel) - 2])
        elif pixels.ndim == 3 and (self.tint or self.channel == "Grey"):
            pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        levels = np.clip((np.arange(256) + self.brightness * 1.27 - 128) * 4 ** (self.contrast / 100) + 128, 0, 255)
        levels = 255 - levels if self.inverted else levels
        if self.tint:
            return cv2.merge(
                [cv2.LUT(pixels, (each + levels * (1 - each / 255)).astype(np.uint8)) for each in self.tint]
            )
        return cv2.LUT(pixels, levels.astype(np.uint8))


class Raster:
    """A picture that covers a page of the given size, with its halvings. Slow to make: do it on a worker."""

    def __init__(self, pixels: np.ndarray, width: int, height: int, smallest: int = 400) -> None:
        self.area = QRectF(0, 0, width, height)
        self.outline = QPolygonF(self.area)
        self.levels = [pixels]
        while max(self.levels[-1].shape[:2]) > smallest and min(self.levels[-1].shape[:2]) > 1:
            self.levels.append(cv2.resize(self.levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        self._last: tuple[object, QImage] | None = None

    def draw(self, painter: QPainter, to_view: QTransform, adjustment: Adjustment | None = None) -> None:
        density = painter.device().devicePixelRatioF()
        to_device = to_view * QTransform.fromScale(density, density)
        screen = QRect(
            0, 0, math.ceil(painter.device().width() * density), math.ceil(painter.device().height() * density)
        )
        seen = to_device.mapRect(self.area).toAlignedRect() & screen
        if seen.isEmpty():
            return
        key = (to_device, seen, adjustment)
        if self._last is None or self._last[0] != key:
            image = to_image((adjustment or Adjustment()).apply(self._render(to_device, seen)))
            image.setDevicePixelRatio(density)
            self._last = key, image
        outline = QPainterPath()
        outline.addRect(self.area)
        painter.save()
        painter.setClipPath(to_view.map(outline))
        painter.drawImage(QRectF(seen).topLeft() / density, self._last[1])
        painter.restore()

    def _render(self, to_device: QTransform, seen: QRect) -> np.ndarray:
        shown = math.sqrt(abs(to_device.determinant())) * self.area.width()
        level = next((each for each in reversed(self.levels) if each.shape[1] >= shown * 0.8), self.levels[0])
        rows, columns = level.shape[:2]
        to_level = to_device.inverted()[0] * QTransform.fromScale(
            columns / self.area.width(), rows / self.area.height()
        )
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
