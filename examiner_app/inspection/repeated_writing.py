"""Finds the writing that repeats on one page or between pages, and words a finding for each occurrence."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..engine.fingerprint import ALIKE
from ..engine.self_similarity import repeats_itself
from ..engine.shared_words import MIN_CORRELATION, aligned_correlation, in_same_order
from ..layout.elements import Box
from ..layout.geometry import enclosing_box
from .copy_move import Copy, boxes_overlap, copies_within, copy_between
from .findings import Counterpart, Finding, FindingKind
from .strips import PageStrips
from .wording import repeat_message


@dataclass(frozen=True)
class SearchParameters:
    """Limits on the search for words that were copied from one page to another."""

    min_aligned_correlation: float = 0.93
    """Two words are overlaid in full only if their aligned thumbnails correlate this well."""
    same_page_share: float = 0.4
    min_same_page_words: int = 4
    """Two pages are copies of one page if they share, in order, this share of the shorter's words, and this many."""
    examples: int = 4
    """The number of repeats that are listed for a page in a handwriting font."""
    max_words: int = 50_000
    """Every word is compared with every other, so with more words than this the search is left out."""


SEARCH = SearchParameters()
_SELF_COPIED = (
    "Many letters on this page are exact copies of one another. "
    "The writing may have been set in a handwriting font, or pasted together."
)


@dataclass(frozen=True, eq=False)
class WrittenPage:
    """The handwriting of one page, and where the page belongs."""

    document: str
    index: int
    part: str
    writing: PageStrips

    def name(self, seen_from: "WrittenPage") -> str:
        """Return how a message about another page names this one."""
        if self is seen_from:
            return "this page"
        return f"page {self.index + 1}" + ("" if self.document == seen_from.document else f" of {self.document}")


def repeats_within(page: WrittenPage) -> list[Finding]:
    """Return a finding for each piece of writing that is an exact copy of another on the same page."""
    strips, findings = page.writing.strips, []
    if repeats_itself([each.ink[y : y + high, x : x + wide] for each in strips for x, y, wide, high in each.words]):
        box = enclosing_box([page.writing.box_on_page(i, box) for i, each in enumerate(strips) for box in each.words])
        findings.append(Finding(FindingKind.REPEATED_WRITING, page.index, box, _SELF_COPIED, page.part))
    occurrences = [each for copy in copies_within(page.writing) for _, each in _both_ways(copy, page, page)]
    return findings + without_overlaps(occurrences)


def repeats_between(
    pages: Sequence[WrittenPage], checkpoint: Callable[[], None]
) -> tuple[list[tuple[str, Finding]], list[tuple[WrittenPage, WrittenPage]]]:
    """Find handwritten words that were copied from one page to another, and pages that duplicate one another.

    Return a list of (document id, finding) pairs and a list of pairs of duplicate pages. A page that duplicates another
    as a whole, such as a second scan of it, appears only in the second list.
    """
    findings, duplicates = list[tuple[str, Finding]](), []
    for page, other, words, alike in _similar_pages([each for each in pages if each.writing.words], checkpoint):
        first, second = page.writing.fingerprint, other.writing.fingerprint
        needed = max(SEARCH.min_same_page_words, SEARCH.same_page_share * min(len(first.places), len(second.places)))
        if alike.sum() >= min(needed, max(len(first.places), len(second.places), 2)) and in_same_order(words[alike]):
            duplicates.append((page, other))
            continue
        likeness = aligned_correlation(first.thumbnails[words[:, 0]], second.thumbnails[words[:, 1]])
        for word, other_word in words[likeness > SEARCH.min_aligned_correlation].tolist():
            if copy := copy_between(page.writing, word, other.writing, other_word):
                findings += _both_ways(copy, page, other)
    return findings, duplicates


def _similar_pages(
    pages: Sequence[WrittenPage], checkpoint: Callable[[], None]
) -> Iterator[tuple[WrittenPage, WrittenPage, np.ndarray, np.ndarray]]:
    """Yield each page with each earlier page that has similar words, those words' indices, and which are much alike."""
    if len(pages) < 2:
        return
    patterns = np.concatenate([each.writing.fingerprint.patterns for each in pages])
    starts = np.cumsum([0, *(len(each.writing.words) for each in pages)])
    for number, page in enumerate(pages[1:], 1):
        checkpoint()
        own, earlier = patterns[starts[number] : starts[number + 1]], patterns[: starts[number]]
        best = (earlier @ own.T).max(1)
        for other in np.flatnonzero(np.maximum.reduceat(best, starts[:number]) > MIN_CORRELATION).tolist():
            likeness = own @ patterns[starts[other] : starts[other + 1]].T
            words = np.flatnonzero(likeness.max(1) > MIN_CORRELATION)
            yield (
                page,
                pages[other],
                np.column_stack([words, likeness[words].argmax(1)]),
                likeness[words].max(1) > ALIKE,
            )


def _both_ways(copy: Copy, first: WrittenPage, second: WrittenPage) -> list[tuple[str, Finding]]:
    return [
        (first.document, _finding(first, copy.first, second, copy.second, copy.matrix)),
        (second.document, _finding(second, copy.second, first, copy.first, np.linalg.inv(copy.matrix))),
    ]


def _finding(page: WrittenPage, box: Box, other: WrittenPage, other_box: Box, matrix: np.ndarray) -> Finding:
    message = repeat_message(other.name(page))
    document = None if other.document == page.document else other.document
    counterpart = Counterpart(document, other.index, other_box, tuple(map(tuple, matrix.tolist())))
    return Finding(FindingKind.REPEATED_WRITING, page.index, box, message, page.part, counterpart=counterpart)


def with_few_examples(findings: Sequence[Finding]) -> list[Finding]:
    """Keep only the longest findings of copied writing on a page that has very many, such as one in a handwriting
    font."""
    room = {each.page: SEARCH.examples for each in findings if each.message == _SELF_COPIED}
    kept = []
    for each in sorted(findings, key=lambda each: -(each.box or (0,) * 4)[2]):
        if each.counterpart and each.page in room:
            room[each.page] -= 1
            if room[each.page] < 0:
                continue
        kept.append(each)
    return kept


def without_overlaps(findings: Sequence[Finding]) -> list[Finding]:
    """Return the findings of copied writing, keeping only the largest of any that overlap on the page."""
    kept: dict[int | None, list[tuple[Box, Finding]]] = {}
    for box, finding in sorted(((each.box, each) for each in findings if each.box), key=lambda pair: -pair[0][2]):
        on_page = kept.setdefault(finding.page, [])
        if not any(boxes_overlap(box, other) for other, _ in on_page):
            on_page.append((box, finding))
    return [finding for on_page in kept.values() for _, finding in on_page]
