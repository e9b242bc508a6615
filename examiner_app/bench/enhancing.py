"""Adjustments for viewing: levels, colour channels and colour deconvolution. Nothing examined passes through them."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

import cv2
import numpy as np
from pydantic import Field

from examiner_app.layout.ink import grey_of

Level = Annotated[int, Field(ge=0, le=255)]
Percent = Annotated[int, Field(ge=-100, le=100)]
Colour = tuple[Level, Level, Level]
Channel = Literal[
    "All colours", "Grey", "Red", "Green", "Blue", "Lab lightness", "Lab a, green to red", "Lab b, blue to yellow"
]
CHANNELS: tuple[Channel, ...] = get_args(Channel)
_RGB, _LAB = CHANNELS[2:5], CHANNELS[5:]
LAB_GAIN = 3
"""Inks differ by a few tens of units in a and b, which would hardly show as greys."""
LEAST_ANGLE = 3.0
"""In degrees, between two inks' optical densities. Any closer, and parting them multiplies the noise twentyfold."""
LEAST_DENSITY = 0.15
"""An ink takes at least this much of the light, which the grain of paper does not."""


class InkError(ValueError):
    """Two inks cannot be parted. The message says why."""


def _density(pixels: np.ndarray | Colour, paper: Colour) -> np.ndarray:
    return np.log((np.array(paper, np.float32) + 1) / (np.asarray(pixels, np.float32) + 1))


@dataclass(frozen=True)
class Inks:
    """Two inks to part by colour deconvolution (Ruifrok and Johnston): densities add where inks lie on each other."""

    paper: Colour
    kept: Colour
    removed: Colour

    def __post_init__(self) -> None:
        kept, removed = _density(self.kept, self.paper), _density(self.removed, self.paper)
        if min(kept.max(), removed.max()) < LEAST_DENSITY:
            raise InkError("That is bare paper. Zoom in, and click on a stroke of each ink.")
        cosine = kept @ removed / (np.linalg.norm(kept) * np.linalg.norm(removed))
        if cosine > np.cos(np.radians(LEAST_ANGLE)):
            raise InkError("These inks are too alike in this scan to be parted by colour. They may still be two inks.")

    def swapped(self) -> "Inks":
        return Inks(self.paper, self.removed, self.kept)

    def parted(self, pixels: np.ndarray) -> np.ndarray:
        """The kept ink alone, in grey on white."""
        kept, removed = _density(self.kept, self.paper), _density(self.removed, self.paper)
        weights = np.linalg.pinv(np.stack([kept, removed], axis=1))[0] * kept.max()
        table = _density(np.arange(256)[:, None], self.paper) * weights
        amount = cv2.transform(cv2.LUT(np.ascontiguousarray(pixels), table[None]), np.ones((1, 3), np.float32))
        return (255 * np.exp(-np.maximum(amount, 0))).round().astype(np.uint8)


def inks_at(pixels: np.ndarray, kept: tuple[float, float], removed: tuple[float, float], reach: int) -> Inks:
    """From a point on each ink, in `pixels`. A point may miss its stroke by `reach`."""
    if pixels.ndim == 2:
        raise InkError("This scan has no colour, so its inks cannot be parted. Scan the original in colour.")

    def around(point: tuple[float, float], radius: int) -> np.ndarray:
        x, y = np.clip(np.floor(point), 0, np.array(pixels.shape[1::-1]) - 1).astype(int)
        return pixels[max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1].reshape(-1, 3)

    def among(near: np.ndarray, low: float, high: float) -> Colour:
        """The mean of the pixels between two quantiles of lightness."""
        ordered = near[np.argsort(near.sum(axis=1, dtype=int))]
        red, green, blue = ordered[int(low * len(near)) : int(high * len(near)) + 1].mean(axis=0).round().tolist()
        return int(red), int(green), int(blue)

    paper = among(around(kept, 20 * reach), 0.6, 0.9)
    return Inks(paper, among(around(kept, reach), 0, 0.15), among(around(removed, reach), 0, 0.15))


@dataclass(frozen=True)
class Adjustment:
    """Applied in this order: inks or channel, levels, brightness and contrast, negative."""

    brightness: Percent = 0
    contrast: Percent = 0
    channel: Channel = CHANNELS[0]
    inverted: bool = False
    black: Level = 0
    white: Level = 255
    gamma: Annotated[float, Field(ge=0.1, le=10)] = 1.0
    inks: Inks | None = None

    def apply(self, pixels: np.ndarray) -> np.ndarray:
        if self == Adjustment():
            return pixels
        levels = np.clip((np.arange(256) - self.black) / max(self.white - self.black, 1), 0, 1) ** (1 / self.gamma)
        levels = np.clip((255 * levels + self.brightness * 1.27 - 128) * 4 ** (self.contrast / 100) + 128, 0, 255)
        return cv2.LUT(self.channel_of(pixels), (255 - levels if self.inverted else levels).round().astype(np.uint8))

    def channel_of(self, pixels: np.ndarray) -> np.ndarray:
        if self.inks and pixels.ndim == 3:
            return self.inks.parted(pixels)
        if self.channel in _LAB:
            lab = cv2.cvtColor(in_colour(pixels), cv2.COLOR_RGB2Lab)[..., _LAB.index(self.channel)]
            gain = 1 if self.channel == _LAB[0] else LAB_GAIN
            return cv2.LUT(lab, np.clip(128 + gain * (np.arange(256) - 128), 0, 255).astype(np.uint8))
        if pixels.ndim == 3 and self.channel in _RGB:
            return np.ascontiguousarray(pixels[..., _RGB.index(self.channel)])
        return grey_of(pixels) if self.channel == "Grey" else pixels

    def steps(self) -> list[str]:
        """In words, with all that is needed to do it again."""
        if self.inks:
            first = f"colour deconvolution, keeping RGB {self.inks.kept} and removing {self.inks.removed}"
            first += f" on paper {self.inks.paper}"
        else:
            gain = f", {LAB_GAIN} times as strong" * (self.channel in _LAB[1:])
            first = "" if self.channel == CHANNELS[0] else f"channel {self.channel}{gain}"
        said = [
            first,
            f"levels {self.black} to {self.white}" * ((self.black, self.white) != (0, 255)),
            f"gamma {self.gamma:.2f}" * (self.gamma != 1),
            f"brightness {self.brightness:+d}" * bool(self.brightness),
            f"contrast {self.contrast:+d}" * bool(self.contrast),
            "negative" * self.inverted,
        ]
        return [each for each in said if each]


def in_colour(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)


def full_range(pixels: np.ndarray) -> tuple[int, int]:
    """The black and white points that use every grey, and clip a thousandth of the pixels at either end."""
    black, white = np.percentile(pixels, (0.1, 99.9))
    return (int(black), int(white)) if white > black else (0, 255)
