"""The examiner's own worksheet and opinion, kept apart from what the program says and saved as they are typed."""

from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QStackedWidget

from examiner_app.case import opinions
from examiner_app.case.contents import is_borrowed
from examiner_app.case.records import SERIES, Opinion
from examiner_app.case.worksheet import NO_OPINION, grades
from examiner_app.report.named import FIRST_FEW, listed_candidates
from examiner_app.text import counted
from examiner_app.ui.panel import Panel
from examiner_app.ui.panels.worksheet import SteadyChoice, Worksheet
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    Banner,
    Elided,
    button,
    column,
    heading,
    holding,
    label,
    named,
    on_panel,
    row,
    tab_bar,
)

PAUSE_MS = 2000
LONGEST_UNSAVED_MS = 20_000
WHOLE = "The known writing as a whole"


def _paragraph(name: str, hint: str) -> QPlainTextEdit:
    field = named(QPlainTextEdit(placeholderText=hint, tabChangesFocus=True), name)
    field.setMinimumHeight(2 * field.fontMetrics().lineSpacing())
    return field


class OpinionPanel(Panel):
    def __init__(self, session: Session, *, on_series: bool = False) -> None:
        super().__init__(session)
        self._on_series = on_series
        self._subject: str | None = None
        self._writer: str | None = None
        self._followed: object = None
        self._unsaved = self._filling = False
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._overdue = QTimer(self, singleShot=True, interval=LONGEST_UNSAVED_MS)
        self._build()
        for signal in (self._pause.timeout, self._overdue.timeout, session.leaving):
            signal.connect(self.save)
        for signal in (self.reasons.textChanged, self.limitations.textChanged, self.worksheet.edited):
            signal.connect(self._typed)
        self.conclusion.currentTextChanged.connect(self._typed)
        self.conclusion.currentIndexChanged.connect(self._show_start_of_conclusion)
        self.writers.activated.connect(self._choose_writer)
        session.opened.connect(self._forget)

    def _build(self) -> None:
        self._about, self.state = Elided(bold=True), label(role="muted", wrap=True, size=0.85)
        self._view, self.moved_on = Banner("note", rounded=True), Banner("caution", rounded=True)
        self.reaffirm = button("It Still Stands", self._reaffirm)
        self.moved_on.body.addLayout(row(self.reaffirm, margins=(8, 0, 8, 6)))
        self.writers, self.conclusion = SteadyChoice("Compared with"), SteadyChoice("Conclusion")
        self.conclusion.setEditable(True)
        self.conclusion.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.conclusion.setCompleter(None)  # type: ignore[arg-type]
        for each in (self.writers, self.conclusion):
            each.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            each.setMaxVisibleItems(16)
        self._in_full = label(wrap=True, bold=True)
        self.reasons = _paragraph("Reasons", "What you observed, and why it leads you there.")
        self.limitations = _paragraph("Limitations", "What keeps you from saying more. It goes on the first page.")
        self.same_for_rest = button("", self._give_to_the_rest)
        self.same_for_rest.setToolTip(
            "This conclusion, reasons and limitations, for each writer who has no opinion yet"
        )
        self.worksheet, self.steps, sheets = Worksheet(), tab_bar("Worksheet", "Conclusion"), QStackedWidget()
        said = column(self.conclusion, self._in_full, heading("Reasons"), self.reasons, spacing=6, margins=(0, 6, 0, 0))
        said.setStretchFactor(self.reasons, 2)
        for each, stretch in ((heading("Limitations"), 0), (self.limitations, 1), (self.same_for_rest, 0)):
            said.addWidget(each, stretch)
        sheets.addWidget(self.worksheet)
        sheets.addWidget(holding(said))
        self.steps.currentChanged.connect(sheets.setCurrentIndex)
        self.steps.setCurrentIndex(1)
        parts = self._about, self.writers, self._view, self.moved_on, self.steps, sheets, self.state
        self.setLayout(column(*parts, margins=(12, 10, 12, 8), spacing=5))
        on_panel(self)

    def take_focus(self) -> None:
        (self.writers if self.writers.isVisible() else self.steps).setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _forget(self) -> None:
        self._unsaved, self._followed = False, None
        self.refresh()

    def _typed(self) -> None:
        self._spell_out()
        if not self._filling:
            self._unsaved = True
            self.state.setText("Not saved yet…")
            self._pause.start()
            if not self._overdue.isActive():
                self._overdue.start()

    def _spell_out(self) -> None:
        """The field can be narrower than a grade, whose last words may be all that sets it apart from its opposite."""
        text = self.conclusion.currentText()
        self._in_full.setText(text)
        self._in_full.setVisible(self.fontMetrics().horizontalAdvance(text) > self.width() - 64)

    def _show_start_of_conclusion(self) -> None:
        if field := self.conclusion.lineEdit():
            field.setCursorPosition(0)

    @property
    def unsaved(self) -> bool:
        return self._unsaved

    def _wording(self) -> dict[str, Any]:
        texts = {"reasons": self.reasons, "limitations": self.limitations}
        return {"conclusion": self.conclusion.currentText()} | {key: each.toPlainText() for key, each in texts.items()}

    def save(self) -> None:
        """Text that cannot be saved stays in its fields, and is tried again."""
        self._pause.stop()
        self._overdue.stop()
        if self._unsaved and self._subject:
            typed = self._wording() | {"worksheet": self.worksheet.observations}
            self._unsaved = not self.session.edit(opinions.write, self._subject, [self._writer], **typed)
            self.refresh()

    def _reaffirm(self) -> None:
        self.save()
        self.session.edit(opinions.write, self._subject, [self._writer], reaffirm=True)

    def _give_to_the_rest(self) -> None:
        self.save()
        self.session.edit(opinions.write, self._subject, self._without_opinion(), **self._wording())

    def _choose_writer(self) -> None:
        writer = self.writers.currentData()
        self.save()
        if not self._unsaved:
            self._writer, self._followed = writer, (self._subject, writer)
            self.session.look_at(chosen=writer)

    def hideEvent(self, event: QHideEvent) -> None:
        self.save()

    def _own(self) -> dict[str | None, Opinion]:
        return opinions.own_opinions(self.session.case.contents, self._subject or "")

    def _without_opinion(self) -> list[str]:
        own = self._own()
        return [key for key in self.session.case.contents.writers if key not in own and key != self._writer]

    def _offered(self) -> list[str]:
        """The case's own writers, and those of a collection who are in play. Blind, their order must say nothing."""
        session = self.session
        ranked = [] if session.concealed or not session.result else listed_candidates(session.result)
        signed = None if session.concealed else session.contents.signature_results.get(self._subject or "")
        in_play = {self._writer, *self._own(), *(each.writer for _, each in ranked)}
        in_play.update(each.writer for each in (signed.candidates[:FIRST_FEW] if signed else ()))
        offered = [key for key in session.aliases or session.contents.writers if key in in_play or not is_borrowed(key)]
        return [] if self._on_series else offered + [key for key in self._own() if key and key not in offered]

    def _follow(self) -> None:
        """The candidate whom the examiner chose, or the only writer. The program's lead is not put forward."""
        session, writers = self.session, self.session.contents.writers
        self._subject = SERIES if self._on_series else session.questioned
        followed = self._subject, None if self._on_series else session.focus.chosen
        if followed != self._followed or (self._writer not in writers and self._writer not in (None, *self._own())):
            only = len(writers) == 1 and not self._on_series and None not in self._own()
            self._followed, self._writer = followed, followed[1] or (next(iter(writers)) if only else None)

    def refresh(self) -> None:
        if self._unsaved:
            return
        self._follow()
        session, own = self.session, self._own()
        opinion, view = own.get(self._writer), session.contents.views.get(self._subject or "")
        about = "the series" if self._on_series else session.name(self._subject) if self._subject else ""
        self._about.show_text(f"Your opinion on {about}" if about else "Add a questioned document first.")
        chose = (
            f"{session.name(view.writer)} (shown as {view.alias})" if view and view.writer else "none of the writers"
        )
        self._view.say(f"Your blind view: {chose}. {view.text}" if view else "")
        self.moved_on.say(
            opinions.MOVED_ON if opinion and opinions.has_moved_on(session.case.contents, opinion) else ""
        )
        editable = bool(about) and session.can_edit()
        self.reaffirm.setEnabled(editable)
        self._list_writers(own)
        self._fill(opinion or Opinion(subject=""), editable)
        rest = self._without_opinion() if editable and self._writer and opinion and self._may_share(opinion) else []
        self.same_for_rest.setText(f"The Same for {counted(len(rest), 'Other Writer')}")
        self.same_for_rest.setVisible(bool(rest))
        saved = f"Saved {opinion.time[:16].replace('T', ' ')} UTC. " if opinion else ""
        on_it = (
            e for e in session.contents.opinions.values() if (e.subject, e.writer) == (self._subject, self._writer)
        )
        others = ", ".join(dict.fromkeys(each.examiner for each in on_it if each is not opinion and each.examiner))
        saved += f"There is also an opinion by {others}." if others else ""
        usual = "The report prints this apart from the program's findings."
        self.state.setText(
            saved or ("For a graded opinion, choose a writer above." if self._is_about_nobody else usual)
        )

    def _may_share(self, opinion: Opinion) -> bool:
        """One click must not name everyone as the writer."""
        scale = grades(self.session.contents.details)
        return opinion.conclusion in (*scale[len(scale) // 2 :], NO_OPINION)

    def _list_writers(self, own: dict[str | None, Opinion]) -> None:
        contents, entries = self.session.case.contents, []
        for key in (None, *self._offered()):
            name, opinion = self.session.name(key) if key else WHOLE, own.get(key)
            if opinion:
                changed = opinions.has_moved_on(contents, opinion)
                name += " – evidence changed" if changed else " ✓" if opinion.conclusion else " – begun"
            entries.append((name, key))
        if entries != [(self.writers.itemText(row), self.writers.itemData(row)) for row in range(self.writers.count())]:
            self.writers.clear()
            for entry in entries:
                self.writers.addItem(*entry)
        self.writers.setCurrentIndex([key for _, key in entries].index(self._writer))
        self.writers.setVisible(len(entries) > 1 and self._subject is not None)

    @property
    def _is_about_nobody(self) -> bool:
        """Among several writers, a grade says nothing until one is named."""
        return self._writer is None and not self._on_series and len(self.session.contents.writers) > 1

    def _fill(self, opinion: Opinion, editable: bool) -> None:
        self._filling = True
        scale = ["", *(() if self._is_about_nobody else grades(self.session.contents.details)), NO_OPINION]
        if scale != [self.conclusion.itemText(row) for row in range(self.conclusion.count())]:
            self.conclusion.clear()
            self.conclusion.addItems(scale)
            self.conclusion.view().setMinimumWidth(self.conclusion.view().sizeHintForColumn(0) + 24)
        another = self.is_new((self._subject, self._writer))
        if another or self.conclusion.currentText() != opinion.conclusion:
            self.conclusion.setCurrentIndex(max(self.conclusion.findText(opinion.conclusion), 0))
            self.conclusion.setCurrentText(opinion.conclusion)
            self._show_start_of_conclusion()
        for field, text in ((self.reasons, opinion.reasons), (self.limitations, opinion.limitations)):
            field.setReadOnly(not editable)
            if another or field.toPlainText() != text:
                field.setPlainText(text)
        self.conclusion.setEnabled(editable)
        self.worksheet.show_observations(opinion.worksheet, editable=editable)
        self._spell_out()
        self._filling = False
