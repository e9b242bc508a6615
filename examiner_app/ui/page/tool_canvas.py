"""A canvas that hands the mouse to the tool in hand. The arrow keys and the space bar can stand in for the mouse."""

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from examiner_app.ui.page import colours
from examiner_app.ui.page.canvas import ARROWS, Canvas

DRAG = 4
"""Screen pixels that tell a drag from a click."""
STEP, FINE_STEP, LONG_STEP, EDGE = 8, 1, 48, 12
"""Screen pixels: the crosshair's steps, with Shift and with Ctrl, and how near the edge the page moves."""
LEFT = Qt.MouseButton.LeftButton
_PRESSING = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter)


class BaseTool:
    """It does nothing, so a drag pans."""

    cursor = Qt.CursorShape.CrossCursor
    advice = ""
    """How to use it. A tool that has advice can be worked by keyboard."""
    needs_boxes = False
    drags = False
    """By keyboard, the first press of the space bar holds the button down, and the second lets it go."""

    def __init__(self, page: "ToolCanvas") -> None:
        self.page = page
        self.start: QPointF | None = None
        """Where the button went down, on the page."""
        self.now = QPointF()

    @property
    def usable(self) -> bool:
        return False

    def press(self, event: QMouseEvent) -> bool:
        """Whether the tool takes this drag. If not, it pans."""
        if self.usable:
            self.start = self.now = self.page.to_page(event.position())
        return self.usable

    def move(self, event: QMouseEvent) -> None:
        self.now = self.page.to_page(event.position())
        self.page.update()

    def release(self, event: QMouseEvent) -> None:
        self.now = self.page.to_page(event.position())
        start, self.start = self.start, None
        if start is not None:
            self.finish(start, QLineF(start, self.now).length() * self.page.zoom >= DRAG)

    def finish(self, start: QPointF, dragged: bool) -> None:
        """The button has been let go."""

    def draw(self, painter: QPainter) -> None:
        """What is being made."""


class ToolCanvas(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.tool = BaseTool(self)
        self.pointer: QPointF | None = None
        """On the page: where the mouse is, or the crosshair that stands in for it."""
        self._by_keys = False

    def hold(self, tool: BaseTool) -> None:
        self.tool = tool
        self.setCursor(tool.cursor)
        self.update()

    @property
    def has_crosshair(self) -> bool:
        """Whether the arrow keys move the pointer, and not the page."""
        return bool(self.tool.advice)

    def draw_tool(self, painter: QPainter) -> None:
        self.tool.draw(painter)
        if self._by_keys and self.has_crosshair and self.pointer is not None:
            at = self.to_view.map(self.pointer)
            painter.setPen(QPen(QColor(colours.CHOSEN), 1.5))
            painter.drawLines([QLineF(at + way * 4, at + way * 16) for way in ARROWS.values()])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.page_size and not (event.button() == LEFT and self.tool.press(event)):
            super().mousePressEvent(event)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer, self._by_keys = self.to_page(event.position()), False
        if self.page_size:
            self.tool.move(event)
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self.page_size and event.button() == LEFT:
            self.tool.release(event)
            self.update()

    def leaveEvent(self, event: QEvent) -> None:
        if not self._by_keys:
            self.pointer = None
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if not (self.page_size and self.has_crosshair and key in (*ARROWS, *_PRESSING)):
            super().keyPressEvent(event)
            return
        at = self._crosshair()
        if key in ARROWS:
            at += ARROWS[key] * step_of(event)
            inner = QRectF(self.rect()).adjusted(EDGE, EDGE, -EDGE, -EDGE)
            held = QPointF(min(max(at.x(), inner.left()), inner.right()), min(max(at.y(), inner.top()), inner.bottom()))
            if held != at:
                self.pan_by(held - at)
            at = held
        self.pointer, self._by_keys = self.to_page(at), True
        tool, mouse = (
            self.tool,
            QMouseEvent(QEvent.Type.MouseMove, at, at, LEFT, Qt.MouseButton.NoButton, event.modifiers()),
        )
        tool.move(mouse)
        if key in _PRESSING and not event.isAutoRepeat():
            held_down = tool.start is not None
            if not held_down:
                tool.press(mouse)
            if held_down or not tool.drags:
                tool.release(mouse)
        self.update()

    def _crosshair(self) -> QPointF:
        """Where it is on screen. It starts in the middle."""
        at = self.to_view.map(self.pointer) if self.pointer is not None else None
        return at if at is not None and QRectF(self.rect()).contains(at) else QRectF(self.rect()).center()


def step_of(event: QKeyEvent, usual: int = STEP) -> int:
    if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
        return FINE_STEP
    return LONG_STEP if event.modifiers() & Qt.KeyboardModifier.ControlModifier else usual
