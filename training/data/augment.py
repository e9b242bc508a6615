"""Augmenting a word with other pens, scanners and sizes, so that a network cannot use those to identify the writer."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from examiner_app.layout.geometry import box_corners, fit_to_frame, rotation_matrix, scaling_matrix, warp_image
from examiner_app.layout.pen import normalize_stroke_width, signed_edge_distance


@dataclass(frozen=True)
class WritingConditions:
    """The simulated pen, scanner and writing size with which all the words of one document are augmented.

    Lengths are in pixels of the stored word masks, which have twice the resolution of the network's input.
    """

    scale: float = 1.0
    stretch: float = 1.0
    slant: float = 0.0
    """The horizontal shear, as a shift for each pixel of height."""
    turn: float = 0.0
    """The rotation, in degrees."""
    widen: float = 0.0
    """How far every edge of a stroke moves outward. It is negative for a finer pen."""
    nib: float = 0.0
    """The length of a broad nib's edge. `nib_angle` is its direction, in radians."""
    nib_angle: float = 0.0
    flow: float = 0.0
    """How unevenly the ink flows. High values break and blot the strokes."""
    grain: float = 0.0
    """The roughness of the strokes' edges, as from a pencil or a copier."""
    coarseness: tuple[float, float] = (1.0, 1.0)
    """The width and height of the simulated scanner's pixel."""
    blur: float = 0.0
    """The sigma of a blur, as in a thumbnail or an unfocused photograph. It fills loops and joins nearby strokes."""
    litter: float = 0.0
    """The mean number of specks, scraps of ruling and cuts for every hundred pixels of a word's length."""

    def shape_change(self) -> np.ndarray:
        """Return the 3 by 3 matrix that applies the slant, stretch, scale and rotation."""
        sheared = np.array([[1, -self.slant, 0], [0, 1, 0], [0, 0, 1]])
        return (
            rotation_matrix(self.turn) @ scaling_matrix(self.scale * self.stretch, self.scale / self.stretch) @ sheared
        )


def random_conditions(rng: np.random.Generator, *, size_spread: float = 0.08) -> WritingConditions:
    """Draw an ordinary pen, scanner and size. `size_spread` is the standard deviation of the log of the scale."""

    def sometimes(probability: float, low: float, high: float) -> float:
        return float(rng.uniform(low, high)) if rng.random() < probability else 0.0

    coarse = 1 + sometimes(0.2, 0.3, 1.3)
    return WritingConditions(
        scale=float(np.exp(np.clip(rng.normal(), -2.5, 2.5) * size_spread)),
        stretch=float(np.exp(rng.normal(0, 0.025))),
        turn=float(rng.normal(0, 1.0)),
        widen=sometimes(0.6, -1.0, 2.2),
        nib=sometimes(0.2, 1.5, 4.5),
        nib_angle=float(rng.uniform(0, np.pi)),
        flow=sometimes(0.25, 0.15, 0.7),
        grain=sometimes(0.25, 0.1, 0.45),
        coarseness=(coarse, coarse * (1 + sometimes(0.4, 0, 0.9)) if coarse > 1 else 1.0),
    )


def degrade_conditions(conditions: WritingConditions, rng: np.random.Generator) -> WritingConditions:
    """Return the augmentation settings with one random defect added: blur, broken strokes or stray specks."""
    kind = rng.integers(3)
    if kind == 0:
        return replace(conditions, blur=rng.uniform(1.2, 4.0))
    if kind == 1:
        return replace(conditions, flow=rng.uniform(0.5, 1.1), grain=rng.uniform(0.3, 0.8), blur=rng.uniform(0, 1.5))
    return replace(conditions, litter=rng.uniform(0.5, 4))


def augment_word(word: np.ndarray, conditions: WritingConditions, rng: np.random.Generator) -> np.ndarray:
    """Redraw a word's stored binary mask with the simulated pen, scanner and size that `conditions` gives."""
    ink = cv2.copyMakeBorder(word, 2, 2, 2, 2, cv2.BORDER_CONSTANT)
    if conditions.nib:
        reach = np.array([np.cos(conditions.nib_angle), np.sin(conditions.nib_angle)]) * conditions.nib / 2
        ends = np.round([3 - reach, 3 + reach]).astype(np.int32)
        ink = cv2.dilate(ink, cv2.polylines(np.zeros((7, 7), np.uint8), [ends], False, 1))
    depth = signed_edge_distance(ink)
    if conditions.widen < 0:
        depth -= np.clip(cv2.dilate(depth, np.ones((5, 5), np.uint8)) - 0.9, 0, -conditions.widen)
    else:
        depth += conditions.widen
    for strength, reach_of_noise in ((conditions.flow, 7), (conditions.grain, 1.5)):
        if strength:
            cells = [int(side / reach_of_noise) + 2 for side in ink.shape]
            depth += strength * cv2.resize(rng.standard_normal(cells, np.float32), ink.shape[::-1])
    cover = np.clip(depth + 0.5, 0, 1)
    if conditions.coarseness != (1.0, 1.0):
        size = [max(2, round(side / step)) for side, step in zip(ink.shape[::-1], conditions.coarseness, strict=True)]
        scanned = cv2.resize(cover, size, interpolation=cv2.INTER_AREA) > 0.43
        cover = cv2.resize(scanned.astype(np.float32), ink.shape[::-1])
    if conditions.blur > 0.3:
        cover = cv2.GaussianBlur(cover, (0, 0), conditions.blur)
        peak = np.maximum(cv2.dilate(cover, np.ones((7, 7), np.uint8)), 0.45 * cover.max() + 1e-6)
        cover = np.minimum(0.8 * cover / peak, 1)
    if conditions.litter:
        _litter(cover, rng.poisson(conditions.litter * cover.shape[1] / 100), rng)
    matrix, shape = fit_to_frame(conditions.shape_change(), box_corners((2, 2, word.shape[1], word.shape[0])))
    return (warp_image(cover, matrix, shape) > 0.48).view(np.uint8)


def _litter(cover: np.ndarray, count: int, rng: np.random.Generator) -> None:
    for _ in range(count):
        start = rng.integers(cover.shape[::-1])
        reach = ((2, 2), (2, 2), (40, 1), (1, 25))[rng.integers(4)]
        end = start + rng.normal(0, reach).astype(int)
        cv2.line(cover, start.tolist(), end.tolist(), float(rng.random() < 0.7), int(rng.integers(1, 4)))


def augment_and_standardize(word: np.ndarray, conditions: WritingConditions, rng: np.random.Generator) -> np.ndarray:
    """Augment a word's mask, and then normalise its stroke width, as layout analysis does for a real scan."""
    return normalize_stroke_width(augment_word(word, conditions, rng))
