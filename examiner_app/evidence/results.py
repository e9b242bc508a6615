"""The results of comparing handwriting. Writers and documents are identified by the caller's keys."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from ..engine.two_hands import HandRegion


class Outcome(StrEnum):
    """The overall result of a ranking. The values are stored in cases and printed in JSON."""

    LEAD = "lead"
    NO_LEAD = "no-lead"
    TOO_LITTLE_WRITING = "too-little-writing"
    UNREADABLE = "unreadable"


class WarningKind(StrEnum):
    """The kinds of warning. The values are stored in cases and printed in JSON."""

    DUPLICATE = "duplicate"
    REPEATED_PAGE = "repeated-page"
    ODD_EXEMPLAR = "odd-exemplar"
    REPEATED_WRITING = "repeated-writing"
    INVISIBLE_INK = "invisible-ink"
    TWO_HANDS = "two-hands"
    LITTLE_KNOWN_WRITING = "little-known-writing"
    UNLIKE_STYLES = "unlike-styles"
    UNUSUAL_POPULATION = "unusual-population"
    UNKNOWN_SCRIPT = "unknown-script"
    TWO_SCRIPTS = "two-scripts"
    MIRRORED = "mirrored"
    POOR_COPY = "poor-copy"
    STRANGE_WRITING = "strange-writing"
    DISGUISE = "disguise"
    SLANT_OR_WIDTH = "slant-or-width"
    BACKGROUND = "background"
    SEVERAL_MATCHES = "several-matches"
    NO_HANDWRITING = "no-handwriting"
    UNREADABLE = "unreadable"
    # These concern only signatures.
    NO_SIGNATURE = "no-signature"
    SEVERAL_SIGNATURES = "several-signatures"
    FEW_REFERENCES = "few-references"
    ODD_REFERENCE = "odd-reference"
    COPIED = "copied"
    CROSSED = "crossed"
    TURNED = "turned"
    WORN_COPY = "worn-copy"
    TOO_SIMPLE = "too-simple"
    STRANGE_SIGNATURE = "strange-signature"
    PLACED_IMAGE = "placed-image"
    TYPED_NAME = "typed-name"
    UNKNOWN_NAME = "unknown-name"


@dataclass(frozen=True)
class ResultWarning:
    """A warning that goes with a result."""

    kind: WarningKind
    message: str
    """A whole sentence that names no writer or document: those are in the other fields."""
    writer: str | None = None
    documents: tuple[str, ...] = ()
    regions: tuple[HandRegion, ...] = ()


@dataclass(frozen=True)
class Candidate:
    """The result of comparing questioned writing with one known writer. Cases store its fields by name."""

    writer: str
    score: float | None
    """The similarity to the exemplars, or None if the writer has no usable exemplar."""
    log10_lr: float | None
    """The base-10 logarithm of the likelihood ratio, or None if no validated ratio can be given."""
    exemplars: tuple[str, ...] = ()
    """The exemplars that were compared."""
    reference: str = ""
    """The name of the reference population behind the ratio, if there is one."""
    withheld: str = ""
    """Why there is no ratio, as a sentence."""
    at_limit: bool = False
    """Whether the ratio has reached the most that the validation can support."""
    by_chance: float | None = None
    """On a shortlist, the most writers who would be expected to score this high if none of them wrote the document."""


@dataclass(frozen=True)
class Ranking:
    """The result of comparing a questioned document with all the known writers."""

    outcome: Outcome
    candidates: tuple[Candidate, ...]
    """The listed writers, with the best match first. It is empty if no handwriting was found."""
    warnings: tuple[ResultWarning, ...]
    reason: str
    """One sentence on why the outcome is what it is."""
    references: Mapping[str, str] = field(default_factory=dict)
    """A description of each reference population behind a ratio, by its name."""
    unlisted: int = 0
    """How many more writers of a large collection were searched."""


@dataclass(frozen=True, eq=False)
class SeriesComparison:
    """The result of comparing several documents with one another."""

    documents: tuple[str, ...]
    scores: np.ndarray
    """Square, in the order of `documents`; NaN for a document with no handwriting."""
    log10_lrs: np.ndarray
    """Square: the ratio of each row's document with the column's as the only exemplar, or NaN where there is none."""
    groups: tuple[tuple[int, ...], ...]
    """The indices of the documents that are probably by one hand."""
    warnings: tuple[ResultWarning, ...]
    scripts: tuple[str, ...] = ()
    """The validated scripts of the documents that can have a ratio."""


@dataclass(frozen=True, eq=False)
class OneWriterComparison:
    """The result of comparing one questioned document with one writer, with the score distributions for plotting it."""

    score: float
    log10_lr: float | None
    own_scores: tuple[float, ...]
    """Each of the writer's exemplars against the others. Empty with a single exemplar."""
    axis: np.ndarray
    same_writer: np.ndarray
    different_writer: np.ndarray
    """The outlines over `axis` of the histograms of real scores, for this amount of writing. Empty with no ratio."""
    background_scores: tuple[float, ...] = ()
    """The questioned document against each background writer."""
