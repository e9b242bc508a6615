"""The side panel of the Inspect workspace: the findings, the examiner's decisions, and the facts of the file."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget

from examiner_app.actions import inspecting
from examiner_app.case.edits.finding_decisions import ListedFinding, listed_findings, with_names
from examiner_app.case.inspections import DocumentInspection, inspect_case, inspection_inputs
from examiner_app.inspection.wording import NOTHING_FOUND
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    STRETCH,
    button,
    column,
    heading,
    label,
    make_panel,
    replace_texts,
    row,
    scrolling,
    with_accessible_name,
)

LIST_HEIGHT = 130


class FindingsPanel(SessionPanel):
    """Lists the findings in the selected questioned document, and lets the examiner accept or dismiss each."""

    chosen = Signal()
    """Sent when another finding is selected, or an inspection has finished."""

    def __init__(self, session: Session, attempt: Callable[..., object], write_opinion: Callable[[], object]) -> None:
        """`attempt` calls a function with the actions' context. `write_opinion` opens the opinion about alteration."""
        super().__init__(session)
        self._inspections: Mapping[str, DocumentInspection] | None = None
        self._inspected: object = None
        self.list = with_accessible_name(QListWidget(), "Findings")
        self.list.setFixedHeight(LIST_HEIGHT)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.state, self.message = label(wrap=True, bold=True), label(wrap=True)
        self.facts, self._facts_heading = label(role="muted", wrap=True, size=0.9), heading("The file")
        self.accept = button("Accept…", lambda: attempt(inspecting.judge, self.current, True), primary=True)
        self.dismiss = button("Dismiss…", lambda: attempt(inspecting.judge, self.current, False))
        self.opinion = button("Opinion on Alteration", write_opinion)
        parts = self.state, self.list, self.message, row(self.accept, self.dismiss), self.opinion, self._facts_heading
        make_panel(self, scrolling(column(*parts, self.facts, STRETCH, spacing=8), margins=(12, 10, 12, 8)))
        self.list.currentRowChanged.connect(self._select)

    def keep_inspected(self) -> None:
        """Inspect the case in the background if it has changed, once the ranking and other work have finished."""
        session, case = self.session, self.session.case
        if (inputs := (case, inspection_inputs(case.contents))) != self._inspected:
            self._inspections = self._inspected = None
            if not session.jobs.busy:
                self._inspected = inputs
                session.jobs.look(self, lambda task: inspect_case(case, task.checkpoint), self._take)

    def _take(self, inspections: Mapping[str, DocumentInspection]) -> None:
        if self._inspected == (self.session.case, inspection_inputs(self.session.case.contents)):
            self._inspections = inspections
            self.refresh()
            self.chosen.emit()

    @property
    def _inspection(self) -> DocumentInspection | None:
        return (self._inspections or {}).get(self.session.questioned or "")

    @property
    def findings(self) -> list[ListedFinding]:
        """The findings of the selected document."""
        key = self.session.questioned
        return listed_findings(self.session.contents, key, self._inspection) if key else []

    @property
    def current(self) -> ListedFinding | None:
        """The selected finding, if there are any."""
        found = self.findings
        return found[min(max(self.list.currentRow(), 0), len(found) - 1)] if found else None

    def _select(self) -> None:
        self._show_current()
        self.chosen.emit()

    def _show_current(self) -> None:
        current = self.current
        said = [current.message(self.session.visible.full_name)] if current and current.place.finding else []
        said += (
            [f"Your note: {current.decision.note}"] if current and current.decision and current.decision.note else []
        )
        self.message.setText("\n\n".join(said))
        for each in (self.list, self.message, self.accept, self.dismiss):
            each.setVisible(current is not None)
        for each in (self.accept, self.dismiss):
            each.setEnabled(self.session.can_edit())

    def refresh(self) -> None:
        """Show the findings and the facts of the selected document."""
        self.keep_inspected()
        session, key, found, inspection = self.session, self.session.questioned, self.findings, self._inspection
        place = self.list.currentRow() if not self.inputs_changed(key) else 0
        self.list.blockSignals(True)
        replace_texts(self.list, [f"{each.title} – {each.status.lower()}" for each in found])
        self.list.setCurrentRow(min(max(place, 0), len(found) - 1))
        self.list.blockSignals(False)
        if key is None:
            self.state.setText("Add a questioned document to inspect it.")
        elif inspection is None:
            self.state.setText("Inspecting…")
        else:
            self.state.setText("Look at each finding, and accept or dismiss it." if found else NOTHING_FOUND)
        lines = [f"{name}: {value}" for name, value in inspection.facts] if inspection else []
        lines += [with_names(note, session.visible.full_name) for note in inspection.notes] if inspection else []
        self.facts.setText(
            session.visible.unless_concealed("\n".join(lines), "The file's properties are hidden in blind mode.")
        )
        self._facts_heading.setVisible(inspection is not None)
        self.opinion.setVisible(key is not None)
        self._show_current()
