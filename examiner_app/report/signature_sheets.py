"""The report's sheets of known signatures. Each person's are printed once, however many signatures are questioned."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from examiner_app.case.figures.signature_sheet import (
    COPY_FLAG,
    SheetSignature,
    in_date_order,
    questioned_card,
    signature_sheet_items,
)
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.signature_results import SignatureResult
from examiner_app.report import figures
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    ALERT,
    SMALL,
    TEXT_WIDTH,
    Cell,
    ReportElement,
    TextStyle,
    bidi_isolate,
    column_widths,
    subheading,
    table,
)
from examiner_app.signatures import rendering

FLAG_STYLE = TextStyle(7.5, True, ALERT)


def signer_sheet(source: ReportData, writer: str, results: Sequence[SignatureResult]) -> Iterator[ReportElement]:
    """Yield the report elements that show a person's known signatures and the questioned ones together, in date order.

    `results` holds the comparison result of each questioned signature to include.
    """
    contents, (first, *others) = source.contents, results
    cards = signature_sheet_items(source.holdings, contents, first.subject, writer, source.checkpoint)
    cards += [
        e for result in others for e in questioned_card(source.holdings, contents, result.subject, source.checkpoint)
    ]
    copied = {each.other.document for result in others for each in result.copies}
    cards = [replace(each, flag=COPY_FLAG) if each.document in copied else each for each in cards]
    if cards:
        name = bidi_isolate(contents.name(writer, first))
        yield from subheading(f"The known signatures of {name}, and the questioned ones, in date order")
        yield from _sheet(contents, in_date_order(cards))


def _sheet(contents: Contents, cards: Sequence[SheetSignature]) -> Iterator[ReportElement]:
    """Yield the signatures at true size, or all reduced alike if one of them is wider than the page."""
    largest = max(max(each.inches) for each in cards) * figures.POINTS_PER_INCH
    columns = max((count for count in (1, 2, 3, 4) if largest <= column_widths([1] * count)[0]), default=1)
    enlargement = min(1, float(np.floor(20 * TEXT_WIDTH / largest)) / 20)

    def cell(card: SheetSignature) -> Cell:
        name = contents.name(card.document)
        return [
            figures.picture(
                rendering.render_grey(card.signature), card.inches[0] * figures.POINTS_PER_INCH * enlargement
            ),
            (f"Questioned: {name}", FLAG_STYLE) if card.questioned else (name, TextStyle(7.5)),
            (card.about, SMALL),
            *[(card.flag, FLAG_STYLE)] * bool(card.flag),
        ]

    cells = [*map(cell, cards), *[""] * (-len(cards) % columns)]
    yield from table([1] * columns, (cells[start : start + columns] for start in range(0, len(cells), columns)))
    size = "true size" if enlargement == 1 else f"{enlargement:.0%} of true size"
    unscaled = " Where the resolution is unknown, a signature is shown as if it were scanned at 300 dpi." * any(
        not each.signature.dpi for each in cards
    )
    yield figures.scale_bar(
        enlargement,
        f"The signatures are shown in grey at {size}. The program removed what it took for print, lines or "
        f"stamps.{unscaled}",
    )
