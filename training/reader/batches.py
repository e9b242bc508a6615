"""Batches for the text recogniser. Augmented lines are laid end to end, so that each batch is a single image."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from examiner_app.engine.line_image import LINE_GAP, LINE_HEIGHT
from examiner_app.engine.recognizer import FRAME_WIDTH

from .cut_letters import LetterBank
from .lines import TrainingLine

BATCH_WIDTH = 20_480
"""The width of a batch in pixels, which holds about 250 words."""
CAPITALS_SHARE, RANDOM_TEXT_SHARE = 0.07, 0.07
"""The shares of lines that are composed from cut-out letters: in capitals, and as random strings."""


@dataclass(frozen=True, eq=False)
class LineBatch:
    """A uint8 image of lines laid end to end, with each line's range of output frames and its text."""

    image: np.ndarray
    frames: list[tuple[int, int]]
    texts: list[str]


def sampling_probabilities(lines: Sequence[TrainingLine], misread: Sequence[float] | None = None) -> np.ndarray:
    """Return the probability with which each line is drawn.

    A prolific writer's lines are drawn less often. With `misread`, which is each line's error rate, the lines of a
    writer who is hard to read are drawn more often.
    """
    _, writers, counts = np.unique([line.writer for line in lines], return_inverse=True, return_counts=True)
    hardness = np.bincount(writers, np.ones(len(lines)) if misread is None else np.array(misread)) / counts + 1e-6
    shares = (counts**-0.5 * np.sqrt(np.clip(hardness / hardness.mean(), 0.3, 4)))[writers]
    return np.asarray(shares / shares.sum())


def line_batches(
    lines: Sequence[TrainingLine], shares: np.ndarray, cut: LetterBank, rng: np.random.Generator
) -> Iterator[LineBatch]:
    """Yield endless batches of augmented text lines, which are sampled with the probabilities in `shares`.

    Some lines are rebuilt in capitals or as random text from `cut`, a stock of images of single letters.
    """
    image, frames, texts, left = np.zeros((LINE_HEIGHT, BATCH_WIDTH), np.uint8), list[tuple[int, int]](), list[str](), 0
    while True:
        for index in rng.choice(len(lines), 1000, p=shares):
            kind, line = rng.random(), lines[index]
            if kind < CAPITALS_SHARE + RANDOM_TEXT_SHARE:
                line = cut.in_capitals(line, rng) if kind < CAPITALS_SHARE else cut.at_random(line, rng)
            picture = _random_affine(line.image, rng)
            if left + picture.shape[1] > BATCH_WIDTH:
                if texts:
                    yield LineBatch(_degrade(image, rng), frames, texts)
                image, frames, texts, left = np.zeros_like(image), [], [], 0
            if (right := left + picture.shape[1]) <= BATCH_WIDTH:
                image[:, left:right] = picture
                frames.append((left // FRAME_WIDTH, right // FRAME_WIDTH))
                texts.append(line.text)
                left = right


def _random_affine(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    size, stretch, shear, lift = np.clip(rng.normal(size=4), -2.2, 2.2) * (0.1, 0.14, 0.19, 1.2)
    down, across = np.exp(size), np.exp(size + stretch)
    matrix = np.array(
        [[across, shear, LINE_GAP / 2 - shear * LINE_HEIGHT / 2], [0, down, LINE_HEIGHT / 2 * (1 - down) + lift]]
    )
    return cv2.warpAffine(image, matrix, (round(image.shape[1] * across) + LINE_GAP, LINE_HEIGHT))


def _degrade(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Bend, thicken, thin, break and speckle the writing, by amounts that vary from place to place."""

    def field(down: int, across: int) -> np.ndarray:
        cells = rng.standard_normal((LINE_HEIGHT // down + 1, BATCH_WIDTH // across), np.float32)
        return cv2.resize(cells, (BATCH_WIDTH, LINE_HEIGHT), interpolation=cv2.INTER_LINEAR)

    y, x = np.indices(image.shape, np.float32)
    x += 0.8 * field(10, 10) + 1.5 * field(30, 28)
    y += 0.7 * field(10, 10) + 1.1 * field(30, 40)
    ink = cv2.remap(image, x, y, cv2.INTER_LINEAR).astype(np.float32)
    soft = cv2.GaussianBlur(ink, (0, 0), 0.9)
    ink = ink + np.clip(0.45 * field(80, 300) - 0.1, 0, 1) * (1.5 * soft - ink)
    ink = 1.2 * ink + (soft > 20) * (22 * field(80, 200) + 35 * field(3, 3) * np.clip(field(80, 400), 0, 2) - 20)
    worn = np.clip(ink, 0, 255).astype(np.uint8)
    for _ in range(BATCH_WIDTH // 110):
        start = rng.integers((BATCH_WIDTH, LINE_HEIGHT))
        end = start + rng.normal(0, ((1, 1), (3, 3), (14, 1), (2, 10))[rng.integers(4)]).astype(int)
        drawn = rng.random() < 0.35
        cv2.line(worn, start.tolist(), end.tolist(), 255 * drawn, 1 if drawn else int(rng.integers(1, 5)), cv2.LINE_AA)
    return worn
