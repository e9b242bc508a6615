"""Cuts a figure's excerpts from their originals. Whatever is masked now is hidden, even in an older figure."""

import base64
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from examiner_app.bench import overlay_colours
from examiner_app.bench.blending import apply_paper_gain, paper_gain, superimpose
from examiner_app.bench.enhancement import to_rgb
from examiner_app.bench.habits import Habit, LineSegment
from examiner_app.case.edits.page_edits import clip_to_page
from examiner_app.case.errors import CaseError
from examiner_app.case.figures.measure_table import page_habits
from examiner_app.case.figures.pictures import quarter_turns
from examiner_app.case.figures.poses import pose_to_matrix, square_pixel_matrix
from examiner_app.case.holdings import Holdings
from examiner_app.case.masking import hatched, hidden_pixels, page_masks
from examiner_app.case.records import WordPlace
from examiner_app.case.records.bench import Excerpt, StoredHeatMap
from examiner_app.case.records.contents import Contents
from examiner_app.layout.analysis import MAX_DECODED_PIXELS, label_pixels
from examiner_app.layout.elements import Box
from examiner_app.layout.geometry import (
    bounding_box,
    box_corners,
    resize_image,
    rotation_matrix,
    scaling_matrix,
    transform_points,
    translation_matrix,
    warp_image,
)
from examiner_app.layout.ink import to_grey
from examiner_app.scans.page import Page, ScanError

MAX_EXCERPT_PIXELS = 4_000_000
"""The greatest number of pixels in one excerpt, which gives about 300 dpi on a full-page plate."""
MAX_EXCERPT_PAGE_PIXELS = 150_000_000
"""The greatest number of pixels at which a page is decoded."""
MAP_SIDE = 900
"""The longest side of a stored heat map, in pixels."""
WORD_MARGIN = 0.3
"""The margin around a word, as a fraction of its shorter side."""
ORIGINAL_UNAVAILABLE = "The original file is not available."
NOT_IN_DOCUMENT = "This page is no longer part of its document."


@dataclass(frozen=True, eq=False)
class ExcerptImage:
    """The picture of a page region in a report figure, upright and with square pixels."""

    pixels: np.ndarray
    """The picture as uint8, with shape (rows, columns) or (rows, columns, 3)."""
    from_page: np.ndarray
    """The 3x3 transform from the page's pixels to those of the picture."""
    dpi: float | None
    """The resolution of `pixels` at true size, or None if the page has no scale."""
    masked: bool = False
    """Whether a mask hides some of the picture."""
    guides: tuple[tuple[Habit, LineSegment], ...] = ()
    absent: str = ""
    """The reason why the picture is blank, or "" if it is not."""


def excerpt_of(contents: Contents, document: str, page: int, box: Box, **fields: Any) -> Excerpt:
    """Return the description of a page region for a report figure, with `box` clipped to the page.

    `fields` are further fields of `Excerpt`.
    """
    original = contents.exhibit_of(document).sha256
    return Excerpt(
        document=document, original=original, page=page, box=clip_to_page(contents, document, page, box), **fields
    )


def with_margin(word: Box) -> Box:
    """Return a word's box enlarged by a margin, which leaves room in a figure for numbered arrows."""
    margin = round(WORD_MARGIN * min(word[2:]))
    return word[0] - margin, word[1] - margin, word[2] + 2 * margin, word[3] + 2 * margin


def word_excerpt(contents: Contents, place: WordPlace) -> Excerpt:
    """Return the page region around a word, for a report figure that compares words.

    If the word comes from a known writer's document, the region's `offered` flag is set, which records that the program
    proposed the word and the examiner did not choose it.
    """
    offered, box = contents.documents[place.document].writer is not None, with_margin(place.box)
    return excerpt_of(contents, place.document, place.page, box, quarter_turns=quarter_turns(place), offered=offered)


