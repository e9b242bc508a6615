"""Finds the runs of writing whose ink lies outside the variation of the rest of the page.

Each run is scored by a robust Mahalanobis distance (a scan statistic). A run must differ both from the whole page and
from the writing beside it, because a pen changes gradually as it warms, dries or wears.
"""

from dataclasses import dataclass

import numpy as np

from .stroke_profiles import InkMeasure, InkPieces


@dataclass(frozen=True)
class OutlierParameters:
    """Settings for finding writing in another ink. Each line is measured in pieces that are about one letter wide."""

    min_pieces: int = 8
    """With fewer pieces than this, nothing is known of how the page's ink varies."""
    least_spreads: tuple[float, ...] = (0.012, 0.012, 0.03, 0.05, 0.03, 0.02, 0.015, 0.015, 0.06)
    """For each `InkMeasure`, a standard deviation that is added to the page's own, for the noise of any scan."""
    hue_spread_per_saturation: float = 0.06
    """The hue of a coloured ink wanders in a compressed scan. This share of its saturation is added likewise."""
    usual_spreads: tuple[float, ...] = (0.02, 0.02, 0.13, 0.23, 0.1, 0.09, 0.05, 0.06, 0.27)
    """For each measure, the standard deviation among the pieces of a rather uneven pen."""
    usual_weight: float = 15
    """Those count as much as this many pieces of the page itself, which matters on a short note."""
    typical_distance: float = 2.4
    """The page's ink is estimated from the pieces whose squared distance is within this multiple of the median."""
    max_distance: float = 6
    """No piece counts for more than this many standard deviations, so that one blot cannot make a finding."""
    full_length: float = 3
    """A piece with less stroke than this, in writing sizes, counts in proportion."""
    shared_variance: tuple[float, float] = (0.1, 0.48)
    """The least variance of the mean of four pieces beyond chance, and the share of it that any longer run keeps."""
    run_lengths: tuple[int, ...] = (2, 3, 4, 6, 8, 12, 18)
    """The numbers of pieces in the runs that are tested within a line. Whole lines are tested too."""
    max_counted: float = 6
    """A longer run counts as this many pieces, because a hand's pressure changes from line to line."""
    neighbours: int = 8
    """The number of pieces to each side with which a run is compared."""
    min_score: float = 88
    """The least squared distance of a run that is reported."""
    min_hue_difference: float = 0.14
    min_hue_score: float = 9
    """A single piece is reported if part of it differs in hue by the first, and by this many standard deviations."""


OUTLIERS = OutlierParameters()
_MAD_TO_DEVIATION = 1.4826
_TRIMMED_VARIANCE = 1.25
"""The factor that restores the variance which is lost by leaving out the farthest pieces."""
_HUES = [InkMeasure.BLUENESS, InkMeasure.PURPLENESS]


@dataclass(frozen=True, eq=False)
class InkRun:
    """A continuous part of one line of writing whose ink differs from that of the rest of the page."""

    pieces: np.ndarray
    """The indices of the pieces."""
    differences: np.ndarray
    """For each `InkMeasure`, the run's mean less the page's, in standard deviations of the page's pieces."""


def other_ink_runs(pieces: InkPieces) -> list[InkRun]:
    """Return the parts of lines whose ink differs from that of the rest of the page, in reading order."""
    if len(pieces.lines) < OUTLIERS.min_pieces:
        return []
    deviations, whitened = _standardized(pieces)
    starts, ends, scores = run_scores(pieces, whitened)
    flagged = stroke_scores(pieces) > OUTLIERS.min_hue_score
    taken = np.zeros_like(flagged)
    for index in np.argsort(-scores)[: (scores > OUTLIERS.min_score).sum()].tolist():
        run = np.s_[starts[index] : ends[index]]
        # A longer run may owe its score to a shorter one inside it, so only pieces that lean the same way are added.
        direction = whitened[run][taken[run]].mean(0) if taken[run].any() else whitened[run].mean(0)
        taken[run] |= whitened[run] @ direction > direction @ direction / 2
    indices = np.flatnonzero(flagged | taken)
    breaks = np.flatnonzero((np.diff(indices) > 2) | (np.diff(pieces.lines[indices]) != 0)) + 1
    return [InkRun(each, deviations[each].mean(0)) for each in np.split(indices, breaks) if len(each)]


