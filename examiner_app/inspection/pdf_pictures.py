"""Tells the pictures that make up a PDF page's scan from those that were laid on the page."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pypdfium2.raw as raw

from ..scans.pdfium_tools import POINTS_PER_INCH, to_page
from .pdf_objects import PageObjects


@dataclass(frozen=True)
class PictureParameters:
    """Thresholds for sorting a page's pictures. Areas are shares of the page."""

    min_scan_area: float = 0.5
    """On a page with text, the pictures are a scan only if they take up this much."""
    max_strip_overlap: float = 0.1
    """The strips of one scan overlap by less than this share of the smaller."""
    min_layer_area: float = 0.3
    """Masks over a scan are a copier's layers (mixed raster content) if together they span this much."""
    finer_layer: float = 1.4
    """They are also its layers if they have this multiple of the scan's resolution, and the scan is coarse."""
    max_background_dpi: float = 200
    """A copier stores the background of such a page at no more than this resolution."""
    same_resolution: float = 0.02
    """Two pictures have the same resolution if the natural logarithm of the ratio is within this."""
    letterhead_height: float = 0.18
    """A picture that ends within this share of the page's height from the top is taken for a logo."""
    max_ink_share: float = 0.35
    """A signature or a patch of text is mostly paper. A picture with more ink is a photograph or a design."""
    min_side: int = 8
    """A picture with fewer preview pixels on a side is a rule or a bullet."""


PICTURES = PictureParameters()
_INK_CONTRAST = 50


@dataclass(frozen=True)
class PagePictures:
    """The images on a PDF page, sorted into those that make up a scan of the page and all others.

    Each image is given by its index in the page's list of objects.
    """

    scan: tuple[int, ...]
    """The picture or the strips that the page was scanned as."""
    layers: tuple[int, ...]
    """Further layers of that scan."""
    others: tuple[int, ...]
    dpi: float | None
    """The finest resolution in the scan."""


def sort_pictures(objects: PageObjects, masks: Mapping[tuple[int, int], tuple[int, int]]) -> PagePictures:
    """Classify the images on a PDF page, to tell a scan of the whole page from pictures that were placed on it.

    `masks` gives, for each image size, the size of that image's transparency mask if it has one.
    """
    pictures = np.flatnonzero(objects.pictures & (objects.shares > 0)).tolist()
    if not pictures:
        return PagePictures((), (), (), None)
    dpi = {index: _dpi(objects, index, masks) for index in pictures}
    largest = max(pictures, key=lambda index: round(objects.shares[index], 2))
    scan = [largest]
    for index in pictures:
        overlap = objects.shared_with(objects.bounds[index])[scan].sum()
        if overlap < PICTURES.max_strip_overlap * objects.shares[index] and _is_same(dpi[index], dpi[largest]):
            scan.append(index)
    has_text = (objects.texts & ~objects.unpainted).any() or objects.strokes.any()
    if has_text and objects.shares[scan].sum() < PICTURES.min_scan_area:
        return PagePictures((), (), tuple(pictures), None)
    rest = sorted(set(pictures) - set(scan))
    layers = _layers(objects, [each for each in rest if is_masked(objects, each, masks)], dpi, dpi[largest])
    if layers:  # A copier also cuts photographs out as pictures of their own, at the resolution of a layer.
        layers = [each for each in rest if any(_is_same(dpi[each], dpi[other]) for other in (largest, layers[0]))]
    others = tuple(sorted(set(rest) - set(layers)))
    return PagePictures(tuple(scan), tuple(layers), others, max(dpi[each] for each in (*scan, *layers)))


def _layers(objects: PageObjects, masked: list[int], dpi: Mapping[int, float], background_dpi: float) -> list[int]:
    if not masked:
        return []
    main = dpi[max(masked, key=lambda index: objects.shares[index])]
    alike = [each for each in masked if _is_same(dpi[each], main)]
    finer = background_dpi <= PICTURES.max_background_dpi and main >= PICTURES.finer_layer * background_dpi
    spanning = math.prod(objects.area(alike)[2:]) >= PICTURES.min_layer_area
    return alike if spanning or (finer and len(alike) > 2) else []


def _is_same(first: float, second: float) -> bool:
    return abs(math.log(first / second)) < PICTURES.same_resolution


def _dpi(objects: PageObjects, index: int, masks: Mapping[tuple[int, int], tuple[int, int]]) -> float:
    image = objects.items[index]
    (columns, rows), matrix = masks.get(size := image.get_px_size(), size), image.get_matrix().multiply(to_page(image))
    sides = math.hypot(matrix.a, matrix.b) + 1e-9, math.hypot(matrix.c, matrix.d) + 1e-9
    return float(POINTS_PER_INCH * max(columns / sides[0], rows / sides[1], 1e-9))


def is_masked(objects: PageObjects, index: int, masks: Mapping[tuple[int, int], tuple[int, int]]) -> bool:
    """Return whether the picture has a mask, or is itself a stencil, and so lets the page show through."""
    image = objects.items[index]
    return image.get_px_size() in masks or image.get_metadata().colorspace == raw.FPDF_COLORSPACE_UNKNOWN


def is_suspect(objects: PageObjects, pictures: PagePictures, index: int) -> bool:
    """Return whether the picture with this object index may have been pasted onto a PDF page to alter it.

    That is so if it lies on top of a scanned page, or if it is below the letterhead and has only sparse ink, as a
    signature does. Very small pictures are never suspect.
    """
    shown = objects.shown[objects.window(index)]
    if min(shown.shape) < PICTURES.min_side:
        return False
    if objects.beneath(index)[list(pictures.scan)].any():
        return True
    ink_share = (shown < np.percentile(shown, 95) - _INK_CONTRAST).mean()
    return bool(objects.bounds[index, 3] > PICTURES.letterhead_height and 0 < ink_share < PICTURES.max_ink_share)
