"""Which words are print or clutter. Each is judged by its own looks and its neighbours': a short word says little."""

import cv2
import numpy as np

from .geometry import weighted_median
from .ink import pen_width
from .model import Reason
from .word_classifier import Kind, WordClasses
from .words import WordPixels

VERDICTS = (None, Reason.PRINT, Reason.NOT_WRITING)
CHANGE = 4.5
"""The cost, in nats, of a change of verdict between close neighbours."""
SURE_PRINT = 4.0
"""The log odds against handwriting that most words of real print pass."""
BLOTS = ((0.38, 2.5, 0.85), (0.25, 1.5, 0.2))
"""A mark is a blot if it fills so much of its box, is no longer than so many heights, and so little like a word."""


def chances(evidence: np.ndarray) -> np.ndarray:
    raised = np.exp(evidence - evidence.max(1, keepdims=True))
    return np.asarray(raised / raised.sum(1, keepdims=True))


def reasons_to_leave_out(
    words: list[WordPixels], classes: WordClasses, body: float, mask: np.ndarray
) -> list[Reason | None]:
    if not words:
        return []
    evidence, lengths = classes.evidence.T, classes.lengths
    hand = np.logaddexp(evidence[Kind.UPRIGHT], evidence[Kind.UPSIDE_DOWN])
    clutter = np.logaddexp(evidence[Kind.NOT_WRITING], evidence[Kind.SIDEWAYS])
    printed = evidence[Kind.PRINT] - SURE_PRINT * _is_hand_lettered(evidence[Kind.PRINT] - hand, lengths)
    scores = np.stack([hand, printed, clutter], 1) * np.clip(2 * lengths, 0.3, 2.5)[:, None]
    # What most of the page is, a doubtful word probably is too.
    scores += 0.7 * np.log((lengths @ chances(scores) + 0.05) / lengths.sum() + 0.02)
    pens = np.array([pen_width(word.image) for word in words])
    usual = weighted_median(pens, lengths * np.exp(hand))
    # Shadows, holes and staples are far broader than the pen; dust and grain are far finer.
    broader = np.log(pens / usual) - np.where(lengths < 0.25, 0.35, 0.6)
    scores[:, 0] -= 12 * np.maximum(broader, 0) * (pens > 0.15 * body) + 6 * np.maximum(np.log(usual / pens) - 0.6, 0)
    scores[_lone_marks(words, lengths, body), 0] -= 5
    verdicts = np.array(_smoothed(scores, words, body))
    if lengths[verdicts == 2].sum() > 0.25 * lengths[verdicts == 0].sum():
        # Any large picture has a few patches that look like writing. They lie amid the rest of the picture.
        scores[:, 0] -= 14 * _clutter_around(words, verdicts, body, mask)
        verdicts = np.array(_smoothed(scores, words, body))
    return [VERDICTS[verdict] for verdict in verdicts]


def _is_hand_lettered(odds: np.ndarray, lengths: np.ndarray) -> bool:
    """Neat lettering leans toward print, but only mildly, and slips now and then into plain handwriting."""
    leaning = odds > 0
    if not leaning.any() or lengths @ (odds < -1) < 0.07 * lengths.sum():
        return False
    return weighted_median(odds[leaning], lengths[leaning]) < 0.9 * SURE_PRINT


def is_convincing(classes: WordClasses, words: list[int] | slice = slice(None)) -> bool:
    """Whether a fair part of these words is handwriting beyond doubt, as on any written page."""
    lengths = classes.lengths[words]
    return bool(lengths @ (np.exp(classes.evidence[words, Kind.UPRIGHT]) > 0.9) > 0.2 * lengths.sum())


def doubts(words: list[WordPixels], classes: WordClasses, printed: int, clutter: int) -> list[Reason | None]:
    """For a page with no convincing handwriting, given the pixels of print and clutter that it holds besides."""
    own = sum(len(word.x) for word in words)
    reasons: list[Reason | None] = []
    for word, looks in zip(words, np.exp(classes.evidence), strict=True):
        image = word.image
        solid = any(
            image.mean() > inked and image.shape[1] < longest * len(image) and looks[Kind.UPRIGHT] < likeness
            for inked, longest, likeness in BLOTS
        )
        if solid or clutter > 0.6 * own:
            reasons.append(Reason.NOT_WRITING)
        elif printed > 0.3 * own and (looks[Kind.UPRIGHT] < 0.3 or looks[Kind.PRINT] > 0.1 * looks[Kind.UPRIGHT]):
            reasons.append(Reason.PRINT)
        else:
            reasons.append(None)
    return reasons


def _clutter_around(words: list[WordPixels], verdicts: np.ndarray, body: float, mask: np.ndarray) -> np.ndarray:
    """For each word, the share of the ink near it that is neither handwriting nor print."""
    clutter = mask.copy()
    for word in (word for word, verdict in zip(words, verdicts, strict=True) if verdict != 2):
        clutter[word.y, word.x] = 0
    reach, shares = round(3 * body), []
    for word in words:
        near = np.s_[
            max(0, word.y.min() - reach) : word.y.max() + reach, max(0, word.x.min() - reach) : word.x.max() + reach
        ]
        shares.append(cv2.countNonZero(clutter[near]) / max(cv2.countNonZero(mask[near]), 1))
    return np.array(shares)


def _lone_marks(words: list[WordPixels], lengths: np.ndarray, body: float) -> list[int]:
    """Marks of a letter's length with nothing near them, on a page that has more to show."""
    boxes = np.array([(word.x.min(), word.y.min(), word.x.max(), word.y.max()) for word in words])
    lone = []
    for index in np.flatnonzero(lengths < 0.33) if lengths.sum() > 2 else ():
        apart = np.maximum(boxes[:, :2] - boxes[index, 2:], boxes[index, :2] - boxes[:, 2:]) / body
        if not (apart[lengths >= 0.33] < (2.5, 1.5)).all(1).any():
            lone.append(int(index))
    return lone


def _smoothed(scores: np.ndarray, words: list[WordPixels], body: float) -> list[int]:
    total, choices = scores[0], []
    for score, before, word in zip(scores[1:], words, words[1:], strict=False):
        close = word.line == before.line and word.x.min() - before.x.max() < 4 * body
        paths = total[:, None] - close * CHANGE * (1 - np.eye(len(VERDICTS)))
        choices.append(paths.argmax(0))
        total = paths.max(0) + score
    verdicts = [int(total.argmax())]
    for choice in reversed(choices):
        verdicts.append(int(choice[verdicts[-1]]))
    return verdicts[::-1]
