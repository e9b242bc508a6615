"""Geometrically drawn writing, whose slant, heights and spacing are known exactly."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from examiner_app.layout.analysis import analyse_layout
from examiner_app.layout.elements import Box, PageEdits, PageLayout
from examiner_app.layout.geometry import bounding_box
from examiner_app.scans.page import Page

_FINER = 4
_TURN = np.linspace(0, math.pi, 12)


@dataclass(frozen=True)
class Copybook:
    """The measurements of a synthetic handwriting style whose letters are regular geometric shapes.

    Lengths are in pixels between stroke centres, but the word gap is measured between the edges of the ink.
    """

    slant: float = 15
    """The slant, in degrees to the right."""
    height: float = 34
    ascenders: float = 2.0
    descenders: float = 1.0
    stroke_spacing: float = 0.7
    """The ascenders, descenders and stroke spacing are in letter heights."""
    word_gap: float = 60
    line_gap: float = 170
    pen: float = 4

    @classmethod
    def at_random(cls, seed: int) -> "Copybook":
        """Draw measurements from the range of adults' handwriting, scanned at 300 dpi."""
        low, high = (-20, 22, 1.7, 0.7, 0.55, 1.6, 4.4, 3), (40, 48, 2.6, 1.4, 0.9, 2.6, 5.5, 5.5)
        slant, height, up, down, spacing, gap, pitch, pen = np.random.default_rng(seed).uniform(low, high).tolist()
        return cls(slant, height, up, down, spacing, gap * height, pitch * height, pen)

    def _letter(self, letter: str) -> list[np.ndarray]:
        """Return a letter's two stems and the curve that joins them, in letter heights and with y upwards."""
        half = self.stroke_spacing / 2
        arch = np.column_stack([half - half * np.cos(_TURN), 0.3 * np.sin(_TURN)])
        top, foot = self.ascenders if letter == "h" else 1.0, -self.descenders if letter == "y" else 0.0
        if letter in "nh":
            return [np.array([(0, top), (0, 0)]), np.vstack([arch + np.array([0, 0.7]), (2 * half, 0)])]
        return [np.vstack([(0, 1), arch * (1, -1) + (0, 0.3)]), np.array([(2 * half, 1), (2 * half, foot)])]

    def laid_out(self, seed: int = 0, lines: int = 5, width: int = 1700) -> PageLayout:
        """Draw a page in this style and return its layout analysis.

        The true word boxes are supplied, because such regular letters would otherwise be classified as print.
        """
        pixels, boxes = self._page(seed, lines, width)
        return analyse_layout(Page(pixels, width, len(pixels)), PageEdits(words=tuple(boxes)))

    def _page(self, seed: int, lines: int, width: int) -> tuple[np.ndarray, list[Box]]:
        """Return the grey pixels of a page of words made of n, u, h and y, and the words' boxes."""
        rng, margin, shear = np.random.default_rng(seed), 4 * self.height, math.tan(math.radians(self.slant))
        ink = np.zeros((round((2 * margin + (lines - 1) * self.line_gap) * _FINER), width * _FINER), np.uint8)
        pitch, boxes = self.stroke_spacing * self.height, []
        for line in range(lines):
            x = margin
            while True:
                word = rng.choice(list("nnuuhy"), rng.integers(3, 7))
                if x + 2 * pitch * len(word) > width - margin:
                    break
                drawn = []
                for place, letter in enumerate(word):
                    for path in self._letter(letter):
                        points = path * self.height @ [(1, 0), (shear, -1)] + (
                            x + 2 * pitch * place,
                            margin + line * self.line_gap,
                        )
                        drawn += [points - self.pen, points + self.pen]
                        cv2.polylines(
                            ink, [np.round(points * _FINER).astype(np.int32)], False, 220, round(self.pen * _FINER) - 1
                        )
                boxes.append(bounding_box(np.concatenate(drawn), width, len(ink) // _FINER))
                x += (2 * len(word) - 1) * pitch + self.pen + self.word_gap
        return 255 - cv2.resize(ink, None, fx=1 / _FINER, fy=1 / _FINER, interpolation=cv2.INTER_AREA), boxes
