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
from examiner_app.layout.analysis import MAX_DECODED_PIXELS
from examiner_app.layout.geometry import pairwise_iou
from examiner_app.scans.page import ScanError
from examiner_app.signatures.detection import ASSUMED_DPI, Signature, find_signatures
from examiner_app.signatures.results import SignatureMeasurements

KEPT_BYTES = 150_000_000
_mutex = threading.Lock()
_found: WeakKeyDictionary[Holdings, LRUCache[object, list[Signature]]] = WeakKeyDictionary()


def signatures_in(
    holdings: Holdings, contents: Contents, key: str, checkpoint: Checkpoint = lambda: None, *, to_show: bool = False
) -> list[Signature]:
    """Return the possible signatures in a document. If any is outlined, pages without an outline are skipped.

    With `to_show`, what other documents mask on the same pages is left out too. The result is cached. Raises ScanError
    if the original cannot be decoded.
    """
    document, sha = contents.documents[key], contents.exhibit_of(key).sha256
    edits = {}
    for index in [page for page in document.pages if document.edits_on(page).keep] or document.pages:
        own = document.edits_on(index)
        edits[index] = with_masks(own, page_masks(contents, sha, index)) if to_show else own
    cache_key = sha, signature_input(contents, document).revision, tuple(edits.values())
    with _mutex:
        kept = _found.setdefault(holdings, LRUCache(KEPT_BYTES, lambda found: 1 + sum(e.ink.nbytes for e in found)))
        if (found := kept.get(cache_key)) is not None:
            return found
    found = []
    for page in holdings.unmasked_pages(key, sha, list(edits), MAX_DECODED_PIXELS):
        checkpoint()
        found += find_signatures(page, edits[page.index].for_layout(), contents.page_size(key, page.index).resolution)
    with _mutex, suppress(ValueError):  # too large to keep
        kept[cache_key] = found
    return found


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
    """Return the signature in document `key` that best overlaps `place`, or None if no signature is found.

    If `place` is None, the program's first choice of signature in that document is returned.
    """
    try:
        found = signatures_in(holdings, contents, key, checkpoint, to_show=True) if key in contents.documents else []
    except (CaseError, ScanError):
        return None
    if not found or place is None:
        return next(iter(found), None)
    best = max(found, key=lambda each: (each.page == place.page) * pairwise_iou([each.box], [place.box]).item())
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
    measured = [*(signer.references if signer else ()), *filter(None, [result.questioned if result else None])]
    cards = []
    for key in filter(
        None, [*(each.id for each in (contents.signatures.get(writer, ()) if writer else ())), questioned]
    ):
        places: Sequence[SignatureMeasurements | None] = [each for each in measured if each.document == key] or [None]
        for place in places:
            if signature := signature_at(holdings, contents, key, place, checkpoint):
                left_out = place is None and signer is not None and bool(signer.references)
                flag = _flag(result, key, left_out) if result and key != questioned else ""
                cards.append(
                    SheetSignature(key, signature, date_text(contents.exhibit_of(key)), key == questioned, flag)
                )
    return sorted(cards, key=lambda card: parse_date(card.date) or (9999, 0, 0))


def _flag(result: SignatureResult, key: str, left_out: bool) -> str:
    if any(each.other.document == key for each in result.copies):
        return "Fits too exactly"
    if any(each.kind == WarningKind.ODD_REFERENCE and key in each.documents for each in result.warnings):
        return "Unlike the others"
    return "Left out" if left_out else ""
