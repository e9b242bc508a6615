"""The review by a second examiner, who works blind. The two opinions are then compared, and both examiners sign.

The package's other modules cover what happens after that: signing, issuing reports, disclosure and hand-over copies.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from examiner_app.case.blind import aliases, check_no_review, check_revealed, record_key, review_in_progress
from examiner_app.case.errors import CaseError
from examiner_app.case.findings import opinions
from examiner_app.case.findings.worksheet import WORKSHEET_LINES, opinion_form
from examiner_app.case.records import Opinion
from examiner_app.case.records.base import now
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.case.records.reviews import WITHDRAWN, Review
from examiner_app.case.store.audit import AuditEntry
from examiner_app.text import counted, same_name


@dataclass(frozen=True)
class OpinionComparison:
    """The two examiners' opinions on one question. At least one of them exists."""

    first: Opinion | None
    second: Opinion | None

    @property
    def either(self) -> Opinion:
        """The first examiner's opinion or, if there is none, the reviewer's."""
        opinion = self.first or self.second
        assert opinion is not None
        return opinion

    @property
    def conclusions(self) -> tuple[str, str]:
        """The first examiner's and the reviewer's conclusions, with "" for one that was not given."""
        first, second = (each.conclusion.strip() if each else "" for each in (self.first, self.second))
        return first, second

    @property
    def is_complete(self) -> bool:
        """Whether there are two conclusions to compare."""
        return all(self.conclusions) and WITHDRAWN not in self.conclusions

    @property
    def differs(self) -> bool:
        """Whether both gave a conclusion, and the conclusions are not the same."""
        first, second = self.conclusions
        return self.is_complete and first.casefold() != second.casefold()

    def verdict(self, scale: Sequence[str]) -> str:
        """Say whether the two agree and, if both conclusions are on the `scale`, by how many steps they differ."""
        first, second = self.conclusions
        if not self.is_complete:
            return "Not compared"
        if self.differs and first in scale and second in scale:
            return f"Differ by {counted(abs(scale.index(first) - scale.index(second)), 'step')}"
        return "Differ" if self.differs else "Agree"

    @property
    def marks(self) -> list[str]:
        """A description of each handwriting feature, such as slant, that the two examiners assessed differently."""
        ours, theirs = (each.worksheet if each else {} for each in (self.first, self.second))
        pairs = (
            (title, ours[key].mark, theirs[key].mark)
            for key, title in WORKSHEET_LINES.items()
            if key in ours.keys() & theirs
        )
        return [f"{title}: {one} against {other}" for title, one, other in pairs if one and other and one != other]


def latest_review(contents: Contents) -> Review | None:
    """Return the latest review that was finished and not abandoned, if there is one."""
    return next((each for each in reversed(list(contents.reviews.values())) if each.ended and not each.abandoned), None)


def second_opinions(contents: Contents, review: Review) -> list[Opinion]:
    """Return the opinions that the reviewer gave in a review."""
    return [each for each in contents.opinions.values() if each.review == review.id]


def comparisons(contents: Contents, review: Review) -> list[OpinionComparison]:
    """Return a comparison for each question that either examiner answered. Those that differ come first."""
    second = {opinions.question_of(each): each for each in second_opinions(contents, review)}
    found = [OpinionComparison(each, second.get(opinions.question_of(each))) for each in review.compared]
    found += [
        OpinionComparison(None, each) for each in second.values() if all(pair.second is not each for pair in found)
    ]
    return sorted(found, key=lambda each: (not each.differs, not each.is_complete))


@dataclass(frozen=True)
class ComparisonRow:
    """One row of the table that compares two examiners' opinions. Writers with identical comparisons share a row."""

    conclusions: tuple[str, str]
    verdict: str
    marks: tuple[str, ...]
    members: list[OpinionComparison]

    @property
    def opinions(self) -> list[Opinion]:
        """One opinion from each comparison in the row."""
        return [each.either for each in self.members]


def summary(contents: Contents, review: Review) -> list[ComparisonRow]:
    """Return the comparisons of a review, grouped into the rows of a table."""
    rows: dict[object, ComparisonRow] = {}
    for each in comparisons(contents, review):
        said = each.conclusions, each.verdict(opinion_form(contents, each.either).grades), tuple(each.marks)
        reasons = tuple(one and opinions.wording_of(one) for one in (each.first, each.second))
        key = (
            said,
            reasons,
            each.either.subject,
            each.either.documents,
            each.either.alteration,
            bool(each.either.writer),
        )
        rows.setdefault(key, ComparisonRow(*said, [])).members.append(each)
    return list(rows.values())


