"""A line's marks, sorted into runs that may be words or parts of words, and the dots and stops among them."""

from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from .lines import LineInk

SHEARS = np.linspace(-0.7, 1.2, 14)
SLANT_LINES, SLANT_STEP = 4, 5
"""The slant is measured on every fifth pixel of the four fullest lines."""
BODY = 0.85
"""Like every length here, in sizes of the writing. Only ink this near the middle of the line bounds a gap."""
SPECK_HEIGHT, SPECK_WIDTH = 0.35, 0.45
STOP_TOP, STOP_WIDTH = -0.1, 0.6
ACCENT_FOOT = 0.45
HIGHEST, LOWEST = 2.5, -1.8
"""A floating mark beyond these belongs to no word."""


class Run(NamedTuple):
    """Marks that overlap along the line, and so cannot be in different words."""

    marks: list[int]
    start: float
    end: float
    """In pixels along the line, once its slant is taken out."""
    low: float
    high: float
    """Above the middle of the line, in sizes."""


@dataclass(frozen=True, eq=False)
class PartedLine:
    line: LineInk
    slant: float
    runs: list[Run]
    floating: list[Run]
    """Dots, accents, bars and punctuation."""


def parted(lines: list[LineInk], size: float) -> list[PartedLine]:
    slant = _slant(lines)
    return [part for line in lines if (part := _parted(line, slant, size)).runs]


def numbered(line: LineInk, groups: list[list[int]]) -> np.ndarray:
    """For each mark's number, the group that holds it, or -1."""
    group_of = np.full(len(line.areas), -1, np.int16)
    group_of[list(chain(*groups))] = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    return group_of


def _slant(lines: list[LineInk]) -> float:
    """The shear that stacks the strokes most sharply. It serves to measure gaps; the words keep their slant."""
    fullest = sorted(lines, key=lambda line: -line.spans.area)[:SLANT_LINES]
    scores = np.zeros(len(SHEARS))
    for line in fullest:
        spans, x = line.spans.pixels(slice(None, None, SLANT_STEP))
        columns = (x / 2).astype(np.float32) - np.outer(SHEARS / 2, line.rise[spans]).astype(np.float32)
        bins = (columns - columns.min(1, keepdims=True)).astype(int)
        scores += [np.square(np.bincount(row)).sum() for row in bins]
    return float(SHEARS[scores.argmax()])


def _parted(line: LineInk, slant: float, size: float) -> PartedLine:
    rise, lean = line.rise / size, slant * line.rise
    lefts, rights, outside = line.spans.start - lean, line.spans.stop - 1 - lean, np.where(abs(rise) < BODY, 0, np.inf)
    least, most = np.full((3, len(line.areas)), np.inf), np.full((3, len(line.areas)), -np.inf)
    for row, values in zip(least, (rise, lefts, lefts + outside), strict=True):
        np.minimum.at(row, line.marks, values)
    for row, values in zip(most, (rise, rights, rights - outside), strict=True):
        np.maximum.at(row, line.marks, values)
    solid, floating = [], []
    for mark, (low, left, start, high, right, end) in enumerate(zip(*least.tolist(), *most.tolist(), strict=True)):
        width = (right - left) / size
        speck, stop = high - low < SPECK_HEIGHT and width < SPECK_WIDTH, high < STOP_TOP and width < STOP_WIDTH
        if not (start > end or low > ACCENT_FOOT or speck or stop):
            solid.append(Run([mark], start, end, low, high))
        elif low < HIGHEST and high > LOWEST:
            floating.append(Run([mark], left, right, low, high))
    runs: list[Run] = []
    for run in sorted(solid, key=lambda each: each.start):
        if runs and run.start <= runs[-1].end:
            last = runs.pop()
            extent = max(last.end, run.end), min(last.low, run.low), max(last.high, run.high)
            run = Run(last.marks + run.marks, last.start, *extent)
        runs.append(run)
    return PartedLine(line, slant, runs, floating)
