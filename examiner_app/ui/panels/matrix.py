"""The similarity matrix of a series, which shows the score of every pair of questioned documents."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QToolTip

from examiner_app.case.findings.series import SeriesGroup
from examiner_app.case.records import PageSize
from examiner_app.case.records.results import SeriesResult
from examiner_app.ui import theme
from examiner_app.ui.page import colours
from examiner_app.ui.page.canvas import ZoomCanvas
from examiner_app.ui.page.image_pyramid import to_qimage
from examiner_app.ui.widgets import plain_tooltip

CELL_SIZE = 40
SIMILARITY_GRADIENT: colours.GradientStops = (
    (250, 251, 253, 255),
    (214, 227, 243, 255),
    (110, 160, 215, 255),
    (14, 50, 115, 255),
)
UNSCORED_COLOUR = (205, 200, 192, 255)
PROPOSED_COLOUR = "#e08a00"


class SimilarityMatrix(ZoomCanvas):
    """A zoomable heat map of the similarity scores between questioned documents, grouped by probable writer.

    `name` returns the name of a document from its id.
    """

    pair_clicked = Signal(str, str)
    """Sent with the ids of the two documents whose cell was clicked."""

    def __init__(self, name: Callable[[str], str]) -> None:
        super().__init__()
        self._name = name
        self.order: list[str] = []
        self.scores = np.zeros((0, 0))
        self.range = 0.0, 1.0
        self.lit: set[int] = set()
        self._groups: Sequence[SeriesGroup] = ()
        self._image = QImage()
        self._pressed = QPointF()
        self._hovered: tuple[int, int] | None = None
        self.setAccessibleName("Similarity matrix")

    def show_series(self, result: SeriesResult | None, groups: Sequence[SeriesGroup]) -> None:
        """Show the scores of a result in the order of these groups, or show nothing if there is no result."""
        self._groups, self.order = groups, [each for group in groups for each in group.documents]
        if result is None or not self.order:
            self.set_page(None)
            return
        known = {key: number for number, key in enumerate(result.documents)}
        padded = np.pad(np.array(result.scores, float), (0, 1), constant_values=np.nan)
        at = [known.get(key, -1) for key in self.order]
        self.scores = padded[np.ix_(at, at)]
        apart = self.scores[~np.eye(len(at), dtype=bool) & np.isfinite(self.scores)]
        low, high = self.range = (float(np.percentile(apart, 5)), float(apart.max())) if apart.size > 2 else (0.0, 1.0)
        pixels = colours.apply_gradient(
            np.nan_to_num(np.clip((self.scores - low) / max(high - low, 1e-6), 0, 1)), SIMILARITY_GRADIENT
        )
        pixels[np.isnan(self.scores)] = UNSCORED_COLOUR
        self._image = to_qimage(pixels)
        self.set_page(PageSize(width=len(at) * CELL_SIZE, height=len(at) * CELL_SIZE))
        self.update()

    def cell_at(self, position: QPointF) -> tuple[int, int] | None:
        """Return the row and column at a position in the widget, or None if it is outside the matrix."""
        point = self.to_page(position)
        cell = int(point.y() // CELL_SIZE), int(point.x() // CELL_SIZE)
        return cell if self.page_size and all(0 <= each < len(self.order) for each in cell) else None

    def draw(self, painter: QPainter) -> None:
        """Draw the cells, the outlines of the groups, and the row and column under the pointer."""
        to_view, side, start = self.to_view, len(self.order) * CELL_SIZE, 0
        painter.drawImage(to_view.mapRect(QRectF(0, 0, side, side)), self._image)
        self._annotate(painter)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for group in self._groups:
            size, lit, proposed = len(group.documents) * CELL_SIZE, group.number in self.lit, group.status == "proposed"
            if lit or not proposed or size > CELL_SIZE:
                colour = colours.CHOSEN if lit else PROPOSED_COLOUR if proposed else colours.KEEP
                painter.setPen(QPen(QColor(colour), 2.5 if lit else 1.5))
                painter.drawRect(to_view.mapRect(QRectF(start, start, size, size)))
            start += size
        if self._hovered:
            row, column = (each * CELL_SIZE for each in self._hovered)
            for band in (QRectF(0, row, side, CELL_SIZE), QRectF(column, 0, CELL_SIZE, side)):
                painter.fillRect(to_view.mapRect(band), QColor(216, 27, 122, 26))

    def _annotate(self, painter: QPainter) -> None:
        """Draw the names beside the rows and the scores in the cells, if there is room for them."""
        painter.setFont(theme.font(0.85))
        metrics, cell, corner = painter.fontMetrics(), CELL_SIZE * self.zoom, self.to_view.map(QPointF())
        rows, columns = (
            range(max(int(-start / cell), 0), min(int((length - start) / cell) + 1, len(self.order)))
            for start, length in ((corner.y(), self.height()), (corner.x(), self.width()))
        )
        painter.setPen(QColor(theme.current().muted))
        for row in rows if cell >= metrics.height() - 2 and corner.x() > 60 else ():
            area = QRectF(4, corner.y() + row * cell, corner.x() - 12, cell)
            name = metrics.elidedText(self._name(self.order[row]), Qt.TextElideMode.ElideMiddle, int(area.width()))
            painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, name)
        for row, column in product(rows, columns) if cell >= metrics.horizontalAdvance("-0.00") + 8 else ():
            if row != column and np.isfinite(score := self.scores[row, column]):
                painter.setPen(
                    QColor("white" if self._image.pixelColor(column, row).lightness() < 150 else colours.INK)
                )
                area = QRectF(corner.x() + column * cell, corner.y() + row * cell, cell, cell)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, f"{score:z.2f}")

    def event(self, event: QEvent) -> bool:
        """Show the two names and the score of a cell as its tooltip."""
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            text = ""
            if cell := self.cell_at(QPointF(event.pos())):
                score = "No score" if np.isnan(self.scores[cell]) else f"Score {self.scores[cell]:z.2f}"
                text = "\n".join([*(self._name(self.order[each]) for each in cell), score])
            QToolTip.showText(event.globalPos(), plain_tooltip(text), self)
            return True
        return super().event(event)

    def leaveEvent(self, event: QEvent) -> None:
        """Remove the highlight under the pointer."""
        self._hovered = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Note the position, so that a click can be told from a drag."""
        self._pressed = event.position()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Highlight the row and column under the pointer."""
        self._hovered = self.cell_at(event.position())
        self.update()
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """Report the pair of documents, if this was a click on a cell."""
        super().mouseReleaseEvent(event)
        cell = self.cell_at(event.position())
        if (
            cell
            and event.button() == Qt.MouseButton.LeftButton
            and (event.position() - self._pressed).manhattanLength() < 5
        ):
            self.pair_clicked.emit(self.order[cell[0]], self.order[cell[1]])
