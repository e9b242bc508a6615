"""The examiner's place in the case: the open pages and the selected candidate."""

from dataclasses import dataclass, replace
from typing import Literal

from examiner_app.case.blind import is_concealed
from examiner_app.case.records.contents import Contents
from examiner_app.evidence.results import Outcome
from examiner_app.layout.elements import Box

Side = Literal["questioned", "other"]


@dataclass(frozen=True)
class PageLocation:
    """A page of a document, counted from 0, and optionally the box of one word on it."""

    document: str
    page: int
    word: Box | None = None


@dataclass(frozen=True)
class Focus:
    """The two pages that are being compared, and the selected candidate."""

    questioned: PageLocation | None = None
    """The page of the selected questioned document, whose candidates are listed."""
    other: PageLocation | None = None
    """The page that it is compared with: an exemplar, or another document of a series."""
    front: Side = "questioned"
    """The active one of the two pages. It is the one that is edited, and is shown if only one fits."""
    chosen: str | None = None
    """The id of the writer whom the examiner selected."""
    candidate: str | None = None
    """The chosen writer or, if there is none, the lead or the only candidate. First place alone is not enough."""

    def spot(self, side: Side) -> PageLocation | None:
        """Return the location of the page that is open in the questioned pane or the other pane, if there is one."""
        return self.questioned if side == "questioned" else self.other

    def made_valid(self, contents: Contents) -> "Focus":
        """Return a copy of this selection in which unset or removed pages and writers are replaced by defaults."""
        questioned, other = _valid(self.questioned, contents), _valid(self.other, contents)
        if questioned is None or contents.documents[questioned.document].writer:
            questioned = first_page(contents, contents.all_questioned[0].id) if contents.all_questioned else None
        chosen = self.chosen if self.chosen in contents.writers else None
        candidate = chosen or _default_candidate(contents, questioned)
        signed = questioned is not None and contents.documents[questioned.document].is_signature
        theirs = [each.id for each in (contents.signatures if signed else contents.exemplars).get(candidate or "", ())]
        on_show = self.front == "other" and chosen is None
        if theirs and (other is None or (candidate != self.candidate and other.document not in theirs and not on_show)):
            other = first_page(contents, theirs[0])
        if other is None and questioned is None and contents.documents:
            other = first_page(contents, next(iter(contents.documents)))
        front = self.front
        if other is None or (questioned and self.questioned is None):
            front = "questioned"
        elif questioned is None:
            front = "other"
        return replace(self, questioned=questioned, other=other, front=front, chosen=chosen, candidate=candidate)


def first_page(contents: Contents, document: str) -> PageLocation:
    """Return the location of a document's first page."""
    return PageLocation(document, contents.documents[document].pages[0])


def _valid(spot: PageLocation | None, contents: Contents) -> PageLocation | None:
    if spot is None or spot.document not in contents.documents:
        return None
    return spot if spot.page in contents.documents[spot.document].pages else first_page(contents, spot.document)


def _default_candidate(contents: Contents, questioned: PageLocation | None) -> str | None:
    if len(contents.candidate_writers) == 1:
        return next(iter(contents.candidate_writers))
    result = contents.rankings.get(questioned.document) if questioned else None
    if result is None or result.outcome != Outcome.LEAD or is_concealed(contents, result.subject):
        return None
    return result.candidates[0].writer if result.candidates[0].writer in contents.writers else None
