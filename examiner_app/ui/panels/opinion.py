"""The examiner's own opinion, kept apart from what the program says and saved as it is typed."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QComboBox, QPlainTextEdit

from examiner_app.case import edits
from examiner_app.case.contents import MOVED_ON
from examiner_app.case.records import SERIES
from examiner_app.ui.panel import Panel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import Banner, button, column, heading, label, named, on_panel

PAUSE_MS = 2000
LONGEST_UNSAVED_MS = 20_000
CONCLUSIONS = (
    "",
    "Inconclusive",
    "The findings support the same writer",
    "The findings support different writers",
    "No opinion: too little comparable writing",
)


class OpinionPanel(Panel):
    def __init__(self, session: Session, *, on_series: bool = False) -> None:
        super().__init__(session)
        self._on_series = on_series
        self._subject: str | None = None
        self._about, self.state = label(wrap=True, bold=True), label(role="muted", wrap=True, size=0.85)
        self._view = Banner("note", rounded=True)
        self.reaffirm = button("It Still Stands", self._reaffirm)
        self.moved_on = Banner("caution", "", self.reaffirm, rounded=True)
        self.conclusion = named(QComboBox(editable=True), "Conclusion")
        self.conclusion.addItems(CONCLUSIONS)
        self.conclusion.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.conclusion.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.conclusion.setCompleter(None)  # type: ignore[arg-type]
        self.reasons = QPlainTextEdit(
            placeholderText="What you observed, and why it leads you there.", tabChangesFocus=True
        )
        self.reasons.setAccessibleName("Reasons")
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._overdue = QTimer(self, singleShot=True, interval=LONGEST_UNSAVED_MS)
        self._unsaved = self._filling = False
        parts = (
            self._about,
            self._view,
            self.moved_on,
            heading("Conclusion"),
            self.conclusion,
            heading("Reasons"),
            self.reasons,
            self.state,
        )
        self.setLayout(column(*parts, margins=(12, 12, 12, 8), spacing=7))
        on_panel(self)
        for signal in (self._pause.timeout, self._overdue.timeout, session.leaving):
            signal.connect(self.save)
        self.conclusion.currentTextChanged.connect(self._typed)
        self.reasons.textChanged.connect(self._typed)
        session.opened.connect(self._forget)

    def _forget(self) -> None:
        self._unsaved = False
        self.refresh()

    def _typed(self) -> None:
        if not self._filling:
            self._unsaved = True
            self.state.setText("Not saved yet…")
            self._pause.start()
            if not self._overdue.isActive():
                self._overdue.start()

    @property
    def unsaved(self) -> bool:
        return self._unsaved

    def save(self) -> None:
        """Text that cannot be saved stays in its fields, and is tried again."""
        self._pause.stop()
        self._overdue.stop()
        if self._unsaved and self._subject:
            typed = self.conclusion.currentText(), self.reasons.toPlainText()
            change = edits.write_opinion(self.session.case.contents, self._subject, *typed)
            self._unsaved = not self.session.commit(change)
            self.refresh()

    def _reaffirm(self) -> None:
        self._unsaved = True
        self.save()

    def hideEvent(self, event: QHideEvent) -> None:
        self.save()

    def refresh(self) -> None:
        if self._unsaved:
            return
        session, contents = self.session, self.session.contents
        self._subject = SERIES if self._on_series else session.questioned
        opinion, view = contents.own_opinion(self._subject or ""), contents.views.get(self._subject or "")
        about = "the series" if self._on_series else session.name(self._subject) if self._subject else ""
        self._about.setText(f"Your opinion on {about}" if about else "Add a questioned document first.")
        chose = (
            f"{session.name(view.writer)} (shown as {view.alias})" if view and view.writer else "none of the writers"
        )
        self._view.say(f"Your blind view: {chose}. {view.text}" if view else "")
        self.moved_on.say(MOVED_ON if opinion and session.case.contents.has_moved_on(opinion) else "")
        self.reaffirm.setEnabled(session.can_edit())
        self._filling = True
        conclusion, reasons = (opinion.conclusion, opinion.reasons) if opinion else ("", "")
        if self.conclusion.currentText() != conclusion:
            self.conclusion.setCurrentText(conclusion)
        if self.is_new(self._subject) or self.reasons.toPlainText() != reasons:
            self.reasons.setPlainText(reasons)
        self._filling = False
        self.conclusion.setEnabled(bool(about) and session.can_edit())
        self.reasons.setReadOnly(not (about and session.can_edit()))
        saved = f"Saved {opinion.time[:16].replace('T', ' ')} UTC. " if opinion else ""
        others = [each.examiner for each in contents.opinions_on(self._subject or "") if each is not opinion]
        saved += f"The case also holds an opinion by {', '.join(filter(None, others))}. " if any(others) else ""
        self.state.setText(f"{saved}The report prints this apart from the program's output.")
