"""Separates ink from paper by its darkness, whatever the lighting, the paper's colour and the strength of the pen."""

from dataclasses import dataclass

import cv2
import numpy as np

from .geometry import resize_image
from .spans import Spans

MIN_INK_DARKNESS = 26
"""A mark that darkens the paper by less than this, out of 255, is not taken for ink."""


@dataclass(frozen=True)
class ThresholdParameters:
    """Thresholds for separating ink from paper. Brightness and darkness run from 0 to 255."""

    negative_brightness_ratio: float = 1.3
    """In a negative, the marks are brighter than the background by more than this factor."""
    negative_mark_ratio: float = 2.5
    """In a negative, light marks also outweigh dark marks by more than this factor."""
    white_paper: int = 250
    """A grey scan whose paper is at least this bright everywhere needs no correction of its lighting."""
    min_paper_brightness: float = 0.25
    """An area with less than this share of the paper's brightness is not paper, and so has no ink."""
    min_noise: int = 6
    """The noise level of perfectly even paper, as a darkness."""
    noise_per_spread: float = 3.5
    """The noise level rises by this multiple of the spread between the page's 50th and 70th darkness percentiles."""
    max_noise: int = 40
    """The highest noise level, so that rough paper cannot hide the writing."""
    edge_share: float = 0.42
    """A stroke's edge lies at this share of its own peak darkness.

    A stroke that stays below this share of the darkness of nearby writing is dropped as show-through.
    """
    weak_threshold: tuple[float, float, float] = (0.6, 1.0, 0.16)
    """The low hysteresis threshold, which every ink pixel must pass.

    It is the largest of these multiples of the faintest ink, the noise level and the pen's darkness.
    """
    strong_threshold: tuple[float, float, float] = (1.0, 1.4, 0.28)
    """The high hysteresis threshold, in the same form, which part of each component must pass."""
    min_strong_share: float = 0.05
    """The share of a component's pixels that must pass the high threshold."""


THRESHOLDING = ThresholdParameters()


@dataclass(frozen=True, eq=False)
class ThresholdedInk:
    """The darkness of a picture and the ink that was found in it. Both arrays have shape (rows, columns)."""

    darkness: np.ndarray
    """How much darker each pixel is than the paper around it, from 0 to 255."""
    mask: np.ndarray
    """The mask, which is 1 where there is ink."""
    noise: float
    """The darkness that blank paper reaches."""


