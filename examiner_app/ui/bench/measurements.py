"""The Measurements workspace, which compares the questioned document with each writer's mean and range."""

from collections.abc import Sequence
from itertools import count

from PySide6.QtCore import QLineF, QRect, QRectF, QSize, Signal
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from examiner_app.case.figures.measure_table import (
    AUTOMATIC_QUANTITIES,
    DEGREES,
    HABIT_DEFINITIONS,
    RANGE_CAUTION,
    MeasurementRange,
    MeasurementTable,
    Quantity,
    automatic_measurements,
    manual_measurements,
)
from examiner_app.case.records.contents import is_collection_id
from examiner_app.text import counted
from examiner_app.ui import theme
from examiner_app.ui.page import colours
from examiner_app.ui.painting import ModelIndex, draw_elided_text, set_style
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.panels.rows import KEY_ROLE
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    button,
    column,
    horizontal_rule,
    label,
    make_panel,
    plain_tooltip,
    row,
    set_up_list,
)
from examiner_app.workflow.task import Task

NAME_WIDTH, COLUMN_WIDTH = 190, 112
MAX_WRITERS = 40
"""If there are more candidates, only this many from the top of the list are measured, and the selected one."""
MIN_AXIS_DEGREES, MIN_AXIS_FRACTION = 30.0, 0.6
"""The minimum span of an axis: in degrees for an angle, and otherwise as a fraction of the mean.

This is about the variation among a few writers. A narrower axis would make a trivial difference look large.
"""
USAGE_HINT = (
    "The pink line is the value measured in the questioned document, and each bar is a known writer's range. A "
    "range is written in amber if the questioned value lies outside it. Double-click a document's cell to see "
    "where it was measured."
)
NO_SCALE_HINT = (
    "Lengths are missing for pages that have no scale. Set their resolution under Edit › Details of Several Exhibits."
)


