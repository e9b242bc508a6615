"""From the bytes of a file to its pages, one at a time. Safe to call from several threads."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import Protocol

from examiner_app.scans.containers import CONTAINERS, Member
from examiner_app.scans.images import BeyondPillow, ImagePages
from examiner_app.scans.kinds import HEAD, kind_of, readable_kind, why_unreadable
from examiner_app.scans.limits import Allowance, check_file_size, check_nesting, check_page_count
from examiner_app.scans.names import is_named_like_a_scan, is_plain_text
from examiner_app.scans.page import OutOfMemory, Page, ScanError
from examiner_app.text import printable


class Pages(Protocol):
    def __len__(self) -> int: ...
    def page(self, index: int, max_pixels: int | None) -> Page: ...
    def close(self) -> None: ...


@dataclass(frozen=True)
class Unread:
    """A file inside another that is no scan."""

    name: str
    cause: str
    harmless: bool


@dataclass(frozen=True, eq=False)
class Listing:
    pages: list[tuple[str, Pages, int]] = field(default_factory=list)
    """For each page: the name of the enclosed file that it is in, if any, that file, and its index there.

    Cases refer to pages by this order, so it must never change.
    """
    unread: list[Unread] = field(default_factory=list)


def read_pages(data: bytes, *, pages: Sequence[int] | None = None, max_pixels: int | None = None) -> Iterator[Page]:
    """All of them, or those with these indices. A page of more than `max_pixels` is reduced by a whole factor."""
    with _opened(data) as listing:
        for index in range(len(listing.pages)) if pages is None else pages:
            if not 0 <= index < len(listing.pages):
                raise ScanError(f"The file has no page {index + 1}.")
            name, file, number = listing.pages[index]
            try:
                with _inside(name):
                    page = file.page(number, max_pixels)
            except MemoryError as error:
                raise OutOfMemory(index) from error
            yield replace(page, index=index, part=name)


def read_page(data: bytes, index: int, *, max_pixels: int | None = None) -> Page:
    (page,) = read_pages(data, pages=[index], max_pixels=max_pixels)
    return page


def count_pages(data: bytes) -> int:
    """Decodes nothing, so a file that passes may still prove damaged."""
    with _opened(data) as listing:
        return len(listing.pages)


def unread_in(data: bytes) -> list[Unread]:
    if kind_of(data) not in ("PDF", *CONTAINERS):
        return []
    with _opened(data) as listing:
        return listing.unread


@contextmanager
def _opened(data: bytes) -> Iterator[Listing]:
    check_file_size(len(data))
    listing, allowance = Listing(), Allowance()

    def enter(data: bytes, names: tuple[str, ...]) -> None:
        name = "/".join(names)
        with _inside(name):
            file, members = _open(data, allowance)
        if file is not None:
            stack.enter_context(closing(file))
            listing.pages.extend((name, file, index) for index in range(len(file)))
            check_page_count(len(listing.pages))
        for member in members:
            within = *names, printable(member.name)
            check_nesting(len(within))
            if readable_kind(head := member.data[:HEAD]) or is_named_like_a_scan(member.name):
                enter(member.data, within)
            else:
                listing.unread.append(Unread("/".join(within), why_unreadable(head), is_plain_text(member.name)))

    with ExitStack() as stack:
        try:
            enter(data, ())
        except MemoryError as error:
            raise OutOfMemory(0) from error
        if not listing.pages:
            first = f" {listing.unread[0].name}: {listing.unread[0].cause}" if listing.unread else ""
            raise ScanError(f"There is no scan in this file.{first}")
        yield listing


def _open(data: bytes, allowance: Allowance) -> tuple[Pages | None, list[Member]]:
    """A file's own pages, and the files in it. The rarer readers are slow to import."""
    kind = kind_of(data)
    if kind in CONTAINERS:
        return None, CONTAINERS[kind](data, allowance)
    if kind == "PDF":
        from examiner_app.scans.pdf import PdfPages
        from examiner_app.scans.pdf_structure import structure_of

        structure = structure_of(data, allowance)
        return PdfPages(structure), structure.attachments
    try:
        return ImagePages(data, kind), []
    except BeyondPillow:
        from examiner_app.scans.rare_tiff import RareTiffPages

        return RareTiffPages(data), []


@contextmanager
def _inside(name: str) -> Iterator[None]:
    try:
        yield
    except ScanError as error:
        if not name:
            raise
        raise ScanError(f"{name}, inside it: {error}") from error
