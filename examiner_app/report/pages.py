"""Breaks a report into A4 pages and renders it as a PDF in memory."""

import io
import math
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile

import pikepdf
from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, Qt
from PySide6.QtGui import QFontDatabase, QGuiApplication, QPageSize, QPainter, QPdfWriter

from examiner_app import __version__
from examiner_app.case.errors import CaseError
from examiner_app.report.bands import Band, bands, draw_bands, height_of, wrap_text
from examiner_app.report.elements import (
    PAGE_MARGIN,
    SECTION_LEVEL,
    SMALL,
    TEXT_HEIGHT,
    TEXT_WIDTH,
    AnnexStart,
    HeadingBlock,
    ReportElement,
    Rule,
    page_label,
)

_FOOT = 794.0
_RESOLUTION = 720
_HEADINGS_HEIGHT = 100.0
"""The height, in points, of a section's heading with a short introduction below it."""
_ISOLATES = {0x2068: None, 0x2069: None}
"""Some viewers draw Unicode's isolate characters as boxes in a bookmark."""


def start_qt() -> None:
    """Create the Qt application that text layout needs, unless one exists. No display is required."""
    if QGuiApplication.instance() is None:
        # Only on Linux does the offscreen platform see the system's fonts.
        QGuiApplication(["examiner", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    if not QFontDatabase.families():
        raise CaseError("This computer has no fonts to write a report with. Install one, such as DejaVu Sans.")


def paginate(found: Iterable[Band], height: float = TEXT_HEIGHT) -> list[list[Band]]:
    """Divide a report into pages of at most `height` points, repeating a table's header on each page.

    `found` holds the report as bands: horizontal strips, such as lines of text or table rows, that are never split.
    """
    pages: list[list[Band]] = [[]]
    used = 0.0
    for run in _runs(found, height):
        if used and run[0].starts_page:
            used = math.inf
        if not used or used + height_of(run) > height:
            run = list(dropwhile(lambda band: band.draw is None, run))
            if used and run:
                run = [*run[0].header, *run]
                pages.append([])
                used = 0.0
            elif used:
                used = math.inf
        pages[-1] += run
        used += height_of(run)
    return pages


def _runs(found: Iterable[Band], tallest: float) -> Iterator[list[Band]]:
    """Yield groups of bands that must share a page. A heading just before a page break moves to the new page."""
    run: list[Band] = []
    for band in found:
        if band.starts_page and any(each.draw for each in run) and height_of(run) < _HEADINGS_HEIGHT:
            run.insert(0, band)
            continue
        if run and (band.starts_page or height_of(run) + band.height + height_of(run[0].header) > tallest):
            yield run
            run = []
        run.append(band)
        if not band.keep_with_next:
            yield run
            run = []
    if run:
        yield run


def _hold_end(found: list[Band]) -> None:
    """Mark the last visible band, and any space after it, to stay with the next band."""
    for index in reversed(range(len(found))):
        found[index] = replace(found[index], keep_with_next=True)
        if found[index].draw:
            return


@dataclass(frozen=True)
class Page:
    """One page of a report. The examiner's statement and the annex each number their pages from 1."""

    bands: Sequence[Band]
    in_annex: bool
    number: int

    @property
    def headings(self) -> list[HeadingBlock]:
        """The headings that start on this page."""
        return [each.landmark for each in self.bands if isinstance(each.landmark, HeadingBlock)]


def lay_out_pages(strips: Iterable[ReportElement], checkpoint: Callable[[], None]) -> list[Page]:
    """Break a report's elements into numbered pages. `checkpoint` may raise an exception to cancel."""
    found: list[Band] = []
    page_numbers: dict[ReportElement, int] = {}
    for strip in strips:
        checkpoint()
        if strip.keep_with_previous:
            _hold_end(found)
        found += bands(strip, page_numbers)
    pages, in_annex, number = [], False, 0
    for own in paginate(found):
        if any(isinstance(each.landmark, AnnexStart) for each in own):
            in_annex, number = True, 0
        pages.append(Page(own, in_annex, number := number + 1))
        page_numbers.update(dict.fromkeys(pages[-1].headings, number))
    return pages


def render_pdf(strips: Iterable[ReportElement], title: str, footer: str, checkpoint: Callable[[], None]) -> bytes:
    """Return the bytes of a PDF with these elements. `checkpoint` may raise an exception to cancel."""
    pages = lay_out_pages(strips, checkpoint)
    totals = Counter(each.in_annex for each in pages)
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(_RESOLUTION)
    writer.setTitle(title)
    writer.setCreator(f"Examiner {__version__}")
    foot = [*bands(Rule()), Band(3), *wrap_text(footer, SMALL, TEXT_WIDTH - 90)[:2]]
    painter = QPainter(writer)
    try:
        painter.scale(_RESOLUTION / 72, _RESOLUTION / 72)
        for index, page in enumerate(pages):
            checkpoint()
            if index:
                writer.newPage()
            draw_bands(painter, page.bands, PAGE_MARGIN, PAGE_MARGIN)
            draw_bands(painter, foot, PAGE_MARGIN, _FOOT)
            count = f"{page_label(page.in_annex)} {page.number} of {totals[page.in_annex]}"
            style = replace(SMALL, align=Qt.AlignmentFlag.AlignRight)
            draw_bands(painter, wrap_text(count, style, TEXT_WIDTH), PAGE_MARGIN, _FOOT + 3.4)
    finally:
        painter.end()
    return _with_bookmarks(bytes(buffer.data().data()), pages)


def _with_bookmarks(data: bytes, pages: Sequence[Page]) -> bytes:
    """Add a bookmark for each title, section and subheading, and make a viewer show the printed page numbers."""
    with pikepdf.open(io.BytesIO(data)) as pdf:
        with pdf.open_outline() as outline:
            parents, labels = [(-1, outline.root)], []
            for index, page in enumerate(pages):
                if page.number == 1:
                    labels += [index, pikepdf.Dictionary(S=pikepdf.Name.D, P="Annex " * page.in_annex)]
                top = float(pdf.pages[index].mediabox[3]) - PAGE_MARGIN
                for band in page.bands:
                    if isinstance(heading := band.landmark, HeadingBlock) and heading.level <= SECTION_LEVEL + 1:
                        item = pikepdf.OutlineItem(heading.text.translate(_ISOLATES), index, "FitH", top=top + 6)
                        item.is_closed = heading.level >= SECTION_LEVEL
                        parents = [each for each in parents if each[0] < heading.level]
                        parents[-1][1].append(item)
                        parents.append((heading.level, item.children))
                    top -= band.height
        pdf.Root.PageLabels = pikepdf.Dictionary(Nums=labels)
        pdf.Root.PageMode = pikepdf.Name.UseOutlines
        pdf.save(file := io.BytesIO())
    return file.getvalue()
