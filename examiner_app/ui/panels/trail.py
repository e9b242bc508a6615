"""The audit trail, newest first."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import QTableView

from examiner_app.case import blind
from examiner_app.case.alterations import in_words
from examiner_app.case.audit import Entry
from examiner_app.case.verify import Verdict, verify_and_record
from examiner_app.text import counted
from examiner_app.ui.panel import Panel
from examiner_app.ui.panels.messages import BLIND_ALTERATION
from examiner_app.ui.panels.rows import Index
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import Banner, button, column, label, named, on_panel, plain_tip, row

COLUMNS = {"No.": 50, "Time (UTC)": 160, "Who": 150, "Action": 200, "Detail": 200}
SHOWN_PROBLEMS = 8
_ROOT = QModelIndex()


class _Entries(QAbstractTableModel):
    entries: tuple[Entry, ...] = ()

    def show(self, entries: list[Entry]) -> None:
        if len(entries) != len(self.entries) or entries[-1:] != list(self.entries[:1]):
            self.beginResetModel()
            self.entries = tuple(reversed(entries))
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.entries)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return list(COLUMNS)[section] if role == 0 and orientation == Qt.Orientation.Horizontal else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        entry = self.entries[index.row()]
        text = (str(entry.number), entry.time[:19].replace("T", " "), entry.actor, entry.action, entry.summary)[
            index.column()
        ]
        return text if role == Qt.ItemDataRole.DisplayRole else plain_tip(text[:2000])


class Trail(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.entries, table = _Entries(self), named(QTableView(showGrid=False, wordWrap=False), "Audit trail")
        table.setModel(self.entries)
        table.setFrameShape(QTableView.Shape.NoFrame)
        table.setAlternatingRowColors(True)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.verticalHeader().hide()
        table.horizontalHeader().setStretchLastSection(True)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for number, width in enumerate(COLUMNS.values()):
            table.setColumnWidth(number, width)
        self._about, self.intact, self.altered = label(role="muted", wrap=True), Banner("note"), Banner("danger")
        head = row(self._about, button("Verify the Case", self.verify), margins=(12, 8, 12, 8))
        head.setStretch(0, 1)
        self.setLayout(column(head, self.intact, self.altered, table))
        on_panel(self)
        session.opened.connect(self._clear_verdict)
        self._clear_verdict()

    def _clear_verdict(self) -> None:
        self.intact.say("")
        self.altered.say("")

    def refresh(self) -> None:
        case, hidden = self.session.case, bool(blind.awaiting_view(self.session.contents))
        about = "Who did what, and when. Entries are only ever added: undo adds one too."
        self._about.setText(
            "The trail names writers and opinions, so it is hidden while the case is blind." if hidden else about
        )
        if hidden:
            self.entries.show([])
        self.session.jobs.look("trail", lambda task: [] if hidden else case.trail(), self.entries.show)

    def verify(self) -> None:
        case = self.session.case
        self._clear_verdict()
        self.session.jobs.work("Verifying", lambda task: verify_and_record(case, task.checkpoint), self._say)

    def _say(self, verdict: Verdict) -> None:
        session = self.session
        problems = [in_words(each, session.contents, session.name) for each in verdict.problems[:SHOWN_PROBLEMS]]
        if problems and session.concealed:
            problems = [BLIND_ALTERATION]
        elif len(verdict.problems) > SHOWN_PROBLEMS:
            problems.append(f"And {len(verdict.problems) - SHOWN_PROBLEMS} more.")
        if problems:
            self.altered.say("\n".join(["This case has been altered outside Examiner.", *problems]))
        else:
            checked = f"{counted(verdict.originals, 'original')} and the trail up to entry {verdict.entries}"
            self.intact.say(f"Intact: {checked}. That entry's hash is {verdict.head}")
