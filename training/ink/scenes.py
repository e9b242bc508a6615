"""Training scenes for the ink network: real handwriting on simulated paper, among clutter, and poorly copied."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from PIL import Image

from examiner_app.bench.enhancement import to_rgb

from ..data.copies import random_excerpt, render_words
from ..data.flaws import jpeg_round_trip, smooth_noise
from ..data.store import StoredPage
from .clutter import CLUTTER, ClutterCanvas, PrintSampler, draw_scratching_out, draw_underlining

SCENE_SIDE = 320
"""The width and height of a scene, in pixels."""
FINE_SIZE = 30
"""The height of small letters at the layout's fine resolution, in pixels."""
LETTER_HEIGHTS = (11, 44)
"""The range of heights of small letters in a scene, in pixels."""
PEN_ABSORPTIONS = np.array(
    [(1, 1, 1), (1, 1, 1), (1, 0.97, 0.8), (0.95, 0.8, 0.3), (1, 0.85, 0.5), (0.25, 0.95, 0.9), (1, 0.5, 0.8)]
)
"""The shares of red, green and blue light that each pen's ink absorbs."""
SPREAD, OUT_OF_FOCUS, ENLARGED = 0.13, 0.14, 0.1
"""The shares of scenes whose ink has spread, that are badly blurred, and that were enlarged from a thumbnail."""
EXCERPTS, EXCERPT_WORDS, SCENES_PER_EXCERPT = 150, 40, 8


