"""Compares each questioned document's measurements with each writer's mean and range, in the report and as CSV."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from examiner_app.bench.habits import Habit
from examiner_app.case.figures.measure_table import (
    DEGREES,
    HABIT_DEFINITIONS,
    LETTER_HEIGHTS,
    RANGE_CAUTION,
    MeasurementRange,
    MeasurementTable,
    Quantity,
    automatic_measurements,
    comparable_documents,
    manual_measurements,
)
from examiner_app.case.figures.measuring import measurement_text
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import SECTION_TITLES
from examiner_app.case.records.contents import Contents, is_collection_id
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    CELL_STRONG,
    CELL_STYLE,
    GUTTER,
    MUTED,
    NUMBER_STYLE,
    SMALL,
    TEXT_WIDTH,
    Cell,
    ReportElement,
    TextStyle,
    caption,
    keep_together,
    paragraph,
    table,
)
from examiner_app.report.exports import escape_formula
from examiner_app.report.named_writers import unnamed_writers, writers_of_note
from examiner_app.report.saving import check_export, save_export
from examiner_app.report.titles import MAX_LISTED
from examiner_app.text import counted

_RANGE = TextStyle(7, colour=MUTED, align=NUMBER_STYLE.align)
_WIDTHS: dict[Habit | None, int] = {**dict.fromkeys(Habit, 49), Habit.HEIGHT: 42, Habit.DESCENDERS: 54}
_NAMED_WIDTH, _NAMED_COLUMNS = 78, 4
_UNITS = {LETTER_HEIGHTS: "× height", DEGREES: "degrees"}
_INTRODUCTION = (
    "The program measured the words that it examined, and gives one typical value for each document. These "
    "values are not used in the scores or likelihood ratios, although the score gives a little weight to "
    "slant and width, which it measures separately. Lengths in millimetres depend on the scan resolutions "
    f"listed in the section “{SECTION_TITLES['exhibits']}”. The unit “× height” means a multiple of the letter "
    "height."
)
_SELECTION = " The table is limited to the writing for which there is a lead, a chart or an opinion."
_OUTSIDE = "*"
_HEADER = ("measured_by", "measure", "unit", "kind", "writer", "document", "count", "mean", "lowest", "highest")


def _writers(contents: Contents) -> dict[str, list[str]]:
    """Return the exemplar ids of each writer whom the report names."""
    unnamed = unnamed_writers(contents)
    named = (key for key in contents.writers if key not in unnamed)
    return comparable_documents(contents, named, [each.id for each in contents.all_questioned])


def _program(holdings: Holdings, contents: Contents, checkpoint: Callable[[], None]) -> MeasurementTable:
    documents = [each.id for each in contents.all_questioned] + [key for e in _writers(contents).values() for key in e]
    return automatic_measurements(holdings, contents, documents, checkpoint)


def _cell(spread: MeasurementRange | None, questioned: MeasurementRange | None = None) -> Cell:
    if spread is None:
        return "–"
    mean = f"{_OUTSIDE * (spread.holds(questioned) is False)}{spread.quantity.number(spread.mean)}"
    counts = f" ({spread.count})" * (spread.quantity.habit is None)
    return [mean, (spread.range_text + counts, _RANGE)] if spread.count > 1 else mean


def _table(contents: Contents, measures: MeasurementTable, quantities: Sequence[Quantity]) -> Iterator[ReportElement]:
    def spreads(documents: Sequence[str]) -> list[MeasurementRange | None]:
        return [measures.spread(documents, each) for each in quantities]

    rows: list[list[Cell]] = []
    questioned = [each.id for each in contents.all_questioned if measures.values.get(each.id)]
    for key in questioned:
        rows.append([[(contents.name(key), CELL_STRONG), ("Questioned", SMALL)], *map(_cell, spreads([key]))])
    against = spreads(questioned * (len(questioned) == 1))
    for writer, exemplars in _writers(contents).items():
        if any(theirs := spreads(exemplars)):
            measured = counted(sum(any(spreads([each])) for each in exemplars), "exemplar")
            rows.append([[contents.name(writer), (measured, SMALL)], *map(_cell, theirs, against)])
    titles = [f"{each.name}\n{_UNITS.get(each.unit, each.unit)}" for each in quantities]
    widths = [_WIDTHS.get(each.habit, _NAMED_WIDTH) for each in quantities]
    names = TEXT_WIDTH - sum(widths) - GUTTER * len(widths)
    return table([names, *widths], rows, ["", *titles], styles=[CELL_STYLE, *[NUMBER_STYLE] * len(quantities)])


def _compared(contents: Contents, measures: MeasurementTable) -> Iterator[ReportElement]:
    columns = len(Habit) if measures.quantities[0].habit else _NAMED_COLUMNS
    for start in range(0, len(measures.quantities), columns):
        yield from _table(contents, measures, measures.quantities[start : start + columns])
    key = (
        "Where there are several values, the table gives their mean, with the lowest and highest below it. A dash "
        "means that no measurement was possible."
    )
    known = any(values and contents.documents[key].writer for key, values in measures.values.items())
    if known and sum(bool(measures.values.get(each.id)) for each in contents.all_questioned) == 1:
        key += f" An asterisk ({_OUTSIDE}) means that the questioned writing lies outside that writer's range."
    yield from paragraph(f"{key} {RANGE_CAUTION}" if known else key, SMALL)


def program_measurements(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section with the slant, size, proportions and spacing that the program measured."""
    contents, questioned = source.contents, [each.id for each in source.contents.questioned]
    writers, is_long = _writers(contents), len(questioned) > MAX_LISTED
    if len(writers) > MAX_LISTED or any(map(is_collection_id, writers)):
        writers, is_long = {key: own for key, own in writers.items() if key in writers_of_note(contents)}, True
    documents = [key for key in questioned if len(questioned) <= MAX_LISTED or key in source.featured]
    documents += [key for own in writers.values() for key in own] if documents else []
    measures = automatic_measurements(source.holdings, contents, documents, source.checkpoint)
    if any(measures.values.values()):
        yield from keep_together(paragraph(_INTRODUCTION + _SELECTION * is_long))
        yield from _compared(source.contents, measures)
        yield from table(
            [1, 5], ([str(key), text] for key, text in HABIT_DEFINITIONS.items()), styles=[SMALL] * 2, ruled=False
        )


