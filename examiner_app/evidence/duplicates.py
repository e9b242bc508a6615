"""Finding copies of one piece of writing, however they were rescanned, cropped, turned or recompressed."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..engine.description import Profile
from ..engine.fingerprint import are_duplicates

MIN_COPY_SCORE = 0.15
"""A copy looks like the same hand, even if it is only a line of its page. Pairs with a lower score are not examined."""


def copies_of(profile: Profile, others: Sequence[Profile], vectors: np.ndarray) -> Iterator[int]:
    """Yield the index of each of `others` that is a copy of this writing. `vectors` has a row for each of them."""
    for index in np.flatnonzero(vectors @ profile.vector > MIN_COPY_SCORE).tolist() if others else ():
        if are_duplicates(others[index].fingerprint, profile.fingerprint):
            yield index


def duplicate_pairs(profiles: Sequence[Profile]) -> Iterator[tuple[int, int]]:
    """Yield the indices of every two documents that are copies of one another, the smaller index first."""
    vectors = np.array([profile.vector for profile in profiles])
    for index, profile in enumerate(profiles):
        yield from ((other, index) for other in copies_of(profile, profiles[:index], vectors[:index]))
