"""The statement's section on the groups of a series, with the first lines of some documents of each group."""

from collections.abc import Iterator

from examiner_app.case.findings.series import SeriesGroup, groups
from examiner_app.case.records.contents import Contents
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    CELL_STYLE,
    SMALL,
    ReportElement,
    bidi_isolate,
    caption,
    keep_together,
    paragraph,
    table,
)
from examiner_app.report.findings import stale_result_panel
from examiner_app.report.page_pictures import extracts_table, illustrated_groups
from examiner_app.report.titles import short_list
from examiner_app.text import counted

_STATUS = {
    "proposed": "Proposed by the program, and not confirmed",
    "confirmed": "Confirmed by the examiner",
    "split": "Formed by the examiner, by dividing a group",
    "merged": "Formed by the examiner, by joining groups or documents",
}


def _is_series(contents: Contents) -> bool:
    return len(contents.questioned) > 1 and bool(contents.series or contents.decisions)


def series_summary(contents: Contents) -> list[str]:
    """Return the report's summary of how the questioned documents were grouped by probable writer, as sentences.

    The list is empty unless the case has several questioned documents that the program or the examiner has grouped.
    """
    if not _is_series(contents):
        return []
    found = [each for each in groups(contents) if len(each.documents) > 1]
    decided = [each for each in found if each.status != "proposed"]
    proposed = [each for each in found if each.status == "proposed"]

    def extent(some: list[SeriesGroup]) -> str:
        return f"{counted(sum(len(each.documents) for each in some), 'document')} in {counted(len(some), 'group')}"

    sentences = [f"{counted(len(contents.questioned), 'questioned document')} were compared with one another."]
    sentences += [f"The examiner placed {extent(decided)}."] * bool(decided)
    more = "a further " * bool(decided)
    sentences += [f"The program placed {more}{extent(proposed)}, which the examiner has not confirmed."] * bool(
        proposed
    )
    if alone := len(contents.questioned) - sum(len(each.documents) for each in found):
        sentences.append(f"That leaves {counted(alone, 'document')} in no group." if found else "No group was formed.")
    return sentences


def groups_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the report section on the groups of questioned documents that appear to share a writer.

    It lists the groups, says whether the examiner or the program formed each, and shows samples of their writing.
    """
    contents = source.contents
    if not _is_series(contents):
        return
    yield from stale_result_panel(source.snapshot, contents.series) if contents.series else ()
    yield from paragraph(
        "A group holds documents that appear to have one writer. A group is not by itself the examiner's opinion, "
        "which is given under the conclusions. Documents that are not grouped together may also have one writer."
    )
    found = groups(contents)
    rows = [
        [each.title, _STATUS[each.status], short_list(contents, each.documents, "document")]
        for each in found
        if each.title
    ]
    if alone := [each.documents[0] for each in found if not each.title]:
        rows.append(["In no group", "", short_list(contents, alone, "document")])
    yield from table([1, 1.3, 2.7], rows, ["Group", "Status", "Documents"], styles=[CELL_STYLE, SMALL])
    for group, shown in illustrated_groups(contents).items():
        some = f"{len(shown)} of its {len(group.documents)}" if len(shown) < len(group.documents) else "its"
        yield from caption(f"{bidi_isolate(group.title)}: the first lines of {some} documents")
        extracts, space = extracts_table(source, [contents.documents[key] for key in shown])
        yield from (*keep_together([extracts]), space)
