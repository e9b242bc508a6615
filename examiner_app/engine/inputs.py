"""A page's words as each kind of network takes them, and the way back from a network's maps to the words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Literal

import cv2
import numpy as np

from ..layout.geometry import box_corners, resize_image, scaling_matrix, transform_points, translation_matrix
from ..layout.tiles import RIBBON_GAP, TILE_WIDTH, build_ribbon, mosaic
from .normalization import transform_word
from .strokes import WINDOW, trace

InputKind = Literal["tiles", "squares", "pieces", "strokes"]
Origins = Sequence[tuple[int, int]] | np.ndarray
LEAST_TILES = 10
VIEWS = (1.0, 0.93, 1.075, 0.965, 1.035)
"""A few words are shown several times, at these sizes and in shifting places, which steadies their description."""
PIECE = 96, 384
INKED = 12
"""Of 255: the mean ink from which a cell of the finest feature map is more than bare paper."""
CELLS = 12, 32
"""That map's rows and columns for a tile, unless a model's card gives others."""
PAGE_SCALE = 1 / 3
"""Of the page in the compact GRN's patch, which then holds about eight lines of five words."""


@dataclass(frozen=True, eq=False)
class NetworkInputs:
    items: np.ndarray
    """(items, channels, rows, columns): uint8 images, or float32 steps in one row."""
    owners: np.ndarray
    """(items, rows, columns), at any resolution: the word at each place, or -1 for bare paper."""
    shapes: Sequence[tuple[int, ...]]
    """Of the words' images."""
    patch: np.ndarray | None = None
    placements: np.ndarray | None = None
    """(showings, 3, 3): the transform from a word's image to the items laid side by side, for each time that the word
    is shown. None if the words are cut apart."""

    def owners_of(self, rows: int, columns: int) -> np.ndarray:
        """The word under each cell of a feature map of this size, or -1 where the cell has no ink."""
        down, across = (
            np.arange(new) * old // new for new, old in zip((rows, columns), self.owners.shape[1:], strict=True)
        )
        return np.asarray(np.maximum.reduceat(np.maximum.reduceat(self.owners, down, axis=1), across, axis=2))

    def per_word(self, maps: np.ndarray, reduction: int) -> list[np.ndarray]:
        """Turn one map an item into one map a word, which covers its image at 1 / `reduction` of the size."""
        sizes = [(max(1, round(w / reduction)), max(1, round(h / reduction))) for h, w in self.shapes]
        if self.placements is None:
            owners = self.owners_of(*maps.shape[1:]).ravel() + 1
            means = np.bincount(owners, maps.ravel(), len(sizes) + 1) / np.maximum(
                np.bincount(owners, None, len(sizes) + 1), 1
            )
            return [np.full(size[::-1], mean, np.float32) for size, mean in zip(sizes, means[1:], strict=True)]
        joined = np.concatenate(list(maps), axis=1).astype(np.float32)
        to_maps = translation_matrix(-0.5, -0.5) @ scaling_matrix(
            *np.divide(maps.shape[:0:-1], self.items.shape[:1:-1])
        )
        cut: list[list[np.ndarray]] = [[] for _ in sizes]
        for index, placement in enumerate(self.placements):
            (height, width), (columns, rows) = self.shapes[index % len(sizes)], sizes[index % len(sizes)]
            matrix = to_maps @ placement @ scaling_matrix(width / columns, height / rows) @ translation_matrix(0.5, 0.5)
            across = transform_points(matrix, box_corners((0, 0, columns, rows)))[:, 0]
            first = min(max(0, int(across.min()) - 1), joined.shape[1] - 1)  # OpenCV cannot warp a very long image.
            near, flags = joined[:, first : int(across.max()) + 2], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            matrix = (translation_matrix(-first, 0) @ matrix)[:2]
            showing = cv2.warpAffine(near, matrix, (columns, rows), flags=flags, borderMode=cv2.BORDER_REPLICATE)
            cut[index % len(sizes)].append(showing)
        return [np.mean(showings, axis=0) for showings in cut]


Maker = Callable[[Sequence[np.ndarray], Origins], NetworkInputs]


