"""A ring around the widget that the Tab key has reached. Lists, sliders and canvases barely show their focus."""

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QColor, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QWidget

from examiner_app.ui import theme
from examiner_app.ui.painting import smooth_painter


class _Ring(QWidget):
    def __init__(self, focused: QWidget) -> None:
        super().__init__(focused)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(focused.size())
        focused.installEventFilter(self)
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.resize(watched.size())
        elif event.type() in (QEvent.Type.FocusOut, QEvent.Type.MouseButtonPress):
            self.hide()
            self.deleteLater()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            painter.setPen(QPen(QColor(theme.current().accent), 2))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 4, 4)


class FocusRing(QObject):
    """Draws a ring around each widget that receives the focus from the keyboard, for as long as `parent` exists."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._follow)

    def _follow(self, left: QWidget | None, reached: QWidget | None) -> None:
        tabbed = reached is not None and reached.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        if reached and tabbed and QApplication.mouseButtons() == Qt.MouseButton.NoButton:
            _Ring(reached)
