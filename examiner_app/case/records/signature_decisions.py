"""The stored record of what the examiner has decided about one questioned signature."""

from collections.abc import Hashable, Set
from typing import Self

from examiner_app.case.records.base import Record

UNKNOWN_SIGNER = "unknown"
"""Stands in place of a writer's id for a person of whom the case has no known signatures."""


class SignatureDecision(Record):
    """The examiner's confirmation of a questioned signature's outline, and whose signature it is meant to be."""

    kind = "signature_decisions"
    neutral = True
    belongs_to = ("document", "meant_for")
    document: str
    confirmed: str = ""
    """The `outline_digest` of the document when the examiner confirmed it, or "" if they have not."""
    meant_for: str = ""
    """A writer's id, `UNKNOWN_SIGNER`, or "" if the examiner has not said. It is no opinion on who signed."""

    @property
    def unique_key(self) -> Hashable:
        """The document. Each has at most one decision."""
        return self.document

    def without(self, gone: Set[str]) -> Self | None:
        """Return None if its document is removed. If its signer is removed, the signer is no longer stated."""
        if not gone.isdisjoint({self.id, self.document}):
            return None
        return self.changed(meant_for="") if self.meant_for in gone else self
