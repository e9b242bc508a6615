"""The examiner's worksheet, which records whether the writing is suitable and how each feature compares."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QShortcut, QWheelEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy

from examiner_app.actions.visible import HIDDEN_TEXT
from examiner_app.case.findings.worksheet import WORKSHEET_GROUPS, WORKSHEET_LINES, marks_for
from examiner_app.case.records import Observation
from examiner_app.ui.widgets import STRETCH, ChoiceBox, ScrollArea, column, heading, label, row, with_accessible_name


class NoWheelComboBox(ChoiceBox):
    """A drop-down list that ignores the mouse wheel, so that scrolling cannot change a recorded answer."""

    def __init__(self, name: str, options: Mapping[str, str] | None = None) -> None:
        super().__init__(name, options)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def event(self, event: QEvent) -> bool:
        """Claim the letter keys, so that they choose from the list and do not select a tool of the page."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            plain = not event.modifiers() & ~Qt.KeyboardModifier.ShiftModifier
            if plain and event.text().isalnum():
                event.accept()
                return True
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Leave the event to the parent, which scrolls."""
        event.ignore()


class WorksheetForm(ScrollArea):
    """The examiner's comparison worksheet, with an answer and an optional note on each line.

    It emits `edited` on every change.
    """

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.marks = {
            key: NoWheelComboBox(title, {each: each.capitalize() or "–" for each in ("", *marks_for(key))})
            for key, title in WORKSHEET_LINES.items()
        }
        self.notes = {
            key: with_accessible_name(QLineEdit(placeholderText="Note"), f"Note on {WORKSHEET_LINES[key]}")
            for key in WORKSHEET_LINES
        }
        lines = column(margins=(0, 0, 4, 0), spacing=4)
        self._headings = {title: heading(title) for title in WORKSHEET_GROUPS}
        self._titles = {key: label(title, wrap=True) for key, title in WORKSHEET_LINES.items()}
        for title, keys in WORKSHEET_GROUPS.items():
            lines.addLayout(row(self._headings[title], margins=(0, 6, 0, 0)))
            for key in keys:
                lines.addLayout(row(self._titles[key], self.marks[key]))
                lines.addWidget(self.notes[key])
        lines.addLayout(column(STRETCH))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.fill(lines)
        for key, mark in self.marks.items():
            mark.setFixedWidth(mark.sizeHint().width())
            mark.currentIndexChanged.connect(self._changed)
            # Tab goes from one answer to the next, so that an answer is never typed into a note by mistake.
            self.notes[key].setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            mark.setToolTip("Press Enter to write a note on this line")
            for enter in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                QShortcut(enter, mark, self.notes[key].setFocus).setContext(Qt.ShortcutContext.WidgetShortcut)
            self.notes[key].textEdited.connect(self.edited)
        self._offer_notes()

    def _changed(self) -> None:
        self._offer_notes()
        self.edited.emit()

    def _offer_notes(self) -> None:
        for key, note in self.notes.items():
            note.setVisible(bool(self.marks[key].currentIndex() or note.text()))

    @property
    def observations(self) -> dict[str, Observation]:
        """The examiner's answers and notes, keyed as in `WORKSHEET_LINES`. Empty worksheet lines are left out."""
        typed = {
            key: Observation(mark=each.currentData(), note=self.notes[key].text()) for key, each in self.marks.items()
        }
        return {key: each for key, each in typed.items() if each.mark or each.note}

    def show_observations(
        self, observations: Mapping[str, Observation], lines: Collection[str], *, editable: bool
    ) -> None:
        """Fill the form with stored observations. Only their lines and those whose keys are in `lines` are shown."""
        shown = {*lines, *observations}
        for title, keys in WORKSHEET_GROUPS.items():
            self._headings[title].setVisible(not shown.isdisjoint(keys))
        for key, mark in self.marks.items():
            seen, note = observations.get(key, Observation()), self.notes[key]
            mark.setCurrentIndex(mark.findData(seen.mark))
            mark.setEnabled(editable)
            mark.setVisible(key in shown)
            self._titles[key].setVisible(key in shown)
            note.setReadOnly(not editable or seen.note == HIDDEN_TEXT)
            if note.text() != seen.note:
                note.setText(seen.note)
        self._offer_notes()
