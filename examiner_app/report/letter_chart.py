"""The report's letter charts, and the separate section with the program's findings on the letter forms."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFontMetrics, QImage, QPainter, QPen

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
    MUTED,
    RULE,
    SMALL,
    STRONG,
    Cell,
    Picture,
    PictureRow,
    ReportElement,
    TextStyle,
    bidi_isolate,
    column_widths,
    join_names,
    keep_together,
    panel,
    paragraph,
    subheading,
    table,
)
from examiner_app.text import counted

_COLUMN_SHARES = (1, 4, 5)
_MAX_ENLARGEMENT, _MAX_HEIGHT = 1.5, 150.0
_LABEL_STYLE, _LABEL_HEIGHT = TextStyle(5.5, colour=MUTED), 8.0
_MIN_PIXELS_PER_POINT = 4
"""A picture is enlarged by a whole factor to at least this resolution, so that its label prints sharply."""
_CHART_INTRODUCTION = (
    "The program located these letters by automatic text recognition, and the examiner checked and approved "
    "each row. A row shows the places where its letters were found, whether or not they look alike, in the "
    "order of writing. Each row also states how many pictures were left out, either because the program "
    "doubted them or because the examiner rejected them. The program chose the rows by how often the letters "
    "occur in both writings, except for rows marked as the examiner's choice. Neighbouring strokes are "
    "printed paler. The label under a picture gives its source, then its line and word as the program counted "
    "them: 3:5 is the fifth word of the third line."
)
_FINDINGS_INTRODUCTION = (
    "For each row of the letter chart, the program compares the shapes of the questioned letters with those of the "
    "known writer, ignoring size and slant. “Outside the writer's range” means that they differ by more than that "
    "writer's natural variation explains. If a form is within the range of many reference writers, it says little "
    "about who wrote it."
)


def _title(contents: Contents, chart: LetterChart) -> Iterator[ReportElement]:
    document, other = bidi_isolate(contents.name(chart.document)), charts.counterpart_name(contents, chart)
    yield from subheading(f"{document}, compared with {bidi_isolate(other)}")
    if not charts.is_current(contents, chart):
        yield from keep_together(panel(charts.LETTER_CHART_OUT_OF_DATE, alert=True))


def _shown(rows: Iterable[LetterRow]) -> list[Occurrence]:
    """Return the cuts that are printed, with the questioned ones first."""
    printed = [row for row in rows if row.approved and not row.left_out]
    return [each for side in (*(e.questioned for e in printed), *(e.known for e in printed)) for each in side.shown]


def _titles(rows: Iterable[LetterRow]) -> str:
    return join_names(bidi_isolate(charts.title(row)) for row in rows)


def letter_charts_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section with the approved rows of the letter charts. All pictures in one chart have the same scale."""
    contents = source.contents
    printed = _shown(contents.letter_rows.values())
    cut = crops(source.holdings, [e.place for e in printed if not _masked(contents, e.place)], source.checkpoint)
    yield from keep_together(paragraph(_CHART_INTRODUCTION, SMALL)) if printed else ()
    for chart in contents.letter_charts.values():
        if any(row.approved for row in charts.rows_of(contents, chart)):
            yield from _chart(contents, chart, cut)
        else:
            document, other = contents.name(chart.document), charts.counterpart_name(contents, chart)
            yield from paragraph(
                f"The program proposed a letter chart of {bidi_isolate(document)} and {bidi_isolate(other)}. The "
                "examiner has approved none of its rows, so it is not printed.",
                SMALL,
            )


def _chart(contents: Contents, chart: LetterChart, cut: dict[WordPlace, WordImage]) -> Iterator[ReportElement]:
    rows = charts.rows_of(contents, chart)
    shown, room = _shown(rows), (min(column_widths(_COLUMN_SHARES)[1:]), _MAX_HEIGHT)
    sizes = (zip(room, crop_inches(contents, each), strict=True) for each in shown)
    fits = [most / inches / figures.POINTS_PER_INCH for size in sizes for most, inches in size]
    enlargement = math.floor(min([_MAX_ENLARGEMENT, *fits]) * 100) / 100
    labels = charts.source_labels(contents, shown)
    yield from _title(contents, chart)
    sources = [f"{bidi_isolate(label)} is {_page_name(contents, *page)}" for page, label in labels.items()]
    yield from keep_together(paragraph(f"In the labels, {join_names(sources)}." if sources else "", SMALL))
    names = (chart.document, chart.other_document)
    header = [contents.name(each) for each in names] if chart.other_document else ["Questioned", "Known"]
    cells = (_row(contents, row, cut, labels, enlargement) for row in rows if row.approved or row.left_out)
    yield from table(_COLUMN_SHARES, cells, ["Letters", *header])
    unscaled = {each.place.document for each in shown if not pixels_per_inch(contents, each)[1]}
    if any(each.place.document not in unscaled for each in shown):
        except_some = f"Writing of known resolution is shown at {enlargement:.2g} times its true size."
        yield figures.scale_bar(enlargement, except_some if unscaled else "")
    notes = []
    if unscaled:
        notes.append(
            f"The letters from {join_names(sorted(bidi_isolate(contents.name(key)) for key in unscaled))} are shown at "
            "a typical size and not to scale, because the resolution is unknown."
        )
    if waiting := charts.awaiting_approval(rows):
        notes.append(f"The examiner has not approved these rows, so they are not printed: {_titles(waiting)}.")
    if chart.lacking and charts.is_fully_typed(chart) and charts.is_current(contents, chart):
        notes.append(
            "According to the examiner's transcripts, these characters occur only in "
            f"{bidi_isolate(contents.name(chart.document))}, so they cannot be compared: {' '.join(chart.lacking)}."
        )
    if chart.quality and not charts.is_fully_typed(chart):
        notes += chart.unread
        if any(each.poor_pages for each in chart.quality):
            notes.append(
                "The program's text recognition did badly on some of this writing, so the letter chart may miss "
                "many occurrences of its letters."
            )
    yield from paragraph(" ".join(notes), SMALL)


