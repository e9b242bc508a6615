"""The letter charts: each row's occurrences at one scale, and apart from them what the program makes of the forms."""

import math
from collections.abc import Iterator

from examiner_app.case import letter_charts as charts
from examiner_app.case.contents import Contents
from examiner_app.case.letter_pictures import crop_inches, pixels_per_inch, set_off
from examiner_app.case.letter_records import LetterChart, LetterRow, Occurrence, Side
from examiner_app.case.pictures import Crop, crops
from examiner_app.case.records import Place
from examiner_app.layout.geometry import overlaps
from examiner_app.report import figures
from examiner_app.report.source import Source
from examiner_app.report.typeset import (
    CELL_STRONG,
    SMALL,
    STRONG,
    Cell,
    Gallery,
    Strip,
    column_widths,
    facts,
    isolated,
    listed,
    panel,
    paragraph,
    subheading,
    table,
    together,
)
from examiner_app.text import counted

SHARES = (1, 4, 5)
ENLARGEMENT, TALLEST = 1.5, 150.0
HOW = (
    "Each row shows every place where the program's reader found its letters, in the order of writing, and not only "
    "those that look alike. Rows were chosen by how often both sides have them, except those marked as the examiner's. "
    "Cuts that the examiner struck out are counted. The strokes beside the letters are printed paler."
)
HOW_JUDGED = (
    "For each row of the chart, the program compares the shapes of the questioned letters with the writer's own, "
    "without their size or slant. They are outside the range when they differ more than this writer's variation "
    "explains. A form that is within the range of many reference writers says little about any one of them."
)


def _title(contents: Contents, chart: LetterChart) -> Iterator[Strip]:
    writer = contents.name(chart.writer) if chart.writer in contents.writers else chart.writer_label
    yield from subheading(f"{isolated(contents.name(chart.document))} beside {isolated(writer)}")
    if not charts.is_current(contents, chart):
        yield from together(panel(charts.OUT_OF_DATE, alert=True))


def _shown(rows: list[LetterRow]) -> list[Occurrence]:
    return [each for row in rows if not row.left_out for side in (row.questioned, row.known) for each in side.shown]


def letter_charts(source: Source) -> Iterator[Strip]:
    contents = source.contents
    wanted = [each.place for each in _shown(list(contents.letter_rows.values())) if not _masked(contents, each.place)]
    cut = crops(source.holdings, wanted, source.checkpoint)
    yield from together(paragraph(HOW, SMALL)) if contents.letter_charts else ()
    for chart in contents.letter_charts.values():
        rows = charts.rows_of(contents, chart)
        shown, room = _shown(rows), (min(column_widths(SHARES)[1:]), TALLEST)
        sizes = (zip(room, crop_inches(contents, each), strict=True) for each in shown)
        fits = [most / inches / figures.POINTS_PER_INCH for size in sizes for most, inches in size]
        enlargement = math.floor(min([ENLARGEMENT, *fits]) * 100) / 100
        yield from _title(contents, chart)
        sides = [side for row in rows for side in (row.questioned, row.known)]
        corrected = sum(each.corrected for each in shown)
        text = f"{len(shown)} of {counted(sum(side.found for side in sides), 'occurrence')} found are shown. "
        text += f"The examiner gave the text of {corrected}, and the rest are" if corrected else "They are all"
        yield from together(paragraph(f"{text} from machine text, by {isolated(chart.reader)}."))
        cells = (_row(contents, row, cut, enlargement) for row in rows)
        yield from table(SHARES, cells, ["Letters", "Questioned", "Known"])
        yield figures.scale_bar(enlargement)
        unscaled = {each.place.document for each in shown if not pixels_per_inch(contents, each)[1]}
        if names := sorted(isolated(contents.name(key)) for key in unscaled):
            yield from paragraph(
                f"Not to scale, for want of a resolution, but at a usual size: {listed(names)}.", SMALL
            )
        lacking = (
            f"{' '.join(chart.lacking)}, by the text as it was read. Exemplars with these would let them be compared."
            if chart.lacking
            else ""
        )
        yield from facts([("The exemplars lack", lacking), ("Not read", " ".join(chart.unread))])


def _masked(contents: Contents, place: Place) -> bool:
    document = contents.documents.get(place.document)
    return bool(document and overlaps([place.box], document.edits_on(place.page).masks).any())


def _row(contents: Contents, row: LetterRow, cut: dict[Place, Crop], enlargement: float) -> list[Cell]:
    def side(each: Side) -> list[Cell]:
        if row.left_out:
            return [(f"{each.found} found. The examiner left this row out.", SMALL)]
        pictures = []
        for one in (one for one in each.shown if one.place in cut):
            crop, dpi = cut[one.place], pixels_per_inch(contents, one)[0]
            pictures.append(
                figures.word(set_off(crop.pixels, one), enlargement * figures.POINTS_PER_INCH / dpi / crop.share)
            )
        missing = len(each.shown) - len(pictures)
        gone = f". Of those, {missing} cannot be printed: masked since, or not at hand" if missing else ""
        return [Gallery(pictures), (charts.count_text(each) + gone, SMALL)]

    kinds = ["a whole word"] * row.whole_word + ["the examiner's choice"] * (row.chosen_by == "examiner")
    note: list[Cell] = [f"Examiner's note: {row.note}"] if row.note else []
    return [[(row.text, STRONG), (", ".join(kinds), SMALL)], side(row.questioned), [*side(row.known), *note]]


def letter_findings(source: Source) -> Iterator[Strip]:
    contents = source.contents
    yield from together(paragraph(f"{HOW_JUDGED} {charts.CAVEAT}", SMALL)) if contents.letter_charts else ()
    for chart in contents.letter_charts.values():
        rows = charts.rows_of(contents, chart)
        yield from _title(contents, chart)
        groups = charts.summary(rows)
        yield from facts((name, f"{len(own)} of {counted(len(rows), 'row')}") for name, own in groups)
        cells: Iterator[list[Cell]] = (
            [(charts.title(row), CELL_STRONG), charts.finding_text(row), _counts(row), charts.commonness_text(row)]
            for _, own in groups
            for row in own
        )
        yield from table([2, 4, 4, 8], cells, ["Letters", "Finding", "Compared", "How common"])
        rates = " ".join(f"{name}: {value}." for name, value in chart.validation.items())
        reader = f"Reader {isolated(chart.reader)}, SHA-256 {chart.reader_sha256[:16]}."
        yield from paragraph(f"{reader} {rates or 'It carries no validation figures.'}", SMALL)


def _counts(row: LetterRow) -> str:
    return f"{len(row.questioned.shown)} questioned, {len(row.known.shown)} known"
