"""A document's text, letter by letter, with each letter's position and its alternative readings."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cache, cached_property

import numpy as np

from ..arrays import pack_arrays, unpack_arrays
from ..engine.line_image import LINE_HEIGHT
from ..layout.elements import Box
from ..layout.geometry import bounding_box, box_corners, transform_points

ALTERNATIVES = 6
"""The number of alternative readings that are kept for each letter."""
SPACE = ord(" ")
_UNBOUNDED = 1 << 30
_STORED_KEYS = ("codes", "chances", "absent", "columns", "word")


@dataclass(frozen=True, eq=False)
class Letters:
    """Parallel arrays with one row for each letter and space, in reading order.

    A mark that is probably not a letter has a row too, so that a search can still match it.
    """

    codes: np.ndarray
    """(rows, ALTERNATIVES): the code points of each row's alternatives, the most probable first."""
    probabilities: np.ndarray
    """(rows, ALTERNATIVES): the probability of each alternative."""
    absent: np.ndarray
    """The probability that the row is not a letter at all."""
    columns: np.ndarray
    """(rows, 2): the left and right edge in the transcript's line image."""
    word: np.ndarray
    """The index of each row's word. A space between two words belongs to the second."""

    def __len__(self) -> int:
        return len(self.word)

    def __getitem__(self, rows: slice | np.ndarray) -> "Letters":
        return Letters(*(part[rows] for part in self.arrays().values()))

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays in field order, under the keys with which a transcript stores them."""
        return {key: getattr(self, each.name) for key, each in zip(_STORED_KEYS, fields(self), strict=True)}

    @classmethod
    def joined(cls, parts: Sequence["Letters"]) -> "Letters":
        """Concatenate the rows of several parts. With no parts the result is empty."""
        parts = [cls.certain("", np.zeros((0, 2)), 0), *parts]
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))

    @classmethod
    def certain(cls, text: str, columns: np.ndarray, word: int) -> "Letters":
        """Return `Letters` that spell `text` with probability 1, all in the word with the index `word`.

        `columns` has shape (letters, 2), and holds each letter's left and right edge in the line image.
        """
        codes = np.zeros((len(text), ALTERNATIVES), np.int32)
        probabilities = np.zeros((len(text), ALTERNATIVES), np.float32)
        codes[:, 0], probabilities[:, 0] = [ord(letter) for letter in text], 1
        absent = np.zeros(len(text), np.float32)
        return cls(codes, probabilities, absent, columns.astype(np.float32), np.full(len(text), word, np.int32))

    @cached_property
    def present(self) -> np.ndarray:
        """The indices of the rows that are more probably a letter than not."""
        return np.flatnonzero(self.probabilities[:, 0] > self.absent)

    @cached_property
    def text(self) -> str:
        """The most probable text."""
        return "".join(map(chr, self.codes[self.present, 0].tolist()))

    @cached_property
    def folded_codes(self) -> np.ndarray:
        """The same as `codes`, but in small letters without accents."""
        kinds, where = np.unique(self.codes, return_inverse=True)
        return np.array([ord(fold_letter(chr(code))) for code in kinds.tolist()], np.int32)[where]


@cache
def fold_letter(letter: str) -> str:
    """Return one character in lower case and without its accent."""
    return unicodedata.normalize("NFD", letter.casefold() if len(letter.casefold()) == 1 else letter)[0]


def fold_text(text: str) -> str:
    """Return the text in lower case and without accents. Its length does not change."""
    return "".join(map(fold_letter, text))


def normalize_text(text: str) -> str:
    """Return typed text in composed Unicode form, with single spaces and no invisible characters."""
    composed = unicodedata.normalize("NFC", text).replace("’", "'")
    shown = (each for each in composed if each.isprintable() or each.isspace())
    return " ".join("".join(shown).split())


def strip_punctuation(text: str) -> str:
    """Return normalised text without the punctuation around words, which the layout leaves out of word boxes."""
    marks = "".join(each for each in set(text) if unicodedata.category(each).startswith("M"))
    letters = rf"(?:[^\W_]|[{marks}])+" if marks else r"[^\W_]+"
    return " ".join(re.findall(rf"{letters}(?:[-'.,/:]{letters})*", normalize_text(text)))


@dataclass(frozen=True)
class TranscriptWord:
    """One word of a transcript, with its id, its box on the page and its columns in the transcript's line image.

    The line image shows all the document's words laid end to end, as the text recognizer reads them.
    """

    id: str
    page: int
    line: int
    box: Box
    span: tuple[int, int]
    """The word's first column in the transcript's line image, and the column after its last."""
    read: bool = True
    """False if the recognizer did not read the word, for example because it does not know the script."""
    corrected: bool = False
    """Whether the examiner supplied the word's text."""


@dataclass(frozen=True)
class TypedWord:
    """Facts about a word that the examiner typed: whether it had been misread, and how its letters were located."""

    misread: bool
    """Whether the recognizer's text was different."""
    located: tuple[bool, ...]
    """For the edge before each letter and the edge after the last, whether it was found and not merely estimated."""
    placed_by_examiner: bool = False
    """Whether the examiner has dragged the word's letter boxes."""


