"""Finds the pages that differ from the other pages of their file in typeface, margin, size, paper or scanning."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from .facts import PageFacts, PageOrigin
from .findings import Finding, FindingKind

MIN_AGREEMENT = 2 / 3
"""A page can be odd in a trait only if this share of the pages that have the trait agree in it."""
MIN_TRAITS = 2
"""In a file of two pages, or one whose pages differ among themselves anyway, a page must be odd in this many traits."""
_Value = str | tuple[float, ...]


@dataclass(frozen=True)
class _Trait:
    name: str
    of: Callable[[PageFacts], _Value | None]
    wording: str
    """The format of a value in a message."""
    tolerance: float = 0
    """The most by which each number may differ between pages that agree."""
    relative: float = 0
    """A further tolerance, as a share of the number."""

    def agreement(self, values: list[_Value]) -> np.ndarray:
        """Return whether each value agrees with each other."""
        array = np.array(values)
        if isinstance(values[0], str):
            return np.asarray(array[:, None] == array)
        return np.asarray((np.abs(array[:, None] - array) <= self.tolerance + self.relative * array).all(2))

    def text(self, value: _Value) -> str:
        """Return a value as a message words it."""
        return value if isinstance(value, str) else self.wording.format(*value)


def _making(page: PageFacts) -> str | None:
    return next((str(each) for each in page.origins if each is not PageOrigin.DRAWN), None)


def _size(page: PageFacts) -> _Value | None:
    """A page may be turned, and a tablet cuts its pages to any length."""
    return tuple(sorted(page.size_mm)) if page.size_mm and _making(page) else None


_TRAITS = (
    _Trait("content", _making, ""),
    _Trait("size", _size, "{:.0f} by {:.0f} mm", 1, 0.02),
    _Trait("scan resolution", lambda page: (page.scan_dpi,) if page.scan_dpi else None, "{:.0f} dpi", 0, 0.05),
    _Trait("paper colour", lambda page: page.paper, "RGB {}, {}, {}", 14),
    _Trait("typeface", lambda page: page.typography.typeface if page.typography else None, ""),
    _Trait("type size", lambda page: (page.typography.size,) if page.typography else None, "{:g} points", 0.25),
    _Trait("left margin", lambda page: (page.typography.left_margin,) if page.typography else None, "{:.1f} mm", 1.2),
)


def odd_pages(pages: Mapping[int, PageFacts]) -> Iterator[Finding]:
    """Yield a finding for each page that differs from the file's other pages in size, typeface, margins or scanning."""
    differences: dict[int, list[str]] = {}
    is_uniform = len(pages) > 2
    for trait in _TRAITS:
        values = {index: value for index, page in pages.items() if (value := trait.of(page))}
        if len(values) > 2 and trait.agreement(list(values.values())).mean(1).max() < MIN_AGREEMENT:
            is_uniform = False
        for index, usual in _odd_values(trait, values, len(pages) == 2):
            others = "the other page" if len(pages) == 2 else "most other pages"
            sentence = f"Its {trait.name} is {trait.text(values[index])}, and that of {others} is {trait.text(usual)}."
            differences.setdefault(index, []).append(sentence)
    for index, sentences in sorted(differences.items()):
        if is_uniform or len(sentences) >= MIN_TRAITS:
            message = " ".join(["This page differs from the rest of the file.", *sentences])
            yield Finding(FindingKind.ODD_PAGE, index, None, message, pages[index].part)


def _odd_values(trait: _Trait, values: Mapping[int, _Value], of_two: bool) -> Iterator[tuple[int, _Value]]:
    """Yield the index of each page whose value is odd, with the usual value."""
    if len(values) < 2:
        return
    agreement = trait.agreement(list(values.values()))
    usual = int(agreement.sum(1).argmax())
    if of_two or (agreement[usual].sum() >= MIN_AGREEMENT * len(values)):
        yield from (
            (index, list(values.values())[usual])
            for index, agrees in zip(values, agreement[usual], strict=True)
            if not agrees
        )
