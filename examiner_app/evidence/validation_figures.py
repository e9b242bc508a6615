"""The names under which a handwriting model's card lists its validation results.

A result's title is a population and a condition, as in "Latin: a page". The population is a script, which is followed
by the source of the writers if they are unlike those in the training data, as in "Latin, wills: a page".
"""

import math

from .scope_check import MIN_WORDS

BANDS = {
    "Up to 4 words": (0, MIN_WORDS),
    "5 to 7 words": (MIN_WORDS, 7.5),
    "8 to 20 words": (7.5, 20),
    "A page": (20, math.inf),
}
"""The conditions that are an amount of questioned writing, each with its range in words of average length."""
SEVERAL, POOR, GROUPING = "A page, against two", "A poor copy", "Grouping"
MEASURED_ON = "Measured on"


def band_of(amount: float) -> str:
    """Return the title of the validation results that apply to this amount of questioned writing.

    `amount` is the length of the writing, counted in average words.
    """
    return next(name for name, (_, high) in BANDS.items() if amount < high)


def figure_title(population: str, condition: str) -> str:
    """Return the title of the validation result for one population and condition."""
    return f"{population}: {condition.lower()}"