def handwriting_scenes(
    pages: Sequence[StoredPage], typesetter: PrintSampler, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield endless synthetic scans of the pages' words among clutter, each with a mask that is 255 for handwriting."""
    excerpts: list[np.ndarray] = []
    while True:
        page = pages[int(rng.integers(len(pages)))]
        excerpts = [*excerpts[-EXCERPTS:], render_words(page, random_excerpt(page, EXCERPT_WORDS, rng), rng)]
        for _ in range(SCENES_PER_EXCERPT):
            front, back = (excerpts[number] for number in rng.integers(len(excerpts), size=2))
            yield compose_scene(front, back, typesetter, rng)


def compose_scene(
    front: np.ndarray, back: np.ndarray, typesetter: PrintSampler, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return a synthetic RGB scan of some writing from the page `front` among clutter, and a mask of that writing.

    The writing of the page `back` may show through the paper.
    """
    size = float(np.exp(rng.uniform(*np.log(LETTER_HEIGHTS))))
    angle = rng.choice([rng.normal(0, 0.03), rng.uniform(-np.pi, np.pi), np.pi / 2], p=(0.82, 0.12, 0.06))
    ink = _piece(front, size, angle, rng) * np.float32(rng.random() > 0.08)
    sheet, depth = ClutterCanvas(ink, size, angle, typesetter, rng), rng.uniform(0.28, 1) ** 0.6
    pen, own, truth = depth * PEN_ABSORPTIONS[rng.integers(len(PEN_ABSORPTIONS))] * rng.uniform(0.88, 1, 3), ink, ink
    if rng.random() < 0.1:
        own = np.maximum(own, draw_underlining(sheet))
    if rng.random() < 0.12:
        own = np.maximum(own, marks := draw_scratching_out(sheet))
        truth = ink * (cv2.dilate(marks, np.ones((int(size / 2),) * 2, np.uint8)) < 0.5)
    layers = [(_deposited(own, sheet), pen)]
    for each in (each for each in CLUTTER if rng.random() < each.probability):
        tint = random_tint(rng) if rng.random() < each.coloured else np.ones(3)
        layers.append((each.draw(sheet), np.minimum(tint * depth * each.deepest * rng.uniform(0.25, 1), 0.95)))
    if rng.random() < (0.15 if ink.any() else 0.3):
        behind = cv2.GaussianBlur(_piece(back[:, ::-1], size, angle, rng), (0, 0), size * rng.uniform(0.025, 0.09))
        layers.append((behind, pen * rng.uniform(0.1, 0.45 if ink.any() else 0.25)))
    picture = print_on_paper(layers, rng)
    if rng.random() < 0.12:
        truth = truth * (1 - _cover(picture, rng))
    return simulate_copy(
        picture * random_lighting(rng)[..., None].astype(np.float32), depth, size, rng
    ), cv2.convertScaleAbs(truth, alpha=255)


def _deposited(ink: np.ndarray, sheet: ClutterCanvas) -> np.ndarray:
    """Make the ink uneven. Sometimes it also spreads, as through carbon paper or on blotting paper."""
    rng = sheet.rng
    if rng.random() < SPREAD:
        grain = smooth_noise(rng, ink.shape, *[sheet.between(1.2, 5)] * 2)
        spread = cv2.GaussianBlur(ink, (0, 0), sheet.size * rng.uniform(0.02, 0.11))
        return np.asarray(spread * np.clip(rng.uniform(0.6, 1.1) + rng.uniform(0.1, 0.55) * grain, 0, 1))
    grain = np.abs(smooth_noise(rng, ink.shape, *[sheet.between(1.3, 25)] * 2))
    return np.asarray(ink * np.maximum(1 - float(rng.choice([0.05, 0.12, 0.3])) * grain, 0.25))


def _piece(excerpt: np.ndarray, size: float, angle: float, rng: np.random.Generator) -> np.ndarray:
    centre = rng.uniform(0.15, 0.85, 2) * excerpt.shape[::-1]
    matrix = cv2.getRotationMatrix2D(centre.tolist(), -np.degrees(angle), 2 * size / FINE_SIZE)
    matrix = matrix + np.column_stack([np.zeros((2, 2)), SCENE_SIDE - centre])
    doubled = cv2.warpAffine(np.ascontiguousarray(excerpt), matrix, (2 * SCENE_SIDE, 2 * SCENE_SIDE))
    return cv2.resize(doubled, (SCENE_SIDE, SCENE_SIDE), interpolation=cv2.INTER_AREA) * np.float32(1 / 255)


def random_tint(rng: np.random.Generator) -> np.ndarray:
    """Return how much red, green and blue light a random colourant absorbs."""
    tint = rng.random(3) ** 1.5
    return np.asarray(tint / tint.max() * rng.uniform(1, 1.5))


def print_on_paper(layers: list[tuple[np.ndarray, np.ndarray]], rng: np.random.Generator) -> np.ndarray:
    """Lay translucent inks over randomly tinted paper, and return a float RGB picture with values from 0 to 1.

    Each layer is a pair: a map of how much ink covers each pixel, and the fractions of red, green and blue light that
    the ink absorbs. About 7% of the pictures are inverted, so that they are light on dark.
    """
    paper = rng.uniform(0.72, 1) * (1 - rng.choice([0.02, 0.06, 0.25], p=(0.5, 0.3, 0.2)) * rng.random(3))
    channels = [np.full((SCENE_SIDE, SCENE_SIDE), level, np.float32) for level in paper]
    for marks, absorbed in layers:
        channels = [
            each * (1 - float(share) * marks.astype(np.float32)) for each, share in zip(channels, absorbed, strict=True)
        ]
    picture = cv2.merge(channels)
    return 1 - picture * np.float32(rng.uniform(0.65, 1)) if rng.random() < 0.07 else picture


def _cover(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Lay a desk, a frame or a photograph over part of the picture, in place, and return the mask of that part."""
    ys, xs = np.indices((SCENE_SIDE, SCENE_SIDE), np.float32) - np.float32(SCENE_SIDE / 2)
    angle = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.15)
    across = xs * float(np.cos(angle)) + ys * float(np.sin(angle)) - rng.uniform(-150, 120)
    covered = np.clip(across, 0, 1) * (across < rng.choice([4, 30, 999, 999]))
    other = np.empty_like(picture)
    other[:] = rng.random() * (1 - 0.5 * rng.random(3))
    for _ in range(rng.choice([0, 0, 12, 90])):
        outline = rng.uniform(0, SCENE_SIDE, 2) + rng.normal(0, 4 / rng.uniform(0.04, 1), (5, 2))
        cv2.fillConvexPoly(
            other, cv2.convexHull(outline.astype(np.int32)), (rng.random() * rng.uniform(0.6, 1, 3)).tolist()
        )
    grain = smooth_noise(rng, covered.shape, *np.exp(rng.uniform(0.5, 4.5, 2))) * rng.uniform(0, 0.3)
    picture += covered[..., None] * (other * (1 + grain[..., None]) - picture)
    return np.asarray(covered)


def random_lighting(rng: np.random.Generator) -> np.ndarray:
    """Return brightness factors for a scene. They are usually even, and otherwise have soft or hard shadows."""
    if rng.random() < 0.7:
        return np.ones((1, 1), np.float32)
    shade = np.clip(smooth_noise(rng, (SCENE_SIDE, SCENE_SIDE), 400, 400) * np.exp(rng.uniform(-1, 3.5)).item(), 0, 1)
    return np.asarray(1 - rng.uniform(0.1, 0.65) * shade)


def simulate_copy(picture: np.ndarray, depth: float, size: float, rng: np.random.Generator) -> np.ndarray:
    """Pass a float RGB picture through a simulated scanner, camera, photocopier or fax, and return uint8 RGB.

    `depth` is the darkness of the ink from 0 to 1, and `size` is the height of small letters in pixels.
    """
    kind = rng.choice(["colour", "grey", "copier", "dither", "halftone"], p=(0.53, 0.26, 0.08, 0.11, 0.02))
    if kind != "colour":
        picture = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    ruinous = rng.random() if kind in ("colour", "grey") and depth > 0.6 else 1.0
    if ruinous < ENLARGED:
        return _through_a_thumbnail(picture, min(1.0, rng.uniform(4, 11) / size), rng)
    blur = rng.uniform(2, 5.5) if ruinous < ENLARGED + OUT_OF_FOCUS else rng.choice([0.5, 1, 2]) * rng.random()
    picture = cv2.GaussianBlur(picture, (0, 0), 0.3 + size / FINE_SIZE * blur)
    noise = float(rng.uniform(0, 0.035) * depth) * smooth_noise(
        rng, (SCENE_SIDE, SCENE_SIDE), *[rng.uniform(1, 2.5)] * 2
    )
    pixels = cv2.convertScaleAbs(np.maximum(picture + (noise[..., None] if kind == "colour" else noise), 0), alpha=255)
    if kind == "copier":
        low, high = np.percentile(pixels[::3, ::3], [0.5, 60])
        pixels = np.uint8(255) * (pixels > high - max(high - low, 60 * depth) * rng.uniform(0.3, 0.55))
    elif kind != "colour" and kind != "grey":
        pixels = _screened(pixels, min(1.0, rng.uniform(16, 40) / size), kind == "halftone", rng)
    if rng.random() < 0.55 and kind != "dither":
        pixels = jpeg_round_trip(pixels, rng.uniform(25, 92))
    return to_rgb(pixels)


def _through_a_thumbnail(picture: np.ndarray, scale: float, rng: np.random.Generator) -> np.ndarray:
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    small = small + rng.uniform(0, 0.015) * rng.standard_normal(small.shape, np.float32)
    small = jpeg_round_trip(cv2.convertScaleAbs(np.maximum(small, 0), alpha=255), rng.uniform(55, 95))
    return to_rgb(cv2.resize(small, (SCENE_SIDE, SCENE_SIDE)))


def _screened(grey: np.ndarray, scale: float, halftone: bool, rng: np.random.Generator) -> np.ndarray:
    """Dither or halftone the picture, with dots that may be finer or coarser than its pixels."""
    scale = rng.choice([1, scale, rng.uniform(1, 1.6)])
    small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    small = cv2.convertScaleAbs(small, alpha=255 / max(np.percentile(small[::3, ::3], 70), 1) * rng.uniform(0.72, 1.02))
    if halftone:
        ys, xs = np.indices(small.shape, np.float32) * np.float32(rng.uniform(0.9, 1.8))
        dots = small > 128 + 62 * (np.cos(xs + ys) + np.cos(xs - ys))
    else:
        dots = np.asarray(Image.fromarray(small).convert("1"))
    return cv2.resize(np.uint8(255) * dots, grey.shape, interpolation=cv2.INTER_AREA)
