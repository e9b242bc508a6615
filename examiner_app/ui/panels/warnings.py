"""A result's warnings, each with the names of what it is about."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QListWidget, QWidget

from examiner_app.case.contents import Contents
from examiner_app.case.results import RankingResult, Result
from examiner_app.ui import theme
from examiner_app.ui.widgets import STRETCH, Glyph, column, counted, label, row, rule


class Sentences(QListWidget):
    """Wrapped plain sentences, as tall as they need up to a limit."""

    def __init__(self, tallest: int) -> None:
        super().__init__()
        self.tallest = tallest
        self.texts: list[str] = []
        self.setWordWrap(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setSpacing(2)
        self.setFont(theme.font(0.92))
        self.setFrameShape(QListWidget.Shape.NoFrame)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet("QListWidget { background: transparent; }")

    def show_texts(self, texts: list[str]) -> None:
        if texts != self.texts:
            if texts[: len(self.texts)] != self.texts:
                self.clear()
            self.texts = texts
            self.addItems(texts[self.count() :])
            self._fit()

    def _fit(self) -> None:
        needed = sum(self.sizeHintForRow(each) + 4 for each in range(min(self.count(), 20))) + 4
        self.setFixedHeight(min(needed, self.tallest))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()


class Warnings(QWidget):
    def __init__(self, tallest: int = 170) -> None:
        super().__init__()
        self._title, self.list = label(role="caution", bold=True), Sentences(tallest)
        head = row(Glyph("warning", "caution", 16), self._title, STRETCH, margins=(12, 8, 12, 2), spacing=6)
        self.setLayout(column(rule(), head, column(self.list, margins=(7, 0, 2, 4))))

    def show_for(self, contents: Contents, result: Result | None) -> None:
        sources = [result, contents.known if isinstance(result, RankingResult) else None]
        texts = [contents.explain(each, source) for source in sources if source for each in source.warnings]
        self.list.show_texts(list(dict.fromkeys(texts)))
        self._title.setText(counted(len(self.list.texts), "warning"))
        self.setVisible(bool(texts))
