"""Whether a document lies within what the model was validated on.

Whatever is new to the model and shared by two pages, be it a script or a flaw, reads as one rare hand. A flaw on one
page alone speaks against its true writer. So outside the validated range there is no ratio in either direction.
"""

from dataclasses import dataclass

from ..engine.description import Profile
from ..engine.scope import Population, Scope
from ..layout.model import MIRRORED, TURNED, Suitability
from .results import Caution, CautionKind

UNMISTAKABLE = 0.8
"""The share from which a cause is named. Writing in a script that the network lacks looks a little like everything."""


@dataclass(frozen=True)
class Obstacle:
    kind: CautionKind
    fault: str
    """What is wrong, worded to follow the name of a document."""
    remedy: str

    def sentence(self, subject: str) -> str:
        return f"{subject} {self.fault}, so no ratio can be given."

    def caution(self, subject: str, writer: str | None = None, documents: tuple[str, ...] = ()) -> Caution:
        return Caution(self.kind, f"{self.sentence(subject)} {self.remedy}", writer, documents)


POOR_COPY = Obstacle(
    CautionKind.POOR_COPY,
    "is a poorer copy than the model was validated on (blurred, broken, or crossed by other marks)",
    "Scan the original, or mask the parts that are affected.",
)
STRANGE = Obstacle(
    CautionKind.STRANGE_WRITING,
    "is unlike any writing that the model was validated on",
    "The copy, the pen or the style may be the cause: look at the cleaned page.",
)
MIRROR_IMAGE = Obstacle(CautionKind.MIRRORED, "seems to be a mirror image", "Scan it the right way round.")
UPSIDE_DOWN = Obstacle(CautionKind.STRANGE_WRITING, "seems to have been read upside down", "Correct its rotation.")


def two_scripts(questioned: str, known: str) -> Obstacle:
    fault = f"is in {known} script, and comparing that with {questioned} was not validated"
    return Obstacle(CautionKind.TWO_SCRIPTS, fault, "Ask for exemplars in the script of the questioned writing.")


@dataclass(frozen=True)
class Standing:
    """A document's place in the scope. With no scope there is neither a population nor an obstacle."""

    population: Population | None = None
    """The nearest, even if the document lies outside it."""
    obstacle: Obstacle | None = None

    @property
    def script(self) -> str | None:
        """The validated script that the document is in."""
        return self.population.script if self.population and not self.obstacle else None


def standing_of(profile: Profile, scope: Scope | None) -> Standing:
    if scope is None:
        return Standing()
    population, suitability = scope.nearest(profile.suitability), profile.suitability
    in_script, sound, usual = _tests(profile, population)
    if not in_script and (sound or suitability.scripts.max() >= UNMISTAKABLE):  # damage alone blurs the script
        return Standing(population, _foreign(suitability, scope))
    return Standing(population, POOR_COPY if not sound else None if usual else STRANGE)


def is_within(profile: Profile, population: Population) -> bool:
    return all(_tests(profile, population))


def _tests(profile: Profile, population: Population) -> tuple[bool, bool, bool]:
    """Whether the writing is in this script, on a sound copy, and otherwise like what was validated."""
    return (
        bool(population.distance(profile.suitability) <= population.reach.at(profile.amount)),
        bool(profile.suitability.damage <= population.damage.at(profile.amount)),
        bool(profile.strangeness <= population.strangeness.at(profile.amount)),
    )


def _foreign(suitability: Suitability, scope: Scope) -> Obstacle:
    if suitability.share_of(MIRRORED) >= UNMISTAKABLE:
        return MIRROR_IMAGE
    if suitability.share_of(TURNED) >= UNMISTAKABLE:
        return UPSIDE_DOWN
    scripts = ", ".join(population.script for population in scope.populations)
    return Obstacle(
        CautionKind.UNKNOWN_SCRIPT,
        f"is not clearly in one of the scripts that the model was validated on ({scripts})",
        "If it mixes scripts, keep one. For another script, recalibrate the model on writing in it.",
    )
