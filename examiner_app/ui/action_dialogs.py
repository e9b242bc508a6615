"""The Qt dialogs for the questions and forms that actions show."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QHeaderView,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from examiner_app.actions import forms
from examiner_app.actions.forms import Form, FormValues
from examiner_app.actions.visible import HIDDEN_TEXT
from examiner_app.ui import dialogs
from examiner_app.ui.widgets import label, row, widget_with_layout

WIDE_FORM_WIDTH, MAX_TABLE_HEIGHT = 600, 440
THUMBNAIL_SIZE, TABLE_SIZE = QSize(112, 84), QSize(800, 180)
TICKED, SMOOTH = Qt.CheckState.Checked, Qt.TransformationMode.SmoothTransformation


class ActionDialogs:
    """Provides the Qt dialogs with which the program's commands ask the examiner for answers, files or values."""

    def __init__(self, parent: QWidget) -> None:
        self._parent = parent
        self.ask = partial(dialogs.ask, parent)
        self.choose_files = partial(dialogs.choose_files, parent)
        self.choose_folder = partial(dialogs.choose_folder, parent)
        self.choose_save_path = partial(dialogs.choose_save_path, parent)

    def show_form(self, form: Form, submit: Callable[[FormValues], object] = lambda values: None) -> FormValues | None:
        """Show a form, and return its values or None if it is cancelled.

        If `submit` raises CaseError or returns False, the form stays open.
        """
        dialog = dialogs.FormDialog(self._parent, form.title, form.verb, form.note)
        if form.wide:
            dialog.setMinimumWidth(WIDE_FORM_WIDTH)
        built = {key: _build(dialog, field) for key, field in form.fields.items()}
        for key, field in form.fields.items():
            if isinstance(field, forms.NumberField):
                _link_fields(
                    field, cast(QDoubleSpinBox, built[key][0]), {name: each[0] for name, each in built.items()}
                )
        next(iter(built.values()))[0].setFocus()

        def values() -> FormValues:
            return {key: read() for key, (_, read) in built.items() if read}

        return values() if dialog.run(lambda: submit(values())) else None


def _build(dialog: dialogs.FormDialog, field: forms.FormField) -> tuple[QWidget, Callable[[], Any] | None]:
    """Add a field to the dialog, and return its widget and the function that reads its value."""
    match field:
        case forms.TextField(text=text) if text == HIDDEN_TEXT:
            return _build(dialog, forms.LabelField(field.title, text))
        case forms.TextField(lines=1):
            line = dialog.line(field.title, field.text, field.hint)
            return line, line.text
        case forms.TextField():
            paragraph = QPlainTextEdit(field.text, placeholderText=field.hint, tabChangesFocus=True)
            paragraph.setFixedHeight(paragraph.fontMetrics().lineSpacing() * field.lines + 20)
            return dialog.add(field.title, paragraph), paragraph.toPlainText
        case forms.PassphraseField():
            secret = dialog.line(field.title)
            secret.setEchoMode(QLineEdit.EchoMode.Password)
            return secret, secret.text
        case forms.TextPairField():
            first, second = QLineEdit(field.first), QLineEdit(field.second)
            first.setFixedWidth(100)
            dialog.add(field.title, widget_with_layout(row(first, second)))
            return first, lambda: (first.text(), second.text())
        case forms.ChoiceField():
            choice = dialog.choice(field.title, field.options, field.current)
            return choice, choice.currentData
        case forms.SuggestionField():
            suggestion = dialog.add(field.title, QComboBox(editable=True))
            suggestion.addItems(list(field.options))
            suggestion.setCurrentText(field.text)
            # Automatic completion would turn "Suspect 1" into "Suspect 12".
            suggestion.setCompleter(None)  # type: ignore[arg-type]
            return suggestion, suggestion.currentText
        case forms.CheckListField():
            listed = dialog.add(field.title, _check_list(field))
            return listed, lambda: [at for at in range(listed.count()) if listed.item(at).checkState() == TICKED]
        case forms.NumberField():
            number = dialog.number(field.title, field.value, *field.limits, field.unit)
            return number, number.value
        case forms.TableField():
            return dialog.add(field.title, _table(field), whole_width=True), None
        case forms.LabelField():
            remark = label(field.text, "muted", wrap=True)
            remark.setAlignment(Qt.AlignmentFlag.AlignTop)
            return dialog.add(field.title, remark), None


def _table(field: forms.TableField) -> QTableWidget:
    table = QTableWidget(len(field.rows), len(field.header))
    table.setHorizontalHeaderLabels(list(field.header))
    for at, cells in enumerate(field.rows):
        for column, text in enumerate(cells):
            table.setItem(at, column, item := QTableWidgetItem(text))
            item.setTextAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
    table.setVerticalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
    table.setTabKeyNavigation(False)
    table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    table.horizontalHeader().sectionResized.connect(table.resizeRowsToContents, Qt.ConnectionType.QueuedConnection)
    table.verticalHeader().hide()
    table.setMinimumSize(TABLE_SIZE)
    if field.fits_rows:
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        usual, line = table.verticalHeader().defaultSectionSize(), table.fontMetrics().lineSpacing()
        rows = sum(max(usual, line * (len(cells[-1].splitlines()) + 1)) for cells in field.rows)
        table.setMinimumHeight(min(rows + 2 * usual, MAX_TABLE_HEIGHT))
    return table


def _check_list(field: forms.CheckListField) -> QListWidget:
    listed = QListWidget()
    listed.addItems(list(field.options))
    for at in range(listed.count()):
        listed.item(at).setCheckState(TICKED if at in field.current else Qt.CheckState.Unchecked)
    for at, jpeg in enumerate(field.pictures):
        picture = QImage.fromData(jpeg or b"").scaled(THUMBNAIL_SIZE * 2, Qt.AspectRatioMode.KeepAspectRatio, SMOOTH)
        listed.item(at).setIcon(QPixmap.fromImage(picture))
        listed.item(at).setSizeHint(THUMBNAIL_SIZE + QSize(0, 8))
    if field.pictures:
        listed.setIconSize(THUMBNAIL_SIZE)
        listed.setMinimumHeight(4 * THUMBNAIL_SIZE.height())
    return listed


def _link_fields(field: forms.NumberField, number: QDoubleSpinBox, widgets: dict[str, QWidget]) -> None:
    if field.copied_to:
        number.valueChanged.connect(cast(QDoubleSpinBox, widgets[field.copied_to]).setValue)
    if field.chooses:
        choice, value = cast(QComboBox, widgets[field.chooses[0]]), field.chooses[1]
        number.valueChanged.connect(lambda: choice.setCurrentIndex(choice.findData(value)))