def outcome(contents: Contents, review: Review) -> str:
    """Return a sentence that says how far the two examiners agreed."""
    found = [each for each in comparisons(contents, review) if any(each.conclusions)]
    both, differing = sum(each.is_complete for each in found), sum(each.differs for each in found)
    if not both:
        return "The two examiners answered different questions, so their conclusions could not be compared."
    count = "the one conclusion" if both == 1 else f"all {both} conclusions"
    count = f"{differing} of the {both} conclusions" if 0 < differing < both else count
    alone = (
        f" On {counted(len(found) - both, 'other question')}, there is a conclusion from only one of them."
        if len(found) > both
        else ""
    )
    return f"The two examiners {'differ' if differing else 'agree'} on {count} that both gave.{alone}"


def caveats(contents: Contents, review: Review) -> list[str]:
    """Return a sentence for each reason why a finished review does not fully support the present opinions."""

    def said(found: Sequence[Opinion]) -> set[tuple[object, ...]]:
        return {(opinions.question_of(each), each.conclusion) for each in found if each.conclusion}

    checks = {
        "The reviewer had worked on the case before, so the review may not have been blind.": review.informed,
        "The evidence has changed since the review.": any(
            opinions.evidence_changed(contents, each) for each in second_opinions(contents, review)
        ),
        "The examiner's conclusions have been revised since they were compared with the reviewer's.": said(
            review.compared
        )
        != said(opinions.reported_opinions(contents)),
    }
    return [text for text, holds in checks.items() if holds]


def dissenting_opinions(contents: Contents, review: Review) -> list[Opinion]:
    """Return the reviewer's opinions that differ from the first examiner's present ones."""
    now_held = {opinions.question_of(each): each for each in opinions.reported_opinions(contents)}
    theirs = second_opinions(contents, review)
    return [each for each in theirs if OpinionComparison(now_held.get(opinions.question_of(each)), each).differs]


def check_reviewable(contents: Contents) -> None:
    """Raise CaseError if a review cannot be started now."""
    check_no_review(contents, "Finish that review first.")
    check_revealed(contents)
    if not any(each.conclusion for each in opinions.reported_opinions(contents)):
        raise CaseError("There is nothing to review yet: the case holds no conclusion.")
    if not contents.details.examiner.strip():
        raise CaseError("The case does not name its first examiner. Give the name under Case Details.")


def start(contents: Contents, reviewer: str, trail: Sequence[AuditEntry], author: str = "") -> Change:
    """Start a blind review, which hides the first examiner's work. `author` is who starts it, if not the reviewer."""
    check_reviewable(contents)
    reviewer, first = reviewer.strip(), contents.details.examiner
    if not reviewer:
        raise CaseError("The reviewer needs a name.")
    if same_name(reviewer.casefold(), first.strip().casefold()):
        raise CaseError("The reviewer must be someone other than the first examiner.")
    actors = {each.examiner.casefold() for each in trail}
    hidden = tuple(record_key(each) for each in contents.records() if not each.neutral)
    review = Review(examiner=first, reviewer=reviewer, hidden=hidden, informed=reviewer.casefold() in actors)
    return Change("Start blind review", f"Reviewer: {reviewer}", (Step(None, review),), author or reviewer)


def _ended(contents: Contents, shown: Contents | None, action: str, *, abandoned: bool) -> Change:
    review = review_in_progress(contents)
    if review is None:
        raise CaseError("No review is under way.")
    if not abandoned and not any(each.conclusion for each in second_opinions(contents, review)):
        raise CaseError("First record your own conclusion in the Opinion tab.")
    made = {record_key(each) for each in contents.records() if not each.neutral and not isinstance(each, Opinion)}
    theirs = second_opinions(contents, review)
    labels = {each.id: aliases(shown or contents, each.subject).get(each.writer, "") for each in theirs if each.writer}
    ended = review.changed(
        ended=now(),
        abandoned=abandoned,
        compared=() if abandoned else opinions.reported_opinions(contents),
        working=sorted(made.difference(review.hidden)),
        hidden=(),
        labels=labels,
    )
    return Change(action, "" if abandoned else outcome(contents, ended), (Step(review, ended),), review.reviewer)


def finish(contents: Contents, shown: Contents | None = None) -> Change:
    """Return the change that ends a blind review, reveals the first examiner's work and fixes the reviewer's opinions.

    The review records the anonymous label under which the reviewer saw each writer named in an opinion. To cover
    writers from external collections too, pass as `shown` the case's contents with those writers added.
    """
    return _ended(contents, shown, "Finish blind review", abandoned=False)


def abandon(contents: Contents, shown: Contents | None = None) -> Change:
    """End the blind review without a comparison. The report states that it was abandoned."""
    return _ended(contents, shown, "Abandon review", abandoned=True)
