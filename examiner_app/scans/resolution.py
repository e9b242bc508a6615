"""Which of the resolutions that files claim deserve belief."""

import math
from dataclasses import dataclass

from PIL import ExifTags, Image

Dpi = tuple[float, float]

_LOWEST, _HIGHEST = 100, 9600  # programs write 1, 72 or 96 when they do not know
_LOWEST_UNEQUAL = 50  # nobody writes unequal axes by default, and a standard fax is 204 by 98
_LONGEST_PAGE_INCHES = 48
_MOST_UNEQUAL = 4
_PER_INCH = {2: 1.0, 3: 2.54}  # TIFF and EXIF units; 1 means that only the ratio is known
_EXPOSURE_TAGS = {ExifTags.Base.FocalLength, ExifTags.Base.FNumber}


@dataclass(frozen=True)
class Resolution:
    dpi: Dpi | None = None
    aspect: float = 1.0
    """A pixel's height over its width, where the file gives that and no believable dpi."""

    def turned(self) -> "Resolution":
        return Resolution(self.dpi and (self.dpi[1], self.dpi[0]), 1 / self.aspect)


def judge(across: float, down: float, size: tuple[int, int], *, measured: bool = True) -> Resolution:
    """`measured` is false for numbers that have no unit."""
    if not all(math.isfinite(value) and value > 0 for value in (across, down)):
        return Resolution()
    low, high = sorted((round(across, 1), round(down, 1)))
    if low == 0 or high / low > _MOST_UNEQUAL:
        return Resolution()
    unequal = high / low > 1.02
    inches = max(size[0] / across, size[1] / down)
    plausible = low >= (_LOWEST_UNEQUAL if unequal else _LOWEST) and high <= _HIGHEST
    if measured and plausible and inches <= _LONGEST_PAGE_INCHES:
        return Resolution((round(across, 1), round(down, 1)))
    return Resolution(aspect=across / down if unequal else 1.0)


def resolution_of(image: Image.Image, size: tuple[int, int]) -> Resolution:
    """Of the current frame as it is stored, before any EXIF rotation."""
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
        judged.append(judge(across, down, size, measured=per_inch is not None))
    return max(judged, key=lambda found: (found.dpi is not None, found.aspect != 1), default=Resolution())
