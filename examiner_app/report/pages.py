"""Deals strips onto A4 pages, and makes the PDF in memory."""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, Qt
from PySide6.QtGui import QFontDatabase, QGuiApplication, QPageSize, QPainter, QPdfWriter

from examiner_app import __version__
from examiner_app.case.errors import CaseError
from examiner_app.report.typeset import SMALL, WIDTH, Strip, height_of, lines, place, rule, space

_LEFT, _TOP, _HEIGHT, _FOOT = 56.0, 56.0, 722.0, 794.0
_RESOLUTION = 720


def start_qt() -> None:
    """Text needs an application, which the command line does not have. It needs no display."""
    if QGuiApplication.instance() is None:
        # Only on Linux does the offscreen platform see the system's fonts.
        QGuiApplication(["examiner", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    if not QFontDatabase.families():
        raise CaseError("This computer has no fonts to write a report with. Install one, such as DejaVu Sans.")


def paginate(strips: Iterable[Strip], height: float = _HEIGHT) -> list[list[Strip]]:
    pages: list[list[Strip]] = [[]]
    used = 0.0
    for run in _runs(strips, height / 1.5):
        while not used and run and run[0].draw is None:
            run.pop(0)
        if used + height_of(run) > height:
            while run and run[0].draw is None:
                run.pop(0)
            if not run:
                used = height
                continue
            run = [*run[0].header, *run]
            pages.append([])
            used = 0.0
        pages[-1] += run
        used += height_of(run)
    return pages


def _runs(strips: Iterable[Strip], tallest: float) -> Iterator[list[Strip]]:
    """Strips that go on one page together."""
    run: list[Strip] = []
    for strip in strips:
        if run and height_of(run) + strip.height > tallest:
            yield run
            run = []
        run.append(strip)
        if not strip.keep_with_next:
            yield run
            run = []
    if run:
        yield run


def render(strips: Iterable[Strip], title: str, footer: str, checkpoint: Callable[[], None]) -> bytes:
    pages = paginate(strips)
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
            place(painter, page, _LEFT, _TOP)
            place(painter, [rule(), space(3), *lines(footer, SMALL, WIDTH - 80)[:2]], _LEFT, _FOOT)
            count = lines(f"Page {number} of {len(pages)}", replace(SMALL, align=Qt.AlignmentFlag.AlignRight), WIDTH)
            place(painter, count, _LEFT, _FOOT + 3.4)
    finally:
        painter.end()
    return bytes(buffer.data().data())
