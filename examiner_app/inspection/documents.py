"""The entry points of an inspection: one document by itself, and then several together."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..layout.analysis import MAX_DECODED_PIXELS, analyse_layout
from ..layout.elements import PageLayout
from ..layout.geometry import enclosing_box
from ..scans.page import MM_PER_INCH, Page
from ..scans.read import file_parts, read_pages
from .facts import FileFacts, PageFacts
from .files import inspect_files
from .findings import Concealment, Finding, FindingKind, HiddenContent
from .handwriting import without_print
from .ink_outliers import OUTLIERS
from .other_ink import other_ink_findings
from .repeated_writing import SEARCH, WrittenPage, repeats_between, repeats_within, with_few_examples, without_overlaps
from .strips import PageStrips
from .stroke_profiles import measure_ink
from .wording import page_list

_WHITE_INK = "The writing on this page is in white ink, which a viewer does not show. It is drawn here in black."
_PAPER_SAMPLES = 100


@dataclass(frozen=True, eq=False)
class Inspection:
    """The possible alterations that were found in one document, and the facts about its file and pages."""

    findings: tuple[Finding, ...]
    """The findings by page, and on each page from the top."""
    files: tuple[FileFacts, ...]
    """The file that was handed in, followed by the files inside it."""
    pages: tuple[PageFacts, ...]
    notes: tuple[str, ...]
    """Sentences on what could not be checked, and on pages that are copies of others."""
    writing: tuple[WrittenPage, ...] = ()
    """The handwriting as `inspect_together` needs it. It does not have to be stored."""


def inspect_document(
    data: bytes,
    *,
    lay_out: Callable[[Page], PageLayout] = analyse_layout,
    checkpoint: Callable[[], None] = lambda: None,
) -> Inspection:
    """Inspect a file page by page. Pass the result to `inspect_together`, which finds repeats between pages.

    `lay_out` may return a stored layout, or one with the examiner's edits. `checkpoint` may raise to cancel. A file
    that cannot be read raises `ScanError`.
    """
    parts, skipped = file_parts(data)
    findings, pages, written = list[Finding](), [], []
    limits: dict[str, list[int]] = {}
    for page in read_pages(data, max_pixels=MAX_DECODED_PIXELS) if any(part.pages for part in parts) else ():
        checkpoint()
        layout = without_print(page, lay_out(page))
        pages.append(_page_facts(page, layout))
        if not layout.words:
            continue
        written.append(WrittenPage("", page.index, page.part, PageStrips.of(layout)))
        findings += repeats_within(written[-1])
        ink_findings, limit = _inspect_ink(page, layout)
        findings += [replace(each, part=page.part) for each in ink_findings]
        limits.setdefault(limit, []).append(page.index)
    structure = inspect_files(parts, pages, checkpoint)
    reported = {
        each.page for each in structure.findings if each.hidden and each.hidden.concealment is Concealment.INVISIBLE
    }
    findings = [each for each in findings if not each.hidden or each.page not in reported]
    notes = [f"{limit} This concerns {page_list(indices)}." for limit, indices in limits.items() if limit]
    notes += [f"{each.name} was not inspected. {each.cause}" for each in skipped]
    return Inspection(
        _ordered([*structure.findings, *findings]),
        tuple(structure.files),
        tuple(structure.pages),
        (*notes, *structure.notes),
        tuple(written),
    )


def extract_handwriting(
    data: bytes, lay_out: Callable[[Page], PageLayout], checkpoint: Callable[[], None] = lambda: None
) -> Inspection:
    """Return an inspection that holds a file's handwriting and has no findings.

    This is used for exemplars, which are not inspected, but from which words may have been copied into another page.
    """
    written = []
    for page in read_pages(data, max_pixels=MAX_DECODED_PIXELS):
        checkpoint()
        written.append(WrittenPage("", page.index, page.part, PageStrips.of(without_print(page, lay_out(page)))))
    return Inspection((), (), (), (), tuple(written))


def inspect_together(
    inspections: Mapping[str, Inspection], checkpoint: Callable[[], None] = lambda: None
) -> dict[str, Inspection]:
    """Search inspected documents for writing that was copied from one page to another, and add it to their findings.

    The findings' messages refer to the documents by their keys.
    """
    pages = [replace(page, document=key) for key, each in inspections.items() for page in each.writing]
    added: dict[str, list[Finding]] = {key: [] for key in inspections}
    notes: dict[str, list[str]] = {key: [] for key in inspections}
    if sum(len(page.writing.words) for page in pages) > SEARCH.max_words:
        for own in notes.values():
            own.append(
                "The program did not look for words that were copied between pages, because there are more than "
                f"{SEARCH.max_words:,} "
                "words. Inspect fewer pages together."
            )
    else:
        findings, duplicates = repeats_between(pages, checkpoint)
        for key, finding in findings:
            added[key].append(finding)
        for page, original in dict(reversed(duplicates)).items():
            notes[page.document].insert(
                0,
                f"Page {page.index + 1} and {original.name(page)} hold the same writing in the same order. "
                "One is a copy of the other, or of a part of it.",
            )
    return {
        key: replace(
            each,
            findings=_ordered(with_few_examples([*each.findings, *without_overlaps(added[key])])),
            notes=(*each.notes, *notes[key]),
            writing=(),
        )
        for key, each in inspections.items()
    }


def _inspect_ink(page: Page, layout: PageLayout) -> tuple[list[Finding], str]:
    """Return the findings about a page's ink, and a sentence on what limited the check, which may be empty."""
    if page.revealed_ink:
        box, hidden = enclosing_box([word.box for word in layout.words]), HiddenContent(Concealment.INVISIBLE)
        return [Finding(FindingKind.HIDDEN_CONTENT, page.index, box, _WHITE_INK, hidden=hidden)], ""
    pieces = measure_ink(page, layout)
    if pieces is None or len(pieces.lines) < OUTLIERS.min_pieces:
        return [], "Inks were not compared, because there is too little handwriting."
    limit = ""
    if page.pixels.ndim == 2:
        limit = "The copy has no colour, so inks were compared only by the darkness and shape of their strokes."
    return list(other_ink_findings(page.index, pieces)), limit


def _page_facts(page: Page, layout: PageLayout) -> PageFacts:
    sample = page.pixels[:: len(page.pixels) // _PAPER_SAMPLES + 1, :: page.pixels.shape[1] // _PAPER_SAMPLES + 1]
    paper = np.broadcast_to(np.percentile(sample, 70, axis=(0, 1)), 3).astype(int)
    size = page.dpi and (
        round(page.width / page.dpi[0] * MM_PER_INCH, 1),
        round(page.height / page.dpi[1] * MM_PER_INCH, 1),
    )
    # Without a resolution the page may be a photograph, whose paper takes the colour of the light.
    return PageFacts(
        page.width,
        page.height,
        page.part,
        size_mm=size,
        scan_dpi=page.dpi and min(page.dpi),
        paper=tuple(paper.tolist()) if page.dpi else None,
        words=len(layout.words),
    )


def _ordered(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(
        sorted(findings, key=lambda each: (-1 if each.page is None else each.page, (each.box or (0, 0))[1::-1]))
    )
