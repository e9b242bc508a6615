"""The figures of a validation: ranks, leads and the cost of the likelihood ratios, by script and amount of writing."""

from collections.abc import Sequence

import numpy as np
from sklearn.isotonic import IsotonicRegression

from examiner_app.engine.scope import Scope
from examiner_app.evidence.scope_check import MIN_WORDS
from examiner_app.evidence.validation_figures import BANDS, POOR, SEVERAL

from .searches import Search, lineups, search
from .specimens import DescribedSpecimen

Rows = dict[str, list[Search]]


def specimens_by_population(
    specimens: list[DescribedSpecimen], scope: Scope | None
) -> dict[str, list[DescribedSpecimen]]:
    """Group handwriting samples by script, such as Latin or Arabic, and return the groups by name.

    Samples from a source that is absent from the training data form a separate group within their script.
    """
    wholes = {each.page: each.profile.suitability for each in specimens if each.whole}
    scripts: dict[str, list[DescribedSpecimen]] = {}
    for each in (each for each in specimens if each.page in wholes):
        script = scope.nearest(wholes[each.page]).script if scope else "All writing"
        scripts.setdefault(f"{script}, {each.page.source or 'other writers'}" if each.foreign else script, []).append(
            each
        )
    return scripts


def searches_by_script(specimens: list[DescribedSpecimen], scope: Scope | None) -> dict[str, Rows]:
    """Search for the writer of each validation sample, and group the results into the report's tables and rows.

    There is a table for each script, each calibrated pair of scripts, and each population that is absent from the
    training data. A row is a condition, such as an amount of writing or a poor copy.
    """
    scripts = specimens_by_population(specimens, scope)
    found = {}
    for name, own in sorted(scripts.items(), key=lambda item: -len(item[1])):
        clean = [each for each in own if not each.flaw]
        asked = {row: [e for e in clean if low <= e.profile.amount < high] for row, (low, high) in BANDS.items()}
        chosen = {row: lineups(questioned, own) for row, questioned in asked.items()}
        chosen[SEVERAL] = lineups([each for each in own if each.whole], own, 2)
        chosen[POOR] = lineups([each for each in own if each.flaw], own)
        found[name] = {row: search(list(each), scope) for row, each in chosen.items()}
    for calibration in scope.calibrations if scope else ():
        first, second = (scripts.get(name, []) for name in calibration.scripts)
        if len(set(calibration.scripts)) == 2:
            found[calibration.name] = {"A page": search(list(lineups([e for e in first if e.whole], second)), scope)}
    tables = {name: {row: each for row, each in rows.items() if each} for name, rows in found.items()}
    return {name: rows for name, rows in tables.items() if rows}


def cllr(same: np.ndarray, different: np.ndarray) -> float:
    """Return the log-likelihood-ratio cost of same-writer and different-writer log10 ratios.

    A cost of 0 is perfect, and a cost of 1 is that of giving no ratio at all.
    """
    return float(np.logaddexp(0, -same * np.log(10)).mean() + np.logaddexp(0, different * np.log(10)).mean()) / np.log(
        4
    )


def least_cllr(same: np.ndarray, different: np.ndarray) -> float:
    """Return the minimum Cllr, which the best monotonic recalibration of these same values would achieve."""
    labels = np.concatenate([np.ones(len(same)), np.zeros(len(different))])
    weights = np.where(labels, 1 / len(same), 1 / len(different))
    chance = np.clip(
        IsotonicRegression().fit_transform(np.concatenate([same, different]), labels, sample_weight=weights),
        1e-9,
        1 - 1e-9,
    )
    ratios = np.log10(chance / (1 - chance))
    return cllr(ratios[: len(same)], ratios[len(same) :])


def reported(searches: Sequence[Search]) -> tuple[np.ndarray, np.ndarray]:
    """Return two arrays of log10 likelihood ratios from test searches: the true writers' and the other candidates'.

    Where the program declined to report a ratio, the log10 ratio is taken as 0.
    """
    same, different = [each.own for each in searches], np.concatenate([each.strangers for each in searches])
    return np.nan_to_num(same), np.nan_to_num(different)


def figures(searches: Sequence[Search], *, with_ratios: bool) -> dict[str, float]:
    """Return the top-1 and top-5 accuracy of some writer searches, keyed by the figure's name.

    With `with_ratios`, add Cllr, the rates of withheld and misleading ratios, and how often the right or a wrong writer
    is suggested.
    """
    ranks, leads = np.array([each.rank for each in searches]), np.array([each.lead for each in searches])
    found = {"searches": len(searches), "top1": (ranks == 1).mean(), "top5": (ranks <= 5).mean()}
    found["writers"] = min(each.writers for each in searches)
    same, different = reported(searches)
    if with_ratios and len(different) and any(each.questioned.profile.amount >= MIN_WORDS for each in searches):
        found |= {
            "withheld": np.isnan([each.own for each in searches]).mean(),
            "right_lead": (leads & (ranks == 1)).mean(),
            "wrong_lead": (leads & (ranks > 1)).mean(),
            "false_lead": np.mean([each.false_lead for each in searches]),
            "cllr": cllr(same, different),
            "least_cllr": least_cllr(same, different),
            "own_tenth": (same <= -1).mean(),
            "strangers10": (different >= 1).mean(),
            "strangers100": (different >= 2).mean(),
        }
    return {name: float(value) for name, value in found.items()}
