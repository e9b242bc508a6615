"""Training the network that frees a signature from lines, print and stamps.

It has the shape of the layout's ink network, which takes a flourish for an underlining and removes it.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from torch import nn

from ..ink.clutter import (
    TEXT_SIZE,
    Clutter,
    Sheet,
    Typesetter,
    guilloche,
    print_,
    rubber_stamp,
    ruling,
    stains,
    watermark,
)
from ..ink.scenes import PENS, SIDE, any_tint, copied, lighting, on_paper
from ..ink.train import InkNet, losses
from ..progress import Progress
from ..small_networks import Example, train_small_network
from .augment import in_another_pen

BATCH, PATCH = 8, 240
SCALES = (0.35, 0.9)
"""Of a scan at 300 dpi."""
LETTERS = 36
"""The height of small letters at 300 dpi, by which the clutter is sized."""


def signing_line(sheet: Sheet) -> np.ndarray:
    """Solid or dotted, through the signature, and often with a label beside or below it."""
    rng, marks, at = sheet.rng, sheet.blank(), sheet.on_a_word() + sheet.rng.normal(0, 12, 2)
    start, end, pen = -rng.uniform(20, 450), rng.uniform(100, 450), sheet.between(0.8, 3.6)
    dash = end - start if rng.random() < 0.75 else sheet.between(0.5, 14)
    for left in np.arange(start, end, dash + pen + rng.uniform(2, 7)):
        sheet.stroke(marks, at, np.array([left, left + dash]), np.zeros(2), pen)
    if rng.random() < 0.6:
        scale, label = sheet.size * sheet.between(0.8, 1.8) / TEXT_SIZE, sheet.typesetter.line(rng)
        label = label[:, : int(rng.uniform(2, 12) * TEXT_SIZE)]
        beside = (start - 6 - scale * label.shape[1] / 2, -0.25 * scale * TEXT_SIZE)
        below = (rng.uniform(-80, 80), rng.uniform(0.5, 1.2) * scale * TEXT_SIZE)
        sheet.stamp(marks, label, at + (beside if start > -150 else below), scale, sheet.angle)
    return marks * np.float32(1 / 255)


CLUTTER = (
    Clutter(signing_line, 0.65, 2.0, 0.1),
    Clutter(print_, 0.4, 2.0, 0.1),
    Clutter(rubber_stamp, 0.22, 1.2, 0.9),
    Clutter(ruling, 0.1, 1.3, 0.6),
    Clutter(guilloche, 0.1, 0.5, 0.8),
    Clutter(watermark, 0.04, 0.5, 0.5),
    Clutter(stains, 0.05, 0.5, 0.7),
)


def _placed(ink: np.ndarray, scale: float, rng: np.random.Generator) -> np.ndarray:
    ink = cv2.resize(in_another_pen(ink, rng), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    centre = rng.uniform(0.15, 0.85, 2) * ink.shape[::-1]
    matrix = cv2.getRotationMatrix2D(centre.tolist(), rng.normal(0, 5), 1)
    matrix = matrix + np.column_stack([np.zeros((2, 2)), SIDE / 2 - centre])
    return cv2.warpAffine(ink, matrix, (SIDE, SIDE)) * np.float32(1 / max(ink.max(), 1))


def scenes(inks: Sequence[np.ndarray], fonts: Sequence[Path]) -> Iterator[Example]:
    rng = np.random.default_rng()
    typesetter, middle = Typesetter(fonts, rng), np.s_[(SIDE - PATCH) // 2 : (SIDE + PATCH) // 2]
    while True:
        scale, depth = float(np.exp(rng.uniform(*np.log(SCALES)))), rng.uniform(0.3, 1) ** 0.5
        ink = _placed(inks[int(rng.integers(len(inks)))], scale, rng) * np.float32(rng.random() > 0.12)
        sheet = Sheet(ink, LETTERS * scale, rng.choice([0.002, 0.02]) * rng.normal(), typesetter, rng)
        layers = [(ink, depth * PENS[rng.integers(len(PENS))])]
        for each in (each for each in CLUTTER if rng.random() < each.chance):
            tint = any_tint(rng) if rng.random() < each.coloured else np.ones(3)
            layers.append((each.draw(sheet), np.minimum(tint * depth * each.deepest * rng.uniform(0.3, 1), 0.95)))
        if rng.random() < 0.3:
            picture = _photocopied(
                np.max([marks * absorbed.max() for marks, absorbed in layers], 0) / depth, scale, rng
            )
        else:
            paper = on_paper(layers, rng) * lighting(rng)[..., None].astype(np.float32)
            picture = copied(paper, depth, 0.6 * sheet.size, rng)
        yield picture[middle, middle].copy(), cv2.convertScaleAbs(ink[middle, middle], alpha=2 * 255)


def _photocopied(darkness: np.ndarray, scale: float, rng: np.random.Generator) -> np.ndarray:
    """Black and white at full size, with the strokes spread, and then reduced."""
    full = cv2.resize(darkness.astype(np.float32), None, fx=1 / scale, fy=1 / scale)
    white = (full < rng.uniform(0.15, 0.5)).view(np.uint8) * np.uint8(255)
    return cv2.cvtColor(cv2.resize(white, (SIDE, SIDE), interpolation=cv2.INTER_AREA), cv2.COLOR_GRAY2RGB)


def train_freeing(
    inks: Sequence[np.ndarray], fonts: Sequence[Path], minutes: float, start: Path | None, progress: Progress
) -> nn.Module:
    network = InkNet()
    train_small_network(network, scenes(inks, fonts), losses, minutes, start, progress, BATCH)
    return network
