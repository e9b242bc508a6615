"""Identifiers for words, lines and regions that stay the same when an examiner edits a page."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from .elements import Box, Line, PageLayout, Region
from .geometry import pairwise_iou

SAME_WORD_IOU = 0.3
"""A box that was resized, split or detected again is the same word from this intersection over union."""


def layout_element_id(kind: str, page: int, box: Box) -> str:
    """Return the id of a "word", "line" or "region" on the page with this index.

    It is a hash of the (first) word's box, so detecting the same word again gives the same id.
    """
    return kind[0] + hashlib.sha256(repr((page, tuple(box))).encode()).hexdigest()[:10]


def inherit_ids(layout: PageLayout, earlier: PageLayout) -> PageLayout:
    """Return `layout` with the ids of an earlier layout of the same page.

    A word takes the id of the earlier word that it overlaps most. A line or region takes the id of the earlier one that
    held most of its words.
    """
    if not layout.words or not earlier.words:
        return layout
    shared = pairwise_iou([word.box for word in layout.words], [word.box for word in earlier.words])
    pairs = sorted(np.argwhere(shared >= SAME_WORD_IOU).tolist(), key=lambda pair: -shared[tuple(pair)])
    words = _one_to_one((layout.words[new].id, earlier.words[old].id) for new, old in pairs)
    words = _unique([word.id for word in layout.words], words)
    lines, regions = (
        _match_by_words(new, old, words)
        for new, old in ((layout.lines, earlier.lines), (layout.regions, earlier.regions))
    )

    def renamed(line: Line) -> Line:
        return Line(lines[line.id], tuple(replace(word, id=words[word.id]) for word in line.words))

    kept = (replace(each, id=regions[each.id], lines=tuple(map(renamed, each.lines))) for each in layout.regions)
    return replace(layout, regions=tuple(kept))


def _match_by_words(
    new: Sequence[Line | Region], old: Sequence[Line | Region], words: Mapping[str, str]
) -> dict[str, str]:
    was_in = {word.id: each.id for each in old for word in each.words}
    votes = Counter((each.id, was_in[words[w.id]]) for each in new for w in each.words if words[w.id] in was_in)
    return _unique([each.id for each in new], _one_to_one(pair for pair, _ in votes.most_common()))


def _one_to_one(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Match new ids to old ids, using each at most once. Pairs that come first take priority."""
    matched, taken = dict[str, str](), set[str]()
    for new, old in pairs:
        if new not in matched and old not in taken:
            matched[new] = old
            taken.add(old)
    return matched


def _unique(ids: Sequence[str], matched: Mapping[str, str]) -> dict[str, str]:
    """Map every id to a unique one. An id without a match is kept, unless another element has inherited it."""
    found, taken = dict(matched), set(matched.values())
    for key in (key for key in ids if key not in matched):
        found[key] = key
        while found[key] in taken:
            found[key] += "+"
        taken.add(found[key])
    return found
