"""The questions and forms that actions ask for, as Qt dialogs."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QListWidget, QWidget

from examiner_app.actions.forms import Choice, Field, Form, Number, Remark, Several, Suggestion, Text, TextPair, Values
from examiner_app.ui import dialogs
from examiner_app.ui.widgets import label

WIDE = 600


class ActionDialogs:
    def __init__(self, parent: QWidget) -> None:
        self._parent = parent
        self.ask = partial(dialogs.ask, parent)
        self.choose_files = partial(dialogs.choose_files, parent)
        self.choose_folder = partial(dialogs.choose_folder, parent)
        self.choose_target = partial(dialogs.choose_target, parent)

    def fill_in(self, form: Form, submit: Callable[[Values], object] = lambda values: None) -> Values | None:
        """None if it is cancelled. If `submit` raises CaseError or returns False, the form stays open."""
        dialog = dialogs.Form(self._parent, form.title, form.verb, form.note)
        if form.wide:
            dialog.setMinimumWidth(WIDE)
        built = {key: _build(dialog, field) for key, field in form.fields.items()}
        for key, field in form.fields.items():
            if isinstance(field, Number):
                _tie(field, cast(QDoubleSpinBox, built[key][0]), {name: each[0] for name, each in built.items()})
        next(iter(built.values()))[0].setFocus()

        def values() -> Values:
            return {key: read() for key, (_, read) in built.items() if read}

        return values() if dialog.run(lambda: submit(values())) else None


def _build(dialog: dialogs.Form, field: Field) -> tuple[QWidget, Callable[[], Any] | None]:
    """The widget, and how its value is read."""
    match field:
        case Text(lines=1):
            line = dialog.line(field.title, field.text, field.hint)
            return line, line.text
        case Text():
            paragraph = dialog.paragraph(field.title, field.text, field.lines)
            return paragraph, paragraph.toPlainText
        case TextPair():
            first, second = dialog.pair(field.title, field.first, field.second)
            return first, lambda: (first.text(), second.text())
        case Choice():
            choice = dialog.choice(field.title, field.options, field.current)
            return choice, choice.currentData
        case Suggestion():
            suggestion = dialog.suggestion(field.title, field.options)
            suggestion.setCompleter(None)  # type: ignore[arg-type]  # or "Suspect 1" would become "Suspect 12"
            return suggestion, suggestion.currentText
        case Several():
            listed = dialog.add(field.title, QListWidget())
            listed.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
            listed.addItems(list(field.options))
            listed.item(field.current).setSelected(True)
            return listed, lambda: [each.row() for each in listed.selectedIndexes()]
        case Number():
            number = dialog.number(field.title, field.value, *field.limits, field.unit)
            return number, number.value
        case Remark():
            return dialog.add(field.title, label(field.text, "muted", wrap=True)), None


def _tie(field: Number, number: QDoubleSpinBox, widgets: dict[str, QWidget]) -> None:
    if field.copied_to:
        number.valueChanged.connect(cast(QDoubleSpinBox, widgets[field.copied_to]).setValue)
    if field.chooses:
        choice, value = cast(QComboBox, widgets[field.chooses[0]]), field.chooses[1]
        number.valueChanged.connect(lambda: choice.setCurrentIndex(choice.findData(value)))
