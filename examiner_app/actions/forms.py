"""Forms as data. The window draws them, and gives back a value for each field's key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Values = dict[str, Any]


@dataclass(frozen=True)
class Text:
    title: str
    text: str = ""
    hint: str = ""
    lines: int = 1


@dataclass(frozen=True)
class TextPair:
    """A short text and a long one. Its value is both."""

    title: str
    first: str
    second: str


@dataclass(frozen=True)
class Choice:
    title: str
    options: Mapping[str, str]
    """Each value, and its words."""
    current: str | None = None


@dataclass(frozen=True)
class Suggestion:
    """Any text, with some to choose from."""

    title: str
    options: Sequence[str]
    text: str = ""


@dataclass(frozen=True)
class Several:
    """Its value is the positions of the options that were chosen."""

    title: str
    options: Sequence[str]
    current: Sequence[int]
    pictures: Sequence[bytes | None] = ()
    """A small JPEG for each option."""


@dataclass(frozen=True)
class Number:
    title: str
    value: float
    limits: tuple[float, float]
    unit: str
    chooses: tuple[str, str] | None = None
    """A `Choice`'s key, and the value that it takes when this number is changed."""
    copied_to: str = ""
    """The key of a number that follows this one."""


@dataclass(frozen=True)
class Remark:
    title: str
    text: str


@dataclass(frozen=True)
class Grid:
    """A table to read."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


Field = Grid | Text | TextPair | Choice | Suggestion | Several | Number | Remark


@dataclass(frozen=True)
class Form:
    title: str
    fields: Mapping[str, Field]
    verb: str = "Save"
    note: str = ""
    wide: bool = False
