"""Pictures cut from the originals: thumbnails, pages and single words."""

from collections.abc import Callable, Iterable
from contextlib import suppress

import cv2
import numpy as np

from examiner_app.case.errors import CaseError
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import Place
from examiner_app.layout.ink import reduced
from examiner_app.scans.page import Page, ScanError

THUMBNAIL_PIXELS = 1_000_000
THUMBNAIL_SIDE = 400
CROP_PIXELS = 16_000_000
"""Pages are read at up to this size for cutting out words."""
CROP_MARGIN = 0.1


def pixel_aspect(dpi: tuple[float, float] | None) -> float:
    """A pixel's height over its width: about 2 on a fax."""
    return dpi[0] / dpi[1] if dpi else 1.0


def thumbnail(page: Page) -> bytes:
    width, height = page.width, page.height * pixel_aspect(page.dpi)
    factor = THUMBNAIL_SIDE / max(width, height, THUMBNAIL_SIDE)
    size = max(1, round(width * factor)), max(1, round(height * factor))
    small = cv2.resize(
        reduced(page.pixels, max(1, min(page.pixels.shape[:2]) // (2 * min(size)))), size, interpolation=cv2.INTER_AREA
    )
    return cv2.imencode(".jpg", small[..., ::-1] if small.ndim == 3 else small, [cv2.IMWRITE_JPEG_QUALITY, 85])[
        1
    ].tobytes()


def crop(page: Page, place: Place) -> np.ndarray:
    """The word in the original's own pixels, grey or RGB, turned upright and with a little paper around it."""
    quad = np.array(place.quad, np.float32)
    rows, columns = page.pixels.shape[:2]
    share = np.array([columns / page.width, rows / page.height], np.float32)
    true = quad * [1, pixel_aspect(page.dpi)] * share[0]
    width, height = (max(float(np.linalg.norm(true[corner] - true[0])), 1.0) for corner in (1, 3))
    margin = max(CROP_MARGIN * height, 3.0)
    upright = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32) + np.float32(margin)
    warp = cv2.getPerspectiveTransform(quad * share, upright)
    size = round(width + 2 * margin), round(height + 2 * margin)
    return cv2.warpPerspective(page.pixels, warp, size, flags=cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def crops(
    holdings: Holdings, places: Iterable[Place], checkpoint: Callable[[], None] = lambda: None
) -> dict[Place, np.ndarray]:
    """Cut out many words, reading each page once. A word whose original cannot be read is absent."""
    by_file: dict[tuple[str, str], dict[int, list[Place]]] = {}
    for place in places:
        by_file.setdefault((place.document, place.original), {}).setdefault(place.page, []).append(place)
    found = {}
    for source, by_page in by_file.items():
        checkpoint()
        with suppress(CaseError, ScanError):
            for page in holdings.pages(*source, list(by_page), CROP_PIXELS):
                found.update({place: crop(page, place) for place in by_page[page.index]})
                checkpoint()
    return found
