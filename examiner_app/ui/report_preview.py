"""The preview of the report as it will be printed, with a choice of its sections."""

from collections.abc import Callable
from functools import partial

import numpy as np
from cachetools import LRUCache
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QDialog, QListWidget, QListWidgetItem, QWidget

from examiner_app.case import edits
from examiner_app.case.review import issuing
from examiner_app.case.review.checklist import checklist
from examiner_app.report import figures
from examiner_app.report.pdf import Report
from examiner_app.report.sections import ANNEX_SECTIONS
from examiner_app.scans.read import count_pages, read_page
from examiner_app.text import counted
from examiner_app.ui import theme
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    Banner,
    button,
    column,
    heading,
    label,
    row,
    widget_with_layout,
    with_accessible_name,
)
from examiner_app.workflow.task import Task

A4_ASPECT_RATIO = 297 / 210
GAP = 14
MAX_PAGE_WIDTH = 900
SIDEBAR_WIDTH = 300
PAGE_PIXELS = 2_500_000
CACHED_PAGES = 8
KEY, TICKED = Qt.ItemDataRole.UserRole, Qt.CheckState.Checked


class PdfPreview(QAbstractScrollArea):
    """Shows the pages of a PDF one below the other, and renders each when it comes into view."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._jobs, self.pdf, self.count = session.jobs, b"", 0
        self.drawn: LRUCache[int, QImage] = LRUCache(CACHED_PAGES)
        self._asked: tuple[int, int] | None = None
        self.setAccessibleName("The report's pages")
        self.verticalScrollBar().setSingleStep(40)

    def show_pdf(self, pdf: bytes, count: int) -> None:
        """Show a PDF that has `count` pages."""
        self.pdf, self.count, self._asked = pdf, count, None
        self.drawn.clear()
        self._measure()

    def _paper(self, number: int) -> QRect:
        width = max(min(self.viewport().width() - 2 * GAP, MAX_PAGE_WIDTH), 1)
        height = round(width * A4_ASPECT_RATIO)
        return QRect((self.viewport().width() - width) // 2, GAP + number * (height + GAP), width, height)

    def _measure(self) -> None:
        self.verticalScrollBar().setRange(0, max(self._paper(self.count).top() - self.viewport().height(), 0))
        self.verticalScrollBar().setPageStep(self.viewport().height())
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Adjust the scroll bar to the new page size."""
        self._measure()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw the visible pages, and start to render the first one that is missing."""
        top, ratio, missing = self.verticalScrollBar().value(), self.devicePixelRatioF(), []
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(theme.current().page_workspace))
            for number in range(top // (self._paper(0).height() + GAP), self.count):
                paper = self._paper(number).translated(0, -top)
                if paper.top() > self.viewport().height():
                    break
                painter.fillRect(paper, Qt.GlobalColor.white)
                if image := self.drawn.get(number):
                    smooth = Qt.TransformationMode.SmoothTransformation
                    painter.drawImage(paper, image.scaledToWidth(round(paper.width() * ratio), smooth))
                else:
                    missing.append(number)
        if missing and self._asked != (id(self.pdf), missing[0]):
            pdf, number = self.pdf, missing[0]
            self._asked = id(pdf), number
            read = partial(read_page, pdf, number, max_pixels=PAGE_PIXELS)
            self._jobs.look("preview page", lambda task: read().pixels, partial(self._arrived, pdf, number))

    def _arrived(self, pdf: bytes, number: int, pixels: np.ndarray) -> None:
        if pdf is self.pdf:
            self.drawn[number], self._asked = figures.image_of(pixels), None
            self.viewport().update()


class ReportPreview(QDialog):
    """The dialog that previews the report and offers to write it. `run` runs an action by its name."""

    def __init__(self, parent: QWidget, session: Session, run: Callable[[str], object]) -> None:
        super().__init__(parent)
        self._session, self._run, self._then = session, run, list[str]()
        self._report: Report | None = None
        self._left_out = set(session.contents.details.left_out)
        self.setWindowTitle("Report")
        self.sheets, self.sections = PdfPreview(session), with_accessible_name(QListWidget(), "Sections")
        self.sections.setWordWrap(True)
        self.sections.setSpacing(3)
        self.sections.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.state, self.reservations = label(role="muted", wrap=True), Banner("caution", rounded=True)
        titles = {"report": "Draft PDF…", "word": "For Word…", "issue": "Issue…"}
        writes = [button(text, partial(self._leave, name), primary=name == "issue") for name, text in titles.items()]
        letterhead = button("Standing Text…", partial(self._leave, "letterhead", "preview"))
        for each in (*writes, letterhead):
            each.setEnabled(session.can_edit())
        listed = button("Checklist…", partial(self._leave, "checklist", "preview"))
        buttons = row(letterhead, listed), row(*writes[:2]), row(button("Close", self.reject), writes[2])
        side = widget_with_layout(
            column(heading("Sections"), self.sections, self.state, self.reservations, *buttons, spacing=7)
        )
        side.setFixedWidth(SIDEBAR_WIDTH)
        self.setLayout(row(self.sheets, side, margins=(0, 10, 12, 10), spacing=12))
        self.resize(min(parent.width() - 40, MAX_PAGE_WIDTH + SIDEBAR_WIDTH + 80), parent.height() - 20)
        self.sections.itemChanged.connect(self._ticked)
        session.error_reported.connect(self._failed)

    def run(self) -> None:
        """Show the dialog, and then save the choice of sections in the case, for every format of the report."""
        self._write()
        self.exec()
        for key in ("preview", "preview page"):
            self._session.jobs.forget(key)
        self._session.error_reported.disconnect(self._failed)
        self.deleteLater()
        if self._session.can_edit():
            self._session.edit(edits.set_details, left_out=sorted(self._left_out))
        for action in self._then:
            self._run(action)

    def _leave(self, *actions: str) -> None:
        self._then = list(actions)
        self.accept()

    def _failed(self, cause: str) -> None:
        if cause:
            self.state.setText(cause)

    def _write(self) -> None:
        session, known, left_out = self._session, self._report, set(self._left_out)
        case, model = session.case, session.model.sha256 if session.model else None
        self.state.setText("Preparing the pages…")
        items = checklist(session.contents, results_due=session.needs_examining)
        topics = ", ".join(each.topic.lower() for each in items if each.problems)
        self.reservations.say(topics and f"Before you issue the report, check these topics on the checklist: {topics}.")

        def write(task: Task) -> tuple[Report, bytes, int]:
            report = known or Report.of(case, task.checkpoint, model)
            pdf = report.pdf(task.checkpoint, left_out)
            return report, pdf, count_pages(pdf)

        session.jobs.look("preview", write, lambda found: self._show(*found))

    def _show(self, report: Report, pdf: bytes, count: int) -> None:
        self._report = report
        self.sheets.show_pdf(pdf, count)
        last = issuing.last_issued(self._session.contents)
        issued = f" Report {last.number} has already been issued." if last else ""
        self.state.setText(f"The report has {counted(count, 'page')}.{issued}")
        if not self.sections.count():
            for section in report.written:
                item = QListWidgetItem("Annex: " * (section in ANNEX_SECTIONS) + section.title)
                item.setData(KEY, section.key)
                item.setCheckState(Qt.CheckState.Unchecked if section.key in self._left_out else TICKED)
                if not section.optional:
                    item.setFlags(Qt.ItemFlag.NoItemFlags)
                    item.setToolTip("This section is part of every report.")
                self.sections.addItem(item)

    def _ticked(self, item: QListWidgetItem) -> None:
        self._left_out -= {item.data(KEY)}
        self._left_out |= set() if item.checkState() == TICKED else {item.data(KEY)}
        self._write()
