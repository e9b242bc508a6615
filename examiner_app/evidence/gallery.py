"""Comparing one questioned document with many known writings. Rankings and series get their ratios here alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..engine.calibration import Calibration
from ..engine.pooling import scores_against
from ..engine.scope import Scope
from .background import Background
from .scope_check import MIN_WORDS, WithholdReason
from .writing import Writing


@dataclass(frozen=True, eq=False)
class Comparisons:
    """The results of comparing one questioned document with many known writings. Each array has an entry for each."""

    scores: np.ndarray
    strengths: np.ndarray
    """The unbounded strengths, which set the order. They are the scores if the model is not calibrated."""
    log10_lrs: np.ndarray
    """NaN where the ratio is withheld."""
    reliabilities: np.ndarray
    calibrations: np.ndarray
    """The `Calibration` behind each ratio, or None."""
    reasons: np.ndarray
    """The `WithholdReason` that lies with the known writing, or None."""
    with_background: np.ndarray
    """Whether background writers were the reference population."""


class Gallery:
    """A set of known writings that is prepared once for comparison with many questioned documents.

    The result for one known writing never depends on which others are in the set.
    """

    def __init__(
        self, members: Sequence[Writing], scope: Scope | None, backgrounds: Mapping[str, Background] | None = None
    ) -> None:
        self.members, self._scope, self._backgrounds = members, scope, backgrounds or {}
        figures = [(e.amount, e.check.penalty, e.check.reliability, e.check.reliability_against) for e in members]
        self._amounts, self._penalties, self._reliabilities, self._against = np.reshape(figures, (-1, 4)).T
        groups: dict[object, list[int]] = {}
        for index, each in enumerate(members):
            groups.setdefault((each.check.script, each.reason, each.style), []).append(index)
        self._groups = list(groups.values())
        self._without_background = {
            index: self._backgrounds[each.check.script].remove_from(each.vector)
            for index, each in enumerate(members)
            if each.check.script in self._backgrounds
        }

    def compare(self, questioned: Writing) -> Comparisons:
        """Compare a document with every known writing, and return the scores, calibrated scores and likelihood
        ratios."""
        count, scope, script = len(self.members), self._scope, questioned.check.script
        scores, strengths, log10_lrs = np.full((3, count), np.nan)
        calibrations, reasons, with_background = np.full(count, None), np.full(count, None), np.zeros(count, bool)
        reliabilities = np.minimum(self._reliabilities, questioned.check.reliability)
        against = np.minimum(self._against, questioned.check.reliability_against)
        for group in self._groups:
            known = self.members[group[0]]
            background = self._backgrounds.get(script) if known.check.script == script else None
            scores[group], shared = self._scores(questioned, group, background)
            reason: WithholdReason | None = known.reason or questioned.mismatch(known, scope)
            reasons[group], with_background[group] = reason, bool(background)
            if scope is None:
                strengths[group] = scores[group]
                continue
            calibration: Calibration = scope.between(script, known.check.script) or scope.within(script)
            strengths[group] = calibration.strength(
                scores[group] + calibration.background_credit * shared,
                questioned.amount,
                self._amounts[group],
                novelty_penalties(questioned, self._penalties[group]),
            )
            if not (reason or questioned.reason):
                factors = np.where(strengths[group] > 0, reliabilities[group], against[group])
                log10_lrs[group] = factors * calibration.log10_lr(strengths[group])
                calibrations[group] = calibration
        return Comparisons(scores, strengths, log10_lrs, reliabilities, calibrations, reasons, with_background)

    def _scores(
        self, questioned: Writing, group: list[int], background: Background | None
    ) -> tuple[np.ndarray, np.ndarray | float]:
        """Return the scores, and the likeness to the background writers that both sides had before it was removed."""
        if background is None:
            return scores_against([self.members[index].vector for index in group], questioned.vector), 0.0
        vector, likeness = background.remove_from(questioned.vector)
        vectors, likenesses = zip(*(self._without_background[index] for index in group), strict=True)
        return scores_against(vectors, vector), np.minimum(likenesses, likeness)


def novelty_penalties(questioned: Writing, known_penalties: np.ndarray) -> np.ndarray | float:
    """Return, for each comparison, the sum of the questioned and the known writing's out-of-distribution penalties.

    A penalty measures how unlike the model's training data some writing is. The result is 0 if the questioned writing
    is too short for a likelihood ratio, because the penalties were fitted only for comparisons that get one.
    """
    return known_penalties + questioned.check.penalty if questioned.amount >= MIN_WORDS else 0.0
