"""The examiner's worksheet and opinion. They are kept apart from the program's findings, and saved automatically."""

from enum import Enum, auto
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QSizePolicy

from examiner_app.actions.forms import CheckListField, Form, FormValues
from examiner_app.actions.removing import ask_reason
from examiner_app.actions.visible import HIDDEN_TEXT
from examiner_app.case.edits.removal import withdraw_opinion
from examiner_app.case.errors import CaseError
from examiner_app.case.findings import opinions
from examiner_app.case.findings.series import group_title, groups
from examiner_app.case.findings.worksheet import NO_OPINION, opinion_form
from examiner_app.case.records import ALTERATION, SERIES, Observation, Opinion
from examiner_app.case.records.contents import is_collection_id
from examiner_app.case.records.removals import Manner
from examiner_app.report.named_writers import MAX_NAMED_RANK, listed_candidates
from examiner_app.text import counted
from examiner_app.ui.action_dialogs import ActionDialogs
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.panels.worksheet import NoWheelComboBox, WorksheetForm
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    Banner,
    ElidedLabel,
    button,
    column,
    heading,
    label,
    make_panel,
    replace_texts,
    row,
    scrolling,
    stacked,
    tab_bar,
    timer,
    widget_with_layout,
    with_accessible_name,
)

MIN_FORM_HEIGHT = 230
"""The height in pixels that the worksheet or the conclusion needs. On a smaller screen the panel scrolls."""
SAVE_AFTER_PAUSE_MS = 2000
MAX_UNSAVED_MS = 20_000


def _paragraph(name: str, hint: str) -> QPlainTextEdit:
    field = with_accessible_name(QPlainTextEdit(placeholderText=hint, tabChangesFocus=True), name)
    field.setMinimumHeight(3 * field.fontMetrics().lineSpacing())
    field.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
    return field


class OpinionTopic(Enum):
    """The kind of question that an opinion panel answers: who wrote a document or a series, or whether it was
    altered."""

    WRITER = auto()
    SERIES = auto()
    ALTERATION = auto()


