"""Reads where a Word file places its floating pictures."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote
from xml.etree import ElementTree

from examiner_app.scans.cropping import drawing_margins, plain_attributes

EMU_PER_INCH = 914_400
"""Word measures its drawings in English Metric Units."""
DOCUMENT, _RELATIONSHIPS = "word/document.xml", "word/_rels/document.xml.rels"
_EMU_PER_TWIP = 635
_UNITS_PER_DEGREE = 60_000


@dataclass(frozen=True)
class Anchor:
    """One floating picture of a Word file."""

    name: str
    """The picture's name in the archive."""
    frame: tuple[int, int]
    """The number of its page, and of its paragraph if it moves with one. Only pictures in one frame can be related."""
    box: tuple[int, int, int, int]
    """The x, y, width and height in its frame before any rotation, in English Metric Units."""
    depth: int
    """A picture with a greater depth lies over one with a smaller."""
    rotation: float
    """The clockwise rotation about its middle, in degrees."""
    flips: tuple[bool, bool]
    """Whether it is mirrored from left to right, and from top to bottom."""
    margins: tuple[float, ...]
    """The shares that are cropped away at its left, top, right and bottom."""


def read_anchors(names: Sequence[str], read: Callable[[str], bytes]) -> list[Anchor]:
    """Return the floating pictures of a Word file that have a stated position, in stacking order from back to front.

    `names` lists the members of the file's ZIP archive, and `read` returns the bytes of one member. Malformed XML
    raises `SyntaxError` or `ValueError`.
    """
    if DOCUMENT not in names or _RELATIONSHIPS not in names:
        return []
    targets = {
        each.get("Id", ""): posixpath.normpath(posixpath.join("word", unquote(each.get("Target", "")))).lstrip("/")
        for each in ElementTree.fromstring(read(_RELATIONSHIPS))
    }
    return sorted(_anchors(ElementTree.fromstring(read(DOCUMENT)), targets), key=lambda each: each.depth)


def _anchors(root: ElementTree.Element, targets: dict[str, str]) -> Iterator[Anchor]:
    margins, page, paragraph = plain_attributes(root.find(".//{*}pgMar")), 0, 0
    origins = [int(margins.get(side, 0)) * _EMU_PER_TWIP for side in ("left", "top")]
    for element in root.iter():
        tag = element.tag.rpartition("}")[2]
        paragraph += tag == "p"
        page += tag in ("lastRenderedPageBreak", "sectPr") or (tag == "br" and "page" in element.attrib.values())
        if tag != "anchor" or len(blips := element.findall(".//{*}blip")) != 1:
            continue
        name, extent = targets.get(plain_attributes(blips[0]).get("embed", "")), element.find("{*}extent")
        offsets = [element.findtext(f"{{*}}position{axis}/{{*}}posOffset") or "" for axis in "HV"]
        if name is None or extent is None or not all(offsets):
            continue
        bases = [plain_attributes(element.find(f"{{*}}position{axis}")).get("relativeFrom") for axis in "HV"]
        x, y = (int(at) + origin * (base != "page") for at, origin, base in zip(offsets, origins, bases, strict=True))
        transform = plain_attributes(element.find(".//{*}xfrm"))
        yield Anchor(
            name,
            (page, paragraph if bases[1] in ("paragraph", "line") else 0),
            (x, y, int(extent.get("cx", 0)), int(extent.get("cy", 0))),
            int(element.get("relativeHeight", 0)),
            int(transform.get("rot", 0)) / _UNITS_PER_DEGREE,
            (transform.get("flipH") in ("1", "true"), transform.get("flipV") in ("1", "true")),
            tuple(drawing_margins(element.find(".//{*}srcRect"))),
        )
