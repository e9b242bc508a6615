"""Inspects one page of a PDF: how it was made, what was laid on it, and what it hides."""

import ctypes
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pypdfium2.raw as raw

from ..scans.page import MM_PER_INCH
from ..scans.pdfium_tools import POINTS_PER_INCH, to_page
from .facts import PageFacts, PageOrigin, Typography
from .findings import Concealment, Finding, FindingKind, HiddenContent, box_in_pixels, quoted
from .pdf_hidden import covered_content, cropped_pictures, invisible_content, text_of
from .pdf_objects import PageObjects
from .pdf_pictures import PagePictures, is_suspect, sort_pictures

MIN_BODY_CHARACTERS = 300
"""A page with less text than this, such as a title page, has no typography to compare."""
MIN_DRAWN_STROKES = 3
"""A page counts as drawn if it has this many pen strokes."""
_MESSAGES = {
    Concealment.COVERED: "A shape or a picture covers other content here, which is still in the file.",
    Concealment.INVISIBLE: "The file holds text or strokes here that a viewer does not show.",
    Concealment.CROPPED: "This picture is cropped. The part that is cut off has marks on it, and is still in the file.",
    Concealment.OFF_PAGE: "The file holds content outside the edges of this page, where a viewer does not show it.",
}


@dataclass(frozen=True, eq=False)
class InspectedPage:
    """The result of inspecting one PDF page: its facts, its findings, and the objects that lie beyond its edges.

    Objects beyond the edges are kept apart from the findings, because they are harmless if another page shows them.
    """

    facts: PageFacts
    findings: list[Finding]
    shown_shapes: set[tuple[int, ...]]
    outside_shapes: list[tuple[int, ...]]
    """A key for each object on the page and outside it, which stays the same when the object moves up or down."""
    outside: Finding | None
    """The finding for the objects outside the page. It is void if other pages show them, as after a page break."""


def inspect_pdf_page(
    objects: PageObjects, index: int, facts: PageFacts, masks: Mapping[tuple[int, int], tuple[int, int]]
) -> InspectedPage:
    """Inspect one PDF page for hidden content and for pictures that were placed on it.

    `index` is the page's index, and `facts` holds what is already known from its rendered image. The result adds to
    those facts. `masks` maps the pixel size of each image that has a transparency mask to the size of that mask.
    """
    pictures, size = sort_pictures(objects, masks), (facts.width, facts.height)
    covered = list(covered_content(objects, pictures))
    covers = {each: hidden for _, hidden in covered for each in hidden.objects}
    placed = [each for each in pictures.others if each in covers or is_suspect(objects, pictures, each)]
    findings = []
    for each in placed:
        message = f"A picture was laid on this {'scanned ' * bool(pictures.scan)}page. "
        message += "It covers other content, which is still in the file. " * (each in covers)
        message += "The file does not show who placed it on the page."
        box = box_in_pixels(objects.area([each]), size)
        findings.append(Finding(FindingKind.PLACED_IMAGE, index, box, message, facts.part, hidden=covers.get(each)))
    for area, hidden in (*covered, *invisible_content(objects, pictures, list(covers)), *cropped_pictures(objects)):
        if hidden.concealment is not Concealment.COVERED or not set(hidden.objects) <= set(placed):
            findings.append(replace(_hidden_finding(hidden, index, facts), box=area and box_in_pixels(area, size)))

    content = (objects.pictures | objects.strokes | objects.texts) & (
        objects.bounds[:, 2:] > objects.bounds[:, :2]
    ).all(1)
    outside = np.flatnonzero(content & (objects.shares == 0)).tolist()
    keys = np.rint(objects.bounds[:, ::2] * objects.page.get_width()).astype(int)
    off_page = HiddenContent(Concealment.OFF_PAGE, tuple(outside), text_of(objects, outside) if outside else "")
    is_blank = objects.texts[outside].all() and not off_page.text
    return InspectedPage(
        _with_pdf_facts(facts, objects, pictures),
        findings,
        set(map(tuple, keys[content & (objects.shares > 0)].tolist())),
        list(map(tuple, keys[outside].tolist())),
        None if is_blank else _hidden_finding(off_page, index, facts),
    )


def _hidden_finding(hidden: HiddenContent, index: int, facts: PageFacts) -> Finding:
    message = _MESSAGES[hidden.concealment] + f" The hidden text reads {quoted(hidden.text)}." * bool(hidden.text)
    return Finding(FindingKind.HIDDEN_CONTENT, index, None, message, facts.part, hidden=hidden)


def _with_pdf_facts(facts: PageFacts, objects: PageObjects, pictures: PagePictures) -> PageFacts:
    recognised = objects.unpainted & bool(pictures.scan)
    for each in pictures.scan:
        recognised |= objects.texts & objects.beneath(each)
    typed = objects.texts & ~objects.unpainted & ~recognised & (objects.shares > 0)
    made = {
        PageOrigin.SCANNED: bool(pictures.scan),
        PageOrigin.TYPED: typed.any(),
        PageOrigin.DRAWN: objects.strokes.sum() >= MIN_DRAWN_STROKES,
    }
    width, height = (round(side / POINTS_PER_INCH * MM_PER_INCH, 1) for side in objects.page.get_size())
    return replace(
        facts,
        origins=tuple(origin for origin, present in made.items() if present),
        size_mm=facts.size_mm or (width, height),
        scan_dpi=pictures.dpi and round(pictures.dpi),
        paper=facts.paper if pictures.scan else None,
        typography=_typography(objects, typed),
        pictures=tuple(box_in_pixels(objects.area([each]), (facts.width, facts.height)) for each in pictures.others),
        has_ocr_text=bool(recognised.any()),
    )


def _typography(objects: PageObjects, typed: np.ndarray) -> Typography | None:
    lengths = Counter(each.owner for each in objects.characters if each.owner >= 0 and typed[each.owner])
    if lengths.total() < MIN_BODY_CHARACTERS:
        return None
    styles = Counter[tuple[str, float]]()
    for index, length in lengths.items():
        styles[_style(objects, index)] += length
    (typeface, size), _ = styles.most_common(1)[0]
    # Indented paragraphs are common, so the margin is the least start that more than one line has.
    starts = sorted(_line_starts(objects, typed))
    margin = starts[min(1, len(starts) - 1)] * objects.page.get_width() / POINTS_PER_INCH * MM_PER_INCH
    return Typography(typeface, size, round(margin, 1))


def _line_starts(objects: PageObjects, typed: np.ndarray) -> Iterator[float]:
    is_first = True
    for each in objects.characters:
        if is_first and each.owner >= 0 and typed[each.owner] and not each.text.isspace():
            yield float(objects.bounds[each.owner, 0])
            is_first = False
        is_first |= each.text == "\n"
    yield 1.0


def _style(objects: PageObjects, index: int) -> tuple[str, float]:
    """Return the family of a text object's typeface, without the prefix of a subset, and its size in points."""
    item, size, name = objects.items[index], ctypes.c_float(), ctypes.create_string_buffer(256)
    raw.FPDFTextObj_GetFontSize(item, size)
    raw.FPDFFont_GetBaseFontName(raw.FPDFTextObj_GetFont(item), name, len(name))
    matrix = item.get_matrix().multiply(to_page(item))
    family = re.sub(r"^[A-Z]{6}\+|(PS)?(MT)?([-,].*)?$", "", name.value.decode(errors="replace"))
    return family, round(
        abs(size.value * matrix.a * matrix.d - size.value * matrix.b * matrix.c)
        / (float(np.hypot(matrix.a, matrix.b)) + 1e-9),
        1,
    )
