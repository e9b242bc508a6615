"""Training the network that separates a signature from lines, print and stamps.

It has the architecture of the layout's ink network. That one cannot be used, because it takes a flourish for an
underlining and removes it.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from ..ink.clutter import (
    TEXT_SIZE,
    ClutterCanvas,
    ClutterKind,
    PrintSampler,
    draw_guilloche,
    draw_print,
    draw_rubber_stamp,
    draw_ruling,
    draw_stains,
    draw_watermark,
)
from ..ink.scenes import PEN_ABSORPTIONS, SCENE_SIDE, print_on_paper, random_lighting, random_tint, simulate_copy
from ..ink.train import InkNet, ink_losses
from ..small_networks import Example, SmallNetworkTask
from .augment import change_pen

BATCH, PATCH = 8, 240
SCALES = (0.35, 0.9)
"""The range of scales of a scene, relative to a scan at 300 dpi."""
LETTER_HEIGHT = 36
"""The height of small letters at 300 dpi, in pixels. The clutter is sized by it."""


def draw_signing_line(sheet: ClutterCanvas) -> np.ndarray:
    """Draw a solid or dotted line through the signature, often with a label beside or below it."""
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


SIGNATURE_CLUTTER = (
    ClutterKind(draw_signing_line, 0.65, 2.0, 0.1),
    ClutterKind(draw_print, 0.4, 2.0, 0.1),
    ClutterKind(draw_rubber_stamp, 0.22, 1.2, 0.9),
    ClutterKind(draw_ruling, 0.1, 1.3, 0.6),
    ClutterKind(draw_guilloche, 0.1, 0.5, 0.8),
    ClutterKind(draw_watermark, 0.04, 0.5, 0.5),
    ClutterKind(draw_stains, 0.05, 0.5, 0.7),
)


def _placed(ink: np.ndarray, scale: float, rng: np.random.Generator) -> np.ndarray:
    ink = cv2.resize(change_pen(ink, rng), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    centre = rng.uniform(0.15, 0.85, 2) * ink.shape[::-1]
    matrix = cv2.getRotationMatrix2D(centre.tolist(), rng.normal(0, 5), 1)
    matrix = matrix + np.column_stack([np.zeros((2, 2)), SCENE_SIDE / 2 - centre])
    return cv2.warpAffine(ink, matrix, (SCENE_SIDE, SCENE_SIDE)) * np.float32(1 / max(ink.max(), 1))


def signature_scenes(inks: Sequence[np.ndarray], fonts: Sequence[Path], rng: np.random.Generator) -> Iterator[Example]:
    """Yield endless RGB pictures of signatures among clutter, each with a mask that is 255 on the signature."""
    typesetter, middle = PrintSampler(fonts, rng), np.s_[(SCENE_SIDE - PATCH) // 2 : (SCENE_SIDE + PATCH) // 2]
    while True:
        scale, depth = float(np.exp(rng.uniform(*np.log(SCALES)))), rng.uniform(0.3, 1) ** 0.5
        ink = _placed(inks[int(rng.integers(len(inks)))], scale, rng) * np.float32(rng.random() > 0.12)
        sheet = ClutterCanvas(ink, LETTER_HEIGHT * scale, rng.choice([0.002, 0.02]) * rng.normal(), typesetter, rng)
        layers = [(ink, depth * PEN_ABSORPTIONS[rng.integers(len(PEN_ABSORPTIONS))])]
        for each in (each for each in SIGNATURE_CLUTTER if rng.random() < each.probability):
            tint = random_tint(rng) if rng.random() < each.coloured else np.ones(3)
            layers.append((each.draw(sheet), np.minimum(tint * depth * each.deepest * rng.uniform(0.3, 1), 0.95)))
        if rng.random() < 0.3:
            picture = _photocopied(
                np.max([marks * absorbed.max() for marks, absorbed in layers], 0) / depth, scale, rng
            )
        else:
            paper = print_on_paper(layers, rng) * random_lighting(rng)[..., None].astype(np.float32)
            picture = simulate_copy(paper, depth, 0.6 * sheet.size, rng)
        yield picture[middle, middle].copy(), cv2.convertScaleAbs(ink[middle, middle], alpha=2 * 255)


def _photocopied(darkness: np.ndarray, scale: float, rng: np.random.Generator) -> np.ndarray:
    """Threshold the scene at full resolution, which spreads the strokes, and reduce it again."""
    full = cv2.resize(darkness.astype(np.float32), None, fx=1 / scale, fy=1 / scale)
    white = (full < rng.uniform(0.15, 0.5)).view(np.uint8) * np.uint8(255)
    return cv2.cvtColor(cv2.resize(white, (SCENE_SIDE, SCENE_SIDE), interpolation=cv2.INTER_AREA), cv2.COLOR_GRAY2RGB)


def signature_ink_task(inks: Sequence[np.ndarray], fonts: Sequence[Path], start: Path | None) -> SmallNetworkTask:
    """Create the task that trains the signature ink network on these signatures among generated clutter."""
    return SmallNetworkTask(InkNet(), partial(signature_scenes, inks, fonts), ink_losses, start, seed=None, batch=BATCH)
