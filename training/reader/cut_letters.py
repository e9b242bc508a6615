"""Composing lines from cut-out letters, to supply what collections lack: capitals, and strings that are not words."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from examiner_app.engine.line_image import LINE_HEIGHT
from examiner_app.engine.recognizer import FRAME_WIDTH, capital_fraction, ctc_best_path, greedy_decode

from .lines import TrainingLine

CAPITALS_THRESHOLD = 0.4
"""A page counts as written in capitals if a half-trained recogniser reads more than this share as capitals."""
MIN_LETTER_PROBABILITY = 0.8
"""A letter is cut out only if the recogniser gives it a higher probability than this."""
WIDEST_LETTER, MIN_CUT_EXAMPLES = 34, 10
"""The greatest width of a cut-out letter in pixels, and how many examples a letter needs for random strings."""
INK_THRESHOLD = 90


@dataclass(frozen=True)
class LetterBank:
    """Images of letters and digits that stood apart from their neighbours, each with the full height of its line."""

    cut: dict[str, list[np.ndarray]] = field(default_factory=dict)

    def in_capitals(self, line: TrainingLine, rng: np.random.Generator) -> TrainingLine:
        """Compose the line's text in capitals. If too few of the capitals are available, return the line unchanged."""
        text = " ".join("".join(each for each in line.text.upper() if each in self.cut or each == " ").split())
        if 2 * len(text) < len(line.text) or not text:
            return line
        height, narrow, spacing, parts = rng.uniform(13, 23), rng.uniform(0.8, 1.25), rng.uniform(-1, 3.5), []
        for previous, letter in zip(" " + text, text, strict=False):
            if letter != " ":
                ink = self._any(letter, rng)
                ink = ink[slice(*np.flatnonzero(ink.max(1) > INK_THRESHOLD)[[0, -1]] + (0, 1))]
                tall = round(height * rng.uniform(0.9, 1.1) * (1.25 if previous == " " and rng.random() < 0.15 else 1))
                ink = cv2.resize(ink, (max(3, round(narrow * ink.shape[1] * tall / len(ink))), tall), None, 0, 0, 3)
                ink = np.maximum(ink, cv2.dilate(ink, np.ones((2, 2), np.uint8)) // 2)  # reducing thinned its strokes
                parts.append((ink, round(spacing + rng.uniform(-1, 1) + (previous == " ") * rng.uniform(7, 20))))
        image, left = np.zeros((LINE_HEIGHT, sum(ink.shape[1] + max(gap, 0) for ink, gap in parts)), np.uint8), 0
        for ink, gap in parts:
            top, left = max(0, round((LINE_HEIGHT + height) / 2 + rng.normal(0, 0.7)) - len(ink)), max(0, left + gap)
            image[top : top + len(ink), left : left + ink.shape[1]] |= ink
            left += ink.shape[1]
        return replace(line, image=image, text=text)

    def at_random(self, line: TrainingLine, rng: np.random.Generator) -> TrainingLine:
        """Return a copy of a training line whose image and text are random strings, assembled from cut-out letters.

        The strings are not words, so the text recognizer must learn to read them by shape alone.
        """
        if not (letters := [letter for letter, own in self.cut.items() if len(own) >= MIN_CUT_EXAMPLES]):
            return line
        probabilities = np.array([3.0 if letter.islower() else 1.0 for letter in letters])
        words = [
            "".join(rng.choice(letters, length, p=probabilities / probabilities.sum()))
            for length in rng.geometric(0.4, 10)
        ]
        text, parts = " ".join(words), list[np.ndarray]()
        for letter in text:
            gap = np.zeros((LINE_HEIGHT, rng.integers(10, 20) if letter == " " else rng.integers(4)), np.uint8)
            parts += [gap] if letter == " " else [self._any(letter, rng), gap]
        return replace(line, image=np.hstack(parts), text=text)

    def _any(self, letter: str, rng: np.random.Generator) -> np.ndarray:
        return self.cut[letter][rng.integers(len(self.cut[letter]))]


def correct_case(
    lines: Sequence[TrainingLine], probabilities: Sequence[np.ndarray], alphabet: str
) -> list[TrainingLine]:
    """Convert to capitals the transcripts of the pages that the recogniser finds to be written in capitals.

    Where writers copied a printed text, the transcript often keeps the lower case of the print.
    """
    read: dict[str, str] = defaultdict(str)
    for line, own in zip(lines, probabilities, strict=True):
        read[line.page] += greedy_decode(own, alphabet)
    capitals = {page for page, text in read.items() if capital_fraction(text) > CAPITALS_THRESHOLD}
    return [replace(line, text=line.text.upper()) if line.page in capitals else line for line in lines]


def collect_letters(lines: Sequence[TrainingLine], probabilities: Sequence[np.ndarray], alphabet: str) -> LetterBank:
    """Cut out the isolated letters that were read with confidence. Each line's probabilities are (frames, classes)."""
    cut = defaultdict(list)
    for line, own in zip(lines, probabilities, strict=True):
        outputs, starts, ends = ctc_best_path(own)
        inked = np.flatnonzero(np.diff(line.image.max(0) > INK_THRESHOLD, prepend=False, append=False)).reshape(-1, 2)
        centres, letters = (starts + ends) * FRAME_WIDTH / 2, [alphabet[output - 1] for output in outputs]
        written = np.array([letter != " " for letter in letters], bool)
        for left, right in inked:
            inside = np.flatnonzero(
                written & (centres >= left - FRAME_WIDTH / 2) & (centres <= right + FRAME_WIDTH / 2)
            )
            if len(inside) != 1 or right - left > WIDEST_LETTER:
                continue
            letter, sure = (
                letters[inside[0]],
                own[starts[inside[0]] : ends[inside[0]], outputs[inside[0]]].max() > MIN_LETTER_PROBABILITY,
            )
            apart = np.abs(centres[written] - centres[inside[0]]) < 2 * FRAME_WIDTH
            if sure and apart.sum() == 1 and letter in line.text and letter.isalnum():
                height = cv2.boundingRect((line.image[:, left:right] > INK_THRESHOLD).view(np.uint8))[3]
                if height > LINE_HEIGHT / (6 if letter.islower() else 4) and (
                    right - left > 0.35 * height or letter in "I1Jilj"
                ):
                    cut[letter].append(line.image[:, left:right])
    return LetterBank(dict(cut))
