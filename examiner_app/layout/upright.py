"""Rotates binarized ink upright, finds its words, and separates the handwriting from print and clutter."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from .elements import ExclusionReason
from .geometry import rotate_mask, scale_mask
from .ink import pen_width
from .ink_mask import InkMask
from .lines import LineInk, find_lines
from .size import estimate_page_x_height, writing_size
from .spans import Spans
from .word_classifier import WordClass, WordPredictions, classify_words
from .word_filter import classify_exclusions, doubtful_page_exclusions, is_clearly_handwriting, softmax
from .words import X_HEIGHT_PER_SIZE, WordInk, find_words, find_words_right_to_left, ink_area, paint_words


@dataclass(frozen=True)
class UprightParameters:
    """Thresholds for choosing a page's rotation and writing size.

    Lengths of writing are in *tiles*, the fixed-width images that the networks take. The word classifier has classes
    such as upright, upside down and print. The *support* for a class is the sum over all words of the word's length
    times its probability of that class.
    """

    min_x_height: int = 5
    """No lines are searched for in writing whose x-height is less than this many pixels."""
    max_x_height: int = 64
    """Writing with a greater x-height, in pixels, is reduced. Its extra pixels add nothing and are slow to blur."""
    reduced_x_height: int = 48
    """The x-height to which such writing is reduced, in pixels."""
    max_words: int = 6000
    """A page with more word-like marks than this is a picture or a pattern."""
    few_words_length: float = 3
    """Writing that is shorter than this many tiles is only a word or two, and its angle is unreliable."""
    short_text_length: float = 8
    """Writing that is shorter than this many tiles is less than a line, and its size is estimated again."""
    good_x_height_range: tuple[float, float] = (0.85, 1.75)
    """The words are segmented again unless the first x-height lay in this range, in writing sizes."""
    max_rejected_ratio: float = 0.02
    """They are also segmented again if the rejected ink, which biased the size, reaches this share of the rest."""
    size_range: tuple[float, float] = (0.45, 1.6)
    """The first estimate of the writing size is clipped to this range, in x-heights."""
    min_rotation: float = 0.3
    """A page is not rotated by this many degrees or fewer."""
    doubtful_rotation: float = 2.0
    """A word or two are rotated by more degrees than this only if they become clearly flatter."""
    min_flatness: float = 2.0
    """The rotated words must be at least this many times as wide as they are high."""
    min_flatness_gain: float = 1.5
    """The rotation must also raise that ratio by this factor."""
    sideways_ratio: float = 0.3
    """A quarter turn is tried if the support for sideways writing exceeds this share of that for level writing."""
    sideways_print_ratio: float = 0.05
    """This share of the support for print is added to that threshold."""
    upside_down_ratio: float = 0.5
    """A half turn is tried if the support for upside-down writing exceeds this share of that for upright writing."""
    upright_prior: float = 2.0
    """Most pages arrive the right way up, so the support for that orientation is multiplied by this."""
    half_turn_margin: float = 0.6
    """A half turn needs this much extra support, in tiles, so that a word or two are left as they are."""


UPRIGHT = UprightParameters()


@dataclass(frozen=True, eq=False)
class UprightPage:
    """A page's ink with its lines level, and the words that were found in it."""

    mask: np.ndarray
    from_binarized: np.ndarray
    """The transform from the binarized page to `mask`."""
    rotation: float
    """The degrees by which that transform rotates anticlockwise."""
    size: float
    """The writing size in the pixels of `mask`, or 0 if no handwriting was found."""
    lines: list[LineInk]
    words: list[WordInk]
    rejected: list[tuple[WordInk, ExclusionReason]]

    @cached_property
    def pen(self) -> float:
        """The mean stroke width, in the pixels of `mask`."""
        return pen_width(self.mask)

    def rejected_as(self, reason: ExclusionReason) -> list[WordInk]:
        """Return the words that were left out for this reason."""
        return [word for word, own in self.rejected if own is reason]

    def as_right_to_left(self) -> "UprightPage":
        """Return the page with its words segmented again for a script that is read from the right."""
        kept = self.mask.copy()
        paint_words(kept, (word for word, _ in self.rejected), 0)
        lines = [part for line in self.lines if (part := line.within(kept)).spans]
        return replace(self, words=find_words_right_to_left(lines, self.size))


@dataclass(frozen=True, eq=False)
class _Attempt:
    """The page segmented at one rotation and with one estimate of its x-height."""

    mask: np.ndarray
    from_binarized: np.ndarray
    rotation: float
    x_height: float
    lines: list[LineInk]
    words: list[WordInk]
    predictions: WordPredictions

    def support(self, kind: WordClass) -> float:
        """Return the length of the writing, in tiles, that looks like this class."""
        return float(self.predictions.lengths @ softmax(self.predictions.log_probabilities)[:, kind])


