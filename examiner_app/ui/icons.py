"""The line drawings in resources/icons, drawn in the theme's colours for any pixel density."""

from functools import cache
from importlib import resources

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from examiner_app.ui import theme

SIZE = 18


@cache
def _source(name: str) -> bytes:
    return (resources.files("examiner_resources") / "icons" / f"{name}.svg").read_bytes()


def draw(painter: QPainter, name: str, colour: str, area: QRectF) -> None:
    """Draw the named icon in one colour, so that it fills an area."""
    QSvgRenderer(_source(name).replace(b"currentColor", colour.encode())).render(painter, area)


def _pixmap(name: str, colour: str, side: int) -> QPixmap:
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        draw(painter, name, colour, QRectF(0, 0, side, side))
    return pixmap


def icon(name: str) -> QIcon:
    """Return the named icon in the current theme, with its checked and disabled forms."""
    return _icon(name, theme.current())


@cache
def _icon(name: str, colours: theme.Theme) -> QIcon:
    made = QIcon()
    for side in (SIZE, SIZE * 2, SIZE * 3):
        made.addPixmap(_pixmap(name, colours.text, side))
        made.addPixmap(_pixmap(name, colours.accent, side), QIcon.Mode.Normal, QIcon.State.On)
        faint = _pixmap(name, colours.faint, side)
        for state in QIcon.State:
            made.addPixmap(faint, QIcon.Mode.Disabled, state)
    return made


def on_accent(name: str) -> QIcon:
    """Return the named icon in the colour that suits a background of the accent colour."""
    return QIcon(_pixmap(name, theme.current().on_accent, 3 * SIZE))


def application_icon() -> QIcon:
    """Return the program's icon in all the usual sizes."""
    made = QIcon()
    for side in (16, 32, 48, 64, 128, 256):
        made.addPixmap(_pixmap("examiner", "", side))
    return made