def inputs_of(
    kind: InputKind, words: Sequence[np.ndarray], origins: Origins, side: int, cells: tuple[int, int] = CELLS
) -> NetworkInputs:
    """`side` is the size of the page branch's square. Tiles with a side of 0 come with a mosaic instead."""
    makers: dict[InputKind, Callable[[], NetworkInputs]] = {
        "tiles": lambda: _tiles(words, origins, side, *cells),
        "squares": lambda: _squares(words, origins, side),
        "pieces": lambda: _pieces(words, origins),
        "strokes": lambda: _strokes(words),
    }
    return makers[kind]()


def normalized_inputs(
    words: Sequence[np.ndarray], origins: Origins, correction: np.ndarray, make: Maker
) -> NetworkInputs:
    """Make the inputs from words with corrected proportions. Their maps still come back onto the words as written."""
    corrected, transforms = zip(*(transform_word(word, correction) for word in words), strict=True)
    inputs = make(corrected, np.asarray(origins) * correction.diagonal()[:2])
    if inputs.placements is not None:
        inputs = replace(inputs, placements=inputs.placements @ np.resize(transforms, inputs.placements.shape))
    return replace(inputs, shapes=[word.shape for word in words])


def _placed(words: Sequence[np.ndarray], boxes: np.ndarray) -> np.ndarray:
    """Return the transforms that put the words, in turn and repeatedly, into these boxes of x, y, width and height."""
    return np.array(
        [
            translation_matrix(x, y) @ scaling_matrix(width / word.shape[1], height / word.shape[0])
            for word, (x, y, width, height) in zip(cycle(words), boxes.tolist(), strict=False)
        ]
    )


