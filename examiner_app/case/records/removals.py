"""The stored record of material or an opinion that was taken out of a case."""

from collections.abc import Set
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import Field, PlainSerializer, PlainValidator

from examiner_app.case.records.base import RECORD_TYPES, Record, now


class Manner(StrEnum):
    """How something is taken out of a case."""

    SET_ASIDE = "set-aside"
    """It takes no further part in the examination. It stays on the record, and reports list it."""
    REDACTED = "redacted"
    """Nothing that leaves the laboratory shows more of it than the fact, the time and the reason."""


def _parse(value: Any) -> Record:
    if isinstance(value, Record):
        return value
    if not isinstance(value, dict) or value.get("kind") not in RECORD_TYPES:
        raise ValueError("The case file lists material that was taken out of the case, in a form that cannot be read.")
    return RECORD_TYPES[value["kind"]].model_validate(value.get("record"))


def _serialize(record: Record) -> dict[str, Any]:
    return {"kind": record.kind, "record": record.model_dump(mode="json")}


AnyRecord = Annotated[Record, PlainValidator(_parse), PlainSerializer(_serialize)]


class Removal(Record):
    """The record that something was taken out of the case, with the examiner's reason.

    If the items were only set aside, it also holds their records as they were.
    """

    kind = "removals"
    noun = "reason for a removal"
    free_text = ("reason",)
    manner: Manner
    what: str
    """A count of what was taken out, such as "1 known writer, 2 exemplars". It names nobody."""
    reason: str = Field(min_length=1)
    kept: tuple[AnyRecord, ...] = ()
    """The records that were set aside, as they were."""
    shared_files: tuple[str, ...] = ()
    """The SHA-256 of each file that stays in the case although a region of it was redacted."""
    examiner: str = ""
    time: str = Field(default_factory=now)

    def without(self, gone: Set[str]) -> Self:
        """Return this removal without the set-aside records that belong to the ids in `gone`. Its reason is kept."""
        return self.changed(kept=[left for each in self.kept if (left := each.without(gone))])