def _standardized(pieces: InkPieces) -> tuple[np.ndarray, np.ndarray]:
    """Return each piece's difference from the page's ink: measure by measure, and whitened by their covariance."""
    measured = ~np.isnan(pieces.measures).any(1)
    centre = np.nan_to_num(np.median(pieces.measures[measured] if measured.any() else pieces.measures, 0))
    values, least = np.nan_to_num(pieces.measures - centre), np.array(OUTLIERS.least_spreads)
    least[_HUES] += OUTLIERS.hue_spread_per_saturation * np.hypot(*centre[_HUES])
    deviations = whitened = values / np.hypot(_MAD_TO_DEVIATION * np.median(np.abs(values), 0), least)
    for _ in range(2):
        distances = (whitened**2).sum(1)
        typical = values[distances <= OUTLIERS.typical_distance * np.median(distances)]
        own = len(typical) / (len(typical) + OUTLIERS.usual_weight)
        covariance = own * _TRIMMED_VARIANCE * np.cov(typical.T)
        covariance += np.diag((1 - own) * np.square(OUTLIERS.usual_spreads) + least**2)
        whitened = (values - typical.mean(0)) @ np.linalg.inv(np.linalg.cholesky(covariance)).T
    return deviations, whitened / np.maximum(np.linalg.norm(whitened, axis=1) / OUTLIERS.max_distance, 1)[:, None]


def _runs(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the starts and ends of the short runs within each line, and of the blocks of whole lines."""
    short = [
        np.flatnonzero(lines[: 1 - each] == lines[each - 1 :]) + np.array([[0], [each]])
        for each in OUTLIERS.run_lengths
        if each <= len(lines)
    ]
    edges = np.flatnonzero(np.diff(lines, prepend=-1, append=-1))
    starts, ends = np.hstack([*short, edges[np.array(np.triu_indices(len(edges), 1))]])
    minority = 2 * (ends - starts) <= len(lines)
    return starts[minority], ends[minority]


def run_scores(pieces: InkPieces, whitened: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Measure how unusual the ink is in each run of neighbouring letter-sized pieces of writing on a page.

    `whitened` holds each piece's whitened ink measurements. Return three arrays: each run's start index, its end index
    (exclusive) and its squared Mahalanobis distance. That is the distance from the page's usual ink or from the
    neighbouring writing, whichever is smaller.
    """
    weights = np.minimum(pieces.lengths / OUTLIERS.full_length, 1)
    totals = np.cumsum(np.pad(np.column_stack([whitened * weights[:, None], weights]), ((1, 0), (0, 0))), 0)

    def mean(sums: np.ndarray) -> np.ndarray:
        return np.asarray(sums[:, :-1] / sums[:, -1:])

    # Neighbouring pieces vary together, for example with the pressure. That part of the variance does not average out.
    fours = mean(totals[4:] - totals[:-4])
    distances = (fours**2).sum(1)
    spreads, axes = np.linalg.eigh(np.cov(fours[distances <= 3 * np.median(distances)].T))
    shared = np.maximum(1.2 * spreads - 0.15, OUTLIERS.shared_variance[0]) * OUTLIERS.shared_variance[1]
    starts, ends = _runs(pieces.lines)
    inside = totals[ends] - totals[starts]
    wider = (
        totals[np.minimum(ends + OUTLIERS.neighbours, len(weights))]
        - totals[np.maximum(starts - OUTLIERS.neighbours, 0)]
    )
    variances = shared + 0.75 / np.minimum(inside[:, -1:], OUTLIERS.max_counted)
    contrasts = mean(inside), mean(inside) - mean(wider - inside)
    return starts, ends, np.min([((each @ axes) ** 2 / variances).sum(1) for each in contrasts], 0)


def stroke_scores(pieces: InkPieces) -> np.ndarray:
    """Return, for each letter-sized piece of writing, how far some of its strokes differ in hue from the page's ink.

    The unit is standard deviations, and small differences give 0.
    """
    excess = (pieces.hue_ranges - np.median(pieces.hue_ranges, 0)) * (-1, 1, -1, 1)
    spreads = np.hypot(_MAD_TO_DEVIATION * np.median(np.abs(excess), 0), OUTLIERS.least_spreads[0])
    spreads = spreads / np.sqrt(np.minimum(pieces.lengths[:, None] / OUTLIERS.full_length, 1))
    return np.asarray(np.where(excess > OUTLIERS.min_hue_difference, excess / spreads, 0).max(1))
