"""Lists the sections of the examiner's statement and of the technical annex, and puts the report together."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass

from examiner_app.case.records import SECTION_TITLES
from examiner_app.case.records.base import now
from examiner_app.case.records.reviews import IssuedReport
from examiner_app.report import (
    close,
    contribution,
    examination,
    findings,
    front,
    measurements,
    method,
    page_pictures,
    plates,
)
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    CELL_STYLE,
    SECTION_LEVEL,
    AnnexStart,
    ContentsTable,
    HeadingBlock,
    ReportElement,
    Space,
    format_time,
    heading_element,
    join_names,
    key_value_table,
    paragraph,
    subheading,
)
from examiner_app.report.exhibits import exhibits_section
from examiner_app.report.inspection import inspection_section
from examiner_app.report.items import items_section, removals_section
from examiner_app.report.letter_chart import letter_charts_section, letter_findings_section
from examiner_app.report.ratio_guide import ratio_guide
from examiner_app.report.series_groups import groups_section, series_summary
from examiner_app.report.signatures import signatures_section
from examiner_app.report.word_chart import WordCharts


@dataclass(frozen=True)
class ReportSection:
    """One numbered section of the report."""

    key: str
    """The identifier that `Details.left_out` stores."""
    write: Callable[[ReportData], Iterable[ReportElement]]
    """Produces the section's content. A section with no content is not listed."""
    optional: bool = True
    states_ratios: bool = False
    """Whether the section needs the full explanation of likelihood ratios, with which the annex then begins."""

    @property
    def title(self) -> str:
        """The section's heading."""
        return SECTION_TITLES[self.key]


def _pinned(source: ReportData) -> Iterable[ReportElement]:
    return WordCharts(source.holdings, source.snapshot, source.checkpoint).pinned() if source.contents.pins else ()


def _annex_preface(source: ReportData) -> Iterable[ReportElement]:
    return paragraph(
        "This annex holds the details behind the examiner's statement, for a reader who wants to check it. The program "
        "wrote the annex from the case file. Its findings are not an expert opinion, and the examiner is free to "
        "disagree with them."
    )


STATEMENT_SECTIONS = (
    ReportSection("pictures", page_pictures.pictures_section),
    ReportSection("items", items_section, optional=False),
    ReportSection("removals", removals_section, optional=False),
    ReportSection("reasons", examination.observations_section, optional=False),
    ReportSection("groups", groups_section),
    ReportSection("letters", letter_charts_section),
    ReportSection("chart", _pinned),
    ReportSection("figures", plates.figures_and_plates),
    ReportSection("inspection", inspection_section, optional=False),
    ReportSection("measurements", measurements.examiner_measurements),
    ReportSection("program", contribution.contribution_section, states_ratios=True),
    ReportSection("signatures", signatures_section, states_ratios=True),
    ReportSection("conclusions", examination.conclusions_section, optional=False),
    ReportSection("review", examination.reviews_section, optional=False),
    ReportSection("close", close.close_section, optional=False),
)
ANNEX = ReportSection("annex", _annex_preface)
"""The annex as a whole, whose own content is its preface. If it is left out, it can be written as a separate file."""
ANNEX_SECTIONS = (
    ReportSection("findings", findings.candidates_section, states_ratios=True),
    ReportSection("letter-forms", letter_findings_section),
    ReportSection("series", findings.series_section),
    ReportSection("habits", measurements.program_measurements),
    ReportSection("method", method.method_section, optional=False),
    ReportSection("extracts", page_pictures.further_pictures_section),
    ReportSection("exhibits", exhibits_section, optional=False),
    ReportSection("integrity", method.integrity_section, optional=False),
    ReportSection("trail", method.trail_section),
)
SectionContents = dict[ReportSection, list[ReportElement]]


