"""Finding the signatures on a page, and freeing each from the line, print and stamps that cross it."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from ..layout.geometry import apply, around, bounding_box, corners, framed, shift, turning, warp
from ..layout.ink import FAINTEST, darkness_of, is_negative, pen_width, square_pixels
from ..layout.level import MOST_PIXELS, masked, pixels_of, region
from ..layout.model import Box, PageEdits
from ..layout.page import NO_EDITS
from ..scans.page import Page
from .freeing import freed, is_alone
from .strokes import Strokes, strokes_in

USUAL_DPI = 300
A4_INCHES, WHOLE_PAGE = 8.27, 2_500_000
"""A picture of so many pixels that states no resolution is taken for a sheet of A4."""
PLAUSIBLE_DPI = (60, 1200)
BROADEST_PEN, CUT_OUT = 0.022, 25
"""In inches, and in square inches: a smaller picture may be a signature that was cut out already."""
CONTEXT = 60
"""Pixels around a drawn region that the network sees too, so that it knows a line for one."""
MARGIN = 6
SPECK, SPECK_SHARE, SPECK_REACH = 40, 0.01, 25
"""Marks within the reach of one another are dust if together they have fewer pixels, or less of the ink, than this."""
LARGEST, SMALLEST = (6.5, 4.0), (0.3, 0.12)
"""Width and height of a signature, in inches."""
GAP = (0.4, 0.13)
"""Across and down, in inches: parts that lie nearer are one signature. The gap grows with the parts' height."""
PIECE = (1.0, 0.25)
"""In inches. What is narrower or lower than this may be a detached piece of a signature."""
MOST_PARTS, MOST_FOUND = 400, 24
FAINT_RIVAL = 0.1
"""Of the most prominent find. Anything less is taken for a date, a tick or a scrap."""


@dataclass(frozen=True, eq=False)
class Signature:
    ink: np.ndarray
    """uint8: the darkness of its strokes, and 0 elsewhere. Its pixels are square."""
    page: int = 0
    box: Box = (0, 0, 0, 0)
    dpi: float | None = None
    """Of `ink`, where the page has a scale."""
    crossed: float = 0.0
    """The share of its strokes that touch something which was taken away, or may be something else."""

    @cached_property
    def strokes(self) -> Strokes:
        return Strokes.of(self.ink)

    @cached_property
    def is_bilevel(self) -> bool:
        """Whether the copy has lost the greys that show the pen's pressure."""
        inked = self.ink[self.ink > FAINTEST]
        return bool(np.mean(inked > 0.9 * inked.max()) > 0.8)

    def turned(self, quarters: int) -> "Signature":
        return replace(self, ink=np.ascontiguousarray(np.rot90(self.ink, quarters)))


def cut_out(page: Page) -> np.ndarray | None:
    """The ink of a page that is known to hold one signature and nothing else."""
    darkness = darkness_of(page.pixels)
    strokes = _without_dust(_strokes(darkness))
    return _lifted(darkness, strokes, _box(strokes)) if strokes.any() else None


def find_signatures(page: Page, edits: PageEdits = NO_EDITS, dpi: tuple[float, float] | None = None) -> list[Signature]:
    """The likeliest first. All that lies in the regions that the examiner kept is one. `dpi` overrules the page's."""
    dpi = dpi or page.dpi
    pixels, from_page = _working_pixels(page, edits, dpi)
    scale = float(np.hypot(*from_page[:2, 0]))
    darkness = darkness_of(pixels)
    marks = _strokes(darkness) & (1 - masked(edits, from_page, darkness))
    if edits.keep:
        marks &= region(edits.keep, from_page, darkness)
    if not marks.any():
        return []
    inch = float(np.clip(scale * dpi[0] if dpi else _likely_inch(page, scale, marks), *PLAUSIBLE_DPI))
    small = darkness.size < CUT_OUT * max(inch, USUAL_DPI) ** 2
    own, cover = (
        (marks, marks) if small and is_alone(pixels, darkness, marks, inch) else freed(pixels, darkness, marks, inch)
    )
    rest = marks & ~own
    if not (own := _without_dust(own)).any():
        return []
    alone = edits.keep or (small and rest.sum() < own.sum() / 2)
    near_rest, found = cv2.dilate(rest, np.ones((5, 5), np.uint8)), []
    for x, y, width, height in [_box(own)] if alone else _groups(own, inch):
        area = np.s_[y : y + height, x : x + width]
        outline = apply(np.linalg.inv(from_page), corners((x + 0.5, y + 0.5, width - 1, height - 1)))
        ink = _lifted(darkness[area] * (1 - rest[area]), own[area], (0, 0, width, height)) if rest.any() else None
        signature = Signature(
            _lifted(darkness, own, (x, y, width, height)) if ink is None else ink,
            page.index,
            bounding_box(outline, page.width, page.height),
            scale * dpi[0] if dpi else None,
            float(((near_rest[area] > 0) | (cover[area] < 0.5))[own[area] > 0].mean()),
        )
        found += [signature] * (len(signature.strokes.centre_line) > SPECK)
    return found