def encode_heat_map(values: np.ndarray, to_values: np.ndarray, box: Box) -> str:
    """Return the part of a page's heat map that lies in a box, encoded for `StoredHeatMap.values`.

    `values` is a 2-D array from 0 to 1, and `to_values` is the 3x3 transform from the page's pixels to that array.
    """
    factor = min(MAP_SIDE / max(box[2:]), float(to_values[0, 0]))
    size = max(1, round(box[2] * factor)), max(1, round(box[3] * factor))
    to_part = (
        scaling_matrix(size[0] / box[2], size[1] / box[3])
        @ translation_matrix(-box[0], -box[1])
        @ np.linalg.inv(to_values)
    )
    part = warp_image((values * 254 + 0.5).astype(np.uint8), to_part, size)
    return base64.b64encode(cv2.imencode(".png", part)[1].tobytes()).decode()


def excerpt_cache_key(contents: Contents, excerpt: Excerpt) -> object:
    """Return a hashable value that changes whenever the picture of an excerpt would change."""
    held = [(key, page) for key, page in excerpt.pages if key in contents.documents]
    state = [
        (
            contents.documents[key].revision,
            contents.page_size(key, page),
            page_masks(contents, contents.exhibit_of(key).sha256, page),
        )
        for key, page in held
    ]
    model_output = (
        contents.model_output(excerpt.document) if excerpt.habits and excerpt.document in contents.documents else None
    )
    return excerpt.changed(arrows=()), tuple(state), model_output and model_output.key