class OpinionPanel(SessionPanel):
    """The form for an opinion on who wrote the selected document, on a series, or on whether a document was altered."""

    def __init__(self, session: Session, topic: OpinionTopic) -> None:
        super().__init__(session)
        self._on_series, self._on_alteration = topic is OpinionTopic.SERIES, topic is OpinionTopic.ALTERATION
        self._subject: str | None = None
        self._party: opinions.Party = None
        self._followed: object = None
        self._listed: list[tuple[str, opinions.Party]] = []
        self._filling = False
        self.unsaved = False
        """Whether the form holds text that is not in the case yet."""
        self._pause, self._overdue = (
            timer(self, SAVE_AFTER_PAUSE_MS, self._save_after_pause),
            timer(self, MAX_UNSAVED_MS, self.save),
        )
        self._build()
        session.leaving.connect(self.save)
        for signal in (self.reasons.textChanged, self.limitations.textChanged, self.worksheet.edited):
            signal.connect(self._typed)
        self.conclusion.currentTextChanged.connect(self._typed)
        self.conclusion.currentIndexChanged.connect(self._show_start_of_conclusion)
        self.parties.activated.connect(self._choose_party)
        session.opened.connect(self._forget)

    def _build(self) -> None:
        self._about, self.state = ElidedLabel(bold=True), label(role="muted", wrap=True, size=0.85)
        self._view, self.moved_on = Banner("note", rounded=True), Banner("caution", rounded=True)
        self.reaffirm = button("Confirm This Opinion", self._reaffirm)
        self.moved_on.body.addLayout(row(self.reaffirm, margins=(8, 0, 8, 6)))
        self.parties, self.conclusion = NoWheelComboBox("Compared with"), NoWheelComboBox("Conclusion")
        self.conclusion.setEditable(True)
        self.conclusion.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.conclusion.setCompleter(None)  # type: ignore[arg-type]
        for each in (self.parties, self.conclusion):
            each.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            each.setMaxVisibleItems(16)
        self._in_full = label(wrap=True, bold=True)
        self.reasons = _paragraph("Reasons", "Describe what you observed, and why it supports your conclusion.")
        self.limitations = _paragraph(
            "Limitations", "Describe what prevents a stronger conclusion. This is printed on the report's first page."
        )
        self.same_for_rest = button(
            "",
            self._apply_to_remaining,
            tip="Record the same conclusion, reasons and limitations for each writer on whom you have no opinion yet",
        )
        self.withdraw = button("Withdraw…", self._withdraw, tip="Take this opinion back, and record the reason")
        self.worksheet, self.steps = WorksheetForm(), tab_bar("Worksheet", "Conclusion")
        said = column(self.conclusion, self._in_full, heading("Reasons"), self.reasons, spacing=6, margins=(0, 6, 0, 0))
        said.setStretchFactor(self.reasons, 2)
        for part, stretch in (
            (heading("Limitations"), 0),
            (self.limitations, 1),
            (self.same_for_rest, 0),
            (self.withdraw, 0),
        ):
            said.addWidget(part, stretch)
        sheets = stacked(self.worksheet, widget_with_layout(said), tabs=self.steps)
        self.steps.setCurrentIndex(1)
        self.others = button(
            "Others…", self._choose_documents, tip="Give an opinion on a set of documents that is not one of the groups"
        )
        whom = row(self.parties, self.others, spacing=4, grow=self.parties)
        sheets.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        sheets.setMinimumHeight(MIN_FORM_HEIGHT)
        parts = column(
            self._about, whom, self._view, self.moved_on, self.steps, sheets, self.state, spacing=5, grow=sheets
        )
        make_panel(self, scrolling(parts, margins=(12, 10, 12, 8)))
        self.others.setVisible(self._on_series)

    def take_focus(self) -> None:
        """Give the keyboard focus to the first control."""
        (self.parties if self.parties.isVisible() else self.steps).setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _forget(self) -> None:
        self.unsaved, self._followed = False, None
        self.refresh()

    def _typed(self) -> None:
        self._show_full_conclusion()
        if not self._filling:
            self.unsaved = True
            self.state.setText("Not saved yet…")
            self._pause.start()
            if not self._overdue.isActive():
                self._overdue.start()

    def _show_full_conclusion(self) -> None:
        """Repeat a conclusion that does not fit its field.

        Its last words may be all that distinguishes it from its opposite.
        """
        text = self.conclusion.currentText()
        self._in_full.setText(text)
        self._in_full.setVisible(self.fontMetrics().horizontalAdvance(text) > self.width() - 64)

    def _show_start_of_conclusion(self) -> None:
        if field := self.conclusion.lineEdit():
            field.setCursorPosition(0)

    def _wording(self) -> dict[str, Any]:
        texts = {
            "conclusion": self.conclusion.currentText(),
            "reasons": self.reasons.toPlainText(),
            "limitations": self.limitations.toPlainText(),
        }
        return {key: text for key, text in texts.items() if text != HIDDEN_TEXT}

    def _observations(self) -> dict[str, Observation]:
        """Return the worksheet to save, with the stored note in place of each hidden one."""
        stored = opinions.own_opinions(self.session.case.contents, self._subject or "").get(self._party)
        return {
            key: each.changed(note=stored.worksheet[key].note) if stored and each.note == HIDDEN_TEXT else each
            for key, each in self.worksheet.observations.items()
        }

    @property
    def _concluded(self) -> Opinion | None:
        """The stored opinion if it has a conclusion, unless it is a reviewer's, which is still a draft."""
        opinion = self._own().get(self._party)
        return opinion if opinion and opinion.conclusion.strip() and not opinion.review else None

    @property
    def _is_cleared(self) -> bool:
        return self._concluded is not None and not self.conclusion.currentText().strip()

    def _save_after_pause(self) -> None:
        if self._is_cleared:
            self.state.setText(
                "No conclusion is entered. Enter one, or click Withdraw to take back your earlier conclusion, which "
                "is kept until then."
            )
        else:
            self.save()

    def _withdraw(self) -> None:
        self.save()
        if opinion := self._concluded:

            def withdraw(reason: str, manner: Manner) -> bool:
                return self.session.commit(withdraw_opinion(self.session.case.contents, opinion.id, reason, manner))

            note = "The conclusion, the reasons and the worksheet are withdrawn together."
            ask_reason(ActionDialogs(self), "Withdraw the opinion", note, withdraw)

    def save(self) -> None:
        """Save what has been typed. Text that cannot be saved stays in the form, and is tried again later."""
        self._pause.stop()
        self._overdue.stop()
        if self.unsaved and self._subject:
            typed = self._wording() | {"worksheet": self._observations()}
            if self._is_cleared:
                del typed["conclusion"]
            self.unsaved = not self.session.edit(opinions.write, self._subject, [self._party], **typed)
            self.refresh()

    def _reaffirm(self) -> None:
        self.save()
        self.session.edit(opinions.write, self._subject, [self._party], reaffirm=True)

    def _apply_to_remaining(self) -> None:
        self.save()
        self.session.edit(opinions.write, self._subject, self._without_opinion(), **self._wording())

    def _choose_party(self, row: int) -> None:
        party = self._listed[row][1]
        self.save()
        if self.unsaved:
            return
        if self._on_series:
            self._party = party
            self.refresh()
        else:
            self._party, self._followed = party, (self._subject, party)
            self.session.look_at(chosen=party)

    def _choose_documents(self) -> None:
        keys = [each.id for each in self.session.contents.questioned]
        field = CheckListField("Documents", list(map(self.session.name, keys)), [])

        def take(values: FormValues) -> None:
            if len(values["documents"]) < 2:
                raise CaseError("Choose two or more documents to compare with one another.")
            self._party = tuple(keys[row] for row in values["documents"])

        self.save()
        if not self.unsaved:
            ActionDialogs(self).show_form(
                Form("Choose the documents for an opinion", {"documents": field}, "Choose"), take
            )
            self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        """Save what has been typed."""
        self.save()

    def _own(self) -> dict[opinions.Party, Opinion]:
        return opinions.own_opinions(self.session.contents, self._subject or "")

    def _without_opinion(self) -> list[str]:
        own = self._own()
        return [key for key in self.session.case.contents.candidate_writers if key not in own and key != self._party]

    def _writers(self) -> dict[opinions.Party, str]:
        """Return the choices of writer: the case's own candidates, and the relevant ones from collections."""
        session, visible, own = self.session, self.session.visible, self._own()
        ranked = listed_candidates(visible.ranking) if visible.ranking else []
        signed = visible.contents.signature_results.get(self._subject or "")
        in_play = {self._party, *own, *(each.writer for _, each in ranked)}
        in_play.update(each.writer for each in (signed.candidates[:MAX_NAMED_RANK] if signed else ()))
        keys = [key for key in visible.contents.candidate_writers if key in in_play or not is_collection_id(key)]
        keys += [each.writer for each in own.values() if each.writer]
        return {None: "The known writing as a whole", **{key: session.name(key) for key in keys}}

    def _groups(self) -> dict[opinions.Party, str]:
        session = self.session
        found = groups(session.contents) if session.visible.fully_revealed else []
        offered: dict[opinions.Party, str] = {None: "The series as a whole"}
        for each in (each for each in found if len(each.documents) > 1):
            offered[tuple(sorted(each.documents))] = f"{each.title}, {counted(len(each.documents), 'document')}"
        for party in (each for each in (*self._own(), self._party) if isinstance(each, tuple)):
            whole, names = group_title(session.contents, party) if found else "", ", ".join(map(session.name, party))
            offered.setdefault(party, f"{whole}: {names}" if whole else names)
        return offered

    def _follow(self) -> None:
        """Switch to the candidate whom the examiner chose, or to the only one. The program's lead is not suggested."""
        session, contents = self.session, self.session.contents
        self._subject = SERIES if self._on_series else session.questioned
        if self._on_alteration:
            self._party = ALTERATION
            return
        chosen = session.focus.chosen if session.focus.chosen in contents.candidate_writers else None
        followed = self._subject, None if self._on_series else chosen
        keys = [self._party] if isinstance(self._party, str) else self._party or ()
        gone = any(key not in contents.candidate_writers and key not in contents.documents for key in keys)
        if followed != self._followed or (gone and self._party not in self._own()):
            only = len(contents.candidate_writers) == 1 and not self._on_series and None not in self._own()
            self._followed, self._party = (
                followed,
                followed[1] or (next(iter(contents.candidate_writers)) if only else None),
            )

    def refresh(self) -> None:
        """Show the stored opinion for the current document and writer, unless there is unsaved text."""
        if self.unsaved:
            return
        self._follow()
        session, own = self.session, self._own()
        opinion, view = own.get(self._party), session.contents.views.get(self._subject or "")
        view = None if self._on_alteration else view
        about = "the series" if self._on_series else session.name(self._subject) if self._subject else ""
        about = about and f"whether {about} was altered" if self._on_alteration else about
        self._about.show_text(f"Your opinion on {about}" if about else "Add a questioned document first.")
        chose = (
            f"{session.name(view.writer)} (shown as {view.alias})" if view and view.writer else "none of the writers"
        )
        self._view.say(f"In blind mode you chose {chose}. {view.text}" if view else "")
        moved = opinion and opinions.evidence_changed(session.case.contents, opinion)
        self.moved_on.say(
            opinions.EVIDENCE_CHANGED
            if moved
            else opinions.EVIDENCE_NOT_RECORDED
            if opinion and not opinion.evidence
            else ""
        )
        editable = bool(about) and session.can_edit()
        self.reaffirm.setEnabled(editable)
        self._list_parties(own)
        self._fill(opinion or Opinion(subject=self._subject or "", alteration=self._on_alteration), editable)
        shared = editable and opinion and opinion.writer and self._may_share(opinion)
        rest = self._without_opinion() if shared else []
        self.same_for_rest.setText(f"Apply to {counted(len(rest), 'Remaining Writer')}")
        self.same_for_rest.setVisible(bool(rest))
        self.withdraw.setVisible(editable and self._concluded is not None)
        self.state.setText(self._state_of(opinion))
        if field := self.conclusion.lineEdit():
            party = "group" if self._on_series else "writer"
            field.setPlaceholderText(f"First choose a {party} above" if self._lacks_a_party else "Choose a conclusion")

    def _state_of(self, opinion: Opinion | None) -> str:
        question, given = (self._subject, self._party), self.session.contents.opinions.values()
        authors = (each.examiner for each in given if opinions.question_of(each) == question and each is not opinion)
        others = ", ".join(filter(None, dict.fromkeys(authors)))
        text = f"Saved on {opinion.time[:16].replace('T', ' ')} UTC. " if opinion else ""
        text += f"There is also an opinion by {others}. " if others else ""
        if self._lacks_a_party:
            text += f"To give a graded conclusion, choose a {'group' if self._on_series else 'writer'} above."
        return text or "The report prints your opinion separately from the program's findings."

    def _may_share(self, opinion: Opinion) -> bool:
        """Return whether the conclusion is negative or inconclusive.

        One click must never name everyone as the writer.
        """
        scale = opinion_form(self.session.contents, opinion).grades
        return opinion.conclusion in (*scale[len(scale) // 2 :], NO_OPINION)

    def _list_parties(self, own: dict[opinions.Party, Opinion]) -> None:
        entries = []
        offered = {self._party: ""} if self._on_alteration else self._groups() if self._on_series else self._writers()
        for party, name in offered.items():
            if opinion := own.get(party):
                changed = opinions.evidence_changed(self.session.case.contents, opinion)
                name += " – evidence changed" if changed else " ✓" if opinion.conclusion else " – no conclusion yet"
            entries.append((name, party))
        self._listed = entries
        replace_texts(self.parties, [name for name, _ in entries])
        self.parties.setCurrentIndex([party for _, party in entries].index(self._party))
        self.parties.setVisible(self._on_series or (len(entries) > 1 and self._subject is not None))

    @property
    def _lacks_a_party(self) -> bool:
        """Whether no writer or group is chosen where there are several, so that a grade would mean nothing."""
        contents = self.session.contents
        return self._party is None and (
            len(contents.questioned) > 2 if self._on_series else len(contents.candidate_writers) > 1
        )

    def _fill(self, opinion: Opinion, editable: bool) -> None:
        self._filling = True
        form = opinion_form(self.session.contents, opinion)
        replace_texts(self.conclusion, ["", *(() if self._lacks_a_party else form.grades), *form.other_conclusions])
        self.conclusion.view().setMinimumWidth(self.conclusion.view().sizeHintForColumn(0) + 24)
        another = self.inputs_changed((self._subject, self._party))
        if another or self.conclusion.currentText() != opinion.conclusion:
            self.conclusion.setCurrentIndex(max(self.conclusion.findText(opinion.conclusion), 0))
            self.conclusion.setCurrentText(opinion.conclusion)
            self._show_start_of_conclusion()
        for field, text in ((self.reasons, opinion.reasons), (self.limitations, opinion.limitations)):
            field.setReadOnly(not editable or text == HIDDEN_TEXT)
            if another or field.toPlainText() != text:
                field.setPlainText(text)
        self.conclusion.setEnabled(editable and opinion.conclusion != HIDDEN_TEXT)
        self.worksheet.show_observations(opinion.worksheet, form.lines, editable=editable)
        self._show_full_conclusion()
        self._filling = False
