import threading
from itertools import islice

import pytest
import torch

from examiner_training.data.batches import WriterBatch
from examiner_training.data.echo import MAX_ECHOES, echo_batches, jitter_images

CPU = torch.device("cpu")


def bars(label):
    tiles = torch.zeros(4, 1, 48, 128, dtype=torch.uint8)
    tiles[:, :, 12:36, 62:65] = 255
    return WriterBatch((tiles, torch.arange(4)), torch.full((4,), label))


def test_a_slow_loader_is_echoed_a_few_times_and_then_waited_for():
    torch.manual_seed(0)
    go = threading.Event()

    def slow():
        yield bars(7)
        go.wait()
        yield bars(8)

    stream = echo_batches(slow(), CPU)
    (first, _), *echoes = islice(stream, 1 + MAX_ECHOES)
    for (tiles, index), labels in echoes:
        assert labels.tolist() == [7] * 4 and index.tolist() == [0, 1, 2, 3] and not torch.equal(tiles, first[0])
    threading.Timer(0.05, go.set).start()
    assert next(stream)[1].tolist() == [8] * 4


def test_a_loaders_failure_is_raised():
    with pytest.raises(ZeroDivisionError):
        next(echo_batches((1 / 0 for _ in "a"), CPU))


def test_varying_keeps_the_ink_and_its_slant():
    torch.manual_seed(0)
    tiles = bars(0).on(CPU)[0][0].repeat(16, 1, 1, 1)
    found = jitter_images(tiles)
    assert (found.sum((1, 2, 3)) / tiles[0].sum()).tolist() == pytest.approx([1] * 64, abs=0.35)
    top, bottom = (found[:, 0, row] @ torch.arange(128.0) / found[:, 0, row].sum(1) for row in (19, 29))
    assert (top - bottom).abs().mean() < 0.6
