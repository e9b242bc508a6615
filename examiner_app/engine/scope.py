"""What a model was validated on: its scripts, how far a document may stray from them, and a calibration for each."""

import numpy as np
from pydantic import BaseModel, Field

from ..layout.model import MIRRORED, SCRIPTS, TURNED, Suitability
from .calibration import Calibration, shortness

STATABLE_SCRIPTS = (*sorted({*SCRIPTS, "Hebrew"} - {MIRRORED, TURNED}), "Other")
"""The scripts that an examiner can state for a document."""
SHORTEST_JUDGED = 4.5
"""In average words. Less writing is held to the limits of this much, or scraps of anything would pass."""


class Limit(BaseModel, frozen=True, allow_inf_nan=False):
    """The most that some measure of a document may be. Short writing is measured roughly, so it is allowed more."""

    usual: float
    page: float
    scrap: float = Field(ge=0)

    def excess(self, value: float, amount: float) -> float:
        """0 up to what is usual, and 1 at the limit."""
        allowance = self.scrap * float(shortness(max(amount, SHORTEST_JUDGED)))
        return float(np.maximum(value - allowance - self.usual, 0)) / max(self.page - self.usual, 1e-6)


class Population(BaseModel, frozen=True, allow_inf_nan=False):
    """The validated writing of one script."""

    script: str
    centre: tuple[float, ...] = Field(min_length=len(SCRIPTS), max_length=len(SCRIPTS))
    """The mean of the roots of its documents' shares of `SCRIPTS`."""
    reach: Limit
    """On `distance`."""
    damage: Limit
    strangeness: tuple[Limit, ...]

    def distance(self, suitability: Suitability) -> float:
        """The Hellinger distance from the centre, without its factor: at most the root of 2."""
        return float(np.linalg.norm(np.sqrt(suitability.scripts) - self.centre))


class Scope(BaseModel, frozen=True, allow_inf_nan=False):
    populations: tuple[Population, ...] = Field(min_length=1)
    calibrations: tuple[Calibration, ...] = Field(min_length=1)
    """One for each script, the best founded first, then one for each pair of scripts that enough people wrote."""

    @property
    def general(self) -> Calibration:
        """Orders the candidates where no calibration is valid. It gives no ratio there."""
        return self.calibrations[0]

    def nearest(self, suitability: Suitability) -> Population:
        return min(self.populations, key=lambda population: population.distance(suitability))

    def between(self, first: str, second: str) -> Calibration | None:
        wanted = tuple(sorted((first, second)))
        return next((each for each in self.calibrations if each.scripts == wanted), None)

    def nearest_calibration(self, suitability: Suitability) -> Calibration:
        script = self.nearest(suitability).script
        return self.between(script, script) or self.general
