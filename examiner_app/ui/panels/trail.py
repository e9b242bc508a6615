"""The Audit Trail workspace."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import QTableView

from examiner_app.case.store.alterations import describe_alteration
from examiner_app.case.store.audit import AuditEntry
from examiner_app.case.verify import VerificationResult, verify_and_record
from examiner_app.text import counted
from examiner_app.ui.painting import ModelIndex
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.panels.messages import HIDDEN_ALTERATION
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    Banner,
    button,
    column,
    label,
    make_panel,
    plain_tooltip,
    row,
    with_accessible_name,
)

COLUMNS = {"No.": 50, "Time (UTC)": 160, "Who": 150, "Action": 200, "Detail": 200}
MAX_LISTED_PROBLEMS = 8
_ROOT = QModelIndex()


class _TrailModel(QAbstractTableModel):
    entries: tuple[AuditEntry, ...] = ()

    def show(self, entries: list[AuditEntry]) -> None:
        if len(entries) != len(self.entries) or entries[-1:] != list(self.entries[:1]):
            self.beginResetModel()
            self.entries = tuple(reversed(entries))
            self.endResetModel()

    def rowCount(self, parent: ModelIndex = _ROOT) -> int:
        return len(self.entries)

    def columnCount(self, parent: ModelIndex = _ROOT) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return list(COLUMNS)[section] if role == 0 and orientation == Qt.Orientation.Horizontal else None

    def data(self, index: ModelIndex, role: int = 0) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        entry = self.entries[index.row()]
        text = (str(entry.number), entry.time[:19].replace("T", " "), entry.actor, entry.action, entry.summary)[
            index.column()
        ]
        return text if role == Qt.ItemDataRole.DisplayRole else plain_tooltip(text[:2000])


class AuditTrailPanel(SessionPanel):
    """A table of the audit trail with the newest entry first, and the result of verifying the case."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.entries, table = (
            _TrailModel(self),
            with_accessible_name(QTableView(showGrid=False, wordWrap=False), "Audit trail"),
        )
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
        head = row(self._about, button("Verify the Case", self.verify), margins=(12, 8, 12, 8), grow=self._about)
        make_panel(self, column(head, self.intact, self.altered, table))
        session.opened.connect(self._clear_verdict)

    def _clear_verdict(self) -> None:
        self.intact.say("")
        self.altered.say("")

    def refresh(self) -> None:
        """Load the trail in the background, unless blind mode hides it."""
        case, hidden = self.session.case, not self.session.visible.fully_revealed
        about = "The audit trail records who did what, and when. Entries are never removed, and Undo adds a new entry."
        self._about.setText(
            "The audit trail contains names and opinions, so it is hidden in blind mode and during a blind review."
            if hidden
            else about
        )
        if hidden:
            self.entries.show([])
        self.session.jobs.look("trail", lambda task: [] if hidden else case.trail(), self.entries.show)

    def verify(self) -> None:
        """Check the case against its audit trail in the background, and show the result."""
        case = self.session.case
        self._clear_verdict()
        self.session.jobs.work("Verifying the case", lambda task: verify_and_record(case, task.checkpoint), self._say)

    def _say(self, verdict: VerificationResult) -> None:
        visible, more = self.session.visible, len(verdict.problems) - MAX_LISTED_PROBLEMS
        problems = [
            describe_alteration(each, visible.contents, visible.name) for each in verdict.problems[:MAX_LISTED_PROBLEMS]
        ]
        if more > 0:
            problems.append(f"The check of the case file found {counted(more, 'more unrecorded change')}.")
        if problems:
            details = visible.unless_concealed(problems, [HIDDEN_ALTERATION])
            self.altered.say("\n".join(["This case has been altered outside this program.", *details]))
        else:
            checked = f"{counted(verdict.originals, 'original file')} and the audit trail up to entry {verdict.entries}"
            self.intact.say(
                f"The case is intact. The check covered {checked}. The hash of that entry is {verdict.head}"
            )
