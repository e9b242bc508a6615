"""Finds what a PDF page holds and a viewer does not show, by drawing the page with and without some of its objects."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ..layout.geometry import resize_image
from ..layout.ink import to_grey
from ..scans.page import RelativeBox
from ..scans.pdfium_tools import is_white, paints_of, relative_box, to_page
from .findings import Concealment, HiddenContent
from .pdf_objects import PageObjects, joined_text
from .pdf_pictures import PagePictures


@dataclass(frozen=True)
class HiddenParameters:
    """Thresholds for hidden content. Lengths are in the pixels of a preview, and contrasts in grey levels."""

    mark_contrast: int = 70
    """The edge of a mark has at least this contrast."""
    flat_contrast: int = 25
    """A viewer shows nothing where the contrast is below this."""
    min_mark: tuple[int, int] = (3, 6)
    """The least width and height of covered marks. A covered rule is lower."""
    max_cover_segments: int = 13
    """A filled shape with more segments than a rounded box is a drawing, and not a cover, unless it is white."""
    min_chroma: int = 80
    """A shape is coloured if the channels of its fill differ by more than this."""
    min_invisible_segments: int = 40
    """Invisible paths with fewer segments in all are backgrounds, and not writing."""
    group_gap: int = 60
    """Hidden objects that lie within this distance make one finding."""
    min_cropped_share: float = 0.02
    """A picture is searched if at least this share of it is cut off."""
    min_cropped_marks: int = 5
    """The part that is cut off must hold this many marks of the size of letters."""
    picture_side: int = 1500
    """A cropped picture is searched at this many pixels on its longer side."""


HIDDEN = HiddenParameters()
Hidden = tuple[RelativeBox | None, HiddenContent]
"""Hidden content with its place, which is None if it lies outside the page."""
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def covered_content(objects: PageObjects, pictures: PagePictures) -> Iterator[Hidden]:
    """Yield the area and a description of each group of shapes or pictures that hides other content on a PDF page."""
    content = objects.pictures | objects.strokes | (objects.texts & ~objects.unpainted)
    # Text under a scan is how some programs store recognised text.
    for index in pictures.scan:
        content &= ~(objects.texts & objects.beneath(index))
    shapes = [each for each in np.flatnonzero(objects.paths).tolist() if _can_cover(objects.items[each])]
    # The coloured parts of a diagram overlap one another, so such a shape counts only on typed text or on a scan.
    document = content & (objects.texts | np.isin(np.arange(len(content)), pictures.scan))
    shapes = [i for i in shapes if not _is_coloured(objects.items[i]) or (objects.beneath(i) & document).any()]
    shapes, laid = ([i for i in each if (objects.beneath(i) & content).any()] for each in (shapes, pictures.others))
    scans = [each for each in pictures.scan if (objects.beneath(each) & objects.pictures)[list(pictures.others)].any()]
    # Shapes go first and alone, because a picture that is taken away cannot show what a shape hid of it.
    for covers, without in ((shapes, shapes), ([*laid, *scans], [*shapes, *laid, *scans])):
        if covers:
            lost = _edges(objects.preview(without), HIDDEN.mark_contrast)
            lost &= 1 - cv2.dilate(_edges(objects.shown, HIDDEN.flat_contrast), _NEIGHBOURS)
            hiding = [each for each in covers if _holds_marks(lost[objects.window(each)])]
            for group in objects.groups(hiding, 1):
                yield objects.area(group), HiddenContent(Concealment.COVERED, tuple(group), _text_under(objects, group))


def _can_cover(path: pdfium.PdfObject) -> bool:
    simple = raw.FPDFPath_CountSegments(path) <= HIDDEN.max_cover_segments
    return is_white(path) or (simple and "fill" in paints_of(path))


def _is_coloured(path: pdfium.PdfObject) -> bool:
    return bool(np.ptp(paints_of(path).get("fill", (0, 0, 0))[:3]) > HIDDEN.min_chroma)


def _edges(grey: np.ndarray, contrast: int) -> np.ndarray:
    return np.asarray(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _NEIGHBOURS) > contrast).view(np.uint8)


def _holds_marks(lost: np.ndarray) -> bool:
    return bool(lost.any(0).sum() >= HIDDEN.min_mark[0] and (lost.sum(1) > 1).sum() >= HIDDEN.min_mark[1])


def _text_under(objects: PageObjects, covers: Sequence[int]) -> str:
    beneath = np.any([objects.beneath(each) for each in covers], 0)
    left, top, width, height = objects.area(covers)
    under = []
    for each in (each for each in objects.characters if each.owner >= 0 and beneath[each.owner]):
        x, y, across, down = relative_box(objects.page, objects.text.get_charbox(each.index))
        under += [each] if 0 <= x + across / 2 - left <= width and 0 <= y + down / 2 - top <= height else []
    return joined_text(under)


def text_of(objects: PageObjects, indices: Sequence[int]) -> str:
    """Return the text of those objects on a PDF page that have the given indices."""
    wanted = set(indices)
    return joined_text(each for each in objects.characters if each.owner in wanted)


def invisible_content(objects: PageObjects, pictures: PagePictures, covers: Sequence[int]) -> Iterator[Hidden]:
    """Yield the area and a description of each group of text or strokes that is on a PDF page but cannot be seen.

    White text on white paper is an example. `covers` holds the indices of objects that are already known to hide
    something, and whatever lies beneath them is skipped.
    """
    candidates = (objects.texts | objects.strokes) & (objects.shares > 0)
    for index in covers:
        candidates &= ~objects.beneath(index)
    for index in (*pictures.scan, *pictures.others):  # Text on a picture is the output of text recognition.
        on_picture = objects.shared_with(objects.bounds[index]) > 0
        candidates &= ~(objects.texts & on_picture & (objects.unpainted | (index in pictures.scan)))
    is_typed = (objects.texts & ~objects.unpainted).any()
    invisible = [
        each
        for each in np.flatnonzero(candidates).tolist()
        if (is_typed and objects.unpainted[each]) or _is_flat(objects, each)
    ]
    for group in objects.groups(invisible, HIDDEN.group_gap):
        text = text_of(objects, group)
        segments = sum(raw.FPDFPath_CountSegments(objects.items[each]) for each in group if objects.strokes[each])
        if any(map(str.isalnum, text)) or segments >= HIDDEN.min_invisible_segments:
            yield objects.area(group), HiddenContent(Concealment.INVISIBLE, tuple(group), text)


def _is_flat(objects: PageObjects, index: int) -> bool:
    shown = objects.shown[objects.window(index)]
    return min(shown.shape) >= HIDDEN.min_mark[0] and int(np.ptp(shown)) < HIDDEN.flat_contrast


def cropped_pictures(objects: PageObjects) -> Iterator[Hidden]:
    """Yield each picture that has marks in a part which the page's edge or a clipping path cuts off."""
    for index in np.flatnonzero(objects.pictures & (objects.shares > 0)).tolist():
        image, bounds = objects.items[index], objects.bounds[index]
        limits = np.array([bounds, (0, 0, 1, 1), *_clips(objects.page, image)])
        low, high = limits[:, :2].max(0), limits[:, 2:].min(0)
        if (high - low).clip(0).prod() > (1 - HIDDEN.min_cropped_share) * (bounds[2:] - bounds[:2]).prod():
            continue
        grey = to_grey(picture_pixels(image))
        grey, _ = resize_image(grey, *[min(1.0, HIDDEN.picture_side / max(grey.shape))] * 2)
        ink = (grey < np.median(grey) - HIDDEN.mark_contrast).view(np.uint8)
        _, _, stats, middles = cv2.connectedComponentsWithStats(ink)
        letters = (stats[:, 2:4].min(1) >= HIDDEN.min_mark[0]) & (stats[:, 2:4].max(1) >= HIDDEN.min_mark[1])
        letters[0] = False
        matrix = image.get_matrix().multiply(to_page(image))
        corner, right, down = (
            np.array(relative_box(objects.page, matrix.on_point(*each) * 2)[:2]) for each in ((0, 1), (1, 1), (0, 0))
        )
        places = corner + middles[letters] / grey.shape[::-1] @ np.array([right - corner, down - corner])
        if ((places < low) | (places > high)).any(1).sum() >= HIDDEN.min_cropped_marks:
            yield (*low.tolist(), *(high - low).clip(0).tolist()), HiddenContent(Concealment.CROPPED, (index,))


def picture_pixels(image: pdfium.PdfImage) -> np.ndarray:
    """Return the whole of a picture as it is stored, as RGB."""
    with closing(image.get_bitmap()) as bitmap:
        return np.array(bitmap.to_pil().convert("RGB"))


def _clips(page: pdfium.PdfPage, item: pdfium.PdfObject | None) -> Iterator[tuple[float, ...]]:
    """Yield the bounds of each clipping path of an object, and of the forms that contain it."""
    while item is not None:
        clip = raw.FPDFPageObj_GetClipPath(item)
        for path in range(raw.FPDFClipPath_CountPaths(clip) if clip else 0):
            x, y, points = ctypes.c_float(), ctypes.c_float(), []
            for segment in range(raw.FPDFClipPath_CountPathSegments(clip, path)):
                raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, segment), x, y)
                points.append((x.value, y.value))
            if points:
                rectangle = to_page(item).on_rect(*np.min(points, 0).tolist(), *np.max(points, 0).tolist())
                left, top, width, height = relative_box(page, rectangle)
                yield left, top, left + width, top + height
        item = item.container
