"""From a score to a likelihood ratio, for one reference population."""

import numpy as np
from pydantic import BaseModel, Field

TAIL_WORDS = (4.0, 9.0, 20.0, 60.0)
TRACE = 0.05
"""The share of a log ratio's support that shared oddness leaves, within the scope."""
Numbers = np.ndarray | float


def calibration_terms(scores: Numbers, first: Numbers, second: Numbers) -> np.ndarray:
    """What a log likelihood ratio is linear in: the score, and the shortness of the writing on either side."""
    scores, a, b = np.broadcast_arrays(scores, shortness(first), shortness(second))
    by_amount = np.stack([np.ones_like(a), a + b, a * a + b * b, a * b], -1)
    return np.concatenate([by_amount, by_amount * scores[..., None]], -1)


def shortness(words: Numbers) -> np.ndarray:
    """From 1 for no writing to 0 for a page of 60 words. Nothing longer was measured, so nothing longer counts."""
    return np.asarray(
        np.maximum(np.sqrt(3 / (3 + np.asarray(words, float))) - np.sqrt(3 / 63), 0) / (1 - np.sqrt(3 / 63))
    )


class Calibration(BaseModel, frozen=True, allow_inf_nan=False):
    """Measured on writers that the network never saw. Amounts of writing are in average words."""

    scripts: tuple[str, str]
    """Of the two documents, in alphabetical order."""
    weights: tuple[float, ...] = Field(min_length=8, max_length=8)
    """Of `calibration_terms`; they give the log10 likelihood ratio before it is bounded."""
    shared_oddness: float = Field(default=0, ge=0)
    """Whatever is odd about both sides raises strangers' scores. So much is taken off for each unit that both have."""
    doubt: float = Field(default=0, ge=0)
    """Oddness on either side lowers a true writer's score, so it draws `lowest` toward 0 at this rate."""
    lowest: float = Field(le=0)
    highest: float = Field(ge=0)
    """The bounds on a reported log10 likelihood ratio."""
    same_writer: tuple[float, ...] = Field(min_length=8, max_length=8)
    different_writer: tuple[float, ...] = Field(min_length=8, max_length=8)
    """The mean score, then its spread, each linear in the four amount terms."""
    tail_starts: tuple[float, ...] = Field(min_length=len(TAIL_WORDS), max_length=len(TAIL_WORDS))
    """For each of `TAIL_WORDS`, the unbounded log10 ratio that one wrong writer in a thousand exceeds."""
    tail_slope: float = Field(gt=0)
    """Each such step beyond that makes it ten times rarer."""
    false_lead: float = Field(gt=0, lt=1)
    """The share of searches without the true writer that may give a lead."""
    least_words: float = Field(gt=0)
    ample_words: float = Field(gt=0)
    two_hands: tuple[float, float] = (-1.0, -1.0)
    """The coherence below which two parts of a document seem to be by two hands: for one page, and for several."""
    writers: int
    sources: tuple[str, ...] = ()
    """The parts of the collection that the writers came from."""

    @property
    def name(self) -> str:
        return " against ".join(dict.fromkeys(self.scripts))

    def unbounded(self, scores: Numbers, first: Numbers, second: Numbers, shared: Numbers = 0.0) -> np.ndarray:
        """`first` and `second` are the amounts of writing, and `shared` is the oddness of the less odd side.

        Within the scope that only takes support away: a trace is kept, so that the order holds. Beyond it the result
        only sets an order, in which a copy that shares the flaw must be able to fall behind.
        """
        plain, discounted = (
            (calibration_terms(each, first, second) * self.weights).sum(-1)
            for each in (scores, scores - self.shared_oddness * shared)
        )
        return np.where(np.greater(shared, 1), discounted, np.maximum(discounted, np.minimum(plain, TRACE * plain)))

    def floor(self, oddness: Numbers) -> np.ndarray:
        """The lowest log10 ratio that is reported where the odder side has this oddness."""
        return np.asarray(self.lowest * np.exp(-self.doubt * oddness))

    def threshold(self, comparisons: int, words: Numbers) -> np.ndarray:
        """The unbounded log10 ratio that the best of so many wrong writers rarely reaches.

        `words` is the amount of writing on the shorter side. However light the fitted tail, a ratio of less than ten,
        or than half the number searched, leaves the others together much the likelier source.
        """
        start, count = self._tail_start(words), max(comparisons, 1)
        fitted = start + self.tail_slope * np.log10(1e-3 * count / self.false_lead)
        return np.asarray(np.maximum(np.log10(max(10, count / 2)), fitted))

    def stranger_rate(self, log10_lr: float, words: float) -> float:
        """The share of wrong writers who reach this unbounded ratio. It is never put lower than the number of pairs of
        writers behind the calibration can show (the rule of three)."""
        rate = 1e-3 * 10 ** ((self._tail_start(words) - log10_lr) / self.tail_slope)
        return float(np.clip(rate, min(6 / max(self.writers * (self.writers - 1), 1), 1), 1))

    def _tail_start(self, words: Numbers) -> np.ndarray:
        return np.asarray(np.interp(np.log(words), np.log(TAIL_WORDS), self.tail_starts))

    def spread(self, first: float, second: float, *, same: bool) -> tuple[float, float]:
        """The mean and standard deviation of scores between documents of these amounts."""
        terms = calibration_terms(np.zeros(()), first, second)[:4]
        mean, deviation = np.reshape(self.same_writer if same else self.different_writer, (2, 4)) @ terms
        return float(mean), max(float(deviation), 0.01)
