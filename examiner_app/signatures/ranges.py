"""Compares the measurements of a questioned signature with their range in a person's known signatures."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..text import counted
from .results import SignatureMeasurements, SignerCandidate

MEASUREMENT_FORMATS = {
    "width": ("Width", 1, " mm"),
    "height": ("Height", 1, " mm"),
    "proportion": ("Width to height", 2, ""),
    "slant": ("Slant", 0, "°"),
    "rise": ("Rise", 0, "°"),
    "score": ("Score", 2, ""),
}
"""The title, number of decimals and unit of each field of `SignatureMeasurements` that is shown."""


@dataclass(frozen=True)
class SignatureRange:
    """One measurement of the questioned signature, and the same measurement of each known signature."""

    title: str
    pattern: str
    """The format string for a value, including its unit."""
    known: tuple[float, ...]
    questioned: float
    has_upper_limit: bool = True
    """False for the score, which can only be too low."""

    @property
    def is_outside(self) -> bool:
        """Whether the questioned value lies outside the known values. One known value is not a range."""
        if len(self.known) < 2:
            return False
        return self.questioned < min(self.known) or (self.questioned > max(self.known) and self.has_upper_limit)

    @property
    def value_text(self) -> str:
        """The questioned value with its unit."""
        return self.pattern.format(self.questioned)

    @property
    def span_text(self) -> str:
        """The lowest and highest known values, such as "41.0 mm to 52.5 mm"."""
        return " to ".join(dict.fromkeys(self.pattern.format(each) for each in (min(self.known), max(self.known))))

    def share(self, value: float) -> float:
        """Return the position of a value, from 0 to 1, on an axis that just holds all the values."""
        low, high = min(*self.known, self.questioned), max(*self.known, self.questioned)
        return (value - low) / (high - low) if high > low else 0.5


def measurement_ranges(questioned: SignatureMeasurements, signer: SignerCandidate) -> Iterator[SignatureRange]:
    """Yield a range for each measurement that both sides have. Values are rounded as shown, so plot and text agree."""
    for trait, (title, decimals, unit) in MEASUREMENT_FORMATS.items():
        value = signer.score if trait == "score" else getattr(questioned, trait)
        known = tuple(round(own, decimals) for each in signer.references if (own := getattr(each, trait)) is not None)
        if value is not None and known:
            yield SignatureRange(title, f"{{:z.{decimals}f}}{unit}", known, round(value, decimals), trait != "score")


def outside_range_note(references: int) -> str:
    """Return a sentence on how often a genuine signature falls outside the range of this many references.

    One more genuine signature is as likely as any of the others to be the smallest or the largest.
    """
    return (
        f"With {counted(references, 'known signature')}, even a genuine signature can measure outside the known range. "
        f"For each measurement, this happens in about 2 of every {references + 1} cases."
    )
