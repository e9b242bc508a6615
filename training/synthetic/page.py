"""Arranging synthetic words in lines, and drawing them in ink."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from .hand import SyntheticHand, synthetic_hand, word_paths
from .text import endless_words

_FINER = 3  # strokes are drawn this much larger, and then averaged down


@dataclass(frozen=True, eq=False)
class SyntheticPage:
    """A page of synthetic handwriting, with the box, text and line number of each word."""

    pixels: np.ndarray
    """The page as uint8 grey pixels, with dark ink on white."""
    boxes: tuple[tuple[int, int, int, int], ...]
    """The x, y, width and height of each word with its punctuation, in reading order."""
    words: tuple[str, ...]
    line_numbers: tuple[int, ...]


def write_page(
    writer: int,
    text_seed: int,
    *,
    lines: int = 8,
    words: int | None = None,
    text: str | None = None,
    width: int = 2200,
    x_height: float = 35,
    pen: float = 5,
    line_height: int | None = None,
) -> SyntheticPage:
    """Write a page in the hand of a numbered synthetic writer. The same arguments always give the same page.

    `words` limits the number of words. `text` replaces the generated sentences, and takes as many lines as it needs.
    `line_height` makes the writer follow ruled lines at that spacing. Lengths are in pixels.
    """
    hand = synthetic_hand(writer)
    rng = np.random.default_rng([writer, text_seed, 3])
    margin = 3 * x_height
    source = endless_words(text_seed) if text is None else text.replace("\n", " \n ").split(" ")
    spelled = islice(filter(None, source), words)
    written = list(islice(_lines(hand, spelled, (width - 2 * margin) / x_height, rng), None if text else lines))

    pitch = line_height or hand.line_gap * x_height
    first = 2 * pitch - 0.15 * x_height if line_height else margin + 2 * x_height
    freedom = 0.3 if line_height else 1.0
    ink = np.zeros((round(first + pitch * max(len(written) - 1, 0) + margin + 1.5 * x_height), width), np.uint8)
    boxes, spellings, numbers = [], [], []
    for number, line in enumerate(written):
        start = np.array([margin, first + number * pitch + rng.normal(0, 0.1 * freedom) * x_height])
        slope, wave, phase = rng.normal(0, 0.005 * freedom), rng.uniform(0.1, 0.3), rng.uniform(0, 7)
        for word, paths in line:
            for path in paths:
                path[:, 1] += slope * path[:, 0] + 0.12 * freedom * np.sin(wave * path[:, 0] + phase)
            placed = [start + path * (x_height, -x_height) for path in paths]
            boxes.append(ink_word(ink, placed, pen * hand.pen, hand.shading, rng))
            spellings.append(word)
            numbers.append(number)
    return SyntheticPage(255 - ink, tuple(boxes), tuple(spellings), tuple(numbers))


def _lines(
    hand: SyntheticHand, words: Iterable[str], length: float, rng: np.random.Generator
) -> Iterator[list[tuple[str, list[np.ndarray]]]]:
    line: list[tuple[str, list[np.ndarray]]] = []
    x = 0.0
    for word in words:
        if word == "\n":
            yield line
            line, x = [], 0.0
            continue
        paths = word_paths(hand, word, rng)
        points = np.concatenate(paths)
        upright = points[:, 0] - 0.5 * hand.slant * points[:, 1]
        left, extent = upright.min(), np.ptp(upright)
        if extent > length:
            raise ValueError(f"The word {word!r} is longer than a line of the generated page.")
        if x + extent > length:
            yield line
            line, x = [], rng.uniform(0, min(0.5, length - extent))
        line.append((word, [path + np.array([x - left, 0]) for path in paths]))
        x += extent + hand.word_gap * rng.uniform(0.85, 1.25)
    if line:
        yield line


def ink_word(
    ink: np.ndarray, paths: list[np.ndarray], pen: float, shading: float, rng: np.random.Generator
) -> tuple[int, int, int, int]:
    """Draw paths onto the uint8 image `ink` with a pen of width `pen`, and return their box. Lengths are in pixels."""
    points = np.concatenate(paths)
    left, top = np.maximum(np.floor(points.min(axis=0) - 2 * pen), 0).astype(int)
    right, bottom = np.ceil(points.max(axis=0) + 2 * pen).astype(int)
    patch = ink[top:bottom, left:right]
    canvas = np.zeros((patch.shape[0] * _FINER, patch.shape[1] * _FINER), np.uint8)
    for path in paths:
        steps = np.diff(path, axis=0)
        lengths = np.linalg.norm(steps, axis=1) + 1e-9
        travelled = np.cumsum(lengths) / pen
        pressure = 1 + shading * steps[:, 1] / lengths + 0.1 * np.sin(travelled / 3 + rng.uniform(0, 7))
        if travelled[-1] > 4:  # the pen leaves the paper gradually, except from a dot
            pressure *= np.minimum(1, 0.6 + (travelled[-1] - travelled) / 6)
        fine = np.round((path - (left, top)) * _FINER).astype(int).tolist()
        for start, end, force in zip(fine, fine[1:], pressure.tolist(), strict=False):
            cv2.line(canvas, start, end, min(245, 130 + 90 * force), max(1, round(pen * _FINER * force) - 2))
    drawn = cv2.GaussianBlur(cv2.resize(canvas, patch.shape[::-1], interpolation=cv2.INTER_AREA), (3, 3), 0.6)
    grainy = np.clip(drawn * rng.normal(1, 0.05, drawn.shape), 0, 255).astype(np.uint8)
    np.maximum(patch, grainy, out=patch)
    x, y, width, height = cv2.boundingRect((grainy > 90).astype(np.uint8))
    return int(left + x), int(top + y), width, height
