"""Pictures that are cut from the originals: thumbnails, masked pages and single words."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import cv2
import numpy as np

from examiner_app.case.errors import CaseError
from examiner_app.case.figures.masks import display_edits
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import StoredPageEdits, WordPlace
from examiner_app.case.records.contents import Contents
from examiner_app.engine.crops import WordCrop
from examiner_app.grouping import group_by
from examiner_app.layout.binarization import rasterize_masks
from examiner_app.layout.geometry import resize_image, scaling_matrix
from examiner_app.layout.ink import downsample
from examiner_app.scans.page import Page, ScanError

THUMBNAIL_PIXELS = 1_000_000
THUMBNAIL_SIDE = 400
CROP_PIXELS = 16_000_000
"""The greatest number of pixels at which a page is decoded for cutting out words."""
CROP_MARGIN = 0.2
"""The margin around a word, as a fraction of its shorter side."""
HATCH = 238, 205
"""The two grey levels of the hatching that replaces masked areas, so that they are not mistaken for blank paper."""


def pixel_aspect(dpi: tuple[float, float] | None) -> float:
    """Return a pixel's height divided by its width, which is about 2 on a fax."""
    return dpi[0] / dpi[1] if dpi else 1.0


def place_of(contents: Contents, document: str, page: int, word: WordCrop) -> WordPlace:
    """Return the place of a word that was found on a page of a document."""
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


def hidden_pixels(edits: StoredPageEdits, from_page: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Return a uint8 array of the picture's height and width, which is 1 wherever a mask touches the picture.

    `from_page` is the 3x3 transform from the page's pixels to those of the picture.
    """
    hidden = rasterize_masks(edits.for_layout(), from_page, np.zeros(pixels.shape[:2], np.uint8))
    return cv2.dilate(hidden, np.ones((3, 3), np.uint8)) if edits.masks or edits.shapes else hidden


def hatched(pixels: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Return the picture with its hidden pixels replaced. Anything merely drawn over could be recovered from a PDF."""
    if not hidden.any():
        return pixels
    (rows, columns), pitch = hidden.shape, max(6, max(hidden.shape) // 90)
    line = np.where(np.arange(rows + columns) % pitch < pitch / 5, HATCH[1], HATCH[0]).astype(np.uint8)
    stripes = np.ascontiguousarray(np.lib.stride_tricks.sliding_window_view(line, columns)[:rows])
    return cv2.copyTo(cv2.merge([stripes] * 3) if pixels.ndim == 3 else stripes, hidden, pixels.copy())


def hide_masked(page: Page, edits: StoredPageEdits) -> Page:
    """Return the page with everything that is masked replaced by hatching."""
    if not edits.masks and not edits.shapes:
        return page
    to_pixels = scaling_matrix(page.pixels.shape[1] / page.width, page.pixels.shape[0] / page.height)
    return replace(
        page, pixels=hatched(page.pixels, hidden_pixels(edits, to_pixels, page.pixels)), handwriting_layer=None
    )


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
    found, contents = {}, holdings.snapshot().contents
    for source, own in group_by(places, lambda place: (place.document, place.original)).items():
        checkpoint()
        by_page = group_by(own, lambda place: place.page)
        with suppress(CaseError, ScanError):
            for page in holdings.pages(*source, list(by_page), CROP_PIXELS):
                in_case = source[0] in contents.documents
                shown = hide_masked(page, display_edits(contents, source[0], page.index)) if in_case else page
                found.update({place: crop(shown, place) for place in by_page[page.index]})
                checkpoint()
    return found
