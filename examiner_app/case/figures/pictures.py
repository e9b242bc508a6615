"""Pictures that are cut from the originals: thumbnails and single words."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np

from examiner_app.case.errors import CaseError
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import WordPlace
from examiner_app.case.records.contents import Contents
from examiner_app.engine.crops import WordCrop
from examiner_app.grouping import group_by
from examiner_app.layout.geometry import resize_image
from examiner_app.layout.ink import downsample
from examiner_app.scans.page import Page, ScanError

THUMBNAIL_PIXELS = 1_000_000
THUMBNAIL_SIDE = 400
CROP_PIXELS = 16_000_000
"""The greatest number of pixels at which a page is decoded for cutting out words."""
CROP_MARGIN = 0.2
"""The margin around a word, as a fraction of its shorter side."""


def pixel_aspect(dpi: tuple[float, float] | None) -> float:
    """Return a pixel's height divided by its width, which is about 2 on a fax."""
    return dpi[0] / dpi[1] if dpi else 1.0


def place_of(contents: Contents, document: str, page: int, word: WordCrop) -> WordPlace:
    """Return the `WordPlace` (document, original file, page and box) of a word that was found on a page."""
    original = contents.exhibit_of(document).sha256
    return WordPlace(document=document, original=original, page=page, box=word.box, quad=word.quad.tolist())


def thumbnail(page: Page) -> bytes:
    """Return a small JPEG of a page, with square pixels."""
    width, height = page.width, page.height * pixel_aspect(page.dpi)
    factor = THUMBNAIL_SIDE / max(width, height, THUMBNAIL_SIDE)
    size = max(1, round(width * factor)), max(1, round(height * factor))
    small = cv2.resize(
        downsample(page.pixels, max(1, min(page.pixels.shape[:2]) // (2 * min(size)))),
        size,
        interpolation=cv2.INTER_AREA,
    )
    blue_first = small[..., ::-1] if small.ndim == 3 else small
    return cv2.imencode(".jpg", blue_first, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


@dataclass(frozen=True, eq=False)
class WordImage:
    """The picture of one word, cut from its original."""

    pixels: np.ndarray
    """The greyscale or RGB picture. Its pixels are square."""
    share: float
    """The picture's resolution as a fraction of the page's full resolution."""


def quarter_turns(place: WordPlace) -> int:
    """Return the number of anticlockwise quarter turns that brings a word nearest to upright."""
    across, down = np.subtract(place.quad[3], place.quad[0])
    return round(float(np.arctan2(-across, down)) / (np.pi / 2))


def crop(page: Page, place: WordPlace) -> WordImage:
    """Cut out a word with a small margin. It is turned only by quarter turns, so its slant is preserved."""
    (x, y, width, height), (rows, columns) = place.box, page.pixels.shape[:2]
    margin, share = max(CROP_MARGIN * min(width, height), 3.0), np.array([columns / page.width, rows / page.height])
    left, top = np.maximum((np.array([x, y]) - margin) * share, 0).astype(int)
    right, bottom = np.ceil((np.array([x + width, y + height]) + margin) * share).astype(int)
    pixels = resize_image(page.pixels[top:bottom, left:right], 1, pixel_aspect(page.dpi) * share[0] / share[1])[0]
    return WordImage(np.rot90(pixels, quarter_turns(place)).copy(), float(share[0]))


def crops(
    holdings: Holdings, places: Iterable[WordPlace], checkpoint: Callable[[], None] = lambda: None
) -> dict[WordPlace, WordImage]:
    """Cut out many words, decoding each page once. Masked areas are hidden, and unreadable originals are skipped."""
    found = {}
    for source, own in group_by(places, lambda place: (place.document, place.original)).items():
        checkpoint()
        by_page = group_by(own, lambda place: place.page)
        with suppress(CaseError, ScanError):
            for page in holdings.pages(*source, list(by_page), CROP_PIXELS):
                found.update({place: crop(page, place) for place in by_page[page.index]})
                checkpoint()
    return found
