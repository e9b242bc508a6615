"""A page that hands the mouse to the tool in hand."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from examiner_app.actions.focus import Side
from examiner_app.ui.page import colours, marks
from examiner_app.ui.page.options import View
from examiner_app.ui.page.page_view import PageView
from examiner_app.ui.page.tools import TOOLS, Tool
from examiner_app.ui.session import Session


class EditablePage(PageView):
    fit_asked = Signal()

    def __init__(self, session: Session, view: View, side: Side) -> None:
        super().__init__(session, view, side)
        self.tool: Tool = TOOLS["select"](self)
        self._tool_has_mouse = False

    def take_tool(self, name: str) -> None:
        self.tool = TOOLS[name](self)
        self.setCursor(self.tool.cursor)
        self.update()

    @property
    def shows_boxes(self) -> bool:
        return super().shows_boxes or self.tool.needs_boxes

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        self.tool.draw(painter)
        if self.tool.advice and self.editable:
            marks.tag(painter, QPointF(8, 26), f"{self.tool.advice} Esc to stop.", colours.WORD)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.spot is None:
            return
        if self.session.focus.front != self.side:
            self.session.look_at(front=self.side)
        if event.button() == Qt.MouseButton.RightButton and self.word_at(event.position()) not in self.words:
            self.pick_at(event.position())
        self._tool_has_mouse = event.button() == Qt.MouseButton.LeftButton and self.tool.press(event)
        if not self._tool_has_mouse:
            super().mousePressEvent(event)
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.spot and self.view.options.tool == "select" and event.button() == Qt.MouseButton.LeftButton:
            far = self.zoom < 1.2 * self.fitting_zoom()
            self.glide(3, self.from_middle(event.position())) if far else self.fit_asked.emit()
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.spot is not None:
            self.tool.move(event)
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self.spot is not None and event.button() == Qt.MouseButton.LeftButton:
            self.tool.release(event)
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.view.set(tool="select")
            self.take_tool("select")
            self.pick()
        else:
            super().keyPressEvent(event)
