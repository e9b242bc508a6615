"""Collects the data that the report's sections and the exports are written from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from examiner_app.case import blind
from examiner_app.case.file import Case
from examiner_app.case.findings.opinions import reported_opinions
from examiner_app.case.holdings import Holdings
from examiner_app.case.records.contents import Contents, is_collection_id
from examiner_app.case.records.removals import Removal
from examiner_app.case.review.disclosed_trail import TrailDiscloser
from examiner_app.case.review.disclosure import disclosed_contents
from examiner_app.case.snapshot import CaseSnapshot
from examiner_app.case.store.alterations import describe_alteration
from examiner_app.case.store.audit import AuditEntry
from examiner_app.case.verify import VerificationResult, verify_and_record
from examiner_app.report.named_writers import unnamed_writers
from examiner_app.report.prompts import contents_without_prompts

MAX_FEATURED = 4
"""With more questioned documents than this, the report sums up their rankings in a table."""


@dataclass(frozen=True, eq=False)
class ReportData:
    """The state of a case at the moment when a report or export is written."""

    holdings: Holdings
    snapshot: CaseSnapshot
    checkpoint: Callable[[], None]
    """Slow work calls this often. It raises an exception when the report is cancelled."""
    trail: list[AuditEntry]
    """The audit trail, without the parts that may not be shown outside the case."""
    verdict: VerificationResult
    """The outcome of verifying the case, without the names of anything redacted."""
    removals: list[Removal]
    """Everything that was set aside or redacted, in order of time."""

    @property
    def contents(self) -> Contents:
        """The case's records and results, including those of the collections that it searches."""
        return self.snapshot.contents

    @cached_property
    def unnamed(self) -> frozenset[str]:
        """The ids of the collection writers whom the report must not name."""
        return unnamed_writers(self.contents)

    @property
    def collection_writers(self) -> int:
        """The number of writers who were searched in collections."""
        return self.snapshot.known.writers - sum(not is_collection_id(key) for key in self.contents.candidate_writers)

    @cached_property
    def featured(self) -> frozenset[str]:
        """The ids of the questioned documents whose rankings are reported one by one.

        In a case with many documents, they are those that the examiner compared with a particular writer.
        """
        keys = {each.id for each in self.contents.questioned}
        judged = {each.subject for each in reported_opinions(self.contents) if each.writer}
        return frozenset(keys if len(keys) <= MAX_FEATURED else keys & judged)

    @property
    def alterations(self) -> list[str]:
        """One sentence for each problem that verifying the case file found."""
        return list(
            dict.fromkeys(
                describe_alteration(each, self.contents, self.contents.name) for each in self.verdict.problems
            )
        )

    def for_print(self) -> "ReportData":
        """Return a copy without the program's advice to its operator, and without the reviewer's own work.

        The reviewer's charts and measurements would otherwise be printed as the examiner's.
        """
        theirs = {key for each in self.contents.reviews.values() for key in each.working}
        contents = blind.without_records(self.contents, theirs) if theirs else self.contents
        return replace(self, snapshot=replace(self.snapshot, contents=contents_without_prompts(contents)))


def collect_report_data(
    case: Case, checkpoint: Callable[[], None] = lambda: None, model: str | None = None
) -> ReportData:
    """Verify a case's integrity and collect the data for its report, or raise `CaseError` if it cannot be exported.

    `model` is the SHA-256 of the model file in use. If it is given, results from any other model count as out of date.
    """
    blind.check_revealed(case.contents)
    holdings, verdict = Holdings(case), verify_and_record(case, checkpoint)
    with case.storage.mutex:  # so that the trail ends where the contents do
        snapshot, own, trail = holdings.snapshot(), case.contents, case.trail()
    snapshot = replace(snapshot, model=model, contents=disclosed_contents(snapshot.contents))
    discloser = TrailDiscloser(trail, own)
    verdict = replace(verdict, problems=discloser.alterations(verdict.problems))
    return ReportData(holdings, snapshot, checkpoint, discloser.entries(), verdict, discloser.removals())
