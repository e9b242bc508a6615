"""The Series workspace, with the similarity matrix, the groups, and the examiner's decisions about them."""

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from examiner_app.case.findings import series
from examiner_app.case.findings.series import SeriesGroup
from examiner_app.text import counted
from examiner_app.ui import theme
from examiner_app.ui.page import colours
from examiner_app.ui.page.legend import Swatch, colour_key
from examiner_app.ui.painting import ModelIndex, draw_elided_text, draw_row_background
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.panels.matrix import PROPOSED_COLOUR, SIMILARITY_GRADIENT, SimilarityMatrix
from examiner_app.ui.panels.rows import KEY_ROLE, ListRow, RowList
from examiner_app.ui.panels.warnings import WarningsBox
from examiner_app.ui.session import Session
from examiner_app.ui.thumbnails import Thumbnails
from examiner_app.ui.widgets import (
    STRETCH,
    Banner,
    button,
    column,
    heading,
    horizontal_rule,
    label,
    make_panel,
    plain_tooltip,
    row,
    set_up_list,
    widget_with_layout,
)

TILE_SIZE = QSize(190, 142)
STATUS_LABELS = {"proposed": "Proposed", "confirmed": "Confirmed", "split": "Split by you", "merged": "Merged by you"}


class _TileDelegate(QStyledItemDelegate):
    def __init__(self, view: QListWidget, thumbnails: Thumbnails) -> None:
        super().__init__(view)
        self._thumbnails = thumbnails

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return TILE_SIZE

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        painter.save()
        draw_row_background(painter, option)
        area = option.rect.adjusted(11, 7, -11, -26)
        self._thumbnails.draw(painter, index.data(KEY_ROLE), QRectF(area))
        draw_elided_text(painter, area.adjusted(0, area.height() + 2, 0, 22), index.data(), theme.current().text, 0.9)
        painter.restore()