def _likely_inch(page: Page, scale: float, marks: np.ndarray) -> float:
    """In working pixels, where the file does not say. A large picture is a sheet of A4 unless its pen is too broad."""
    if page.width * page.height < WHOLE_PAGE:
        return scale * USUAL_DPI
    return max(scale * min(page.width, page.height) / A4_INCHES, pen_width(marks) / BROADEST_PEN)


def _working_pixels(page: Page, edits: PageEdits, dpi: tuple[float, float] | None) -> tuple[np.ndarray, np.ndarray]:
    """Dark on light, square, cut to what is kept and turned as the examiner said. And the transform to them."""
    pixels, matrix = pixels_of(page)
    if is_negative(pixels):
        pixels = cv2.bitwise_not(pixels)
    if edits.keep:
        kept = apply(matrix, corners(around(edits.keep))) + CONTEXT * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
        x, y, width, height = bounding_box(kept, pixels.shape[1], pixels.shape[0])
        pixels, matrix = pixels[y : y + height, x : x + width], shift(-x, -y) @ matrix
    pixels, step = square_pixels(pixels, dpi[0] / dpi[1] if dpi else 1.0, MOST_PIXELS)
    if edits.rotation:
        turn, size = framed(turning(edits.rotation), corners((0, 0, pixels.shape[1], pixels.shape[0])))
        paper = np.median(pixels[::4, ::4], (0, 1)).astype(np.uint8)
        inside = warp(np.full_like(pixels, 255), turn, size) == 255
        pixels, step = np.where(inside, warp(pixels, turn, size), paper), turn @ step
    return pixels, step @ matrix


def _strokes(darkness: np.ndarray) -> np.ndarray:
    """Above the grain of the paper."""
    sample = darkness[::3, ::3]
    floor, upper = np.percentile(sample, [50, 70])
    if darkness.max() < floor + FAINTEST:
        return np.zeros_like(darkness)
    return np.asarray(strokes_in(darkness) & (darkness > min(floor + 5 * (upper - floor), floor + 40)))


def _box(mask: np.ndarray) -> Box:
    x, y, width, height = cv2.boundingRect(mask)
    return x, y, width, height


def _without_dust(strokes: np.ndarray) -> np.ndarray:
    count, labels = cv2.connectedComponents(cv2.dilate(strokes, np.ones((SPECK_REACH, SPECK_REACH), np.uint8)))
    mass = np.bincount(labels[strokes > 0], minlength=count)
    return np.asarray(strokes & (mass > max(SPECK, SPECK_SHARE * mass.max())).take(labels.astype(np.int32, copy=False)))


def _lifted(darkness: np.ndarray, strokes: np.ndarray, box: Box) -> np.ndarray:
    """The strokes with their soft edges, on bare paper."""
    x, y, width, height = box
    area = np.s_[y : y + height, x : x + width]
    return np.pad(darkness[area] * cv2.dilate(strokes[area], np.ones((5, 5), np.uint8)), MARGIN)


def _groups(strokes: np.ndarray, inch: float) -> list[Box]:
    """The boxes of the groups of marks that are of a signature's size. Tall, intricate and low ones come first."""
    near = cv2.dilate(strokes, np.ones((max(1, round(0.04 * inch)), max(1, round(0.1 * inch))), np.uint8))
    stats = cv2.connectedComponentsWithStats(near)[2]
    boxes = [tuple(stats[label, :4]) for label in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:MOST_PARTS]]
    groups: list[Box] = []
    for box in boxes:
        while joined := next((each for each in groups if _belong_together(each, box, inch)), None):
            groups.remove(joined)
            box = around([box, joined])
        groups.append(box)
    weights = {}
    for x, y, width, height in groups:
        own = strokes[y : y + height, x : x + width]
        left, top, width, height = _box(own)
        if np.all(
            np.greater((width / inch, height / inch), SMALLEST) & np.less((width / inch, height / inch), LARGEST)
        ):
            weights[x + left, y + top, width, height] = np.sqrt(own.sum()) * height * (1 + y / len(strokes))
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)[:MOST_FOUND]
    return [box for box in ranked if weights[box] > FAINT_RIVAL * weights[ranked[0]]]


def _belong_together(first: Box, second: Box, inch: float) -> bool:
    across, down = (max(first[i] - second[i] - second[i + 2], second[i] - first[i] - first[i + 2]) for i in (0, 1))
    tall = min(max(first[3], second[3]), 1.5 * inch)
    # A dot, an underlining or a few small letters may stand above or below. Anything larger is another line.
    lesser = any(box[2] < PIECE[0] * inch or box[3] < PIECE[1] * inch for box in (first, second))
    reach = max(GAP[1] * inch, 0.25 * tall) - 0.04 * inch if lesser else -0.3 * min(first[3], second[3])
    return across < max(GAP[0] * inch, 0.5 * tall) and down < reach
