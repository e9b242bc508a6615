"""One decoded page of a scan."""

from dataclasses import dataclass

import numpy as np


class ScanError(Exception):
    """A file cannot be read. The message names the cause in an examiner's words, and not the file."""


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


class OutOfMemory(ScanError):
    """Says nothing against the file: another try may succeed."""

    def __init__(self, index: int) -> None:
        super().__init__(f"There is not enough free memory for page {index + 1}. Close other programs and try again.")
