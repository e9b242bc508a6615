"""Lays out the examiner's figures and plates. The window shows and saves the same drawing that the report prints."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from string import ascii_lowercase

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen, QTransform

from examiner_app.bench import overlay_colours
from examiner_app.case.edits.figure_edits import printed_names
from examiner_app.case.figures.excerpts import ExcerptImage, ExcerptRenderer
from examiner_app.case.figures.measuring import measurement_label, round_length
from examiner_app.case.records.bench import Excerpt, Figure
from examiner_app.case.records.contents import Contents
from examiner_app.report import annotations, figures
from examiner_app.report.bands import Band, bands, draw_bands, height_of, wrap_text
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    CELL_STRONG,
    CELL_STYLE,
    FONT_OVERSAMPLING,
    GUTTER,
    INK,
    MUTED,
    RULE,
    SMALL,
    TEXT_HEIGHT,
    TEXT_WIDTH,
    Drawing,
    ReportElement,
    Space,
    TextBlock,
    TextStyle,
    keep_together,
    paragraph,
    plate,
    table,
)
from examiner_app.report.figure_layout import arrange_figure
from examiner_app.report.figure_sources import Namer, label_of, provenance_of, remarks_on
from examiner_app.scans.page import MM_PER_INCH

ARROW_COLOUR, ARROW_RING_RADIUS = "#c81e1e", 5.5
IMAGE_DPI, IMAGE_MARGIN, LONGEST_IMAGE = 300, 14.0, 16_000
_CAPTION, _LABEL = TextStyle(9, bold=True), TextStyle(7.5, bold=True)
_NUMBER = TextStyle(7, bold=True, colour=ARROW_COLOUR, align=Qt.AlignmentFlag.AlignHCenter)
_MEASURED = TextStyle(7, bold=True, colour=overlay_colours.MEASURE)
_ROW_GAP, _BAR_HEIGHT, _LONGEST_BAR = 7.0, 15.0, 120.0
_INTRODUCTION = (
    "The examiner wrote the captions and notes and placed the arrows. The examiner also chose the regions, unless "
    "the text below a picture says otherwise. That text states how each picture was made from the original. The "
    "stated sizes are correct when this report is printed on A4 paper at 100%. The scale bars are correct at any "
    "print size."
)


def to_qtransform(matrix: np.ndarray) -> QTransform:
    """Convert a 3 by 3 transform matrix for column vectors to a `QTransform`."""
    return QTransform(*matrix.T.ravel().tolist())


@dataclass(frozen=True, eq=False)
class PlacedExcerpt:
    """An excerpt with its position on the paper. `area` is in points from the top left corner of its figure."""

    excerpt: Excerpt
    cut: ExcerptImage
    area: QRectF

    @property
    def from_pixels(self) -> QTransform:
        """The transform from the excerpt's pixels to the figure's points."""
        rows, columns = self.cut.pixels.shape[:2]
        moved = QTransform.fromTranslate(self.area.x(), self.area.y())
        return moved.scale(self.area.width() / columns, self.area.height() / rows)

    @property
    def from_page(self) -> QTransform:
        """The transform from the scanned page's pixels to the figure's points."""
        return to_qtransform(self.cut.from_page) * self.from_pixels

    def ring_at(self, tail: QPointF) -> QPointF:
        """Return the centre of an arrow's number: the arrow's tail, moved inside the picture if necessary."""
        reach = min(ARROW_RING_RADIUS + 1, self.area.width() / 2, self.area.height() / 2)
        inner = self.area.adjusted(reach, reach, -reach, -reach)
        return QPointF(min(max(tail.x(), inner.left()), inner.right()), min(max(tail.y(), inner.top()), inner.bottom()))

    def labels(self) -> annotations.LabelPlacer:
        """Return a label placer for this excerpt that avoids the arrows' numbers."""
        labels = annotations.LabelPlacer(
            annotations.ink_density(self.cut.pixels, self.from_pixels.inverted()[0]), self.area
        )
        for arrow in self.excerpt.arrows:
            ring = self.ring_at(self.from_page.map(QPointF(*arrow.tail)))
            labels.taken.append(
                QRectF(
                    ring.x() - ARROW_RING_RADIUS,
                    ring.y() - ARROW_RING_RADIUS,
                    2 * ARROW_RING_RADIUS,
                    2 * ARROW_RING_RADIUS,
                )
            )
        return labels


