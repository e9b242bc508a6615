"""Lists the findings of an inspection together with the examiner's decisions on them, and records those decisions."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from examiner_app.case.blind import record_key
from examiner_app.case.errors import CaseError
from examiner_app.case.inspections import DocumentInspection, without_hidden_details
from examiner_app.case.records.changes import alter, change
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.case.records.inspections import FindingDecision, PlacedFinding
from examiner_app.inspection.wording import KIND_TITLES, repeat_message

_RECORD_ID = re.compile(r"\b[0-9a-f]{18}\b")


@dataclass(frozen=True)
class ListedFinding:
    """A possible alteration that the program or the examiner marked, with the examiner's decision on it, if any."""

    place: PlacedFinding
    decision: FindingDecision | None = None

    @property
    def title(self) -> str:
        """The kind of finding and its page, in a few words."""
        found = self.place.finding
        page = "" if found and found.page is None else f", page {self.place.page + 1}"
        return f"{KIND_TITLES[found.kind] if found else 'Marked by the examiner'}{page}"

    @property
    def status(self) -> str:
        """Whether the examiner has accepted or dismissed the finding, in words."""
        return "Not decided" if self.decision is None else "Accepted" if self.decision.accepted else "Dismissed"

    def message(self, name: Callable[[str], str]) -> str:
        """Return what the program reported, or "" for the examiner's own finding. `name` gives a document's name."""
        place, other = self.place, self.place.other
        if other is None:
            return place.finding.message if place.finding else ""
        if other.document != place.document:
            return repeat_message(f"page {other.page + 1} of {name(other.document)}")
        return repeat_message("this page" if other.page == place.page else f"page {other.page + 1}")


def decisions_on(contents: Contents, document: str) -> list[FindingDecision]:
    """Return the examiner's decisions to accept or dismiss possible alterations in a document.

    Those that a second examiner made in a finished review are left out.
    """
    reviewers = {key for each in contents.reviews.values() for key in each.working}
    own = (each for each in contents.finding_decisions.values() if each.place.document == document)
    return [each for each in own if record_key(each) not in reviewers]


def listed_findings(contents: Contents, document: str, inspection: DocumentInspection | None) -> list[ListedFinding]:
    """Return the possible alterations in a document, sorted by page and then by position on the page.

    The list has those that the examiner has accepted or dismissed, and those in `inspection`, the result of the
    automatic search for alterations, that still await a decision.
    """

    def where(place: PlacedFinding) -> object:
        return place.page, place.box, place.finding and place.finding.kind

    decided = [ListedFinding(without_hidden_details(contents, e.place), e) for e in decisions_on(contents, document)]
    taken = {where(each.place) for each in decided}
    waiting = [ListedFinding(each) for each in (inspection.findings if inspection else ()) if where(each) not in taken]
    return sorted(decided + waiting, key=lambda each: (each.place.page, (each.place.box or (0, 0))[1::-1]))


def with_names(note: str, name: Callable[[str], str]) -> str:
    """Return a note from the search for alterations, with each document's id replaced by its name."""
    return _RECORD_ID.sub(lambda found: name(found[0]), note)


def decide(contents: Contents, listed: ListedFinding, *, accepted: bool, note: str) -> Change:
    """Return the change that accepts or dismisses a possible alteration in a document, with the examiner's note.

    Raises CaseError if an area that the examiner marked by hand is accepted without a note.
    """
    if accepted and listed.place.finding is None and not note.strip():
        raise CaseError("Describe what you see in the area that you marked.")
    if listed.decision:
        step = alter(contents.finding_decisions[listed.decision.id], accepted=accepted, note=note.strip())
    else:
        step = Step(None, FindingDecision(place=listed.place, accepted=accepted, note=note.strip()))
    summary = f"{contents.name(listed.place.document)}: {listed.title}"
    return change("Accept finding" if accepted else "Dismiss finding", summary, step)
