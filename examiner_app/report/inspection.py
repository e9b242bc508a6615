"""The report's section on signs of alteration: the findings that the examiner accepted, and the facts of each file."""

from collections.abc import Iterator

from examiner_app.case.edits.finding_decisions import ListedFinding, listed_findings, with_names
from examiner_app.case.errors import CaseError
from examiner_app.case.figures.finding_pictures import pictures_of
from examiner_app.case.findings.opinions import reported_opinions
from examiner_app.case.inspections import inspect_case
from examiner_app.case.records.contents import Contents
from examiner_app.inspection.wording import ERROR_RATES, NOTHING_FOUND
from examiner_app.report import figures
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    GUTTER,
    SMALL,
    TEXT_WIDTH,
    Cell,
    ReportElement,
    bidi_isolate,
    caption,
    keep_together,
    key_value_table,
    paragraph,
    subheading,
    table,
)
from examiner_app.scans.page import ScanError
from examiner_app.text import counted

MAX_PICTURE_HEIGHT = 230.0
"""The greatest height of one picture of a finding, in points."""
_INTRODUCTION = (
    "The program looked for writing in another ink, writing that is an exact copy of other writing, images "
    "that were inserted into a file, hidden content, earlier versions of a file, and pages unlike the others. "
    "The program only marks places that deserve a closer look, and the examiner decides whether each is an "
    "alteration. The program misses some alterations, so finding none does not show that a document is "
    "unaltered. A scan can show that two inks differ, but never that they are the same or when they were "
    "written. The illustrations in this section are not to scale."
)


def inspected_documents(contents: Contents) -> set[str]:
    """Return the ids of the documents with an accepted or dismissed finding, or with an opinion on alteration."""
    decided = {each.place.document for each in contents.finding_decisions.values()}
    return decided | {each.subject for each in reported_opinions(contents) if each.alteration}


def inspection_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the report section on signs that documents were altered, such as hidden content or copied writing."""
    contents = source.contents
    chosen = inspected_documents(contents)
    if not chosen:
        return
    inspections = inspect_case(source.holdings.case, source.checkpoint)
    yield from paragraph(_INTRODUCTION)
    yield from paragraph(ERROR_RATES, SMALL)
    for key in (key for key in contents.documents if key in chosen):
        inspection = inspections.get(key)
        own = listed_findings(contents, key, inspection)
        yield from subheading(bidi_isolate(contents.name(key)))
        accepted = [each for each in own if each.decision and each.decision.accepted]
        yield from paragraph(f"The examiner accepted {counted(len(accepted), 'finding')}." if own else NOTHING_FOUND)
        for number, each in enumerate(accepted, 1):
            source.checkpoint()
            yield from _accepted(source, number, each)
        if rest := [each for each in own if each not in accepted]:
            yield from caption("Findings that the examiner did not accept")
            rows = ([e.title, e.status, e.decision.note if e.decision else ""] for e in rest)
            yield from table([1.6, 0.8, 2.6], rows, ["Finding", "Decision", "The examiner's note"])
        if inspection:
            yield from caption("What the file states about itself, which may be untrue")
            yield from key_value_table(inspection.facts)
            yield from paragraph(" ".join(with_names(note, contents.name) for note in inspection.notes), SMALL)


def _accepted(source: ReportData, number: int, listed: ListedFinding) -> Iterator[ReportElement]:
    place, note = listed.place, listed.decision.note if listed.decision else ""
    yield from caption(f"Finding {number}. {listed.title}")
    yield from keep_together(paragraph(note))
    if place.finding:
        yield from keep_together(paragraph(f"The program reported: {listed.message(source.contents.name)}", SMALL))
    try:
        pictures = pictures_of(source.holdings, place)
    except (CaseError, ScanError) as error:
        yield from paragraph(f"No picture can be shown. {error}", SMALL)
        return
    width = TEXT_WIDTH / max(len(pictures), 1) - GUTTER
    cells: list[Cell] = []
    for each in pictures:
        rows, columns = each.pixels.shape[:2]
        cells.append(
            [figures.picture(each.pixels, min(width, MAX_PICTURE_HEIGHT * columns / rows)), (f"{each.caption}.", SMALL)]
        )
    yield from table([1] * len(cells), [cells], ruled=False) if cells else ()
