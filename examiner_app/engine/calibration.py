"""The function that turns a score into a likelihood ratio, for one script or pair of scripts."""

import numpy as np
from pydantic import BaseModel, Field

Numbers = np.ndarray | float
FULL_PAGE = 60
"""The amount of writing, in average words, beyond which more adds nothing, because nothing longer was measured."""
SCORE_BINS = np.linspace(-0.4, 1.2, 65)
"""The edges of the bins in which a calibration counts the scores that it was measured on."""
TAIL_RATE = 1e-3
"""The share of different-writer comparisons that reach `Calibration.tail_start`."""


def shortness(words: Numbers) -> np.ndarray:
    """Return a measure of how short some writing is: 1 for no writing, falling to 0 for a full page or more.

    `words` is the amount of writing in words of average length. A full page is `FULL_PAGE` such words.
    """
    page = np.sqrt(3 / (3 + FULL_PAGE))
    return np.asarray(np.maximum(np.sqrt(3 / (3 + np.asarray(words, float))) - page, 0) / (1 - page))


def calibration_terms(scores: Numbers, first: Numbers, second: Numbers) -> np.ndarray:
    """Return the features of the calibration's logistic regression for similarity scores, with shape (..., 6).

    `first` and `second` are the amounts of writing on the two sides, in words of average length. The first three
    features are weights that interpolate between three cases: both sides have a full page, only one side does, and both
    have almost no writing. The last three are those weights multiplied by the score, so that each case has its own
    intercept and slope.
    """
    scores, a, b = np.broadcast_arrays(scores, shortness(first), shortness(second))
    by_amount = np.stack([(1 - a) * (1 - b), a + b - 2 * a * b, a * b], -1)
    return np.concatenate([by_amount, by_amount * scores[..., None]], -1)


def saturated(strengths: Numbers, lowest: float, highest: float) -> np.ndarray:
    """Squash unbounded calibrated scores (`strengths`) smoothly into log10 likelihood ratios between two bounds.

    The bounds are needed because a few different writers look very much alike, and a few people change their writing.
    """
    bounds = np.where(np.greater(strengths, 0), highest, -lowest)
    return np.asarray(strengths / np.hypot(1, strengths / bounds))


class ScoreHistogram(BaseModel, frozen=True, allow_inf_nan=False):
    """Histograms of same-writer and different-writer scores, where the shorter text has about `words` words."""

    words: float = Field(gt=0)
    same_writer: tuple[float, ...] = Field(min_length=len(SCORE_BINS) - 1, max_length=len(SCORE_BINS) - 1)
    different_writer: tuple[float, ...] = Field(min_length=len(SCORE_BINS) - 1, max_length=len(SCORE_BINS) - 1)
    """The share of the scores that fell into each of the `SCORE_BINS`."""

    @property
    def means(self) -> tuple[float, float]:
        """The mean score between different writers, and that within one writer."""
        middles = (SCORE_BINS[1:] + SCORE_BINS[:-1]) / 2
        return float(middles @ self.different_writer), float(middles @ self.same_writer)


class Calibration(BaseModel, frozen=True, allow_inf_nan=False):
    """A logistic calibration from similarity scores to likelihood ratios, fitted on writers held out from training.

    A score is first mapped to an unbounded calibrated score, called its strength, by which candidates are ranked. The
    function `saturated` then squashes the strength between two bounds to give the reported log10 likelihood ratio.
    Amounts of writing are measured in words of average length.
    """

    scripts: tuple[str, str]
    """The scripts of the two documents, in alphabetical order."""
    weights: tuple[float, ...] = Field(min_length=6, max_length=6)
    """The weights of the `calibration_terms`."""
    lowest: float = Field(lt=0)
    highest: float = Field(gt=0)
    """The bounds on a log10 likelihood ratio, which follow from the number of writers."""
    background_credit: float = Field(default=0, ge=0)
    """The calibration allows for likeness that a whole population shares. Where background writers have removed such
    likeness from a score, this share of it is given back."""
    tail_start: float
    tail_slope: float = Field(gt=0)
    """Each `tail_slope` of strength beyond `tail_start` is ten times rarer between different writers."""
    histograms: tuple[ScoreHistogram, ...] = Field(min_length=1)
    two_hands: tuple[float, float] = (-1.0, -1.0)
    """The coherence below which two parts of a document seem to be by two hands: for one page, and for several."""
    writers: int
    sources: tuple[str, ...] = ()
    """The parts of the collections that the writers came from."""

    @property
    def name(self) -> str:
        """The calibration's name in results, such as "Latin", or "Greek against Latin" for two scripts."""
        return " against ".join(dict.fromkeys(self.scripts))

    def strength(self, scores: Numbers, first: Numbers, second: Numbers, penalties: Numbers = 0.0) -> np.ndarray:
        """Convert similarity scores to strengths, which are calibrated scores that have no bounds yet.

        `first` and `second` are the lengths of the two writings, in average words. `penalties` is the deduction for
        writing that is unlike the training data, summed over both.
        """
        return np.asarray((calibration_terms(scores, first, second) * self.weights).sum(-1) - penalties)

    def log10_lr(self, strengths: Numbers) -> np.ndarray:
        """Convert unbounded calibrated scores (`strengths`) to log10 likelihood ratios within the validated bounds."""
        return saturated(strengths, self.lowest, self.highest)

    def strength_at_rate(self, rate: float) -> float:
        """Return the calibrated score at which the false match rate is `rate`, from a fitted tail distribution."""
        return float(self.tail_start + self.tail_slope * np.log10(TAIL_RATE / rate))

    def stranger_rate(self, strength: float) -> float:
        """Return the share of different-writer comparisons that reach this strength.

        The result is at least 3 divided by the number of pairs of calibration writers, as nothing rarer was measured.
        """
        rate = TAIL_RATE * 10 ** min((self.tail_start - strength) / self.tail_slope, 3)
        return float(np.clip(rate, min(6 / max(self.writers * (self.writers - 1), 1), 1), 1))

    def histogram(self, words: float) -> ScoreHistogram:
        """Return the histograms of validation scores for the text length that is nearest to `words` words."""
        return min(self.histograms, key=lambda each: abs(np.log(each.words / words)))
