"""Fitting the signature model's likelihood ratios to trials, and the limits beyond which no ratio is given."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.cluster import KMeans

from examiner_app.signatures.card import RegressionWeights, SignatureCalibration
from examiner_app.signatures.scope import scope_measures
from examiner_app.signatures.similarity import REGRESSION_TERMS

from .trials import REFERENCE_COUNTS, DescribedSigner, SignatureTrial

MIN_CALIBRATION_SIGNERS = 10
"""Calibration needs this many unseen signers with imitations. Fewer say too little about how signers differ."""
NON_NEGATIVE, NON_POSITIVE = (0.0, None), (None, 0.0)
WEIGHT_BOUNDS = {"one": (None, None), "proportion": NON_POSITIVE} | {
    name: NON_POSITIVE for name in REGRESSION_TERMS if name.startswith("own")
}
"""The bounds on the weights of these terms.

Every other term is a similarity, which may not count against the signer.
"""
PENALTY = 2e-3
SHRINKAGE = 0.85
"""Every log ratio is multiplied by this, because a case is never quite like the collections that were measured."""
TYPICAL_FORMS = 128
HEADROOM = {"coarse": 1.1, "pen": 1.1, "blur": 1.05, "scraps": 1.1, "turns": 1.6, "strange": 1.05}
"""Each limit of the guard is this multiple of the value that nearly all the validated signatures stay below."""
FOLDS = 6


def _curve(trials: Sequence[SignatureTrial], references: int, bilevel: bool) -> RegressionWeights | None:
    """Fit a logistic regression in which genuine and imitated trials weigh the same, as do the signers of a source."""
    chosen = [e for e in trials if (e.references, e.bilevel) == (references, bilevel) and e.kind != "disguised"]
    if len({each.signer for each in chosen if each.kind == "genuine"}) < MIN_CALIBRATION_SIGNERS / 2:
        return None
    terms, sign = np.array([e.terms for e in chosen]), np.array([1 if e.kind == "genuine" else -1 for e in chosen])
    own = Counter((each.signer, each.kind) for each in chosen)
    sources = Counter(signer.source for signer in {each.signer for each in chosen})
    weights = np.array([1 / own[e.signer, e.kind] / sources[e.signer.source] ** 0.5 for e in chosen])
    weights /= np.where(sign > 0, weights[sign > 0].sum(), weights[sign < 0].sum()) * 2
    centre, spread = terms.mean(0), terms.std(0) + 1e-6
    centre[0], spread[0] = 0, 1
    signed = (terms - centre) / spread * sign[:, None]

    def cost(slopes: np.ndarray) -> tuple[float, np.ndarray]:
        margins = signed @ slopes
        loss = weights @ np.logaddexp(0, -margins) + PENALTY * slopes @ slopes
        return float(loss), 2 * PENALTY * slopes - (weights * expit(-margins)) @ signed

    bounds = [WEIGHT_BOUNDS.get(name, NON_NEGATIVE) for name in REGRESSION_TERMS]
    slopes = minimize(cost, np.zeros(len(REGRESSION_TERMS)), jac=True, bounds=bounds).x / spread
    slopes[0] -= slopes @ centre
    return RegressionWeights(references=references, bilevel=bilevel, weights=tuple(SHRINKAGE * slopes / np.log(10)))


def calibrate_signatures(trials: Sequence[SignatureTrial], limits: dict[str, float]) -> SignatureCalibration | None:
    """Fit the conversion from signature scores to likelihood ratios, or return None if there are too few signers.

    A separate curve is fitted for each number of known signatures, and for black-and-white scans and other scans.
    `limits`, the thresholds for detecting unusual signatures, is stored in the result unchanged.
    """
    signers = {each.signer for each in trials}
    curves = {(n, bilevel): _curve(trials, n, bilevel) for bilevel in (False, True) for n in REFERENCE_COUNTS}
    # A collection that is all black and white has no other kind of comparison to learn from.
    filled = [
        curve.model_copy(update={"bilevel": bilevel})
        for n, bilevel in curves
        if (curve := curves[n, bilevel] or curves[n, not bilevel])
    ]
    if not filled:
        return None
    # One signer's signatures are not independent, so it is the number of signers that bounds a ratio.
    bound = float(np.log10(2 * len(signers) // 10 * 10 or 2))
    sources = tuple(sorted({signer.source for signer in signers} - {""}))
    return SignatureCalibration(
        curves=tuple(filled), lowest=-bound, highest=bound, limits=limits, signers=len(signers), sources=sources
    )


def trial_log_ratios(calibration: SignatureCalibration, trials: Sequence[SignatureTrial]) -> np.ndarray:
    """Return the log10 likelihood ratio of each trial, limited to the calibration's bounds."""
    unbounded = [calibration.unbounded(each.terms, each.references, each.bilevel) for each in trials]
    return np.clip(unbounded, calibration.lowest, calibration.highest)


def cross_validated_log_ratios(trials: Sequence[SignatureTrial], whole: SignatureCalibration) -> np.ndarray:
    """Return the log10 likelihood ratio of each trial, from a calibration that was fitted without its signer."""
    order = {signer: index % FOLDS for index, signer in enumerate(dict.fromkeys(each.signer for each in trials))}
    folds, found = np.array([order[each.signer] for each in trials]), np.zeros(len(trials))
    for fold in set(folds):
        fitted = calibrate_signatures(list(compress(trials, folds != fold)), {}) or whole
        bounded = whole.model_copy(update={"curves": fitted.curves})
        found[folds == fold] = trial_log_ratios(bounded, list(compress(trials, folds == fold)))
    return found


def typical_forms(parts: np.ndarray) -> np.ndarray:
    """Cluster stroke descriptors of shape (cells, length), and return the centres as float16 unit vectors."""
    centres = KMeans(min(TYPICAL_FORMS, len(parts)), n_init=1, max_iter=30, random_state=0).fit(parts).cluster_centers_
    return np.asarray(centres / np.linalg.norm(centres, axis=1, keepdims=True), np.float16)


def guard_limits(described: Sequence[DescribedSigner], forms: np.ndarray) -> dict[str, float]:
    """Return the limits beyond which a signature counts as unlike those used in validation, by measurement name.

    Each limit is the measurement's 99.8th percentile among these signatures, multiplied by a safety factor. `forms`
    holds the cluster centres of typical stroke descriptors, with which a signature's strokes are compared.
    """
    found = [scope_measures(*each, forms) for own in described for kind in own.signatures.values() for each in kind]
    return {name: room * float(np.quantile([each[name] for each in found], 0.998)) for name, room in HEADROOM.items()}
