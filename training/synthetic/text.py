"""Harmless random sentences for synthetic writers to write."""

from collections.abc import Iterator

import numpy as np

_WHO = (
    "The baker, My neighbour, Our teacher, A young farmer, His brother, Every visitor, Her uncle, The quiet judge, "
    "One old sailor, Your cousin, Somebody from town, Another guest, That lazy porter, Both children"
)
_DID = (
    "carried, painted, found, quickly packed, forgot, brought, weighed, gladly fixed, counted, moved, borrowed, "
    "left, always kept, never opened, just bought"
)
_WHAT = (
    "seven yellow boxes, the heavy basket, some fresh bread, a dozen apples, those wooden chairs, five green jugs, "
    "an empty wagon, their winter coats, the garden gate, many small parcels, two square mirrors, her best kettle"
)
_WHERE = (
    "before the market closed, near the river bridge, during the long summer, behind the village hall, "
    "while we were away, on the way home, after supper last night, under the plum trees, with great care, "
    "for the spring fair, early this morning, beside the frozen lake"
)


def endless_words(seed: int) -> Iterator[str]:
    """Yield the words of endless random sentences, which depend only on the seed."""
    rng = np.random.default_rng([seed, 2])
    while True:
        yield from (" ".join(rng.choice(part.split(", ")) for part in (_WHO, _DID, _WHAT, _WHERE)) + ".").split()
