"""Recognises a document that was pasted together from the words of other documents in the comparison."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..engine.description import Profile
from ..engine.shared_words import in_same_order, shared_words
from .duplicates import MIN_COPY_SCORE
from .scope_check import PASTED
from .writing import Writing

MIN_PASTED_WORDS, MIN_PASTED_SHARE = 3, 0.25
"""A document was pasted together if this many of its longer words, and this share of them, are found elsewhere."""
MOST_SOURCES = 50
"""Words are sought only in so many of the most similar documents, which bounds the time in a large series."""


def is_pasted_from(profile: Profile, others: Sequence[Profile], vectors: np.ndarray) -> bool:
    """Return whether many of a document's words are exact copies of words in `others`, in another order.

    `vectors` has the embedding of each of `others`. Words that keep their order make a duplicate of the page, which is
    detected elsewhere.
    """
    scores = vectors @ profile.vector if others else np.zeros(0)
    rearranged, copied = set[int](), set[int]()
    for index in np.argsort(-scores)[: min(MOST_SOURCES, (scores > MIN_COPY_SCORE).sum())].tolist():
        if others[index] is not profile:
            pairs = shared_words(profile.fingerprint, others[index].fingerprint)
            (copied if in_same_order(pairs) else rearranged).update(pairs[:, 0].tolist())
    return len(rearranged - copied) >= max(MIN_PASTED_WORDS, MIN_PASTED_SHARE * len(profile.fingerprint.places))


def as_pasted(writing: Writing) -> Writing:
    """Return the writing with its likelihood ratios withheld because it was pasted together."""
    return replace(writing, check=replace(writing.check, reason=PASTED))
