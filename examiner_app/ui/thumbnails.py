"""Thumbnails of documents, which are loaded in the background as their rows come into view."""

from cachetools import LRUCache
from PySide6.QtCore import QObject, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter

from examiner_app.ui import theme
from examiner_app.ui.painting import set_style
from examiner_app.ui.session import Session

_Key = tuple[str, int, int]


class Thumbnails(QObject):
    """A cache of thumbnails. It sends `arrived` whenever another one is ready to be drawn."""

    arrived = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._images: LRUCache[_Key, QImage] = LRUCache(600)
        self._asked: set[_Key] = set()
        session.opened.connect(self._forget)

    def _forget(self) -> None:
        self._images.clear()
        self._asked.clear()

    def draw(self, painter: QPainter, document: str, area: QRectF) -> None:
        """Fill an area with the top of a document's first page, or with a placeholder until that is loaded."""
        colours = theme.current()
        image = self._image(document, round(max(area.width(), area.height()) * painter.device().devicePixelRatioF()))
        painter.save()
        if image is None or image.isNull():
            painter.fillRect(area, QColor(colours.hover))
        else:
            factor = min(image.width() / area.width(), image.height() / area.height())
            width, height = area.width() * factor, area.height() * factor
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, image, QRectF((image.width() - width) / 2, 0, width, height))
        set_style(painter, colours.border)
        painter.drawRect(area)
        painter.restore()

    def _image(self, document: str, side: int) -> QImage | None:
        contents, holdings = self._session.contents, self._session.holdings
        if document not in contents.documents:
            return None
        key = contents.exhibit_of(document).sha256, contents.documents[document].pages[0], side
        if key not in self._images and key not in self._asked:
            self._asked.add(key)

            def fetch(_: object) -> QImage:
                image = QImage.fromData(holdings.thumbnail(document, *key[:2]) or b"")
                fill, smooth = Qt.AspectRatioMode.KeepAspectRatioByExpanding, Qt.TransformationMode.SmoothTransformation
                return image if image.isNull() else image.scaled(side, side, fill, smooth)

            self._session.jobs.look(key, fetch, lambda image: self._keep(key, image))
        return self._images.get(key)

    def _keep(self, key: _Key, image: QImage) -> None:
        self._images[key] = image
        self._asked.discard(key)
        self.arrived.emit()
