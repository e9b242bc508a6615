"""Decides whether the resolution that a file states is plausible."""

import math
from dataclasses import dataclass

from PIL import ExifTags, Image

_Dpi = tuple[float, float]
_PER_INCH = {2: 1.0, 3: 2.54}
"""The number of each TIFF and EXIF unit in an inch. Unit 1 means that only the ratio of the axes is known."""
_EXPOSURE_TAGS = {ExifTags.Base.FocalLength, ExifTags.Base.FNumber}


@dataclass(frozen=True)
class ResolutionLimits:
    """The range in which a stated resolution is believed."""

    min_dpi: int = 100
    """Programs write 1, 72 or 96 dpi when they do not know the resolution."""
    max_dpi: int = 9600
    """Scanners do not go higher."""
    min_unequal_dpi: int = 50
    """The lower limit for unequal axes, which no program writes by default. A standard fax is 204 by 98 dpi."""
    max_axis_ratio: int = 4
    """Axes that differ by a greater factor are ignored."""
    max_page_inches: int = 48
    """A resolution that would make the page longer than this is a default and not a measurement."""


PLAUSIBLE = ResolutionLimits()


@dataclass(frozen=True)
class Resolution:
    """What is reliably known about the physical size of a page's pixels."""

    dpi: _Dpi | None = None
    """The horizontal and vertical dots per inch, or None if the file gives no plausible values."""
    aspect: float = 1.0
    """A pixel's height divided by its width, if the file gives that but no plausible dpi."""

    def transposed(self) -> "Resolution":
        """Return the resolution with its two axes swapped."""
        return Resolution(self.dpi and (self.dpi[1], self.dpi[0]), 1 / self.aspect)


def plausible_resolution(across: float, down: float, size: tuple[int, int], *, measured: bool = True) -> Resolution:
    """Check the horizontal and vertical resolution that a file states, in dpi, and return the part that is plausible.

    The result holds both values, only the pixels' aspect ratio, or nothing. `size` is the image's width and height in
    pixels. `measured` is false if the stated numbers have no unit, in which case only their ratio is used.
    """
    if not all(math.isfinite(value) and value > 0 for value in (across, down)):
        return Resolution()
    low, high = sorted((round(across, 1), round(down, 1)))
    if low == 0 or high / low > PLAUSIBLE.max_axis_ratio:
        return Resolution()
    unequal = high / low > 1.02
    inches = max(size[0] / across, size[1] / down)
    plausible = low >= (PLAUSIBLE.min_unequal_dpi if unequal else PLAUSIBLE.min_dpi) and high <= PLAUSIBLE.max_dpi
    if measured and plausible and inches <= PLAUSIBLE.max_page_inches:
        return Resolution((round(across, 1), round(down, 1)))
    return Resolution(aspect=across / down if unequal else 1.0)


def resolution_of(image: Image.Image, size: tuple[int, int]) -> Resolution:
    """Return the resolution of the image's current frame as it is stored, before any EXIF rotation."""
    exif = image.getexif()
    # A camera writes 180, 300 or 350 dpi however far it stood from the page.
    if _EXPOSURE_TAGS & exif.get_ifd(ExifTags.IFD.Exif).keys():
        return Resolution()

    claims = []
    # Pillow's own figure for a TIFF may be left over from the frame before, and for EXIF it is one axis twice.
    if "jfif_density" in image.info:
        unit = image.info["jfif_unit"] + 1
        claims.append((image.info["jfif_density"], _PER_INCH.get(unit)))
    elif image.format not in ("TIFF", "JPEG", "MPO"):
        claims += [(image.info.get("dpi"), 1.0), (image.info.get("aspect"), None)]
    tagged = exif.get(ExifTags.Base.XResolution), exif.get(ExifTags.Base.YResolution)
    claims.append((tagged, _PER_INCH.get(exif.get(ExifTags.Base.ResolutionUnit, 2))))

    judged = []
    for pair, per_inch in claims:
        try:
            across, down = (float(value) * (per_inch or 1.0) for value in pair)
        except (TypeError, ValueError, ZeroDivisionError):
            continue
        judged.append(plausible_resolution(across, down, size, measured=per_inch is not None))
    return max(judged, key=lambda found: (found.dpi is not None, found.aspect != 1), default=Resolution())
