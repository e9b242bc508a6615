"""Describes letter forms as vectors, and tests whether questioned forms lie within a writer's range of variation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..engine.line_image import LINE_HEIGHT
from .stroke_directions import DIRECTIONS, direction_planes

LETTER_WIDTH, MARGIN = 16, 3
"""Each letter is resized to this width and padded by this margin, in pixels. Its true width is a separate feature."""
GRID_COLUMNS, GRID_ROWS = 3, 7
"""The size of the grid on which a letter's stroke directions are pooled."""
MIN_KNOWN_OCCURRENCES = 3
"""The fewest known occurrences from which a writer's range is estimated."""
PRIOR_COUNT = 3
"""A writer's variance is shrunk toward the usual variance, as if this many usual occurrences were added."""
BETWEEN_PAGE_VARIANCE = 0.12
"""The variance of a writer's mean form between pages, as a fraction of the variance within one page."""
MIN_REFERENCE_WRITERS = 20
"""The fewest reference writers from which the program says how common a form is."""
FORM_QUANTIZATION = 16
"""The reference population's forms are stored as integers, with this many steps to one standard deviation."""


def letter_descriptors(image: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return a descriptor for each letter of a line image, given their (letters, 2) columns.

    A descriptor holds the letter's stroke directions on a grid, followed by the logarithm of its width.
    """
    if not len(columns):
        return np.zeros((0, GRID_COLUMNS * GRID_ROWS * DIRECTIONS + 1), np.float32)
    widths = np.maximum(columns[:, 1] - columns[:, 0], 2)
    strip = np.zeros((LINE_HEIGHT, len(columns), LETTER_WIDTH + 2 * MARGIN), np.uint8)
    for number, (left, width) in enumerate(np.stack([columns[:, 0], widths], 1).round().astype(int)):
        left = min(max(left, 0), image.shape[1] - 1)
        strip[:, number, MARGIN:-MARGIN] = cv2.resize(image[:, left : left + width], (LETTER_WIDTH, LINE_HEIGHT))
    planes = np.stack(list(direction_planes(strip.reshape(LINE_HEIGHT, -1)))).reshape(DIRECTIONS, *strip.shape)
    down, across = _pooling_weights(LINE_HEIGHT, GRID_ROWS, 3), _pooling_weights(strip.shape[2], GRID_COLUMNS, 4.5)
    cells = np.einsum("dylx,yr,xc->ldrc", planes, down, across, optimize=True)
    directions = np.sqrt(np.maximum(cells, 0)).reshape(len(columns), -1)
    return np.hstack([directions, np.log(widths)[:, None]]).astype(np.float32)


def _pooling_weights(length: int, count: int, inset: float) -> np.ndarray:
    centres, step = np.linspace(inset, length - inset, count, retstep=True)
    weights = np.exp(-0.5 * ((np.arange(length)[:, None] + 0.5 - centres) / (0.5 * step)) ** 2)
    return np.asarray(weights / weights.sum(0), np.float32)


def f_statistic(questioned: np.ndarray, count: np.ndarray, mean: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Return, for each writer, an F statistic that compares the mean questioned letter shape with that writer's mean.

    `questioned` holds shape vectors as (occurrences, dimensions). `count`, `mean` and `squares` are each writer's
    number of vectors, mean vector and sum of squared deviations, as `writer_statistics` returns them.
    """
    variation = (squares + PRIOR_COUNT) / (count - 1 + PRIOR_COUNT)
    sampling_variance = 1 / len(questioned) + 1 / count + BETWEEN_PAGE_VARIANCE
    return np.asarray(np.square(questioned.mean(0) - mean).mean(-1) / (variation * sampling_variance))


def writer_statistics(forms: np.ndarray, writers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the count, mean and scatter of the letter shape vectors of each writer who has enough of them.

    `forms` holds the vectors as (occurrences, dimensions), and `writers` their writers' numbers in ascending order. The
    scatter is the sum of squared deviations, averaged over the dimensions.
    """
    starts = np.flatnonzero(np.diff(writers, prepend=-1))
    if not len(starts):
        return np.zeros(0), np.zeros((0, forms.shape[1])), np.zeros(0)
    count = np.diff(starts, append=len(forms))
    mean = np.add.reduceat(forms, starts) / count[:, None]
    squares = np.add.reduceat(np.square(forms).mean(1), starts) - count * np.square(mean).mean(1)
    enough = count >= MIN_KNOWN_OCCURRENCES
    return count[enough], mean[enough], squares[enough]


@dataclass(frozen=True)
class FormComparison:
    """The result of comparing the questioned forms of some letters with one writer's forms."""

    within: bool
    """Whether the questioned forms lie within the writer's range."""
    sharing: int
    """The number of reference writers whose range also contains the questioned forms."""
    population: int
    """The number of reference writers who wrote these letters often enough to have a range."""


@dataclass(frozen=True, eq=False)
class LetterFormModel:
    """The fitted model of letter forms, with the forms of the reference population.

    Each letter has its own discriminant axes, scaled so that a writer's usual variance along them is 1.
    """

    alphabet: str
    means: np.ndarray
    axes: np.ndarray
    """(1 + alphabet size, descriptor size, dimensions). Entry 0, as in `means`, is for any unknown letter."""
    limits: np.ndarray
    """The F statistic at which a writer's range ends, for texts of one, two, three and more letters."""
    text: str
    writers: np.ndarray
    forms: np.ndarray
    """The form of each character of `text`, the reference population's writing. `writers` says who wrote each."""

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray]) -> "LetterFormModel | None":
        """Read the model from a recognizer's arrays. Returns None if it was trained on too few writers to have one."""
        if "limits" not in arrays:
            return None
        alphabet, text = (arrays[name].tobytes().decode() for name in ("alphabet", "text"))
        axes = arrays["axes"].astype(np.float32)
        return cls(alphabet, arrays["means"], axes, arrays["limits"], text, arrays["writers"], arrays["forms"])

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the model as the arrays that a recognizer's file stores."""
        texts = {name: np.frombuffer(getattr(self, name).encode(), np.uint8) for name in ("alphabet", "text")}
        numbers = {name: getattr(self, name) for name in ("means", "limits", "writers", "forms")}
        return numbers | texts | {"axes": self.axes.astype(np.float16)}

    def projected(self, descriptors: np.ndarray, letters: Sequence[str]) -> np.ndarray:
        """Project each letter's descriptor onto that letter's axes, giving (letters, dimensions) forms."""
        kinds = np.array([1 + self.alphabet.find(letter) for letter in letters], int)
        forms = np.zeros((len(kinds), self.axes.shape[2]), np.float32)
        for kind in np.unique(kinds):
            forms[kinds == kind] = (descriptors[kinds == kind] - self.means[kind]) @ self.axes[kind]
        return forms

    def forms_of(self, text: str, descriptors: np.ndarray) -> np.ndarray:
        """Return a shape vector for each occurrence of `text`, given the descriptors of all their letters."""
        forms = self.projected(descriptors, text * (len(descriptors) // len(text)))
        return forms.reshape(-1, len(text) * self.axes.shape[2])

    def limit(self, text: str) -> float:
        """Return the F statistic above which the letter shapes of `text` are outside a writer's natural variation."""
        return float(self.limits[min(len(text), len(self.limits)) - 1])

    @cached_property
    def _codes(self) -> np.ndarray:
        return np.frombuffer(self.text.encode("utf-32-le"), np.int32)

    def occurrences(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """Return the shape vector and the writer of each occurrence of `text` in the reference population's writing."""
        starts = np.flatnonzero(self._codes[: max(len(self._codes) - len(text) + 1, 0)] == ord(text[0]))
        for offset, letter in enumerate(text[1:], 1):
            starts = starts[self._codes[starts + offset] == ord(letter)]
        forms = self.forms[starts[:, None] + np.arange(len(text))].reshape(-1, len(text) * self.forms.shape[1])
        return forms / np.float32(FORM_QUANTIZATION), self.writers[starts]

    def compare(self, text: str, questioned: np.ndarray, known: np.ndarray) -> FormComparison | None:
        """Compare questioned and known forms of `text`. Returns None if either side has too few occurrences."""
        if not len(questioned) or len(known) < MIN_KNOWN_OCCURRENCES:
            return None
        own = f_statistic(questioned, *writer_statistics(known, np.zeros(len(known), int)))[0]
        others = f_statistic(questioned, *writer_statistics(*self.occurrences(text))) <= self.limit(text)
        return FormComparison(bool(own <= self.limit(text)), int(others.sum()), len(others))
