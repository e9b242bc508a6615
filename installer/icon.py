"""Converts the program's icon to the Windows format."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

DRAWING = Path(__file__).resolve().parents[1] / "resources" / "icons" / "examiner.svg"
SIDE = 256


def write_icon(path: Path) -> Path:
    """Render the icon to an image file, and return its path."""
    image = QImage(SIDE, SIDE, QImage.Format.Format_RGBA8888)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(DRAWING)).render(painter)
    Image.frombytes("RGBA", (SIDE, SIDE), bytes(image.constBits())).save(path)
    return path
