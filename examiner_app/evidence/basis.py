"""Which of a writer's exemplars a questioned document is compared with, and by which calibration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..engine.calibration import Calibration
from ..engine.description import Profile
from ..engine.scope import Scope
from .guard import Obstacle, Standing, two_scripts
from .pooled import Pooled, pooled


@dataclass(frozen=True, eq=False)
class Basis:
    exemplars: Mapping[str, Profile]
    pooled: Pooled
    oddness: float = 0.0
    calibration: Calibration | None = None
    """None unless this very comparison was validated."""
    obstacle: Obstacle | None = None
    """What keeps the known writing from it."""


def basis_of(
    exemplars: Mapping[str, Profile], standings: Mapping[Profile, Standing], script: str | None, scope: Scope | None
) -> Basis:
    """The sound exemplars in the questioned `script`, or in one validated against it. Failing that, all of them."""
    if scope and script:
        for population in sorted(scope.populations, key=lambda each: each.script != script):
            chosen = {key: each for key, each in exemplars.items() if standings[each].script == population.script}
            if chosen and (calibration := scope.between(script, population.script)):
                return Basis(chosen, *together(list(chosen.values()), standings), calibration)
    fullest = standings[max(exemplars.values(), key=lambda each: each.amount)]
    obstacle = two_scripts(script, fullest.script) if script and fullest.script else fullest.obstacle
    return Basis(exemplars, *together(list(exemplars.values()), standings), None, obstacle)


def together(profiles: Sequence[Profile], standings: Mapping[Profile, Standing]) -> tuple[Pooled, float]:
    """The documents pooled, and their oddness."""
    pool = pooled(profiles)
    return pool, float(pool.shares @ [standings[each].oddness for each in profiles])
