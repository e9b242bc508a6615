"""A canvas that passes mouse events to the current tool. The arrow keys and the space bar can replace the mouse."""

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from examiner_app.ui.page import colours
from examiner_app.ui.page.canvas import ARROW_KEYS, ZoomCanvas

DRAG_THRESHOLD = 4
"""A movement of at least this many screen pixels is a drag, not a click."""
STEP, FINE_STEP, LONG_STEP, PAN_MARGIN = 8, 1, 48, 12
"""In screen pixels: the crosshair's normal step, its steps with Shift and with Ctrl, and the edge at which it pans."""
LEFT = Qt.MouseButton.LeftButton
_PRESSING = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter)


class BaseTool:
    """The base of all tools. By itself it does nothing, so a drag pans the page."""

    cursor = Qt.CursorShape.CrossCursor
    advice = ""
    """The instructions for the examiner. A tool that has them can also be used with the keyboard."""
    needs_boxes = False
    """Whether word boxes must be shown while the tool is active."""
    drags = False
    """Whether the first press of the space bar holds the button down, and the second releases it."""

    def __init__(self, page: "ToolCanvas") -> None:
        self.page = page
        self.start: QPointF | None = None
        """The page coordinates at which the button was pressed, or None if it is not down."""
        self.now = QPointF()
        """The page coordinates of the pointer."""

    @property
    def usable(self) -> bool:
        """Whether the tool can act on the canvas at present."""
        return False

    def press(self, event: QMouseEvent) -> bool:
        """Handle a press of the left button. Returns True if the tool takes the drag, or False to let it pan."""
        if self.usable:
            self.start = self.now = self.page.to_page(event.position())
        return self.usable

    def move(self, event: QMouseEvent) -> None:
        """Handle a movement of the pointer."""
        self.now = self.page.to_page(event.position())
        self.page.update()

    def release(self, event: QMouseEvent) -> None:
        """Handle a release of the left button, and call `finish` if the tool took the press."""
        self.now = self.page.to_page(event.position())
        start, self.start = self.start, None
        if start is not None:
            self.finish(start, QLineF(start, self.now).length() * self.page.zoom >= DRAG_THRESHOLD)

    def finish(self, start: QPointF, dragged: bool) -> None:
        """Act on a completed click or drag, which began at `start` and ended at the pointer's position `self.now`."""

    def draw(self, painter: QPainter) -> None:
        """Paint the work in progress, in view coordinates."""


class ToolCanvas(ZoomCanvas):
    """A zoomable canvas with one active tool."""

    def __init__(self) -> None:
        super().__init__()
        self.tool = BaseTool(self)
        self.pointer: QPointF | None = None
        """The page coordinates of the mouse or of the keyboard's crosshair, if it is over the canvas."""
        self._by_keys = False

    def set_tool(self, tool: BaseTool) -> None:
        """Make this tool the active one."""
        self.tool = tool
        self.setCursor(tool.cursor)
        self.update()

    @property
    def has_crosshair(self) -> bool:
        """Whether the arrow keys move the pointer instead of the page."""
        return bool(self.tool.advice)

    def draw_tool(self, painter: QPainter) -> None:
        """Paint the tool's work in progress, and the crosshair if the keyboard is in use."""
        self.tool.draw(painter)
        if self._by_keys and self.has_crosshair and self.pointer is not None:
            at = self.to_view.map(self.pointer)
            painter.setPen(QPen(QColor(colours.CHOSEN), 1.5))
            painter.drawLines([QLineF(at + way * 4, at + way * 16) for way in ARROW_KEYS.values()])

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
        if not (self.page_size and self.has_crosshair and key in (*ARROW_KEYS, *_PRESSING)):
            super().keyPressEvent(event)
            return
        at = self._crosshair()
        if key in ARROW_KEYS:
            at += ARROW_KEYS[key] * key_step(event)
            inner = QRectF(self.rect()).adjusted(PAN_MARGIN, PAN_MARGIN, -PAN_MARGIN, -PAN_MARGIN)
            held = QPointF(min(max(at.x(), inner.left()), inner.right()), min(max(at.y(), inner.top()), inner.bottom()))
            if held != at:
                self.pan_by(held - at)
            at = held
        self.pointer, self._by_keys = self.to_page(at), True
        tool = self.tool
        mouse = QMouseEvent(QEvent.Type.MouseMove, at, at, LEFT, Qt.MouseButton.NoButton, event.modifiers())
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


def key_step(event: QKeyEvent, usual: int = STEP) -> int:
    """Return the distance that an arrow key moves, in screen pixels, according to its modifier keys."""
    if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
        return FINE_STEP
    return LONG_STEP if event.modifiers() & Qt.KeyboardModifier.ControlModifier else usual
