"""Makes the pictures that show a finding, from the original files."""

from dataclasses import dataclass

import cv2
import numpy as np
import pypdfium2.raw as raw

from ..bench.blending import apply_paper_gain, paper_gain, superimpose
from ..layout.analysis import MAX_DECODED_PIXELS
from ..layout.elements import Box
from ..layout.geometry import bounding_box, box_corners, scaling_matrix, translation_matrix, warp_image
from ..scans.limits import UnpackBudget
from ..scans.page import Page, ScanError
from ..scans.pdf_structure import read_pdf_structure
from ..scans.pdfium_tools import draw_area, recolour
from ..scans.read import FilePart, file_parts, read_page
from .findings import Concealment, Counterpart, Finding, HiddenContent
from .pdf_hidden import picture_pixels
from .pdf_objects import opened_page, opened_pdf
from .pdf_revisions import revision_ends

CONTEXT = 0.12
"""A picture shows this share of the page's width around a finding, and half as much above and below it."""
OVERLAY_CONTEXT = 0.008
"""The same for repeated writing, where the writing around the two places differs and would confuse the overlay."""
REVEALED_COLOUR = (200, 0, 0)
"""The RGB colour in which invisible text and strokes are drawn."""
OUTLINE_COLOUR = (240, 130, 0)
"""The RGB colour of the line around a finding. Few pens write in it."""


@dataclass(frozen=True, eq=False)
class Picture:
    """One picture of a finding, with a caption that says what it shows and how it was made."""

    caption: str
    pixels: np.ndarray
    """The picture as uint8, grey or RGB."""


def page_pictures(page: Page, box: Box | None, finding: Finding | None, other: Page | None = None) -> list[Picture]:
    """Return the pictures that illustrate a possible alteration, cut from the image of its page.

    For copied writing, `other` is the page that holds the other copy.
    """
    if finding and finding.counterpart and box and other:
        return _overlaid(page, box, finding.counterpart, other)
    pictures = [_outlined("The page", page, box)]
    if finding and finding.view:
        pixels = _cut(page, _around(box, page, CONTEXT))
        pictures.append(Picture(f"The same place, with {'; '.join(finding.view.steps())}", finding.view.apply(pixels)))
    return pictures


def file_pictures(finding: Finding, data: bytes, page: Page) -> list[Picture]:
    """Return the pictures of hidden content or of an earlier revision, which are drawn from the file `data`.

    `page` is the finding's page as a viewer shows it. It is not used if the finding has no page.
    """
    pictures, box = [], _around(finding.box, page, CONTEXT)
    if finding.earlier and finding.earlier.page is not None:
        earlier = earlier_page(data, finding.earlier.revision, finding.earlier.page, finding.part)
        caption = f"The page in revision {finding.earlier.revision}"
        if finding.page is None:
            return [Picture(caption, earlier.pixels)]
        pictures.append(_outlined(caption, earlier.sized(page.width, page.height), finding.box))
    if finding.page is None:
        return pictures
    pictures.append(_outlined("The page in the last revision" if finding.earlier else "The page", page, finding.box))
    if finding.hidden and (finding.hidden.objects or finding.hidden.concealment is Concealment.CROPPED):
        pictures.append(_revealed(finding.hidden, _part_with(data, page.index), page, box))
    return pictures


def earlier_page(data: bytes, revision: int, index: int, part: str = "") -> Page:
    """Draw a page of a PDF's earlier revision, which is numbered from 1. `part` names a PDF inside the file."""
    versions = (
        each.file.data[: ends[revision - 1]]
        for each in file_parts(data)[0]
        if each.name == part and 0 < revision <= len(ends := revision_ends(each.file.data))
    )
    if (version := next(versions, None)) is None:
        raise ScanError(f"The file has no revision {revision}.")
    return read_page(version, index, max_pixels=MAX_DECODED_PIXELS)


def _part_with(data: bytes, index: int) -> FilePart:
    return next(each for each in file_parts(data)[0] if index in each.pages)


