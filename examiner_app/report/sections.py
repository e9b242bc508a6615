"""Lists the report's parts and sections in order, keeping the examiner's work apart from the program's findings."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from examiner_app.case.records import SECTION_TITLES
from examiner_app.case.records.reviews import IssuedReport
from examiner_app.report import examination, findings, measurements, method, plates
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    MUTED,
    PageBreak,
    ReportElement,
    TextStyle,
    heading_element,
    join_names,
    keep_together,
    paragraph,
    table,
)
from examiner_app.report.exhibits import exhibits_section, removals_section
from examiner_app.report.front import front_page
from examiner_app.report.inspection import inspection_section
from examiner_app.report.letter_chart import letter_charts_section, letter_findings_section
from examiner_app.report.ratio_guide import ratio_guide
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
    """Whether the section needs the explanation of likelihood ratios, which is printed once before such sections."""

    @property
    def title(self) -> str:
        """The section's heading."""
        return SECTION_TITLES[self.key]


@dataclass(frozen=True)
class ReportPart:
    """A group of sections under one title and preface."""

    title: str
    preface: str
    sections: tuple[ReportSection, ...]


def _pinned(source: ReportData) -> Iterable[ReportElement]:
    return WordCharts(source.holdings, source.snapshot, source.checkpoint).pinned() if source.contents.pins else ()


PARTS = (
    ReportPart(
        "The examiner's examination",
        "This part contains the examiner's observations and opinions. Wherever the program made a choice, the text "
        "says so.",
        (
            ReportSection("reasons", examination.reasons_section, optional=False),
            ReportSection("letters", letter_charts_section),
            ReportSection("chart", _pinned),
            ReportSection("figures", plates.figures_and_plates),
            ReportSection("inspection", inspection_section, optional=False),
            ReportSection("measurements", measurements.examiner_measurements),
            ReportSection("review", examination.reviews_section, optional=False),
        ),
    ),
    ReportPart(
        "The program's findings",
        "The program computed this part, except where the text says otherwise. These findings are not an expert "
        "opinion, and the examiner is free to disagree with them.",
        (
            ReportSection("findings", findings.candidates_section, states_ratios=True),
            ReportSection("letter-forms", letter_findings_section),
            ReportSection("signatures", signatures_section, states_ratios=True),
            ReportSection("series", findings.series_section),
            ReportSection("habits", measurements.program_measurements),
            ReportSection("method", method.method_section, optional=False),
        ),
    ),
    ReportPart(
        "The material",
        "",
        (
            ReportSection("exhibits", exhibits_section, optional=False),
            ReportSection("removals", removals_section, optional=False),
            ReportSection("integrity", method.integrity_section, optional=False),
        ),
    ),
    ReportPart("Appendix", "", (ReportSection("trail", method.trail_section),)),
)
SectionContents = dict[ReportSection, list[ReportElement]]
_PREFACE = TextStyle(9, colour=MUTED)


def write_sections(source: ReportData) -> SectionContents:
    """Return the content of every section that has any, including the sections that the examiner left out."""
    written: SectionContents = {}
    for section in (each for part in PARTS for each in part.sections):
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
    """Yield the whole report: the first page, the table of contents and the chosen sections.

    `left_out` holds section keys, and None uses the choice stored in the case. `edition` describes a report that is not
    being issued.
    """
    left_out = set(source.contents.details.left_out if left_out is None else left_out)
    omitted = [each for each in written if each.optional and each.key in left_out]
    parts = [(part, [each for each in part.sections if each in written and each not in omitted]) for part in PARTS]
    parts = [each for each in parts if each[1]]
    numbers = {each: number for number, each in enumerate((each for _, chosen in parts for each in chosen), 1)}
    yield from front_page(source, issue, edition)
    yield PageBreak()
    yield from heading_element("Contents", 1)
    rows = ([part.title, "\n".join(f"{numbers[each]}  {each.title}" for each in chosen)] for part, chosen in parts)
    yield from table([1, 2], rows)
    if omitted:
        titles = join_names(f"“{each.title}”" for each in omitted)
        yield from paragraph(
            f"The examiner chose to leave out {titles}. The omitted content remains in the case file.",
            _PREFACE,
        )
    for place, (part, chosen) in enumerate(parts):
        if place:
            yield PageBreak()
        yield from heading_element(part.title, 1)
        yield from keep_together(paragraph(part.preface, _PREFACE))
        if any(section.states_ratios for section in chosen):
            yield from ratio_guide(source.contents)
        for section in chosen:
            yield from heading_element(f"{numbers[section]}  {section.title}")
            yield from written[section]
