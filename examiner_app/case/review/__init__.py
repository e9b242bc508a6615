"""Review by a second examiner: blind, then compared with the first opinion, then signed by both."""

from collections.abc import Sequence
from dataclasses import dataclass

from examiner_app.case import opinions
from examiner_app.case.audit import Entry
from examiner_app.case.blind import aliases, check_no_review, check_revealed, open_review, record_key
from examiner_app.case.contents import Change, Contents, Step
from examiner_app.case.errors import CaseError
from examiner_app.case.records import Opinion, now
from examiner_app.case.review_records import WITHDRAWN, Review, Signing
from examiner_app.case.worksheet import LINES, grades
from examiner_app.text import counted, same_name


@dataclass(frozen=True)
class Comparison:
    """What the two examiners said of one subject and writer. At least one said something."""

    first: Opinion | None
    second: Opinion | None

    @property
    def either(self) -> Opinion:
        opinion = self.first or self.second
        assert opinion is not None
        return opinion

    @property
    def conclusions(self) -> tuple[str, str]:
        first, second = (each.conclusion.strip() if each else "" for each in (self.first, self.second))
        return first, second

    @property
    def is_complete(self) -> bool:
        """Whether there are two conclusions to compare."""
        return all(self.conclusions) and WITHDRAWN not in self.conclusions

    @property
    def differs(self) -> bool:
        first, second = self.conclusions
        return self.is_complete and first.casefold() != second.casefold()

    def verdict(self, scale: Sequence[str]) -> str:
        first, second = self.conclusions
        if not self.is_complete:
            return "Not compared"
        if self.differs and first in scale and second in scale:
            return f"Differ by {counted(abs(scale.index(first) - scale.index(second)), 'step')}"
        return "Differ" if self.differs else "Agree"

    @property
    def marks(self) -> list[str]:
        """The lines of the worksheet that both marked, and differently."""
        ours, theirs = (each.worksheet if each else {} for each in (self.first, self.second))
        pairs = (
            (title, ours[key].mark, theirs[key].mark) for key, title in LINES.items() if key in ours.keys() & theirs
        )
        return [f"{title}: {one} against {other}" for title, one, other in pairs if one and other and one != other]


def latest_review(contents: Contents) -> Review | None:
    """The last that reached a comparison."""
    return next((each for each in reversed(list(contents.reviews.values())) if each.ended and not each.abandoned), None)


def second_opinions(contents: Contents, review: Review) -> list[Opinion]:
    return [each for each in contents.opinions.values() if each.review == review.id]


def comparisons(contents: Contents, review: Review) -> list[Comparison]:
    """Those that differ come first."""
    second = {opinions.question_of(each): each for each in second_opinions(contents, review)}
    found = [Comparison(each, second.get(opinions.question_of(each))) for each in review.compared]
    found += [Comparison(None, each) for each in second.values() if all(pair.second is not each for pair in found)]
    return sorted(found, key=lambda each: (not each.differs, not each.is_complete))


@dataclass(frozen=True)
class Row:
    """The comparisons on one subject that came out alike, for whichever writers."""

    conclusions: tuple[str, str]
    verdict: str
    marks: tuple[str, ...]
    members: list[Comparison]

    @property
    def opinions(self) -> list[Opinion]:
        return [each.either for each in self.members]


def summary(contents: Contents, review: Review) -> list[Row]:
    rows: dict[object, Row] = {}
    for each in comparisons(contents, review):
        said = each.conclusions, each.verdict(grades(contents.details)), tuple(each.marks)
        reasons = tuple(one and opinions.wording_of(one) for one in (each.first, each.second))
        key = said, reasons, each.either.subject, each.either.documents, bool(each.either.writer)
        rows.setdefault(key, Row(*said, [])).members.append(each)
    return list(rows.values())


def outcome(contents: Contents, review: Review) -> str:
    """How far the two agreed, in a sentence."""
    found = [each for each in comparisons(contents, review) if any(each.conclusions)]
    both, differing = sum(each.is_complete for each in found), sum(each.differs for each in found)
    if not both:
        return "The two gave no conclusion on the same question, so none could be compared."
    count = "the one conclusion" if both == 1 else f"all {both} conclusions"
    count = f"{differing} of the {both} conclusions" if 0 < differing < both else count
    alone = f" On {len(found) - both} more, only one of them gave a conclusion." if len(found) > both else ""
    return f"The two {'differ' if differing else 'agree'} on {count} that both gave.{alone}"


