"""Where a questioned signature falls within the range of a person's known ones."""

from collections.abc import Iterator
from dataclasses import dataclass

from .results import Measured, Signer

TRAITS = {
    "width": ("Width", 1, " mm"),
    "height": ("Height", 1, " mm"),
    "proportion": ("Width to height", 2, ""),
    "slant": ("Slant", 0, "°"),
    "rise": ("Rise", 0, "°"),
    "score": ("Score", 2, ""),
}
"""Each one's title, decimals and unit."""


@dataclass(frozen=True)
class Range:
    title: str
    pattern: str
    known: tuple[float, ...]
    questioned: float

    @property
    def is_outside(self) -> bool:
        """A score can only be too low."""
        if len(self.known) < 2:
            return False
        return self.questioned < min(self.known) or (self.questioned > max(self.known) and self.title != "Score")

    @property
    def value_text(self) -> str:
        return self.pattern.format(self.questioned)

    @property
    def span_text(self) -> str:
        return " to ".join(dict.fromkeys(self.pattern.format(each) for each in (min(self.known), max(self.known))))

    def share(self, value: float) -> float:
        """Its place on an axis from 0 to 1 that holds all the values."""
        low, high = min(*self.known, self.questioned), max(*self.known, self.questioned)
        return (value - low) / (high - low) if high > low else 0.5


def ranges(questioned: Measured, signer: Signer) -> Iterator[Range]:
    """For each trait that was measured on both sides, rounded as it is shown so that plot and figures agree."""
    for trait, (title, decimals, unit) in TRAITS.items():
        value = signer.score if trait == "score" else getattr(questioned, trait)
        known = tuple(round(own, decimals) for each in signer.references if (own := getattr(each, trait)) is not None)
        if value is not None and known:
            yield Range(title, f"{{:z.{decimals}f}}{unit}", known, round(value, decimals))


def chance_outside(references: int) -> str:
    """A further genuine signature is as likely as any other to be the least or the greatest."""
    return (
        f"With {references} known signatures, a genuine one falls outside their range on any one measure about "
        f"2 times in {references + 1}."
    )