def to_grey(pixels: np.ndarray) -> np.ndarray:
    """Return an RGB image as grey, with shape (rows, columns). A grey image is returned unchanged."""
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def downsample(image: np.ndarray, factor: int) -> np.ndarray:
    """Return the image reduced by a whole factor, which OpenCV averages many times faster than other factors."""
    rows, columns = -image.shape[0] % factor, -image.shape[1] % factor
    padded = cv2.copyMakeBorder(image, 0, rows, 0, columns, cv2.BORDER_REPLICATE)
    for step in (2, 2) if factor == 4 else (factor,):  # OpenCV vectorises only halving.
        padded = cv2.resize(padded, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    return padded


def _upsample(small: np.ndarray, factor: int, like: np.ndarray) -> np.ndarray:
    return cv2.resize(small, None, fx=factor, fy=factor)[: like.shape[0], : like.shape[1]]


def is_negative(pixels: np.ndarray) -> bool:
    """Return whether the thin marks are lighter than their surroundings, as on microfilm."""
    step = max(1, max(pixels.shape[:2]) // 600)
    small = to_grey(np.ascontiguousarray(pixels[::step, ::step]))
    usual = float(np.median(small))
    if small.max() <= THRESHOLDING.negative_brightness_ratio * usual:
        return False
    difference = small.astype(np.float32) - cv2.medianBlur(small, 41)
    light, dark = (float((np.maximum(each, 0) ** 3).sum()) for each in (difference, -difference))
    if light <= THRESHOLDING.negative_mark_ratio * dark:
        return False
    return bool(np.median(small[2 * difference > difference.max()]) > THRESHOLDING.negative_brightness_ratio * usual)


def measure_darkness(pixels: np.ndarray) -> np.ndarray:
    """Return the share of the paper's light that each pixel absorbs, as uint8 with shape (rows, columns).

    The paper's local brightness, including shadows, is estimated by a morphological closing.
    """
    reach = max(11, max(pixels.shape[:2]) // 240) | 1
    paper = cv2.morphologyEx(downsample(pixels, 4), cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    light = to_grey(paper)
    if light.min() >= THRESHOLDING.white_paper and pixels.ndim == 2:
        return cv2.bitwise_not(pixels)
    flat = cv2.divide(pixels, _upsample(np.maximum(paper, 1), 4, pixels), scale=255)
    if flat.ndim == 3:
        # Coloured ink shows best in the channel that it absorbs, but brightness has finer detail, so mix the two.
        red, green, blue = cv2.split(flat)
        flat = cv2.addWeighted(to_grey(flat), 0.5, cv2.min(cv2.min(red, green), blue), 0.5, 0)
    darkness = cv2.bitwise_not(flat)
    unlit = (light < THRESHOLDING.min_paper_brightness * np.percentile(light, 95) + 1).astype(np.uint8)
    if unlit.any():
        darkness[_upsample(cv2.dilate(unlit, np.ones((5, 5), np.uint8)), 4, darkness) > 0] = 0
    return darkness


def threshold_darkness(darkness: np.ndarray) -> ThresholdedInk:
    """Find the ink in a darkness image.

    Each stroke is thresholded at about half its own darkness, and kept if it stands out from its surroundings.
    """
    sample = darkness[::3, ::3]
    counts = cv2.calcHist([np.ascontiguousarray(sample)], [0], None, [256], [0, 256]).ravel().astype(int)
    if not counts[1:255].any():
        return ThresholdedInk(darkness, (darkness > 0).view(np.uint8), 0.0)
    share = np.cumsum(counts[1:]) + counts[0]
    floor, upper = (int(np.searchsorted(share, q * sample.size)) for q in (0.5, 0.7))
    darkness = cv2.subtract(cv2.GaussianBlur(darkness, (3, 3), 0.7), floor)  # type: ignore[call-overload]
    noise = float(min(THRESHOLDING.min_noise + THRESHOLDING.noise_per_spread * (upper - floor), THRESHOLDING.max_noise))
    peak = cv2.dilate(darkness, np.ones((7, 7), np.uint8))
    coarse = np.ascontiguousarray(peak[::4, ::4])
    marked = coarse[coarse > max(MIN_INK_DARKNESS, noise)]
    if marked.size == 0:
        return ThresholdedInk(darkness, np.zeros_like(darkness), noise)
    level = float(np.percentile(marked, 80))
    nearby = cv2.dilate(cv2.blur(coarse, (3, 3)), np.ones((21, 21), np.uint8))
    multiples = [THRESHOLDING.weak_threshold, THRESHOLDING.strong_threshold]
    weak, strong = np.multiply(multiples, (MIN_INK_DARKNESS, noise, level)).max(1).tolist()
    mask = ((darkness > cv2.convertScaleAbs(peak, alpha=THRESHOLDING.edge_share)) & (darkness > weak)).view(np.uint8)
    # Writing that shows through from the back is much fainter than the writing near it.
    spans = Spans.from_mask(mask)
    needed = np.maximum(THRESHOLDING.edge_share * nearby[spans.y // 4, spans.middles // 4], strong)
    components = spans.label_components()
    deep = darkness[mask.view(bool)] > np.repeat(needed.astype(np.uint8), spans.lengths)
    sure = np.bincount(components, np.add.reduceat(deep, np.cumsum(spans.lengths) - spans.lengths, dtype=int))
    faint = sure < np.maximum(2, THRESHOLDING.min_strong_share * np.bincount(components, spans.lengths))
    spans[faint[components]].paint(mask, 0)
    return ThresholdedInk(darkness, mask, noise)


def pen_width(mask: np.ndarray) -> float:
    """Return the mean stroke width in pixels, which is twice the ink's area divided by the length of its outline."""
    area = cv2.countNonZero(mask)
    if area == 0:
        return 0.0
    pairs = ((mask[1:], mask[:-1]), (mask[:, 1:], mask[:, :-1]))
    steps = sum(cv2.norm(first, second, cv2.NORM_L1) for first, second in pairs if first.size)
    steps += sum(map(np.count_nonzero, (mask[0], mask[-1], mask[:, 0], mask[:, -1])))
    return float(2 * area / (steps * np.pi / 4))


def to_square_pixels(pixels: np.ndarray, aspect: float, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the image resampled to square pixels, and the transform.

    `aspect` is a pixel's height divided by its width. The result has at most about `most` pixels.
    """
    x, y = (1.0, aspect) if aspect >= 1 else (1 / aspect, 1.0)
    factor = min(1.0, float(np.sqrt(most / (pixels.shape[0] * y * pixels.shape[1] * x))))
    return resize_image(pixels, x * factor, y * factor)
