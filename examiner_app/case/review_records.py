"""The records of a review, of an issued report and of a hand-over copy. Like `records`, these are the file format."""

from collections.abc import Set
from typing import Self

from pydantic import Field

from examiner_app.case.records import Opinion
from examiner_app.case.records.base import Record, Value, now

WITHDRAWN = "(withdrawn)"
"""Outside the case, this stands in for a conclusion that was compared in a review and later withdrawn."""


class Signing(Value):
    """One examiner's statement that they stand by the opinions and the comparison as these then were."""

    examiner: str
    remarks: str = ""
    signed: str
    """`opinions.state_of` the case at the time."""
    time: str = Field(default_factory=now)


class Review(Record):
    """A second examiner's review. It is blind until it has `ended`."""

    kind = "reviews"
    neutral = True
    examiner: str
    reviewer: str
    informed: bool = False
    """The reviewer had worked on the case before, and so may have seen what is hidden."""
    hidden: tuple[str, ...] = ()
    """The kind and id of each record that the reviewer does not see."""
    started: str = Field(default_factory=now)
    ended: str = ""
    abandoned: bool = False
    compared: tuple[Opinion, ...] = ()
    """The first examiner's opinions, as they stood when the two were compared."""
    working: tuple[str, ...] = ()
    """The kind and id of each chart, measurement and so on that the reviewer made."""
    labels: dict[str, str] = Field(default_factory=dict)
    """By the id of each of the reviewer's opinions, what its writer was called on screen."""
    signings: tuple[Signing, ...] = ()

    def without(self, gone: Set[str]) -> Self:
        return self.changed(compared=[each for each in self.compared if each.without(gone)])


class IssuedReport(Record):
    """A report that left the laboratory. Its PDF is in the case under `sha256`."""

    kind = "issued"
    number: int
    sha256: str
    examiner: str
    replaces: int | None = None
    reason: str = ""
    """Why it replaces the earlier one."""
    state: str
    """`opinions.state_of` the case at the time."""
    material: tuple[str, ...] = ()
    """The case's own writers and documents at the time."""
    time: str = Field(default_factory=now)


class TrailLine(Value):
    """An entry of an audit trail, as far as it may be shown outside the case."""

    number: int
    time: str
    actor: str
    action: str
    summary: str
    hash: str


class HandOver(Record):
    """Says that this file is a copy of a case, made without what had been removed from it."""

    kind = "handovers"
    neutral = True
    examiner: str
    trail: tuple[TrailLine, ...] = Field(min_length=1)
    """That of the full case. Its last hash ties the copy to it."""
    originals_left_out: int
    reports_left_out: tuple[int, ...] = ()
    """The issued reports that speak of something removed."""
    time: str = Field(default_factory=now)