def write_sections(source: ReportData) -> SectionContents:
    """Return the content of every section that has any, including the sections that the examiner left out."""
    written: SectionContents = {}
    for section in (*STATEMENT_SECTIONS, ANNEX, *ANNEX_SECTIONS):
        source.checkpoint()
        written[section] = list(section.write(source))
    return {section: strips for section, strips in written.items() if strips}


def assemble_report(
    source: ReportData,
    written: SectionContents,
    left_out: Iterable[str] | None,
    issue: IssuedReport | None,
    edition: str,
) -> Iterator[ReportElement]:
    """Yield the elements of the whole report: the examiner's statement, followed by the technical annex.

    `written` holds the content of each section. `left_out` holds the keys of the sections to omit, which may include
    the annex; if it is None, the choice stored in the case is used. `issue` gives the number and date of a formally
    issued report. If it is None, the front page shows the text `edition` instead, for example to mark a draft.
    """
    omitted = _omitted(source, written, left_out)
    keys = {each.key for each in omitted}
    summary = series_summary(source.contents) * ("groups" not in keys)
    summary += contribution.search_summary(source) * ("program" not in keys)
    headings = _headings(STATEMENT_SECTIONS, written, omitted, "")
    yield from front.front_page(source, issue, edition, summary)
    yield from _contents(headings, [each for each in written if each in omitted and each is not ANNEX])
    where = "is a separate document" if ANNEX in omitted else "follows the signatures, and has its own page numbers"
    yield from paragraph(f"The technical annex, with the program's scores, validation and hashes, {where}.", CELL_STYLE)
    for section, heading in headings.items():
        yield from (heading, *written[section])
    yield from close.signature_blocks(source.contents, issue)
    if ANNEX not in omitted:
        yield from _annex(source, written, omitted, ())


def assemble_annex(source: ReportData, written: SectionContents) -> Iterator[ReportElement]:
    """Yield the report's technical annex as a separate document.

    It begins with the details of the case, and repeats the notices from the front page of the main report.
    """
    details = source.contents.details
    particulars = [("Case", details.reference), ("Examiner", details.examiner), ("Written", format_time(now()))]
    omitted = _omitted(source, written, None)
    return _annex(source, written, omitted, [*key_value_table(particulars), *front.notices(source)])


def _omitted(source: ReportData, written: SectionContents, left_out: Iterable[str] | None) -> set[ReportSection]:
    keys = set(source.contents.details.left_out if left_out is None else left_out)
    return {each for each in written if each.optional and each.key in keys}


def _headings(
    sections: Sequence[ReportSection], written: SectionContents, omitted: Set[ReportSection], prefix: str
) -> dict[ReportSection, HeadingBlock]:
    """Return a numbered heading for each of these sections that is printed."""
    chosen = (each for each in sections if each in written and each not in omitted)
    return {
        each: HeadingBlock(f"{prefix}{number}  {each.title}", SECTION_LEVEL, keep_with_next=True)
        for number, each in enumerate(chosen, 1)
    }


def _contents(headings: dict[ReportSection, HeadingBlock], omitted: Sequence[ReportSection]) -> Iterator[ReportElement]:
    yield from (*subheading("Contents"), ContentsTable(list(headings.values())), Space(6))
    if omitted:
        titles = join_names(f"“{each.title}”" for each in omitted)
        text = f"The examiner chose to leave out {titles}. The omitted content remains in the case file."
        yield from paragraph(text, CELL_STYLE)


def _annex(
    source: ReportData, written: SectionContents, omitted: Set[ReportSection], opening: Iterable[ReportElement]
) -> Iterator[ReportElement]:
    headings = _headings(ANNEX_SECTIONS, written, omitted, "A")
    yield from (AnnexStart(), *heading_element(ANNEX.title, 0), *opening, *written[ANNEX])
    yield from _contents(headings, [each for each in ANNEX_SECTIONS if each in omitted])
    if any(each.states_ratios and each not in omitted for each in written):
        yield from ratio_guide(source.contents)
    for section, heading in headings.items():
        yield from (heading, *written[section])
