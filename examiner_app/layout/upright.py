"""Turning the loose ink upright, and parting its handwriting from print and clutter."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from .geometry import scaled_mask, turned_mask
from .ink import pen_width
from .lines import LineInk, find_lines
from .measured import Measured
from .model import Reason
from .non_handwriting import chances, doubts, is_convincing, reasons_to_leave_out
from .size import page_body_height, writing_size
from .spans import Spans
from .word_classifier import Kind, WordClasses, classify_words
from .words import BODY_IN_SIZES, WordInk, find_words, find_words_from_the_right, paint

LARGEST_BODY = 64
"""Larger writing is reduced first: it gains nothing from its pixels, and blurring them is slow."""
SMALLEST_BODY = 5
REDUCED_BODY = 48
FEW_TILES, SHORT = 3, 8
"""In tiles: a word or two, and less than a line."""
GOOD_GUESS, HARDLY_ANY = (0.85, 1.75), 0.02
"""One reading is enough if its body height was so many sizes, and it left out no more than this share of the ink."""
SIZE_IN_BODIES = 0.45, 1.6
LEVEL, TILTED = 0.3, 2.0
"""In degrees. A page is not turned by less than the first."""
FLAT, FLATTER = 2.0, 1.5
"""A few words are turned only into a row so many times as long as it is high, and so much flatter than it was."""
MAYBE_SIDEWAYS, MAYBE_SIDEWAYS_PRINT, MAYBE_UPSIDE_DOWN = 0.3, 0.05, 0.5
"""The support, against that for level writing, for print and for upright writing, from which another turn is tried."""
USUAL_WAY, TO_TURN_OVER = 2.0, 0.6
"""Most pages arrive the right way up, which multiplies their support. Turning one over takes so many tiles more."""
MOST_WORDS = 6000
"""A page with more marks than this is a picture or a pattern."""


@dataclass(frozen=True, eq=False)
class Upright:
    """The page's ink with its lines level, and its handwritten words."""

    mask: np.ndarray
    from_loose: np.ndarray
    turn: float
    size: float
    """Of the writing, in this mask's pixels."""
    lines: list[LineInk]
    words: list[WordInk]
    rejected: list[tuple[WordInk, Reason]]

    @cached_property
    def pen(self) -> float:
        return pen_width(self.mask)

    def read_from_the_right(self) -> "Upright":
        kept = self.mask.copy()
        paint(kept, (word for word, _ in self.rejected), 0)
        lines = [part for line in self.lines if (part := line.within(kept)).spans]
        return replace(self, words=find_words_from_the_right(lines, self.size))


@dataclass(frozen=True, eq=False)
class _Attempt:
    """The page read at one turn and one guess at its body height."""

    mask: np.ndarray
    from_loose: np.ndarray
    turn: float
    body: float
    lines: list[LineInk]
    words: list[WordInk]
    classes: WordClasses

    def support(self, kind: Kind) -> float:
        """The length of writing, in tiles, that looks like this kind."""
        return float(self.classes.lengths @ chances(self.classes.evidence)[:, kind])


def read_upright(ink: Measured, turn: float | None, *, by_shape: bool = True) -> Upright:
    """The page turned by `turn` degrees, or else by whatever sets it upright."""
    page = _best_turn(ink) if turn is None else _turned(ink, turn)
    rest, rejected = page.mask.copy(), list[tuple[WordInk, Reason]]()
    for last in (False, True):
        reasons = reasons_to_leave_out(page.words, page.classes, page.body, page.mask)
        left_out = [(word, reason) for word, reason in zip(page.words, reasons, strict=True) if reason]
        rejected += left_out
        paint(rest, (word for word, _ in left_out), 0)
        kept = [index for index, reason in enumerate(reasons) if not reason]
        if not kept:
            return Upright(page.mask, page.from_loose, page.turn, 0.0, [], [], rejected)
        size = page.classes.size(kept)
        hardly_any = sum(word.area for word, _ in rejected) < HARDLY_ANY * cv2.countNonZero(rest)
        if last or (GOOD_GUESS[0] < page.body / size < GOOD_GUESS[1] and hardly_any):
            break
        # The first guess at the size was off, or print had a say in it, so what is left is read again.
        page = _Attempt(page.mask, page.from_loose, page.turn, *_read(Spans.of(rest), rest.shape, BODY_IN_SIZES * size))
    if page.classes.lengths[kept].sum() < SHORT:
        # The first guess is poor for a few words, and the classifier leans toward its guess.
        size = classify_words([page.words[index].image for index in kept] * (3 if len(kept) < 3 else 1), size).size()
    lines = [line.within(rest) for line in page.lines]
    lines = [line for line in lines if line.spans]
    words = find_words(lines, size, by_shape=by_shape)
    if words and not is_convincing(page.classes, kept):
        looks = classify_words([word.image for word in words], size)
        if not is_convincing(looks):
            printed = sum(word.area for word, reason in rejected if reason is Reason.PRINT)
            clutter = cv2.countNonZero(page.mask) - printed - sum(word.area for word in words)
            verdicts = list(zip(words, doubts(words, looks, printed, clutter), strict=True))
            words = [word for word, reason in verdicts if not reason]
            rejected += [(word, reason) for word, reason in verdicts if reason]
    return Upright(page.mask, page.from_loose, page.turn, size, lines, words, rejected)


