"""The sentences that the window, the report and the command line share for an inspection."""

from collections.abc import Iterable, Iterator, Mapping

from ..grouping import group_by
from ..text import counted
from .facts import DigitalSignature, FileFacts, PageFacts
from .findings import FindingKind

NOTHING_FOUND = "Nothing was found. That does not show that the document is unaltered."
KIND_TITLES = {
    FindingKind.OTHER_INK: "Another ink",
    FindingKind.REPEATED_WRITING: "Repeated writing",
    FindingKind.PLACED_IMAGE: "A placed picture",
    FindingKind.HIDDEN_CONTENT: "Hidden content",
    FindingKind.REVISION: "An earlier version",
    FindingKind.ODD_PAGE: "A page unlike the others",
}
ERROR_RATES = (
    "The program was tested on simulated alterations. It found words in another pen on 42 of 48 colour pages. It also "
    "reported another ink on 6 of those pages before they were altered, each of which carries an archivist's label in "
    "another pen. It found a word that was pasted a second time on all of 50 pages, and reported none on the "
    "unaltered pages. The error rates of its other checks have not been measured."
)
MOST_LISTED_PAGES = 10


def repeat_message(other_page: str) -> str:
    """Return the message for writing that coincides with writing on `other_page`, such as "page 2"."""
    return (
        f"This writing matches other writing on {other_page} more exactly than anyone can write the same thing "
        "twice. One may be a copy of the other, or both may be copies of a third."
    )


def page_list(indices: Iterable[int]) -> str:
    """Return a phrase such as "pages 1, 3" for page indices, or only their count if there are many."""
    numbers = [str(index + 1) for index in indices]
    if len(numbers) > MOST_LISTED_PAGES:
        return counted(len(numbers), "page")
    return f"page{'s' * (len(numbers) > 1)} {', '.join(numbers)}"


def fact_rows(files: Iterable[FileFacts], pages: Mapping[int, PageFacts]) -> list[tuple[str, str]]:
    """Return the facts about a document's files and pages as pairs of a title and a text. `pages` is by page index."""
    rows = [row for each in files for row in _file_rows(each)]
    alike = group_by(pages, lambda index: _how_made(pages[index]))
    return rows + [(page_list(indices).capitalize(), text) for text, indices in alike.items()]


def _file_rows(file: FileFacts) -> Iterator[tuple[str, str]]:
    yield file.part or "Format", file.format + f", with {file.revisions} revisions" * (file.revisions > 1)
    yield from ((name[:1].upper() + name[1:], value) for name, value in file.properties)
    yield from (("Digital signature", _signature_text(each)) for each in file.signatures)


def _how_made(page: PageFacts) -> str:
    parts = [" and ".join(page.origins).capitalize() or "Blank"]
    parts += [f"at {page.scan_dpi:.0f} dpi"] if page.scan_dpi else []
    parts += [f"in {page.typography.typeface}"] if page.typography else []
    return " ".join(parts) + ", with recognised (OCR) text" * page.has_ocr_text


def _signature_text(signature: DigitalSignature) -> str:
    sentences = [f"The signature is in the name of {signature.signer or 'an unknown signer'}."]
    sentences += [f"The signer's computer stated the time {signature.signed_at}."] if signature.signed_at else []
    state = {True: "are unchanged", False: "have been changed", None: "could not be checked"}[signature.intact]
    sentences.append(f"The signed bytes {state}.")
    if signature.changed_pages:
        sentences.append(f"A later revision changed or added {page_list(signature.changed_pages)}.")
    if signature.removed_pages:
        sentences.append(f"A later revision removed {counted(signature.removed_pages, 'page')}.")
    return " ".join([*sentences, "Whether the certificate belongs to that person was not checked."])
