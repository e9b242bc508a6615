"""Questions and small forms. Their text is always plain."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from examiner_app.case.errors import CaseError
from examiner_app.ui.scrolling import scrolling
from examiner_app.ui.widgets import column, holding, label, row

W = TypeVar("W", bound=QWidget)
T = TypeVar("T")
FRAME = QSize(10, 40)
"""What the system draws around a dialog, at most."""


def ask(parent: QWidget, question: str, detail: str, *answers: str) -> str | None:
    """The answer that was clicked, the first being the default, or None for Cancel."""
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
    if several:
        return [Path(each) for each in QFileDialog.getOpenFileNames(parent, title, "", kinds)[0]]
    return [Path(each) for each in QFileDialog.getOpenFileName(parent, title, "", kinds)[:1] if each]


def choose_folder(parent: QWidget, title: str) -> list[Path]:
    return [Path(each) for each in [QFileDialog.getExistingDirectory(parent, title)] if each]


def choose_target(parent: QWidget, title: str, suggestion: Path, kind: str) -> Path | None:
    """A file to write, with the suggestion's suffix. Replacing one has been agreed to."""
    name, _ = QFileDialog.getSaveFileName(parent, title, str(suggestion), f"{kind} (*{suggestion.suffix})")
    if not name:
        return None
    if name.lower().endswith(suggestion.suffix):
        return Path(name)
    path = Path(name + suggestion.suffix)
    if path.exists() and not ask(parent, f"Replace {path.name}?", "A file of that name is there already.", "Replace"):
        return None
    return path


class Form(QDialog):
    """Labelled fields over two buttons."""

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
        buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole).setAutoDefault(False)
        buttons.accepted.connect(self._try)
        buttons.rejected.connect(self.reject)
        notes = [label(note, "muted", wrap=True)] if note else []
        for keys in ("Ctrl+Return", "Ctrl+Enter"):  # Enter alone starts a new line in a long field
            QShortcut(QKeySequence(keys), self, self._try)
        self._body = column(*notes, self._fields, self._problem, buttons, margins=(18, 16, 18, 14), spacing=12)
        self.setLayout(self._body)
        self._problem.hide()

    def add(self, title: str, field: W, *, whole_width: bool = False) -> W:
        field.setAccessibleName(title)
        self._fields.addRow(field) if whole_width else self._fields.addRow(label(title), field)
        return field

    def line(self, title: str, text: str = "", hint: str = "") -> QLineEdit:
        field = QLineEdit(text)
        field.setPlaceholderText(hint)
        return self.add(title, field)

    def pair(self, title: str, first: str, second: str) -> tuple[QLineEdit, QLineEdit]:
        """A short field and a long one."""
        fields = QLineEdit(first), QLineEdit(second)
        fields[0].setFixedWidth(100)
        self.add(title, holding(row(*fields)))
        return fields

    def paragraph(self, title: str, text: str = "", lines: int = 3) -> QPlainTextEdit:
        field = QPlainTextEdit(text)
        field.setTabChangesFocus(True)
        field.setFixedHeight(field.fontMetrics().lineSpacing() * lines + 20)
        return self.add(title, field)

    def choice(self, title: str, options: Mapping[T, str], current: T | None = None) -> QComboBox:
        field = QComboBox()
        for value, text in options.items():
            field.addItem(text, value)
        field.setCurrentIndex(list(options).index(current) if current is not None and current in options else 0)
        return self.add(title, field)

    def suggestion(self, title: str, options: Sequence[str], text: str = "") -> QComboBox:
        field = QComboBox(editable=True)
        field.addItems(list(options))
        field.setCurrentText(text)
        return self.add(title, field)

    def number(self, title: str, value: float, low: float, high: float, unit: str) -> QDoubleSpinBox:
        field = QDoubleSpinBox(decimals=1, minimum=low, maximum=high)
        field.setSuffix(unit)
        field.setValue(value)
        return self.add(title, field)

    def run(self, submit: Callable[[], object] = lambda: None) -> bool:
        """If `submit` raises CaseError or returns False, the form stays open with what was typed."""
        self._submit = submit
        self._fit_screen()
        accepted = self.exec() == QDialog.DialogCode.Accepted
        self.deleteLater()
        return accepted

    def _fit_screen(self) -> None:
        """On a screen too low for it, the fields scroll and the buttons stay in view."""
        room = self.screen().availableSize() - FRAME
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

    def _try(self) -> None:
        try:
            if self._submit() is False:
                raise CaseError("This could not be saved. The window behind says why.")
        except CaseError as error:
            self._problem.setText(str(error))
            self._problem.show()
        else:
            self.accept()
