"""A page's regions of writing, each upright at its own size, from whichever ink shows them best.

Ink is first told from paper by its darkness, which is quick and exact on a plain page. Where that leaves damaged words
or much that is not writing, the ink network looks too.
"""

from dataclasses import dataclass
from itertools import accumulate

import cv2
import numpy as np

from ..scans.page import Page
from .blocks import blocks_of
from .geometry import distances, warp
from .level import LooseInk, learned_ink, loose_ink
from .model import PageEdits, Reason
from .orientation import Oriented, right_way_round
from .suitability import look_at, runs_from_the_right
from .upright import Upright
from .words import paint

SOUND, RUINED = 0.14, 0.45
"""The damage up to which words need no second look, and that at which they are worth nothing."""
CLUTTERED = 0.1
"""Other ink, as a share of the words' own, from which a page gets a second look."""
SPECK, SPECKS_A_WORD = 0.05, 3
"""The area of a dot, in squares of the writing's size, and more of them than any script sets clear of its letters."""
RULED = 0.05
"""Ruling, as a share of the words' ink."""
CROSSED, MUCH_PRINT = 0.04, 0.3
"""The share of the words that print may touch, and print among their lines as a share of their ink. A stamp swallows
the words that it covers, and a letterhead does neither."""
MORE_DAMAGE, WRITING_NEEDED = (-0.015, 0, 0.02), (0.8, 0.97, 1.3)
"""The network's ink is taken if it gives so many times the sound writing, for so much more damage."""
MANY_WORDS = 25
"""Fewer in the network's ink must be sound and in a plain script, or they may be scraps of print or of a picture."""
CLOSER_LOOK = 40
"""Words, by which the two are compared."""
BEST_SIZE, SIZES, GRAINY_SIZE = 22, (13, 40), 14
"""Of the writing, in the network's pixels. Outside that range it looks again at the best. If the words are still
damaged it looks again at the last, where grain averages out."""
MOST_REGIONS, LEAST_WORDS, LEAST_INK, MOST_DAMAGE = 4, 3, 0.04, 0.2
"""A further region has so many words in a plain script, this share of the first one's ink, and no more damage."""
KEPT_APART = 0.9
"""Blocks are read apart if that keeps this share of the writing."""


@dataclass(frozen=True, eq=False)
class Regions:
    parts: list[Oriented]
    """In the order in which they were found. The first may have no words."""
    dark: LooseInk | None
    """All that is darker than the paper, where the parts are in the network's ink instead."""


def find_regions(page: Page, edits: PageEdits) -> Regions:
    dark = loose_ink(page, edits)
    parts = _parts(dark, edits)
    overruled = edits.words is not None and _is_all_print(parts[0].upright)
    if not overruled and _needs_second_look(parts) and _is_better(learned := _learned(page, edits), parts):
        return Regions(_in_blocks(learned, edits), dark)
    return Regions(_in_blocks(parts, edits), None)


def _is_all_print(page: Upright) -> bool:
    """Very regular lettering may pass for it. Its ink is sound, so the examiner's boxes take that."""
    printed = sum(word.area for word, reason in page.rejected if reason is Reason.PRINT)
    return not page.words and printed > (1 - CLUTTERED) * cv2.countNonZero(page.mask)


def _in_blocks(parts: list[Oriented], edits: PageEdits) -> list[Oriented]:
    loose, upright, looks, *_ = parts[0]
    if looks is None:
        return parts
    blocks = blocks_of(upright, loose.mask, from_the_right=runs_from_the_right(upright.words, looks))
    apart = [part for mask in blocks for part in _parts(loose.only(mask), edits)]
    return apart if sum(map(_written, apart)) >= KEPT_APART * sum(map(_written, parts)) else parts


def _is_better(learned: list[Oriented], parts: list[Oriented]) -> bool:
    if (looks := learned[0].looks) is None:
        return False
    many = len(learned[0].upright.words) >= MANY_WORDS and sum(map(_written, learned)) > _clutter(learned[-1])
    if not many and not (learned[0].is_plain and looks.damage < SOUND):
        return False
    if parts[0].looks is None:
        return True
    (more, damage), (before, earlier_damage) = _sound_writing(learned), _sound_writing(parts)
    return bool(more > np.interp(damage - earlier_damage, MORE_DAMAGE, WRITING_NEEDED) * before)


