"""Whether a document lies within what the model was validated on.

Whatever is new to the model and shared by two pages, be it a script or a flaw, reads as one rare hand. A flaw on one
page alone speaks against its true writer. So outside the validated range there is no ratio in either direction.
"""

from collections.abc import Sequence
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
REVERSED = Obstacle(
    CautionKind.MIRRORED,
    "is a mirror image (it was read the right way round, but writing done backwards was not validated)",
    "If only the copy is reversed, scan it the right way round.",
)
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
    oddness: float = 0.0
    """0 for a document as ordinary in script, copy and writing as most that were validated, and 1 at any limit."""

    @property
    def script(self) -> str | None:
        """The validated script that the document is in."""
        return self.population.script if self.population and not self.obstacle else None


def standing_of(profile: Profile, scope: Scope | None) -> Standing:
    return standing_in(profile, scope.nearest(profile.suitability), scope.populations) if scope else Standing()


def standing_in(profile: Profile, population: Population, validated: Sequence[Population] = ()) -> Standing:
    suitability, amount = profile.suitability, profile.amount
    foreign = population.reach.excess(population.distance(suitability), amount)
    damaged = population.damage.excess(suitability.damage, amount)
    measures = zip(population.strangeness, profile.strangeness, strict=True)
    stroke, *forms = [limit.excess(value, amount) for limit, value in measures] or [0.0]
    strange = max([stroke, *forms])
    # Odd strokes are mostly the copy's doing, and slightly odd forms the hand's. Past the limits, only damage counts.
    oddness = max(min(max(stroke, max([foreign, *forms]) ** 3), 1.0), damaged)
    sound = damaged <= 1
    if profile.mirrored:
        return Standing(population, REVERSED, oddness)
    if not foreign <= 1 and (sound or suitability.scripts.max() >= UNMISTAKABLE):  # damage alone blurs the script
        return Standing(population, _foreign(suitability, validated), oddness)
    return Standing(population, POOR_COPY if not sound else None if strange <= 1 else STRANGE, oddness)


def _foreign(suitability: Suitability, validated: Sequence[Population]) -> Obstacle:
    if suitability.share_of(MIRRORED) >= UNMISTAKABLE:
        return MIRROR_IMAGE
    if suitability.share_of(TURNED) >= UNMISTAKABLE:
        return UPSIDE_DOWN
    scripts = ", ".join(population.script for population in validated)
    return Obstacle(
        CautionKind.UNKNOWN_SCRIPT,
        f"is not clearly in one of the scripts that the model was validated on ({scripts})",
        "If it mixes scripts, keep one. For another script, recalibrate the model on writing in it.",
    )
