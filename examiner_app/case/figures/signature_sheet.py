"""Cuts a case's signatures from the originals, and arranges them in date order."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

from examiner_app.case.errors import CaseError
from examiner_app.case.findings.dates import date_text, parse_date
from examiner_app.case.findings.signature_status import signature_input, signature_out_of_date
from examiner_app.case.holdings import Holdings
from examiner_app.case.masking import page_masks, with_masks
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.signature_results import SignatureResult
from examiner_app.case.verify import Checkpoint
from examiner_app.evidence.results import WarningKind
from examiner_app.inspection.placed_objects import placed_objects
from examiner_app.layout.analysis import MAX_DECODED_PIXELS
from examiner_app.layout.geometry import pairwise_iou
from examiner_app.scans.page import ScanError
from examiner_app.scans.read import read_pages
from examiner_app.signatures.detection import find_signatures
from examiner_app.signatures.results import SignatureMeasurements
from examiner_app.signatures.signature import ASSUMED_DPI, Signature

COPY_FLAG = "Fits too exactly"
KEPT_BYTES = 150_000_000
_mutex = threading.Lock()
_found: WeakKeyDictionary[Holdings, LRUCache[object, list[Signature]]] = WeakKeyDictionary()


def signatures_in_file(data: bytes) -> list[Signature]:
    """Return the possible signatures on every page of a file. Raises ScanError if it cannot be decoded."""
    placed, pages = placed_objects(data), read_pages(data, max_pixels=MAX_DECODED_PIXELS)
    return [each for page in pages for each in find_signatures(page, placed=placed.get(page.index, ()))]


def signatures_in(
    holdings: Holdings, contents: Contents, key: str, checkpoint: Checkpoint = lambda: None, *, to_show: bool = False
) -> list[Signature]:
    """Return the possible signatures in the document whose id is `key`. Results are cached.

    If the examiner has outlined any signature, only the pages with an outline are searched. Set `to_show` if the result
    will be displayed: regions that are masked in any other document cut from the same scanned page are then left out
    too. Raises ScanError if the original file cannot be decoded.
    """
    document, sha = contents.documents[key], contents.exhibit_of(key).sha256
    edits = {}
    for index in [page for page in document.pages if document.edits_on(page).keep] or document.pages:
        own = document.edits_on(index)
        edits[index] = with_masks(own, page_masks(contents, sha, index)) if to_show else own
    cache_key = sha, signature_input(contents, document).revision, tuple(edits.values())
    with _mutex:
        kept = _found.setdefault(holdings, LRUCache(KEPT_BYTES, lambda found: 1 + sum(map(_bytes, found))))
        if (found := kept.get(cache_key)) is not None:
            return found
    found, placed = [], placed_objects(holdings.original(key, sha), edits)
    for page in holdings.unmasked_pages(key, sha, list(edits), MAX_DECODED_PIXELS):
        checkpoint()
        dpi = contents.page_size(key, page.index).resolution
        found += find_signatures(page, edits[page.index].for_layout(), dpi, placed.get(page.index, ()))
    with _mutex, suppress(ValueError):  # too large to keep
        kept[cache_key] = found
    return found


def _bytes(signature: Signature) -> int:
    return signature.ink.nbytes + (2 * signature.cleaning.kept.nbytes if signature.cleaning else 0)


@dataclass(frozen=True, eq=False)
class SheetSignature:
    """One signature on the comparison sheet, with its date and any warning."""

    document: str
    signature: Signature
    date: str
    questioned: bool
    flag: str = ""

    @property
    def inches(self) -> tuple[float, float]:
        """The picture's true width and height in inches. The usual resolution is assumed if the page has no scale."""
        rows, columns = np.divide(self.signature.ink.shape, self.signature.dpi or ASSUMED_DPI)
        return float(columns), float(rows)

    @property
    def about(self) -> str:
        """The caption, which gives the date and says if the picture has no scale."""
        return " · ".join(filter(None, [self.date or "Undated", "no scale" * (not self.signature.dpi)]))


def signature_at(
    holdings: Holdings, contents: Contents, key: str, place: SignatureMeasurements | None, checkpoint: Checkpoint
) -> Signature | None:
    """Return the signature in the document with id `key` that best overlaps the page and box given by `place`.

    If `place` is None, the program's first choice of signature is returned. The result is None if no signature lies at
    that place, or if the document cannot be read.
    """
    try:
        found = signatures_in(holdings, contents, key, checkpoint, to_show=True) if key in contents.documents else []
    except (CaseError, ScanError):
        return None
    if not found or place is None:
        return next(iter(found), None)
    overlaps = [(each.page == place.page) * pairwise_iou([each.box], [place.box]).item() for each in found]
    if not any(overlaps):
        return None
    best = found[overlaps.index(max(overlaps))]
    return best.turned(place.quarters) if place.quarters else best


def current_result(contents: Contents, questioned: str | None) -> SignatureResult | None:
    """Return the result for a questioned signature, or None if it has none or the result is out of date."""
    result = contents.signature_results.get(questioned or "")
    return result if result and not signature_out_of_date(contents, result) else None


def signature_sheet_items(
    holdings: Holdings, contents: Contents, questioned: str | None, writer: str | None, checkpoint: Checkpoint
) -> list[SheetSignature]:
    """Return a person's known signatures and the questioned one, in date order. Undated signatures come last."""
    result = current_result(contents, questioned)
    signer = result.candidate(writer) if result else None
    references, cards = signer.references if signer else (), []
    for key in (each.id for each in (contents.signatures.get(writer, ()) if writer else ())):
        places: Sequence[SignatureMeasurements | None] = [each for each in references if each.document == key] or [None]
        for place in places:
            if signature := signature_at(holdings, contents, key, place, checkpoint):
                flag = _flag(result, key, place, bool(references)) if result else ""
                cards.append(SheetSignature(key, signature, date_text(contents.exhibit_of(key)), False, flag))
    return in_date_order([*cards, *questioned_card(holdings, contents, questioned or "", checkpoint)])


def questioned_card(holdings: Holdings, contents: Contents, key: str, checkpoint: Checkpoint) -> list[SheetSignature]:
    """Return the questioned signature as a one-item list for the comparison sheet. It is empty if none is found."""
    result = current_result(contents, key)
    signature = signature_at(holdings, contents, key, result.questioned if result else None, checkpoint)
    return [SheetSignature(key, signature, date_text(contents.exhibit_of(key)), True)] if signature else []


def in_date_order(cards: Sequence[SheetSignature]) -> list[SheetSignature]:
    """Sort the signatures of a comparison sheet by date. Undated signatures come last."""
    return sorted(cards, key=lambda card: parse_date(card.date) or (9999, 0, 0))


def _flag(result: SignatureResult, key: str, place: SignatureMeasurements | None, others_used: bool) -> str:
    if any(each.other.document == key for each in result.copies):
        return COPY_FLAG
    if any(each.kind == WarningKind.ODD_REFERENCE and key in each.documents for each in result.warnings):
        return "Unlike the others"
    if place is None:
        return "Left out" * others_used
    return "May be incomplete" * bool(place.doubt)
