"""The stored record of the examiner's decision on a sign of alteration.

An inspection itself is not stored. It is repeated from the original file whenever it is needed.
"""

from examiner_app.case.records.base import OnPage, Record
from examiner_app.inspection.findings import Finding
from examiner_app.layout.elements import Box


class PageArea(OnPage):
    """An area on a page of a document or, without a box, the whole page."""

    box: Box | None = None


class PlacedFinding(PageArea):
    """A place in a document that may have been altered."""

    finding: Finding | None = None
    """What the program found there, or None if the examiner marked the place."""
    other: PageArea | None = None
    """For repeated writing, the other place at which it stands."""


class FindingDecision(Record):
    """The examiner's acceptance or dismissal of a possible alteration in a document.

    The same record is used for a place that the examiner marked by hand.
    """

    kind = "finding_decisions"
    noun = "judged finding"
    free_text = ("note",)
    place: PlacedFinding
    accepted: bool
    note: str = ""
