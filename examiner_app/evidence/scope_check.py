"""How far a document lies within what the model was validated on, and the reasons for withholding a ratio.

A ratio does not stop abruptly. It is drawn toward 1 as a copy gets poorer or a script less recognisable, and is
withheld only where nothing of it is left.
"""

from dataclasses import dataclass

import numpy as np

from ..engine.calibration import shortness
from ..engine.description import Profile
from ..engine.scope import Population, Scope
from ..layout.elements import MIRRORED, TURNED
from .results import ResultWarning, WarningKind

MIN_WORDS = 4.5
"""The least writing, in average words, that gets a ratio. Three long words may be a signature."""
DAMAGE_FADE = 0.17, 0.30
SCRIPT_FADE = 0.5, 0.7
STRANGENESS_FADE = 3.0, 7.0
"""The ranges over which a ratio fades from its full size to 1: of `Suitability.damage`, of the distance from the
nearest script, and of the quantisation error in standard deviations. About 99 in 100 clean pages lie below each
range."""
DAMAGE_FADE_AGAINST = 0.12, 0.20
"""Support for a different writer fades sooner, because a little damage can already make one person's pages differ."""
DISTORTION_FADE = 0.88, 1.0
"""The range of `Proportions.distortion`. What lies beyond 1 is not normalised, so two strangers can share it."""
SHORT_SCRIPT_ALLOWANCE = 0.25
"""The script of a few words is judged roughly, so their distance is lessened by this much times their `shortness`."""
UNMISTAKABLE = 0.8
"""The share of the writing that must look mirrored or turned before that is named as the cause."""
DISGUISED_STYLE, FOREIGN_STYLE = "disguised", "another script"
"""Two of the styles that an examiner can record, as cases store them."""
QUESTIONED, KNOWN = "The questioned writing", "The known writing"


@dataclass(frozen=True)
class WithholdReason:
    """Why a document gets no likelihood ratio, or a weaker one."""

    kind: WarningKind | None
    """The kind of warning that goes with it. None if it needs no warning of its own."""
    fault: str
    """What is wrong, worded to follow the name of a document."""
    remedy: str = ""

    def sentence(self, subject: str) -> str:
        """Return the sentence that explains why `subject` has no likelihood ratio."""
        return f"{subject} {self.fault}, so no likelihood ratio can be given."

    def caution(self, subject: str, writer: str | None = None, documents: tuple[str, ...] = ()) -> ResultWarning:
        """Return the warning that `subject` has no likelihood ratio, with the remedy."""
        assert self.kind
        return ResultWarning(self.kind, f"{self.sentence(subject)} {self.remedy}", writer, documents)


TOO_SHORT = WithholdReason(None, "is too short")
UNCALIBRATED = WithholdReason(None, "was compared by a model that is not calibrated")
POOR_COPY = WithholdReason(
    WarningKind.POOR_COPY,
    "is a poorer copy than the model was validated on (blurred, broken, or crossed by other marks)",
    "Scan the original, or mask the parts that are affected.",
)
DISTORTED = WithholdReason(
    WarningKind.POOR_COPY,
    "is so smeared, squeezed or slanted that nearly all its strokes run in one direction",
    "If the original does not look like that, scan it again.",
)
STRANGE = WithholdReason(
    WarningKind.STRANGE_WRITING,
    "has strokes that are unlike those of the writing that the model was validated on",
    "A poor scan, an unusual pen or an unusual style can cause this. Check that the program found the "
    "strokes correctly.",
)
MIRROR_IMAGE = WithholdReason(
    WarningKind.MIRRORED,
    "is a mirror image, and writing that was done backwards has not been validated",
    "If the scan is a mirror image and the original is not, scan the original again.",
)
UPSIDE_DOWN = WithholdReason(
    WarningKind.STRANGE_WRITING, "seems to have been read upside down", "Correct its rotation."
)
SELF_COPIED = WithholdReason(
    WarningKind.REPEATED_WRITING,
    "repeats its letters more exactly than a person can, as a handwriting font or pasted writing does",
    "Open the Inspect tab to see which letters are exact copies.",
)
PASTED = WithholdReason(
    WarningKind.REPEATED_WRITING,
    "seems to have been pasted together from words that also stand in other documents of this comparison",
    "Open the Inspect tab to see which words were copied between the documents.",
)
TWO_HANDS = WithholdReason(None, "seems to be by two different writers")
DISGUISED = WithholdReason(
    WarningKind.DISGUISE,
    "is recorded as possibly disguised, and the model has not been validated on disguised writing",
    "The order of the candidates may still help, but a low score does not exclude anyone.",
)


