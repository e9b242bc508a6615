"""Running a network over a page's inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ..runtime import Runtime
from .inputs import NetworkInputs

CPU_BATCH_PIXELS = 80_000
"""Small batches stay in the processor's cache."""
CUDA_BATCH_PIXELS = 3_000_000
"""A GPU is handed a page or so at once, and packs its own batches."""


@dataclass(frozen=True, eq=False)
class LocalFeatures:
    """The cells of one feature map that have ink under them."""

    values: np.ndarray
    owners: np.ndarray
    """(items, rows, columns): the word under each cell, or -1. `values` has a row for each that is not -1."""
    attention: np.ndarray
    """For each row of `values`, the soft mask of the same size as the map. Ones if there is none."""

    @cached_property
    def words(self) -> np.ndarray:
        return np.asarray(self.owners[self.owners >= 0])


def feed_of(names: list[str], items: np.ndarray, patch: np.ndarray | None, page_branch: bool) -> dict[str, np.ndarray]:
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
    """The feature maps named by `sources`, and every attention mask as (items, rows, columns)."""
    masks = [name for name in runtime.outputs if name.startswith("mask")]
    names = [f"map{source}" for source in sources] + masks
    pixels = CUDA_BATCH_PIXELS if runtime.device.name == "cuda" else CPU_BATCH_PIXELS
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
