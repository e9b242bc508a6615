"""Lists the report's parts and sections in order, keeping the examiner's work apart from the program's findings."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from examiner_app.case.review_records import IssuedReport
from examiner_app.report import examination, findings, measurements, method, plates
from examiner_app.report.chart import Charts
from examiner_app.report.exhibits import exhibits
from examiner_app.report.front import front
from examiner_app.report.letter_chart import letter_charts, letter_findings
from examiner_app.report.ratio_guide import ratio_guide
from examiner_app.report.signatures import signature_findings
from examiner_app.report.source import Source
from examiner_app.report.typeset import (
    MUTED,
    PageBreak,
    Strip,
    Style,
    heading,
    listed,
    paragraph,
    table,
    together,
)


@dataclass(frozen=True)
class Section:
    """One numbered section of the report."""

    key: str
    """The identifier that `Details.left_out` stores."""
    title: str
    write: Callable[[Source], Iterable[Strip]]
    """Produces the section's content. A section with no content is not listed."""
    optional: bool = True
    states_ratios: bool = False
    """Whether the section needs the explanation of likelihood ratios, which is printed once before such sections."""


@dataclass(frozen=True)
class Part:
    """A group of sections under one title and preface."""

    title: str
    preface: str
    sections: tuple[Section, ...]


def _pinned(source: Source) -> Iterable[Strip]:
    return Charts(source.holdings, source.snapshot, source.checkpoint).pinned() if source.contents.pins else ()


PARTS = (
    Part(
        "The examiner's examination",
        "This part contains the examiner's observations and opinions. Wherever the program made a choice, the text "
        "says so.",
        (
            Section("reasons", "Reasons and worksheets", examination.reasons, optional=False),
            Section("letters", "The letter chart", letter_charts),
            Section("chart", "The examiner's comparison chart", _pinned),
            Section("figures", "Figures and plates", plates.figures_and_plates),
            Section("measurements", "The examiner's measurements", measurements.examiner_measurements),
            Section("review", "The review", examination.reviews, optional=False),
        ),
    ),
    Part(
        "The program's findings",
        "The program computed this part, except where the text says otherwise. These findings are not an expert "
        "opinion, and the examiner is free to disagree with them.",
        (
            Section("findings", "Candidates", findings.candidates, states_ratios=True),
            Section("letter-forms", "Letter forms: what differs and what agrees", letter_findings),
            Section("signatures", "Signatures", signature_findings, states_ratios=True),
            Section("series", "The series", findings.series),
            Section("habits", "Slant, size, proportions and spacing", measurements.program_measurements),
            Section("method", "Method, validation and limits", method.method, optional=False),
        ),
    ),
    Part(
        "The material",
        "",
        (
            Section("exhibits", "Exhibits", exhibits, optional=False),
            Section("integrity", "Integrity of the case file", method.integrity, optional=False),
        ),
    ),
    Part("Appendix", "", (Section("trail", "Audit trail", method.trail),)),
)
Written = dict[Section, list[Strip]]
_PREFACE = Style(9, colour=MUTED)


def write_sections(source: Source) -> Written:
    """Return the content of every section that has any, including the sections that the examiner left out."""
    written: Written = {}
    for section in (each for part in PARTS for each in part.sections):
        source.checkpoint()
        written[section] = list(section.write(source))
    return {section: strips for section, strips in written.items() if strips}


def whole(
    source: Source, written: Written, left_out: Iterable[str] | None, issue: IssuedReport | None, edition: str
) -> Iterator[Strip]:
    """Yield the whole report: the first page, the table of contents and the chosen sections.

    `left_out` holds section keys, and None uses the choice stored in the case. `edition` describes a report that is not
    being issued.
    """
    left_out = set(source.contents.details.left_out if left_out is None else left_out)
    omitted = [each for each in written if each.optional and each.key in left_out]
    parts = [(part, [each for each in part.sections if each in written and each not in omitted]) for part in PARTS]
    parts = [each for each in parts if each[1]]
    numbers = {each: number for number, each in enumerate((each for _, chosen in parts for each in chosen), 1)}
    yield from front(source, issue, edition)
    yield PageBreak()
    yield from heading("Contents", 1)
    rows = ([part.title, "\n".join(f"{numbers[each]}  {each.title}" for each in chosen)] for part, chosen in parts)
    yield from table([1, 2], rows)
    if omitted:
        titles = listed(f"“{each.title}”" for each in omitted)
        yield from paragraph(
            f"The examiner chose to leave out {titles}. Their content remains in the case file.", _PREFACE
        )
    for place, (part, chosen) in enumerate(parts):
        if place:
            yield PageBreak()
        yield from heading(part.title, 1)
        yield from together(paragraph(part.preface, _PREFACE))
        if any(section.states_ratios for section in chosen):
            yield from ratio_guide(source.contents)
        for section in chosen:
            yield from heading(f"{numbers[section]}  {section.title}")
            yield from written[section]