def _page_name(contents: Contents, document: str, page: int) -> str:
    if document not in contents.documents:
        return f"page {page + 1} of an exemplar in a collection"
    name, writer = bidi_isolate(contents.name(document)), contents.documents[document].writer
    name += f" (by {bidi_isolate(contents.name(writer))})" if writer else ""
    return name if len(contents.exhibit_of(document).sheets) == 1 else f"page {page + 1} of {name}"


def _masked(contents: Contents, place: WordPlace) -> bool:
    return is_masked(page_masks(contents, place.original, place.page), place.box)


def _labelled_picture(pixels: np.ndarray, scale: float, label: str) -> Picture:
    """Return an outlined picture at `scale` points per pixel, with a label below it. Its pixels are only repeated."""
    repeat = max(1, math.ceil(_MIN_PIXELS_PER_POINT * scale))
    writing, density = figures.image_of(pixels.repeat(repeat, 0).repeat(repeat, 1)), repeat / scale
    font = _LABEL_STYLE.font()
    font.setPixelSize(round(_LABEL_STYLE.size * density))
    width = max(writing.width(), QFontMetrics(font).horizontalAdvance(label) + round(2 * density))
    image = QImage(width, writing.height() + round(_LABEL_HEIGHT * density), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    frame = QRect((width - writing.width()) // 2, 0, writing.width(), writing.height())
    with QPainter(image) as painter:
        painter.drawImage(frame, writing)
        painter.setPen(QPen(QColor(RULE), 2))
        painter.drawRect(frame.adjusted(1, 1, -1, -1))
        painter.setFont(font)
        painter.setPen(QColor(_LABEL_STYLE.colour))
        painter.drawText(image.rect().adjusted(0, writing.height(), 0, 0), Qt.AlignmentFlag.AlignCenter, label)
    return Picture(image, image.width() / density, image.height() / density, outlined=False)


def _row(
    contents: Contents,
    row: LetterRow,
    cut: dict[WordPlace, WordImage],
    labels: dict[tuple[str, int], str],
    enlargement: float,
) -> list[Cell]:
    def side(each: RowSide) -> list[Cell]:
        if row.left_out:
            return [(f"The examiner left out this row and its {counted(each.found, 'picture')}.", SMALL)]
        pictures = []
        for one in (one for one in each.shown if one.place in cut):
            crop, dpi = cut[one.place], pixels_per_inch(contents, one)[0]
            label = f"{labels[one.place.document, one.place.page]} {one.line}:{one.word}"
            scale = enlargement * figures.POINTS_PER_INCH / dpi / crop.share
            pictures.append(_labelled_picture(fade_neighbours(crop.pixels, one), scale, label))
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
    """Yield the section that says, for each approved row of a chart, whether the forms are in the writer's range."""
    contents = source.contents
    approved = {row.chart for row in contents.letter_rows.values() if row.approved}
    judged = [chart for chart in contents.letter_charts.values() if chart.writer and chart.id in approved]
    if judged:
        yield from keep_together(paragraph(f"{_FINDINGS_INTRODUCTION} {charts.LETTER_CHART_CAVEAT}", SMALL))
    for chart in judged:
        yield from _title(contents, chart)
        cells: Iterator[list[Cell]] = (
            [(charts.title(row), CELL_STRONG), charts.finding_text(row), _counts(row), charts.commonness_text(row)]
            for _, own in charts.summary(charts.rows_of(contents, chart))
            for row in own
        )
        yield from table([2, 4, 4, 8], cells, ["Letters", "Finding", "Compared", "How common the form is"])
        yield from paragraph(_reader_text(chart), SMALL)


def _reader_text(chart: LetterChart) -> str:
    """Return how well this writing was read, with the model's general error rates only if they can apply to it."""
    reader = f"The text recognition model was {bidi_isolate(chart.reader)} (SHA-256 {chart.reader_sha256[:16]})."
    writings = zip(chart.quality or (), ("the questioned writing", "the exemplars"), strict=False)
    sentences = [reader, *(charts.quality_text(*each) for each in writings)]
    rates = " ".join(f"{name}: {value}." for name, value in chart.validation.items())
    if any(map(charts.was_read_badly, chart.quality or ())):
        sentences.append(
            "The text recognition model read this writing much worse than the writing on which it was "
            "validated, so its error rates for reading and for comparing letter forms do not apply here."
        )
    elif rates:
        sentences.append(f"These rates were measured on other writing, and not in this case. {rates}")
    else:
        sentences.append("No validation results are recorded for this text recognition model.")
    return " ".join(filter(None, sentences))


def _counts(row: LetterRow) -> str:
    return f"{len(row.questioned.shown)} questioned, {len(row.known.shown)} known"
