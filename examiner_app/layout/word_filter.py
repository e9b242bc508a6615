"""Decides which words are machine print or clutter and not handwriting.

A short word gives little evidence, so each word is judged together with its neighbours and the rest of the page.
"""

from dataclasses import dataclass
from itertools import compress

import cv2
import numpy as np

from .elements import ExclusionReason
from .geometry import box_gaps, weighted_median
from .ink import pen_width
from .punch_holes import punch_holes
from .word_classifier import WordClass, WordPredictions
from .words import WordInk, ink_area, paint_words

_VERDICTS = (None, ExclusionReason.PRINT, ExclusionReason.NOT_WRITING)
_HANDWRITING, _CLUTTER = 0, 2
"""Indices into `_VERDICTS`, and into the columns of the scores."""


@dataclass(frozen=True)
class WordFilterParameters:
    """Thresholds for excluding detected words that are really machine print or clutter.

    Costs and penalties are negative natural logarithms of probabilities. The lengths of words are in *tiles*, the
    fixed-width images that the word classifier takes as input.
    """

    change_cost: float = 4.5
    """The cost of giving two close neighbours different verdicts."""
    close_word_gap: float = 4
    """Consecutive words in a line are close neighbours if their gap is less than this many x-heights."""
    length_weight_range: tuple[float, float] = (0.3, 2.5)
    """A word's classification is weighted by its length in half tiles, clipped to this range."""
    page_prior_weight: float = 0.7
    """The weight of the prior that a word is of the same class as most of the page."""
    print_log_odds: float = 4.0
    """Most words of real print exceed these log odds against handwriting."""
    lettering_handwriting_share: float = 0.07
    """In neat hand lettering, at least this share of the length is clearly handwritten."""
    lettering_print_share: float = 0.9
    """The median log odds of its print-like words also stay below this share of `print_log_odds`."""
    max_lettering_log_fine_ratio: float = 0.35
    """Lettering is written with the page's pen. A word whose strokes are finer by this log ratio is not lettering."""
    max_log_stroke_ratio: float = 0.6
    """A word is penalised when the log ratio of its stroke width to the page's pen exceeds this."""
    max_short_log_stroke_ratio: float = 0.35
    """This stricter limit applies to short words, which may be holes or staples."""
    short_word_length: float = 0.25
    """A word is short below this length."""
    min_broad_stroke: float = 0.15
    """A stroke that is no wider than this many x-heights is never too broad."""
    broad_stroke_penalty: float = 12
    """The penalty for each unit of log ratio by which strokes are too broad."""
    max_log_fine_ratio: float = 0.6
    """A word is penalised when the log ratio of the page's pen to its stroke width exceeds this."""
    fine_stroke_penalty: float = 6
    """The penalty for each unit of log ratio by which strokes are too fine."""
    letter_length: float = 0.33
    """A word below this length is a single mark, which needs a longer word near it."""
    neighbour_distance: tuple[float, float] = (2.5, 1.5)
    """The horizontal and vertical distance within which that word must lie, in x-heights."""
    isolated_penalty: float = 5
    """The penalty for a single mark with no such neighbour."""
    min_page_length: float = 2
    """Single marks are penalised only on a page with more writing than this, as they may be all that there is."""
    hole_penalty: float = 20
    """The penalty for a mark that is part of a punch hole."""
    cluttered_page_ratio: float = 0.25
    """A page may hold a picture if its clutter is longer than this share of its handwriting."""
    clutter_radius: float = 3
    """On such a page, the clutter within this many x-heights of each word is measured."""
    amid_clutter_penalty: float = 14
    """The penalty for a word whose surroundings are all clutter."""


WORD_FILTER = WordFilterParameters()


@dataclass(frozen=True)
class DoubtfulPageParameters:
    """Thresholds for recognising a page without clear handwriting, and for the stricter checks on its words."""

    clear_probability: float = 0.9
    """A word is clearly handwritten above this probability of being upright handwriting."""
    min_clear_share: float = 0.2
    """On any written page, more than this share of the words' length is clearly handwritten."""
    blot_shapes: tuple[tuple[float, float, float], ...] = ((0.38, 2.5, 0.85), (0.25, 1.5, 0.2))
    """A mark is a blot if it fits one of these rows. Each gives the least share of its box that is ink, the greatest
    ratio of width to height, and the greatest probability of being handwriting.
    """
    max_clutter_ratio: float = 0.6
    """All words are excluded if the page's clutter exceeds this share of their ink."""
    printed_page_ratio: float = 0.3
    """Words are suspected of being print if the page's print exceeds this share of their ink."""
    min_handwriting_probability: float = 0.3
    """A suspected word is print if its probability of being handwriting is below this."""
    max_print_ratio: float = 0.1
    """It is also print if its probability of being print exceeds this share of its probability of being handwriting."""


