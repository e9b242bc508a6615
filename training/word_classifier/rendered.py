"""Machine print and marks that are not writing, rendered as word masks at the layout's fine resolution."""

import string
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from examiner_app.layout.ink import measure_darkness, threshold_darkness

from ..data.flaws import smooth_noise

LATIN = "eeeeeeetttttaaaaoooonnnniiiissssrrrhhhlllddccuummwwffggyyppbvkxjqz"
ALPHABETS = (LATIN,) * 14 + (
    LATIN + "éèàçüö",
    "оооееааииннттссррввллккммддппууяыьгзбчйхжшю",
    "ααοοιιεεττσνηυρπκμλωδγχθφβξ",
)


@lru_cache(maxsize=600)
def _font(file: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)


def random_text(rng: np.random.Generator, words: int) -> str:
    """Return `words` random words of Latin, Cyrillic or Greek letters, or of digits."""
    alphabet = list(string.digits * 2 + "-/." if rng.random() < 0.08 else ALPHABETS[rng.integers(len(ALPHABETS))])
    made = ["".join(rng.choice(alphabet, rng.integers(1, 10))) for _ in range(words)]
    text = " ".join(
        (word.title() if rng.random() < 0.2 else word) + rng.choice(["", "", "", "", ",", "."]) for word in made
    )
    return text.upper() if rng.random() < 0.2 else text


def render_print(rng: np.random.Generator, fonts: list[Path]) -> np.ndarray:
    """Return a binary mask of a few printed or typed words.

    Small print is often rendered as several lines, because layout analysis mistakes such a block for one word.
    """
    size = int(rng.choice([20, 26, 32, 40, 48, 54, 60, 68, 78, 92]))
    font = _font(fonts[rng.integers(len(fonts))], size)
    rows = int(rng.integers(1, 4)) if size < 45 else 1
    image = Image.new("L", (420, int(size * (1.25 * rows + 0.4))))
    draw = ImageDraw.Draw(image)
    typed, spacing = rng.random() < 0.4, rng.uniform(-0.03, 0.12) * size
    for row in range(rows):
        x, text = 4.0, random_text(rng, int(rng.integers(1, 3)) if size > 45 else 5)
        if not typed:
            draw.text((x, row * size * 1.2), text, 255, font)
            continue
        for letter in text[:24]:
            draw.text((x, row * size * 1.2 + rng.normal(0, 0.012 * size)), letter, int(rng.uniform(190, 256)), font)
            x += font.getlength(letter) + spacing
    blurred = cv2.GaussianBlur(np.asarray(image), (0, 0), rng.uniform(0.5, 0.6 + size / 30))
    mask = (blurred > blurred.max() * rng.uniform(0.25, 0.6)).view(np.uint8)
    if rng.random() < 0.1:
        row = int(size * rng.uniform(0.95, 1.15))
        mask[row : row + 2, : cv2.boundingRect(mask)[2]] = 1
    return _trimmed(mask)


def render_non_writing(rng: np.random.Generator) -> np.ndarray:
    """Return a binary mask of a scrap of a picture, wood grain, dirt, a paper's edge or the remains of ruling."""
    shape = int(rng.integers(30, 110)), int(rng.integers(25, 260))
    if rng.random() < 0.5:
        return _trimmed(_geometry(rng, shape))
    picture = _leaves(rng, shape) if rng.random() < 0.5 else _texture(rng, shape)
    return _trimmed(threshold_darkness(measure_darkness(picture)).mask)


def _texture(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    across, down = np.exp(rng.uniform(0.5, 2.5) + rng.normal(0, 0.7, 2))
    field = smooth_noise(rng, shape, across, down) + rng.uniform(0, 0.7) * smooth_noise(rng, shape, 2, 2)
    field = np.minimum(field + rng.uniform(0, 1.8), 0.5) * np.clip(1 + 0.5 * smooth_noise(rng, shape, 50, 50), 0, 2)
    return np.clip(200 + 50 * field, 0, 255).astype(np.uint8)


def _leaves(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    """Draw overlapping shapes of all sizes. This "dead leaves" model has the statistics of a photograph."""
    picture = np.full(shape, 200, np.uint8)
    for _ in range(rng.integers(4, 70)):
        centre, reach = rng.uniform(0, shape[::-1]), 4 / rng.uniform(0.05, 1)
        outline = (centre + rng.normal(0, reach, (rng.integers(3, 7), 2))).astype(np.int32)
        cv2.fillConvexPoly(picture, cv2.convexHull(outline), int(rng.integers(30, 256)))
    return cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.5, 2))


def _geometry(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    mask, (height, width) = np.zeros(shape, np.uint8), shape
    pen, tilt, choice = int(rng.integers(1, 5)), rng.normal(0, 0.05), rng.random()
    if choice < 0.15:
        radius = int(rng.integers(10, 45))
        cv2.circle(mask, (width // 2, height // 2), radius, 1, -1 if rng.random() < 0.5 else pen + 1)
    elif choice < 0.3:
        for x, y in rng.uniform(0, (width, height), (rng.integers(5, 60), 2)).astype(int):
            cv2.circle(mask, (x, y), int(rng.integers(1, 5)), 1, -1)
    else:
        for y in rng.uniform(0, height, rng.integers(0, 4)):
            cv2.line(mask, (0, int(y)), (width, int(y + tilt * width)), 1, pen)
        for x in rng.uniform(0, width, rng.integers(1, 2 + width // 50)):
            cv2.line(mask, (int(x), 0), (int(x - tilt * height), height), 1, pen + int(rng.random() < 0.15) * 8)
    if rng.random() < 0.7:
        reach = rng.uniform(3, 25)
        mask &= smooth_noise(rng, shape, reach, reach) > rng.uniform(-1.2, 0.3)
    return mask


def crop_to_ink(image: np.ndarray, margin: int) -> np.ndarray:
    """Crop a uint8 image to its non-zero pixels, or to one pixel if it has none, and pad it by `margin` pixels."""
    x, y, width, height = cv2.boundingRect(image)
    return np.pad(image[y : y + max(height, 1), x : x + max(width, 1)], margin)


def _trimmed(mask: np.ndarray) -> np.ndarray:
    return crop_to_ink(mask, 4) if mask.any() else np.ones((30, 30), np.uint8)