def _around(box: Box | None, page: Page, context: float) -> Box:
    if box is None:
        return 0, 0, page.width, page.height
    margin = box_corners((-1, -0.5, 2, 1)) * context * page.width
    return bounding_box(box_corners(box) + margin, page.width, page.height)


def _to_pixels(page: Page) -> np.ndarray:
    return scaling_matrix(page.pixels.shape[1] / page.width, page.pixels.shape[0] / page.height)


def _cut(page: Page, box: Box) -> np.ndarray:
    x, y, width, height = bounding_box(box_corners(box) * _to_pixels(page).diagonal()[:2], *page.pixels.shape[1::-1])
    return page.pixels[y : y + height, x : x + width].copy()


def _outlined(caption: str, page: Page, box: Box | None) -> Picture:
    """Return a picture of the page around `box`, with a line drawn just outside the box."""
    around = _around(box, page, CONTEXT)
    pixels = _cut(page, around)
    if box is None:
        return Picture(caption, pixels)
    pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if pixels.ndim == 2 else pixels
    line = max(1, page.pixels.shape[1] // 1000)
    corners = (box_corners(box) - around[:2]) * _to_pixels(page).diagonal()[:2] + box_corners((-3, -3, 6, 6)) * line
    cv2.polylines(pixels, [np.round(corners).astype(np.int32)], True, OUTLINE_COLOUR, line)
    return Picture(f"{caption}, with the place outlined in orange", pixels)


def _overlaid(page: Page, box: Box, counterpart: Counterpart, other: Page) -> list[Picture]:
    box = _around(box, page, OVERLAY_CONTEXT)

    def seen(source: Page, matrix: np.ndarray) -> np.ndarray:
        to_source = _to_pixels(source) @ matrix @ translation_matrix(*box[:2])
        return cv2.bitwise_not(warp_image(cv2.bitwise_not(source.pixels), np.linalg.inv(to_source), box[2:]))

    own, moved = seen(page, np.eye(3)), seen(other, np.array(counterpart.matrix))
    lower, upper = (apply_paper_gain(each, paper_gain(each)) for each in (own, moved))
    return [
        Picture("This writing", own),
        Picture("The other writing, turned and resized to fit", moved),
        Picture(
            "This writing in blue under the other in red. Where they coincide, they are dark",
            superimpose(lower, upper, "tinted", 1.0),
        ),
    ]


def _revealed(hidden: HiddenContent, part: FilePart, page: Page, box: Box) -> Picture:
    number, whole = part.pages.index(page.index), "The whole picture, as the file stores it"
    if not hidden.objects:
        return Picture(whole, read_page(part.file.data, number, max_pixels=MAX_DECODED_PIXELS).pixels)
    area = box[0] / page.width, box[1] / page.height, box[2] / page.width, box[3] / page.height
    with (
        opened_pdf(read_pdf_structure(part.file.data, UnpackBudget()).data) as document,
        opened_page(document, number) as objects,
    ):
        left_out, caption = hidden.objects, "The same place, without what covers it"
        if hidden.concealment is Concealment.CROPPED:
            return Picture(whole, picture_pixels(objects.items[hidden.objects[0]]))
        if hidden.concealment is Concealment.OFF_PAGE:
            left_out, caption, area = (), "What lies outside the page", objects.area(hidden.objects)
        elif hidden.concealment is Concealment.INVISIBLE:
            left_out = tuple(set(range(len(objects.items))) - set(hidden.objects))
            caption = "The invisible content by itself, drawn in red"
            for index in hidden.objects:
                recolour(objects.items[index], REVEALED_COLOUR)
                raw.FPDFTextObj_SetTextRenderMode(objects.items[index], raw.FPDF_TEXTRENDERMODE_FILL)
        with objects.leaving_out(left_out):
            return Picture(caption, draw_area(objects.page, page.width, page.height, area, MAX_DECODED_PIXELS))
