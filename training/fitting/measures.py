"""The figures of a validation: ranks, leads and the cost of the likelihood ratios, by amount of writing."""

from dataclasses import dataclass

import numpy as np
from sklearn.isotonic import IsotonicRegression

from examiner_app.engine.card import Calibration
from examiner_app.engine.pooling import scores_of
from examiner_app.evidence.outcome import MARGIN, least_words

from ..data.split import by_writer
from .specimens import Described

BANDS = {
    "One or two words": (0, 3),
    "3 to 6 words": (3, 6),
    "6 to 14 words": (6, 14),
    "14 to 30 words": (14, 30),
    "A page": (30, np.inf),
}


@dataclass(frozen=True, eq=False)
class Searches:
    """Each specimen against one page of every writer, its own writer's being another page."""

    strengths: np.ndarray
    """(searches, writers): unbounded log10 ratios, or scores if there is no calibration."""
    truth: np.ndarray
    amounts: np.ndarray

    @property
    def same(self) -> np.ndarray:
        return np.asarray(np.arange(self.strengths.shape[1]) == self.truth[:, None])

    @property
    def ranks(self) -> np.ndarray:
        """From 1. A tie counts against."""
        return np.asarray((self.strengths >= self.strengths[self.same][:, None]).sum(1))

    def where(self, chosen: np.ndarray) -> "Searches":
        return Searches(self.strengths[chosen], self.truth[chosen], self.amounts[chosen])

    def bands(self) -> dict[str, "Searches"]:
        parts = {name: self.where((self.amounts >= low) & (self.amounts < high)) for name, (low, high) in BANDS.items()}
        return {name: part for name, part in parts.items() if len(part.truth)}


def searches_of(specimens: list[Described], calibration: Calibration | None) -> Searches | None:
    pages = {each.page: each.profile for each in specimens if each.whole}
    writers = by_writer(pages)
    rows, truth, amounts = [], [], []
    for each in specimens:
        others = [page for page in writers.get(each.page.writer, []) if page != each.page]
        if others:
            known = [pages[others[0] if name == each.page.writer else own[0]] for name, own in writers.items()]
            scores = scores_of(np.array([profile.vector for profile in known]), each.profile.vector)
            rows.append(
                calibration.unbounded(scores, each.profile.amount, np.array([p.amount for p in known]))
                if calibration
                else scores
            )
            truth.append(list(writers).index(each.page.writer))
            amounts.append(each.profile.amount)
    return Searches(np.array(rows), np.array(truth), np.array(amounts)) if rows and len(writers) > 2 else None


def cllr(same: np.ndarray, different: np.ndarray) -> float:
    """0 is perfect; 1 is the cost of saying nothing."""
    return float(np.logaddexp(0, -same * np.log(10)).mean() + np.logaddexp(0, different * np.log(10)).mean()) / np.log(
        4
    )


def least_cllr(same: np.ndarray, different: np.ndarray) -> float:
    """What the best monotonic recalibration of these very values would cost."""
    labels = np.concatenate([np.ones(len(same)), np.zeros(len(different))])
    weights = np.where(labels, 1 / len(same), 1 / len(different))
    chance = np.clip(
        IsotonicRegression().fit_transform(np.concatenate([same, different]), labels, sample_weight=weights),
        1e-9,
        1 - 1e-9,
    )
    ratios = np.log10(chance / (1 - chance))
    return cllr(ratios[: len(same)], ratios[len(same) :])


def reported(searches: Searches, calibration: Calibration) -> tuple[np.ndarray, np.ndarray]:
    """The bounded log10 ratios of the same-writer and the different-writer comparisons."""
    ratios = np.clip(searches.strengths, calibration.lowest, calibration.highest)
    return ratios[searches.same], ratios[~searches.same]


def leads(strengths: np.ndarray, amounts: np.ndarray, calibration: Calibration) -> np.ndarray:
    second, first = np.sort(strengths, axis=1)[:, -2:].T
    stands_out = (first >= calibration.threshold(strengths.shape[1], amounts)) & (first - second >= MARGIN)
    return np.asarray(stands_out & (amounts >= least_words(calibration)))


def figures(searches: Searches, calibration: Calibration | None) -> dict[str, float]:
    found = {
        "searches": len(searches.truth),
        "top1": (searches.ranks == 1).mean(),
        "top5": (searches.ranks <= 5).mean(),
    }
    if calibration:
        lead, (same, different) = (
            leads(searches.strengths, searches.amounts, calibration),
            reported(searches, calibration),
        )
        absent = searches.strengths[~searches.same].reshape(len(searches.truth), -1)
        found |= {
            "right_lead": (lead & (searches.ranks == 1)).mean(),
            "wrong_lead": (lead & (searches.ranks > 1)).mean(),
            "false_lead": leads(absent, searches.amounts, calibration).mean(),
            "cllr": cllr(same, different),
            "least_cllr": least_cllr(same, different),
            "misleading_same": (same < 0).mean(),
            "misleading_different": (different > 0).mean(),
        }
    return {name: float(value) for name, value in found.items()}