DOUBTFUL_PAGE = DoubtfulPageParameters()


def softmax(scores: np.ndarray) -> np.ndarray:
    """Convert log scores of shape (words, classes) to probabilities that sum to 1 for each word."""
    raised = np.exp(scores - scores.max(1, keepdims=True))
    return np.asarray(raised / raised.sum(1, keepdims=True))


def classify_exclusions(
    words: list[WordInk], predictions: WordPredictions, x_height: float, mask: np.ndarray
) -> list[ExclusionReason | None]:
    """Return the reason for excluding each word, or None for a word that is handwriting.

    `x_height` is in pixels, and `mask` is all the ink of the page.
    """
    if not words:
        return []
    log_probabilities, lengths = predictions.log_probabilities.T, predictions.lengths
    hand = np.logaddexp(log_probabilities[WordClass.UPRIGHT], log_probabilities[WordClass.UPSIDE_DOWN])
    clutter = np.logaddexp(log_probabilities[WordClass.NOT_WRITING], log_probabilities[WordClass.SIDEWAYS])
    pens = np.array([pen_width(word.image) for word in words])
    usual = weighted_median(pens, lengths * np.exp(hand))
    is_lettered = _is_hand_lettered(log_probabilities[WordClass.PRINT] - hand, lengths) & (
        np.log(usual / pens) < WORD_FILTER.max_lettering_log_fine_ratio
    )
    printed = log_probabilities[WordClass.PRINT] - WORD_FILTER.print_log_odds * is_lettered
    scores = np.stack([hand, printed, clutter], 1) * np.clip(2 * lengths, *WORD_FILTER.length_weight_range)[:, None]
    # An uncertain word is probably of the same class as most of the page.
    scores += WORD_FILTER.page_prior_weight * np.log((lengths @ softmax(scores) + 0.05) / lengths.sum() + 0.02)
    # Shadows, holes and staples are much broader than the pen, and dust and grain are much finer.
    is_short = lengths < WORD_FILTER.short_word_length
    limits = np.where(is_short, WORD_FILTER.max_short_log_stroke_ratio, WORD_FILTER.max_log_stroke_ratio)
    too_broad = np.maximum(np.log(pens / usual) - limits, 0) * (pens > WORD_FILTER.min_broad_stroke * x_height)
    too_fine = np.maximum(np.log(usual / pens) - WORD_FILTER.max_log_fine_ratio, 0)
    scores[:, _HANDWRITING] -= WORD_FILTER.broad_stroke_penalty * too_broad
    scores[:, _HANDWRITING] -= WORD_FILTER.fine_stroke_penalty * too_fine
    scores[_isolated_marks(words, lengths, x_height), _HANDWRITING] -= WORD_FILTER.isolated_penalty
    scores[punch_holes(words, lengths, x_height), _HANDWRITING] -= WORD_FILTER.hole_penalty
    verdicts = np.array(_viterbi(scores, words, x_height))
    if lengths[verdicts == _CLUTTER].sum() > WORD_FILTER.cluttered_page_ratio * lengths[verdicts == _HANDWRITING].sum():
        # Any large picture has a few patches that look like writing. The rest of the picture surrounds them.
        scores[:, _HANDWRITING] -= WORD_FILTER.amid_clutter_penalty * _clutter_around(words, verdicts, x_height, mask)
        verdicts = np.array(_viterbi(scores, words, x_height))
    return [_VERDICTS[verdict] for verdict in verdicts]


def _is_hand_lettered(odds: np.ndarray, lengths: np.ndarray) -> bool:
    """Return whether the page is in neat hand lettering, given each word's log odds of print against handwriting.

    Lettering looks like print, but only mildly, and some of its words are clearly handwritten.
    """
    leaning = odds > 0
    if not leaning.any() or lengths @ (odds < -1) < WORD_FILTER.lettering_handwriting_share * lengths.sum():
        return False
    limit = WORD_FILTER.lettering_print_share * WORD_FILTER.print_log_odds
    return weighted_median(odds[leaning], lengths[leaning]) < limit


