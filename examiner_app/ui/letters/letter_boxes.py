"""An editor that shows one word enlarged, with a box on each letter that the examiner can drag."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPolygonF, QTransform
from PySide6.QtWidgets import QWidget

from examiner_app.engine.line_image import LINE_HEIGHT
from examiner_app.layout.geometry import box_corners, transform_points
from examiner_app.letters.transcript import Transcript
from examiner_app.scans.page import Page
from examiner_app.ui import theme
from examiner_app.ui.page.image_pyramid import to_qimage
from examiner_app.ui.page.marks import with_alpha
from examiner_app.ui.painting import draw_hint, set_style

HEIGHT, GRIP = 150, 5
"""The widget's height, and the distance within which the pointer grabs an edge, in screen pixels."""
MIN_LETTER_WIDTH = 2.0
"""The minimum width of a letter, in columns of the transcript's line image."""
HELP = (
    "Drag a letter's box or one of its edges to correct it. Drag below the boxes to select a part to search for. With "
    "the keyboard, ← and → select a letter. Hold Ctrl to move its left edge, or Shift to move its right edge."
)


def _transform(matrix: np.ndarray) -> QTransform:
    return QTransform(*(matrix / matrix[2, 2]).T.ravel().tolist())


class LetterBoxEditor(QWidget):
    """Shows one word with a box around each letter, and lets the examiner move the boxes.

    The word is drawn on a horizontal baseline, and keeps its slant. Positions are pixel columns of the transcript's
    line image.
    """

    dragged = Signal(object)
    """Emitted with the letters' new (letters, 2) columns when the examiner has moved a box."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(HEIGHT)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Letter boxes")
        self.setToolTip(f"<qt>{HELP}</qt>")
        self.editable, self.letter = False, 0
        self.piece: tuple[float, float] | None = None
        """The left and right column of the part that is selected for a search by example, if any."""
        self.columns, self._text, self._span = np.zeros((0, 2)), "", (0, 1)
        self._to_page = np.eye(3)
        self._picture: tuple[QRectF, QImage] | None = None
        self._drag: tuple[float, np.ndarray, np.ndarray] | None = None

    def show_word(self, transcript: Transcript | None, index: int = 0, page: Page | None = None) -> None:
        """Show word `index` of a transcript, cut from its page. Without a transcript or a page, show nothing."""
        self._picture, self._drag, before = None, None, self._span
        if transcript and page:
            letters, word = transcript.letters_of(index), transcript.words[index]
            self.columns, self._text, self._span = letters.columns.astype(float), letters.text, word.span
            self._to_page = transcript.to_page[index]
            ratio = np.divide(page.pixels.shape[1::-1], (page.width, page.height))
            around = transform_points(
                self._to_page, box_corners((word.span[0] - 8, -6, word.span[1] - word.span[0] + 16, LINE_HEIGHT + 10))
            )
            (left, top), (right, bottom) = np.maximum([around.min(0), around.max(0)] * ratio, 0).astype(int)
            pixels = page.pixels[top:bottom, left:right]
            self._picture = QRectF(*(left, top) / ratio, *pixels.shape[1::-1] / ratio), to_qimage(pixels)
            if before != self._span:
                self.letter, self.piece = 0, None
            self.letter = min(self.letter, max(len(self.columns) - 1, 0))
        self.update()

    @property
    def to_view(self) -> QTransform:
        """The transform from the line image's columns and rows to the widget."""
        along, down = self._to_page[:2, 0], self._to_page[:2, 1]
        direction = 1 if along[0] * down[1] > along[1] * down[0] else -1
        shear, (left, right) = direction * float(along @ down / (along @ along)), self._span
        scale = min((HEIGHT - 34) / LINE_HEIGHT / 1.1, (self.width() - 20) / (right - left + LINE_HEIGHT * abs(shear)))
        view = QTransform(direction * scale, 0, shear * scale, scale, self.width() / 2, HEIGHT / 2 - 2)
        return QTransform.fromTranslate(-(left + right) / 2, -LINE_HEIGHT / 2) * view

    def _frame(self, left: float, right: float) -> QPolygonF:
        return self.to_view.map(
            QPolygonF([QPointF(*point) for point in box_corners((left, 0, right - left, LINE_HEIGHT))])
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        shades = theme.current()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(shades.window))
            if self._picture is None:
                draw_hint(painter, self.rect(), "Select a word to see its letters.")
                return
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(_transform(np.linalg.inv(self._to_page)) * self.to_view)
            painter.drawImage(*self._picture)
            painter.resetTransform()
            if self.piece:
                set_style(painter, fill=with_alpha(shades.accent, 50))
                painter.drawPolygon(self._frame(*self.piece))
            for number, (letter, columns) in enumerate(zip(self._text, self.columns.tolist(), strict=True)):
                if letter != " ":
                    frame, chosen = self._frame(*columns), number == self.letter and self.hasFocus()
                    set_style(painter, "#e8590c", 2.2 if chosen else 0.9)
                    painter.drawPolygon(frame)
                    painter.setPen(QColor(shades.text))
                    foot = (frame.at(2) + frame.at(3)) / 2
                    painter.drawText(QRectF(foot.x() - 15, HEIGHT - 20, 30, 18), Qt.AlignmentFlag.AlignCenter, letter)

    def _held(self, event: QMouseEvent) -> tuple[float, np.ndarray]:
        """Return the column under the pointer, and a mask of the edges that a drag would move. Shared edges move
        together.
        """
        at, none = self.to_view.inverted()[0].map(event.position()), np.zeros(self.columns.shape, bool)
        if not self.editable or not 0 <= at.y() <= LINE_HEIGHT or not len(self.columns):
            return at.x(), none
        away = np.abs(self.columns - at.x()) * abs(self.to_view.m11())
        inside = np.flatnonzero((self.columns[:, 0] < at.x()) & (at.x() < self.columns[:, 1]))[:1]
        if away.min() < GRIP:
            return at.x(), away < away.min() + 0.5
        none[inside] = True
        return at.x(), none

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._picture:
            start, edges = self._held(event)
            self._drag, self.piece = (start, edges, self.columns), None
            self.letter = int(edges.any(1).argmax()) if edges.any() else self.letter
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        column, under = self._held(event)
        if self._drag is None:
            shapes = Qt.CursorShape.IBeamCursor, Qt.CursorShape.SplitHCursor, Qt.CursorShape.OpenHandCursor
            self.setCursor(shapes[int(under.sum(1).max(initial=0))])
            return
        start, edges, before = self._drag
        if edges.any():
            self.columns = self._moved(before, edges, column - start)
        else:
            self.piece = max(min(start, column), self._span[0]), min(max(start, column), self._span[1])
        self.update()

    def _moved(self, columns: np.ndarray, edges: np.ndarray, step: float) -> np.ndarray:
        """Return the columns with `edges` moved by `step`, within the word and leaving each letter some width."""
        spare = np.maximum(columns[:, 1] - columns[:, 0] - MIN_LETTER_WIDTH, 0)
        least = max(self._span[0] - columns[edges].min(), -spare[edges[:, 1] & ~edges[:, 0]].min(initial=np.inf))
        most = min(self._span[1] - columns[edges].max(), spare[edges[:, 0] & ~edges[:, 1]].min(initial=np.inf))
        return np.asarray(columns + edges * np.clip(step, least, most))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag and np.abs(self.columns - drag[2]).max(initial=0) > 0.2:
            self.dragged.emit(self.columns)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step is None or self._picture is None or not len(self.columns):
            super().keyPressEvent(event)
            return
        step *= 1 if self.to_view.m11() > 0 else -1
        edges = np.zeros(self.columns.shape, bool)
        keys = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
        edges[self.letter] = [bool(event.modifiers() & key) for key in keys]
        if not edges.any():
            self.letter = min(max(self.letter + step, 0), len(self.columns) - 1)
            self.piece = tuple(self.columns[self.letter])
        elif self.editable:
            self.columns = self._moved(self.columns, edges, step)
            self.dragged.emit(self.columns)
        self.update()
