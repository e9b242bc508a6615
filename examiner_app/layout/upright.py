"""Turning the loose ink upright, and parting its handwriting from print and clutter."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from .direction import ink_points, line_angle
from .geometry import framed, resize, turning, warp
from .ink import pen_width
from .lines import find_lines
from .model import Reason
from .size import page_body_height, rough_size, writing_size
from .sorter import Kind, Sorted, sort_words
from .words import Blot, find_words

LARGEST_BODY = 64
"""Larger writing is reduced first: it gains nothing from its pixels, and blurring them is slow."""
SMALLEST_BODY = 5
MOST_WORDS = 6000
"""A page with more marks than this is a picture or a pattern."""


@dataclass(frozen=True, eq=False)
class Upright:
    mask: np.ndarray
    from_loose: np.ndarray
    turn: float
    body: float
    """The body height, in this mask's pixels."""
    words: list[Blot]
    sorted: Sorted | None
    rejected: tuple[tuple[Blot, Reason], ...] = ()

    def support(self, kind: Kind) -> float:
        """The length of writing, in tiles, that looks like this kind."""
        if self.sorted is None:
            return 0.0
        return float(self.sorted.lengths @ _chances(self.sorted.evidence)[:, kind])


def read_upright(mask: np.ndarray, turn: float | None) -> Upright:
    """The handwritten words of the page, turned by `turn` degrees or else by whatever sets them upright."""
    page = _best_turn(mask) if turn is None else _turned(mask, turn)
    page = _without_strays(page)
    if sum(len(blot.x) for blot, _ in page.rejected) > 0.03 * cv2.countNonZero(page.mask):
        # Print had a say in the size and the spacing, so what is left is read again by itself.
        rest = page.mask.copy()
        for blot, _ in page.rejected:
            rest[blot.y, blot.x] = 0
        if page.words:
            only = np.zeros_like(rest)
            for blot in page.words:
                only[blot.y, blot.x] = 1
            body, words, sorted_ = _read(rest, max(_body(only), 0.6 * page.body))
            page = _without_strays(replace(page, body=body, words=words, sorted=sorted_))
    return page


def _best_turn(mask: np.ndarray) -> Upright:
    first = _turned(mask, _line_direction(mask))
    tries = [first]
    level = first.support(Kind.UPRIGHT) + first.support(Kind.UPSIDE_DOWN)
    if first.support(Kind.SIDEWAYS) > 0.3 * level + 0.05 * first.support(Kind.PRINT):
        tries.append(_turned(mask, first.turn + 90))
    best = max(tries, key=lambda page: _usual(page.turn) * _legible(page))
    if _usual(best.turn + 180) * best.support(Kind.UPSIDE_DOWN) > 0.5 * _usual(best.turn) * best.support(Kind.UPRIGHT):
        flipped = _turned(mask, best.turn + 180)
        kept = best.support(Kind.UPRIGHT) + flipped.support(Kind.UPSIDE_DOWN)
        turned = best.support(Kind.UPSIDE_DOWN) + flipped.support(Kind.UPRIGHT)
        if _usual(flipped.turn) * turned > _usual(best.turn) * (kept + 0.1):
            return flipped
    return best


def _usual(turn: float) -> float:
    """Most pages arrive the right way up, which decides when a word or two leave doubt."""
    return 2.0 if abs((turn + 180) % 360 - 180) <= 45 else 1.0


def _legible(page: Upright) -> float:
    if page.sorted is None:
        return 0.0
    return sum(page.support(kind) for kind in (Kind.UPRIGHT, Kind.UPSIDE_DOWN, Kind.PRINT)) / page.sorted.lengths.sum()


def _line_direction(mask: np.ndarray) -> float:
    points = ink_points(mask)
    size = rough_size(mask)
    if len(points) < 20 or size == 0:
        return 0.0
    variances, axes = np.linalg.eigh(np.cov(points.T))
    if np.sqrt(variances[1]) > 3 * size:
        angle = line_angle(points, size)
        return angle if abs(angle) > 0.3 else 0.0
    # A word or two: tall letters tilt the long axis by several degrees, so only a clear tilt is believed.
    angle = float(np.degrees(np.arctan2(axes[1, 1], axes[0, 1])) + 90) % 180 - 90
    elongation = np.sqrt(variances[1] / max(variances[0], 1e-6))
    if elongation < 2 or abs(angle) < 4 + 40 / elongation:
        return 0.0
    return 90.0 if abs(angle) > 86 - 40 / elongation else angle