@dataclass(frozen=True, eq=False)
class Transcript:
    """The recognized words and letters of one document, with the image from which they were read.

    That image, called the line image, shows all the document's words laid end to end in a single line.
    """

    words: tuple[TranscriptWord, ...]
    letters: Letters
    image: np.ndarray
    """The uint8 line image of all the words, from `join_words`."""
    reach: np.ndarray
    """(2, columns): the first row of ink in each column of the image, and the row after the last."""
    to_page: np.ndarray
    """(words, 3, 3): the transform from the line image to each word's page."""
    unread: dict[int, str] = field(default_factory=dict)
    """For each page index that has unread words, a message that says why."""
    typed: dict[int, TypedWord] = field(default_factory=dict)
    """The corrected words by their index. It is not stored, because only uncorrected transcripts are."""

    def rows_of(self, word: int) -> slice:
        """Return the rows of `letters` that belong to the word with this index."""
        return slice(*np.searchsorted(self.letters.word, [word, word + 1]).tolist())

    def letters_of(self, word: int) -> Letters:
        """Return a word's most probable letters, without spaces at either end."""
        own = self.letters[self.rows_of(word)]
        present = own.present
        written = np.flatnonzero(own.codes[present, 0] != SPACE)
        return own[present[written[0] : written[-1] + 1] if len(written) else written]

    def confidence(self, word: int) -> float:
        """Return the probability that every letter of a word is right, assuming that they are independent."""
        own = self.letters[self.rows_of(word)]
        sure = np.maximum(own.probabilities[:, 0], own.absent)[own.codes[:, 0] != SPACE]
        return float(sure.prod()) if len(sure) else 0.0

    @cached_property
    def confidences(self) -> list[float]:
        """The `confidence` of each word."""
        return [self.confidence(index) for index in range(len(self.words))]

    def word_at(self, page: int, box: Box) -> int | None:
        """Return the index of the word whose box covers most of a box on a page, or None if none covers half of it."""
        boxes = np.array([each.box if each.page == page else (0, 0, 0, 0) for each in self.words]).reshape(-1, 4)
        shared = np.minimum(boxes[:, :2] + boxes[:, 2:], np.add(box[:2], box[2:])) - np.maximum(boxes[:, :2], box[:2])
        areas = np.maximum(shared, 0).prod(1)
        return int(areas.argmax()) if 2 * areas.max(initial=0) >= max(box[2] * box[3], 1) else None

    def position_of(self, word: int) -> tuple[int, int]:
        """Return the number of a word's line on its page, and the word's number in that line. Both count from 1."""
        page = self.words[word].page
        lines = [each.line for each in self.words[: word + 1] if each.page == page]
        return len(set(lines)), lines.count(lines[-1])

    def words_between(self, left: float, right: float) -> range:
        """Return the indices of the words that overlap these columns. The range is never empty."""
        spans = self.spans
        last = max(int(np.searchsorted(spans[:, 0], right)) - 1, 0)
        return range(min(int(np.searchsorted(spans[:, 1], left, "right")), last), last + 1)

    @cached_property
    def spans(self) -> np.ndarray:
        """The left and right edge of each word in the line image, in pixels, with shape (words, 2)."""
        return np.array([word.span for word in self.words]).reshape(-1, 2)

    def box_of(self, left: float, right: float) -> Box:
        """Return the box in page pixels around the ink between two columns of the line image."""
        points, words = [], self.words_between(left, right)
        for word in words:
            start, end = self.words[word].span
            x = np.arange(min(max(round(left), start), end - 1), max(min(round(right), end), start + 1))
            x = x[self.reach[0, x] < self.reach[1, x]]
            ends = np.stack([np.tile(x + 0.5, 2), (self.reach[:, x] + [[0.5], [-0.5]]).ravel()], 1)
            points.append(transform_points(self.to_page[word], ends))
        found = np.concatenate(points)
        if not len(found):
            found = transform_points(
                self.to_page[words[0]], box_corners((left, LINE_HEIGHT * 0.4, max(right - left, 1), LINE_HEIGHT * 0.2))
            )
        return bounding_box(found, _UNBOUNDED, _UNBOUNDED)

    def shear_of(self, word: int) -> float:
        """Return the tangent of the slant that was removed from a word. A slant to the right is positive."""
        along, down = self.to_page[word][:2, :2].T
        return float(along @ down / (along[1] * down[0] - along[0] * down[1]))

    def quad_of(self, left: float, right: float) -> np.ndarray:
        """Return the (4, 2) page coordinates of a rectangle around these columns that is aligned with the line.

        The corners run clockwise from the top left, as seen with the page upright.
        """
        to_page = self.to_page[self.words_between(left, right)[0]]
        ends = transform_points(
            to_page, np.array([[left, LINE_HEIGHT / 2], [right + 1e-3, LINE_HEIGHT / 2], [left, LINE_HEIGHT]])
        )
        along = (ends[1] - ends[0]) / np.linalg.norm(ends[1] - ends[0])
        down = np.array([-along[1], along[0]])
        if (depth := (ends[2] - ends[0]) @ down) < 0:  # read from the right
            ends = ends[[1, 0]]
        return np.concatenate([ends[:2] - depth * down, ends[1::-1] + depth * down])

    def to_bytes(self) -> bytes:
        """Serialise the transcript for storage in a case."""
        facts = json.dumps([[list(vars(word).values()) for word in self.words], list(self.unread.items())])
        arrays = {"image": self.image, "reach": self.reach, "to_page": self.to_page}
        return pack_arrays(self.letters.arrays() | arrays | {"facts": np.frombuffer(facts.encode(), np.uint8)})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Transcript":
        """Restore a transcript that `to_bytes` serialised."""
        arrays = unpack_arrays(data)
        listed, unread = json.loads(arrays["facts"].tobytes())
        words = tuple(
            TranscriptWord(key, page, line, tuple(box), tuple(span), *rest)
            for key, page, line, box, span, *rest in listed
        )
        letters = Letters(*(arrays[key] for key in _STORED_KEYS))
        return cls(words, letters, arrays["image"], arrays["reach"], arrays["to_page"], dict(unread))
