"""Data echoing: when the loaders have no batch ready for the GPU, a recent batch is augmented again on the device."""

import queue
import threading
from collections import deque
from collections.abc import Generator, Iterator

import torch
from torch import Tensor
from torch.nn import functional

from .batches import WriterBatch

DeviceBatch = tuple[list[Tensor], Tensor]
"""A network's arguments and the labels, on the device."""
RECENT_BATCHES, MAX_ECHOES = 200, 4
"""How many batches are kept on the device, and how many repeats are allowed before a new batch is waited for."""
SHIFT, TURN, SCALE, WOBBLE = 2.0, 0.015, 0.04, 0.35
"""The standard deviations of the shift in pixels, the rotation in radians, the log scale and the wobble in pixels."""
CONTRAST, GRAIN = 0.25, 0.08


def jitter_images(images: Tensor) -> Tensor:
    """Slightly move, scale, bend and re-ink each image. The shape is (items, 1, rows, columns), with 1 for ink."""
    count, _, rows, columns = images.shape

    def noise(spread: float, *shape: int) -> Tensor:
        return spread * torch.randn(count, *shape, device=images.device)

    scale, turn, (across, down) = noise(SCALE).exp(), noise(TURN), noise(2 * SHIFT, 2).T
    matrices = torch.stack([scale, turn * rows / columns, across / columns, -turn * columns / rows, scale, down / rows])
    grid = functional.affine_grid(matrices.T.view(-1, 2, 3), list(images.shape), align_corners=False)
    wobble = functional.interpolate(noise(2 * WOBBLE, 2, rows // 12, columns // 12), (rows, columns), mode="bilinear")
    grid += wobble.permute(0, 2, 3, 1) / images.new_tensor([columns, rows])
    moved = functional.grid_sample(images, grid, align_corners=False)
    inked = moved ** noise(CONTRAST, 1, 1, 1).exp() * (1 + noise(GRAIN, 1, rows, columns))
    return inked.clamp(0, 1).contiguous(memory_format=torch.channels_last)


def echo_batches(batches: Iterator[WriterBatch], device: torch.device) -> Generator[DeviceBatch, None, None]:
    """Yield training batches on `device`, repeating recent ones whenever the next is not loaded yet (data echoing).

    Closing the generator stops the thread that loads the batches.
    """
    ready, over = queue.Queue[WriterBatch | Exception](2), threading.Event()

    def load() -> None:
        try:
            while not over.is_set():
                ready.put(next(batches))
        except Exception as error:
            ready.put(error)

    threading.Thread(target=load, name="examiner-batches", daemon=True).start()
    recent, echoes = deque[DeviceBatch](maxlen=RECENT_BATCHES), MAX_ECHOES
    try:
        while True:
            if ready.empty() and echoes < MAX_ECHOES:
                (arguments, labels), echoes = recent[int(torch.randint(len(recent), ()))], echoes + 1
                yield (
                    [jitter_images(each) if each.dim() == 4 and each.shape[1] == 1 else each for each in arguments],
                    labels,
                )
                continue
            if isinstance(batch := ready.get(), Exception):
                raise batch
            recent.append(batch.on(device))
            echoes = 0
            yield recent[-1]
    finally:
        over.set()
        while not ready.empty():  # Otherwise the thread would wait for ever for room in the queue.
            ready.get()
