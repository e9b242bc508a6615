"""Words what changed between the revisions of a PDF, and after each of its digital signatures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ..scans.page import ScanError
from ..scans.read import FilePart
from .facts import DigitalSignature, PageFacts
from .findings import EarlierVersion, Finding, FindingKind, box_in_pixels, quoted
from .pdf_changes import PageChange, comparable, page_changes
from .pdf_objects import opened_pdf
from .pdf_revisions import MAX_REVISIONS, read_revision, revision_ends
from .pdf_signatures import has_signatures, read_signatures

QUOTED_PASSAGES = 3
"""A message quotes this many changed passages. The finding itself holds them all."""


@dataclass(frozen=True)
class PdfHistory:
    """The revisions and signatures of a PDF, with the findings and the notes on what could not be checked."""

    revisions: int
    signatures: tuple[DigitalSignature, ...]
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]


def read_history(part: FilePart, pages: Sequence[PageFacts], checkpoint: Callable[[], None]) -> PdfHistory:
    """Compare every earlier revision of a PDF with the last. `pages` holds the facts of the whole document."""
    data, notes = part.file.data, []
    ends = revision_ends(data)
    signatures = list(read_signatures(data, ends)) if has_signatures(data) else []
    if has_signatures(data) and not signatures:
        notes.append("The file seems to hold a digital signature or a time stamp, which could not be checked.")
    numbers = {*range(1, len(ends))[-MAX_REVISIONS:], 1, *(each.revision or 1 for each in signatures[:MAX_REVISIONS])}
    changes = _changes(data, ends, sorted(numbers - {len(ends)}), checkpoint)
    if unread := len(ends) - 1 - len(changes):
        notes.append(f"Of the file's {len(ends) - 1:,} earlier revisions, {unread:,} could not be compared.")

    findings: dict[object, Finding] = {}
    for number, own in changes.items():
        for key, change in own:  # Of the revisions that hold the same version of a page, the latest is named.
            signed = [
                each
                for each in signatures
                if each.revision and any(key == k for k, _ in changes.get(each.revision, ()))
            ]
            findings[key] = _finding(change, number, len(ends), signed, part, pages)
    for index, each in enumerate(signatures):
        after = [change for _, change in changes.get(each.revision or 0, ())]
        changed = tuple(part.pages[change.last] for change in after if change.last is not None)
        signatures[index] = replace(each, changed_pages=changed, removed_pages=len(after) - len(changed))
        if each.intact is False or each.revision is None:
            fault = "no longer matches what was signed" if each.intact is False else "covers only a part of the file"
            message = (
                f"The digital signature named {quoted(each.field)} {fault}. The file may have been changed, or only "
                "saved again, after it was signed."
            )
            findings[index] = Finding(FindingKind.REVISION, None, None, message, part.name)
    return PdfHistory(len(ends), tuple(signatures), tuple(findings.values()), tuple(notes))


def _changes(
    data: bytes, ends: Sequence[int], numbers: Sequence[int], checkpoint: Callable[[], None]
) -> dict[int, list[tuple[object, PageChange]]]:
    """Return the changes since each revision that can be read, with a key for the version of the page."""
    if not numbers or (last := read_revision(data, len(ends))) is None:
        return {}
    found: dict[int, list[tuple[object, PageChange]]] = {}
    with opened_pdf(comparable(data)) as document:
        for number in numbers:
            checkpoint()
            if earlier := read_revision(version := data[: ends[number - 1]], number):
                try:
                    changes = list(page_changes(version, earlier, document, last, checkpoint))
                except ScanError:
                    continue
                found[number] = [
                    ((each.last, None if each.earlier is None else earlier.digests[each.earlier]), each)
                    for each in changes
                ]
    return found


def _finding(
    change: PageChange,
    number: int,
    count: int,
    signed: Sequence[DigitalSignature],
    part: FilePart,
    pages: Sequence[PageFacts],
) -> Finding:
    index = None if change.last is None else part.pages[change.last]
    revision = f"revision {number} of {count}"
    if change.earlier is None:
        message = f"This page was added after {revision}."
    elif index is None:
        message = f"Page {change.earlier + 1} of {revision} is no longer shown, but the file still holds it."
    else:
        message = f"The file still holds an earlier version of this page, in {revision}."
    passages = list(dict.fromkeys(change.passages))
    for was, now in passages[:QUOTED_PASSAGES]:
        if was and now:
            message += f" It read {quoted(was)} where it now reads {quoted(now)}."
        else:
            message += f" The text {quoted(was or now)} was {'removed' if was else 'added'}."
    if len(change.passages) > 1:
        message += f" The text was changed in {len(change.passages):,} places, and the first is outlined."
    if signed:
        message += f" The change was made after the digital signature in the field {quoted(signed[-1].field)}."
    box = (
        None
        if index is None or not change.area
        else box_in_pixels(change.area, (pages[index].width, pages[index].height))
    )
    earlier = EarlierVersion(number, change.earlier, change.passages)
    return Finding(FindingKind.REVISION, index, box, message, part.name, earlier=earlier)
