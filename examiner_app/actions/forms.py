"""Forms described as data. The window draws a form and returns a value for the key of each field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

FormValues = dict[str, Any]


@dataclass(frozen=True)
class TextField:
    """A field for text, with a placeholder `hint` and a height in lines."""

    title: str
    text: str = ""
    hint: str = ""
    lines: int = 1


@dataclass(frozen=True)
class PassphraseField:
    """A field for a secret, which is not shown as it is typed."""

    title: str


@dataclass(frozen=True)
class TextPairField:
    """A short and a long text field on one row. Its value is a tuple of both texts."""

    title: str
    first: str
    second: str


@dataclass(frozen=True)
class ChoiceField:
    """A drop-down list. Its value is the key of the chosen option."""

    title: str
    options: Mapping[str, str]
    """The text to show for each value."""
    current: str | None = None


@dataclass(frozen=True)
class SuggestionField:
    """A text field with a drop-down list of suggestions."""

    title: str
    options: Sequence[str]
    text: str = ""


@dataclass(frozen=True)
class CheckListField:
    """A list of check boxes. Its value is the list of the indices that are ticked."""

    title: str
    options: Sequence[str]
    current: Sequence[int]
    pictures: Sequence[bytes | None] = ()
    """A JPEG thumbnail for each option."""


@dataclass(frozen=True)
class NumberField:
    """A field for a number between two limits."""

    title: str
    value: float
    limits: tuple[float, float]
    unit: str
    chooses: tuple[str, str] | None = None
    """The key of a `ChoiceField`, and the value to which it is set when this number is changed."""
    copied_to: str = ""
    """The key of another number, which is set to this one whenever this one changes."""


@dataclass(frozen=True)
class LabelField:
    """A row of read-only text. It has no value."""

    title: str
    text: str


@dataclass(frozen=True)
class TableField:
    """A read-only table. It has no value."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    fits_rows: bool = False
    """Whether the table has a narrow first column, and is made tall enough to show its rows without scrolling."""


FormField = (
    TableField
    | TextField
    | PassphraseField
    | TextPairField
    | ChoiceField
    | SuggestionField
    | CheckListField
    | NumberField
    | LabelField
)


@dataclass(frozen=True)
class Form:
    """The description of a dialog: its input fields by key, a `note` above them, and its accept button's label."""

    title: str
    fields: Mapping[str, FormField]
    verb: str = "Save"
    note: str = ""
    wide: bool = False
