"""Differences that were found between a case file and its audit trail."""

from collections.abc import Callable
from enum import Enum
from typing import Self

from examiner_app.case.records import Details
from examiner_app.case.records.base import RECORD_TYPES
from examiner_app.case.records.contents import Contents


class AlteredPart(Enum):
    """The kind of stored data that was found altered. Each member's value is the template of the user's message."""

    RECORD = "Record {subject} among the {table} differs from the audit trail."
    RESULT = "Result {subject} differs from the audit trail."
    OUTPUT = "The stored analysis of document {subject} differs from the audit trail."
    MISSING_OUTPUT = "A stored analysis of document {subject} is missing."
    OTHER = "{subject}"


class Alteration(str):
    """One way in which the data in a case file differs from what its audit trail recorded.

    Its string value is a sentence that describes the difference. The sentence refers to people by id, never by name.
    """

    part: AlteredPart
    subject: str
    """The id of the record or document, or the number of the result. For `OTHER`, it is the whole sentence."""
    table: str
    """The kind of the record, if a record was altered."""

    def __new__(cls, subject: str, part: AlteredPart = AlteredPart.OTHER, table: str = "") -> Self:
        self = super().__new__(cls, part.value.format(subject=subject, table=table))
        self.subject, self.part, self.table = str(subject), part, str(table)
        return self

    @property
    def stored(self) -> dict[str, str]:
        """The alteration as it is written into the audit trail."""
        return {"part": self.part.name, "subject": self.subject, "table": self.table}


def describe_alteration(alteration: Alteration, contents: Contents, name: Callable[[str], str]) -> str:
    """Describe an alteration to the examiner. `name` gives the name to show for the id of a writer or document."""
    if alteration.part is AlteredPart.RECORD:
        return f"{_record_title(alteration, contents, name)} differs from the audit trail."
    if alteration.part is AlteredPart.RESULT:
        return "One of the program's stored results differs from the audit trail."
    if alteration.part is AlteredPart.OTHER:
        return alteration
    return alteration.part.value.replace("document {subject}", name(alteration.subject))


def _record_title(alteration: Alteration, contents: Contents, name: Callable[[str], str]) -> str:
    kind, key = RECORD_TYPES.get(alteration.table), alteration.subject
    key = next((each.id for each in contents.documents.values() if each.exhibit == key), key)
    if kind is Details:
        return "The record of the case's details"
    if key not in contents.writers and key not in contents.documents:
        return f"One stored {kind.display_noun() if kind else 'record'}"
    return f"The {kind.display_noun()} on {name(key)}" if kind and not kind.neutral else f"The record of {name(key)}"
