"""Questions, file choosers and small forms. Their text is never interpreted as markup."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QMessageBox,
    QWidget,
)

from examiner_app.case.errors import CaseError
from examiner_app.ui.widgets import ChoiceBox, column, label, scrolling

W = TypeVar("W", bound=QWidget)
T = TypeVar("T")
WINDOW_FRAME = QSize(10, 40)
"""The most that the system's frame adds to the size of a dialog, in pixels."""


def ask(parent: QWidget, question: str, detail: str, *answers: str) -> str | None:
    """Ask a question, and return the answer that was clicked or None for Cancel. The first answer is the default."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Examiner", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{question}\n\n{detail}")
    buttons = [box.addButton(each, QMessageBox.ButtonRole.AcceptRole) for each in answers]
    box.addButton("Cancel" if answers else "Close", QMessageBox.ButtonRole.RejectRole)
    if buttons:
        box.setDefaultButton(buttons[0])
    box.exec()
    box.deleteLater()
    return next((text for text, each in zip(answers, buttons, strict=True) if each is box.clickedButton()), None)


def choose_files(parent: QWidget, title: str, kinds: str, *, several: bool = True) -> list[Path]:
    """Ask for existing files that match the Qt filter `kinds`. The list is empty if the examiner cancels."""
    if several:
        return [Path(each) for each in QFileDialog.getOpenFileNames(parent, title, "", kinds)[0]]
    return [Path(each) for each in QFileDialog.getOpenFileName(parent, title, "", kinds)[:1] if each]


def choose_folder(parent: QWidget, title: str) -> list[Path]:
    """Ask for a folder, and return it in a list, which is empty if the examiner cancels."""
    return [Path(each) for each in [QFileDialog.getExistingDirectory(parent, title)] if each]


def choose_save_path(parent: QWidget, title: str, suggestion: Path, kind: str) -> Path | None:
    """Ask for a file to write, with the suggestion's suffix. The examiner confirms before a file is replaced."""
    name, _ = QFileDialog.getSaveFileName(parent, title, str(suggestion), f"{kind} (*{suggestion.suffix})")
    if not name:
        return None
    if name.lower().endswith(suggestion.suffix):
        return Path(name)
    path = Path(name + suggestion.suffix)
    if path.exists() and not ask(parent, f"Replace {path.name}?", "A file with that name already exists.", "Replace"):
        return None
    return path


class FormDialog(QDialog):
    """A dialog of labelled fields, with a Cancel button and a button that says `verb`."""

    def __init__(self, parent: QWidget, title: str, verb: str = "Save", note: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(460)
        self._submit: Callable[[], object] = lambda: None
        self._fields = QFormLayout()
        self._fields.setVerticalSpacing(8)
        self._fields.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._problem = label(role="caution", wrap=True)
        buttons = QDialogButtonBox()
        buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        if verb != "Close":
            buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole).setAutoDefault(False)
        buttons.accepted.connect(self._try_submit)
        buttons.rejected.connect(self.reject)
        notes = [label(note, "muted", wrap=True)] if note else []
        for keys in ("Ctrl+Return", "Ctrl+Enter"):  # In a long field, Enter alone starts a new line.
            QShortcut(QKeySequence(keys), self, self._try_submit)
        self._body = column(*notes, self._fields, self._problem, buttons, margins=(18, 16, 18, 14), spacing=12)
        self.setLayout(self._body)
        self._problem.hide()

    def add(self, title: str, field: W, *, whole_width: bool = False) -> W:
        """Add any widget as a field, and return it."""
        field.setAccessibleName(title)
        self._fields.addRow(field) if whole_width else self._fields.addRow(label(title), field)
        return field

    def line(self, title: str, text: str = "", hint: str = "") -> QLineEdit:
        """Add a field for one line of text, with `hint` as its placeholder."""
        return self.add(title, QLineEdit(text, placeholderText=hint))

    def choice(self, title: str, options: Mapping[T, str], current: T | None = None) -> ChoiceBox:
        """Add a drop-down list. `options` gives the text to show for each value."""
        field = ChoiceBox(title, options)
        field.setCurrentIndex(list(options).index(current) if current is not None and current in options else 0)
        return self.add(title, field)

    def number(self, title: str, value: float, low: float, high: float, unit: str) -> QDoubleSpinBox:
        """Add a field for a number with one decimal place."""
        field = QDoubleSpinBox(decimals=1, minimum=low, maximum=high, suffix=unit)
        field.setValue(value)
        return self.add(title, field)

    def run(self, submit: Callable[[], object] = lambda: None) -> bool:
        """Show the form, and return whether it was accepted.

        It stays open if `submit` raises CaseError or returns False.
        """
        self._submit = submit
        self._fit_screen()
        accepted = self.exec() == QDialog.DialogCode.Accepted
        self.deleteLater()
        return accepted

    def _fit_screen(self) -> None:
        """Size the dialog. If the screen is too small for it, the fields scroll and the buttons stay in view."""
        room = self.screen().availableSize() - WINDOW_FRAME
        width = min(max(self.sizeHint().width(), self.minimumWidth()), room.width())
        wanted = QSize(width, max(self.heightForWidth(width), self._body.totalMinimumSize().height()))
        if wanted.height() > room.height():
            focus, place = self.focusWidget(), self._body.indexOf(self._fields)
            self._body.removeItem(self._fields)
            self._fields.setParent(None)
            self._body.insertLayout(place, scrolling(self._fields, (8, 8, 8, 8)), 1)
            if focus:
                focus.setFocus()
        self.resize(wanted.boundedTo(room))

    def _try_submit(self) -> None:
        try:
            if self._submit() is False:
                raise CaseError("Your changes could not be saved. The main window shows the reason.")
        except CaseError as error:
            self._problem.setText(str(error))
            self._problem.show()
        else:
            self.accept()
