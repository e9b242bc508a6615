"""Warnings about documents taken by themselves, and about one writer's exemplars."""

from collections.abc import Iterator, Mapping

from ..engine.card import Calibration
from ..engine.description import Profile
from ..engine.pooling import scores_of
from .pooled import pooled
from .results import Caution, CautionKind

UNLIKE = -0.5
"""An exemplar is odd when its unbounded log10 ratio against the writer's others is below this."""


def two_hands(
    profile: Profile, calibration: Calibration | None, writer: str | None = None, documents: tuple[str, ...] = ()
) -> Iterator[Caution]:
    if calibration and profile.unity < calibration.two_hands:
        message = "This document seems to hold two hands or two styles. Keep one region, or make each a document."
        yield Caution(CautionKind.TWO_HANDS, message, writer, documents)


def own_scores(exemplars: Mapping[str, Profile]) -> Iterator[tuple[str, float, float]]:
    """Each exemplar, its score against the others together, and their amount of writing."""
    for key, profile in exemplars.items() if len(exemplars) > 1 else ():
        others = pooled([other for name, other in exemplars.items() if name != key])
        yield key, float(scores_of(others.vector, profile.vector)), others.amount


def about_writer(writer: str, exemplars: Mapping[str, Profile], calibration: Calibration | None) -> Iterator[Caution]:
    if calibration is None or not exemplars:
        return
    if (amount := sum(profile.amount for profile in exemplars.values())) < calibration.ample_words:
        message = (
            f"There is little known writing: the length of about {max(1, round(amount))} average words, "
            f"where {calibration.ample_words:.0f} or more are wanted."
        )
        yield Caution(CautionKind.LITTLE_KNOWN_WRITING, message, writer)
    for key, profile in exemplars.items():
        yield from two_hands(profile, calibration, writer, (key,))
    odd = [
        key
        for key, score, others in own_scores(exemplars)
        if calibration.unbounded(score, exemplars[key].amount, others) < UNLIKE
    ]
    if odd and len(exemplars) == 2:
        message = "The writer's two exemplars are unlike each other. Check that both are by this writer, in one style."
        yield Caution(CautionKind.ODD_EXEMPLAR, message, writer, tuple(exemplars))
        return
    for key in odd:
        message = "This exemplar is unlike the writer's others. Check that it is by this writer, in the same style."
        yield Caution(CautionKind.ODD_EXEMPLAR, message, writer, (key,))
