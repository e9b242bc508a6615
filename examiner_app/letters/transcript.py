"""A document's text, letter by letter, with each letter's place and what else it might be."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cache, cached_property

import numpy as np

from ..arrays import pack, unpack
from ..engine.line_image import ROWS
from ..layout.geometry import apply, bounding_box, corners
from ..layout.model import Box

ALTERNATIVES = 6
SPACE = ord(" ")
UNBOUNDED = 1 << 30


@dataclass(frozen=True, eq=False)
class Letters:
    """A row for each letter and space, in reading order. A mark that is probably no letter has a row too."""

    codes: np.ndarray
    """(letters, ALTERNATIVES): what each may be, as code points, the likeliest first."""
    chances: np.ndarray
    absent: np.ndarray
    """The chance that there is no letter here."""
    columns: np.ndarray
    """(letters, 2): the left and right edge on the transcript's image."""
    word: np.ndarray
    """The index of the word that each is in. A space between words goes with the next."""

    def __len__(self) -> int:
        return len(self.word)

    def __getitem__(self, rows: slice | np.ndarray) -> "Letters":
        return Letters(*(part[rows] for part in self.arrays().values()))

    def arrays(self) -> dict[str, np.ndarray]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @classmethod
    def joined(cls, parts: Sequence["Letters"]) -> "Letters":
        parts = [cls.certain("", np.zeros((0, 2)), 0), *parts]
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))

    @classmethod
    def certain(cls, text: str, columns: np.ndarray, word: int) -> "Letters":
        codes, chances = np.zeros((len(text), ALTERNATIVES), np.int32), np.zeros((len(text), ALTERNATIVES), np.float32)
        codes[:, 0], chances[:, 0] = [ord(letter) for letter in text], 1
        absent = np.zeros(len(text), np.float32)
        return cls(codes, chances, absent, columns.astype(np.float32), np.full(len(text), word, np.int32))

    @cached_property
    def present(self) -> np.ndarray:
        """The rows that make up the likeliest text."""
        return np.flatnonzero(self.chances[:, 0] > self.absent)

    @cached_property
    def text(self) -> str:
        return "".join(map(chr, self.codes[self.present, 0].tolist()))

    @cached_property
    def plain_codes(self) -> np.ndarray:
        """In small letters without accents."""
        kinds, where = np.unique(self.codes, return_inverse=True)
        return np.array([ord(plain_letter(chr(code))) for code in kinds.tolist()], np.int32)[where]


@cache
def plain_letter(letter: str) -> str:
    return unicodedata.normalize("NFD", letter.casefold() if len(letter.casefold()) == 1 else letter)[0]


def plain(text: str) -> str:
    """In small letters without accents, and as long as it was."""
    return "".join(map(plain_letter, text))


def tidied(text: str) -> str:
    """Typed text as a transcript holds it: composed, with single spaces and no hidden characters."""
    shown = (
        each for each in unicodedata.normalize("NFC", text).replace("’", "'") if each.isprintable() or each.isspace()
    )
    return " ".join("".join(shown).split())


def as_read(text: str) -> str:
    """Without the stops and brackets around words, which the layout leaves out."""
    marks = "".join(each for each in set(text) if unicodedata.category(each).startswith("M"))
    letters = rf"(?:[^\W_]|[{marks}])+" if marks else r"[^\W_]+"
    return " ".join(re.findall(rf"{letters}(?:[-'.,/:]{letters})*", tidied(text)))


@dataclass(frozen=True)
class TranscriptWord:
    id: str
    page: int
    line: int
    box: Box
    span: tuple[int, int]
    """Its first column on the transcript's image, and the one after its last."""
    read: bool = True
    """False in a script that the reader does not know."""
    corrected: bool = False