def examiner_measurements(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section with the lengths and angles that the examiner measured."""
    contents, measures = source.contents, manual_measurements(source.contents)
    if measures.quantities:
        yield from caption("Measurements grouped by name, with their number in brackets")
        yield from _compared(contents, measures)
        yield from caption("Each measurement")
    rows = [
        [
            contents.name(each.document),
            str(each.page + 1),
            " to ".join(f"({x:.0f}, {y:.0f})" for x, y in each.points),
            measurement_text(each.points, contents.page_size(each.document, each.page)),
            each.note,
        ]
        for each in contents.measurements.values()
    ]
    if rows:
        header = ["Document", "Page", "Points, in pixels", "Value", "Name"]
        yield from table(
            [120, 24, 120, 55, 140], rows, header, styles=[CELL_STYLE, NUMBER_STYLE, CELL_STYLE, NUMBER_STYLE]
        )


def write_measurements(case: Case, path: Path, checkpoint: Callable[[], None] = lambda: None) -> None:
    """Write a CSV file with a row for each quantity of each document, and of each writer's exemplars together."""
    check_export(case, path, replace=True)
    holdings, text = Holdings(case), io.StringIO()
    contents, rows = holdings.snapshot().contents, csv.writer(text)
    measures = _program(holdings, contents, checkpoint) | manual_measurements(contents)
    subjects = [("questioned", "", contents.name(each.id), [each.id]) for each in contents.all_questioned]
    for writer, exemplars in _writers(contents).items():
        subjects.append(("writer", contents.name(writer), "", exemplars))
        subjects += [("exemplar", contents.name(writer), contents.name(each), [each]) for each in exemplars]
    rows.writerow(_HEADER)
    for quantity in measures.quantities:
        unit = (_UNITS | {LETTER_HEIGHTS: "letter heights"}).get(quantity.unit, quantity.unit)
        for *names, documents in subjects:
            if spread := measures.spread(documents, quantity):
                words = map(escape_formula, ("program" if quantity.habit else "examiner", quantity.name, unit, *names))
                rows.writerow([*words, spread.count, *(round(e, 3) for e in (spread.mean, spread.low, spread.high))])
    save_export(case, path, "measurements", text.getvalue().encode("utf-8-sig"))