class ExcerptRenderer:
    """Makes the pictures of excerpts. It caches the last two pages, so it is fastest on excerpts in page order."""

    def __init__(self, holdings: Holdings, contents: Contents) -> None:
        self._holdings, self._contents = holdings, contents
        self._pages: dict[tuple[str, int], tuple[float, Page]] = {}

    def cut_all(self, excerpts: Iterable[Excerpt], checkpoint: Callable[[], None]) -> dict[Excerpt, ExcerptImage]:
        """Return the picture of each excerpt. `checkpoint` is called before each one, and may raise to cancel."""
        cuts = {}
        for each in sorted(set(excerpts), key=lambda each: (each.document, each.page, each.box[2] * each.box[3])):
            checkpoint()
            cuts[each] = self.cut(each)
        return cuts

    def cut(self, excerpt: Excerpt) -> ExcerptImage:
        """Return the picture of an excerpt. It is blank if the document is gone, because its masks are then unknown."""
        for key, page in excerpt.pages:
            document = self._contents.documents.get(key)
            if document is None or page not in document.pages:
                return _blank(excerpt, NOT_IN_DOCUMENT if document else ORIGINAL_UNAVAILABLE)
        try:
            return self._cut(excerpt)
        except (CaseError, ScanError):
            return _blank(excerpt, ORIGINAL_UNAVAILABLE)

    def _page(self, document: str, index: int, box: Box) -> Page:
        """Return a page, decoded at a size that gives the box as many pixels as an excerpt can use."""
        size, original = self._contents.page_size(document, index), self._contents.exhibit_of(document).sha256
        whole = size.width * size.height
        needed = min(MAX_EXCERPT_PIXELS * whole / (box[2] * box[3]), whole, MAX_EXCERPT_PAGE_PIXELS)
        if self._pages.get((document, index), (0, None))[0] < needed:
            (page,) = self._holdings.pages(
                document, original, [index], min(math.ceil(4 * needed), MAX_EXCERPT_PAGE_PIXELS)
            )
            self._pages = dict(list(self._pages.items())[-1:]) | {(document, index): (needed, page)}
        return self._pages[document, index][1]

    def _cut(self, excerpt: Excerpt) -> ExcerptImage:
        contents, document, index = self._contents, excerpt.document, excerpt.page
        page, size = self._page(document, index, excerpt.box), contents.page_size(document, index)
        edits = contents.documents[document].edits_on(index)
        pixels, from_page = _region(page, excerpt.box, square_pixel_matrix(size)[1, 1])
        shape = pixels.shape[1], pixels.shape[0]
        hidden = hidden_pixels(page_masks(contents, excerpt.original, index), from_page, pixels)
        if excerpt.cleaned:
            (whole,) = self._holdings.unmasked_pages(document, excerpt.original, [index], MAX_DECODED_PIXELS)
            labels = label_pixels(whole, edits.for_layout())
            to_cut = from_page @ scaling_matrix(page.width / labels.shape[1], page.height / labels.shape[0])
            pixels = overlay_colours.colour_pixel_labels(warp_image(labels, to_cut, shape, smooth=False))
        elif over := excerpt.over:
            laid = pose_to_matrix(over.pose, size, contents.page_size(over.document, over.page))
            upper, covered = self._upper(excerpt, from_page @ laid, shape)
            lower = excerpt.adjustment.apply(apply_paper_gain(pixels, paper_gain(page.pixels)))
            pixels, hidden = superimpose(lower, upper, over.blend, over.opacity), hidden | covered
        else:
            pixels = excerpt.adjustment.apply(pixels)
        if excerpt.map:
            pixels = _under_map(pixels, excerpt.map)
        pixels, turns = hatched(pixels, hidden), excerpt.quarter_turns % 4
        turn = rotation_matrix(90 * turns)
        turn = translation_matrix(*-transform_points(turn, box_corners((0, 0, *shape))).min(axis=0)) @ turn
        dpi = size.resolution[0] * float(from_page[0, 0]) if size.resolution else None
        return ExcerptImage(
            np.rot90(pixels, turns).copy(), turn @ from_page, dpi, bool(hidden.any()), self._guides(excerpt)
        )

    def _upper(self, excerpt: Excerpt, to_cut: np.ndarray, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """Return the superimposed page warped onto the excerpt, and a mask of its hidden pixels."""
        over = excerpt.over
        assert over is not None
        size = self._contents.page_size(over.document, over.page)
        under = (
            box_corners(over.box) if over.box else transform_points(np.linalg.inv(to_cut), box_corners((0, 0, *shape)))
        )
        box = bounding_box(under, size.width, size.height)
        page = self._page(over.document, over.page, box)
        pixels, from_page = _region(page, box, 1.0)
        pixels = over.adjustment.apply(apply_paper_gain(pixels, paper_gain(page.pixels)))
        laid = cv2.bitwise_not(warp_image(cv2.bitwise_not(pixels), to_cut @ np.linalg.inv(from_page), shape))
        return laid, hidden_pixels(page_masks(self._contents, over.original, over.page), to_cut, laid)

    def _guides(self, excerpt: Excerpt) -> tuple[tuple[Habit, LineSegment], ...]:
        model_output = self._contents.model_output(excerpt.document) if excerpt.habits else None
        habits = page_habits(self._holdings, model_output).get(excerpt.page) if model_output else None
        return tuple(habits.marks(excerpt.habits)) if habits else ()


def _region(page: Page, box: Box, aspect: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the pixels in a box, stretched vertically by `aspect`, and the transform to them from the page."""
    rows, columns = page.pixels.shape[:2]
    to_read = scaling_matrix(columns / page.width, rows / page.height)
    x, y, width, height = bounding_box(
        transform_points(to_read, box_corners((*box[:2], box[2] - 1, box[3] - 1)) + 0.5), columns, rows
    )
    aspect *= to_read[0, 0] / to_read[1, 1]
    factor = min(1.0, math.sqrt(MAX_EXCERPT_PIXELS / (width * height * aspect)))
    pixels, step = resize_image(page.pixels[y : y + height, x : x + width], factor, factor * aspect)
    return np.ascontiguousarray(pixels), step @ translation_matrix(-x, -y) @ to_read


def _under_map(pixels: np.ndarray, kept: StoredHeatMap) -> np.ndarray:
    values = cv2.imdecode(np.frombuffer(base64.b64decode(kept.values), np.uint8), cv2.IMREAD_GRAYSCALE)
    if values is None:
        raise CaseError("The stored position of the two overlaid pages in this figure is damaged.")
    values = cv2.resize(values, pixels.shape[1::-1], interpolation=cv2.INTER_LINEAR).clip(0, 254) / np.float32(254)
    # Blue ink could be mistaken for the colour that marks support for the candidate.
    ground = to_rgb(to_grey(pixels) if kept.kind == "evidence" else pixels)
    return overlay_colours.overlay_heat_map(ground, values, overlay_colours.GRADIENTS[kept.kind], kept.opacity)


def _blank(excerpt: Excerpt, why: str) -> ExcerptImage:
    x, y, width, height = excerpt.box
    return ExcerptImage(
        np.full((100, 400), 255, np.uint8),
        scaling_matrix(400 / width, 100 / height) @ translation_matrix(-x, -y),
        None,
        absent=why,
    )