def _turned(mask: np.ndarray, turn: float) -> Upright:
    matrix = np.eye(3)
    if turn % 360 and mask.any():
        contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        matrix, shape = framed(turning(turn), np.concatenate(contours), 4)
        mask = (warp(mask * np.uint8(255), matrix, shape) > 120).view(np.uint8)
    body = _body(mask)
    if body > LARGEST_BODY:
        factor = 0.75 * LARGEST_BODY / body
        small, step = resize(mask * np.uint8(255), factor, factor)
        mask = (small > 255 * min(0.48, 0.3 * pen_width(mask) * factor)).view(np.uint8)
        matrix, body = step @ matrix, body * factor
    return Upright(mask, matrix, turn, *_read(mask, body))


def _body(mask: np.ndarray) -> float:
    rough = rough_size(mask)
    return page_body_height(mask, rough) if rough else 0.0


def _read(mask: np.ndarray, body: float) -> tuple[float, list[Blot], Sorted | None]:
    words = find_words(find_lines(mask, body), body) if body >= SMALLEST_BODY else []
    if not 0 < len(words) <= MOST_WORDS:
        return body, [], None
    return body, words, sort_blots(words, body)


def sort_blots(words: list[Blot], body: float) -> Sorted:
    images = [word.image()[0] for word in words]
    return sort_words(images, float(np.clip(writing_size(images, body), 0.45 * body, 1.6 * body)))


def _chances(evidence: np.ndarray) -> np.ndarray:
    chances = np.exp(evidence - evidence.max(1, keepdims=True))
    return np.asarray(chances / chances.sum(1, keepdims=True))


def _without_strays(page: Upright) -> Upright:
    """Judge each word by its own looks and its neighbours': a short word alone says little."""
    if page.sorted is None:
        return page
    evidence, lengths = page.sorted.evidence, page.sorted.lengths
    hand = np.logaddexp(evidence[:, Kind.UPRIGHT], evidence[:, Kind.UPSIDE_DOWN])
    own = np.stack([hand, evidence[:, Kind.PRINT], np.logaddexp(*evidence[:, [Kind.NOT_WRITING, Kind.SIDEWAYS]].T)], 1)
    own = own * np.clip(2 * lengths, 0.3, 2.5)[:, None]
    shares = (lengths @ _chances(own) + 0.05) / lengths.sum()
    own += 0.5 * np.log(shares + 0.02)
    verdicts = _smoothed(own, page.words, page.body)
    kept = verdicts == 0
    rejected = tuple(
        (blot, Reason.PRINT if verdict == 1 else Reason.NOT_WRITING)
        for blot, verdict in zip(page.words, verdicts, strict=True)
        if verdict
    )
    words = [blot for blot, keep in zip(page.words, kept, strict=True) if keep]
    sorted_ = Sorted(evidence[kept], lengths[kept], page.sorted.sizes[kept]) if words else None
    return replace(page, words=words, sorted=sorted_, rejected=page.rejected + rejected)


def _smoothed(scores: np.ndarray, words: list[Blot], body: float) -> np.ndarray:
    """The best verdict for each word when a change of verdict between close neighbours has a cost."""
    total, choices = scores[0], []
    for score, before, word in zip(scores[1:], words, words[1:], strict=False):
        close = word.line == before.line and word.x.min() - before.x.max() < 4 * body
        paths = total[:, None] - (3.0 if close else 0.0) * (1 - np.eye(3))
        choices.append(paths.argmax(0))
        total = paths.max(0) + score
    verdicts = [int(total.argmax())]
    for choice in reversed(choices):
        verdicts.append(int(choice[verdicts[-1]]))
    return np.array(verdicts[::-1])
