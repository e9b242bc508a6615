"""Checking a page's orientation against its script: a mirror image, or a turn that an unknown script only suggests."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .level import LooseInk
from .model import MIRRORED, TURNED, Reason, Suitability
from .suitability import look_at
from .upright import Upright, read_upright

LEAST_WORDS = 4
"""Fewer say too little about their script."""
MAYBE_REVERSED = 1 / 3
"""The share that must look reversed before the page is tried another way."""
SURE = 0.8
"""The share of one script that shows a mirror to be right. An unknown script seldom has it."""
SHOWING_THROUGH = 0.35
"""Mirrored writing that is no deeper than this is on the other side of the paper."""
OVER, STILL_TURNED = 135, 0.5
"""A greater turn, in degrees, has set the page on its head. It stands if this share looks turned as the page came."""


class Oriented(NamedTuple):
    loose: LooseInk
    upright: Upright
    looks: Suitability | None
    shows_through: bool = False
    """All that was found is on the other side of the paper."""
    read_again: bool = False
    """What it took for clutter was read again for the next region."""

    @property
    def is_plain(self) -> bool:
        return bool(self.looks and self.looks.scripts.max() >= SURE and self.looks.script not in (MIRRORED, TURNED))

    @property
    def to_page(self) -> np.ndarray:
        return np.linalg.inv(self.upright.from_loose @ self.loose.from_page)

    def share_of(self, *scripts: str) -> float:
        return self.looks.share_of(*scripts) if self.looks else 0.0


def right_way_round(loose: LooseInk, given: float | None) -> Oriented:
    """`given` is the rotation that the examiner set."""

    def read(loose: LooseInk, rotation: float | None) -> Oriented:
        turn = None if rotation is None else loose.sense * (rotation - loose.turn)
        upright = read_upright(loose.ink, turn)
        looks = look_at(upright.words, upright.size, upright.pen) if upright.words else None
        return Oriented(loose, upright, looks)

    loose, upright, *_ = found = read(loose, given)
    if found.share_of(MIRRORED, TURNED) < MAYBE_REVERSED or len(upright.words) < LEAST_WORDS:
        return found
    if (mirrored := read(loose.mirrored(), given)).is_plain:
        if loose.depth > SHOWING_THROUGH:
            return mirrored
        rejected = [*upright.rejected, *((word, Reason.NOT_WRITING) for word in upright.words)]
        return Oriented(loose, replace(upright, words=[], rejected=rejected), None, True)
    if given is None and 180 - abs(upright.turn % 360 - 180) > OVER:
        as_given = read(loose, loose.turn + upright.turn - 180)
        return found if as_given.share_of(TURNED) >= STILL_TURNED else as_given
    return found
