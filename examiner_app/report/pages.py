"""Breaks a report into A4 pages and renders it as a PDF in memory."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import dropwhile

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, Qt
from PySide6.QtGui import QFontDatabase, QGuiApplication, QPageSize, QPainter, QPdfWriter

from examiner_app import __version__
from examiner_app.case.errors import CaseError
from examiner_app.report.bands import Band, bands, draw_bands, height_of, wrap_text
from examiner_app.report.elements import PAGE_MARGIN, SMALL, TEXT_HEIGHT, TEXT_WIDTH, ReportElement, Rule

_FOOT = 794.0
_RESOLUTION = 720
_HEADINGS_HEIGHT = 100.0
"""The height, in points, of a part's heading with a section's heading below it."""


def start_qt() -> None:
    """Create the Qt application that text layout needs, unless one exists. No display is required."""
    if QGuiApplication.instance() is None:
        # Only on Linux does the offscreen platform see the system's fonts.
        QGuiApplication(["examiner", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    if not QFontDatabase.families():
        raise CaseError("This computer has no fonts to write a report with. Install one, such as DejaVu Sans.")


def paginate(found: Iterable[Band], height: float = TEXT_HEIGHT) -> list[list[Band]]:
    """Divide bands into pages of at most `height` points, repeating a table's header on each page."""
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


def render_pdf(strips: Iterable[ReportElement], title: str, footer: str, checkpoint: Callable[[], None]) -> bytes:
    """Return the bytes of a PDF with these elements. `checkpoint` may raise an exception to cancel."""
    found: list[Band] = []
    for strip in strips:
        checkpoint()
        if strip.keep_with_previous:
            _hold_end(found)
        found += bands(strip)
    pages = paginate(found)
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(_RESOLUTION)
    writer.setTitle(title)
    writer.setCreator(f"Examiner {__version__}")
    painter = QPainter(writer)
    try:
        painter.scale(_RESOLUTION / 72, _RESOLUTION / 72)
        for number, page in enumerate(pages, 1):
            checkpoint()
            if number > 1:
                writer.newPage()
            draw_bands(painter, page, PAGE_MARGIN, PAGE_MARGIN)
            draw_bands(
                painter, [*bands(Rule()), Band(3), *wrap_text(footer, SMALL, TEXT_WIDTH - 80)[:2]], PAGE_MARGIN, _FOOT
            )
            count = wrap_text(
                f"Page {number} of {len(pages)}", replace(SMALL, align=Qt.AlignmentFlag.AlignRight), TEXT_WIDTH
            )
            draw_bands(painter, count, PAGE_MARGIN, _FOOT + 3.4)
    finally:
        painter.end()
    return bytes(buffer.data().data())
