"""Runs a handwriting network on a page's inputs, and maps its outputs back onto the words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import cycle

import cv2
import numpy as np

from ..layout.geometry import box_corners, scaling_matrix, transform_points, translation_matrix
from ..models.runtime import Runtime

Origins = Sequence[tuple[int, int]] | np.ndarray
"""The x and y of each word's top left corner, on the upright page at the standard size."""
CPU_BATCH_PIXELS = 80_000
"""The pixels in one batch on the CPU. Small batches stay in the processor's cache."""
GPU_BATCH_PIXELS = 3_000_000
"""The pixels in one batch on a GPU, which is about a page. The runtime then forms its own batches."""


@dataclass(frozen=True, eq=False)
class NetworkInputs:
    """The inputs of a network for one page, with a record of where each word lies in them."""

    items: np.ndarray
    """(items, channels, rows, columns): uint8 images, or float32 steps in one row."""
    owners: np.ndarray
    """(items, rows, columns), at any resolution: the index of the word at each place, or -1 for bare paper."""
    shapes: Sequence[tuple[int, ...]]
    """The shape of each word's image."""
    patch: np.ndarray | None = None
    """The uint8 image for the network's page branch, if it has one."""
    placements: np.ndarray | None = None
    """(showings, 3, 3): the transform from a word's image to the items laid side by side, for each time that the word
    is shown. None if the words are cut apart."""

    def owners_of(self, rows: int, columns: int) -> np.ndarray:
        """Return the index of the word under each cell of a feature map of this size, or -1 where it has no ink."""
        down, across = (
            np.arange(new) * old // new for new, old in zip((rows, columns), self.owners.shape[1:], strict=True)
        )
        return np.asarray(np.maximum.reduceat(np.maximum.reduceat(self.owners, down, axis=1), across, axis=2))

    def per_word(self, maps: np.ndarray, reduction: int) -> list[np.ndarray]:
        """Cut the network's output maps, of shape (inputs, rows, columns), into one map for each word.

        Each is `reduction` times smaller than the word's image.
        """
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


def word_placements(words: Sequence[np.ndarray], boxes: np.ndarray) -> np.ndarray:
    """Return, for each (x, y, width, height) box, the 3 by 3 transform that maps a word's image onto that box.

    Words and boxes are paired in order. If there are more boxes than words, the words are used again from the first.
    """
    return np.array(
        [
            translation_matrix(x, y) @ scaling_matrix(width / word.shape[1], height / word.shape[0])
            for word, (x, y, width, height) in zip(cycle(words), boxes.tolist(), strict=False)
        ]
    )


@dataclass(frozen=True, eq=False)
class LocalFeatures:
    """The feature vectors at those positions of a network's feature map that lie over ink."""

    values: np.ndarray
    """The feature vectors, with shape (inked cells, channels)."""
    owners: np.ndarray
    """(items, rows, columns): the word under each cell, or -1. `values` has a row for each that is not -1."""
    attention: np.ndarray
    """For each row of `values`, the value of the attention mask of the map's size, or 1 if there is no such mask."""

    @cached_property
    def words(self) -> np.ndarray:
        """The index of the word that each row of `values` belongs to."""
        return np.asarray(self.owners[self.owners >= 0])


def feed_of(names: list[str], items: np.ndarray, patch: np.ndarray | None, page_branch: bool) -> dict[str, np.ndarray]:
    """Return the input dictionary for an ONNX run, with only the inputs in `names` and images scaled from 0 to 1."""
    feed = {"items": items.astype(np.float32) / np.float32(255 if items.dtype == np.uint8 else 1)}
    if patch is not None:
        feed["patches"] = patch[None, None].astype(np.float32) / np.float32(255)
        feed["page_index"] = np.full(len(items), 0 if page_branch else -1, np.int64)
    return {name: value for name, value in feed.items() if name in names}


def run_network(
    runtime: Runtime,
    inputs: NetworkInputs,
    sources: list[int],
    *,
    page_branch: bool = True,
    checkpoint: Callable[[], None] = lambda: None,
) -> tuple[dict[int, LocalFeatures], list[np.ndarray]]:
    """Run the network on a page's inputs, and return the chosen layers' feature maps and all attention masks.

    `sources` lists the layers by number. Each mask has the shape (items, rows, columns). Without `page_branch`, the
    network does not see the page around the words. `checkpoint` is called between batches, and may raise to cancel.
    """
    masks = [name for name in runtime.outputs if name.startswith("mask")]
    names = [f"map{source}" for source in sources] + masks
    pixels = GPU_BATCH_PIXELS if runtime.device.is_gpu else CPU_BATCH_PIXELS
    owners_of, inked, attention = cache(inputs.owners_of), [], []
    count = len(inputs.items)
    for batch in np.array_split(np.arange(count), -(-count // max(2, pixels // inputs.items[0].size))):
        checkpoint()
        outputs = runtime.run(names, feed_of(runtime.inputs, inputs.items[batch], inputs.patch, page_branch))
        owners = [owners_of(*each.shape[1:3]) for each in outputs[: len(sources)]]
        cells = (np.flatnonzero(each[batch] >= 0) for each in owners)
        inked.append([each.reshape(-1, each.shape[3]).take(own, 0) for own, each in zip(cells, outputs, strict=False)])
        attention.append(outputs[len(sources) :])
    features, joined = {}, [np.concatenate(part) for part in zip(*attention, strict=True)]
    for source, own, values in zip(sources, owners, zip(*inked, strict=True), strict=True):
        mask = next((each for each in joined if each.shape == own.shape), np.ones(own.shape, np.float32))
        features[source] = LocalFeatures(np.concatenate(values), own, mask[own >= 0])
    return features, joined