def caveats(contents: Contents, review: Review) -> list[str]:
    """What keeps a finished review from vouching for the opinions as they now stand."""

    def said(found: Sequence[Opinion]) -> set[tuple[object, ...]]:
        return {(opinions.question_of(each), each.conclusion) for each in found if each.conclusion}

    checks = {
        "The reviewer had worked on the case before, so the review may not have been blind.": review.informed,
        "The evidence has changed since the review.": any(
            opinions.has_moved_on(contents, each) for each in second_opinions(contents, review)
        ),
        "The examiner's conclusions have been revised since the comparison.": said(review.compared)
        != said(opinions.standing(contents)),
    }
    return [text for text, holds in checks.items() if holds]


def dissent(contents: Contents, review: Review) -> list[Opinion]:
    """The reviewer's opinions that differ from the examiner's as these now stand."""
    now_held = {opinions.question_of(each): each for each in opinions.standing(contents)}
    theirs = second_opinions(contents, review)
    return [each for each in theirs if Comparison(now_held.get(opinions.question_of(each)), each).differs]


def signing_of(review: Review, examiner: str) -> Signing | None:
    return next((each for each in reversed(review.signings) if each.examiner == examiner), None)


def unsigned(contents: Contents, review: Review) -> list[str]:
    """Those of the two who have not signed the case as it now stands."""
    return [
        name
        for name in (review.examiner, review.reviewer)
        if (signing := signing_of(review, name)) is None or not opinions.is_current_state(contents, signing.signed)
    ]


def awaited(contents: Contents, review: Review) -> str:
    """Empty once both have signed."""
    names = " or ".join(unsigned(contents, review))
    return f"The case as it stands is not signed by {names}." if names else ""


def signature_text(contents: Contents, review: Review, examiner: str) -> str:
    signing = signing_of(review, examiner)
    if signing is None:
        return "Has not signed."
    lapsed = examiner in unsigned(contents, review)
    return f"Signed {signing.time[:10]}{', but the case has changed since' if lapsed else ''}."


def check_reviewable(contents: Contents) -> None:
    check_no_review(contents, "Finish that first.")
    check_revealed(contents)
    if not any(each.conclusion for each in opinions.standing(contents)):
        raise CaseError("There is nothing to review yet: the case holds no conclusion.")
    if not contents.details.examiner.strip():
        raise CaseError("The case does not name its first examiner. Give the name under Case Details.")


def start(contents: Contents, reviewer: str, trail: Sequence[Entry], author: str = "") -> Change:
    """`author` is whoever starts it, if that is not the reviewer."""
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
    review = open_review(contents)
    if review is None:
        raise CaseError("No review is under way.")
    if not abandoned and not any(each.conclusion for each in second_opinions(contents, review)):
        raise CaseError("Record your own conclusion first, under Opinion.")
    made = {record_key(each) for each in contents.records() if not each.neutral and not isinstance(each, Opinion)}
    theirs = second_opinions(contents, review)
    labels = {each.id: aliases(shown or contents, each.subject).get(each.writer, "") for each in theirs if each.writer}
    ended = review.changed(
        ended=now(),
        abandoned=abandoned,
        compared=() if abandoned else opinions.standing(contents),
        working=sorted(made.difference(review.hidden)),
        hidden=(),
        labels=labels,
    )
    return Change(action, "" if abandoned else outcome(contents, ended), (Step(review, ended),), review.reviewer)


def finish(contents: Contents, shown: Contents | None = None) -> Change:
    """From here on the reviewer's opinions cannot be changed, and everything is on show.

    `shown` has the writers of the collections too, who had labels on screen.
    """
    return _ended(contents, shown, "Finish blind review", abandoned=False)


def abandon(contents: Contents, shown: Contents | None = None) -> Change:
    """The report says that it was."""
    return _ended(contents, shown, "Abandon review", abandoned=True)


def sign(contents: Contents, examiner: str, remarks: str) -> Change:
    review = latest_review(contents)
    if review is None or open_review(contents) or examiner not in (review.examiner, review.reviewer):
        raise CaseError("Only the two examiners of a finished review can sign it.")
    if not remarks.strip() and any(each.differs for each in comparisons(contents, review)):
        raise CaseError("The two opinions differ. Say how that was settled, or that it stands.")
    signing = Signing(examiner=examiner, remarks=remarks.strip(), signed=opinions.state_of(contents))
    signed = review.changed(signings=(*review.signings, signing))
    return Change("Sign review", signing.remarks, (Step(review, signed),), examiner)