def _parts(loose: LooseInk, edits: PageEdits) -> list[Oriented]:
    """What one reading leaves over is read again, since it may be writing that runs another way."""
    parts = [right_way_round(loose, edits.rotation)]
    while len(parts) < MOST_REGIONS and parts[-1].upright.words and edits.rotation is None:
        if _clutter(parts[-1]) < LEAST_INK * _written(parts[0]):
            break
        more = right_way_round(parts[-1].loose.only(_left_over(parts[-1])), None)
        if not (more.looks and more.is_plain and more.looks.damage < MOST_DAMAGE):
            break
        if len(more.upright.words) < LEAST_WORDS or more.loose.sense != parts[0].loose.sense:
            break
        parts[-1:] = parts[-1]._replace(read_again=True), more
    return parts


def _written(part: Oriented) -> int:
    return sum(word.area for word in part.upright.words)


def _clutter(part: Oriented) -> int:
    return sum(word.area for word, reason in part.upright.rejected if reason is Reason.NOT_WRITING)


def _left_over(part: Oriented) -> np.ndarray:
    taken = np.zeros_like(part.upright.mask)
    paint(taken, [*part.upright.words, *(word for word, reason in part.upright.rejected if reason is Reason.PRINT)], 1)
    taken = cv2.dilate(taken, np.ones((5, 5), np.uint8))
    back = warp(taken, np.linalg.inv(part.upright.from_loose), part.loose.mask.shape[::-1], smooth=False)  # type: ignore[arg-type]
    return cv2.subtract(part.loose.mask, back)


def _needs_second_look(parts: list[Oriented]) -> bool:
    looks = parts[0].looks
    if looks is None:
        return bool(parts[0].loose.mask.any()) and not parts[0].shows_through
    cluttered = _clutter(parts[-1]) + parts[0].loose.beyond > CLUTTERED * sum(map(_written, parts))
    return looks.damage > SOUND or cluttered or _is_speckled(parts[0]) or _is_overprinted(parts[0].upright)


def _is_speckled(part: Oriented) -> bool:
    """Dots that cling to the words change a hand's looks, and hardly its ink.

    Those beside a stroke are taken for a dry pen's crumbs, unless they may be what is left of some ruling.
    """
    page = part.upright
    ruled = cv2.countNonZero(part.loose.removed[Reason.RULING]) > RULED * _written(part)
    firsts = accumulate((len(line.areas) for line in page.lines), initial=0)
    marks = np.concatenate([line.marks + first for line, first in zip(page.lines, firsts, strict=False)]).repeat(2)
    specks = np.concatenate([line.areas for line in page.lines])[marks] < SPECK * page.size**2
    if not ruled:
        columns, rows = (np.concatenate([line.spans.ends() for line in page.lines]).T * 3 / page.size).astype(int)
        solid = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
        solid[rows[~specks], columns[~specks]] = 1
        specks &= cv2.dilate(solid, np.ones((3, 3), np.uint8))[rows, columns] == 0
    return len(np.unique(marks[specks])) > SPECKS_A_WORD * len(page.words)


def _is_overprinted(page: Upright) -> bool:
    printed, written = [word for word, reason in page.rejected if reason is Reason.PRINT], page.words
    apart = distances([word.bounds for word in written], [word.bounds for word in printed])
    top, bottom = min(word.bounds[1] for word in written), max(word.bounds[3] for word in written)
    among = sum(word.area for word in printed if word.bounds[3] > top and word.bounds[1] < bottom)
    touched = np.any(apart.max(2) < page.size / 2, 1)
    return bool(touched.mean() > CROSSED) or among > MUCH_PRINT * sum(word.area for word in written)


def _learned(page: Page, edits: PageEdits) -> list[Oriented]:
    loose, scale = learned_ink(page, edits)
    parts = _parts(loose, edits)
    first = parts[0]
    size = first.upright.size * np.sqrt(abs(np.linalg.det(first.to_page))) * scale if first.looks else 0
    fitting = SIZES[0] <= size <= SIZES[1]
    grainy = fitting and first.looks and first.looks.damage > SOUND and size > (GRAINY_SIZE + BEST_SIZE) / 2
    if (fitting and not grainy) or not loose.mask.any():
        return parts
    wanted = GRAINY_SIZE if grainy else BEST_SIZE
    again = _parts(learned_ink(page, edits, scale * (wanted / size if size else 2))[0], edits)
    return max(parts, again, key=lambda each: _sound_writing(each)[0])


def _sound_writing(parts: list[Oriented]) -> tuple[float, float]:
    """Its length in letters less its damage, and the damage of its first part."""
    written = [part.upright for part in parts if part.looks]
    damage = [look_at(each.words, each.size, each.pen, CLOSER_LOOK).damage for each in written]
    lengths = [sum(word.image.shape[1] for word in each.words) / each.size for each in written]
    return float(np.dot(lengths, np.maximum(0, 1 - np.array(damage) / RUINED))), next(iter(damage), 1.0)
