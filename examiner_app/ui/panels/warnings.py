"""A result's warnings, each with the names of what it is about."""

import math

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QTextEdit

from examiner_app.case.contents import Contents
from examiner_app.case.results import RankingResult, Result
from examiner_app.text import counted
from examiner_app.ui import theme
from examiner_app.ui.widgets import STRETCH, Glyph, column, label, row


class Sentences(QTextEdit):
    """Wrapped plain sentences, as tall as they need up to a limit."""

    def __init__(self, tallest: int) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.tallest = tallest
        self.texts: list[str] = []
        self.setFont(theme.font(0.92))
        self.setFrameShape(QTextEdit.Shape.NoFrame)
        self.setStyleSheet("QTextEdit { background: transparent; }")
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def show_texts(self, texts: list[str]) -> None:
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
        self.setFixedHeight(min(math.ceil(size.height()), self.tallest))


class Warnings(QFrame):
    def __init__(self, tallest: int = 150) -> None:
        super().__init__()
        self._title, self.list = label(role="caution", bold=True), Sentences(tallest)
        head = row(Glyph("warning", "caution", 16), self._title, STRETCH, margins=(10, 7, 10, 0), spacing=6)
        self.setProperty("role", "caution")
        self.setProperty("rounded", True)
        self.setLayout(column(head, column(self.list, margins=(6, 0, 2, 4))))

    def show_for(self, contents: Contents, result: Result | None) -> None:
        sources = [result, contents.known if isinstance(result, RankingResult) else None]
        texts = [contents.explain(each, source) for source in sources if source for each in source.warnings]
        self.list.show_texts(list(dict.fromkeys(texts)))
        self._title.setText(counted(len(self.list.texts), "warning"))
        self.setVisible(bool(texts))
