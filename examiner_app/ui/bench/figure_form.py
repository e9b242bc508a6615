"""The form beside a figure, for its caption, size, placement in the report and the notes on its arrows."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from examiner_app.actions.visible import HIDDEN_TEXT
from examiner_app.case.edits import figure_edits
from examiner_app.case.records.bench import ENLARGEMENT_RANGE, Figure
from examiner_app.case.records.contents import Change
from examiner_app.report.figure_layout import MAX_FIGURE_COLUMNS
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import STRETCH, ChoiceBox, column, heading, label, with_accessible_name


def edit_figure(session: Session, make: Callable[..., Change], figure: str, *arguments: Any, **fields: Any) -> bool:
    """Edit the figure with the id `figure`, and return False if the edit was refused.

    `make` is called with the case's contents, the id and the remaining arguments, and the change that it returns is
    saved. If the figure has been deleted, nothing is done and the result is True.
    """
    gone = figure not in session.contents.figures
    return gone or session.edit_with_collections(make, figure, *arguments, **fields) is not None


class FigureForm(QWidget):
    """Edits the properties of one figure. Typed text is saved when its field loses the focus."""

    noted = Signal()
    """Emitted when Enter is pressed in a note."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._figure = session, ""
        self.caption = with_accessible_name(QPlainTextEdit(placeholderText="Caption", tabChangesFocus=True), "Caption")
        self.caption.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 18)
        self.caption.installEventFilter(self)
        self.placement = ChoiceBox(
            "In the report", {"figure": "Figure", "plate": "Full-page plate", "none": "Not printed"}
        )
        self.placement.activated.connect(lambda: self._describe(placement=self.placement.currentData()))
        self.enlargement = with_accessible_name(
            QDoubleSpinBox(maximum=ENLARGEMENT_RANGE[1], singleStep=0.5, decimals=1), "Size"
        )
        self.enlargement.setSuffix("× true size")
        self.enlargement.setSpecialValueText("As large as fits")
        self.enlargement.valueChanged.connect(lambda value: self._describe(enlargement=value or None))
        self.columns = with_accessible_name(QSpinBox(maximum=MAX_FIGURE_COLUMNS), "Columns")
        self.columns.setSpecialValueText("Automatic")
        self.columns.valueChanged.connect(lambda value: self._describe(columns=value))
        self.reduced = label(role="caution", wrap=True, size=0.88)
        fields = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        fields.addRow("Print as", self.placement)
        for each in (self.enlargement, self.columns):
            each.setKeyboardTracking(False)
            fields.addRow(each.accessibleName(), each)
        self.notes: dict[int, QLineEdit] = {}
        self._notes, self._notes_heading = QFormLayout(), heading("Notes on the arrows")
        parts = self.caption, fields, self.reduced, self._notes_heading, self._notes, STRETCH
        self.setLayout(column(*parts, margins=(10, 6, 10, 8), spacing=7))
        session.leaving.connect(self.save_typing)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.save_typing()
        return False

    def _describe(self, **fields: Any) -> bool:
        return edit_figure(self._session, figure_edits.describe_figure, self._figure, **fields)

    def save_typing(self) -> None:
        """Save the caption and notes that were edited. Text that cannot be saved stays in its field for a retry."""
        typed = self.caption.document()
        if typed.isModified():
            typed.setModified(False)
            typed.setModified(not self._describe(caption=self.caption.toPlainText().strip()))
        for number, field in list(self.notes.items()):
            if field.isModified():
                field.setModified(False)
                saved = edit_figure(self._session, figure_edits.write_note, self._figure, number, field.text())
                field.setModified(not saved)

    def show_figure(self, figure: Figure) -> None:
        """Fill the form from a figure, without overwriting text that is still being typed."""
        other, self._figure = figure.id != self._figure, figure.id
        self.setEnabled(self._session.can_edit())
        self.caption.setReadOnly(figure.caption == HIDDEN_TEXT)
        if other or not (self.caption.document().isModified() or self.caption.toPlainText().strip() == figure.caption):
            self.caption.setPlainText(figure.caption)
        self.placement.setCurrentIndex(self.placement.findData(figure.placement))
        with QSignalBlocker(self.enlargement), QSignalBlocker(self.columns):
            self.enlargement.setValue(figure.enlargement or 0)
            self.columns.setValue(figure.columns)
        self.columns.setEnabled(len(figure.excerpts) > 1)
        self._list_notes(figure, other)

    def _list_notes(self, figure: Figure, other: bool) -> None:
        """Keep one field for each arrow number. Existing fields are kept, because one may have the focus."""
        for number in [each for each in self.notes if each not in figure.numbers]:
            taken = self._notes.takeRow(self.notes.pop(number))
            for item in (taken.labelItem, taken.fieldItem):
                if widget := item.widget():
                    widget.hide()
                    widget.deleteLater()
        for position, number in enumerate(figure.numbers):
            if number not in self.notes:
                field = self.notes[number] = with_accessible_name(
                    QLineEdit(placeholderText="What do you see?"), f"Note {number}"
                )
                field.editingFinished.connect(self.save_typing)
                field.returnPressed.connect(self.noted)
                self._notes.insertRow(position, label(str(number), bold=True), field)
                field.show()  # now, so that it can take the focus
            field, note = self.notes[number], figure.notes.get(number, "")
            field.setReadOnly(note == HIDDEN_TEXT)
            if (other or not field.isModified()) and field.text() != note:
                field.setText(note)
                field.setCursorPosition(0)
        self._notes_heading.setVisible(bool(self.notes))
