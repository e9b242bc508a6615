"""Issued reports: each has a number, is kept in the case, and says which one it replaces."""

from examiner_app.case import opinions, review
from examiner_app.case.contents import Contents, is_borrowed
from examiner_app.case.errors import CaseError
from examiner_app.case.review_records import IssuedReport
from examiner_app.text import counted


def last_issued(contents: Contents) -> IssuedReport | None:
    return max(contents.issued.values(), key=lambda each: each.number, default=None)


def is_overtaken(contents: Contents, report: IssuedReport) -> bool:
    """Whether the evidence or an opinion has changed since it was issued."""
    return not opinions.is_current_state(contents, report.state)


def next_report(contents: Contents, reason: str) -> IssuedReport:
    """It lacks its hash until it has been written."""
    last, details = last_issued(contents), contents.details
    if contents.handovers:
        raise CaseError("This is a hand-over copy. Reports are issued from the full case, which keeps their numbers.")
    if not (details.examiner.strip() and details.reference.strip()):
        raise CaseError("An issued report names the case and its examiner. Give both under Case Details.")
    if last and not reason.strip():
        raise CaseError(f"Say why this report replaces report {last.number}.")
    return IssuedReport(
        number=last.number + 1 if last else 1,
        sha256="",
        examiner=details.examiner,
        replaces=last.number if last else None,
        reason=reason.strip() if last else "",
        state=opinions.state_of(contents),
        material=tuple(key for key in (*contents.writers, *contents.documents) if not is_borrowed(key)),
    )


def reservations(contents: Contents) -> list[str]:
    """What an examiner would want to know before issuing a report. None of them prevents it."""
    given, reviewed = [each for each in opinions.standing(contents) if each.conclusion], review.latest_review(contents)
    found = [] if given else ["No conclusion has been recorded."]
    if moved := sum(opinions.has_moved_on(contents, each) for each in given):
        found.append(f"The evidence has changed under {counted(moved, 'opinion')}.")
    if reviewed is None:
        return [*found, "No second examiner has reviewed the case."]
    return [*found, *review.caveats(contents, reviewed), *filter(None, [review.awaited(contents, reviewed)])]
