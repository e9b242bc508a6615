"""From the network's frames to letters: what each may be, and where it begins and ends."""

import numpy as np

from ..engine.line_image import BETWEEN_LINES, LINE_SIZE
from ..engine.reader import FRAME, likeliest
from .spelling import Spelling
from .transcript import ALTERNATIVES, SPACE, Letters

DOUBTFUL = 0.03
"""A frame that is read as no letter is still kept for searching if some letter has this chance there."""
LAYOUT_ODDS, LEAST_SPACE = 8.0, 0.05
"""How much likelier a space is between two of the layout's words and less likely inside one, and its least chance."""
LEEWAY = 3
"""How many columns a cut may move to pass through less ink."""
WIDEST = 1.5
"""How many times its usual extent a letter at either end of a word may have."""
INK_FOR_A_COLUMN = 55.0
"""Moving a cut by one column is worth this much less ink, of the 255 that a full pixel has. It grows as the square."""


def usual_extents(outputs: int) -> np.ndarray:
    """(outputs, 2): how far each letter reaches before and after the frame that names it, until that is fitted."""
    return np.full((outputs, 2), LINE_SIZE / 2, np.float32)


def letters_in(
    chances: np.ndarray,
    alphabet: str,
    extents: np.ndarray,
    image: np.ndarray,
    spans: np.ndarray,
    spelling: Spelling | None = None,
) -> Letters:
    """`spans` are the columns of the image's words."""
    outputs, likely, absent, centres = _alternatives(_with_gaps(chances, 1 + alphabet.index(" "), spans))
    if not len(centres):
        return Letters.joined([])
    code_of = np.array([0, *map(ord, alphabet), *[0] * ALTERNATIVES], np.int32)
    extents = np.pad(extents, ((0, ALTERNATIVES), (0, 0)))

    def placed() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By each one's likeliest reading: its extents, whether it is a space, and its word."""
        reach, is_space = extents[outputs[:, 0]], code_of[outputs[:, 0]] == SPACE
        word = np.searchsorted((spans[1:, 0] + spans[:-1, 1]) / 2, centres + (reach[:, 1] - reach[:, 0]) / 2)
        return reach, is_space, _spaces_with_the_next(np.maximum.accumulate(np.where(is_space, 0, word)), is_space)

    reach, is_space, word = placed()
    # The layout parted the words by this writer's own gaps, which the network does not know.
    opens_word = np.diff(word, prepend=-1) > 0
    likely[is_space, 0] *= np.where(opens_word, LAYOUT_ODDS, 1 / LAYOUT_ODDS)[is_space]
    total = likely.sum(1) + absent
    likely, absent = likely / total[:, None], absent / total
    if spelling:
        opens_line = opens_word & (spans[:, 0] - np.roll(spans[:, 1], 1) >= BETWEEN_LINES)[word]
        likely, absent = spelling.in_context(code_of[outputs], likely, absent, opens_line)
    order = np.argsort(-likely, 1, kind="stable")
    outputs, likely = (np.take_along_axis(each, order, 1) for each in (outputs, likely))
    reach, is_space, word = placed()
    written = (likely[:, 0] > absent) & ~is_space
    columns = np.clip(centres[:, None] + reach * (-1, 1), spans[word, :1], spans[word, 1:])
    columns[written] = _cuts(centres[written], reach[written], word[written], image, spans)
    return Letters(code_of[outputs], likely, absent, columns.astype(np.float32), word.astype(np.int32))


def _with_gaps(chances: np.ndarray, space: int, spans: np.ndarray) -> np.ndarray:
    """A space is possible between any two of the layout's words."""
    frames = np.minimum((spans[1:, 0] + spans[:-1, 1]) // 2 // FRAME, len(chances) - 1)
    nearby = chances[np.clip(frames[:, None] + np.arange(-3, 4), 0, len(chances) - 1), space].max(1, initial=0)
    frames, chances = frames[(nearby < LEAST_SPACE) & (chances[frames, 0] > 0.8)], chances.copy()
    chances[frames] *= 1 - LEAST_SPACE
    chances[frames, space] += LEAST_SPACE
    return chances


def _alternatives(chances: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each letter or doubtful mark: the likeliest outputs, their chances, the chance of none, and its column."""
    _, starts, ends = likeliest(chances)
    doubtful = _doubtful(chances)
    order = np.argsort(np.concatenate([starts, doubtful]), kind="stable")
    starts, ends = np.concatenate([starts, doubtful])[order], np.concatenate([ends, doubtful + 1])[order]
    bounds, padded = np.stack([starts, ends], 1).ravel(), np.pad(chances, ((0, 1), (0, ALTERNATIVES)))
    best, absent = np.maximum.reduceat(padded, bounds)[::2, 1:], np.minimum.reduceat(padded[:, 0], bounds)[::2]
    best *= ((1 - absent) / best.sum(1))[:, None]
    ranked = np.argsort(-best, 1, kind="stable")[:, :ALTERNATIVES]
    return ranked + 1, np.take_along_axis(best, ranked, 1), absent, (starts + ends) * FRAME / 2


def _doubtful(chances: np.ndarray) -> np.ndarray:
    """Frames where an unread letter is at its likeliest. The fringe of a letter that was read is not one."""
    letter, chance = chances[:, 1:].argmax(1), np.pad(chances[:, 1:].max(1), 1)
    same = np.pad(letter[1:] == letter[:-1], 1)
    outdone = (same[:-1] & (chance[:-2] > chance[1:-1])) | (same[1:] & (chance[2:] >= chance[1:-1]))
    return np.flatnonzero((chances.argmax(1) == 0) & (chance[1:-1] > DOUBTFUL) & ~outdone)


def _spaces_with_the_next(word: np.ndarray, is_space: np.ndarray) -> np.ndarray:
    following = np.where(is_space, word[-1], word)
    return np.asarray(np.minimum.accumulate(following[::-1])[::-1])


def _cuts(centres: np.ndarray, reach: np.ndarray, word: np.ndarray, image: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Neighbours share the room between them as their usual extents do, and part where there is least ink."""
    after, before = np.maximum(reach[:-1, 1], 0.5), np.maximum(reach[1:, 0], 0.5)
    expected = centres[:-1] + np.diff(centres) * after / (after + before)
    moves = np.arange(-LEEWAY, LEEWAY + 1)
    tried = np.clip(expected.round().astype(int)[:, None] + moves, 1, image.shape[1] - 1)
    ink = image.sum(0, np.int32)
    costs = (ink[tried] + ink[tried - 1]) / 2 + INK_FOR_A_COLUMN * moves**2
    cuts = tried[np.arange(len(tried)), costs.argmin(1)] if len(tried) else np.zeros(0)
    together = word[1:] == word[:-1]
    # A stop or a bracket at either end of a word is no part of its letter.
    left, right = (centres + way * (WIDEST * reach[:, side] + LINE_SIZE / 2) for side, way in enumerate((-1, 1)))
    left[1:], right[:-1] = np.where(together, cuts, left[1:]), np.where(together, cuts, right[:-1])
    left = np.clip(left, spans[word, 0], spans[word, 1] - 1)
    return np.stack([left, np.clip(right, left + 1, spans[word, 1])], 1)
