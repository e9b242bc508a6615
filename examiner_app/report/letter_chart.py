"""The report's letter charts, and the separate section with the program's findings on the letter forms."""

import math
from collections.abc import Iterator

from examiner_app.case.figures.letter_pictures import crop_inches, fade_neighbours, pixels_per_inch
from examiner_app.case.figures.pictures import WordImage, crops
from examiner_app.case.findings import letter_charts as charts
from examiner_app.case.masking import is_masked, page_masks
from examiner_app.case.records import WordPlace
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.letters import LetterChart, LetterRow, Occurrence, RowSide
from examiner_app.report import figures
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    CELL_STRONG,
    SMALL,
    STRONG,
    Cell,
    PictureRow,
    ReportElement,
    bidi_isolate,
    column_widths,
    join_names,
    keep_together,
    key_value_table,
    panel,
    paragraph,
    subheading,
    table,
)
from examiner_app.text import counted

_COLUMN_SHARES = (1, 4, 5)
_MAX_ENLARGEMENT, _MAX_HEIGHT = 1.5, 150.0
_CHART_INTRODUCTION = (
    "Each row shows every place where the program's text recognition found those letters, whether or not they look "
    "alike, in the order of writing. The program chose the rows by how often the letters occur in both writings, "
    "except for rows marked as the examiner's choice. If the examiner rejected any pictures, their number is given. "
    "Neighbouring strokes are printed paler."
)
_FINDINGS_INTRODUCTION = (
    "For each row of the letter chart, the program compares the shapes of the questioned letters with those of the "
    "known writer, ignoring size and slant. “Outside the writer's range” means that they differ by more than that "
    "writer's natural variation explains. If a form is within the range of many reference writers, it says little "
    "about who wrote it."
)


def _title(contents: Contents, chart: LetterChart) -> Iterator[ReportElement]:
    writer = contents.name(chart.writer) if chart.writer in contents.writers else chart.writer_label
    yield from subheading(f"{bidi_isolate(contents.name(chart.document))}, compared with {bidi_isolate(writer)}")
    if not charts.is_current(contents, chart):
        yield from keep_together(panel(charts.LETTER_CHART_OUT_OF_DATE, alert=True))


def _shown(rows: list[LetterRow]) -> list[Occurrence]:
    return [each for row in rows if not row.left_out for side in (row.questioned, row.known) for each in side.shown]


def letter_charts_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section with the letter charts. All pictures in one chart have the same scale."""
    contents = source.contents
    wanted = [each.place for each in _shown(list(contents.letter_rows.values())) if not _masked(contents, each.place)]
    cut = crops(source.holdings, wanted, source.checkpoint)
    yield from keep_together(paragraph(_CHART_INTRODUCTION, SMALL)) if contents.letter_charts else ()
    for chart in contents.letter_charts.values():
        rows = charts.rows_of(contents, chart)
        shown, room = _shown(rows), (min(column_widths(_COLUMN_SHARES)[1:]), _MAX_HEIGHT)
        sizes = (zip(room, crop_inches(contents, each), strict=True) for each in shown)
        fits = [most / inches / figures.POINTS_PER_INCH for size in sizes for most, inches in size]
        enlargement = math.floor(min([_MAX_ENLARGEMENT, *fits]) * 100) / 100
        yield from _title(contents, chart)
        sides = [side for row in rows for side in (row.questioned, row.known)]
        corrected = sum(each.corrected for each in shown)
        found = counted(sum(side.found for side in sides), "occurrence")
        text = f"The chart shows {len(shown)} of the {found} of these letters that the program found. "
        text += (
            f"The examiner typed the text for {corrected} of them. The others were" if corrected else "They were all"
        )
        yield from keep_together(
            paragraph(f"{text} located by automatic text recognition ({bidi_isolate(chart.reader)}).")
        )
        cells = (_row(contents, row, cut, enlargement) for row in rows)
        yield from table(_COLUMN_SHARES, cells, ["Letters", "Questioned", "Known"])
        yield figures.scale_bar(enlargement)
        unscaled = {each.place.document for each in shown if not pixels_per_inch(contents, each)[1]}
        if names := sorted(bidi_isolate(contents.name(key)) for key in unscaled):
            yield from paragraph(
                f"The letters from {join_names(names)} are shown at a typical size and not to scale, because the "
                "resolution is unknown.",
                SMALL,
            )
        lacking = (
            f"{' '.join(chart.lacking)}. Text recognition, which makes mistakes, found these in the questioned "
            "writing but not in the exemplars. More exemplars would be needed to compare them."
            if chart.lacking
            else ""
        )
        yield from key_value_table([("Not found in the exemplars", lacking), ("Not read", " ".join(chart.unread))])


def _masked(contents: Contents, place: WordPlace) -> bool:
    return is_masked(page_masks(contents, place.original, place.page), place.box)


def _row(contents: Contents, row: LetterRow, cut: dict[WordPlace, WordImage], enlargement: float) -> list[Cell]:
    def side(each: RowSide) -> list[Cell]:
        if row.left_out:
            return [(f"The examiner left out this row, with {counted(each.found, 'occurrence')}.", SMALL)]
        pictures = []
        for one in (one for one in each.shown if one.place in cut):
            crop, dpi = cut[one.place], pixels_per_inch(contents, one)[0]
            pictures.append(
                figures.word_picture(
                    fade_neighbours(crop.pixels, one), enlargement * figures.POINTS_PER_INCH / dpi / crop.share
                )
            )
        missing = len(each.shown) - len(pictures)
        gone = (
            f". Of those, {missing} cannot be printed, because the region is now masked or the file is not available."
            if missing
            else ""
        )
        return [PictureRow(pictures), (charts.count_text(each) + gone, SMALL)]

    kinds = ["a whole word"] * row.whole_word + ["the examiner's choice"] * (row.chosen_by == "examiner")
    note: list[Cell] = [f"Examiner's note: {row.note}"] if row.note else []
    return [[(row.text, STRONG), (", ".join(kinds), SMALL)], side(row.questioned), [*side(row.known), *note]]


def letter_findings_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section that says, for each row of a letter chart, whether the forms are in the writer's range."""
    contents = source.contents
    yield from (
        keep_together(paragraph(f"{_FINDINGS_INTRODUCTION} {charts.LETTER_CHART_CAVEAT}", SMALL))
        if contents.letter_charts
        else ()
    )
    for chart in contents.letter_charts.values():
        rows = charts.rows_of(contents, chart)
        yield from _title(contents, chart)
        groups = charts.summary(rows)
        yield from key_value_table(
            (name, join_names(bidi_isolate(charts.title(row)) for row in own) or "None") for name, own in groups
        )
        cells: Iterator[list[Cell]] = (
            [(charts.title(row), CELL_STRONG), charts.finding_text(row), _counts(row), charts.commonness_text(row)]
            for _, own in groups
            for row in own
        )
        yield from table([2, 4, 4, 8], cells, ["Letters", "Finding", "Compared", "How common the form is"])
        rates = " ".join(f"{name}: {value}." for name, value in chart.validation.items())
        reader = f"The text recognition model was {bidi_isolate(chart.reader)} (SHA-256 {chart.reader_sha256[:16]})."
        yield from paragraph(
            f"{reader} {rates or 'No validation results are recorded for this text recognition model.'}", SMALL
        )


def _counts(row: LetterRow) -> str:
    return f"{len(row.questioned.shown)} questioned, {len(row.known.shown)} known"
