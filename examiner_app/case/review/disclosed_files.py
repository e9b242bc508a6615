"""The scans that a hand-over copy holds. A file with anything hidden in it is replaced by pictures of its pages."""

import io
import zipfile
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass

import numpy as np
from PIL import Image

from examiner_app.case.file import Case
from examiner_app.case.masking import (
    NO_MASKS,
    boxes_outside,
    documents_on_pages,
    hide_masked,
    masked_thumbnail,
    page_masks,
)
from examiner_app.case.records import Exhibit, PageSize, StoredPageEdits, WordPlace
from examiner_app.case.records.contents import Contents
from examiner_app.grouping import group_by
from examiner_app.scans.page import Page
from examiner_app.scans.read import count_pages, read_pages
from examiner_app.text import counted

MAX_PAGE_PIXELS = 150_000_000
"""The greatest number of pixels in the picture of a page, which is A4 at 1200 dpi."""


@dataclass(frozen=True)
class DisclosedFile:
    """One file of a case, and how much of it may be shown."""

    sha256: str
    name: str
    pages: Mapping[int, StoredPageEdits]
    """The masks of each page that may be shown, by its index. For a collection's file, `keep` has the words to show."""
    sizes: tuple[PageSize, ...] = ()
    """The size of every page. It is empty for a collection's file."""

    @property
    def is_whole(self) -> bool:
        """Whether nothing in the file is hidden, so that it can be given byte for byte."""
        return len(self.pages) == len(self.sizes) and all(each == NO_MASKS for each in self.pages.values())

    @property
    def explanation(self) -> str:
        """A phrase that says what a hand-over copy holds of the file."""
        if self.is_whole:
            return "Included, byte for byte"
        if not self.sizes:
            return "Only the words that are in your charts are included"
        masks = sum(len(each.masks) + len(each.shapes) for each in self.pages.values())
        hidden = {"masked region": masks, "page": len(self.sizes) - len(self.pages)}
        return "Included as pictures, without " + " and ".join(counted(n, noun) for noun, n in hidden.items() if n)


def disclosed_files(contents: Contents, stored: Set[str], *, unmasked: bool = False) -> list[DisclosedFile]:
    """Return the original files needed for a disclosure copy of a case, each with its visible pages and their masks.

    `stored` holds the SHA-256 of each file in the case. If `unmasked` is true, the examiner's masks are dropped, except
    in files from which a region was redacted.
    """
    on_pages, found = documents_on_pages(contents), {}
    redacted = {sha for each in contents.removals.values() for sha in each.shared_files}
    for exhibit in contents.on_record(Exhibit):
        sha = exhibit.sha256
        used = (page for page in range(len(exhibit.sheets)) if (sha, page) in on_pages)
        pages = {
            page: NO_MASKS if unmasked and redacted.isdisjoint(exhibit.files) else page_masks(contents, sha, page)
            for page in used
        }
        found[sha] = DisclosedFile(sha, exhibit.file_name, pages, exhibit.sheets)
    places = (each for record in contents.records() for each in record.nested(WordPlace) if each.original not in found)
    for sha, own in group_by(places, lambda each: each.original).items():
        words = group_by(own, lambda each: each.page)
        pages = {page: StoredPageEdits(keep=tuple(each.box for each in those)) for page, those in words.items()}
        found[sha] = DisclosedFile(sha, "An exemplar from a collection", pages)
    return [each for sha, each in found.items() if sha in stored]


def substitute_for(original: bytes, file: DisclosedFile, checkpoint: Callable[[], None]) -> bytes:
    """Return a ZIP with one lossless PNG for each page of a file. A page that may not be shown is blank."""
    packed, blank = io.BytesIO(), Page(np.full((64, 64), 255, np.uint8), 64, 64)
    shown = read_pages(original, pages=sorted(file.pages), max_pixels=MAX_PAGE_PIXELS)
    with zipfile.ZipFile(packed, "w") as archive:
        for index in range(len(file.sizes) or count_pages(original)):
            checkpoint()
            page = _visible_part(next(shown), file) if index in file.pages else blank
            rows, columns = page.pixels.shape[:2]
            dpi = page.sized(columns, rows).dpi
            with archive.open(zipfile.ZipInfo(f"page {index + 1:05}.png"), "w") as member:
                Image.fromarray(page.pixels).save(member, "PNG", compress_level=3, **({"dpi": dpi} if dpi else {}))
    return packed.getvalue()


def _visible_part(page: Page, file: DisclosedFile) -> Page:
    edits = file.pages[page.index]
    if file.sizes:
        return hide_masked(page.sized(file.sizes[page.index].width, file.sizes[page.index].height), edits)
    return hide_masked(page, StoredPageEdits(masks=tuple(boxes_outside([(0, 0, page.width, page.height)], edits.keep))))


def masked_thumbnails(case: Case, file: DisclosedFile) -> Iterator[tuple[int, bytes]]:
    """Yield the index and the JPEG thumbnail of each page of an exhibit that may be shown."""
    for page, masks in file.pages.items() if file.sizes else ():
        if jpeg := case.thumbnail(file.sha256, page):
            yield page, masked_thumbnail(jpeg, file.sizes[page], masks)
