"""Legible pictures of the questioned documents: whole pages, or the first lines of each where there are many."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from examiner_app.case.errors import CaseError
from examiner_app.case.figures.excerpts import ExcerptImage, ExcerptRenderer, excerpt_of
from examiner_app.case.figures.pictures import place_of, quarter_turns
from examiner_app.case.findings.series import SeriesGroup, groups
from examiner_app.case.records import Document, WordPlace
from examiner_app.case.records.contents import Contents
from examiner_app.grouping import group_by
from examiner_app.layout.elements import Box
from examiner_app.layout.geometry import bounding_box, box_corners, resize_image, transform_points
from examiner_app.layout.ink import to_grey
from examiner_app.report import figures
from examiner_app.report.bands import bands, draw_bands
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    CELL_STRONG,
    CELL_STYLE,
    SMALL,
    TEXT_WIDTH,
    Cell,
    Drawing,
    Picture,
    ReportElement,
    Space,
    TextBlock,
    bidi_isolate,
    column_widths,
    join_names,
    paragraph,
    table,
)
from examiner_app.report.titles import MAX_LISTED

MAX_PAGES = 4
"""The most pages that the statement shows whole. The annex has the others."""
MAX_GROUPS = 12
"""The most groups of a series whose writing the statement shows."""
MAX_HEIGHT, EXTRACT_HEIGHT = 560.0, 62.0
"""The greatest height of a page's picture, and the usual height of an extract, in points."""
MAX_UNSCALED_POINTS = 0.5
"""The largest printed size of a pixel whose true size is unknown, in points."""
PRINT_DPI = 220
INK_CONTRAST = 18
"""A margin counts as blank if nothing in it is more grey levels than this away from the paper's."""
_ONLY_EXTRACTS = "The case has too many questioned documents to show whole, so the first lines of each are shown."
Sheet = tuple[list[Document], int]
"""The questioned documents that lie on one scanned page, and that page's index in their exhibit."""


def pictures_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section in the main part of the report that shows pictures of the questioned documents."""
    whole, extracted = _in_statement(source)
    yield from _pictures(source, whole, extracted)
    if (whole or extracted) and any(_in_annex(source)):
        yield from paragraph("The technical annex shows the others.", CELL_STYLE)


def further_pictures_section(source: ReportData) -> Iterator[ReportElement]:
    """Return the section of the report's annex that shows the questioned writing that did not fit in the main part."""
    return _pictures(source, *_in_annex(source))


def _pictures(source: ReportData, whole: Sequence[Sheet], extracted: Sequence[Document]) -> Iterator[ReportElement]:
    renderer = ExcerptRenderer(source.holdings, source.contents)
    for sheet in whole:
        yield from _whole_page(source, renderer, sheet)
    if extracted:
        yield from paragraph(_ONLY_EXTRACTS, CELL_STYLE)
        yield from extracts_table(source, extracted)


