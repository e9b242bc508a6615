"""One side of a comparison: a document, or several of one writer's exemplars pooled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..engine.calibration import FULL_PAGE
from ..engine.description import Profile
from ..engine.normalization import Proportions
from ..engine.scope import Scope
from .scope_check import MIN_WORDS, TOO_SHORT, ScopeCheck, WithholdReason, check_scope, two_scripts
from .styles import WritingStyle


@dataclass(frozen=True, eq=False)
class Writing:
    """The embedding, amount of writing, style and validity check of a document, as they are used in comparisons.

    It can also represent several documents that are pooled into one.
    """

    documents: tuple[str, ...]
    """The caller's keys of the documents."""
    vector: np.ndarray
    amount: float
    """In average words."""
    proportions: Proportions
    style: WritingStyle
    check: ScopeCheck

    @classmethod
    def of(cls, profile: Profile, scope: Scope | None, key: str = "") -> "Writing":
        """Prepare one document for comparison, and check it against the `scope` on which the model was validated."""
        style, check = WritingStyle.of(profile), check_scope(profile, scope)
        return cls((key,), profile.vector, profile.amount, profile.proportions, style, check)

    @property
    def reason(self) -> WithholdReason | None:
        """The reason why no likelihood ratio can be given for this writing in any comparison, or None."""
        return TOO_SHORT if self.amount < MIN_WORDS else self.check.reason

    def mismatch(self, known: "Writing", scope: Scope | None) -> WithholdReason | None:
        """Return why this questioned writing cannot be compared with known writing of another style or script, if
        so."""
        scripts = self.check.script, known.check.script
        if scope and not scope.between(*scripts):
            return two_scripts(*scripts)
        return self.style.mismatch(known.style)


def writings_of(profiles: Mapping[str, Profile | None], scope: Scope | None) -> list[Writing]:
    """Return a `Writing`, ready for comparison, for each document in `profiles` that holds handwriting."""
    return [Writing.of(profile, scope, key) for key, profile in profiles.items() if profile is not None]


def pool(exemplars: Sequence[Writing]) -> Writing:
    """Combine a writer's exemplars into one `Writing`, whose embedding is a weighted mean of theirs.

    Each exemplar is weighted by its reliability and by its amount of writing, up to a full page. Averaging removes
    chance variation, but by itself cannot lift a score above that of the best single exemplar. If the exemplars are
    very short, the mean is therefore scaled up toward what one document with all their words would give.
    """
    if len(exemplars) == 1:
        return exemplars[0]
    amounts, vectors = np.array([each.amount for each in exemplars]), np.array([each.vector for each in exemplars])
    weights = np.minimum(amounts, FULL_PAGE) * np.maximum([each.check.reliability for each in exemplars], 1e-3)
    shares = (weights / weights.sum()).astype(np.float32)
    mean = shares @ vectors
    scrappiness = float(np.clip(2 - shares @ np.minimum(amounts, FULL_PAGE) / (FULL_PAGE / 4), 0, 1))
    shrinkage = np.linalg.norm(mean) / (shares @ np.linalg.norm(vectors, axis=1) + 1e-9)
    mean /= max(float(shrinkage), 0.3) ** (0.8 * scrappiness)
    measures = [(e.proportions.slant, e.proportions.width, e.check.reliability, e.check.penalty) for e in exemplars]
    slant, width, reliability, penalty = np.average(measures, 0, weights).tolist()
    main = exemplars[int(shares.argmax())]
    against = float(np.average([each.check.reliability_against for each in exemplars], 0, weights))
    check = replace(main.check, reliability=reliability, penalty=penalty, reliability_against=against)
    keys = tuple(key for each in exemplars for key in each.documents)
    return Writing(keys, mean, float(amounts.sum()), Proportions(slant, width), main.style, check)


def comparable_exemplars(exemplars: Sequence[Writing], questioned: Writing, scope: Scope | None) -> list[Writing]:
    """Return the exemplars that can give a likelihood ratio against the questioned writing.

    An exemplar qualifies if its style matches the questioned writing's and the model was validated on writing of its
    kind. All the returned exemplars are in one script: that of the questioned writing if possible, or else a script
    that was validated against it. If none qualifies, the exemplars with a matching style are returned, or all the
    exemplars if no style matches.
    """
    alike = [each for each in exemplars if not questioned.style.mismatch(each.style)] or list(exemplars)
    valid = [each for each in alike if not (each.check.reason or questioned.mismatch(each, scope))]
    scripts = sorted({each.check.script for each in valid}, key=lambda name: (name != questioned.check.script, name))
    return [each for each in valid if each.check.script == scripts[0]] or alike
