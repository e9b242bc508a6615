"""Warnings about documents taken by themselves, and about one writer's exemplars."""

from collections.abc import Iterable, Iterator, Mapping

from ..engine.calibration import Calibration
from ..engine.description import Profile
from ..engine.pooling import scores_of
from ..engine.scope import Scope
from ..text import counted
from .field import LEAST_WORDS
from .guard import Standing
from .pooled import pooled
from .results import Caution, CautionKind

UNLIKE = -0.5
"""An exemplar is odd when its unbounded log10 ratio against the writer's others is below this."""


def about_document(profile: Profile, writer: str | None = None, documents: tuple[str, ...] = ()) -> Iterator[Caution]:
    if profile.hands:
        second = [each for each in profile.hands if each.hand == 2]
        where = f"{counted(sum(len(each.words) for each in second), 'word')} on {_pages(each.page for each in second)}"
        message = f"This document seems to hold two hands or two styles: {where} are unlike the rest."
        advice = "Keep one, or make each a document."
        yield Caution(CautionKind.TWO_HANDS, f"{message} {advice}", writer, documents, profile.hands)
    if profile.repeats:
        message = (
            f"This document holds the same writing more than once. It counts once, without {_pages(profile.repeats)}."
        )
        yield Caution(CautionKind.REPEATED_PAGE, message, writer, documents)


def _pages(indices: Iterable[int]) -> str:
    numbers = [str(index + 1) for index in sorted(set(indices))]
    return f"page{'s' * (len(numbers) > 1)} {', '.join(numbers)}"


def own_scores(exemplars: Mapping[str, Profile]) -> Iterator[tuple[str, float, float]]:
    """Each exemplar, its score against the others together, and their amount of writing."""
    for key, profile in exemplars.items() if len(exemplars) > 1 else ():
        others = pooled([other for name, other in exemplars.items() if name != key])
        yield key, float(scores_of(others.vector, profile.vector)), others.amount


def about_writer(
    writer: str, exemplars: Mapping[str, Profile], standings: Mapping[Profile, Standing], scope: Scope | None
) -> Iterator[Caution]:
    for key, profile in exemplars.items():
        yield from about_document(profile, writer, (key,))
    if scope is None or not exemplars:
        return
    wanted = scope.nearest_calibration(next(iter(exemplars.values())).suitability).ample_words
    if (amount := sum(profile.amount for profile in exemplars.values())) < wanted:
        message = (
            f"There is little known writing: the length of about {max(1, round(amount))} average words, "
            f"where {wanted:.0f} or more are wanted."
        )
        yield Caution(CautionKind.LITTLE_KNOWN_WRITING, message, writer)
    by_script: dict[str, dict[str, Profile]] = {}
    for key, profile in exemplars.items():
        if script := standings[profile].script:
            by_script.setdefault(script, {})[key] = profile
    for key, profile in exemplars.items():
        if (obstacle := standings[profile].obstacle) and (by_script or profile.amount >= LEAST_WORDS):
            fate = "It is left out of the writer's ratios." if by_script else "It gives no ratio."
            yield Caution(obstacle.kind, f"This exemplar {obstacle.fault}. {fate} {obstacle.remedy}", writer, (key,))
    if len(by_script) > 1:
        message = f"The exemplars are in {' and '.join(by_script)} script. A ratio rests on those of one script."
        yield Caution(CautionKind.TWO_SCRIPTS, message, writer)
    for script, own in by_script.items():
        yield from _odd_exemplars(writer, own, scope.between(script, script) or scope.general)


def _odd_exemplars(writer: str, exemplars: Mapping[str, Profile], calibration: Calibration) -> Iterator[Caution]:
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
