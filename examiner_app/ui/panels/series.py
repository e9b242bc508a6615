"""A series of questioned documents: its similarity matrix, its groups, and the examiner's decisions on them."""

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from examiner_app.case import blind, series
from examiner_app.case.series import Group
from examiner_app.text import counted
from examiner_app.ui import theme
from examiner_app.ui.page import colours
from examiner_app.ui.page.legend import Swatch, colour_key
from examiner_app.ui.panel import Panel
from examiner_app.ui.panels.matrix import PROPOSED, SHADES, Matrix
from examiner_app.ui.panels.rows import KEY, Index, Row, RowList, draw_ground, elided
from examiner_app.ui.panels.warnings import Warnings
from examiner_app.ui.session import Session
from examiner_app.ui.thumbnails import Thumbnails
from examiner_app.ui.widgets import (
    STRETCH,
    Banner,
    button,
    column,
    heading,
    holding,
    label,
    named,
    on_panel,
    plain_tip,
    row,
    rule,
)

TILE = QSize(190, 142)
STATES = {"proposed": "Proposed", "confirmed": "Confirmed", "split": "Split by you", "merged": "Merged by you"}


class _Tile(QStyledItemDelegate):
    def __init__(self, view: QListWidget, thumbnails: Thumbnails) -> None:
        super().__init__(view)
        self._thumbnails = thumbnails

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return TILE

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        draw_ground(painter, option)
        area = option.rect.adjusted(11, 7, -11, -26)
        self._thumbnails.draw(painter, index.data(KEY), QRectF(area))
        elided(painter, area.adjusted(0, area.height() + 2, 0, 22), index.data(), theme.current().text, 0.9)
        painter.restore()


