"""Ink from paper, whatever the light, the tint and the strength of the pen."""

from dataclasses import dataclass

import cv2
import numpy as np

from .geometry import resize
from .spans import Spans

FAINTEST = 26
"""Of 255: a mark that darkens the paper less than this is not taken for ink."""
LIGHTER, MORE_LIGHT_MARKS = 1.3, 2.5
"""In a negative the marks are so much lighter than the ground, and outweigh the dark ones so many times."""
WHITE, UNLIT = 250, 0.25
"""Paper that needs no evening out, and the share of the paper's light below which there is no paper."""
LEAST_NOISE, NOISE_SPREADS, MOST_NOISE = 6, 3.5, 40
EDGE = 0.42
"""The share of a stroke's own depth, and of the depth of the writing near it, at which it is cut or dropped."""
FAINT_PART, SURE_PART = (0.6, 1.0, 0.16), (1.0, 1.4, 0.28)
"""Multiples of `FAINTEST`, the noise and the pen's depth: all of a mark passes the first, and some of it the second."""
SURE_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Ink:
    darkness: np.ndarray
    """How much darker than the paper around it each pixel is, 0 to 255."""
    mask: np.ndarray
    """1 where there is ink."""
    noise: float
    """The darkness that bare paper reaches."""


def grey_of(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def reduced(image: np.ndarray, factor: int) -> np.ndarray:
    """Means over whole blocks, which OpenCV does many times faster than other ratios."""
    rows, columns = -image.shape[0] % factor, -image.shape[1] % factor
    padded = cv2.copyMakeBorder(image, 0, rows, 0, columns, cv2.BORDER_REPLICATE)
    for step in (2, 2) if factor == 4 else (factor,):  # only halving has a vectorised form
        padded = cv2.resize(padded, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    return padded


def enlarged(small: np.ndarray, factor: int, like: np.ndarray) -> np.ndarray:
    return cv2.resize(small, None, fx=factor, fy=factor)[: like.shape[0], : like.shape[1]]


def is_negative(pixels: np.ndarray) -> bool:
    """Whether the thin marks are lighter than what surrounds them, as on microfilm."""
    step = max(1, max(pixels.shape[:2]) // 600)
    small = grey_of(np.ascontiguousarray(pixels[::step, ::step]))
    usual = float(np.median(small))
    if small.max() <= LIGHTER * usual:
        return False
    difference = small.astype(np.float32) - cv2.medianBlur(small, 41)
    light, dark = (float((np.maximum(each, 0) ** 3).sum()) for each in (difference, -difference))
    return light > MORE_LIGHT_MARKS * dark and bool(
        np.median(small[2 * difference > difference.max()]) > LIGHTER * usual
    )


def darkness_of(pixels: np.ndarray) -> np.ndarray:
    """The share of the paper's light that each pixel takes away. A closing gives the paper, shadows included."""
    reach = max(11, max(pixels.shape[:2]) // 240) | 1
    paper = cv2.morphologyEx(reduced(pixels, 4), cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    light = grey_of(paper)
    if light.min() >= WHITE and pixels.ndim == 2:
        return cv2.bitwise_not(pixels)
    flat = cv2.divide(pixels, enlarged(np.maximum(paper, 1), 4, pixels), scale=255)
    if flat.ndim == 3:
        # A coloured ink shows best in the channel it absorbs; brightness alone has the finer detail.
        red, green, blue = cv2.split(flat)
        flat = cv2.addWeighted(grey_of(flat), 0.5, cv2.min(cv2.min(red, green), blue), 0.5, 0)
    darkness = cv2.bitwise_not(flat)
    unlit = (light < UNLIT * np.percentile(light, 95) + 1).astype(np.uint8)
    if unlit.any():
        darkness[enlarged(cv2.dilate(unlit, np.ones((5, 5), np.uint8)), 4, darkness) > 0] = 0
    return darkness


def separate(darkness: np.ndarray) -> Ink:
    """Cut each stroke at about half its own depth, and keep the strokes that stand out from their surroundings."""
    sample = darkness[::3, ::3]
    counts = cv2.calcHist([np.ascontiguousarray(sample)], [0], None, [256], [0, 256]).ravel().astype(int)
    if not counts[1:255].any():
        return Ink(darkness, (darkness > 0).view(np.uint8), 0.0)
    share = np.cumsum(counts[1:]) + counts[0]
    floor, upper = (int(np.searchsorted(share, q * sample.size)) for q in (0.5, 0.7))
    darkness = cv2.subtract(cv2.GaussianBlur(darkness, (3, 3), 0.7), floor)  # type: ignore[call-overload]
    noise = float(min(LEAST_NOISE + NOISE_SPREADS * (upper - floor), MOST_NOISE))
    peak = cv2.dilate(darkness, np.ones((7, 7), np.uint8))
    coarse = np.ascontiguousarray(peak[::4, ::4])
    marked = coarse[coarse > max(FAINTEST, noise)]
    if marked.size == 0:
        return Ink(darkness, np.zeros_like(darkness), noise)
    level = float(np.percentile(marked, 80))
    nearby = cv2.dilate(cv2.blur(coarse, (3, 3)), np.ones((21, 21), np.uint8))
    least, sure_from = np.multiply([FAINT_PART, SURE_PART], (FAINTEST, noise, level)).max(1).tolist()
    mask = ((darkness > cv2.convertScaleAbs(peak, alpha=EDGE)) & (darkness > least)).view(np.uint8)
    # Writing that shows through from the back is much fainter than the writing near it.
    spans = Spans.of(mask)
    needed, marks = np.maximum(EDGE * nearby[spans.y // 4, spans.middles // 4], sure_from), spans.marks()
    deep = darkness[mask.view(bool)] > np.repeat(needed.astype(np.uint8), spans.lengths)
    sure = np.bincount(marks, np.add.reduceat(deep, np.cumsum(spans.lengths) - spans.lengths, dtype=int))
    spans[(sure < np.maximum(2, SURE_SHARE * np.bincount(marks, spans.lengths)))[marks]].paint(mask, 0)
    return Ink(darkness, mask, noise)


def pen_width(mask: np.ndarray) -> float:
    """The mean width of the strokes: twice their area over the length of their outline."""
    area = cv2.countNonZero(mask)
    if area == 0:
        return 0.0
    pairs = ((mask[1:], mask[:-1]), (mask[:, 1:], mask[:, :-1]))
    steps = sum(cv2.norm(first, second, cv2.NORM_L1) for first, second in pairs if first.size)
    steps += sum(map(np.count_nonzero, (mask[0], mask[-1], mask[:, 0], mask[:, -1])))
    return float(2 * area / (steps * np.pi / 4))


def square_pixels(pixels: np.ndarray, aspect: float, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The image with pixels as wide as they are high, and about `most` of them at most."""
    x, y = (1.0, aspect) if aspect >= 1 else (1 / aspect, 1.0)
    factor = min(1.0, float(np.sqrt(most / (pixels.shape[0] * y * pixels.shape[1] * x))))
    return resize(pixels, x * factor, y * factor)