def illustrated_groups(contents: Contents) -> dict[SeriesGroup, tuple[str, ...]]:
    """Return the groups of documents, each attributed to one writer, that the main part of the report illustrates.

    Each group maps to the ids of the documents that are shown. These are simply the group's first documents, and are
    not chosen for their similarity.
    """
    found = [each for each in groups(contents) if len(each.documents) > 1][:MAX_GROUPS]
    return {each: each.documents[: 4 if len(found) <= MAX_GROUPS // 2 else 2] for each in found}


def _sheets(source: ReportData) -> list[Sheet]:
    pages = ((each, page) for each in source.contents.all_questioned for page in each.pages)
    found = group_by(pages, lambda pair: (pair[0].exhibit, pair[1]))
    return [([each for each, _ in own], page) for (_, page), own in found.items()]


def _is_few(source: ReportData) -> bool:
    return len({each.exhibit for each in source.contents.all_questioned}) <= MAX_PAGES


def _in_statement(source: ReportData) -> tuple[list[Sheet], list[Document]]:
    """Return the pages that the statement shows whole, and the documents of which this section shows an extract."""
    if not _is_few(source):
        return [], [] if illustrated_groups(source.contents) else list(source.contents.all_questioned[:MAX_LISTED])
    sheets = _sheets(source)
    # Every document's first page comes before any later page.
    first = sorted(sheets, key=lambda sheet: all(each.pages[0] != sheet[1] for each in sheet[0]))[:MAX_PAGES]
    return [each for each in sheets if each in first], []


def _in_annex(source: ReportData) -> tuple[list[Sheet], list[Document]]:
    whole, extracted = _in_statement(source)
    if _is_few(source):
        return [each for each in _sheets(source) if each not in whole], []
    shown = {
        *(each.id for each in extracted),
        *(key for own in illustrated_groups(source.contents).values() for key in own),
    }
    return [], [each for each in source.contents.all_questioned if each.id not in shown]


def _words(source: ReportData, document: Document) -> list[WordPlace]:
    """Return the places of a document's words in the order of reading, or none if they have not been found."""
    with suppress(CaseError):
        output = source.contents.model_output(document.id)
        if described := output and source.holdings.description(output):
            return [place_of(source.contents, document.id, page, word) for page, word in described.words]
    return []


def _upright_turns(document: Document, page: int, words: Sequence[WordPlace]) -> int:
    on_page = [quarter_turns(each) for each in words if each.page == page]
    return max(on_page, key=on_page.count) if on_page else round((document.edits_on(page).rotation or 0) / 90)


def _whole_page(source: ReportData, renderer: ExcerptRenderer, sheet: Sheet) -> Iterator[ReportElement]:
    source.checkpoint()
    (documents, page), contents = sheet, source.contents
    first, size = documents[0], contents.page_size(documents[0].id, page)
    turns = _upright_turns(first, page, _words(source, first))
    cut = renderer.cut(excerpt_of(contents, first.id, page, (0, 0, size.width, size.height), quarter_turns=turns))
    pages = len(contents.exhibit_of(first.id).sheets)
    title = join_names(bidi_isolate(contents.name(each.id)) for each in documents)
    if len(documents) > 1 and all(each.is_signature for each in documents):  # Their names already give their pages.
        exhibit = contents.exhibit_of(first.id)
        title = bidi_isolate(" · ".join(filter(None, (exhibit.number, exhibit.file_name))))
    yield TextBlock(title + f", page {page + 1} of {pages}" * (pages > 1), CELL_STRONG, keep_with_next=True)
    if cut.absent:
        yield from paragraph(cut.absent, SMALL)
        return
    regions = [box for each in documents for box in each.edits_on(page).keep]
    outlines = [transform_points(cut.from_page, box_corners(box)) for box in regions]
    x, y, width, height = _marked_area(cut.pixels, outlines)
    pixels = cut.pixels[y : y + height, x : x + width]
    picture, scale = _picture(replace(cut, pixels=pixels), TEXT_WIDTH, MAX_HEIGHT)
    shown = _outlined(picture, [(each - (x, y)) * picture.width / width for each in outlines]) if regions else picture
    notes = [f"{scale}.", *["Blank margins are not shown."] * (pixels.shape != cut.pixels.shape)]
    notes += ["The page is turned upright."] * bool(turns % 4) + ["Masked regions are hatched."] * cut.masked
    notes += ["A green outline marks each region that was examined by itself."] * bool(regions)
    yield from (Space(3, keep_with_next=True), replace(shown, keep_with_next=True))
    yield from paragraph(" ".join(notes), SMALL)


def _outlined(picture: Picture, outlines: Sequence[np.ndarray]) -> Drawing:
    """Return a picture with outlines drawn over it. Each is an array of corners, in points."""

    def draw(painter: QPainter) -> None:
        draw_bands(painter, bands(picture))
        painter.setPen(QPen(QColor(figures.KEPT_COLOUR), 0.9))
        for corners in outlines:
            painter.drawPolygon(QPolygonF([QPointF(*each) for each in corners.tolist()]))

    return Drawing(picture.height + 3, draw, picture.width + 1)


def _marked_area(pixels: np.ndarray, outlines: Sequence[np.ndarray] = ()) -> Box:
    """Return the box of a page's picture that holds these outlines and all that is not blank paper, with a margin."""
    grey = cv2.blur(to_grey(pixels), (3, 3)).astype(np.int16)
    (rows, columns), marked = grey.shape, np.abs(grey - int(np.median(grey))) > INK_CONTRAST
    if not marked.any():
        return 0, 0, columns, rows
    corners = np.concatenate([box_corners(cv2.boundingRect(marked.astype(np.uint8))), *outlines])
    margin = max(rows, columns) // 50
    return bounding_box(np.concatenate([corners - margin, corners + margin]), columns, rows)


def _picture(cut: ExcerptImage, width: float, height: float) -> tuple[Picture, str]:
    """Return a picture that fits a size in points and is not enlarged, with the words that state its scale."""
    rows, columns = cut.pixels.shape[:2]
    points = min(width / columns, height / rows, figures.POINTS_PER_INCH / cut.dpi if cut.dpi else MAX_UNSCALED_POINTS)
    factor = min(1.0, points * PRINT_DPI / figures.POINTS_PER_INCH)
    picture = figures.picture(resize_image(cut.pixels, factor, factor)[0], columns * points, rows * points)
    scale = "Not to scale, because the resolution is unknown"
    if cut.dpi:
        share = f"{points * cut.dpi / figures.POINTS_PER_INCH:.0%}"
        scale = "True size" if share == "100%" else f"{share} of true size"
    return replace(picture, lossless=False), scale


def extracts_table(source: ReportData, documents: Sequence[Document]) -> Iterator[ReportElement]:
    """Return a table with the first lines of each document, two in a row."""
    renderer = ExcerptRenderer(source.holdings, source.contents)
    cells = [*(_extract(source, renderer, each) for each in documents), *[""] * (len(documents) % 2)]
    return table([1, 1], (cells[start : start + 2] for start in range(0, len(cells), 2)), ruled=False)


def _extract(source: ReportData, renderer: ExcerptRenderer, document: Document) -> Cell:
    source.checkpoint()
    contents, words = source.contents, _words(source, document)
    page = words[0].page if words else document.pages[0]
    size, width = contents.page_size(document.id, page), column_widths([1, 1])[0]
    boxes = [each.box for each in words if each.page == page] or document.edits_on(page).keep
    box = 0, 0, size.width, size.height
    if boxes:
        box = bounding_box(np.concatenate([box_corners(each) for each in boxes]), size.width, size.height)
    turns = _upright_turns(document, page, words)
    cut, name = (
        renderer.cut(excerpt_of(contents, document.id, page, box, quarter_turns=turns)),
        contents.name(document.id),
    )
    if cut.absent:
        return [(name, CELL_STYLE), (cut.absent, SMALL)]
    x, y, columns, rows = (0, 0, *cut.pixels.shape[1::-1]) if boxes else _marked_area(cut.pixels)
    pixels = cut.pixels[y : y + rows, x : x + columns]
    if words:
        pixels = pixels[: round(pixels.shape[1] * EXTRACT_HEIGHT / width)]
    picture, scale = _picture(replace(cut, pixels=pixels), width, MAX_HEIGHT / 2)
    return [picture, (f"{bidi_isolate(name)} · {scale.partition(',')[0]}", SMALL), Space(4)]
