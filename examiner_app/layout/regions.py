"""A page's regions of writing, each upright at its own size, from whichever ink shows them best.

Ink is first told from paper by its darkness, which is quick and exact on a plain page. Where that leaves damaged words
or much that is not writing, the ink network looks too.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..scans.page import Page
from .geometry import warp
from .ink import pen_width
from .level import LooseInk, learned_ink, loose_ink
from .model import PageEdits, Reason
from .orientation import Oriented, right_way_round
from .suitability import look_at

SOUND, RUINED = 0.14, 0.45
"""The damage up to which words need no second look, and that at which they are worth nothing."""
CLUTTERED = 0.1
"""Other ink, as a share of the words' own, from which a page gets a second look."""
SPECK, SPECKS_A_WORD = 0.05, 3.5
"""The area of a dot, in squares of the writing's size, and more of them than any script has."""
FAR_MORE, AS_MUCH = 1.3, 0.8
"""The network's ink is taken if it gives so much more sound writing, or this share of it with less damage."""
MANY_WORDS = 25
"""Fewer in the network's ink must be sound and in a plain script, or they may be scraps of print or of a picture."""
CLOSER_LOOK = 40
"""Words, by which the two are compared."""
BEST_SIZE, SIZES = 22, (13, 40)
"""Of the writing, in the network's pixels. Outside that range it looks again at the best."""
MOST_REGIONS, LEAST_WORDS, LEAST_INK, MOST_DAMAGE = 4, 3, 0.04, 0.2
"""A further region has so many words in a plain script, this share of the first one's ink, and no more damage."""


@dataclass(frozen=True, eq=False)
class Regions:
    parts: list[Oriented]
    """In the order in which they were found. The first may have no words."""
    dark: LooseInk | None
    """All that is darker than the paper, where the parts are in the network's ink instead."""


def find_regions(page: Page, edits: PageEdits) -> Regions:
    dark = loose_ink(page, edits)
    parts = _parts(page, dark, edits)
    if _needs_second_look(parts) and _is_better(learned := _learned(page, edits), parts):
        return Regions(learned, dark)
    return Regions(parts, None)


def _is_better(learned: list[Oriented], parts: list[Oriented]) -> bool:
    if (looks := learned[0].looks) is None:
        return False
    many = len(learned[0].upright.words) >= MANY_WORDS and sum(map(_written, learned)) > _clutter(learned[-1])
    if not many and not (learned[0].is_plain and looks.damage < SOUND):
        return False
    if parts[0].looks is None:
        return True
    (more, damage), (before, earlier_damage) = _sound_writing(learned), _sound_writing(parts)
    return more > (AS_MUCH if damage < earlier_damage else FAR_MORE) * before


def _parts(page: Page, loose: LooseInk, edits: PageEdits) -> list[Oriented]:
    """What one reading leaves over is read again, since it may be writing that runs another way."""
    parts = [right_way_round(page, loose, edits.rotation)]
    while len(parts) < MOST_REGIONS and parts[-1].upright.words and edits.rotation is None:
        if _clutter(parts[-1]) < LEAST_INK * _written(parts[0]):
            break
        more = right_way_round(page, replace(parts[-1].loose, mask=_left_over(parts[-1])), None)
        if not (more.looks and more.is_plain and more.looks.damage < MOST_DAMAGE):
            break
        if len(more.upright.words) < LEAST_WORDS or more.loose.sense != parts[0].loose.sense:
            break
        parts.append(more)
    return parts


def _written(part: Oriented) -> int:
    return sum(len(word.x) for word in part.upright.words)


def _clutter(part: Oriented) -> int:
    return sum(len(word.x) for word, reason in part.upright.rejected if reason is Reason.NOT_WRITING)


def _left_over(part: Oriented) -> np.ndarray:
    taken = np.zeros_like(part.upright.mask)
    for word in (*part.upright.words, *(word for word, reason in part.upright.rejected if reason is Reason.PRINT)):
        taken[word.y, word.x] = 1
    taken = cv2.dilate(taken, np.ones((5, 5), np.uint8))
    back = warp(taken, np.linalg.inv(part.upright.from_loose), part.loose.mask.shape[::-1], smooth=False)  # type: ignore[arg-type]
    return cv2.subtract(part.loose.mask, back)


def _needs_second_look(parts: list[Oriented]) -> bool:
    looks = parts[0].looks
    if looks is None:
        return bool(parts[0].loose.mask.any()) and not parts[0].shows_through
    others = _clutter(parts[-1]) + _print_among_words(parts[0]) + parts[0].loose.beyond
    return looks.damage > SOUND or _is_speckled(parts[0]) or others > CLUTTERED * sum(map(_written, parts))


def _is_speckled(part: Oriented) -> bool:
    """Dots that cling to the words change a hand's looks, and hardly its ink."""
    areas = np.bincount(np.concatenate([line.marks for line in part.upright.lines]))
    specks = np.count_nonzero((areas > 0) & (areas < SPECK * part.upright.size**2))
    return bool(specks > SPECKS_A_WORD * len(part.upright.words))


def _print_among_words(part: Oriented) -> int:
    """As a stamp is, and a letterhead is not."""
    corners = np.array([word.corner for word in part.upright.words])
    printed = (word for word, reason in part.upright.rejected if reason is Reason.PRINT)
    return sum(len(word.x) for word in printed if corners[:, 1].min() < word.y.mean() < corners[:, 1].max())


def _learned(page: Page, edits: PageEdits) -> list[Oriented]:
    loose, scale = learned_ink(page, edits)
    parts = _parts(page, loose, edits)
    first = parts[0]
    size = first.upright.size * np.sqrt(abs(np.linalg.det(first.to_page))) * scale if first.looks else 0
    if SIZES[0] <= size <= SIZES[1] or not loose.mask.any():
        return parts
    again = _parts(page, learned_ink(page, edits, scale * (BEST_SIZE / size if size else 2))[0], edits)
    return max(parts, again, key=lambda each: _sound_writing(each)[0])


def _sound_writing(parts: list[Oriented]) -> tuple[float, float]:
    """Its length in letters less its damage, and the damage of its first part."""
    written = [part.upright for part in parts if part.looks]
    damage = [look_at(each.words, each.size, pen_width(each.mask), CLOSER_LOOK).damage for each in written]
    lengths = [sum(word.image.shape[1] for word in each.words) / each.size for each in written]
    return float(np.dot(lengths, np.maximum(0, 1 - np.array(damage) / RUINED))), next(iter(damage), 1.0)
