"""A page view that the examiner can edit with the current tool."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from examiner_app.actions.focus import Side
from examiner_app.ui.page.options import ViewSettings
from examiner_app.ui.page.page_view import PageView
from examiner_app.ui.page.tools import PAGE_TOOLS
from examiner_app.ui.session import Session

_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class EditablePage(PageView):
    """Adds the editing tools and their mouse and keyboard handling to a page view."""

    fit_asked = Signal()

    def __init__(self, session: Session, view: ViewSettings, side: Side) -> None:
        super().__init__(session, view, side)
        self.activate_tool("select")

    def activate_tool(self, name: str) -> None:
        """Activate the tool with this name, or the Select tool if a page has no such tool."""
        self.set_tool(PAGE_TOOLS.get(name, PAGE_TOOLS["select"])(self))

    def has_tool(self, name: str) -> bool:
        """Return whether a page has a tool with this name."""
        return name in PAGE_TOOLS

    @property
    def shows_boxes(self) -> bool:
        """Whether word boxes are drawn. A tool that works on them always shows them."""
        return super().shows_boxes or self.tool.needs_boxes

    def _come_to_front(self) -> None:
        if self.spot and self.session.focus.front != self.side:
            self.session.look_at(front=self.side)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.spot is None:
            return
        self._come_to_front()
        if event.button() == Qt.MouseButton.RightButton and self.word_at(event.position()) not in self.words:
            self.pick_at(event.position())
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.spot and self.view.options.tool == "select" and event.button() == Qt.MouseButton.LeftButton:
            far = self.zoom < 1.2 * self.fitting_zoom()
            self.zoom_smoothly(3, self.from_middle(event.position())) if far else self.fit_asked.emit()
        else:
            self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, modifiers = Qt.Key(event.key()), event.modifiers()
        self._come_to_front()
        if key == Qt.Key.Key_Escape:
            self.view.set(tool="select", loupe=self.view.options.loupe and self.view.options.tool != "select")
            self.activate_tool("select")
            self.pick()
        elif key in _STEPS and modifiers & Qt.KeyboardModifier.ControlModifier and not self.has_crosshair:
            self.pick_next(_STEPS[key], add=bool(modifiers & Qt.KeyboardModifier.ShiftModifier))
        else:
            super().keyPressEvent(event)
