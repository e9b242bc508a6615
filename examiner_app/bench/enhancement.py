"""Adjustments for viewing a scan: levels, colour channels and colour deconvolution. They never affect a score."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

import cv2
import numpy as np
from pydantic import Field

from examiner_app.layout.ink import to_grey

Level = Annotated[int, Field(ge=0, le=255)]
Percent = Annotated[int, Field(ge=-100, le=100)]
Colour = tuple[Level, Level, Level]
Channel = Literal[
    "All colours", "Grey", "Red", "Green", "Blue", "Lab lightness", "Lab a, green to red", "Lab b, blue to yellow"
]
COLOUR_CHANNELS: tuple[Channel, ...] = get_args(Channel)
_RGB, _LAB = COLOUR_CHANNELS[2:5], COLOUR_CHANNELS[5:]
_LAB_GAIN = 3
"""The amplification of Lab's a and b. Inks differ there by a few tens of units, which would hardly show as greys."""
_MIN_INK_ANGLE = 3.0
"""The least angle, in degrees, between two inks' optical densities. Separating closer inks multiplies noise by 20."""
_MIN_INK_DENSITY = 0.15
"""An ink has at least this optical density in some channel, which the grain of paper does not reach."""


class InkSeparationError(ValueError):
    """Two inks cannot be separated. The message tells the examiner why."""


def _density(pixels: np.ndarray | Colour, paper: Colour) -> np.ndarray:
    return np.log((np.array(paper, np.float32) + 1) / (np.asarray(pixels, np.float32) + 1))


@dataclass(frozen=True)
class InkPair:
    """The RGB colours of the paper and of two inks to separate by colour deconvolution (Ruifrok and Johnston).

    The method assumes that optical densities add where inks overlap. Very similar inks raise `InkSeparationError`.
    """

    paper: Colour
    kept: Colour
    removed: Colour

    def __post_init__(self) -> None:
        kept, removed = _density(self.kept, self.paper), _density(self.removed, self.paper)
        if min(kept.max(), removed.max()) < _MIN_INK_DENSITY:
            raise InkSeparationError("There is no ink at that point. Zoom in, and click on a stroke of each ink.")
        cosine = kept @ removed / (np.linalg.norm(kept) * np.linalg.norm(removed))
        if cosine > np.cos(np.radians(_MIN_INK_ANGLE)):
            raise InkSeparationError(
                "The two colours are too alike in this scan to be separated. The inks may still differ."
            )

    def swapped(self) -> "InkPair":
        """Return the pair with the kept and the removed ink exchanged."""
        return InkPair(self.paper, self.removed, self.kept)

    def separate(self, pixels: np.ndarray) -> np.ndarray:
        """Return the kept ink of an RGB image as grey on white, with shape (rows, columns)."""
        kept, removed = _density(self.kept, self.paper), _density(self.removed, self.paper)
        weights = np.linalg.pinv(np.stack([kept, removed], axis=1))[0] * kept.max()
        table = _density(np.arange(256)[:, None], self.paper) * weights
        amount = cv2.transform(cv2.LUT(np.ascontiguousarray(pixels), table[None]), np.ones((1, 3), np.float32))
        return (255 * np.exp(-np.maximum(amount, 0))).round().astype(np.uint8)


def sample_inks(pixels: np.ndarray, kept: tuple[float, float], removed: tuple[float, float], reach: int) -> InkPair:
    """Sample the colours of two inks and of their paper from an RGB image, so that the inks can be separated.

    `kept` and `removed` are the (x, y) pixel positions of a stroke in the ink to keep and of one in the ink to remove.
    Each may miss its stroke by up to `reach` pixels. Raises InkSeparationError for a grey image.
    """
    if pixels.ndim == 2:
        raise InkSeparationError(
            "This scan has no colour, so its inks cannot be separated. Scan the original in colour."
        )

    def around(point: tuple[float, float], radius: int) -> np.ndarray:
        x, y = np.clip(np.floor(point), 0, np.array(pixels.shape[1::-1]) - 1).astype(int)
        return pixels[max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1].reshape(-1, 3)

    def mean_colour(near: np.ndarray, low: float, high: float) -> Colour:
        """Return the mean colour of the pixels that lie between two quantiles of brightness."""
        ordered = near[np.argsort(near.sum(axis=1, dtype=int))]
        red, green, blue = ordered[int(low * len(near)) : int(high * len(near)) + 1].mean(axis=0).round().tolist()
        return int(red), int(green), int(blue)

    paper = mean_colour(around(kept, 20 * reach), 0.6, 0.9)
    return InkPair(paper, mean_colour(around(kept, reach), 0, 0.15), mean_colour(around(removed, reach), 0, 0.15))


