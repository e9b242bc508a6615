"""From the bytes of a file to its pages, one at a time."""

import io
import math
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageOps

from examiner_app.scans.limits import MAX_PAGE_PIXELS
from examiner_app.scans.page import Page, ScanError

Image.MAX_IMAGE_PIXELS = MAX_PAGE_PIXELS


def count_pages(data: bytes) -> int:
    try:
        return getattr(Image.open(io.BytesIO(data)), "n_frames", 1)
    except OSError as error:
        raise ScanError("The file is not an image.") from error


def read_page(data: bytes, index: int, *, max_pixels: int | None = None) -> Page:
    try:
        source = Image.open(io.BytesIO(data))
        source.seek(index)
        image = ImageOps.exif_transpose(source)
        image = image.convert("L" if image.mode in ("1", "L") else "RGB")
    except OSError as error:
        raise ScanError("The file is damaged.") from error
    width, height = image.size
    if max_pixels and width * height > max_pixels:
        image = image.reduce(math.ceil(math.sqrt(width * height / max_pixels)))
    across, down = source.info.get("dpi", (0, 0))
    return Page(np.asarray(image), width, height, (float(across), float(down)) if across > 96 else None, index)


def read_pages(data: bytes, *, max_pixels: int | None = None) -> Iterator[Page]:
    for index in range(count_pages(data)):
        yield read_page(data, index, max_pixels=max_pixels)