def find_upright_words(ink: InkMask, rotation: float | None, *, use_gap_network: bool = True) -> UprightPage:
    """Rotate the ink anticlockwise by `rotation` degrees and find its words. With None, the rotation is detected."""
    page = _best_rotation(ink) if rotation is None else _attempt_at(ink, rotation)
    rest, rejected = page.mask.copy(), list[tuple[WordInk, ExclusionReason]]()
    for last in (False, True):
        reasons = classify_exclusions(page.words, page.predictions, page.x_height, page.mask)
        left_out = [(word, reason) for word, reason in zip(page.words, reasons, strict=True) if reason]
        rejected += left_out
        paint_words(rest, (word for word, _ in left_out), 0)
        kept = [index for index, reason in enumerate(reasons) if not reason]
        if not kept:
            return UprightPage(page.mask, page.from_binarized, page.rotation, 0.0, [], [], rejected)
        size = page.predictions.size(kept)
        hardly_any = sum(word.area for word, _ in rejected) < UPRIGHT.max_rejected_ratio * cv2.countNonZero(rest)
        low, high = UPRIGHT.good_x_height_range
        if last or (low < page.x_height / size < high and hardly_any):
            break
        # The first estimate of the size was wrong or influenced by print, so the remaining ink is segmented again.
        segmented = _segment(Spans.from_mask(rest), rest.shape, X_HEIGHT_PER_SIZE * size)
        page = _Attempt(page.mask, page.from_binarized, page.rotation, *segmented)
    if page.predictions.lengths[kept].sum() < UPRIGHT.short_text_length:
        # With few words the first estimate is poor, and the classifier is biased toward it, so it runs again.
        size = classify_words([page.words[index].image for index in kept] * (3 if len(kept) < 3 else 1), size).size()
    lines = [line.within(rest) for line in page.lines]
    lines = [line for line in lines if line.spans]
    words = find_words(lines, size, use_gap_network=use_gap_network)
    if words and not is_clearly_handwriting(page.predictions, kept):
        rechecked = classify_words([word.image for word in words], size)
        if not is_clearly_handwriting(rechecked):
            printed = sum(word.area for word, reason in rejected if reason is ExclusionReason.PRINT)
            clutter = cv2.countNonZero(page.mask) - printed - ink_area(words)
            verdicts = list(zip(words, doubtful_page_exclusions(words, rechecked, printed, clutter), strict=True))
            words = [word for word, reason in verdicts if not reason]
            rejected += [(word, reason) for word, reason in verdicts if reason]
    return UprightPage(page.mask, page.from_binarized, page.rotation, size, lines, words, rejected)


def _best_rotation(ink: InkMask) -> _Attempt:
    first = _attempt_at(ink, ink.angle if abs(ink.angle) > UPRIGHT.min_rotation else 0.0)
    if abs(first.rotation) > UPRIGHT.doubtful_rotation and first.predictions.lengths.sum() < UPRIGHT.few_words_length:
        # Tall letters make a word or two seem tilted.
        unturned = _attempt_at(ink, 0.0)
        if _flatness(first) < max(UPRIGHT.min_flatness, UPRIGHT.min_flatness_gain * _flatness(unturned)):
            first = unturned
    tries = [first]
    level = first.support(WordClass.UPRIGHT) + first.support(WordClass.UPSIDE_DOWN)
    threshold = UPRIGHT.sideways_ratio * level + UPRIGHT.sideways_print_ratio * first.support(WordClass.PRINT)
    if first.support(WordClass.SIDEWAYS) > threshold:
        tries.append(_attempt_at(ink, first.rotation + 90))
    best = max(tries, key=lambda page: _rotation_prior(page.rotation) * _legible_share(page))
    upright = _rotation_prior(best.rotation) * best.support(WordClass.UPRIGHT)
    if _rotation_prior(best.rotation + 180) * best.support(WordClass.UPSIDE_DOWN) > UPRIGHT.upside_down_ratio * upright:
        flipped = _attempt_at(ink, best.rotation + 180)
        kept = best.support(WordClass.UPRIGHT) + flipped.support(WordClass.UPSIDE_DOWN) + UPRIGHT.half_turn_margin
        turned = best.support(WordClass.UPSIDE_DOWN) + flipped.support(WordClass.UPRIGHT)
        if _rotation_prior(flipped.rotation) * turned > _rotation_prior(best.rotation) * kept:
            return flipped
    return best


def _flatness(page: _Attempt) -> float:
    _, _, width, height = cv2.boundingRect(page.mask)
    return width / max(height, 1)


def _rotation_prior(rotation: float) -> float:
    return UPRIGHT.upright_prior if abs((rotation + 180) % 360 - 180) <= 45 else 1.0


def _legible_share(page: _Attempt) -> float:
    legible = sum(page.support(kind) for kind in (WordClass.UPRIGHT, WordClass.UPSIDE_DOWN, WordClass.PRINT))
    return legible / (page.predictions.lengths.sum() + 1e-9)


def _attempt_at(ink: InkMask, rotation: float) -> _Attempt:
    mask, spans, matrix = ink.mask, ink.spans, np.eye(3)
    if rotation % 360 and spans:
        mask, matrix = rotate_mask(mask, rotation, 4)
        spans = Spans.from_mask(mask)
    x_height = estimate_page_x_height(spans, ink.rough_size) if spans and ink.rough_size else 0.0
    if x_height > UPRIGHT.max_x_height:
        factor = UPRIGHT.reduced_x_height / x_height
        mask, step = scale_mask(mask, factor, pen_width(mask))
        spans, matrix, x_height = Spans.from_mask(mask), step @ matrix, x_height * factor
    return _Attempt(mask, matrix, rotation, *_segment(spans, mask.shape, x_height))


def _segment(
    ink: Spans, shape: tuple[int, ...], x_height: float
) -> tuple[float, list[LineInk], list[WordInk], WordPredictions]:
    lines = find_lines(ink, shape, x_height) if x_height >= UPRIGHT.min_x_height else []
    words = find_words(lines, x_height / X_HEIGHT_PER_SIZE)
    if len(words) > UPRIGHT.max_words:
        lines, words = [], []
    return x_height, lines, words, classify_word_ink(words, x_height)


def classify_word_ink(words: list[WordInk], x_height: float) -> WordPredictions:
    """Run the word classifier on words whose writing size is not yet known, given their rough x-height in pixels."""
    images = [word.image for word in words]
    size = np.clip(writing_size(images, x_height), *np.multiply(UPRIGHT.size_range, x_height)) if words else 1.0
    return classify_words(images, float(size))
