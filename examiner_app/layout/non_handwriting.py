"""Which words are print or clutter. Each is judged by its own looks and its neighbours': a short word says little."""

from itertools import compress

import cv2
import numpy as np

from .geometry import distances, weighted_median
from .ink import pen_width
from .model import Reason
from .word_classifier import Kind, WordClasses
from .words import WordInk, paint

VERDICTS = (None, Reason.PRINT, Reason.NOT_WRITING)
CHANGE = 4.5
"""The cost, in nats, of a change of verdict between close neighbours."""
SURE_PRINT = 4.0
"""The log odds against handwriting that most words of real print pass."""
BLOTS = ((0.38, 2.5, 0.85), (0.25, 1.5, 0.2))
"""A mark is a blot if it fills so much of its box, is no longer than so many heights, and so little like a word."""
WEIGHT = 0.3, 2.5
"""The least and the most that a word's looks count for, by its length in half tiles."""
BY_THE_PAGE = 0.7
"""The weight of what most of the page is."""
BROAD, BROAD_IF_SHORT, FINE, SHORT, NO_PEN = 0.6, 0.35, 0.6, 0.25, 0.15
"""Log ratios to the page's pen, a length in tiles, and the width in bodies below which no stroke is too broad."""
TOO_BROAD, TOO_FINE, ALONE, AMID_CLUTTER = 12, 6, 5, 14
"""What each counts against handwriting, in nats."""
MUCH_CLUTTER, LEAST_PAGE = 0.25, 2
"""Against the length of the writing, and in tiles."""
LETTER, NEAR, CLOSE, AROUND = 0.33, (2.5, 1.5), 4, 3
"""A letter's length in tiles. Then, in bodies: a neighbour across and down, the next word, and the surroundings."""
SLIPS, MILD = 0.07, 0.9
"""Lettering has this share that is plainly by hand, and leans toward print by less than this share of `SURE_PRINT`."""
BEYOND_DOUBT, FAIR_PART = 0.9, 0.2
AMONG_CLUTTER, AMONG_PRINT, UNLIKE_WRITING, LIKE_PRINT = 0.6, 0.3, 0.3, 0.1
"""For a page without convincing writing: other ink against its words' own, and then a word's chances."""


def chances(evidence: np.ndarray) -> np.ndarray:
    raised = np.exp(evidence - evidence.max(1, keepdims=True))
    return np.asarray(raised / raised.sum(1, keepdims=True))


def reasons_to_leave_out(
    words: list[WordInk], classes: WordClasses, body: float, mask: np.ndarray
) -> list[Reason | None]:
    if not words:
        return []
    evidence, lengths = classes.evidence.T, classes.lengths
    hand = np.logaddexp(evidence[Kind.UPRIGHT], evidence[Kind.UPSIDE_DOWN])
    clutter = np.logaddexp(evidence[Kind.NOT_WRITING], evidence[Kind.SIDEWAYS])
    printed = evidence[Kind.PRINT] - SURE_PRINT * _is_hand_lettered(evidence[Kind.PRINT] - hand, lengths)
    scores = np.stack([hand, printed, clutter], 1) * np.clip(2 * lengths, *WEIGHT)[:, None]
    # What most of the page is, a doubtful word probably is too.
    scores += BY_THE_PAGE * np.log((lengths @ chances(scores) + 0.05) / lengths.sum() + 0.02)
    pens = np.array([pen_width(word.image) for word in words])
    usual = weighted_median(pens, lengths * np.exp(hand))
    # Shadows, holes and staples are far broader than the pen; dust and grain are far finer.
    broader = np.log(pens / usual) - np.where(lengths < SHORT, BROAD_IF_SHORT, BROAD)
    scores[:, 0] -= TOO_BROAD * np.maximum(broader, 0) * (pens > NO_PEN * body)
    scores[:, 0] -= TOO_FINE * np.maximum(np.log(usual / pens) - FINE, 0)
    scores[_lone_marks(words, lengths, body), 0] -= ALONE
    verdicts = np.array(_smoothed(scores, words, body))
    if lengths[verdicts == 2].sum() > MUCH_CLUTTER * lengths[verdicts == 0].sum():
        # Any large picture has a few patches that look like writing. They lie amid the rest of the picture.
        scores[:, 0] -= AMID_CLUTTER * _clutter_around(words, verdicts, body, mask)
        verdicts = np.array(_smoothed(scores, words, body))
    return [VERDICTS[verdict] for verdict in verdicts]


