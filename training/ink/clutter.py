"""Simulated clutter under and over handwriting. Each kind is a float32 layer that is 1 where it covers the paper."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..data.flaws import boxed, dashed, patterned, smooth_noise, speckled
from ..word_classifier.rendered import random_text

TEXT_SIZE, TEXT_LINES = 48, 400


class PrintSampler:
    """A stock of printed lines of random text in random fonts, which is rendered once."""

    def __init__(self, fonts: Sequence[Path], rng: np.random.Generator) -> None:
        self._lines = []
        for _ in range(TEXT_LINES):
            font = ImageFont.truetype(
                fonts[int(rng.integers(len(fonts)))], TEXT_SIZE, layout_engine=ImageFont.Layout.BASIC
            )
            image = Image.new("L", (30 * TEXT_SIZE, 3 * TEXT_SIZE // 2))
            ImageDraw.Draw(image).text((0, 0), random_text(rng, 14), 255, font)
            self._lines.append(np.asarray(image))

    def line(self, rng: np.random.Generator) -> np.ndarray:
        """Return a random line, with 255 for ink. One in three is bolder, as from a stamp or a worn typewriter."""
        line, nib = self._lines[rng.integers(len(self._lines))], rng.choice([1, 1, 1, 1, 3, 4])
        return np.asarray(cv2.dilate(line, np.ones((nib, nib), np.uint8)))


@dataclass(frozen=True, eq=False)
class ClutterCanvas:
    """The handwriting that clutter is drawn around, as float32 with 1 for ink, and helpers for drawing that clutter."""

    ink: np.ndarray
    size: float
    """The height of the writing's small letters, in pixels."""
    angle: float
    """The direction of the lines of writing, in radians."""
    typesetter: PrintSampler
    rng: np.random.Generator

    def blank(self) -> np.ndarray:
        """Return an empty uint8 image of the same size as the writing."""
        return np.zeros(self.ink.shape, np.uint8)

    def between(self, low: float, high: float) -> float:
        """Draw a number between `low` and `high` from a log-uniform distribution."""
        return float(np.exp(self.rng.uniform(np.log(low), np.log(high))))

    @cached_property
    def _inked(self) -> np.ndarray:
        found = 4 * np.argwhere(cv2.blur(self.ink[::4, ::4], (9, 5)) > 0.12)[:, ::-1]
        return found if len(found) else self.rng.integers(len(self.ink), size=(9, 2))

    def on_a_word(self) -> np.ndarray:
        """Return a random (x, y) point on the writing, or anywhere if there is no writing."""
        return np.asarray(self._inked[self.rng.integers(len(self._inked))])

    def stroke(self, marks: np.ndarray, start: np.ndarray, along: np.ndarray, down: np.ndarray, pen: float) -> None:
        """Draw a path on `marks`. Its points are offsets from `start`, along and across the lines of writing."""
        path = (along + 1j * down) * np.exp(1j * self.angle)
        points = (16 * (start + np.stack([path.real, path.imag], 1))).astype(np.int32)
        cv2.polylines(marks, [points], False, 255, max(1, round(pen)), cv2.LINE_AA, 4)

    def stamp(self, marks: np.ndarray, picture: np.ndarray, at: np.ndarray, scale: float, angle: float) -> None:
        """Draw `picture` on `marks` with its centre at `at`, scaled, and rotated by `angle` in radians."""
        if scale < 0.7:
            picture, scale = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), 1.0
        matrix = cv2.getRotationMatrix2D((picture.shape[1] / 2, len(picture) / 2), -np.degrees(angle), scale)
        matrix[:, 2] += at - np.array(picture.shape[::-1]) / 2
        np.maximum(marks, cv2.warpAffine(picture, matrix, marks.shape[::-1]), out=marks)


def _layer(marks: np.ndarray) -> np.ndarray:
    return marks * np.float32(1 / 255)


def _flaw_layer(
    sheet: ClutterCanvas, draw: Callable[[np.ndarray, float, np.random.Generator], np.ndarray]
) -> np.ndarray:
    """Draw one of the flaws of a poor copy on bare paper, at a random size and in the direction of the writing."""
    scale, marks = sheet.size / 30 * sheet.between(0.6, 1.5), sheet.blank()
    side = min(round(1.15 * len(marks) / scale), 520)
    drawn = cv2.convertScaleAbs(draw(np.zeros((side, side), np.float32), sheet.rng.random(), sheet.rng), alpha=255)
    sheet.stamp(marks, drawn, np.array(marks.shape) / 2, scale, sheet.angle + sheet.rng.normal(0, 0.015))
    return marks / np.float32(max(marks.max(), 1))


