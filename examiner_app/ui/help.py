"""The manual and the About box. Both are part of the installed program, and need no internet access."""

from importlib import resources

from PySide6.QtGui import QKeySequence, QShortcut, QTextBlock, QTextCursor
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from examiner_app import __version__
from examiner_app.engine.model import Model
from examiner_app.ui.panels.status import DEVICE_NAMES
from examiner_app.ui.widgets import STRETCH, IconLabel, button, column, label, row, with_accessible_name


class ManualDialog(QDialog):
    """A window with the manual, its table of contents and a search field."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Examiner Manual")
        self.resize(980, 720)
        self.text = QTextBrowser(openLinks=False)
        self.text.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.text.setMarkdown((resources.files("examiner_resources") / "manual.md").read_text(encoding="utf-8"))
        document = self.text.document()
        document.setDocumentMargin(24)
        blocks = [document.findBlockByNumber(number) for number in range(document.blockCount())]
        self._sections = [each for each in blocks if each.blockFormat().headingLevel() == 2]
        for block in self._sections:
            style = block.blockFormat()
            style.setTopMargin(22)
            style.setBottomMargin(6)
            QTextCursor(block).setBlockFormat(style)
        self.contents = with_accessible_name(QListWidget(), "Contents")
        self.contents.setSpacing(3)
        self.contents.setFrameShape(QListWidget.Shape.NoFrame)
        self.contents.setStyleSheet("background: transparent")
        self.contents.addItems([each.text() for each in self._sections])
        self.contents.currentRowChanged.connect(lambda number: self._go_to(self._sections[number]))
        self.search = with_accessible_name(QLineEdit(placeholderText="Search"), "Search")
        self.search.returnPressed.connect(self._find)
        QShortcut(QKeySequence(QKeySequence.StandardKey.Find), self, self.search.setFocus)
        for each in (self.search, self.contents):
            each.setFixedWidth(220)
        self.setLayout(
            row(column(self.search, self.contents, margins=(10, 12, 10, 10), spacing=8), self.text, spacing=0)
        )

    def _go_to(self, block: QTextBlock) -> None:
        top = self.text.document().documentLayout().blockBoundingRect(block).top()
        self.text.verticalScrollBar().setValue(round(top) - 12)

    def _find(self) -> None:
        if not self.text.find(self.search.text()):
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self.text.find(self.search.text())


def show_about(parent: QWidget, model: Model | None) -> None:
    """Show the version of the program and the model in use."""
    box = QDialog(parent)
    box.setWindowTitle("About Examiner")
    box.setMinimumWidth(480)
    lines = ["Examiner helps forensic document examiners to compare handwriting and signatures. It works offline."]
    if model:
        lines += [f"The model in use is {model.card.name}. For its details, choose Model › Models."]
        lines += [f"It runs on {DEVICE_NAMES[model.device.name]}."]
    text = column(
        label(f"Examiner {__version__}", size=1.4, bold=True), *(label(each, wrap=True) for each in lines), spacing=6
    )
    body = row(column(IconLabel("examiner", "text", 64), STRETCH), text, spacing=16)
    box.setLayout(column(body, row(STRETCH, button("Close", box.accept)), margins=(18, 18, 18, 14), spacing=12))
    box.exec()
    box.deleteLater()
