"""The base classes of everything that a case stores, and the ids, times and digests that they use.

Each class declares which records it belongs to, and whether it lies on a page. Removing, dividing, joining and
disclosing work from these declarations, so they need no code for a new kind of record.
"""

import hashlib
import json
import secrets
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from examiner_app.layout.elements import Box

V = TypeVar("V", bound="Value")
_clock = threading.Lock()
_last_tick = 0


def new_id() -> str:
    """Return a new id that sorts after every earlier one, so that lists keep the order of entry."""
    global _last_tick
    with _clock:
        _last_tick = max(_last_tick + 1, time.time_ns() // 1000)
        return f"{_last_tick:014x}{secrets.token_hex(2)}"


def now() -> str:
    """Return the present time in UTC, in ISO 8601 format, to the second."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def digest(value: object) -> str:
    """Return the SHA-256 of a value written as compact JSON with sorted keys."""
    return sha256(json.dumps(value, sort_keys=True, separators=(",", ":")))


def sha256(*parts: bytes | str | None) -> str:
    """Return the hexadecimal SHA-256 of the parts joined together. Text is encoded as UTF-8, and None is empty."""
    running = hashlib.sha256()
    for part in parts:
        running.update(part.encode() if isinstance(part, str) else part or b"")
    return running.hexdigest()


@dataclass(frozen=True)
class Relocation:
    """A mapping from old to new documents and pages, used to update records when documents are split or joined."""

    locate: Callable[[str, int, Box | None], tuple[str, int]]
    """Gives the new document id and page index for a document id, a page index and, if known, an area of that page."""
    documents: Mapping[str, str] = field(default_factory=dict)
    """The new id of each document that is replaced as a whole."""
    originals: Mapping[str, str] = field(default_factory=dict)
    """The SHA-256 of the file that holds a new document, by the document's id, if the file is new too."""


def _leaves(value: object) -> Iterator[object]:
    if isinstance(value, dict | list | tuple):
        for part in value.items() if isinstance(value, dict) else value:
            yield from _leaves(part)
    else:
        yield value


def _strings(value: object) -> set[str]:
    return {each for each in _leaves(value) if isinstance(each, str)}


def _relocated(value: object, move: Relocation) -> object:
    if isinstance(value, tuple):
        return tuple(_relocated(each, move) for each in value)
    return value.relocated(move) if isinstance(value, Value) else value


class Value(BaseModel):
    """An immutable, validated value that is stored as JSON. Unknown fields are refused."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid", defer_build=True)

    belongs_to: ClassVar[tuple[str, ...]] = ()
    """The names of the fields that hold the ids of the records that this value depends on."""
    free_text: ClassVar[tuple[str, ...]] = ()
    """The names of the fields in which the examiner writes freely. Their earlier values are never disclosed."""

    def changed(self, **fields: Any) -> Self:
        """Return a validated copy with new values for the given fields."""
        return type(self)(**self._fields() | fields)

    def owner_ids(self) -> set[str]:
        """Return the ids of the writers, documents and other records that this value belongs to.

        If one of those is removed from the case, this value is removed with it.
        """
        return self._declared("belongs_to")

    def free_texts(self) -> set[str]:
        """Return every free text, such as a note or a caption, that the examiner typed into this value or a nested
        one."""
        return self._declared("free_text")

    def nested(self, kind: type[V]) -> Iterator[V]:
        """Yield the values of one class that lie inside this value, at any depth."""
        for each in (each for each in _leaves(self._fields()) if isinstance(each, Value)):
            yield from [each] if isinstance(each, kind) else each.nested(kind)

    def relocated(self, move: Relocation) -> Self:
        """Return a copy whose document ids and page indices are updated after documents were split or joined."""
        fields: dict[str, Any] = {name: _relocated(value, move) for name, value in self._fields().items()}
        for name in self.belongs_to:
            if isinstance(ids := fields[name], tuple):
                fields[name] = tuple(dict.fromkeys(move.documents.get(each, each) for each in ids))
            else:
                fields[name] = move.documents.get(ids, ids)
        return self.changed(**fields | self._page_fields(move))

    def _page_fields(self, move: Relocation) -> dict[str, Any]:
        """Return the new values of the fields that name a page."""
        return {}

    def _fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in type(self).model_fields}

    def _declared(self, declaration: str) -> set[str]:
        own = _strings([getattr(self, name) for name in getattr(self, declaration)]) - {""}
        return own.union(*(each._declared(declaration) for each in _leaves(self._fields()) if isinstance(each, Value)))


class OnPage(Value):
    """A base class for stored data that refers to one page of a document, such as a measurement.

    Its document id and page index are updated when that page moves to another document.
    """

    belongs_to = ("document",)
    document: str
    page: int
    """The index of the page in the document's exhibit, from 0."""

    def _area(self) -> Box | None:
        return getattr(self, "box", None)

    def _page_fields(self, move: Relocation) -> dict[str, Any]:
        document, page = move.locate(self.document, self.page, self._area())
        in_new_file = document in move.originals and "original" in type(self).model_fields
        return {"document": document, "page": page} | ({"original": move.originals[document]} if in_new_file else {})


class Record(Value):
    """One item of a case, stored as JSON under its `kind` and `id`."""

    kind: ClassVar[str]
    """The name under which such records are stored, which is also their field in `Contents`."""
    noun: ClassVar[str] = ""
    """What an examiner calls one such record, if that is not the singular of `kind`."""
    neutral: ClassVar[bool] = False
    """Whether such a record reveals nothing of an examiner's judgement, so that a blind reviewer may see it."""
    id: str = Field(default_factory=new_id)

    @classmethod
    def display_noun(cls) -> str:
        """Return what an examiner calls one such record."""
        return cls.noun or cls.kind.removesuffix("s").replace("_", " ")

    @property
    def sort_key(self) -> str:
        """The key that orders the records of one kind. By default they are in the order of entry."""
        return self.id

    @property
    def unique_key(self) -> Hashable:
        """A key that no two records of one kind may share. If joining documents causes a clash, the first is kept."""
        return self.id

    def texts(self) -> set[str]:
        """Return every string in the record at any depth, including every id and hash that it mentions."""
        return _strings(self.model_dump())

    def identifying_texts(self) -> set[str]:
        """Return the names and hashes that must not be disclosed once this record has been removed."""
        return set()

    def without(self, gone: Set[str]) -> Self | None:
        """Return what is left of the record when the records with these ids are removed, or None if nothing is."""
        return self if gone.isdisjoint({self.id, *self.owner_ids()}) else None

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        RECORD_TYPES[cls.kind] = cls


RECORD_TYPES: dict[str, type[Record]] = {}
"""The class of each kind of record. It is complete once `contents` has been imported."""