@dataclass(frozen=True, eq=False)
class Transcript:
    words: tuple[TranscriptWord, ...]
    letters: Letters
    image: np.ndarray
    """All the words, from `line_image.joined`."""
    reach: np.ndarray
    """(2, columns), as in `PlacedWord`."""
    to_page: np.ndarray
    """(words, 3, 3): from the image to each word's page."""
    unread: dict[int, str] = field(default_factory=dict)
    """Why some words of a page have no text, by page."""

    def rows_of(self, word: int) -> slice:
        return slice(*np.searchsorted(self.letters.word, [word, word + 1]).tolist())

    def letters_of(self, word: int) -> Letters:
        """Those that are read, without the space before the word."""
        own = self.letters[self.rows_of(word)]
        present = own.present
        written = np.flatnonzero(own.codes[present, 0] != SPACE)
        return own[present[written[0] : written[-1] + 1] if len(written) else written]

    def confidence(self, word: int) -> float:
        """The chance that every letter is as read, if they are taken to be independent."""
        own = self.letters[self.rows_of(word)]
        sure = np.maximum(own.chances[:, 0], own.absent)[own.codes[:, 0] != SPACE]
        return float(sure.prod()) if len(sure) else 0.0

    def words_between(self, left: float, right: float) -> range:
        spans = self.spans
        last = max(int(np.searchsorted(spans[:, 0], right)) - 1, 0)
        return range(min(int(np.searchsorted(spans[:, 1], left, "right")), last), last + 1)

    @cached_property
    def spans(self) -> np.ndarray:
        return np.array([word.span for word in self.words]).reshape(-1, 2)

    def box_of(self, left: float, right: float) -> Box:
        """Around the ink between these columns, on its page."""
        points, words = [], self.words_between(left, right)
        for word in words:
            start, end = self.words[word].span
            x = np.arange(min(max(round(left), start), end - 1), max(min(round(right), end), start + 1))
            x = x[self.reach[0, x] < self.reach[1, x]]
            ends = np.stack([np.tile(x + 0.5, 2), (self.reach[:, x] + [[0.5], [-0.5]]).ravel()], 1)
            points.append(apply(self.to_page[word], ends))
        found = np.concatenate(points)
        if not len(found):
            found = apply(self.to_page[words[0]], corners((left, ROWS * 0.4, max(right - left, 1), ROWS * 0.2)))
        return bounding_box(found, UNBOUNDED, UNBOUNDED)

    def shear_of(self, word: int) -> float:
        """The tangent of the slant that was taken out of a word, to the right as the page is read."""
        along, down = self.to_page[word][:2, :2].T
        return float(along @ down / (along[1] * down[0] - along[0] * down[1]))

    def quad_of(self, left: float, right: float) -> np.ndarray:
        """A frame around these columns that lies along the line, clockwise from its top left as the page is read."""
        to_page = self.to_page[self.words_between(left, right)[0]]
        ends = apply(to_page, np.array([[left, ROWS / 2], [right + 1e-3, ROWS / 2], [left, ROWS]]))
        along = (ends[1] - ends[0]) / np.linalg.norm(ends[1] - ends[0])
        down = np.array([-along[1], along[0]])
        if (depth := (ends[2] - ends[0]) @ down) < 0:  # read from the right
            ends = ends[[1, 0]]
        return np.array(
            [ends[0] - depth * down, ends[1] - depth * down, ends[1] + depth * down, ends[0] + depth * down]
        )

    def to_bytes(self) -> bytes:
        facts = json.dumps([[list(vars(word).values()) for word in self.words], list(self.unread.items())])
        arrays = {"image": self.image, "reach": self.reach, "to_page": self.to_page}
        return pack(self.letters.arrays() | arrays | {"facts": np.frombuffer(facts.encode(), np.uint8)})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Transcript":
        arrays = unpack(data)
        listed, unread = json.loads(arrays["facts"].tobytes())
        words = tuple(
            TranscriptWord(key, page, line, tuple(box), tuple(span), *rest)
            for key, page, line, box, span, *rest in listed
        )
        letters = Letters(*(arrays[each.name] for each in fields(Letters)))
        return cls(words, letters, arrays["image"], arrays["reach"], arrays["to_page"], dict(unread))
