"""The box that lists the warnings of a result."""

import math

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QTextEdit

from examiner_app.case.records.contents import Contents
from examiner_app.case.records.results import RankingResult, Result
from examiner_app.text import counted
from examiner_app.ui import theme
from examiner_app.ui.widgets import STRETCH, IconLabel, column, label, row


class ParagraphList(QTextEdit):
    """Read-only paragraphs of plain text. The widget grows to fit them, up to `max_height` pixels."""

    def __init__(self, max_height: int) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.max_height = max_height
        self.texts: list[str] = []
        self.setFont(theme.font(0.92))
        self.setFrameShape(QTextEdit.Shape.NoFrame)
        self.setStyleSheet("QTextEdit { background: transparent; }")
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def show_texts(self, texts: list[str]) -> None:
        """Show these paragraphs. If they extend those already shown, only the new ones are added."""
        if texts[: len(self.texts)] != self.texts:
            self.clear()
            self.texts = []
        cursor, apart = QTextCursor(self.document()), QTextBlockFormat()
        cursor.movePosition(QTextCursor.MoveOperation.End)
        apart.setTopMargin(6)
        for text in texts[len(self.texts) :]:
            if cursor.position():
                cursor.insertBlock(apart)
            cursor.insertText(text)
        self.texts = texts

    def _fit(self, size: QSizeF) -> None:
        self.setFixedHeight(min(math.ceil(size.height()), self.max_height))


class WarningsBox(QFrame):
    """A box of warnings, which hides itself when there are none."""

    def __init__(self, max_height: int = 150) -> None:
        super().__init__()
        self._title, self.list = label(role="caution", bold=True), ParagraphList(max_height)
        head = row(IconLabel("warning", "caution", 16), self._title, STRETCH, margins=(10, 7, 10, 0), spacing=6)
        self.setProperty("role", "caution")
        self.setProperty("rounded", True)
        self.setLayout(column(head, column(self.list, margins=(6, 0, 2, 4))))

    def show_warnings(self, contents: Contents, result: Result | None) -> None:
        """List the warnings of a result, each with the names of its writers and documents.

        For a ranking, the warnings about the known writing are included.
        """
        sources = [result, contents.known if isinstance(result, RankingResult) else None]
        texts = [contents.explain(each, source) for source in sources if source for each in source.warnings]
        self.list.show_texts(list(dict.fromkeys(texts)))
        self._title.setText(counted(len(self.list.texts), "warning"))
        self.setVisible(bool(texts))
