"""Calibrating a model and measuring it on unseen writers."""

from dataclasses import dataclass, replace

import numpy as np

from examiner_app.engine.card import Calibration, ModelCard
from examiner_app.engine.model import Model
from examiner_app.engine.unity import unity_of

from ..data.store import StoredPage
from ..progress import Progress
from .calibration import calibrate, with_two_hands
from .deletion import Deletion, attention_label, deletion_test
from .measures import Searches, figures, searches_of
from .specimens import describe_specimens
from .trials import trials_of


@dataclass(frozen=True, eq=False)
class Assessment:
    calibration: Calibration | None
    fitted_here: bool
    """Whether the calibration was fitted on these same writers."""
    searches: Searches | None
    deletions: dict[str, Deletion]

    def by_amount(self) -> dict[str, dict[str, float]]:
        return (
            {name: figures(band, self.calibration) for name, band in self.searches.bands().items()}
            if self.searches
            else {}
        )

    def on_card(self, card: ModelCard, population: str) -> ModelCard:
        lines = {}
        if self.searches:
            lines["Measured on"] = (
                f"{self.searches.strengths.shape[1]} writers of {population} whom the network never saw, "
                "with varied pens, papers and scanners"
            )
            if self.calibration and self.fitted_here:
                lines["Measured on"] += "; the ratios were calibrated on the same writers"
        for name, row in self.by_amount().items():
            lines[name] = f"right writer first {row['top1']:.1%}"
            if "cllr" in row:
                lines[name] += f", Cllr {row['cllr']:.2f}, lead with the writer absent {row['false_lead']:.1%}"
        if result := self.deletions.get("For and against"):
            lines["For-and-against overlay"] = (
                f"deleting the ink it marks lowers the score by {result.marked:.3f}; "
                f"as much at random, by {result.random:.3f}"
            )
        label = attention_label(self.deletions) or ModelCard.model_fields["attention_label"].default
        return card.model_copy(update={"calibration": self.calibration, "validation": lines, "attention_label": label})


def assess(model: Model, pages: list[StoredPage], progress: Progress, *, recalibrate: bool) -> Assessment:
    specimens = describe_specimens(model, pages, progress)
    calibration = model.card.calibration
    if recalibrate:
        calibration = calibrate(trials_of(specimens)) if specimens else None
        if calibration:
            unities = [unity_of(*each.passages, calibration) for each in specimens if each.whole]
            calibration = with_two_hands(calibration, np.array(unities))
    model = replace(model, card=model.card.model_copy(update={"calibration": calibration}))
    return Assessment(
        calibration, recalibrate, searches_of(specimens, calibration), deletion_test(model, specimens, progress)
    )
