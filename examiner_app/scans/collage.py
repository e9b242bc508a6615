"""Puts together a page that a Word file holds as many small pictures, as it does for writing done with a stylus."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from examiner_app.scans.embedded import EmbeddedFile
from examiner_app.scans.formats import damage_error, readable_format
from examiner_app.scans.page import Page
from examiner_app.scans.pixels import grey_if_colourless, reduction_factor
from examiner_app.scans.word_anchors import EMU_PER_INCH, Anchor


@dataclass(frozen=True)
class CollageParameters:
    """Thresholds for reassembling a page that a Word file stores as many small pictures, such as stylus strokes."""

    min_fragments: int = 6
    """Fewer small pictures than this stay pages of their own."""
    max_fragment_area: float = 8.0
    """A picture that covers more square inches than this is a scan, and stays a page of its own."""
    dpi: int = 300
    """The resolution at which the page is drawn, which is enough for pen strokes."""
    margin: float = 0.25
    """The blank paper around the fragments, in inches."""
    max_side: float = 22.0
    """Word's largest page has this many inches a side. Pictures that lie further apart are not on one page."""


COLLAGE = CollageParameters()
_FORMATS = "PNG", "JPEG", "GIF", "BMP", "TIFF"


def with_collages(files: Sequence[EmbeddedFile], anchors: Sequence[Anchor]) -> list[EmbeddedFile]:
    """Return a Word file's pictures, with those that together form one page replaced by a single file for that page."""
    pictures = {each.name: each.data for each in files if readable_format(each.data) in _FORMATS}
    frames: dict[tuple[int, int], list[Anchor]] = {}
    for each in anchors:
        small = min(each.box[2:]) > 0 and each.box[2] * each.box[3] <= COLLAGE.max_fragment_area * EMU_PER_INCH**2
        if small and each.name in pictures:
            frames.setdefault(each.frame, []).append(each)
    groups = [
        own
        for own in frames.values()
        if len(own) >= COLLAGE.min_fragments and max(_extent(own)[1]) <= COLLAGE.max_side * EMU_PER_INCH
    ]
    joined = {each for own in groups for each in own}
    # A picture that is also used outside the collages must still be read there.
    absorbed = {each.name for each in joined} - {each.name for each in anchors if each not in joined}
    places, result = {each.name: index for index, each in enumerate(files)}, []
    for own in groups:
        first = files[min(places[each.name] for each in own)]
        fragments = tuple((each, pictures[each.name]) for each in own)
        result.append(replace(first, visible_areas=(), fragments=fragments))
    result += [each for each in files if each.name not in absorbed]
    return sorted(result, key=lambda each: places[each.name])


def _extent(anchors: Sequence[Anchor]) -> tuple[np.ndarray, np.ndarray]:
    """Return the top left corner and the size of the area that holds the pictures, however they are rotated."""
    boxes = np.array([each.box for each in anchors], float)
    rotated = np.array([[each.rotation != 0] for each in anchors])
    middles, halves = (
        boxes[:, :2] + boxes[:, 2:] / 2,
        np.where(rotated, np.hypot(*boxes.T[2:, :, None]), boxes[:, 2:]) / 2,
    )
    low = (middles - halves).min(0)
    return low, (middles + halves).max(0) - low


class CollagePages:
    """A page that is assembled from the many small pictures in which a Word file stores it."""

    def __init__(self, fragments: Sequence[tuple[Anchor, bytes]]) -> None:
        self._fragments = fragments

    def __len__(self) -> int:
        return 1

    def close(self) -> None:
        """Do nothing, because no file is kept open."""

    def page(self, index: int, max_pixels: int | None) -> Page:
        """Draw the page, reduced by a whole factor if it has more than `max_pixels`."""
        corner, size = _extent([anchor for anchor, _ in self._fragments])
        margin, scale = COLLAGE.margin * EMU_PER_INCH, COLLAGE.dpi / EMU_PER_INCH
        width, height = (math.ceil(side) for side in (size + 2 * margin) * scale)
        paper = Image.new("RGB", (width, height), "white")
        for anchor, data in self._fragments:
            picture = _as_shown(anchor, data, scale)
            middle = (np.add(anchor.box[:2], np.divide(anchor.box[2:], 2)) - corner + margin) * scale
            paper.paste(picture, (round(middle[0] - picture.width / 2), round(middle[1] - picture.height / 2)), picture)
        pixels = grey_if_colourless(np.asarray(paper.reduce(reduction_factor(width, height, max_pixels))))
        return Page(np.ascontiguousarray(pixels), width, height, (COLLAGE.dpi, COLLAGE.dpi), index)


def _as_shown(anchor: Anchor, data: bytes, scale: float) -> Image.Image:
    """Return a fragment as RGBA, cropped, sized, mirrored and rotated. `scale` is in pixels per Word unit (EMU)."""
    left, top, right, bottom = np.clip(anchor.margins, 0, 1).tolist()
    size = max(1, round(anchor.box[2] * scale)), max(1, round(anchor.box[3] * scale))
    if left + right >= 1 or top + bottom >= 1:
        return Image.new("RGBA", size)
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            shown = left * image.width, top * image.height, (1 - right) * image.width, (1 - bottom) * image.height
            picture = image.convert("RGBA").resize(size, Image.Resampling.BILINEAR, shown)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise damage_error("Office") from error
    for flipped, flip in zip(
        anchor.flips, (Image.Transpose.FLIP_LEFT_RIGHT, Image.Transpose.FLIP_TOP_BOTTOM), strict=True
    ):
        picture = picture.transpose(flip) if flipped else picture
    return picture.rotate(-anchor.rotation, Image.Resampling.BILINEAR, expand=True)