def two_scripts(questioned: str, known: str) -> WithholdReason:
    """Return the reason for withholding a likelihood ratio from known writing in a script that cannot be compared."""
    fault = f"is in {known} script, and comparing that with {questioned} script has not been validated"
    return WithholdReason(WarningKind.TWO_SCRIPTS, fault, "Ask for exemplars in the script of the questioned writing.")


@dataclass(frozen=True)
class ScopeCheck:
    """Whether one document is of a kind on which the model was validated, and so may get a likelihood ratio."""

    script: str = ""
    """The validated script that the document is in or, if it is in none, the nearest. Empty without a calibration."""
    reason: WithholdReason | None = None
    """Why the document gets no ratio at all."""
    reliability: float = 1.0
    """The factor, from 0 to 1, by which its log likelihood ratios are multiplied."""
    weakness: WithholdReason | None = None
    """The main cause of a reliability below 1."""
    penalty: float = 0.0
    """The strength that its comparisons lose for its novelty."""
    reliability_against: float = 1.0
    """The factor that replaces `reliability` for a ratio that supports a different writer. It is never greater."""


def check_scope(profile: Profile, scope: Scope | None) -> ScopeCheck:
    """Check whether a document's script, quality and length allow a likelihood ratio.

    Each document is checked by itself, so that no ratio depends on who else is in the case.
    """
    if scope is None:
        return ScopeCheck(reason=UNCALIBRATED)
    stated = next((each for each in scope.populations if each.script == profile.script), None)
    population, suitability = stated or scope.nearest(profile.suitability), profile.suitability
    distance = 0.0 if stated else _script_distance(profile, population)
    fades = {
        POOR_COPY: _fade(suitability.damage, DAMAGE_FADE),
        DISTORTED: _fade(profile.proportions.distortion, DISTORTION_FADE),
        _unrecognised_script(profile, scope): _fade(distance, SCRIPT_FADE),
        STRANGE: _fade(population.standard_scores(profile.novelty, profile.amount)[0], STRANGENESS_FADE),
    }
    # Strangeness is nothing that an examiner can see, so it weakens a ratio and never withholds it.
    reason = _stated_reason(profile, scope, bool(stated)) or next(
        (cause for cause, fade in fades.items() if not fade and cause is not STRANGE), None
    )
    reliability, weakness = min(fades.values()), min(fades, key=fades.__getitem__)
    penalty = population.penalty(profile.novelty, profile.amount)
    against = min(reliability, _fade(suitability.damage, DAMAGE_FADE_AGAINST))
    return ScopeCheck(population.script, reason, reliability, weakness if reliability < 1 else None, penalty, against)


def _fade(value: float, limits: tuple[float, float]) -> float:
    return float(np.nan_to_num(np.interp(value, limits, (1, 0))))


def _script_distance(profile: Profile, population: Population) -> float:
    allowance = SHORT_SCRIPT_ALLOWANCE * float(shortness(max(profile.amount, MIN_WORDS)))
    return population.script_distance(profile.suitability) - allowance


def _stated_reason(profile: Profile, scope: Scope, in_stated_script: bool) -> WithholdReason | None:
    """Return a reason that holds however good the copy is: one that the examiner recorded, or that the layout found."""
    if not in_stated_script and (profile.script or profile.style == FOREIGN_STYLE):
        fault = f"is recorded as being in a script that the model was not validated on (only {_scripts(scope)})"
        return WithholdReason(WarningKind.UNKNOWN_SCRIPT, fault, "Recalibrate the model on writing in that script.")
    if profile.style == DISGUISED_STYLE:
        return DISGUISED
    if profile.self_copied:
        return SELF_COPIED
    return MIRROR_IMAGE if profile.mirrored else TWO_HANDS if profile.hands else None


def _unrecognised_script(profile: Profile, scope: Scope) -> WithholdReason:
    if profile.suitability.share_of(MIRRORED) >= UNMISTAKABLE:
        return MIRROR_IMAGE
    if profile.suitability.share_of(TURNED) >= UNMISTAKABLE:
        return UPSIDE_DOWN
    return WithholdReason(
        WarningKind.UNKNOWN_SCRIPT,
        f"was not clearly recognised as one of the scripts that the model was validated on ({_scripts(scope)})",
        "If the document is in a script that the model was validated on, state that script in the exhibit's details. "
        "If it mixes scripts, keep only one.",
    )


def _scripts(scope: Scope) -> str:
    return ", ".join(population.script for population in scope.populations)
