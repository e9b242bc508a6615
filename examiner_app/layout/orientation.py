"""Checks a page's orientation with the suitability network.

This detects mirror images, and undoes a half turn that was made only because the script is unknown.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .binarization import BinarizedPage
from .elements import MIRRORED, TURNED, ExclusionReason, Suitability
from .suitability import sample_suitability
from .upright import UprightPage, find_upright_words


@dataclass(frozen=True)
class OrientationParameters:
    """Thresholds for correcting a page's orientation. Shares are of the writing's ink."""

    min_words: int = 4
    """Fewer words say too little about their script, so their orientation is not checked."""
    min_reversed_share: float = 1 / 3
    """This share must look mirrored or upside down before another orientation is tried."""
    clear_script_share: float = 0.8
    """One script must have this share to confirm a mirror image. An unknown script seldom reaches it."""
    max_show_through_darkness: float = 0.35
    """Mirrored writing that absorbs no more than this share of the light is on the back of the sheet."""
    upside_down_angle: float = 135
    """A rotation by more than this many degrees has turned the page upside down."""
    min_upside_down_share: float = 0.5
    """Such a rotation is kept only if this share looks upside down without it."""


ORIENTATION = OrientationParameters()


class OrientedRegion(NamedTuple):
    """One region of a page during analysis: its ink, its upright words, and their estimated script and copy quality."""

    binarized: BinarizedPage
    upright: UprightPage
    suitability: Suitability | None
    """The suitability of a sample of the words, or None if there are no words."""
    shows_through: bool = False
    """Whether all the ink that was found shows through from the back of the sheet."""
    leftover_reanalysed: bool = False
    """Whether the ink that was rejected as clutter was analysed again and became the next region."""

    @property
    def has_clear_script(self) -> bool:
        """Whether the writing is clearly in one known script, and neither mirrored nor upside down."""
        return bool(
            self.suitability
            and self.suitability.scripts.max() >= ORIENTATION.clear_script_share
            and self.suitability.script not in (MIRRORED, TURNED)
        )

    @property
    def to_page(self) -> np.ndarray:
        """The transform from the upright region to the original page."""
        return np.linalg.inv(self.upright.from_binarized @ self.binarized.from_page)

    def share_of(self, *scripts: str) -> float:
        """Return the share of the writing that looks like any of the named scripts, or 0 if there are no words."""
        return self.suitability.share_of(*scripts) if self.suitability else 0.0


def orient(binarized: BinarizedPage, given: float | None) -> OrientedRegion:
    """Find the words in the ink, mirroring or rotating it where that is needed.

    `given` is the anticlockwise rotation in degrees that the examiner set, if any.
    """

    def analyse(binarized: BinarizedPage, rotation: float | None) -> OrientedRegion:
        remaining = None if rotation is None else binarized.mirror_sign * (rotation - binarized.rotation)
        upright = find_upright_words(binarized.ink, remaining)
        suitability = sample_suitability(upright.words, upright.size, upright.pen) if upright.words else None
        return OrientedRegion(binarized, upright, suitability)

    binarized, upright, *_ = found = analyse(binarized, given)
    if found.share_of(MIRRORED, TURNED) < ORIENTATION.min_reversed_share or len(upright.words) < ORIENTATION.min_words:
        return found
    if (mirrored := analyse(binarized.mirrored(), given)).has_clear_script:
        if binarized.stroke_darkness > ORIENTATION.max_show_through_darkness:
            return mirrored
        rejected = [*upright.rejected, *((word, ExclusionReason.NOT_WRITING) for word in upright.words)]
        return OrientedRegion(binarized, replace(upright, words=[], rejected=rejected), None, True)
    if given is None and 180 - abs(upright.rotation % 360 - 180) > ORIENTATION.upside_down_angle:
        as_given = analyse(binarized, binarized.rotation + upright.rotation - 180)
        return found if as_given.share_of(TURNED) >= ORIENTATION.min_upside_down_share else as_given
    return found
