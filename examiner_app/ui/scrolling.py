"""For what must stay usable on a very low screen."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLayout

from examiner_app.ui.widgets import Margins, Scroller, column


def scrolling(content: QLayout, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    """It fills the room that it is given, and scrolls only where that is too little."""
    scroller = Scroller()
    scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroller.fill(column(content, margins=margins))
    return column(scroller)
