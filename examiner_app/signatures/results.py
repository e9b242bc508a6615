"""What comparing signatures gives. Signers and signatures go by whatever keys the caller used. Cases store these."""

from dataclasses import dataclass

from ..layout.model import Box


@dataclass(frozen=True)
class Obstacle:
    kind: str
    fault: str
    """What is wrong, worded to follow "The signature"."""
    remedy: str


@dataclass(frozen=True)
class Remark:
    """A warning. Its message names nobody."""

    kind: str
    message: str
    writer: str | None = None
    documents: tuple[str, ...] = ()


@dataclass(frozen=True)
class Measured:
    """One signature: where it is, and what an examiner would measure of it."""

    document: str
    page: int
    box: Box
    width: float | None
    height: float | None
    """In millimetres. None where the page has no scale."""
    proportion: float
    """Width over height."""
    slant: float
    rise: float
    score: float | None = None
    """Of a reference: against the signer's other references."""
    quarters: int = 0
    """Anticlockwise quarter turns by which it was set upright."""


@dataclass(frozen=True)
class Copy:
    """Another signature that fits the questioned one too exactly."""

    other: Measured
    writer: str | None
    """None if that one is questioned too."""
    misfit: float
    """The mean distance between their centre lines, as a share of the questioned one's width."""
    scale: float
    turn: float
    """By which the other is enlarged, in pixels, and turned anticlockwise, to fit."""


@dataclass(frozen=True)
class Signer:
    """The questioned signature against one person's known ones."""

    writer: str
    score: float | None
    """None for a person with no usable reference."""
    log10_lr: float | None
    compared: int
    withheld: str = ""
    at_limit: bool = False
    references: tuple[Measured, ...] = ()
    differences: tuple[float, ...] = ()
    """For each cell of the frame, how far it is from the best match in any reference.

    These two are given for the first candidates only.
    """


@dataclass(frozen=True)
class Comparison:
    questioned: Measured | None
    """None if no signature was found."""
    candidates: tuple[Signer, ...] = ()
    """Every known signer, the most alike first."""
    copies: tuple[Copy, ...] = ()
    warnings: tuple[Remark, ...] = ()
