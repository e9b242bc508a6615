"""A decoded page of a scan, and the errors that reading a scan can raise."""

from dataclasses import dataclass, replace

import numpy as np

MM_PER_INCH = 25.4
RelativeBox = tuple[float, float, float, float]
"""The x, y, width and height of a rectangle, as shares of the page's width and height."""
WHOLE_PAGE: RelativeBox = (0, 0, 1, 1)


class ScanError(Exception):
    """A file cannot be read. The message tells the examiner the cause, and the caller adds the file's name."""


@dataclass(frozen=True, eq=False)
class HandwritingLayer:
    """The part of a PDF page that can hold handwriting, drawn without the PDF's own text and mark-up."""

    pixels: np.ndarray
    area: RelativeBox
    """The part of the page that `pixels` shows. It reaches beyond the page where a page break cuts pen strokes."""
    text_areas: tuple[RelativeBox, ...]
    """The places where the PDF's own text lies on the page."""


@dataclass(frozen=True, eq=False)
class Page:
    """A page as a viewer shows it, with EXIF rotation applied and transparent areas made white."""

    pixels: np.ndarray
    """The image as uint8, grey (rows, columns) or RGB (rows, columns, 3). It may be smaller than the full size."""
    width: int
    height: int
    """`width` and `height` are the full size in pixels. Every box in the program is in these pixels."""
    dpi: tuple[float, float] | None = None
    """The horizontal and vertical resolution at full size, or None if the file gives no plausible one."""
    index: int = 0
    part: str = ""
    """The name of the embedded file that holds this page, such as an e-mail's attachment. It is otherwise empty."""
    handwriting_layer: HandwritingLayer | None = None
    revealed_ink: bool = False
    """Whether the page holds only white ink, which a viewer does not show. It is drawn in black."""

    def sized(self, width: int, height: int) -> "Page":
        """Return a copy that declares another original width and height, so that boxes use that size's coordinates."""
        dpi = self.dpi and (self.dpi[0] * width / self.width, self.dpi[1] * height / self.height)
        return (
            self if (width, height) == (self.width, self.height) else replace(self, width=width, height=height, dpi=dpi)
        )


class PageMemoryError(ScanError):
    """There was too little memory for a page. The file may be intact, and another attempt may succeed."""

    def __init__(self, index: int) -> None:
        super().__init__(f"There is not enough free memory for page {index + 1}. Close other programs and try again.")
