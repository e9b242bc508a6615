"""What a model was validated on: a reference population for each script, and the calibrations between them."""

import numpy as np
from pydantic import BaseModel, Field

from ..layout.elements import MIRRORED, SCRIPTS, TURNED, Suitability
from .calibration import Calibration, shortness
from .embedding import Novelty

STATABLE_SCRIPTS = (*sorted({*SCRIPTS, "Hebrew"} - {MIRRORED, TURNED}), "Other")
"""The scripts that an examiner can state for a document."""
PENALTY_RANGE = -1.0, 4.0
"""The limits of one document's novelty penalty, in units of strength. Beyond them nothing was measured."""
_PerMeasure = tuple[float, float, float]


class Population(BaseModel, frozen=True, allow_inf_nan=False):
    """Statistics of the documents in one script on which a model was validated, for spotting writing unlike them."""

    script: str
    centre: tuple[float, ...] = Field(min_length=len(SCRIPTS), max_length=len(SCRIPTS))
    """The mean, over its documents, of the square roots of the shares that look like each of `SCRIPTS`."""
    novelty_mean: _PerMeasure
    novelty_slope: _PerMeasure
    novelty_spread: _PerMeasure
    """For each measure of `Novelty`: its mean on a full page, its change with `shortness`, and its standard
    deviation."""
    penalty_weights: _PerMeasure = (0, 0, 0)
    """The strength that a comparison loses for each standard deviation of each measure, on either side."""

    def script_distance(self, suitability: Suitability) -> float:
        """Return how far a document's predicted script probabilities lie from this population's mean.

        This is the Hellinger distance, scaled to run from 0 to the square root of 2.
        """
        return float(np.linalg.norm(np.sqrt(suitability.scripts) - self.centre))

    def standard_scores(self, novelty: Novelty, amount: float) -> np.ndarray:
        """Return the z-score of each novelty measure, relative to this population's documents of `amount` words."""
        usual = self.novelty_mean + shortness(amount) * self.novelty_slope
        return np.asarray((np.array(novelty) - usual) / self.novelty_spread)

    def penalty(self, novelty: Novelty, amount: float) -> float:
        """Return the amount that is deducted from the calibrated score of every comparison with a document.

        Writing that is unlike the training data is penalised, because it scores higher against unrelated writers.
        """
        return float(
            np.clip(np.nan_to_num(self.standard_scores(novelty, amount) @ self.penalty_weights), *PENALTY_RANGE)
        )


class Scope(BaseModel, frozen=True, allow_inf_nan=False):
    """The scripts on which a handwriting model was validated, with their reference populations and calibrations."""

    populations: tuple[Population, ...] = Field(min_length=1)
    calibrations: tuple[Calibration, ...] = Field(min_length=1)
    """One for each script, the best founded first, then one for each pair of scripts that enough people wrote."""

    @property
    def general(self) -> Calibration:
        """The default calibration, which is used only to order candidates when none is valid for their script."""
        return self.calibrations[0]

    def nearest(self, suitability: Suitability) -> Population:
        """Return the reference population whose script is most like a document's, by cosine of script probabilities."""
        shares = np.square([each.centre for each in self.populations])
        return self.populations[int(np.argmax(shares @ suitability.scripts / np.linalg.norm(shares, axis=1)))]

    def between(self, first: str, second: str) -> Calibration | None:
        """Return the calibration for comparing these two scripts, or None if that was not validated."""
        wanted = tuple(sorted((first, second)))
        return next((each for each in self.calibrations if each.scripts == wanted), None)

    def within(self, script: str) -> Calibration:
        """Return the calibration for two documents that are both in this script, or the general one if it has none."""
        return self.between(script, script) or self.general