class _RangeDelegate(QStyledItemDelegate):
    """Paints a cell as a mean, its range, and a bar for that range on an axis that the whole column shares."""

    def __init__(self, table: QTreeWidget) -> None:
        super().__init__(table)
        self.axes: dict[Quantity, tuple[float, float]] = {}
        self.questioned: dict[Quantity, MeasurementRange | None] = {}
        self.spreads: dict[tuple[str, int], MeasurementRange] = {}

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(COLUMN_WIDTH, option.fontMetrics.height() * (1 if index.parent().isValid() else 2) + 16)

    def initStyleOption(self, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        super().initStyleOption(option, index)
        if index.column():
            option.text = ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        super().paint(painter, option, index)
        shades, area, line = theme.current(), option.rect.adjusted(8, 3, -12, -3), option.fontMetrics.height()
        painter.save()
        if not index.parent().isValid():
            painter.fillRect(QRect(option.rect.topLeft(), QSize(option.rect.width(), 1)), QColor(shades.border))
        if spread := self.spreads.get((index.sibling(index.row(), 0).data(KEY_ROLE), index.column())):
            own, first = self.questioned.get(spread.quantity), QRect(area.topLeft(), QSize(area.width(), line))
            outside = spread.holds(own) is False
            draw_elided_text(painter, first, spread.quantity.text(spread.mean), shades.text, bold=spread == own)
            if not index.parent().isValid():
                colour = shades.caution if outside else shades.muted
                draw_elided_text(painter, first.translated(0, line - 1), spread.range_text, colour, 0.88)
            self._bar(painter, QRectF(area.left(), area.bottom() - 4, area.width(), 4), spread, own)
        elif index.column():
            draw_elided_text(painter, area, "–", shades.faint)
        painter.restore()

    def _bar(self, painter: QPainter, area: QRectF, spread: MeasurementRange, own: MeasurementRange | None) -> None:
        low, high = self.axes[spread.quantity]

        def at(value: float) -> float:
            return area.left() + area.width() * (value - low) / (high - low)

        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(area.adjusted(0, 1.5, 0, -1.5), QColor(theme.current().border))
        bar = QRectF(at(spread.low) - 2, area.top(), at(spread.high) - at(spread.low) + 4, area.height())
        set_style(painter, fill=colours.CHOSEN if spread == own else theme.current().accent)
        painter.drawRoundedRect(bar, 2, 2)
        if own:
            painter.setPen(QPen(QColor(colours.CHOSEN), 1.5))
            painter.drawLine(QLineF(at(own.mean), area.top() - 2, at(own.mean), area.bottom() + 2))


class MeasurementsWorkspace(SessionPanel):
    """A table with a row for each document and writer, and a column for each measured quantity."""

    opened = Signal(str, object)
    """Emitted with a document's key and the `Quantity` to show on its page, or None to show all."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.measures = MeasurementTable((), {})
        self.table = QTreeWidget()
        self.table.setIndentation(14)
        self.table.setSelectionBehavior(QTreeWidget.SelectionBehavior.SelectItems)
        self.table.setExpandsOnDoubleClick(False)
        self._cells = _RangeDelegate(self.table)
        set_up_list(self.table, "Measurements", self._cells)
        self.table.header().setSectionsMovable(False)
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.table.itemActivated.connect(self._open)
        self.export = button("Export…")
        self.remark = label(USAGE_HINT, "muted", wrap=True, size=0.88)
        head = row(self.remark, self.export, margins=(12, 6, 10, 6), grow=self.remark)
        self.caution = label(RANGE_CAUTION, "muted", wrap=True, size=0.88)
        foot = row(self.caution, margins=(12, 5, 10, 5))
        make_panel(self, column(head, horizontal_rule(), self.table, horizontal_rule(), foot, grow=self.table))
        self.setFocusProxy(self.table)

    def _writers(self) -> dict[str, list[str]]:
        """Return the documents of each writer to measure. In blind mode the order is that of the labels."""
        session, contents = self.session, self.session.contents
        own = [key for key in contents.writers if not is_collection_id(key)]
        order = [
            key
            for rank, key in enumerate(session.visible.writer_order)
            if (rank < MAX_WRITERS and (session.result or session.visible.aliases)) or not is_collection_id(key)
        ]
        listed = [*order[: max(MAX_WRITERS, len(own))], *filter(None, [session.focus.candidate])]
        return session.visible.comparable_documents(listed)

    def refresh(self) -> None:
        """Measure the documents in the background if any of them has changed."""
        session, contents, writers = self.session, self.session.contents, self._writers()
        questioned = [session.questioned] if session.questioned else []
        questioned += [each.id for each in contents.all_questioned if not writers and each.id != session.questioned]
        documents = [*questioned, *(key for theirs in writers.values() for key in theirs)]
        drawn_from = [
            (session.visible.full_name(key), contents.model_output(key), contents.exhibit_of(key).sheets)
            for key in documents
        ]
        if self.inputs_changed((documents, drawn_from, contents.measurements)):
            holdings, counter = session.holdings, count(1)

            def measure(task: Task) -> MeasurementTable:
                def next_document() -> None:
                    task.checkpoint()
                    text = f"Measuring document {next(counter)} of {len(documents)}…"
                    session.jobs.post(lambda: None if task.stop.is_set() else self.remark.setText(text))

                return automatic_measurements(holdings, contents, documents, next_document) | manual_measurements(
                    contents
                )

            self.table.clear()
            session.jobs.look("measurements", measure, lambda measures: self._fill(measures, questioned, writers))

    def _fill(self, measures: MeasurementTable, questioned: list[str], writers: dict[str, list[str]]) -> None:
        session, table, cells = self.session, self.table, self._cells
        self.measures, documents = measures, [*questioned, *(key for theirs in writers.values() for key in theirs)]
        spreads = [measures.spread(documents, each) for each in measures.quantities]
        cells.axes = {each.quantity: _axis(each) for each in spreads if each}
        cells.questioned = {each: measures.spread(questioned[:1], each) for each in measures.quantities}
        cells.spreads = {}
        table.clear()
        table.setColumnCount(1 + len(measures.quantities))
        table.setHeaderLabels(["", *(f"{each.name}\n{_measured_by(each)}" for each in measures.quantities)])
        table.setColumnWidth(0, NAME_WIDTH)
        for number, each in enumerate(measures.quantities, 1):
            table.setColumnWidth(number, COLUMN_WIDTH)
            table.headerItem().setToolTip(
                number, plain_tooltip(HABIT_DEFINITIONS[each.habit] if each.habit else each.name)
            )
        for key in questioned:
            self._add(table.invisibleRootItem(), key, [key], "Questioned")
        for writer, theirs in writers.items():
            item = self._add(table.invisibleRootItem(), writer, theirs, counted(len(theirs), "exemplar"))
            for key in theirs:
                self._add(item, key, [key])
            item.setExpanded(len(writers) == 1 or writer == session.focus.candidate)
        held = [session.contents.documents[key] for key in documents if key in session.contents.documents]
        unscaled = not all(session.contents.page_size(each.id, page).resolution for each in held for page in each.pages)
        self.remark.setText(f"{USAGE_HINT} {NO_SCALE_HINT}" if unscaled else USAGE_HINT)

    def _add(self, parent: QTreeWidgetItem, key: str, documents: Sequence[str], detail: str = "") -> QTreeWidgetItem:
        item = QTreeWidgetItem(parent, ["\u2028".join(filter(None, (self.session.name(key), detail)))])
        item.setData(0, KEY_ROLE, key)
        item.setToolTip(0, plain_tooltip(self.session.name(key)))
        for number, quantity in enumerate(self.measures.quantities, 1):
            if spread := self.measures.spread(documents, quantity):
                self._cells.spreads[key, number] = spread
                outside = spread.holds(self._cells.questioned[quantity]) is False
                parts = quantity.text(spread.mean), spread.range_text, "the questioned value is outside" * outside
                item.setText(number, ", ".join(filter(None, parts)))
                item.setToolTip(number, plain_tooltip(f"{item.text(number)}\n{counted(spread.count, 'value')}"))
        return item

    def _open(self, item: QTreeWidgetItem, column: int) -> None:
        if item.childCount():
            item.setExpanded(not item.isExpanded())
        elif item.data(0, KEY_ROLE) in self.session.contents.documents:
            self.opened.emit(item.data(0, KEY_ROLE), self.measures.quantities[column - 1] if column else None)


def _axis(spread: MeasurementRange) -> tuple[float, float]:
    least = MIN_AXIS_DEGREES if spread.quantity.unit == DEGREES else MIN_AXIS_FRACTION * spread.mean
    middle, span = (spread.low + spread.high) / 2, max(spread.high - spread.low, least, 0.1)
    return middle - span / 2, middle + span / 2


def _measured_by(quantity: Quantity) -> str:
    return "by you" if quantity not in AUTOMATIC_QUANTITIES else "by the program"
