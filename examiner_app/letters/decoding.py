"""Decodes the recognizer's output frames into letters, each with its alternatives and its left and right edge."""

import numpy as np

from ..engine.line_image import LINE_GAP, LINE_WRITING_SIZE
from ..engine.recognizer import FRAME_WIDTH, ctc_best_path
from .spelling import SpellingModel
from .transcript import ALTERNATIVES, SPACE, Letters

MIN_KEPT_PROBABILITY = 0.03
"""A frame that decodes as blank is kept for searching if some letter has more than this probability there."""
LAYOUT_ODDS = 8.0
"""The odds of a space are multiplied by this between two word boxes, and divided by it inside one."""
MIN_SPACE_PROBABILITY = 0.05
"""The minimum probability of a space between two word boxes."""
MAX_CUT_SHIFT = 3
"""A cut between two letters may move this many columns to pass through less ink."""
MAX_EXTENT_RATIO = 1.5
"""The first or last letter of a word may be at most this many times its usual extent."""
CUT_SHIFT_COST = 55.0
"""The cost of moving a cut, per squared column. It is weighed against the ink crossed, at 255 for a full pixel."""


def default_extents(outputs: int) -> np.ndarray:
    """Return default distances in pixels from a letter's CTC frame to its left and right edges, as (outputs, 2).

    They are used until the distances have been fitted for each output character.
    """
    return np.full((outputs, 2), LINE_WRITING_SIZE / 2, np.float32)


def decode_letters(
    probabilities: np.ndarray,
    alphabet: str,
    extents: np.ndarray,
    image: np.ndarray,
    spans: np.ndarray,
    spelling: SpellingModel | None = None,
) -> Letters:
    """Decode the text recognizer's CTC output for an image of a line of words into letters and their positions.

    `probabilities` has shape (frames, outputs). `extents` has shape (outputs, 2) and holds the distances in pixels from
    each character's frame to its left and right edges. `spans` has shape (words, 2) and holds each word's start and end
    columns in `image`. A spelling model, if given, helps to decide between unclear letters.
    """
    outputs, weights, absent, centres = _alternatives(_with_gaps(probabilities, 1 + alphabet.index(" "), spans))
    if not len(centres):
        return Letters.joined([])
    code_of = np.array([0, *map(ord, alphabet), *[0] * ALTERNATIVES], np.int32)
    extents = np.pad(extents, ((0, ALTERNATIVES), (0, 0)))

    def placed() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each row's extents, whether it is a space, and its word, according to its best alternative."""
        reach, is_space = extents[outputs[:, 0]], code_of[outputs[:, 0]] == SPACE
        word = np.searchsorted((spans[1:, 0] + spans[:-1, 1]) / 2, centres + (reach[:, 1] - reach[:, 0]) / 2)
        return reach, is_space, _spaces_with_the_next(np.maximum.accumulate(np.where(is_space, 0, word)), is_space)

    reach, is_space, word = placed()
    # The layout split the words using this writer's own spacing, which the network does not know.
    opens_word = np.diff(word, prepend=-1) > 0
    weights[is_space, 0] *= np.where(opens_word, LAYOUT_ODDS, 1 / LAYOUT_ODDS)[is_space]
    total = weights.sum(1) + absent
    weights, absent = weights / total[:, None], absent / total
    if spelling:
        opens_line = opens_word & (spans[:, 0] - np.roll(spans[:, 1], 1) >= LINE_GAP)[word]
        weights, absent = spelling.rescore(code_of[outputs], weights, absent, opens_line)
    order = np.argsort(-weights, 1, kind="stable")
    outputs, weights = (np.take_along_axis(each, order, 1) for each in (outputs, weights))
    reach, is_space, word = placed()
    written = (weights[:, 0] > absent) & ~is_space
    columns = np.clip(centres[:, None] + reach * (-1, 1), spans[word, :1], spans[word, 1:])
    columns[written] = _cuts(centres[written], reach[written], word[written], image, spans)
    return Letters(code_of[outputs], weights, absent, columns.astype(np.float32), word.astype(np.int32))