def _tiles(words: Sequence[np.ndarray], origins: Origins, side: int, rows: int, columns: int) -> NetworkInputs:
    views = min(-(-LEAST_TILES * TILE_WIDTH // sum(word.shape[1] + RIBBON_GAP for word in words)), 2 * len(VIEWS))
    shown = [
        resize_image(word, VIEWS[view % len(VIEWS)], VIEWS[view % len(VIEWS)])[0]
        for view in range(views)
        for word in words
    ]
    ribbon = build_ribbon(shown, [(0, 1, -1)[view % 3] for view in range(views) for _ in words])
    count = len(ribbon.tiles)
    inked = (
        cv2.resize(ribbon.tiles.reshape(-1, TILE_WIDTH), (columns, count * rows), interpolation=cv2.INTER_AREA) > INKED
    )
    middles = np.arange(0.5, count * columns) * TILE_WIDTH / columns
    under = (np.searchsorted(ribbon.places[:, 0], middles, "right") - 1) % len(words)
    owners = np.where(inked.reshape(count, rows, columns), under.reshape(count, 1, columns), -1)
    patch = page_patch(list(map(shrink_for_patch, words)), origins, side) if side else mosaic(ribbon.tiles)
    return NetworkInputs(
        ribbon.tiles[:, None], owners, [word.shape for word in words], patch, _placed(words, ribbon.places)
    )


def shrink_for_patch(word: np.ndarray) -> np.ndarray:
    return resize_image(word, PAGE_SCALE, PAGE_SCALE)[0]


def page_patch(small_words: Sequence[np.ndarray], origins: Origins, side: int, middle: int | None = None) -> np.ndarray:
    """A square of the page with its spacing and arrangement, around the most central word unless one is named."""
    top_lefts = np.round(np.asarray(origins) * PAGE_SCALE).astype(int)
    sizes = np.array([word.shape[::-1] for word in small_words])
    centres = top_lefts + sizes // 2
    if middle is None:
        middle = int(np.abs(centres - np.median(centres, axis=0)).sum(1).argmin())
    top_lefts += side // 2 - centres[middle]
    patch = np.zeros((side, side), np.uint8)
    for index in np.flatnonzero(((top_lefts < side) & (top_lefts + sizes > 0)).all(1)).tolist():
        (x, y), word = top_lefts[index], small_words[index]
        shown = word[max(0, -y) : side - y, max(0, -x) : side - x]
        there = patch[max(0, y) :, max(0, x) :][: shown.shape[0], : shown.shape[1]]
        np.maximum(there, shown, out=there)
    return patch


def square_of(word: np.ndarray, side: int) -> tuple[np.ndarray, tuple[int, int, int, int]]:
    """The word padded to a square and scaled to `side`, and where it lies in that square."""
    scaled, _ = resize_image(word, side / max(word.shape), side / max(word.shape))
    height, width = scaled.shape
    x, y = (side - width) // 2, (side - height) // 2
    return np.pad(scaled, ((y, side - height - y), (x, side - width - x))), (x, y, width, height)


def compose_page(words: Sequence[np.ndarray], origins: Origins) -> tuple[np.ndarray, np.ndarray]:
    """The upright page trimmed to its writing, and the word that owns each pixel."""
    top_lefts = np.asarray(origins) - np.min(origins, axis=0)
    width, height = (top_lefts + [word.shape[::-1] for word in words]).max(0)
    page, owners = np.zeros((height, width), np.uint8), np.full((height, width), -1, np.int16)
    for index, (word, (x, y)) in enumerate(zip(words, top_lefts, strict=True)):
        place = np.s_[y : y + word.shape[0], x : x + word.shape[1]]
        page[place] = np.maximum(page[place], word)
        owners[place][word > 60] = index
    return page, owners


def page_square(page: np.ndarray, side: int, where: Sequence[float] = (0.5, 0.5)) -> np.ndarray:
    """A square about a ninth of the page in area, at a place given in shares of the room around it."""

    length = min(max(round(page.size**0.5 / 3), 96), *page.shape)
    y, x = (round(share * (extent - length)) for share, extent in zip(where, page.shape, strict=True))
    return square_of(page[y : y + length, x : x + length], side)[0]


def _squares(words: Sequence[np.ndarray], origins: Origins, side: int) -> NetworkInputs:
    squares, boxes = zip(*(square_of(word, side) for word in words), strict=True)
    items, places = np.stack(squares), np.array(boxes)
    places[:, 0] += side * np.arange(len(words))
    owners = np.where(items[:, ::2, ::2] > 60, np.arange(len(words), dtype=np.int16)[:, None, None], -1)
    patch = page_square(compose_page(words, origins)[0], side)
    return NetworkInputs(items[:, None], owners, [word.shape for word in words], patch, _placed(words, places))


def page_for_pieces(page: np.ndarray) -> np.ndarray:
    """The page at two thirds of the standard size, padded to the size of one piece at least."""
    page, _ = resize_image(page, 2 / 3, 2 / 3)
    return np.pad(page, [(0, max(0, size - extent)) for extent, size in zip(page.shape, PIECE, strict=True)])


def _pieces(words: Sequence[np.ndarray], origins: Origins) -> NetworkInputs:
    """Equal pieces that cover the page, overlapping as needed: about eight for a paragraph."""
    whole, owners = compose_page(words, origins)
    page = page_for_pieces(whole)
    rows, columns = (
        np.minimum(np.arange(new) * 3 // 2, old - 1) for new, old in zip(page.shape, whole.shape, strict=True)
    )
    owners = np.where(page > 20, owners[np.ix_(rows, columns)], -1)
    ys, xs = (
        np.linspace(0, extent - size, -(-extent // size)).astype(int)
        for extent, size in zip(page.shape, PIECE, strict=True)
    )
    cuts = [np.s_[y : y + PIECE[0], x : x + PIECE[1]] for y in ys for x in xs]
    cuts = [cut for cut in cuts if owners[cut].max() >= 0] or cuts[:1]
    return NetworkInputs(
        np.stack([page[cut] for cut in cuts])[:, None],
        np.stack([owners[cut] for cut in cuts]),
        [w.shape for w in words],
    )


def _strokes(words: Sequence[np.ndarray]) -> NetworkInputs:
    traced = [trace(word) for word in words]
    steps = np.concatenate([np.zeros((1, 3), np.float32), *traced])
    owners = np.concatenate([[0], np.repeat(np.arange(len(words)), [len(part) for part in traced])])
    picks = (np.arange(-(-len(steps) // WINDOW) * WINDOW) % len(steps)).reshape(-1, 1, WINDOW)
    return NetworkInputs(
        np.ascontiguousarray(steps[picks].transpose(0, 3, 1, 2)), owners[picks], [word.shape for word in words]
    )