@dataclass(frozen=True)
class Adjustment:
    """The settings with which a scan is shown.

    They are applied in this order: ink separation or channel, levels, brightness and contrast, and inversion.
    """

    brightness: Percent = 0
    contrast: Percent = 0
    channel: Channel = COLOUR_CHANNELS[0]
    inverted: bool = False
    black: Level = 0
    white: Level = 255
    gamma: Annotated[float, Field(ge=0.1, le=10)] = 1.0
    inks: InkPair | None = None

    def apply(self, pixels: np.ndarray) -> np.ndarray:
        """Return the adjusted version of a grey or RGB uint8 image."""
        if self == Adjustment():
            return pixels
        levels = np.clip((np.arange(256) - self.black) / max(self.white - self.black, 1), 0, 1) ** (1 / self.gamma)
        levels = np.clip((255 * levels + self.brightness * 1.27 - 128) * 4 ** (self.contrast / 100) + 128, 0, 255)
        return cv2.LUT(
            self.select_channel(pixels), (255 - levels if self.inverted else levels).round().astype(np.uint8)
        )

    def select_channel(self, pixels: np.ndarray) -> np.ndarray:
        """Return the image after only the first step, which separates the inks or selects a channel."""
        if self.inks and pixels.ndim == 3:
            return self.inks.separate(pixels)
        if self.channel in _LAB:
            lab = cv2.cvtColor(to_rgb(pixels), cv2.COLOR_RGB2Lab)[..., _LAB.index(self.channel)]
            gain = 1 if self.channel == _LAB[0] else _LAB_GAIN
            return cv2.LUT(lab, np.clip(128 + gain * (np.arange(256) - 128), 0, 255).astype(np.uint8))
        if pixels.ndim == 3 and self.channel in _RGB:
            return np.ascontiguousarray(pixels[..., _RGB.index(self.channel)])
        return to_grey(pixels) if self.channel == "Grey" else pixels

    def steps(self) -> list[str]:
        """Return a phrase for each step that changes the image, with the values needed to repeat it."""
        if self.inks:
            first = f"colour deconvolution, keeping RGB {self.inks.kept} and removing RGB {self.inks.removed}"
            first += f", with paper colour {self.inks.paper}"
        else:
            gain = f", amplified {_LAB_GAIN} times" * (self.channel in _LAB[1:])
            first = "" if self.channel == COLOUR_CHANNELS[0] else f"channel {self.channel}{gain}"
        steps = [
            first,
            f"levels {self.black} to {self.white}" * ((self.black, self.white) != (0, 255)),
            f"gamma {self.gamma:.2f}" * (self.gamma != 1),
            f"brightness {self.brightness:+d}" * bool(self.brightness),
            f"contrast {self.contrast:+d}" * bool(self.contrast),
            "negative" * self.inverted,
        ]
        return [each for each in steps if each]


def to_rgb(pixels: np.ndarray) -> np.ndarray:
    """Return a grey image as RGB, with shape (rows, columns, 3). An RGB image is returned unchanged."""
    return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)


def auto_levels(pixels: np.ndarray) -> tuple[int, int]:
    """Return the black and white points that use all grey levels and clip 0.1% of the pixels at each end."""
    black, white = np.percentile(pixels, (0.1, 99.9))
    return (int(black), int(white)) if white > black else (0, 255)
