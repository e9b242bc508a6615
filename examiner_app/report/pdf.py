"""Writes the report as a draft PDF, an issued PDF or a Word file, and its annex or the audit trail by itself.

These functions report the case as it is, and examine nothing. They call `checkpoint` often, which may raise an
exception to cancel. If `model` gives a SHA-256, the results of any other model are marked as out of date. The Qt
application must already exist when they are called on a worker thread.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from examiner_app.case.file import Case
from examiner_app.case.keys import SigningKey
from examiner_app.case.records.base import now
from examiner_app.case.records.reviews import IssuedReport
from examiner_app.case.review.issuing import next_report
from examiner_app.case.verify import Checkpoint
from examiner_app.report import method, pages, sections
from examiner_app.report.data import ReportData, collect_report_data
from examiner_app.report.elements import bidi_isolate, format_time, heading_element, key_value_table, panel
from examiner_app.report.front import letterhead, report_title
from examiner_app.report.saving import check_export, save_export, save_issued_report

_DRAFT = "Not issued", "This is a draft. It has not been issued and has no number."
_EDITABLE = "Editable copy", "This is an editable copy. It may have been changed since the program wrote it."


@dataclass(frozen=True, eq=False)
class Report:
    """The sections of a case's report, computed once so that any selection of them can be rendered quickly."""

    source: ReportData
    written: sections.SectionContents

    @classmethod
    def of(cls, case: Case, checkpoint: Checkpoint = lambda: None, model: str | None = None) -> Self:
        """Verify the case and compute all its sections."""
        pages.start_qt()
        source = collect_report_data(case, checkpoint, model).for_print()
        return cls(source, sections.write_sections(source))

    def pdf(
        self, checkpoint: Checkpoint, left_out: Iterable[str] | None = None, issue: IssuedReport | None = None
    ) -> bytes:
        """Return the bytes of the PDF without the sections in `left_out`. None uses the choice stored in the case."""
        footer, edition = (f"Number {issue.number}", "") if issue else _DRAFT
        strips = sections.assemble_report(self.source, self.written, left_out, issue, edition)
        return pages.render_pdf(strips, *_titles(self.source, report_title(self.source.contents), footer), checkpoint)

    def word(self, checkpoint: Checkpoint) -> bytes:
        """Return the bytes of the Word file."""
        from examiner_app.report.word_file import render_docx  # slow to import

        strips = sections.assemble_report(self.source, self.written, None, None, _EDITABLE[1])
        return render_docx(strips, *_titles(self.source, report_title(self.source.contents), _EDITABLE[0]), checkpoint)


def _titles(source: ReportData, title: str, edition: str = "") -> tuple[str, str]:
    """Return the title for the file's metadata, and the text for the foot of each page."""
    details = source.contents.details
    footer = ["SYNTHETIC HANDWRITING" * details.synthetic, title, bidi_isolate(details.reference), edition]
    return f"{title}: {details.reference}" if details.reference else title, " · ".join(filter(None, footer))


def write_pdf(
    case: Case,
    path: Path,
    checkpoint: Checkpoint = lambda: None,
    *,
    model: str | None = None,
    replace: bool = False,
    issue: str | None = None,
    key: SigningKey | None = None,
) -> None:
    """Write the report as a PDF.

    If `issue` is not None, the report gets the next number and is stored in the case. `issue` is then the reason why it
    replaces the previous report, if there is one. An issued report is signed digitally if a `key` is given.
    """
    check_export(case, path, replace=replace)
    report = Report.of(case, checkpoint, model)
    if issue is None:
        save_export(case, path, "report", report.pdf(checkpoint))
    else:
        from examiner_app.case.review.signed_pdf import seal_pdf  # slow to import

        issued = next_report(report.source.contents, issue, key.certificate if key else None)
        data = seal_pdf(report.pdf(checkpoint, issue=issued), report.source.trail[-1].hash, key)
        save_issued_report(case, path, issued, data)


def write_word(
    case: Case, path: Path, checkpoint: Checkpoint = lambda: None, *, model: str | None = None, replace: bool = False
) -> None:
    """Write the report as an editable Word file."""
    check_export(case, path, replace=replace)
    save_export(case, path, "Word report", Report.of(case, checkpoint, model).word(checkpoint))


def write_annex_pdf(
    case: Case, path: Path, checkpoint: Checkpoint = lambda: None, *, model: str | None = None, replace: bool = False
) -> None:
    """Write the report's technical annex as a PDF of its own."""
    check_export(case, path, replace=replace)
    report = Report.of(case, checkpoint, model)
    strips = sections.assemble_annex(report.source, report.written)
    titles = _titles(report.source, sections.ANNEX.title)
    save_export(case, path, "technical annex", pages.render_pdf(strips, *titles, checkpoint))


def write_trail_pdf(
    case: Case, path: Path, checkpoint: Checkpoint = lambda: None, *, model: str | None = None, replace: bool = False
) -> None:
    """Write the audit trail as a PDF of its own."""
    check_export(case, path, replace=replace)
    pages.start_qt()
    source, title = collect_report_data(case, checkpoint, model), "Audit trail"
    details = source.contents.details
    strips = [
        *letterhead(details),
        *heading_element(title, 0),
        *key_value_table([("Case", details.reference), ("Written", format_time(now()))]),
    ]
    strips += panel(*source.alterations, alert=True) if source.alterations else ()
    strips += [*method.integrity_section(source), *method.trail_section(source, in_full=True)]
    save_export(case, path, "audit trail", pages.render_pdf(strips, *_titles(source, title), checkpoint))


REPORT_WRITERS: dict[str, Callable[..., None]] = {
    "pdf": write_pdf,
    "word": write_word,
    "annex": write_annex_pdf,
    "trail": write_trail_pdf,
}
