"""Lists the objects that a PDF page draws, in their order. Call everything here while PDFium's lock is held."""

import ctypes
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ..layout.ink import to_grey
from ..scans.page import WHOLE_PAGE, RelativeBox
from ..scans.pdfium_tools import POINTS_PER_INCH, draw_area, is_stroke, using_pdfium, whole_area_of

PREVIEW_DPI = 110
"""The resolution at which pages are drawn to see what they show. Small print can still be told from blank paper."""
MAX_PREVIEW_PIXELS = 12_000_000
"""A larger page is drawn more coarsely."""
_UNPAINTED_TEXT = raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP


@dataclass(frozen=True)
class Character:
    """One character of a page's text."""

    text: str
    owner: int
    """The index of the object that draws it, or -1 for a space or a line break that PDFium has inferred."""
    index: int
    """Its index in PDFium's text page."""


class PageObjects:
    """An open PDF page with its objects. Arrays have one entry for each object, from the first drawn to the last."""

    def __init__(self, page: pdfium.PdfPage, text: pdfium.PdfTextPage) -> None:
        self.page, self.text = page, text
        self.items = [each for each in page.get_objects() if each.type != raw.FPDF_PAGEOBJ_FORM]
        areas = np.array([whole_area_of(page, each) for each in self.items]).reshape(-1, 4)
        self.bounds = np.hstack([areas[:, :2], areas[:, :2] + areas[:, 2:]])
        """The left, top, right and bottom, as shares of the page's width and height. They may lie outside it."""
        kinds = np.array([each.type for each in self.items])
        self.pictures, self.texts = kinds == raw.FPDF_PAGEOBJ_IMAGE, kinds == raw.FPDF_PAGEOBJ_TEXT
        self.paths, self.strokes = kinds == raw.FPDF_PAGEOBJ_PATH, np.array(list(map(is_stroke, self.items)), bool)
        self.unpainted = np.array(list(map(_is_unpainted, self.items)), bool)
        """Whether the object is text in a mode that paints nothing."""
        self.shares = self.shared_with(np.array([0, 0, 1, 1]))
        """The share of the page that the object's box takes up."""

    def shared_with(self, bounds: np.ndarray) -> np.ndarray:
        """Return the share of the page that each object's box has in common with these bounds."""
        sides = np.minimum(self.bounds[:, 2:], bounds[2:]) - np.maximum(self.bounds[:, :2], bounds[:2])
        return np.asarray(sides.clip(0).prod(1))

    def beneath(self, index: int) -> np.ndarray:
        """Return whether each object is drawn before this one, and overlaps it."""
        return (self.shared_with(self.bounds[index]) > 0) & (np.arange(len(self.items)) < index)

    def area(self, indices: Sequence[int] | np.ndarray) -> RelativeBox:
        """Return the area that encloses some objects."""
        low, high = self.bounds[list(indices), :2].min(0), self.bounds[list(indices), 2:].max(0)
        return (*low.tolist(), *(high - low).tolist())

    @cached_property
    def preview_size(self) -> tuple[int, int]:
        """The width and height in pixels at which the page is drawn."""
        width, height = self.page.get_size()
        scale = min(PREVIEW_DPI / POINTS_PER_INCH, math.sqrt(MAX_PREVIEW_PIXELS / (width * height)))
        return max(1, round(width * scale)), max(1, round(height * scale))

    def window(self, index: int) -> tuple[slice, slice]:
        """Return the row and column slices that an object's bounding box covers in a low-resolution image of the
        page."""
        left, top, right, bottom = self.bounds[index].clip(0, 1) * (self.preview_size * 2)
        return slice(int(top), math.ceil(bottom)), slice(int(left), math.ceil(right))

    @cached_property
    def shown(self) -> np.ndarray:
        """A grey preview of the page as a viewer shows it."""
        return self.preview()

    def preview(self, without: Iterable[int] = ()) -> np.ndarray:
        """Return a grey preview of the page, with some objects left out."""
        with self.leaving_out(without):
            return to_grey(draw_area(self.page, *self.preview_size, WHOLE_PAGE, None))

    @contextmanager
    def leaving_out(self, indices: Iterable[int]) -> Iterator[None]:
        """Hide some of the page's objects from rendering until the `with` block ends."""
        items = [self.items[index] for index in indices]
        for each in items:
            raw.FPDFPageObj_SetIsActive(each, False)
        try:
            yield
        finally:
            for each in items:
                raw.FPDFPageObj_SetIsActive(each, True)

    @cached_property
    def characters(self) -> list[Character]:
        """The page's text in reading order, including text that is not shown."""
        owners = {_address(each.raw): index for index, each in enumerate(self.items)}
        return [
            Character(
                chr(min(raw.FPDFText_GetUnicode(self.text, index), 0x10FFFF)).encode(errors="replace").decode(),
                owners.get(_address(raw.FPDFText_GetTextObject(self.text, index)), -1),
                index,
            )
            for index in range(self.text.count_chars())
        ]

    def groups(self, indices: Sequence[int] | np.ndarray, gap: int) -> list[list[int]]:
        """Divide objects on the page into groups whose members lie within `gap` preview pixels of one another."""
        if not len(indices):
            return []
        painted, groups = np.zeros(self.preview_size[::-1], np.uint8), dict[int, list[int]]()
        for index in indices:
            painted[self.window(index)] = 1
        labels = cv2.connectedComponents(cv2.dilate(painted, np.ones((gap, gap), np.uint8)))[1]
        for index in indices:
            groups.setdefault(int(labels[self.window(index)].max(initial=0)), []).append(int(index))
        return list(groups.values())


def joined_text(characters: Iterable[Character]) -> str:
    """Join characters selected from a PDF page into a string, with a space wherever the selection skips characters."""
    text, last = [], -1
    for each in characters:
        text.append(each.text if each.index == last + 1 else f" {each.text}")
        last = each.index
    return " ".join("".join(text).split())


def _address(handle: object) -> int | None:
    return ctypes.cast(handle, ctypes.c_void_p).value  # type: ignore[arg-type]


def _is_unpainted(item: pdfium.PdfObject) -> bool:
    return bool(item.type == raw.FPDF_PAGEOBJ_TEXT and raw.FPDFTextObj_GetTextRenderMode(item) in _UNPAINTED_TEXT)


@contextmanager
def opened_pdf(data: bytes) -> Iterator[pdfium.PdfDocument]:
    """Open a PDF from its bytes for a `with` block, and close it afterwards.

    PDFium is not thread-safe, so a lock guards it. That lock is held only while opening and closing the file, which
    lets other threads use PDFium while the block runs.
    """
    with using_pdfium():
        document = pdfium.PdfDocument(data)
    try:
        yield document
    finally:
        with using_pdfium():
            document.close()


@contextmanager
def opened_page(document: pdfium.PdfDocument, index: int) -> Iterator[PageObjects]:
    """Open one page of a PDF for a `with` block, and yield its objects.

    PDFium is not thread-safe, so other threads are locked out of it until the block ends.
    """
    with using_pdfium(index), closing(document[index]) as page, closing(page.get_textpage()) as text:
        yield PageObjects(page, text)
