"""Lays out a report's elements as bands: horizontal slices that a page break never divides. Lengths are in points."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen, QTextLayout, QTextOption

from examiner_app.report import elements
from examiner_app.report.elements import FONT_OVERSAMPLING, GUTTER, TEXT_WIDTH, Cell, Draw, ReportElement, TextStyle

_CELL_PADDING = 3.5
_PICTURE_GAP = 3.0
_CONTENTS_GAP, _PAGE_NUMBER_WIDTH = 24.0, 20.0
_TALLEST_UNBROKEN_ROW = 250.0
_TALLEST_UNBROKEN_TABLE = 160.0


@dataclass(frozen=True)
class Band:
    """A horizontal strip of a report, such as one line of text, that is never split across pages.

    It is drawn with its top left corner at the origin.
    """

    height: float
    draw: Draw | None = None
    """None for white space, which is dropped at the top of a page."""
    keep_with_next: bool = False
    header: Sequence["Band"] = ()
    """The table header to repeat above this band if it starts a page."""
    starts_page: bool = False
    landmark: elements.HeadingBlock | elements.AnnexStart | None = None
    """The element that begins at this band, if the contents, the bookmarks or the page numbers depend on its page."""


def bands(strip: ReportElement, page_numbers: Mapping[ReportElement, int] | None = None) -> list[Band]:
    """Lay out one report element at the full text width, as horizontal bands between which a page may break.

    `page_numbers` maps headings to their page numbers, for a table of contents. It is not read until the table is
    drawn, so the caller can fill it in after pagination.
    """
    if isinstance(strip, elements.ContentsTable):
        return _contents(strip, {} if page_numbers is None else page_numbers)
    found = _lay_out(strip, TEXT_WIDTH)
    return _together(found) if strip.keep_with_next else found


def _lay_out(strip: ReportElement, width: float) -> list[Band]:
    match strip:
        case elements.TextBlock():
            found = wrap_text(strip.text, strip.style, width)
            for lonely in {0, len(found) - 2} if len(found) > 1 else ():
                found[lonely] = replace(found[lonely], keep_with_next=True)
            return found
        case elements.HeadingBlock():
            style, above, below = elements.HEADINGS[strip.level]
            line = [Band(2), _rule(style.colour, 0.8, width)] if strip.level == elements.SECTION_LEVEL else []
            first, *rest = wrap_text(strip.text or " ", style, width)
            return [Band(above), replace(first, landmark=strip), *rest, *line, Band(below)]
        case elements.Space():
            return [Band(strip.height)]
        case elements.Rule():
            return [_rule(strip.colour, strip.weight, width)]
        case elements.PageBreak():
            return [Band(0, starts_page=True)]
        case elements.AnnexStart():
            return [Band(0, starts_page=True), Band(0, lambda painter: None, keep_with_next=True, landmark=strip)]
        case elements.Picture():
            return _gallery([strip], width)
        case elements.PictureRow():
            return _gallery(strip.pictures, width)
        case elements.Drawing():
            return [Band(strip.height, strip.draw)]
        case elements.TextPanel():
            return _panel(strip, width)
        case elements.Table():
            return _table(strip)
    raise TypeError(strip)


def _contents(table: elements.ContentsTable, page_numbers: Mapping[ReportElement, int]) -> list[Band]:
    """Lay out a table of contents in two columns."""
    width, rows = (TEXT_WIDTH - _CONTENTS_GAP) / 2, -(-len(table.headings) // 2)

    def entry(heading: elements.HeadingBlock) -> Band:
        lines = wrap_text(heading.text, elements.CELL_STYLE, width - _PAGE_NUMBER_WIDTH)

        def draw(painter: QPainter) -> None:
            draw_bands(painter, [*lines, Band(1), _rule(elements.RULE, 0.3, width)])
            draw_bands(painter, wrap_text(str(page_numbers[heading]), elements.NUMBER_STYLE, width))

        return Band(height_of(lines) + 2.5, draw)

    columns = [list(map(entry, each)) for each in (table.headings[:rows], table.headings[rows:])]

    def draw(painter: QPainter) -> None:
        for number, column in enumerate(columns):
            draw_bands(painter, column, number * (width + _CONTENTS_GAP))

    return [Band(max(map(height_of, columns)), draw)]


def _together(found: Iterable[Band]) -> list[Band]:
    return [replace(each, keep_with_next=True) for each in found]


def _rule(colour: str, weight: float, width: float) -> Band:
    def draw(painter: QPainter) -> None:
        painter.setPen(QPen(QColor(colour), weight, c=Qt.PenCapStyle.FlatCap))
        painter.drawLine(QLineF(0, 0, width, 0))

    return Band(weight, draw)


def _drawable(text: str, style: TextStyle) -> str:
    """Replace each character that no font has with its code, since an empty box would hide what it was."""
    if text.isascii():
        return text
    fonts = QFontMetrics(style.font())
    lacking = {
        each for each in set(text) if unicodedata.category(each)[0] in "LNPS" and not fonts.inFontUcs4(ord(each))
    }
    return text.translate({ord(each): f"[U+{ord(each):04X}]" for each in lacking})


def wrap_text(text: str, style: TextStyle, width: float) -> list[Band]:
    """Wrap text to the given width, and return one band for each line."""
    option = QTextOption(style.align | Qt.AlignmentFlag.AlignAbsolute)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setUseDesignMetrics(True)
    height = style.size * 1.42

    def draw(layout: QTextLayout, number: int, painter: QPainter) -> None:
        line = layout.lineAt(number)
        painter.scale(1 / FONT_OVERSAMPLING, 1 / FONT_OVERSAMPLING)
        painter.setPen(QColor(style.colour))
        line.draw(painter, QPointF(0, style.size * 1.06 * FONT_OVERSAMPLING - line.ascent()))

    found = []
    for paragraph, backwards in elements.paragraphs_of(text):
        layout = QTextLayout(_drawable(paragraph, style), style.font())
        option.setTextDirection(Qt.LayoutDirection.RightToLeft if backwards else Qt.LayoutDirection.LeftToRight)
        layout.setTextOption(option)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width * FONT_OVERSAMPLING)
        layout.endLayout()
        found += [Band(height, partial(draw, layout, number)) for number in range(layout.lineCount())]
    return found


def draw_bands(painter: QPainter, bands: Iterable[Band], x: float = 0, y: float = 0) -> None:
    """Draw bands one below the other, starting at (x, y)."""
    for band in bands:
        if band.draw:
            painter.save()
            painter.translate(x, y)
            band.draw(painter)
            painter.restore()
        y += band.height


def height_of(bands: Iterable[Band]) -> float:
    """Return the total height of the bands."""
    return sum(band.height for band in bands)


def _gallery(pictures: Sequence[elements.Picture], width: float) -> list[Band]:
    rows: list[list[tuple[float, elements.Picture]]] = []
    left = width
    for each in pictures:
        if not rows or left + each.width > width:
            rows.append([])
            left = 0
        rows[-1].append((left, each))
        left += each.width + _PICTURE_GAP

    def draw(row: list[tuple[float, elements.Picture]], painter: QPainter) -> None:
        painter.setPen(QPen(QColor(elements.RULE), 0.4))
        for left, each in row:
            area = QRectF(left, 0, each.width, each.height)
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering, each.lossless)
            painter.drawImage(area, each.image)
            if each.outlined:
                painter.drawRect(area)

    return [Band(max(each.height for _, each in row) + _PICTURE_GAP, partial(draw, row)) for row in rows]


def _panel(panel: elements.TextPanel, width: float) -> list[Band]:
    tint, bar = panel.colours

    def draw(band: Band, painter: QPainter) -> None:
        painter.fillRect(QRectF(0, 0, width, band.height + 0.3), QColor(tint))
        painter.fillRect(QRectF(0, 0, 2.5, band.height + 0.3), QColor(bar))
        draw_bands(painter, [band], 11)

    parts = _unbroken([Band(6), *_cell(list(panel.cells), elements.BODY_STYLE, width - 20), Band(6)])
    return [Band(part.height, partial(draw, part)) for part in parts]


def _table(table: elements.Table) -> list[Band]:
    top = _together([*_row(table, table.header), _rule(elements.MUTED, 0.6, TEXT_WIDTH)]) if table.header else []
    found = list(top)
    for cells in table.rows:
        found += [replace(each, header=top) for each in _row(table, cells)]
        if table.ruled:
            found[-1:] = [*_together(found[-1:]), _rule(elements.RULE, 0.4, TEXT_WIDTH)]
    return [*_together(found[:-1]), *found[-1:]] if height_of(found) < _TALLEST_UNBROKEN_TABLE else found


def _cell(cell: Cell, style: TextStyle, width: float) -> Iterator[Band]:
    for strip in elements.elements_in(cell, style):
        yield from _lay_out(strip, width)


def _unbroken(found: Iterable[Band]) -> list[Band]:
    """Join bands into one, or into several if one would be too tall to place well."""
    parts: list[list[Band]] = [[]]
    for band in found:
        if band.draw and parts[-1] and height_of(parts[-1]) + band.height > _TALLEST_UNBROKEN_ROW:
            parts.append([])
        parts[-1].append(band)
    return [Band(height_of(part), partial(draw_bands, bands=part)) for part in parts]


def _row(table: elements.Table, cells: Sequence[Cell]) -> list[Band]:
    columns = [_unbroken(_cell(*each)) for each in zip(cells, table.styles, table.widths, strict=False)]
    padding = _CELL_PADDING if table.ruled else 1

    def draw(parts: Sequence[Band], top: float, painter: QPainter) -> None:
        for number, part in enumerate(parts):
            draw_bands(painter, [part], sum(table.widths[:number]) + GUTTER * number, top)

    levels = list(zip_longest(*columns, fillvalue=Band(0)))
    found = []
    for depth, parts in enumerate(levels):
        top, bottom = padding * (depth == 0), padding * (depth == len(levels) - 1)
        found.append(Band(top + max(part.height for part in parts) + bottom, partial(draw, parts, top)))
    # What stands side by side in a row is compared, so a row is divided only if it is taller than a page.
    return [*_together(found[:-1]), *found[-1:]]
