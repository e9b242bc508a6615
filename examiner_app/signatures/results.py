"""The results of comparing signatures. Cases store these records, so their field names must not change.

Signers and documents are identified by whatever keys the caller supplied.
"""

from dataclasses import dataclass

from ..evidence.results import Candidate, ResultWarning, WarningKind
from ..layout.elements import Box


@dataclass(frozen=True)
class SignatureDefect:
    """A reason why a signature cannot be given a likelihood ratio, with what the examiner can do about it."""

    kind: WarningKind
    fault: str
    """What is wrong, worded to continue a sentence that begins "The signature"."""
    remedy: str


@dataclass(frozen=True)
class SignatureMeasurements:
    """The position of one signature on its page, and its measurements."""

    document: str
    page: int
    box: Box
    width: float | None
    height: float | None
    """The width and height are in millimetres, or None if the page has no scale."""
    proportion: float
    """The width divided by the height."""
    slant: float
    """The lean of the strokes, in degrees to the right of upright."""
    rise: float
    """The angle at which the signature climbs from left to right, in degrees."""
    score: float | None = None
    """For a reference, its mean score against the signer's other references."""
    quarters: int = 0
    """The number of anticlockwise quarter turns by which it was made upright."""
    kind: str = "signature"
    origin: str = "page"
    """The values of its `MarkKind` and its `Origin`."""
    doubt: str = ""
    """Why its size and proportions may not be those that were written, as a sentence."""


@dataclass(frozen=True)
class SuspectedCopy:
    """Another signature that fits the questioned one too exactly to have been written separately."""

    other: SignatureMeasurements
    writer: str | None
    """The person whose reference it is, or None if it is another questioned signature."""
    misfit: float
    """The mean distance between the two centre lines, as a fraction of the questioned signature's width."""
    scale: float
    """The factor by which the other signature's pixels were enlarged to fit."""
    turn: float
    """The angle by which it was rotated to fit, in degrees anticlockwise."""


@dataclass(frozen=True)
class SignerCandidate(Candidate):
    """The result of comparing a questioned signature with one person's known signatures.

    Its score is the mean similarity to those known signatures.
    """

    compared: int = 0
    """The number of references that were used."""
    references: tuple[SignatureMeasurements, ...] = ()
    """The references' measurements. This field and the next are filled only for the top candidates."""
    differences: tuple[float, ...] = ()
    """For each small cell of the frame, how far it is from its best match in any reference."""
    is_comparable: bool = True
    """False if it is not a full signature in this person's name, so that its measurements say nothing."""


@dataclass(frozen=True)
class SignatureComparison:
    """The result of comparing one questioned signature with every known signer."""

    questioned: SignatureMeasurements | None
    """None if no signature was found."""
    candidates: tuple[SignerCandidate, ...] = ()
    """Every known signer, the most similar first."""
    copies: tuple[SuspectedCopy, ...] = ()
    warnings: tuple[ResultWarning, ...] = ()