class SeriesPanel(Panel):
    compare = Signal(str, str)

    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__(session)
        self.groups: list[Group] = []
        self.matrix, self.list, self.warnings = Matrix(session.name), RowList(thumbnails, "Groups"), Warnings()
        self.members = named(QListWidget(), "Documents of the chosen groups")
        self.members.setFlow(QListWidget.Flow.LeftToRight)
        self.members.setFrameShape(QListWidget.Shape.NoFrame)
        self.members.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.members.setHorizontalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.members.setItemDelegate(_Tile(self.members, thumbnails))
        self.members.setFixedHeight(TILE.height() + 14)
        self.link = button("Link the Series", lambda: session.examine(series=True), primary=True)
        self.banner = Banner("note", "", self.link)
        self.confirm = button("Confirm", lambda: session.edit(series.confirm_groups, self.chosen))
        self.merge = button("Merge", lambda: session.edit(series.merge_groups, self.chosen))
        self.withdraw = button("Withdraw", lambda: session.edit(series.release_groups, self.chosen))
        self.split = button("Split Off", lambda: session.edit(series.split_group, self.chosen[0], self._picked))
        self.both = button("Side by Side", lambda: self.compare.emit(*self._picked))
        self.confirm.setToolTip("These documents are by one hand, or this one stands alone")
        self.merge.setToolTip("Make one group of those chosen with Ctrl-click")
        self.withdraw.setToolTip("Take back your decision, so that the program's proposal shows again")
        self.split.setToolTip("Part the chosen documents from the rest of their group")
        self._count, self._low, self._high = heading("Groups"), label(role="muted"), label(role="muted")
        self._lay_out()
        self.list.itemSelectionChanged.connect(self._show_members)
        self.members.itemSelectionChanged.connect(self._enable)
        self.members.itemActivated.connect(lambda item: self.compare.emit(item.data(KEY), item.data(KEY)))
        self.matrix.pair_clicked.connect(self._show_pair)
        thumbnails.arrived.connect(self.members.viewport().update)

    def _lay_out(self) -> None:
        keys = colour_key(PROPOSED, "Proposed"), colour_key(colours.KEEP, "Yours")
        legend = row(self._low, Swatch(SHADES, 84), self._high, STRETCH, *keys, margins=(12, 7, 12, 7))
        decisions = row(self.confirm, self.merge, self.withdraw, margins=(8, 6, 8, 6), spacing=4)
        self.groups_panel = holding(
            column(
                row(self._count, margins=(12, 11, 12, 5)),
                self.list,
                decisions,
                column(self.warnings, margins=(8, 0, 8, 6)),
            )
        )
        """The window puts this where the candidates otherwise are."""
        head = row(heading("Documents"), STRETCH, self.both, self.split, margins=(12, 5, 8, 2), spacing=4)
        layout = column(self.banner, self.matrix, legend, rule(), head, self.members)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        on_panel(self)

    @property
    def chosen(self) -> list[Group]:
        keys = set(self.list.selected)
        return [each for each in self.groups if each.documents[0] in keys]

    @property
    def _picked(self) -> list[str]:
        return [each.data(KEY) for each in self.members.selectedItems()]

    def refresh(self) -> None:
        session, contents = self.session, self.session.contents
        hidden = bool(blind.awaiting_view(contents))
        result = None if hidden else contents.series
        stale, advice = session.out_of_date(result) if result else "", ""
        if hidden:
            advice = "Scores are hidden in blind mode, until every questioned document has your view."
        elif len(contents.questioned) < 2:
            advice = "Add two or more questioned documents to find those probably by one hand."
        elif result is None:
            advice = "Compare every questioned document with every other, to find those probably by one hand."
        elif stale:
            advice = f"Out of date. {stale} Your decisions stay when it is linked again."
        self.banner.say(advice)
        self.link.setVisible(not hidden and len(contents.questioned) > 1)
        self.link.setEnabled(session.can_edit() and not session.jobs.busy)
        self.warnings.show_for(contents, result)
        if self.is_new(
            (id(result), contents.decisions, [(each.id, session.name(each.id)) for each in contents.questioned])
        ):
            self.groups = series.groups(contents) if result else []
            self.matrix.show_series(result, self.groups)
            self._low.setText(f"Score {self.matrix.range[0]:z.2f}" if result else "less alike")
            self._high.setText(f"{self.matrix.range[1]:z.2f}" if result else "more")
            alone = sum(len(each.documents) == 1 for each in self.groups)
            self._count.setText(f"{counted(len(self.groups) - alone, 'group')}  ·  {alone} alone".upper())
            self.list.set_rows([self._row(each) for each in self.groups])
            if not self.list.selected and self.groups:
                self.list.select(self.groups[0].documents[0])
            self._show_members()

    def _row(self, group: Group) -> Row:
        first, alone = group.documents[0], len(group.documents) == 1
        title = (
            f"{group.number}. {self.session.name(first)}" if alone else f"Group {group.number} ({len(group.documents)})"
        )
        detail = STATES[group.status]
        if group.near:
            detail = f"May belong with {', '.join(map(str, group.near))}"
        elif alone and group.status == "proposed":
            detail = "Stands alone"
        tone = "caution" if group.near else "muted" if group.status == "proposed" else "accent"
        return Row(first, title, detail, tone, group.documents[:3])

    def _show_members(self) -> None:
        self.members.clear()
        for key in (each for group in self.chosen for each in group.documents):
            item = QListWidgetItem(self.session.name(key), self.members)
            item.setData(KEY, key)
            item.setToolTip(plain_tip(f"{item.text()}\nDouble-click to open it."))
        self.matrix.lit = {each.number for each in self.chosen}
        self.matrix.update()
        self._enable()

    def _show_pair(self, first: str, second: str) -> None:
        """Choose the two documents and their groups, ready to compare, merge or split."""
        self.list.select(None)
        for group in self.groups:
            if {first, second} & set(group.documents):
                self.list.items[group.documents[0]].setSelected(True)
                self.list.scrollToItem(self.list.items[group.documents[0]])
        for item in self.members.findItems("", Qt.MatchFlag.MatchContains):
            item.setSelected(item.data(KEY) in (first, second))

    def _enable(self) -> None:
        chosen, picked, editable = self.chosen, len(self._picked), self.session.can_edit()
        self.confirm.setEnabled(editable and any(each.status != "confirmed" for each in chosen))
        self.merge.setEnabled(editable and len(chosen) > 1)
        self.withdraw.setEnabled(editable and any(each.status != "proposed" for each in chosen))
        self.split.setEnabled(editable and len(chosen) == 1 and 0 < picked < len(chosen[0].documents))
        self.both.setEnabled(picked == 2)
