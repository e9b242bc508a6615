"""One decoded page of a scan."""

from dataclasses import dataclass, replace

import numpy as np

Area = tuple[float, float, float, float]
"""x, y, width and height, as shares of a page's."""
WHOLE: Area = (0, 0, 1, 1)


class ScanError(Exception):
    """A file cannot be read. The message names the cause in an examiner's words, and not the file."""


@dataclass(frozen=True, eq=False)
class Untyped:
    """The part of a PDF's page that can hold handwriting, drawn without the file's own text and mark-up."""

    pixels: np.ndarray
    area: Area
    typed: tuple[Area, ...]
    """Where the text is."""


@dataclass(frozen=True, eq=False)
class Page:
    """A page as a viewer shows it: EXIF rotation applied, transparency laid on white."""

    pixels: np.ndarray
    """uint8, grey (rows, columns) or RGB (rows, columns, 3). Smaller than the page when it was read reduced."""
    width: int
    height: int
    """The full size. Every box in the program is in these pixels."""
    dpi: tuple[float, float] | None = None
    """Across and down, at full size. None when the file gives no believable resolution."""
    index: int = 0
    part: str = ""
    """The name of the file that the page is in, where that lies inside another."""
    untyped: Untyped | None = None

    def sized(self, width: int, height: int) -> "Page":
        """The same picture, with boxes measured as on a page of this size."""
        dpi = self.dpi and (self.dpi[0] * width / self.width, self.dpi[1] * height / self.height)
        return (
            self if (width, height) == (self.width, self.height) else replace(self, width=width, height=height, dpi=dpi)
        )


class OutOfMemory(ScanError):
    """Says nothing against the file: another try may succeed."""

    def __init__(self, index: int) -> None:
        super().__init__(f"There is not enough free memory for page {index + 1}. Close other programs and try again.")