def _with_gaps(probabilities: np.ndarray, space: int, spans: np.ndarray) -> np.ndarray:
    """Return the probabilities with a space made possible between every two word boxes."""
    frames = np.minimum((spans[1:, 0] + spans[:-1, 1]) // 2 // FRAME_WIDTH, len(probabilities) - 1)
    window = np.clip(frames[:, None] + np.arange(-3, 4), 0, len(probabilities) - 1)
    nearby = probabilities[window, space].max(1, initial=0)
    frames = frames[(nearby < MIN_SPACE_PROBABILITY) & (probabilities[frames, 0] > 0.8)]
    probabilities = probabilities.copy()
    probabilities[frames] *= 1 - MIN_SPACE_PROBABILITY
    probabilities[frames, space] += MIN_SPACE_PROBABILITY
    return probabilities


def _alternatives(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return each letter's best outputs, their probabilities, the probability of no letter, and its centre column."""
    _, starts, ends = ctc_best_path(probabilities)
    doubtful = _doubtful_frames(probabilities)
    order = np.argsort(np.concatenate([starts, doubtful]), kind="stable")
    starts, ends = np.concatenate([starts, doubtful])[order], np.concatenate([ends, doubtful + 1])[order]
    bounds, padded = np.stack([starts, ends], 1).ravel(), np.pad(probabilities, ((0, 1), (0, ALTERNATIVES)))
    best, absent = np.maximum.reduceat(padded, bounds)[::2, 1:], np.minimum.reduceat(padded[:, 0], bounds)[::2]
    best *= ((1 - absent) / best.sum(1))[:, None]
    ranked = np.argsort(-best, 1, kind="stable")[:, :ALTERNATIVES]
    return ranked + 1, np.take_along_axis(best, ranked, 1), absent, (starts + ends) * FRAME_WIDTH / 2


def _doubtful_frames(probabilities: np.ndarray) -> np.ndarray:
    """Return the blank frames at which some letter's probability peaks, except beside a decoded letter of its kind."""
    letter, peak = probabilities[:, 1:].argmax(1), np.pad(probabilities[:, 1:].max(1), 1)
    same = np.pad(letter[1:] == letter[:-1], 1)
    outdone = (same[:-1] & (peak[:-2] > peak[1:-1])) | (same[1:] & (peak[2:] >= peak[1:-1]))
    return np.flatnonzero((probabilities.argmax(1) == 0) & (peak[1:-1] > MIN_KEPT_PROBABILITY) & ~outdone)


def _spaces_with_the_next(word: np.ndarray, is_space: np.ndarray) -> np.ndarray:
    following = np.where(is_space, word[-1], word)
    return np.asarray(np.minimum.accumulate(following[::-1])[::-1])


def _cuts(centres: np.ndarray, reach: np.ndarray, word: np.ndarray, image: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Return (letters, 2) columns. Neighbours share space by their usual extents, and part where there is least ink."""
    after, before = np.maximum(reach[:-1, 1], 0.5), np.maximum(reach[1:, 0], 0.5)
    expected = centres[:-1] + np.diff(centres) * after / (after + before)
    moves = np.arange(-MAX_CUT_SHIFT, MAX_CUT_SHIFT + 1)
    tried = np.clip(expected.round().astype(int)[:, None] + moves, 1, image.shape[1] - 1)
    ink = image.sum(0, np.int32)
    costs = (ink[tried] + ink[tried - 1]) / 2 + CUT_SHIFT_COST * moves**2
    cuts = tried[np.arange(len(tried)), costs.argmin(1)] if len(tried) else np.zeros(0)
    together = word[1:] == word[:-1]
    # Punctuation at either end of a word must not become part of the nearest letter.
    widest = MAX_EXTENT_RATIO * reach + LINE_WRITING_SIZE / 2
    left, right = centres - widest[:, 0], centres + widest[:, 1]
    left[1:], right[:-1] = np.where(together, cuts, left[1:]), np.where(together, cuts, right[:-1])
    left = np.clip(left, spans[word, 0], spans[word, 1] - 1)
    return np.stack([left, np.clip(right, left + 1, spans[word, 1])], 1)
