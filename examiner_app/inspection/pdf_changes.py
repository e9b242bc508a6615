"""Compares an earlier version of a PDF with the last, by what the pages show and by their text."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import pypdfium2 as pdfium
from rapidfuzz.distance import Levenshtein

from ..scans.limits import UnpackBudget
from ..scans.page import WHOLE_PAGE, RelativeBox
from ..scans.pdf_structure import read_pdf_structure
from ..scans.pdfium_tools import relative_box
from .pdf_objects import Character, PageObjects, joined_text, opened_page, opened_pdf
from .pdf_revisions import Revision, without_signatures

MIN_CONTRAST = 60
"""A pixel has changed if it differs by this many grey levels. Compressing a scan again changes it less."""
MIN_CHANGED_PIXELS = 3
"""A page has changed if this many pixels of its preview have. A decimal point has about four."""


@dataclass(frozen=True)
class PageChange:
    """A page of a PDF that looks different in the last revision than in an earlier one."""

    earlier: int | None
    last: int | None
    """The page's index in each version. One is None for a page that was added or removed."""
    area: RelativeBox | None = None
    """Where the last version differs."""
    passages: tuple[tuple[str, str], ...] = ()
    """Each changed passage of text, as it read and as it now reads."""


def comparable(data: bytes) -> bytes:
    """Return a version of a PDF with its filled-in fields drawn on the pages, and without its signatures' boxes."""
    return read_pdf_structure(without_signatures(data), UnpackBudget()).data


def page_changes(
    data: bytes, earlier: Revision, last_document: pdfium.PdfDocument, last: Revision, checkpoint: Callable[[], None]
) -> Iterator[PageChange]:
    """Yield the pages that look different between an earlier revision of a PDF and its last one.

    `data` holds the earlier revision. The last is given as an open document, prepared by the function `comparable`.
    """
    steps = Levenshtein.opcodes(earlier.digests, last.digests)
    pairs = [
        pair
        for step in steps
        if step.tag != "equal"
        for pair in itertools.zip_longest(range(step.src_start, step.src_end), range(step.dest_start, step.dest_end))
    ]
    if not pairs:
        return
    with opened_pdf(comparable(data)) as document:
        for before, after in pairs:
            checkpoint()
            if before is None or after is None:
                yield PageChange(before, after)
                continue
            with opened_page(document, before) as old, opened_page(last_document, after) as new:
                area = _changed_area(old.shown, new.shown)
                passages, words = _changed_text(old, new) if area else ((), None)
            if area:
                yield PageChange(before, after, words or area, passages)


def _changed_area(old: np.ndarray, new: np.ndarray) -> RelativeBox | None:
    if old.shape != new.shape:
        return WHOLE_PAGE
    changed = (cv2.absdiff(old, new) >= MIN_CONTRAST).view(np.uint8)
    if cv2.countNonZero(changed) < MIN_CHANGED_PIXELS:
        return None
    x, y, width, height = np.divide(cv2.boundingRect(changed), new.shape[::-1] * 2).tolist()
    return x, y, width, height


def _words(objects: PageObjects) -> list[list[Character]]:
    painted = (each for each in objects.characters if each.owner < 0 or not objects.unpainted[each.owner])
    return [list(word) for is_gap, word in itertools.groupby(painted, lambda each: each.text.isspace()) if not is_gap]


def _changed_text(old: PageObjects, new: PageObjects) -> tuple[tuple[tuple[str, str], ...], RelativeBox | None]:
    """Return the changed passages, and the area of the first new passage, which is small enough to be read."""
    before, after = _words(old), _words(new)
    texts = [list(map(joined_text, words)) for words in (before, after)]
    passages, written = [], list[Character]()
    for is_equal, steps in itertools.groupby(Levenshtein.opcodes(*texts), lambda step: step.tag == "equal"):
        if not is_equal:
            first, last = (own := list(steps))[0], own[-1]
            was, now = slice(first.src_start, last.src_end), slice(first.dest_start, last.dest_end)
            passages.append((" ".join(texts[0][was]), " ".join(texts[1][now])))
            written = written or list(itertools.chain(*after[now]))
    if not written:
        return tuple(passages), None
    boxes = np.array([new.text.get_charbox(each.index) for each in written])
    return tuple(passages), relative_box(new.page, (*boxes[:, :2].min(0).tolist(), *boxes[:, 2:].max(0).tolist()))
