"""Inspects a Word file, or another office document: its properties, tracked changes, hidden text and pictures."""

import io
import itertools
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from ..scans.cropping import plain_attributes
from ..scans.formats import damage_error
from ..scans.limits import MAX_XML_BYTES
from ..scans.page import ScanError
from ..scans.read import FilePart
from ..scans.word_anchors import DOCUMENT, Anchor, read_anchors
from .facts import FileFacts, PageFacts
from .findings import Concealment, Finding, FindingKind, HiddenContent, box_in_pixels, quoted
from .properties import tidy_properties

MIN_OVERLAP = 0.5
"""A picture is laid on a larger one if this share of it lies on that."""
_FIELDS = {
    "docProps/core.xml": {
        "title": "title",
        "creator": "author",
        "lastModifiedBy": "last saved by",
        "created": "created",
        "modified": "modified",
        "lastPrinted": "last printed",
        "revision": "times saved",
    },
    "docProps/app.xml": {"Application": "producer", "TotalTime": "minutes of editing"},
    "meta.xml": {
        "initial-creator": "author",
        "creator": "last saved by",
        "creation-date": "created",
        "date": "modified",
        "generator": "producer",
    },
}
_SHAPE = (
    "The document has a filled shape that floats over the page, and may cover part of a picture. The pictures are "
    "shown here whole, without the shape. Compare them with the document as Word shows it."
)
_TRACKED = {"del": "deleted", "moveFrom": "moved", "ins": "inserted"}


def inspect_archive(
    part: FilePart, members: Sequence[FilePart], pages: Sequence[PageFacts]
) -> tuple[FileFacts, list[Finding]]:
    """Look for hidden text, tracked changes and covered pictures in a ZIP file that may be an office document.

    `members` are all the files that were unpacked from the exhibit.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(part.file.data)) as archive:
            names = archive.namelist()

            def read(name: str) -> bytes:
                with archive.open(name) as file:
                    if len(content := file.read(MAX_XML_BYTES + 1)) > MAX_XML_BYTES:
                        raise ScanError("The document's text is too large to be inspected.")
                return content

            is_office = "[Content_Types].xml" in names or "META-INF/manifest.xml" in names
            stated: dict[str, object] = {}
            for name in (each for each in _FIELDS if is_office and each in names):
                root = ElementTree.fromstring(read(name))
                stated |= {label: root.findtext(f".//{{*}}{tag}") for tag, label in _FIELDS[name].items()}
            if any(name.startswith("_xmlsignatures/") or name.endswith("documentsignatures.xml") for name in names):
                stated["digital signature"] = "present, but not checked"
            findings = list(_text_findings(ElementTree.fromstring(read(DOCUMENT)), part)) if DOCUMENT in names else []
            findings += _placed_pictures(read_anchors(names, read), part, members, pages)
    except (zipfile.BadZipFile, zlib.error, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        raise damage_error("Office") from error
    kind = "Word" if DOCUMENT in names else "office document" if is_office else "ZIP"
    return FileFacts(part.name, kind, tidy_properties(stated)), findings


def _text_of(element: ElementTree.Element) -> str:
    return "".join(each.text or "" for each in element.iter() if each.tag.rpartition("}")[2] in ("t", "delText"))


def _text_findings(root: ElementTree.Element, part: FilePart) -> Iterator[Finding]:
    for tag, action in _TRACKED.items():
        for change in root.iterfind(f".//{{*}}{tag}"):
            if (text := _text_of(change)).strip():
                stated = plain_attributes(change)
                author, date = (quoted(stated.get(key, "not stated")) for key in ("author", "date"))
                message = (
                    f"A tracked change {action} the text {quoted(text)}. Its author is {author}, and its date {date}."
                )
                yield Finding(FindingKind.REVISION, None, None, message, part.name)
    if root.find(".//{*}blip") is not None and any(map(_is_blank_shape, root.iterfind(".//{*}anchor//{*}wsp"))):
        hidden = HiddenContent(Concealment.COVERED)
        yield Finding(FindingKind.HIDDEN_CONTENT, None, None, _SHAPE, part.name, hidden=hidden)
    for is_hidden, runs in itertools.groupby(root.iterfind(".//{*}r"), _is_hidden):
        if is_hidden and (text := "".join(map(_text_of, runs))).strip():
            message = f"The document holds text that is formatted as hidden. It reads {quoted(text)}."
            hidden = HiddenContent(Concealment.INVISIBLE, text=text)
            yield Finding(FindingKind.HIDDEN_CONTENT, None, None, message, part.name, hidden=hidden)


def _is_blank_shape(shape: ElementTree.Element) -> bool:
    """Return whether a drawn shape is filled and holds no text, so that it can only serve to cover something."""
    return (
        shape.find("{*}spPr/{*}noFill") is None
        and shape.find("{*}spPr/{*}ln/{*}tailEnd") is None
        and not _text_of(shape).strip()
    )


def _is_hidden(run: ElementTree.Element) -> bool:
    mark = run.find("{*}rPr/{*}vanish")
    return mark is not None and plain_attributes(mark).get("val") not in ("0", "false", "off")


def _placed_pictures(
    anchors: Sequence[Anchor], part: FilePart, members: Sequence[FilePart], pages: Sequence[PageFacts]
) -> Iterator[Finding]:
    """Yield a finding for each floating picture that is a page of its own, and lies on a larger one."""
    prefix = f"{part.name}/" * bool(part.name)
    indices = {each.name: each.pages[0] for each in members if each.pages and not each.file.fragments}
    own = [(each, indices[prefix + each.name]) for each in anchors if prefix + each.name in indices]
    for (lower, index), (upper, upper_index) in itertools.combinations(own, 2):
        (left, top, width, height), (x, y, across, down) = lower.box, upper.box
        sides = min(left + width, x + across) - max(left, x), min(top + height, y + down) - max(top, y)
        if lower.frame == upper.frame and min(sides) > 0 and sides[0] * sides[1] >= MIN_OVERLAP * across * down:
            area = (x - left) / width, (y - top) / height, across / width, down / height
            is_plain = not (lower.rotation or any(lower.flips) or any(lower.margins))
            box = box_in_pixels(area, (pages[index].width, pages[index].height)) if is_plain else None
            message = (
                "In the document, another picture lies on top of this one. That picture is shown as page "
                f"{upper_index + 1}."
            )
            yield Finding(FindingKind.PLACED_IMAGE, index, box, message, pages[index].part)