def _is_hand_lettered(odds: np.ndarray, lengths: np.ndarray) -> bool:
    """Neat lettering leans toward print, but only mildly, and slips now and then into plain handwriting."""
    leaning = odds > 0
    if not leaning.any() or lengths @ (odds < -1) < SLIPS * lengths.sum():
        return False
    return weighted_median(odds[leaning], lengths[leaning]) < MILD * SURE_PRINT


def is_convincing(classes: WordClasses, words: list[int] | slice = slice(None)) -> bool:
    """Whether a fair part of these words is handwriting beyond doubt, as on any written page."""
    lengths = classes.lengths[words]
    return bool(lengths @ (np.exp(classes.evidence[words, Kind.UPRIGHT]) > BEYOND_DOUBT) > FAIR_PART * lengths.sum())


def doubts(words: list[WordInk], classes: WordClasses, printed: int, clutter: int) -> list[Reason | None]:
    """For a page with no convincing handwriting, given the pixels of print and clutter that it holds besides."""
    own = sum(word.area for word in words)
    reasons: list[Reason | None] = []
    for word, looks in zip(words, np.exp(classes.evidence), strict=True):
        image = word.image
        solid = any(
            image.mean() > inked and image.shape[1] < longest * len(image) and looks[Kind.UPRIGHT] < likeness
            for inked, longest, likeness in BLOTS
        )
        if solid or clutter > AMONG_CLUTTER * own:
            reasons.append(Reason.NOT_WRITING)
        elif printed > AMONG_PRINT * own and (
            looks[Kind.UPRIGHT] < UNLIKE_WRITING or looks[Kind.PRINT] > LIKE_PRINT * looks[Kind.UPRIGHT]
        ):
            reasons.append(Reason.PRINT)
        else:
            reasons.append(None)
    return reasons


def _clutter_around(words: list[WordInk], verdicts: np.ndarray, body: float, mask: np.ndarray) -> np.ndarray:
    """For each word, the share of the ink near it that is neither handwriting nor print."""
    clutter = mask.copy()
    paint(clutter, compress(words, verdicts != 2), 0)
    reach, shares = round(AROUND * body), []
    for left, top, right, bottom in (word.bounds for word in words):
        near = np.s_[max(0, top - reach) : bottom + reach, max(0, left - reach) : right + reach]
        shares.append(cv2.countNonZero(clutter[near]) / max(cv2.countNonZero(mask[near]), 1))
    return np.array(shares)


def _lone_marks(words: list[WordInk], lengths: np.ndarray, body: float) -> list[int]:
    """Marks of a letter's length with nothing near them, on a page that has more to show."""
    longer = np.array([word.bounds for word in words])[lengths >= LETTER]
    short = np.flatnonzero(lengths < LETTER).tolist() if lengths.sum() > LEAST_PAGE else []
    return [each for each in short if not (distances([words[each].bounds], longer) / body < NEAR).all(2).any()]


def _smoothed(scores: np.ndarray, words: list[WordInk], body: float) -> list[int]:
    total, choices, changes = scores[0], [], CHANGE * (1 - np.eye(len(VERDICTS)))
    for score, before, word in zip(scores[1:], words, words[1:], strict=False):
        close = word.line == before.line and word.bounds[0] - before.bounds[2] < CLOSE * body
        paths = total[:, None] - close * changes
        choices.append(paths.argmax(0))
        total = paths.max(0) + score
    verdicts = [int(total.argmax())]
    for choice in reversed(choices):
        verdicts.append(int(choice[verdicts[-1]]))
    return verdicts[::-1]
