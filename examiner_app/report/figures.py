"""Builds the report's pictures and plots, each as one report element."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from examiner_app.case.records import PageSize, StoredPageEdits
from examiner_app.case.records.results import ScorePlotData
from examiner_app.report.annotations import with_alpha
from examiner_app.report.bands import draw_bands, height_of, wrap_text
from examiner_app.report.elements import (
    ACCENT,
    ALERT,
    FONT_OVERSAMPLING,
    MUTED,
    RULE,
    SMALL,
    TEXT_WIDTH,
    Drawing,
    Picture,
    ReportElement,
)
from examiner_app.report.score_plot import PlotColours, draw_plot, plot_lines
from examiner_app.scans.page import MM_PER_INCH

POINTS_PER_INCH = 72
KEPT_COLOUR = "#15803d"
_PLOT_LINE = 11.5
_MATRIX_SIDE = 300.0
_MATRIX_LIGHT, _MATRIX_DARK, _MATRIX_NONE = (250, 251, 253), (20, 48, 96), (238, 214, 190)


def image_of(pixels: np.ndarray) -> QImage:
    """Copy a uint8 array of shape (rows, columns) or (rows, columns, 3) into a `QImage`."""
    pixels = np.ascontiguousarray(pixels)
    kind = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGB888
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind).copy()


def encode_image(image: QImage, *, lossless: bool = True) -> bytes:
    """Encode an image as PNG or, if it need not be `lossless`, as a JPEG of high quality."""
    buffer = QBuffer()
    image.save(buffer, *(("PNG", -1) if lossless else ("JPEG", 94)))  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _lossless(painter: QPainter, area: QRectF, pixels: np.ndarray) -> None:
    painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
    painter.drawImage(area, image_of(pixels))


def _outline(painter: QPainter, area: QRectF, colour: str = RULE, weight: float = 0.4, fill: int = 0) -> None:
    painter.setPen(QPen(QColor(colour), weight))
    painter.setBrush(with_alpha(colour, fill) if fill else Qt.BrushStyle.NoBrush)
    painter.drawRect(area)


def page_thumbnail(jpeg: bytes, page_size: PageSize, edits: StoredPageEdits, side: float) -> ReportElement:
    """Return a thumbnail that fits a square of `side` points, with masks in orange and kept regions in green."""
    across, down = page_size.dpi or (1, 1)
    shape = page_size.height * across / down / page_size.width
    width = min(side, side / shape)
    area = QRectF(0, 0, width, width * shape)

    def draw(painter: QPainter) -> None:
        painter.drawImage(area, QImage.fromData(jpeg))
        _outline(painter, area)
        sx, sy = area.width() / page_size.width, area.height() / page_size.height
        for boxes, colour, fill in ((edits.masks, ALERT, 90), (edits.keep, KEPT_COLOUR, 0)):
            for x, y, w, h in boxes:
                _outline(painter, QRectF(x * sx, y * sy, w * sx, h * sy), colour, 0.7, fill)

    return Drawing(area.height() + 2, draw, area.width() + 1)


def picture(pixels: np.ndarray, width: float, height: float | None = None) -> Picture:
    """Return a grey or RGB picture that is `width` points wide. Without a `height`, it keeps its aspect ratio."""
    return Picture(image_of(pixels), width, height or width * pixels.shape[0] / pixels.shape[1])


def word_picture(pixels: np.ndarray, scale: float) -> Picture:
    """Return the picture of a cropped word, at `scale` points per pixel."""
    return picture(pixels, pixels.shape[1] * scale)


def scale_bar(enlargement: float, text: str = "") -> ReportElement:
    """Return a scale bar that represents 10 mm of the original page, drawn at this enlargement.

    Its label ends with `text` or, by default, with a sentence that states the enlargement.
    """
    length = 10 / MM_PER_INCH * POINTS_PER_INCH * enlargement
    size = "their true size" if enlargement == 1 else f"{enlargement:.2g} times their true size"
    label = f"The bar represents 10 mm. {text or f'The words are shown as they appear on their pages, at {size}.'}"
    room = max(TEXT_WIDTH - length - 6, 1)

    def draw(painter: QPainter) -> None:
        painter.fillRect(QRectF(0, 4, length, 2), QColor(MUTED))
        draw_bands(painter, wrap_text(label, SMALL, room), length + 6)

    return Drawing(height_of(wrap_text(label, SMALL, room)) + 5, draw, keep_with_previous=True)


def score_plot_drawing(plot: ScorePlotData) -> ReportElement:
    """Return a report drawing that plots the similarity score between the questioned writing and one known writer.

    For comparison, it also shows the scores of a reference population and those of the writer's own samples.
    """
    colours = PlotColours(MUTED, "white", MUTED, ACCENT, KEPT_COLOUR, ALERT)

    def draw(painter: QPainter) -> None:
        painter.scale(1 / FONT_OVERSAMPLING, 1 / FONT_OVERSAMPLING)
        painter.setFont(SMALL.font())
        draw_plot(painter, plot, TEXT_WIDTH * FONT_OVERSAMPLING, _PLOT_LINE * FONT_OVERSAMPLING, colours)

    return Drawing(plot_lines(plot) * _PLOT_LINE + 4, draw)


def score_matrix_drawing(scores: np.ndarray, blocks: Sequence[tuple[str, int]]) -> ReportElement:
    """Return a heat map of an (n, n) score matrix, in which NaN marks a pair without a score.

    `blocks` holds each group's label and size, in the order of the rows.
    """
    count = len(scores)
    pairs = scores[~np.eye(count, dtype=bool) & np.isfinite(scores)]
    low, high = (float(pairs.min()), float(pairs.max())) if pairs.size else (0.0, 1.0)
    # The colour scale always spans 0 to 1, so that a few unrelated documents are not made to look similar.
    low, high = min(low, 0.0), max(high, 1.0)
    side = min(_MATRIX_SIDE, 30.0 * count + 40)
    cell, left = side / count, (TEXT_WIDTH - side) / 2

    def shaded(values: np.ndarray) -> np.ndarray:
        level = ((values - low) / (high - low)).clip(0, 1)[..., None]
        colours = np.where(
            np.isnan(level), _MATRIX_NONE, _MATRIX_LIGHT + level * np.subtract(_MATRIX_DARK, _MATRIX_LIGHT)
        )
        return colours.astype(np.uint8)

    def draw(painter: QPainter) -> None:
        repeat = max(1, 1200 // count)  # viewers smooth a small picture, which would blur the cells together
        _lossless(painter, QRectF(left, 0, side, side), shaded(scores).repeat(repeat, 0).repeat(repeat, 1))
        _outline(painter, QRectF(left, 0, side, side))
        start = 0
        for title, size in blocks:
            if size > 1:
                _outline(painter, QRectF(left + start * cell, start * cell, size * cell, size * cell), "#ea7a1a", 1)
            if size * cell >= 8:
                label = wrap_text(title, replace(SMALL, align=Qt.AlignmentFlag.AlignRight), 80)[:1]
                draw_bands(painter, label, left - 85, (start + size / 2) * cell - 5)
            start += size
        bar = QRectF(left + side + 14, 0, 8, min(side, 110))
        _lossless(painter, bar, shaded(np.linspace(high, low, 128)[:, None]))
        _outline(painter, bar)
        draw_bands(painter, wrap_text(f"{high:z.2f} similar", SMALL, 65), bar.right() + 4, -2)
        draw_bands(painter, wrap_text(f"{low:z.2f} dissimilar", SMALL, 65), bar.right() + 4, bar.bottom() - 9)

    return Drawing(side + 8, draw, keep_with_next=True)
