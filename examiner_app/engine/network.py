"""Running a network over a page's inputs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..runtime import Runtime
from .inputs import Inputs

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

    @property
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
    inputs: Inputs,
    sources: list[int],
    *,
    page_branch: bool = True,
    checkpoint: Callable[[], None] = lambda: None,
) -> tuple[dict[int, LocalFeatures], list[np.ndarray]]:
    """The feature maps named by `sources`, and every attention mask as (items, rows, columns)."""
    masks = [name for name in runtime.outputs if name.startswith("mask")]
    names = [f"map{source}" for source in sources] + masks
    pixels, parts = CUDA_BATCH_PIXELS if runtime.device.name == "cuda" else CPU_BATCH_PIXELS, []
    for batch in np.array_split(inputs.items, -(-len(inputs.items) // max(2, pixels // inputs.items[0].size))):
        checkpoint()
        parts.append(runtime.run(names, feed_of(runtime.inputs, batch, inputs.patch, page_branch)))
    outputs = [np.concatenate(part) for part in zip(*parts, strict=True)]
    features, attention = {}, outputs[len(sources) :]
    for source, values in zip(sources, outputs, strict=False):
        owners = inputs.owners_of(*values.shape[1:3])
        mask = next((each for each in attention if each.shape == owners.shape), np.ones(owners.shape, np.float32))
        features[source] = LocalFeatures(values[owners >= 0], owners, mask[owners >= 0])
    return features, attention