def draw_ruling(sheet: ClutterCanvas) -> np.ndarray:
    """Draw ruled lines or squares, which may be curved as on bent paper."""
    rng, marks, side = sheet.rng, sheet.blank(), len(sheet.ink)
    pitch, pen, along = sheet.size * sheet.between(0.8, 6), sheet.between(0.8, 4), np.linspace(-side, side, 24)
    bend, middle = rng.normal(0, 0.02) * along + rng.choice([0, 1e-4]) * rng.normal() * along**2, np.full(2, side / 2)
    squared = rng.random() < 0.35
    for offset in np.arange(rng.uniform(0, pitch) - 0.7 * side, 0.7 * side, pitch):
        sheet.stroke(marks, middle, along, bend + offset, pen)
        if squared or rng.random() < 0.08:
            sheet.stroke(marks, middle, offset - bend, along, pen)
    return _layer(marks)


def draw_print(sheet: ClutterCanvas) -> np.ndarray:
    """Draw a printed paragraph or a few printed labels."""
    rng, marks, side = sheet.rng, sheet.blank(), len(sheet.ink)
    scale, at = max(sheet.size * sheet.between(0.45, 4), 9) / TEXT_SIZE, rng.uniform(0, side, 2)
    angle = sheet.angle + rng.normal(0, 0.02) + np.pi / 2 * (rng.random() < 0.08)
    step = TEXT_SIZE * scale * sheet.between(1.15, 3) * np.array([-np.sin(angle), np.cos(angle)])
    for row in range(-(rows := int(rng.integers(0, 4))), rows + 1):
        sheet.stamp(marks, sheet.typesetter.line(rng), at + row * step, scale, angle)
    return _layer(marks)


def draw_watermark(sheet: ClutterCanvas) -> np.ndarray:
    """Draw a line of very large print at an angle."""
    marks, scale = sheet.blank(), sheet.size * sheet.between(3, 16) / TEXT_SIZE
    sheet.stamp(marks, sheet.typesetter.line(sheet.rng), sheet.on_a_word(), scale, sheet.rng.uniform(-1, 1))
    return np.clip(_layer(marks) * 2 - 0.5, 0, 1)


def draw_rubber_stamp(sheet: ClutterCanvas) -> np.ndarray:
    """Draw an unevenly inked round or rectangular stamp with text in it."""
    rng, marks, at = sheet.rng, sheet.blank(), sheet.on_a_word() + sheet.rng.normal(0, 60, 2)
    reach, angle, pen = sheet.size * sheet.between(2.5, 8), rng.normal(0, 0.5), int(sheet.between(2, 9))
    scale = sheet.size * sheet.between(0.9, 3.5) / TEXT_SIZE
    for inset in (1, 0.8)[: rng.integers(1, 3)]:
        if rng.random() < 0.6:
            cv2.circle(marks, at.astype(int).tolist(), int(inset * reach), 255, pen, cv2.LINE_AA)
        else:
            frame = cv2.boxPoints((at.tolist(), (3 * reach * inset, 1.4 * reach * inset), np.degrees(angle)))
            cv2.polylines(marks, [frame.astype(np.int32)], True, 255, pen, cv2.LINE_AA)
    for _ in range(rng.integers(1, 4)):
        text = sheet.typesetter.line(rng)[:, : int(2.2 * reach / scale)]
        sheet.stamp(marks, text, at + rng.normal(0, reach / 3, 2), scale, angle)
    return _layer(marks) * np.clip(0.9 + rng.uniform(0, 0.4) * smooth_noise(rng, marks.shape, 5, 5), 0, 1)


def draw_highlighter(sheet: ClutterCanvas) -> np.ndarray:
    """Draw a few broad, streaky strokes over words."""
    rng, marks = sheet.rng, sheet.blank()
    for _ in range(rng.integers(1, 4)):
        along = np.linspace(-rng.uniform(20, 400), rng.uniform(20, 400), 8)
        wander = np.cumsum(rng.normal(0, 1.5, 8)) + rng.normal(0, 0.2 * sheet.size)
        sheet.stroke(marks, sheet.on_a_word(), along, wander, sheet.size * sheet.between(0.7, 3))
    streaks = 1 - rng.uniform(0, 0.12) * np.abs(smooth_noise(rng, marks.shape, 80, 4))
    return cv2.GaussianBlur(_layer(marks), (0, 0), rng.uniform(0.5, 2.5)) * streaks


