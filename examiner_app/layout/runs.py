"""A line's marks, sorted into runs that may be words or parts of words, and the dots and stops among them."""

from dataclasses import dataclass

import numpy as np

from .lines import LinePixels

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


@dataclass(frozen=True, eq=False)
class Run:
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
    line: LinePixels
    slant: float
    runs: list[Run]
    floating: list[Run]
    """Dots, accents, bars and punctuation."""


def parted(lines: list[LinePixels], size: float) -> list[PartedLine]:
    slant = _slant(lines)
    return [part for line in lines if (part := _parted(line, slant, size)).runs]


def numbered(line: LinePixels, groups: list[list[int]]) -> np.ndarray:
    """For each mark's number, the group that holds it, or -1."""
    group_of = np.full(int(line.edges.marks[-1]) + 1, -1, np.int16)
    group_of[np.concatenate(groups)] = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    return group_of


def _slant(lines: list[LinePixels]) -> float:
    """The shear that stacks the strokes most sharply. It serves to measure gaps; the words keep their slant."""
    fullest = sorted(lines, key=lambda line: -len(line.x))[:SLANT_LINES]
    scores = np.zeros(len(SHEARS))
    for line in fullest:
        columns = line.x[::SLANT_STEP] - np.outer(SHEARS, line.rise[::SLANT_STEP])
        bins = ((columns - columns.min(1, keepdims=True)) / 2).astype(int)
        scores += [np.square(np.bincount(row)).sum() for row in bins]
    return float(SHEARS[scores.argmax()])


def _parted(line: LinePixels, slant: float, size: float) -> PartedLine:
    edges = line.edges
    firsts = np.flatnonzero(np.diff(edges.marks, prepend=-1))
    along, rise = edges.x - slant * edges.rise, edges.rise / size
    in_body = np.abs(rise) < BODY
    least = np.minimum.reduceat([rise, along, np.where(in_body, along, np.inf)], firsts, axis=1).tolist()
    most = np.maximum.reduceat([rise, along, np.where(in_body, along, -np.inf)], firsts, axis=1).tolist()
    solid, floating = [], []
    for mark, low, left, start, high, right, end in zip(edges.marks[firsts].tolist(), *least, *most, strict=True):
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