def _best_turn(ink: Measured) -> _Attempt:
    first = _turned(ink, ink.angle if abs(ink.angle) > LEVEL else 0.0)
    if abs(first.turn) > TILTED and first.classes.lengths.sum() < FEW_TILES:
        # Tall letters tilt a word or two.
        unturned = _turned(ink, 0.0)
        if _flatness(first) < max(FLAT, FLATTER * _flatness(unturned)):
            first = unturned
    tries = [first]
    level = first.support(Kind.UPRIGHT) + first.support(Kind.UPSIDE_DOWN)
    if first.support(Kind.SIDEWAYS) > MAYBE_SIDEWAYS * level + MAYBE_SIDEWAYS_PRINT * first.support(Kind.PRINT):
        tries.append(_turned(ink, first.turn + 90))
    best = max(tries, key=lambda page: _usual(page.turn) * _legible(page))
    upright = _usual(best.turn) * best.support(Kind.UPRIGHT)
    if _usual(best.turn + 180) * best.support(Kind.UPSIDE_DOWN) > MAYBE_UPSIDE_DOWN * upright:
        flipped = _turned(ink, best.turn + 180)
        kept = best.support(Kind.UPRIGHT) + flipped.support(Kind.UPSIDE_DOWN)
        turned = best.support(Kind.UPSIDE_DOWN) + flipped.support(Kind.UPRIGHT)
        if _usual(flipped.turn) * turned > _usual(best.turn) * (kept + TO_TURN_OVER):
            return flipped
    return best


def _flatness(page: _Attempt) -> float:
    _, _, width, height = cv2.boundingRect(page.mask)
    return width / max(height, 1)


def _usual(turn: float) -> float:
    return USUAL_WAY if abs((turn + 180) % 360 - 180) <= 45 else 1.0


def _legible(page: _Attempt) -> float:
    return sum(page.support(kind) for kind in (Kind.UPRIGHT, Kind.UPSIDE_DOWN, Kind.PRINT)) / (
        page.classes.lengths.sum() + 1e-9
    )


def _turned(ink: Measured, turn: float) -> _Attempt:
    mask, spans, matrix = ink.mask, ink.spans, np.eye(3)
    if turn % 360 and spans:
        mask, matrix = turned_mask(mask, turn, 4)
        spans = Spans.of(mask)
    body = page_body_height(spans, ink.rough) if spans and ink.rough else 0.0
    if body > LARGEST_BODY:
        factor = REDUCED_BODY / body
        mask, step = scaled_mask(mask, factor, pen_width(mask))
        spans, matrix, body = Spans.of(mask), step @ matrix, body * factor
    return _Attempt(mask, matrix, turn, *_read(spans, mask.shape, body))


def _read(ink: Spans, shape: tuple[int, ...], body: float) -> tuple[float, list[LineInk], list[WordInk], WordClasses]:
    lines = find_lines(ink, shape, body) if body >= SMALLEST_BODY else []
    words = find_words(lines, body / BODY_IN_SIZES)
    if len(words) > MOST_WORDS:
        lines, words = [], []
    return body, lines, words, classify_pixels(words, body)


def classify_pixels(words: list[WordInk], body: float) -> WordClasses:
    images = [word.image for word in words]
    size = np.clip(writing_size(images, body), *np.multiply(SIZE_IN_BODIES, body)) if words else 1.0
    return classify_words(images, float(size))
