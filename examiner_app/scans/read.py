"""Decodes the bytes of a file into pages, one at a time. The functions are safe to call from several threads."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import Protocol

from examiner_app.scans.archives import files_in_archive
from examiner_app.scans.collage import CollagePages
from examiner_app.scans.cropping import cropped_page
from examiner_app.scans.embedded import EmbeddedFile
from examiner_app.scans.formats import HEADER_BYTES, detect_format, readable_format, unreadable_cause
from examiner_app.scans.images import ImagePages, UnsupportedTiffError
from examiner_app.scans.limits import UnpackBudget, check_file_size, check_nesting, check_page_count
from examiner_app.scans.mail import files_in_mail, files_in_outlook_message
from examiner_app.scans.names import is_named_like_a_scan, is_plain_text
from examiner_app.scans.page import Page, PageMemoryError, RelativeBox, ScanError
from examiner_app.text import printable

_CONTAINER_READERS = {"ZIP": files_in_archive, "e-mail": files_in_mail, "OLE": files_in_outlook_message}
_CROPPED = (
    "This picture was cropped in the document, so a part of it is hidden. The hidden part was not examined. "
    "To see it, remove the cropping in a copy of the document."
)


class PageSource(Protocol):
    """An open file of one format, whose pages can be counted and decoded."""

    def __len__(self) -> int: ...
    def page(self, index: int, max_pixels: int | None) -> Page:
        """Decode one page, reduced by a whole factor if it has more than `max_pixels`."""

    def close(self) -> None:
        """Release the file."""


@dataclass(frozen=True)
class SkippedEmbeddedFile:
    """Content that was left out when a file was read, such as an attachment or the hidden part of a picture.

    `cause` tells the examiner why it was left out.
    """

    name: str
    cause: str
    harmless: bool
    """Whether it is plain text, and so cannot hold a scan."""


@dataclass(frozen=True, eq=False)
class FilePart:
    """One of the files that are read from an input file: either the input file itself or a file embedded in it."""

    name: str
    """Its path inside the outer file, or an empty string for the outer file itself."""
    file: EmbeddedFile
    pages: range
    """The indices, in the whole document, of its own pages. A container such as a ZIP has none."""


@dataclass(frozen=True, eq=False)
class _Contents:
    pages: list[tuple[str, PageSource, int, tuple[RelativeBox, ...]]] = field(default_factory=list)
    """For each page, the embedded file's name (if any), the file, the page's index in it, and its visible areas.

    Cases refer to pages by their position in this list, so the order must never change.
    """
    skipped: list[SkippedEmbeddedFile] = field(default_factory=list)
    parts: list[FilePart] = field(default_factory=list)


def read_pages(data: bytes, *, pages: Sequence[int] | None = None, max_pixels: int | None = None) -> Iterator[Page]:
    """Yield all pages of a file, or those with the indices in `pages`.

    A page with more than `max_pixels` is reduced by a whole factor. A file that cannot be read raises `ScanError`.
    """
    with _opened(data) as contents:
        for index in range(len(contents.pages)) if pages is None else pages:
            if not 0 <= index < len(contents.pages):
                raise ScanError(f"The file has no page {index + 1}.")
            name, file, number, visible = contents.pages[index]
            try:
                with _naming_errors(name):
                    page = file.page(number, max_pixels)
                page = cropped_page(page, visible) if visible else page
            except MemoryError as error:
                raise PageMemoryError(index) from error
            yield replace(page, index=index, part=name)


def read_page(data: bytes, index: int, *, max_pixels: int | None = None) -> Page:
    """Return the page with this index, counted from 0, reduced by a whole factor if it has more than `max_pixels`."""
    (page,) = read_pages(data, pages=[index], max_pixels=max_pixels)
    return page


def count_pages(data: bytes) -> int:
    """Return the number of pages without decoding them, so a file that passes may still prove to be damaged."""
    with _opened(data) as contents:
        return len(contents.pages)


def skipped_embedded_files(data: bytes) -> list[SkippedEmbeddedFile]:
    """Return the files inside this file that are not read as scans, and the pictures that are read only in part."""
    if detect_format(data) not in ("PDF", *_CONTAINER_READERS):
        return []
    with _opened(data) as contents:
        return contents.skipped


def file_parts(data: bytes) -> tuple[list[FilePart], list[SkippedEmbeddedFile]]:
    """Return two lists: the parts of a file that are read, and the embedded files that are skipped.

    The first list holds the file itself, followed by the files embedded in it. Unlike `read_pages`, this function
    accepts a file that contains no scan.
    """
    with _opened(data, needs_pages=False) as contents:
        return contents.parts, contents.skipped


@contextmanager
def _opened(data: bytes, *, needs_pages: bool = True) -> Iterator[_Contents]:
    check_file_size(len(data))
    contents, budget = _Contents(), UnpackBudget()
    waiting: list[tuple[EmbeddedFile, tuple[str, ...]]] = [(EmbeddedFile("", data), ())]

    def enter(entered: EmbeddedFile, names: tuple[str, ...]) -> None:
        name = "/".join(names)
        with _naming_errors(name):
            file, members = (CollagePages(entered.fragments), []) if entered.fragments else _open(entered.data, budget)
        first = len(contents.pages)
        contents.parts.append(FilePart(name, entered, range(first, first + (0 if file is None else len(file)))))
        if file is not None:
            stack.enter_context(closing(file))
            contents.pages.extend((name, file, index, entered.visible_areas) for index in range(len(file)))
            check_page_count(len(contents.pages))
        if entered.visible_areas:
            contents.skipped.append(SkippedEmbeddedFile(f"{name} (hidden part)", _CROPPED, harmless=False))
        for member in members:
            within = *names, printable(member.name)
            check_nesting(len(within))
            if not readable_format(header := member.data[:HEADER_BYTES]) and not is_named_like_a_scan(member.name):
                cause = unreadable_cause(header)
                contents.skipped.append(SkippedEmbeddedFile("/".join(within), cause, is_plain_text(member.name)))
            elif member.listed_last:
                waiting.append((member, within))
            else:
                enter(member, within)

    with ExitStack() as stack:
        try:
            while waiting:
                enter(*waiting.pop(0))
        except MemoryError as error:
            raise PageMemoryError(0) from error
        if needs_pages and not contents.pages:
            first = "".join(f" It contains {each.name}. {each.cause}" for each in contents.skipped[:1])
            raise ScanError(f"There is no scan in this file.{first}")
        yield contents


def _open(data: bytes, budget: UnpackBudget) -> tuple[PageSource | None, list[EmbeddedFile]]:
    """Return a file's own pages and the files embedded in it. The rarer readers are slow to import."""
    kind = detect_format(data)
    if kind in _CONTAINER_READERS:
        return None, _CONTAINER_READERS[kind](data, budget)
    if kind == "PDF":
        from examiner_app.scans.pdf import PdfPages
        from examiner_app.scans.pdf_structure import read_pdf_structure

        structure = read_pdf_structure(data, budget)
        return PdfPages(structure), structure.attachments
    try:
        return ImagePages(data, kind), []
    except UnsupportedTiffError:
        from examiner_app.scans.rare_tiff import RareTiffPages

        return RareTiffPages(data), []


@contextmanager
def _naming_errors(name: str) -> Iterator[None]:
    try:
        yield
    except ScanError as error:
        if not name:
            raise
        raise ScanError(f"The file contains {name}, which cannot be read. {error}") from error
