"""Running a network over a page's inputs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..runtime import Runtime
from .inputs import Inputs

CPU_BATCH_PIXELS = 160_000
"""Small batches stay in the processor's cache."""
CUDA_BATCH_PIXELS = 400_000
"""On CUDA every batch is filled up to this, as each new shape would be tuned afresh."""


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
    parts = []
    for batch, count in _batches(inputs.items, runtime.device.name == "cuda"):
        checkpoint()
        parts.append(
            [part[:count] for part in runtime.run(names, feed_of(runtime.inputs, batch, inputs.patch, page_branch))]
        )
    outputs = [np.concatenate(part) for part in zip(*parts, strict=True)]
    features, attention = {}, outputs[len(sources) :]
    for source, values in zip(sources, outputs, strict=False):
        owners = inputs.owners_of(*values.shape[1:3])
        mask = next((each for each in attention if each.shape == owners.shape), np.ones(owners.shape, np.float32))
        features[source] = LocalFeatures(values[owners >= 0], owners, mask[owners >= 0])
    return features, attention


def _batches(items: np.ndarray, on_cuda: bool) -> Iterator[tuple[np.ndarray, int]]:
    size = int(np.clip((CUDA_BATCH_PIXELS if on_cuda else CPU_BATCH_PIXELS) // items[0].size, 2, 64))
    for start in range(0, len(items), size):
        batch = items[start : start + size]
        yield (np.resize(batch, (size, *batch.shape[1:])) if on_cuda else batch), len(batch)
