"""Train the sorter on a collection's words, turned every way, and on rendered print and clutter."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from examiner_app.layout.pen import FINE, SIZE
from examiner_app.layout.size import writing_size
from examiner_app.layout.sorter import STRIDE, Kind, for_sorter
from examiner_app.layout.tiles import GAP, HEIGHT, WIDTH, ribbon_of

from ..data.augment import random_conditions, rewritten
from ..data.store import StoredPage
from ..export import without_source_notes
from ..files import write_whole
from ..muon import Muon
from ..networks.compact import conv_unit
from .rendered import not_writing, printed

SHARES = (0.42, 0.16, 0.07, 0.23, 0.12)
BATCH = 64
POOL = 12_000
"""Rendering a tile costs more than learning from it, so each is kept for a while and used a few times."""


def sorter_network() -> nn.Sequential:
    """For every eighth column of a tile: a logit for each kind, and the log of the writing's size."""
    return nn.Sequential(
        conv_unit(1, 16, 5, 2),
        conv_unit(16, 32, 3, 2),
        conv_unit(32, 32, 3),
        conv_unit(32, 48, 3, 2),
        conv_unit(48, 48, 3),
        nn.Conv2d(48, 64, (HEIGHT // STRIDE, 1), bias=False),
        nn.BatchNorm2d(64),
        nn.ReLU(),
        nn.Conv2d(64, 64, (1, 7), padding=(0, 3), bias=False),
        nn.BatchNorm2d(64),
        nn.ReLU(),
        nn.Conv2d(64, len(Kind) + 1, 1),
    )


@lru_cache(maxsize=4096)
def _measured_size(page: StoredPage) -> float:
    return writing_size([word[4:-4, 4:-4] for word in page.words()], SIZE * FINE)


def example(rng: np.random.Generator, pages: Sequence[StoredPage], fonts: list[Path]) -> tuple[np.ndarray, np.ndarray]:
    """A tile, and for each of its columns the kind (-1 for paper) and the log size (NaN where it has none)."""
    words: list[np.ndarray] = []
    labels = []
    while sum(word.shape[1] + GAP for word in words) < WIDTH + 16 and not (words and rng.random() < 0.1):
        if not words or rng.random() < 0.25:
            kind, page = Kind(rng.choice(len(Kind), p=SHARES)), pages[int(rng.integers(len(pages)))]
            conditions = random_conditions(rng, size_spread=0.22)
        log_size = np.nan
        if kind == Kind.PRINT:
            mask = rewritten(printed(rng, fonts), replace(conditions, scale=1, nib=0, widen=conditions.widen / 2), rng)
            mask = np.rot90(mask, rng.choice(4, p=(0.8, 0.02, 0.16, 0.02)))
        elif kind == Kind.NOT_WRITING:
            mask = not_writing(rng)
        else:
            word, odd = page.words()[rng.integers(len(page.words()))][:, :440].copy(), rng.random() < 0.08
            mask = rewritten(word, replace(conditions, scale=rng.uniform(0.5, 2.4)) if odd else conditions, rng)
            mask = np.rot90(mask, {Kind.UPRIGHT: 0, Kind.UPSIDE_DOWN: 2}.get(kind, rng.choice([1, 3])))
            if kind == Kind.UPRIGHT and not odd:
                log_size = np.log(conditions.scale * _measured_size(page) / (SIZE * FINE))
        x, y, width, height = cv2.boundingRect(np.ascontiguousarray(mask))
        words.append(for_sorter(mask[y : y + height, x : x + width], SIZE * FINE))
        labels.append((kind, log_size))
    ribbon = ribbon_of(words, list(rng.integers(-2, 3, len(words))))
    end = ribbon.places[-1, 0] + ribbon.places[-1, 2]
    start = int(rng.integers(max(1, end - WIDTH)))
    centres = start + np.arange(STRIDE / 2, WIDTH, STRIDE)
    targets = np.array(labels, np.float32)[np.searchsorted(ribbon.places[:, 0], centres, "right") - 1]
    targets[centres > end] = -1, np.nan
    return np.concatenate(list(ribbon.tiles), axis=1)[:, start : start + WIDTH], targets


def losses(outputs: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    outputs, sizes = outputs[:, :, 0], targets[..., 1]
    kinds = functional.cross_entropy(outputs[:, :-1], targets[..., 0].long(), ignore_index=-1, label_smoothing=0.01)
    return kinds, (outputs[:, -1] - sizes.nan_to_num())[sizes.isfinite()].square().mean()


def train_sorter(
    pages: Sequence[StoredPage], fonts: list[Path], minutes: float, report: Callable[[str], None]
) -> nn.Sequential:
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    network = sorter_network().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    parameters = list(network.parameters())
    inner = [weight for weight in parameters[1:-2] if weight.dim() > 1]
    rest = [weight for weight in parameters if all(weight is not other for other in inner)]
    optimisers = Muon(inner, 1.0, 0.05), torch.optim.AdamW(rest, 1.0, weight_decay=0)
    pool = [example(rng, pages, fonts) for _ in range(BATCH)]
    start, step, recent = time.monotonic(), 0, []
    while (done := (time.monotonic() - start) / (60 * minutes)) < 1:
        pool = pool[-POOL:] + [example(rng, pages, fonts) for _ in range(BATCH // 4)]
        tiles, targets = zip(*(pool[index] for index in rng.integers(len(pool), size=BATCH)), strict=True)
        batch = torch.from_numpy(np.stack(tiles))[:, None].float() / 255
        kinds, sizes = losses(network(batch), torch.from_numpy(np.stack(targets)))
        (kinds + 12 * sizes).backward()
        step += 1
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 5e-3 * min(1, step / 20, (1 - done) / 0.7)
            optimiser.step()
            optimiser.zero_grad()
        recent.append((kinds.item(), sizes.item()))
        if step % 200 == 0:
            kind_loss, size_loss = np.mean(recent[-200:], axis=0)
            report(f"{done:.0%} done: loss {kind_loss:.3f}, size error {np.sqrt(size_loss):.1%}")
    return network.eval()


def export_sorter(network: nn.Module, out: Path) -> None:
    program = torch.onnx.export(network, (torch.zeros(1, 1, HEIGHT, WIDTH),), verbose=False)
    assert program is not None
    model = program.model_proto
    without_source_notes(model)
    write_whole(out, model.SerializeToString())