class RenderedFigure:
    """A figure laid out for the page, with its pictures, scale bar, caption, notes and sources."""

    def __init__(
        self, contents: Contents, name: Namer, figure: Figure, cuts: Sequence[ExcerptImage], title: str = ""
    ) -> None:
        self._contents, self._name, self.figure, self._cuts = contents, name, figure, cuts
        self._reduced: dict[int, tuple[int, QImage]] = {}
        text = list(self._text(title))
        self.grid = arrange_figure(
            figure, cuts, max(TEXT_HEIGHT - _BAR_HEIGHT - 12 - height_of(_bands_of(text)), TEXT_HEIGHT / 2)
        )
        self.placed: list[PlacedExcerpt] = []
        self.strips: list[ReportElement] = [*keep_together([*self._rows(), *self._scale_bar()]), *text]
        self.bands = _bands_of(self.strips)

    @property
    def height(self) -> float:
        """The height of the whole figure, in points."""
        return height_of(self.bands)

    def image(self) -> QImage:
        """Render the figure as an image that records its resolution, so that it prints at the stated size."""
        size = QSizeF(TEXT_WIDTH, self.height) + QSizeF(2, 2) * IMAGE_MARGIN
        scale = min(IMAGE_DPI / figures.POINTS_PER_INCH, LONGEST_IMAGE / size.height())
        image = QImage((size * scale).toSize(), QImage.Format.Format_RGB888)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(scale, scale)
            draw_bands(painter, self.bands, IMAGE_MARGIN, IMAGE_MARGIN)
        per_metre = round(scale * figures.POINTS_PER_INCH / MM_PER_INCH * 1000)
        image.setDotsPerMeterX(per_metre)
        image.setDotsPerMeterY(per_metre)
        return image

    def _letter(self, index: int) -> str:
        """Return an excerpt's label, such as "(a) ", or nothing if the figure has only one excerpt."""
        repeats, letter = divmod(index, len(ascii_lowercase))
        return f"({ascii_lowercase[letter] * (repeats + 1)}) " * (len(self._cuts) > 1)

    def _text(self, title: str) -> Iterator[ReportElement]:
        figure = self.figure
        if caption := ". ".join(filter(None, (title, figure.caption))):
            yield from keep_together([TextBlock(caption, _CAPTION), Space(3)])
        if notes := [[str(number), note] for number, note in sorted(figure.notes.items())]:
            yield from table(
                [1, 40], notes, styles=[TextStyle(CELL_STRONG.size, True, ARROW_COLOUR), CELL_STYLE], ruled=False
            )
        for index, (excerpt, cut) in enumerate(zip(figure.excerpts, self._cuts, strict=True)):
            yield TextBlock(self._letter(index) + provenance_of(self._contents, self._name, excerpt, cut), SMALL)
        if remarks := remarks_on(figure.excerpts, [self._letter(at).strip() for at in range(len(self._cuts))]):
            yield TextBlock(remarks, SMALL)

    def _rows(self) -> Iterator[ReportElement]:
        excerpts, widths, top = self.figure.excerpts, self.grid.widths, 0.0
        for row in self.grid.rows:
            labels = [
                wrap_text(self._letter(at) + label_of(self._contents, self._name, excerpts[at]), _LABEL, width)[:3]
                for at, width in zip(row, widths, strict=False)
            ]
            below = max(map(height_of, labels)) + 1
            for column, at in enumerate(row):
                area = QRectF(sum(widths[:column]) + GUTTER * column, top + below, *self.grid.sizes[at])
                self.placed.append(PlacedExcerpt(excerpts[at], self._cuts[at], area))
            height = below + max(self.grid.sizes[at][1] for at in row) + _ROW_GAP
            yield Drawing(height, partial(self._draw_row, row, labels, top))
            top += height

    def _scale_bar(self) -> Iterator[ReportElement]:
        unscaled = [self._letter(at).strip() for at, each in enumerate(self._cuts) if not each.dpi and not each.absent]
        if not any(each.dpi for each in self._cuts):
            return
        enlargement = self.grid.enlargement
        per_millimetre = figures.POINTS_PER_INCH / MM_PER_INCH * enlargement
        millimetres = round_length(_LONGEST_BAR / per_millimetre)
        text = f"{millimetres:g} mm. {'True size' if enlargement == 1 else f'{enlargement:g} times true size'}"
        text += f", except {', '.join(unscaled)}: not to scale." if unscaled else "."
        length = millimetres * per_millimetre

        def draw(painter: QPainter) -> None:
            painter.fillRect(QRectF(0, 4, length, 2), QColor(INK))
            draw_bands(painter, wrap_text(text, SMALL, TEXT_WIDTH - length - 6)[:1], length + 6)

        yield Drawing(_BAR_HEIGHT, draw)

    def _draw_row(self, row: range, labels: list[list[Band]], top: float, painter: QPainter) -> None:
        painter.translate(0, -top)
        for at, label in zip(row, labels, strict=True):
            placed = self.placed[at]
            draw_bands(painter, label, placed.area.x(), placed.area.y() - height_of(label) - 1)
            painter.setRenderHints(
                QPainter.RenderHint.LosslessImageRendering | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.drawImage(placed.area, self._picture(at, painter.deviceTransform().mapRect(placed.area).width()))
            painter.setPen(QPen(QColor(RULE), 0.4))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(placed.area)
            painter.save()
            painter.setClipRect(placed.area, Qt.ClipOperation.IntersectClip)
            if placed.cut.absent:
                text = wrap_text(placed.cut.absent, TextStyle(7.5, colour=MUTED), max(placed.area.width() - 8, 10))
                draw_bands(painter, text, placed.area.x() + 4, placed.area.y() + 4)
            else:
                self._draw_marks(painter, placed)
            painter.restore()

    def _picture(self, at: int, shown: float) -> QImage:
        """Return an excerpt halved until it is about `shown` pixels wide. Qt's scaling would break thin strokes."""
        pixels = self._cuts[at].pixels
        halvings = max(0, min(int(math.log2(pixels.shape[1] / max(shown, 1))), min(pixels.shape[:2]).bit_length() - 1))
        if self._reduced.get(at, (None,))[0] != halvings:
            small = cv2.resize(pixels, None, fx=0.5**halvings, fy=0.5**halvings, interpolation=cv2.INTER_AREA)
            self._reduced[at] = halvings, figures.image_of(small)
        return self._reduced[at][1]

    def _draw_marks(self, painter: QPainter, placed: PlacedExcerpt) -> None:
        excerpt, from_page = placed.excerpt, placed.from_page
        painter.setPen(QPen(QColor(overlay_colours.WORD), 0.4))
        for box in excerpt.word_boxes:
            painter.drawRect(from_page.mapRect(QRectF(*box)))
        annotations.draw_guides(painter, from_page, placed.cut.guides, 0.35)
        labels = placed.labels()
        for each in self._contents.measurements.values() if excerpt.measurements else ():
            points = [from_page.map(QPointF(*point)) for point in each.points]
            if (each.document, each.page) == (excerpt.document, excerpt.page) and all(
                map(placed.area.contains, points)
            ):
                text = measurement_label(each.points, self._contents.page_size(each.document, each.page), each.note)
                _draw_measurement(painter, points, text, labels)
        for arrow in excerpt.arrows:
            ring = placed.ring_at(from_page.map(QPointF(*arrow.tail)))
            annotations.draw_arrow(painter, ring, from_page.map(QPointF(*arrow.tip)), ARROW_RING_RADIUS, ARROW_COLOUR)
            draw_bands(
                painter,
                wrap_text(str(arrow.number), _NUMBER, 4 * ARROW_RING_RADIUS),
                ring.x() - 2 * ARROW_RING_RADIUS,
                ring.y() - 4.9,
            )


def _draw_measurement(painter: QPainter, points: list[QPointF], text: str, labels: annotations.LabelPlacer) -> None:
    width = min(QFontMetricsF(_MEASURED.font()).horizontalAdvance(text) / FONT_OVERSAMPLING + 3, TEXT_WIDTH / 3)
    label = wrap_text(text, _MEASURED, width)
    area = labels.place(QSizeF(width, height_of(label)), points, 4)
    painter.strokePath(annotations.measurement_path(points, 2.2), QPen(QColor(overlay_colours.MEASURE), 0.6))
    painter.setPen(QPen(QColor(overlay_colours.MEASURE), 0.3, Qt.PenStyle.DotLine))
    painter.drawLine(annotations.leader_line(area, points))
    draw_bands(painter, label, area.x() + 1, area.y())


def _bands_of(strips: Sequence[ReportElement]) -> list[Band]:
    return [band for strip in strips for band in bands(strip)]


def figures_and_plates(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section with the examiner's figures and full-page plates."""
    contents = source.contents
    names = printed_names(contents)
    printed = [contents.figures[key] for key in names]
    if printed:
        yield from keep_together(paragraph(_INTRODUCTION, SMALL))
    cutter = ExcerptRenderer(source.holdings, contents)
    for figure in printed:
        cuts = cutter.cut_all(figure.excerpts, source.checkpoint)
        strips = RenderedFigure(
            contents, contents.name, figure, [cuts[e] for e in figure.excerpts], names[figure.id]
        ).strips
        yield from plate(*strips) if figure.placement == "plate" else [Space(6), *strips, Space(12)]
