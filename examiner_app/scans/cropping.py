"""Finds out which parts of its pictures an office document shows. A cropped picture is stored whole in the file."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
from PIL import ExifTags, Image

from examiner_app.scans.formats import readable_format
from examiner_app.scans.images import open_image
from examiner_app.scans.page import HandwritingLayer, Page, RelativeBox

_Margins = Sequence[float]
"""The shares of a picture that are cropped away at its left, top, right and bottom."""
_ReadPart = Callable[[str], bytes]

_RELATIONSHIPS = re.compile(r"(.*/)?_rels/(.+)\.rels")
_UNITS_PER_INCH = {"in": 1.0, "cm": 2.54, "mm": 25.4, "pt": 72.0, "pc": 6.0, "px": 96.0}
_DEFAULT_DPI = 96
_UPRIGHT_SIDES = {2: "rtlb", 3: "rblt", 4: "lbrt", 5: "tlbr", 6: "bltr", 7: "brtl", 8: "trbl"}
"""For each EXIF orientation, the sides of the stored picture that become the left, top, right and bottom."""


def visible_areas(names: Sequence[str], read: _ReadPart) -> dict[str, tuple[RelativeBox, ...]]:
    """Return the visible areas of each cropped picture in an office document, keyed by the picture's name.

    A picture that the document also shows uncropped is left out. `names` lists the members of the ZIP archive of a
    Microsoft Office or OpenDocument file, and `read` returns the bytes of one member. Malformed XML raises
    `SyntaxError` or `ValueError`.
    """
    uses: dict[str, list[_Margins]] = defaultdict(list)
    for picture, margins in (*_office_crops(names, read), *_open_document_crops(names, read)):
        # A negative margin adds blank space, and hides nothing.
        uses[picture].append(np.clip(np.nan_to_num(margins), 0, 1).tolist())
    cropped = {picture: own for picture, own in uses.items() if picture in names and all(map(any, own))}
    return {picture: _upright_areas(own, read(picture)) for picture, own in cropped.items()}


def cropped_page(page: Page, areas: Sequence[RelativeBox]) -> Page:
    """Return the page with everything outside the areas made white, and not searched for handwriting.

    The page keeps its size, so that boxes in a case still refer to the pixels of the whole picture.
    """
    size, pixels = np.tile(page.pixels.shape[1::-1], 2), np.full_like(page.pixels, 255)
    edges = np.rint(np.array([(x, y, x + width, y + height) for x, y, width, height in areas]) * size).astype(int)
    edges = edges[(edges[:, 2:] > edges[:, :2]).all(1)]
    if not len(edges):
        return replace(page, pixels=pixels, handwriting_layer=None)
    for left, top, right, bottom in edges:
        pixels[top:bottom, left:right] = page.pixels[top:bottom, left:right]
    (left, top), (right, bottom) = edges[:, :2].min(0), edges[:, 2:].max(0)
    area = tuple((np.array([left, top, right - left, bottom - top]) / size).tolist())
    layer = HandwritingLayer(np.ascontiguousarray(pixels[top:bottom, left:right]), area, ())
    return replace(page, pixels=pixels, handwriting_layer=layer)


def plain_attributes(element: ElementTree.Element | None) -> dict[str, str]:
    """Return the element's attributes without their namespaces, which differ between versions of each format."""
    return {} if element is None else {key.rpartition("}")[2]: value for key, value in element.items()}


def _office_crops(names: Sequence[str], read: _ReadPart) -> Iterator[tuple[str, _Margins]]:
    """Yield the picture's name and margins for every use of a picture in a Word, PowerPoint or Excel file."""
    for found in filter(None, map(_RELATIONSHIPS.fullmatch, names)):
        folder, part = found[1] or "", (found[1] or "") + found[2]
        if part not in names or not part.endswith((".xml", ".vml")):
            continue
        pictures = {
            each.get("Id", ""): posixpath.normpath(posixpath.join(folder, unquote(each.get("Target", "")))).lstrip("/")
            for each in ElementTree.fromstring(read(found[0]))
            if each.get("Type", "").endswith("/image")
        }
        for parent in ElementTree.fromstring(read(part)).iter() if pictures else ():
            if picture := pictures.get(plain_attributes(parent.find("{*}blip")).get("embed", "")):
                yield picture, drawing_margins(parent.find("{*}srcRect"))
            # Documents in compatibility mode use the older VML for their pictures.
            crop = plain_attributes(parent.find("{*}imagedata"))
            if picture := pictures.get(crop.get("id") or crop.get("relid", "")):
                yield picture, [_share(crop.get(f"crop{side}", "0"), 1) for side in ("left", "top", "right", "bottom")]


def drawing_margins(source_rectangle: ElementTree.Element | None) -> list[float]:
    """Return the fractions of a picture that a DrawingML `srcRect` crops away at the left, top, right and bottom."""
    return [_share(plain_attributes(source_rectangle).get(side, "0"), 100_000) for side in "ltrb"]


def _share(text: str, whole: int) -> float:
    """Parse a percentage, a number of 65,536ths that ends in "f", or a plain number of which `whole` means all."""
    return float(text.rstrip("%f")) / {"%": 100, "f": 65_536}.get(text[-1:], whole)


def _open_document_crops(names: Sequence[str], read: _ReadPart) -> Iterator[tuple[str, _Margins]]:
    """Yield the picture's name and margins for every use of a picture in an OpenDocument file."""
    for part in (name for name in ("content.xml", "styles.xml") if name in names):
        root = ElementTree.fromstring(read(part))
        clips = {
            plain_attributes(style).get("name"): plain_attributes(style.find("{*}graphic-properties")).get("clip", "")
            for style in root.iterfind(".//{*}style")
        }
        for frame in root.iterfind(".//{*}frame"):
            clip = clips.get(plain_attributes(frame).get("style-name"), "")
            lengths = re.findall(r"(-?[\d.]+)(in|cm|mm|pt|pc|px)?|auto", clip)
            inches = [float(number or 0) / _UNITS_PER_INCH[unit or "px"] for number, unit in lengths]
            top, right, bottom, left = inches if any(inches) else (0, 0, 0, 0)
            for image in frame.iterfind("{*}image"):
                if (picture := posixpath.normpath(unquote(plain_attributes(image).get("href", "")))) in names:
                    width, height = _picture_facts(read(picture))[0] if any(inches) else (1, 1)
                    yield picture, (left / width, top / height, right / width, bottom / height)


def _picture_facts(data: bytes) -> tuple[tuple[float, float], int]:
    """Return a picture's width and height in inches and its EXIF orientation, or defaults if it cannot be opened."""
    try:
        with open_image(data, readable_format(data)) as image:
            across, down = (float(each) if each > 1 else _DEFAULT_DPI for each in image.info.get("dpi", (0, 0)))
            return (image.width / across, image.height / down), image.getexif().get(ExifTags.Base.Orientation, 1)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return (1, 1), 1  # Reading the picture itself reports the cause.


def _upright_areas(uses: list[_Margins], picture: bytes) -> tuple[RelativeBox, ...]:
    """Return the visible areas on the upright page. A document crops the stored pixels, before any EXIF rotation."""
    sides = ["ltrb".index(side) for side in _UPRIGHT_SIDES.get(_picture_facts(picture)[1], "ltrb")]
    upright = ([margins[side] for side in sides] for margins in uses)
    return tuple((left, top, 1 - left - right, 1 - top - bottom) for left, top, right, bottom in upright)
