"""Letter forms as numbers, and whether some lie within the range of a writer's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..engine.line_image import ROWS
from .strokes import DIRECTIONS, direction_planes

COLUMNS, MARGIN = 16, 3
"""A letter is stretched to the first, so its width is one number apart."""
ACROSS, DOWN = 3, 7
LEAST_KNOWN = 3
"""Fewer occurrences show no range."""
PRIOR = 3
"""A writer's own variation is judged as if so many more occurrences varied as much as is usual."""
BETWEEN_PAGES = 0.12
"""How much the mean form moves from one page to another, as a share of the variation on one."""
LEAST_POPULATION = 20
UNIT = 16
"""The reference population's forms are stored as whole numbers of this many to a usual deviation."""


def described(image: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each letter between these columns: its stroke directions on a grid, and the log of its width."""
    if not len(columns):
        return np.zeros((0, ACROSS * DOWN * DIRECTIONS + 1), np.float32)
    widths, strip = (
        np.maximum(columns[:, 1] - columns[:, 0], 2),
        np.zeros((ROWS, len(columns), COLUMNS + 2 * MARGIN), np.uint8),
    )
    for number, (left, width) in enumerate(
        zip(columns[:, 0].round().astype(int), widths.round().astype(int), strict=True)
    ):
        left = min(max(left, 0), image.shape[1] - 1)
        strip[:, number, MARGIN:-MARGIN] = cv2.resize(image[:, left : left + width], (COLUMNS, ROWS))
    planes = np.stack(list(direction_planes(strip.reshape(ROWS, -1)))).reshape(DIRECTIONS, *strip.shape)
    cells = np.einsum(
        "dylx,yr,xc->ldrc", planes, _cells(ROWS, DOWN, 3), _cells(strip.shape[2], ACROSS, 4.5), optimize=True
    )
    return np.hstack([np.sqrt(np.maximum(cells, 0)).reshape(len(columns), -1), np.log(widths)[:, None]]).astype(
        np.float32
    )


def _cells(length: int, count: int, inset: float) -> np.ndarray:
    centres, step = np.linspace(inset, length - inset, count, retstep=True)
    weights = np.exp(-0.5 * ((np.arange(length)[:, None] + 0.5 - centres) / (0.5 * step)) ** 2)
    return np.asarray(weights / weights.sum(0), np.float32)


def departure(questioned: np.ndarray, count: np.ndarray, mean: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """How far the questioned forms' mean is from each writer's, in that writer's own variation. It is an F statistic.

    A writer has `count` occurrences with this `mean`, and `squares` is the sum of their mean squared deviations.
    """
    variation = (squares + PRIOR) / (count - 1 + PRIOR)
    chance = 1 / len(questioned) + 1 / count + BETWEEN_PAGES
    return np.asarray(np.square(questioned.mean(0) - mean).mean(-1) / (variation * chance))


def summarised(forms: np.ndarray, writers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`count`, `mean` and `squares` for each writer who has enough. The writers come in order."""
    starts = np.flatnonzero(np.diff(writers, prepend=-1))
    if not len(starts):
        return np.zeros(0), np.zeros((0, forms.shape[1])), np.zeros(0)
    count = np.diff(starts, append=len(forms))
    mean = np.add.reduceat(forms, starts) / count[:, None]
    squares = np.add.reduceat(np.square(forms).mean(1), starts) - count * np.square(mean).mean(1)
    enough = count >= LEAST_KNOWN
    return count[enough], mean[enough], squares[enough]


@dataclass(frozen=True)
class Comparison:
    within: bool
    """Whether the questioned forms lie within the writer's range."""
    sharing: int
    population: int
    """Of so many reference writers who wrote it often enough, `sharing` have a range that holds them too."""


@dataclass(frozen=True, eq=False)
class LetterForms:
    """What training fits. Each letter has its own discriminant axes, on which a writer's usual variation is 1."""

    alphabet: str
    means: np.ndarray
    axes: np.ndarray
    """For any letter that is not in the alphabet, and then for each that is."""
    limits: np.ndarray
    """The departure that ends a writer's range, for one letter, two, three, and more."""
    text: str
    writers: np.ndarray
    forms: np.ndarray
    """The reference population's writing, and the writer and form of each of its letters."""

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray]) -> "LetterForms | None":
        """None for a reader that was trained on too few writers."""
        if "limits" not in arrays:
            return None
        alphabet, text = (arrays[name].tobytes().decode() for name in ("alphabet", "text"))
        axes = arrays["axes"].astype(np.float32)
        return cls(alphabet, arrays["means"], axes, arrays["limits"], text, arrays["writers"], arrays["forms"])

    def arrays(self) -> dict[str, np.ndarray]:
        texts = {name: np.frombuffer(getattr(self, name).encode(), np.uint8) for name in ("alphabet", "text")}
        return (
            {name: getattr(self, name) for name in ("means", "limits", "writers", "forms")}
            | texts
            | {"axes": self.axes.astype(np.float16)}
        )

    def projected(self, descriptions: np.ndarray, letters: Sequence[str]) -> np.ndarray:
        kinds = np.array([1 + self.alphabet.find(letter) for letter in letters], int)
        forms = np.zeros((len(kinds), self.axes.shape[2]), np.float32)
        for kind in np.unique(kinds):
            forms[kinds == kind] = (descriptions[kinds == kind] - self.means[kind]) @ self.axes[kind]
        return forms

    def forms_of(self, text: str, descriptions: np.ndarray) -> np.ndarray:
        """A row for each occurrence of the text, from the descriptions of all their letters."""
        return self.projected(descriptions, text * (len(descriptions) // len(text))).reshape(
            -1, len(text) * self.axes.shape[2]
        )

    def limit(self, text: str) -> float:
        return float(self.limits[min(len(text), len(self.limits)) - 1])

    @cached_property
    def _codes(self) -> np.ndarray:
        return np.frombuffer(self.text.encode("utf-32-le"), np.int32)

    def occurrences(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """In the reference population: their forms and their writers."""
        starts = np.flatnonzero(self._codes[: max(len(self._codes) - len(text) + 1, 0)] == ord(text[0]))
        for offset, letter in enumerate(text[1:], 1):
            starts = starts[self._codes[starts + offset] == ord(letter)]
        forms = self.forms[starts[:, None] + np.arange(len(text))].reshape(-1, len(text) * self.forms.shape[1])
        return forms / np.float32(UNIT), self.writers[starts]

    def compare(self, text: str, questioned: np.ndarray, known: np.ndarray) -> Comparison | None:
        """None where either side has too few occurrences."""
        if not len(questioned) or len(known) < LEAST_KNOWN:
            return None
        own = departure(questioned, *summarised(known, np.zeros(len(known), int)))[0]
        others = departure(questioned, *summarised(*self.occurrences(text))) <= self.limit(text)
        return Comparison(bool(own <= self.limit(text)), int(others.sum()), len(others))
