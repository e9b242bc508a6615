"""Ranking known writers for a questioned document."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from ..engine.card import Calibration
from ..engine.description import Profile
from ..engine.pooling import scores_against, scores_of
from .cautions import about_writer, own_scores, two_hands
from .duplicates import are_duplicates, duplicate_pairs, worth_checking
from .outcome import bounded, decide, field_warnings
from .pooled import Pooled, pooled
from .results import Candidate, Caution, CautionKind, Outcome, Ranking, Verification

LARGEST_CROSS_CHECK = 2000
"""Beyond this many exemplars, copies are sought within each writer only: every pair would be too many."""


class KnownWriters:
    """A writer's score and ratio depend on that writer's exemplars, the questioned document and the model alone."""

    def __init__(
        self,
        known: Mapping[str, Mapping[str, Profile | None]],
        calibration: Calibration | None,
        styles: Mapping[str, str] | None = None,
    ) -> None:
        self._calibration, self._styles = calibration, styles or {}
        self._notes: list[Caution] = []
        self._copies: dict[tuple[str, str], str] = {}
        self._all = [(w, key, p) for w, exemplars in known.items() for key, p in exemplars.items() if p is not None]
        self._exemplars = {writer: self._counted_once(writer, exemplars) for writer, exemplars in known.items()}
        self._pooled = {w: pooled(list(exemplars.values())) for w, exemplars in self._exemplars.items() if exemplars}
        self._vectors = np.array([profile.vector for _, _, profile in self._all])
        self._amounts = np.array([profile.amount for _, _, profile in self._all])

    @cached_property
    def warnings(self) -> tuple[Caution, ...]:
        """About the exemplars alone."""
        notes = list(self._notes)
        for writer, exemplars in self._exemplars.items():
            notes += about_writer(writer, exemplars, self._calibration)
        kept = [(w, key, profile) for w, exemplars in self._exemplars.items() for key, profile in exemplars.items()]
        if len(kept) <= LARGEST_CROSS_CHECK:
            message = "The same writing is enrolled under two writers. At least one of them is wrong."
            for first, second in duplicate_pairs([profile for _, _, profile in kept], self._calibration):
                notes.append(
                    Caution(CautionKind.DUPLICATE, message, kept[second][0], (kept[first][1], kept[second][1]))
                )
        return tuple(notes)

    def rank(self, questioned: Profile | None, style: str | None = None) -> Ranking:
        if questioned is None:
            return Ranking(Outcome.TOO_LITTLE_WRITING, (), (), "No handwriting was found.")
        usable, warnings = self._usable(questioned, style)
        warnings += two_hands(questioned, self._calibration)
        pools = self._pooled | {w: pooled(list(exemplars.values())) for w, exemplars in usable.items() if exemplars}
        exemplars = self._exemplars | usable
        writers = [writer for writer in exemplars if exemplars[writer]]
        scores = scores_against([pools[writer].vector for writer in writers], questioned.vector)
        amounts = np.array([pools[writer].amount for writer in writers])
        # A score from a scrap and a score from a page mean different things, so the ratio sets the order.
        strengths = self._calibration.unbounded(scores, questioned.amount, amounts) if self._calibration else scores
        warnings += field_warnings(strengths, questioned.amount, amounts, self._calibration)
        order = np.argsort(-strengths, kind="stable")
        ratios = bounded(strengths, questioned.amount, amounts, self._calibration)
        candidates = [Candidate(writers[i], float(scores[i]), ratios[i], tuple(exemplars[writers[i]])) for i in order]
        candidates += [Candidate(writer, None, None, ()) for writer in exemplars if not exemplars[writer]]
        outcome, reason = decide(
            strengths[order], amounts[order], questioned.amount, warnings, candidates, self._calibration
        )
        return Ranking(outcome, tuple(candidates), tuple(warnings), reason)

    def reference(self, writer: str, questioned: Profile, style: str | None = None) -> np.ndarray | None:
        """The vector that `questioned` is scored against for this writer."""
        pool, _ = self._pool(writer, questioned, style)
        return pool.vector if pool else None

    def verify(self, questioned: Profile, writer: str, style: str | None = None) -> Verification | None:
        pool, exemplars = self._pool(writer, questioned, style)
        if pool is None:
            return None
        score, calibration = float(scores_of(pool.vector, questioned.vector)), self._calibration
        own = tuple(value for _, value, _ in own_scores(exemplars))
        spreads = (
            [calibration.spread(questioned.amount, pool.amount, same=s) for s in (True, False)] if calibration else []
        )
        marks = [0, score, *own, *(mean + side * 3.5 * deviation for mean, deviation in spreads for side in (-1, 1))]
        axis = np.linspace(min(marks) - 0.03, max(marks) + 0.03, 201)
        if calibration is None:
            return Verification(score, None, own, axis, np.zeros(0), np.zeros(0))
        densities = []
        for mean, deviation in spreads:
            densities.append(np.exp(-0.5 * ((axis - mean) / deviation) ** 2) / (deviation * np.sqrt(2 * np.pi)))
        amounts = np.array([pool.amount])
        (ratio,) = bounded(
            calibration.unbounded(score, questioned.amount, amounts), questioned.amount, amounts, calibration
        )
        return Verification(score, ratio, own, axis, *densities)

    def _pool(self, writer: str, questioned: Profile, style: str | None) -> tuple[Pooled | None, dict[str, Profile]]:
        exemplars = (self._exemplars | self._usable(questioned, style)[0]).get(writer, {})
        return pooled(list(exemplars.values())) if exemplars else None, exemplars

    def _counted_once(self, writer: str, exemplars: Mapping[str, Profile | None]) -> dict[str, Profile]:
        """Of copies, the one with most writing stands."""
        written = {key: profile for key, profile in exemplars.items() if profile is not None}
        for key in (key for key in exemplars if key not in written):
            self._notes.append(
                Caution(CautionKind.NO_HANDWRITING, "No handwriting was found in this exemplar.", writer, (key,))
            )
        if len(written) < 2:
            return written
        keys = sorted(written, key=lambda key: -written[key].amount)
        for first, second in duplicate_pairs([written[key] for key in keys], self._calibration):
            if (writer, keys[second]) not in self._copies and (writer, keys[first]) not in self._copies:
                self._copies[writer, keys[second]] = keys[first]
                message = "These exemplars are copies of the same writing, and count as one."
                self._notes.append(Caution(CautionKind.DUPLICATE, message, writer, (keys[first], keys[second])))
        return {key: profile for key, profile in written.items() if (writer, key) not in self._copies}

    def _usable(self, questioned: Profile, style: str | None) -> tuple[dict[str, dict[str, Profile]], list[Caution]]:
        """The exemplars left to each writer who loses some for this comparison, and why."""
        usable: dict[str, dict[str, Profile]] = {}
        warnings = []
        if not self._all:
            return usable, []
        near = worth_checking(
            scores_of(self._vectors, questioned.vector), questioned.amount, self._amounts, self._calibration
        )
        for writer, key, profile in (self._all[index] for index in np.flatnonzero(near)):
            if are_duplicates(questioned.fingerprint, profile.fingerprint):
                usable.setdefault(writer, dict(self._exemplars[writer])).pop(self._copies.get((writer, key), key), None)
                message = "The questioned writing is a copy of this exemplar, which was left out of the comparison."
                warnings.append(Caution(CautionKind.DUPLICATE, message, writer, (key,)))
        for writer, exemplars in (self._exemplars | usable).items() if style else ():
            unlike = tuple(key for key in exemplars if (self._styles.get(key) or style) != style)
            if unlike and len(unlike) < len(exemplars):
                usable[writer] = {key: profile for key, profile in exemplars.items() if key not in unlike}
                message = "These exemplars are in another style than the questioned writing, and were left out."
                warnings.append(Caution(CautionKind.UNLIKE_STYLES, message, writer, unlike))
            elif unlike:
                message = "The known writing is in another style. That was not validated: a low score does not exclude."
                warnings.append(Caution(CautionKind.UNLIKE_STYLES, message, writer, unlike))
        return usable, warnings