class SeriesPanel(SessionPanel):
    """Shows which questioned documents appear to share a writer, and lets the examiner confirm or change that."""

    compare = Signal(str, str)
    """Sent with the ids of two documents to show side by side, or with the same id twice to show one."""

    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__(session)
        self.groups: list[SeriesGroup] = []
        self.matrix, self.list, self.warnings = (
            SimilarityMatrix(session.name),
            RowList(thumbnails, "Groups"),
            WarningsBox(),
        )
        self.members = QListWidget()
        set_up_list(self.members, "Documents of the chosen groups", _TileDelegate(self.members, thumbnails))
        self.members.setFlow(QListWidget.Flow.LeftToRight)
        self.members.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.members.setFixedHeight(TILE_SIZE.height() + 14)
        self.link = button("Link the Series", lambda: session.examine(series=True), primary=True)
        self.banner = Banner("note", "", self.link)
        self.confirm = button(
            "Confirm",
            lambda: session.edit(series.confirm_groups, self.chosen),
            tip="Confirm that these documents are by one writer, or that this document belongs to no group",
        )
        self.merge = button(
            "Merge",
            lambda: session.edit(series.merge_groups, self.chosen),
            tip="Combine the selected groups into one. Use Ctrl+click to select several",
        )
        self.withdraw = button(
            "Withdraw",
            lambda: session.edit(series.release_groups, self.chosen),
            tip="Withdraw your decision, and show the group that the program proposed",
        )
        self.split = button(
            "Split Off",
            lambda: session.edit(series.split_group, self.chosen[0], self._picked),
            tip="Separate the selected documents from the rest of their group",
        )
        self.both = button("Side by Side", lambda: self.compare.emit(*self._picked))
        self._count, self._low, self._high = heading("Groups"), label(role="muted"), label(role="muted")
        self._lay_out()
        self.list.itemSelectionChanged.connect(self._show_members)
        self.members.itemSelectionChanged.connect(self._enable)
        self.members.itemActivated.connect(lambda item: self.compare.emit(item.data(KEY_ROLE), item.data(KEY_ROLE)))
        self.matrix.pair_clicked.connect(self._show_pair)
        thumbnails.arrived.connect(self.members.viewport().update)

    def _lay_out(self) -> None:
        keys = colour_key(PROPOSED_COLOUR, "Proposed"), colour_key(colours.KEEP, "Decided by you")
        legend = row(self._low, Swatch(SIMILARITY_GRADIENT, 84), self._high, STRETCH, *keys, margins=(12, 7, 12, 7))
        decisions = row(self.confirm, self.merge, self.withdraw, margins=(8, 6, 8, 6), spacing=4)
        self.groups_panel = widget_with_layout(
            column(
                row(self._count, margins=(12, 11, 12, 5)),
                self.list,
                decisions,
                column(self.warnings, margins=(8, 0, 8, 6)),
            )
        )
        """The list of groups, which the window shows in place of the candidates."""
        head = row(heading("Documents"), STRETCH, self.both, self.split, margins=(12, 5, 8, 2), spacing=4)
        make_panel(
            self, column(self.banner, self.matrix, legend, horizontal_rule(), head, self.members, grow=self.matrix)
        )

    @property
    def chosen(self) -> list[SeriesGroup]:
        """The groups that are selected in the list."""
        keys = set(self.list.selected)
        return [each for each in self.groups if each.documents[0] in keys]

    @property
    def _picked(self) -> list[str]:
        return [each.data(KEY_ROLE) for each in self.members.selectedItems()]

    def refresh(self) -> None:
        """Show the questioned documents grouped by probable writer, or say why the groups cannot be shown."""
        session, contents = self.session, self.session.contents
        hidden, result = not session.visible.fully_revealed, contents.series
        stale, advice = session.out_of_date(result) if result else "", ""
        if hidden:
            advice = (
                "In blind mode, the scores are hidden until you have recorded your view of every questioned document."
            )
        elif len(contents.questioned) < 2:
            advice = "Add two or more questioned documents to find those that are probably by the same writer."
        elif result is None:
            advice = (
                "Press Link the Series to compare the questioned documents with one another, and to find those "
                "that are probably by the same writer."
            )
        elif stale:
            advice = (
                f"This result is out of date. {stale} Your decisions about the groups are kept when the documents "
                "are compared again."
            )
        self.banner.say(advice)
        self.link.setVisible(not hidden and len(contents.questioned) > 1)
        self.link.setEnabled(session.can_edit() and not session.jobs.busy)
        self.warnings.show_warnings(contents, result)
        if self.inputs_changed(
            (id(result), contents.decisions, [(each.id, session.name(each.id)) for each in contents.questioned])
        ):
            self.groups = series.groups(contents) if result else []
            self.matrix.show_series(result, self.groups)
            self._low.setText(f"Score {self.matrix.range[0]:z.2f}" if result else "Less similar")
            self._high.setText(f"{self.matrix.range[1]:z.2f}" if result else "More similar")
            alone = sum(len(each.documents) == 1 for each in self.groups)
            self._count.setText(f"{counted(len(self.groups) - alone, 'group')}  ·  {alone} ungrouped".upper())
            self.list.set_rows([self._row(each) for each in self.groups])
            if not self.list.selected and self.groups:
                self.list.select(self.groups[0].documents[0])
            self._show_members()

    def _row(self, group: SeriesGroup) -> ListRow:
        first, alone = group.documents[0], len(group.documents) == 1
        title = (
            f"{group.number}. {self.session.name(first)}" if alone else f"Group {group.number} ({len(group.documents)})"
        )
        detail = STATUS_LABELS[group.status]
        if group.near:
            detail = f"May belong with group {', '.join(map(str, group.near))}"
        elif alone and group.status == "proposed":
            detail = "Not in any group"
        tone = "caution" if group.near else "muted" if group.status == "proposed" else "accent"
        return ListRow(first, title, detail, tone, group.documents[:3])

    def _show_members(self) -> None:
        self.members.clear()
        for key in (each for group in self.chosen for each in group.documents):
            item = QListWidgetItem(self.session.name(key), self.members)
            item.setData(KEY_ROLE, key)
            item.setToolTip(plain_tooltip(f"{item.text()}\nDouble-click to open it."))
        self.matrix.lit = {each.number for each in self.chosen}
        self.matrix.update()
        self._enable()

    def _show_pair(self, first: str, second: str) -> None:
        """Select two documents and their groups, so that they can be compared, merged or split."""
        self.list.select(None)
        for group in self.groups:
            if {first, second} & set(group.documents):
                self.list.items[group.documents[0]].setSelected(True)
                self.list.scrollToItem(self.list.items[group.documents[0]])
        for item in self.members.findItems("", Qt.MatchFlag.MatchContains):
            item.setSelected(item.data(KEY_ROLE) in (first, second))

    def _enable(self) -> None:
        chosen, picked, editable = self.chosen, len(self._picked), self.session.can_edit()
        self.confirm.setEnabled(editable and any(each.status != "confirmed" for each in chosen))
        self.merge.setEnabled(editable and len(chosen) > 1)
        self.withdraw.setEnabled(editable and any(each.status != "proposed" for each in chosen))
        self.split.setEnabled(editable and len(chosen) == 1 and 0 < picked < len(chosen[0].documents))
        self.both.setEnabled(picked == 2)
