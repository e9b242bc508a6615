"""Compares the measurements of a questioned signature with their range in a person's known signatures."""

from collections.abc import Iterator, Sequence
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
    is_doubtful: bool = False
    """Whether cleaning or capture may have changed the questioned value or the range, so that neither is a fact."""

    @property
    def is_outside(self) -> bool:
        """Whether the questioned value lies outside the known values. One known value is not a range."""
        if len(self.known) < 2 or self.is_doubtful:
            return False
        return self.questioned < min(self.known) or (self.questioned > max(self.known) and self.has_upper_limit)

    @property
    def verdict(self) -> str:
        """The word that says whether the value is within the range, or "" if there is no range."""
        if self.is_doubtful:
            return "Uncertain"
        return "Outside" if self.is_outside else "Within" * (len(self.known) > 1)

    @property
    def value_text(self) -> str:
        """The questioned value with its unit, and with a question mark if it is doubtful."""
        return self.pattern.format(self.questioned) + "?" * self.is_doubtful

    @property
    def span_text(self) -> str:
        """The lowest and highest known values, such as "41.0 mm to 52.5 mm"."""
        return " to ".join(dict.fromkeys(self.pattern.format(each) for each in (min(self.known), max(self.known))))

    def share(self, value: float) -> float:
        """Return the position of a value, from 0 to 1, on an axis that just holds all the values."""
        low, high = min(*self.known, self.questioned), max(*self.known, self.questioned)
        return (value - low) / (high - low) if high > low else 0.5


def _measured_references(signer: SignerCandidate) -> Sequence[SignatureMeasurements]:
    """Return the references whose measurements are certain or, if fewer than two are, all of them."""
    certain = [each for each in signer.references if not each.doubt]
    return certain if len(certain) > 1 else signer.references


def measurement_ranges(questioned: SignatureMeasurements, signer: SignerCandidate) -> Iterator[SignatureRange]:
    """Yield a range for each measurement that both sides have. Values are rounded as shown, so plot and text agree."""
    references = _measured_references(signer) if signer.is_comparable else ()
    is_doubtful = any(each.doubt for each in (questioned, *references))
    for trait, (title, decimals, unit) in MEASUREMENT_FORMATS.items():
        value = signer.score if trait == "score" else getattr(questioned, trait)
        known = tuple(round(own, decimals) for each in references if (own := getattr(each, trait)) is not None)
        if value is not None and known:
            pattern = f"{{:z.{decimals}f}}{unit}"
            yield SignatureRange(title, pattern, known, round(value, decimals), trait != "score", is_doubtful)


def range_note(questioned: SignatureMeasurements, signer: SignerCandidate) -> str:
    """Return a note on how to read a questioned signature's measurements against the range of the known signatures.

    If any measurements are uncertain, the note says why. Otherwise it says how often a genuine signature falls outside
    the range by chance, which is about 2 times in n + 1 for n known signatures.
    """
    references = _measured_references(signer)
    if questioned.doubt:
        return f"{questioned.doubt} Its measurements are therefore uncertain, and should be taken on the original."
    if any(each.doubt for each in references):
        return (
            "The range of the known signatures is uncertain, because some of them are cut off, or may have lost a "
            "stroke when the program removed print and stamps."
        )
    note = (
        f"With {counted(len(references), 'known signature')}, even a genuine signature can measure outside the known "
        f"range. For each measurement, this happens in about 2 of every {len(references) + 1} cases."
    )
    if left_out := len(signer.references) - len(references):
        note += f" The range leaves out {counted(left_out, 'known signature')} that may be incomplete."
    return note