def is_clearly_handwriting(predictions: WordPredictions, words: list[int] | slice = slice(None)) -> bool:
    """Return whether enough of the selected words, by length, are confidently classified as upright handwriting."""
    lengths = predictions.lengths[words]
    is_clear = np.exp(predictions.log_probabilities[words, WordClass.UPRIGHT]) > DOUBTFUL_PAGE.clear_probability
    return bool(lengths @ is_clear > DOUBTFUL_PAGE.min_clear_share * lengths.sum())


def doubtful_page_exclusions(
    words: list[WordInk], predictions: WordPredictions, printed: int, clutter: int
) -> list[ExclusionReason | None]:
    """Decide which words to exclude on a page where no writing was confidently classified as handwriting.

    Return one entry for each word: the reason for excluding it, or None to keep it. `printed` and `clutter` are the
    numbers of pixels of machine print and of clutter on the rest of the page.
    """
    own = ink_area(words)
    reasons: list[ExclusionReason | None] = []
    for word, probabilities in zip(words, np.exp(predictions.log_probabilities), strict=True):
        image = word.image
        solid = any(
            image.mean() > inked
            and image.shape[1] < longest * len(image)
            and probabilities[WordClass.UPRIGHT] < likeness
            for inked, longest, likeness in DOUBTFUL_PAGE.blot_shapes
        )
        if solid or clutter > DOUBTFUL_PAGE.max_clutter_ratio * own:
            reasons.append(ExclusionReason.NOT_WRITING)
        elif printed > DOUBTFUL_PAGE.printed_page_ratio * own and (
            probabilities[WordClass.UPRIGHT] < DOUBTFUL_PAGE.min_handwriting_probability
            or probabilities[WordClass.PRINT] > DOUBTFUL_PAGE.max_print_ratio * probabilities[WordClass.UPRIGHT]
        ):
            reasons.append(ExclusionReason.PRINT)
        else:
            reasons.append(None)
    return reasons


def _clutter_around(words: list[WordInk], verdicts: np.ndarray, x_height: float, mask: np.ndarray) -> np.ndarray:
    """Return, for each word, the share of the nearby ink that is neither handwriting nor print."""
    clutter = mask.copy()
    paint_words(clutter, compress(words, verdicts != _CLUTTER), 0)
    reach, shares = round(WORD_FILTER.clutter_radius * x_height), []
    for left, top, right, bottom in (word.bounds for word in words):
        near = np.s_[max(0, top - reach) : bottom + reach, max(0, left - reach) : right + reach]
        shares.append(cv2.countNonZero(clutter[near]) / max(cv2.countNonZero(mask[near]), 1))
    return np.array(shares)


def _isolated_marks(words: list[WordInk], lengths: np.ndarray, x_height: float) -> list[int]:
    """Return the indices of the words that are as short as a letter and have no longer word near them."""
    if lengths.sum() <= WORD_FILTER.min_page_length:
        return []
    bounds, is_short = np.array([word.bounds for word in words]), lengths < WORD_FILTER.letter_length
    is_near = box_gaps(bounds[is_short].tolist(), bounds[~is_short]) / x_height < WORD_FILTER.neighbour_distance
    return np.flatnonzero(is_short)[~is_near.all(2).any(1)].tolist()


def _viterbi(scores: np.ndarray, words: list[WordInk], x_height: float) -> list[int]:
    """Return the best verdict for each word, given scores of shape (words, verdicts) and the cost of changes."""
    total, choices, changes = scores[0], [], WORD_FILTER.change_cost * (1 - np.eye(len(_VERDICTS)))
    for score, before, word in zip(scores[1:], words, words[1:], strict=False):
        close = word.line == before.line and word.bounds[0] - before.bounds[2] < WORD_FILTER.close_word_gap * x_height
        paths = total[:, None] - close * changes
        choices.append(paths.argmax(0))
        total = paths.max(0) + score
    verdicts = [int(total.argmax())]
    for choice in reversed(choices):
        verdicts.append(int(choice[verdicts[-1]]))
    return verdicts[::-1]
