"""What a model file says about itself."""

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from ..layout.inputs import InputKind

FORMAT = 1
TAIL_WORDS = (4.0, 9.0, 20.0, 60.0)
CARD_KEY, BACK_END_KEY = "examiner.card", "examiner.back_end"


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


def calibration_terms(scores: np.ndarray | float, first: np.ndarray | float, second: np.ndarray | float) -> np.ndarray:
    """What a log likelihood ratio is linear in: the score, and the shortness of the writing on either side."""
    scores, a, b = np.broadcast_arrays(scores, shortness(first), shortness(second))
    by_amount = np.stack([np.ones_like(a), a + b, a * a + b * b, a * b], -1)
    return np.concatenate([by_amount, by_amount * scores[..., None]], -1)


def shortness(words: np.ndarray | float) -> np.ndarray:
    """From 1 for no writing to 0 for a page of 60 words. Nothing longer was measured, so nothing longer counts."""
    return np.asarray(
        np.maximum(np.sqrt(3 / (3 + np.asarray(words, float))) - np.sqrt(3 / 63), 0) / (1 - np.sqrt(3 / 63))
    )


class Calibration(_Frozen):
    """Measured on writers that the network never saw. Amounts of writing are in average words."""

    weights: tuple[float, ...] = Field(min_length=8, max_length=8)
    """Of `calibration_terms`; they give the log10 likelihood ratio before it is bounded."""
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
    two_hands: float
    """Two parts of one document seem to be by different hands below this unbounded log10 ratio."""
    writers: int

    def unbounded(
        self, scores: np.ndarray | float, first: np.ndarray | float, second: np.ndarray | float
    ) -> np.ndarray:
        return np.asarray(calibration_terms(scores, first, second) @ self.weights)

    def threshold(self, comparisons: int, words: np.ndarray | float) -> np.ndarray:
        """The unbounded log10 ratio that the best of so many wrong writers rarely reaches. Never below ten to one.

        `words` is the amount of writing on the shorter side.
        """
        start = np.interp(np.log(words), np.log(TAIL_WORDS), self.tail_starts)
        return np.asarray(
            np.maximum(1.0, start + self.tail_slope * np.log10(1e-3 * max(comparisons, 1) / self.false_lead))
        )

    def spread(self, first: float, second: float, *, same: bool) -> tuple[float, float]:
        """The mean and standard deviation of scores between documents of these amounts."""
        terms = calibration_terms(np.zeros(()), first, second)[:4]
        mean, deviation = np.reshape(self.same_writer if same else self.different_writer, (2, 4)) @ terms
        return float(mean), max(float(deviation), 0.01)


class ModelCard(_Frozen):
    format: int = FORMAT
    name: str
    arch: str
    preset: str
    options: dict[str, str] = {}
    """The network's options that differ from the preset's."""
    inputs: InputKind
    side: int = Field(default=0, ge=0, le=1024)
    """The size of the squares, where those are the inputs."""
    layout_version: int
    page_branch: bool = True
    started_from: str
    inputs_seen: int
    """Tiles or windows, over every run that led to these weights."""
    training_data: str
    trained_on: tuple[str, ...] = ()
    """Short digests of the scans that the network has seen, so that they are never used to calibrate it."""
    terms: str
    limits: tuple[str, ...] = ()
    validation: dict[str, str] = {}
    attention_label: str = "Where the network's soft masks are open. Not tested as an explanation of the score."
    calibration: Calibration | None = None
