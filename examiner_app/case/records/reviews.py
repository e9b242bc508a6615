"""The stored records of a review, an issued report and a hand-over copy."""

from collections.abc import Set
from typing import Self

from pydantic import Field

from examiner_app.case.records import Opinion
from examiner_app.case.records.base import Record, Value, now
from examiner_app.case.records.removals import Removal

WITHDRAWN = "(withdrawn)"
"""Outside the case, this stands in for a conclusion that was compared in a review and later withdrawn."""


class Signing(Value):
    """The record that one of a review's two examiners approved the case's opinions, with any digital signature."""

    examiner: str
    remarks: str = ""
    signed: str
    """The value of `case_state_digest` at the time."""
    certificate: str = ""
    signature: str = ""
    """The signer's certificate as PEM text, and the digital signature in base64. Both are empty without a key."""
    time: str = Field(default_factory=now)


class Review(Record):
    """A review of the case by a second examiner.

    The first examiner's work is hidden from the reviewer until the review is over, when `ended` is set to the time.
    """

    kind = "reviews"
    neutral = True
    examiner: str
    reviewer: str
    informed: bool = False
    """Whether the reviewer had worked on the case before, and so may have seen what is hidden."""
    hidden: tuple[str, ...] = ()
    """The kind and id of each record that the reviewer does not see."""
    started: str = Field(default_factory=now)
    ended: str = ""
    abandoned: bool = False
    compared: tuple[Opinion, ...] = ()
    """The first examiner's opinions as they were when the review was finished."""
    working: tuple[str, ...] = ()
    """The kind and id of each chart, measurement and so on that the reviewer made."""
    labels: dict[str, str] = Field(default_factory=dict)
    """The label that the writer had on screen, for each of the reviewer's opinions by its id."""
    signings: tuple[Signing, ...] = ()

    def without(self, gone: Set[str]) -> Self:
        """Return the review without its copies of opinions on the documents or writers whose ids are in `gone`."""
        return self.changed(compared=[each for each in self.compared if each.without(gone)])


class IssuedReport(Record):
    """A report that left the laboratory. Its PDF is in the case under `sha256`."""

    kind = "issued"
    number: int
    sha256: str
    examiner: str
    replaces: int | None = None
    reason: str = ""
    """The reason why it replaces the earlier report."""
    state: str
    """The value of `case_state_digest` at the time."""
    certificate: str = ""
    """The certificate, as PEM text, of the key that signed the PDF. It is empty if the report is signed on paper."""
    material: tuple[str, ...] = ()
    """The ids of the case's own writers and documents at the time."""
    time: str = Field(default_factory=now)


class TrailLine(Value):
    """An entry of the original case's audit trail, as stored in a hand-over copy in the old file format 2."""

    number: int
    time: str
    actor: str
    action: str
    summary: str
    hash: str


class HandOver(Record):
    """The record that marks a file as a hand-over copy, which lacks what had been redacted from the full case."""

    kind = "handovers"
    neutral = True
    examiner: str
    trail: tuple[TrailLine, ...] = ()
    """The full case's entries, in a copy of format 2, which began an audit trail of its own. It is otherwise empty."""
    originals_left_out: int
    reports_left_out: tuple[int, ...] = ()
    """The numbers of the issued reports that may show something redacted or masked."""
    substituted: tuple[str, ...] = ()
    """The SHA-256 of each original in place of which the copy holds pictures of the pages that may be shown."""
    unexplained: tuple[Removal, ...] = ()
    """The removals for which the full case records no reason. They cannot be read from a trail that withholds them."""
    time: str = Field(default_factory=now)