def draw_guilloche(sheet: ClutterCanvas) -> np.ndarray:
    """Draw the fine waves and rosettes of security paper."""
    rng, (ys, xs) = sheet.rng, np.indices(sheet.ink.shape, np.float32)
    marks, period = np.zeros(sheet.ink.shape, np.float32), sheet.between(5, 30)
    for _ in range(rng.integers(1, 3)):
        x, y = xs - np.float32(rng.normal(160, 300)), ys - np.float32(rng.normal(160, 300))
        across, along = (np.hypot(x, y), 300 * np.arctan2(y, x)) if rng.random() < 0.35 else rng.permutation([x, y])
        wave = np.sin(along / sheet.between(8, 90) + across * rng.normal(0, 0.015)) * sheet.between(2, 40)
        marks = np.maximum(marks, np.clip(rng.uniform(0.9, 1.8) - np.abs((across + wave) % period - period / 2), 0, 1))
    return marks


def draw_stains(sheet: ClutterCanvas) -> np.ndarray:
    """Draw irregular blots with soft or sharp edges."""
    reach = sheet.between(15, 150)
    field = smooth_noise(sheet.rng, sheet.ink.shape, reach, reach) + 0.15 * smooth_noise(
        sheet.rng, sheet.ink.shape, 5, 5
    )
    return np.clip((field - sheet.rng.uniform(0.3, 1.5)) * sheet.between(0.7, 10), 0, 1)


def draw_underlining(sheet: ClutterCanvas) -> np.ndarray:
    """Draw one or two wavering lines under words, as if by hand."""
    rng, marks = sheet.rng, sheet.blank()
    for _ in range(rng.integers(1, 3)):
        along = np.linspace(-1, 1, 30) * sheet.size * sheet.between(2.5, 14)
        down = sheet.size * rng.uniform(0.5, 1.2) + np.cumsum(rng.normal(0, 0.3, 30)) + rng.normal(0, 0.02) * along
        sheet.stroke(marks, sheet.on_a_word(), along, down, sheet.size * sheet.between(0.07, 0.18))
    return _layer(marks)


def draw_scratching_out(sheet: ClutterCanvas) -> np.ndarray:
    """Draw zigzags, loops or a few strokes through a word."""
    rng, marks, at = sheet.rng, sheet.blank(), sheet.on_a_word()
    length, pen = sheet.size * sheet.between(1.5, 6), sheet.size * sheet.between(0.06, 0.2)
    for _ in range(rng.integers(1, 3)):
        turns = max(4, round(2 * length / sheet.size * sheet.between(1.6, 6)))
        along, phase = np.linspace(-length, length, 6 * turns), np.linspace(0, np.pi * turns, 6 * turns)
        height = sheet.size * rng.uniform(0.45, 1.1) * np.repeat(rng.normal(1, 0.15, turns), 6)
        down = height * np.arcsin(np.sin(phase)) / 1.5
        if rng.random() < 0.25:
            along, down = length * np.sin(phase * 5 / turns), np.linspace(-0.5, 0.5, 6 * turns) * sheet.size
        along = along + rng.choice([0, 0, 0.5]) * sheet.size * np.cos(phase) + rng.normal(0, 0.3) * down
        sheet.stroke(marks, at, along, down, pen)
    return _layer(marks)


@dataclass(frozen=True)
class ClutterKind:
    """One kind of distracting mark, such as a stamp: the function that draws it, and how often it is drawn."""

    draw: Callable[[ClutterCanvas], np.ndarray]
    probability: float
    deepest: float
    """The greatest darkness of the clutter, relative to that of the pen's ink."""
    coloured: float
    """The probability that the clutter is coloured and not grey."""


CLUTTER = (
    ClutterKind(draw_ruling, 0.3, 1.3, 0.6),
    ClutterKind(lambda sheet: _flaw_layer(sheet, boxed), 0.13, 1.3, 0.3),
    ClutterKind(lambda sheet: _flaw_layer(sheet, dashed), 0.14, 1.3, 0.25),
    ClutterKind(lambda sheet: _flaw_layer(sheet, speckled), 0.07, 1.1, 0.2),
    ClutterKind(lambda sheet: _flaw_layer(sheet, patterned), 0.04, 0.6, 0.7),
    ClutterKind(draw_guilloche, 0.12, 0.6, 0.8),
    ClutterKind(draw_print, 0.42, 1.4, 0.25),
    ClutterKind(draw_watermark, 0.07, 0.5, 0.5),
    ClutterKind(draw_rubber_stamp, 0.22, 1.2, 0.85),
    ClutterKind(draw_highlighter, 0.16, 0.6, 0.8),
    ClutterKind(draw_stains, 0.1, 0.5, 0.7),
)
