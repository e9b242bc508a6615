"""The report's section on the questioned signatures."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF

from examiner_app.case.figures.signature_sheet import (
    SheetSignature,
    current_result,
    signature_at,
    signature_sheet_items,
)
from examiner_app.case.findings.scale import verbal_scale
from examiner_app.case.records import Document
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.signature_results import SignatureResult
from examiner_app.evidence.wording import ratio_text
from examiner_app.report import figures
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    ACCENT,
    ALERT,
    CELL_STRONG,
    CELL_STYLE,
    NUMBER_STYLE,
    SMALL,
    STRONG,
    TEXT_WIDTH,
    Cell,
    Drawing,
    ReportElement,
    TextStyle,
    bidi_isolate,
    caption,
    column_widths,
    keep_together,
    panel,
    paragraph,
    subheading,
    table,
)
from examiner_app.report.findings import provenance_line, stale_result_panel
from examiner_app.report.ratio_guide import propositions
from examiner_app.report.signature_range import draw_range
from examiner_app.signatures import rendering
from examiner_app.signatures.ranges import measurement_ranges, outside_range_note
from examiner_app.signatures.results import SignerCandidate
from examiner_app.signatures.wording import SIGNATURE_PROPOSITIONS, is_low_ratio, signature_headline, signature_wording
from examiner_app.text import counted

_FLAG = TextStyle(7.5, True, ALERT)
_PICTURE = 340.0, 150.0
_OVERLAYS = 3
_RANGE_COLUMNS = (85, 60, 100, 160, 55)


def signatures_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section that compares each questioned signature with the known signatures."""
    if not (questioned := source.contents.signatures[None]):
        return
    yield from propositions(*SIGNATURE_PROPOSITIONS)
    yield from paragraph(
        "The likelihood ratio for a signature allows for the number of known signatures and for how much they vary. "
        "If a signature matches another one so exactly that it may be a copy or a tracing, no ratio is given."
    )
    for document in questioned:
        yield from subheading(source.contents.name(document.id))
        yield from _signature(source, document)


def _signature(source: ReportData, document: Document) -> Iterator[ReportElement]:
    contents = source.contents
    if (result := contents.signature_results.get(document.id)) is None:
        yield from paragraph("This signature has not been compared.")
        return
    yield from stale_result_panel(source.snapshot, result)
    named = [each for each in result.candidates if each.writer not in source.unnamed]
    yield from _summary(contents, result)
    listed = {None, *(each.writer for each in named)}
    if texts := [contents.explain(each, result) for each in result.warnings if each.writer in listed]:
        yield from panel(
            (counted(len(texts), "warning"), CELL_STRONG), *((f"• {e}", CELL_STYLE) for e in texts), alert=True
        )
    if len(result.candidates) > 1:
        yield from _candidates(contents, result, named)
    if current_result(contents, document.id):
        yield from _copies(source, result)
        # Details are shown for the most similar signer, and for every signer on whom the examiner gave an opinion.
        judged = {each.writer for each in contents.opinions.values() if each.subject == document.id}
        for signer in (each for each in named if each is named[0] or each.writer in judged):
            yield from _laid_out(source, result, signer)
    if any(each.log10_lr is not None for each in named):
        yield from paragraph(f"Reference population: {result.reference}", SMALL)


def _summary(contents: Contents, result: SignatureResult) -> list[ReportElement]:
    computed = provenance_line(result)
    if result.questioned is None or not result.candidates:
        cause = "The case has no known signatures." if result.questioned else "No signature was found in this document."
        return panel(("Not compared", STRONG), cause, computed)
    first, place = result.candidates[0], result.questioned
    title, text = signature_headline(first, bool(result.copies), verbal_scale(contents.details))
    return panel(
        (f"{bidi_isolate(contents.name(first.writer, result))}: {title[0].lower()}{title[1:]}", STRONG),
        text,
        *[result.caveat] * any(is_low_ratio(each.log10_lr) for each in result.candidates),
        (f"The signature is on page {place.page + 1}, at {place.box} (left, top, width and height in pixels).", SMALL),
        computed,
    )


def _candidates(
    contents: Contents, result: SignatureResult, named: Sequence[SignerCandidate]
) -> Iterator[ReportElement]:
    rows = (
        [
            contents.name(each.writer, result),
            str(each.compared),
            "–" if each.score is None else f"{each.score:z.2f}",
            "–" if each.log10_lr is None else ratio_text(each.log10_lr, each.at_limit),
            signature_wording(each.log10_lr, verbal_scale(contents.details)),
        ]
        for each in named
    )
    header = ["Known signer", "Signatures", "Score", "Likelihood ratio", "Finding"]
    yield from table(
        [100, 48, 30, 96, 170], rows, header, styles=[CELL_STYLE, NUMBER_STYLE, NUMBER_STYLE, NUMBER_STYLE]
    )
    if more := len(result.candidates) - len(named):
        yield from paragraph(f"This table omits {counted(more, 'signer')} from a collection, with lower scores.", SMALL)


def _fitted(pixels: np.ndarray) -> ReportElement:
    return figures.picture(pixels, min(_PICTURE[0], _PICTURE[1] * pixels.shape[1] / pixels.shape[0]))


def _copies(source: ReportData, result: SignatureResult) -> Iterator[ReportElement]:
    cut = partial(signature_at, source.holdings, source.contents, checkpoint=source.checkpoint)
    for copy in result.copies[:_OVERLAYS]:
        questioned, other = cut(result.subject, result.questioned), cut(copy.other.document, copy.other)
        if questioned and other:
            pixels, fit = rendering.render_overlay(questioned, other)
            yield from caption(
                "The questioned signature superimposed on "
                f"{bidi_isolate(source.contents.name(copy.other.document, result))}"
            )
            yield from keep_together([_fitted(pixels)])
            yield from paragraph(
                f"{rendering.overlay_caption(fit, questioned, other)} The picture is not at true size.", SMALL
            )


def _laid_out(source: ReportData, result: SignatureResult, signer: SignerCandidate) -> Iterator[ReportElement]:
    contents, name = source.contents, bidi_isolate(source.contents.name(signer.writer, result))
    if not (
        cards := signature_sheet_items(source.holdings, contents, result.subject, signer.writer, source.checkpoint)
    ):
        return
    yield from caption(f"The questioned signature among the known signatures of {name}, in date order")
    yield from _sheet(contents, cards)
    if result.questioned and signer.references:
        yield from caption("Measurements compared with the range of the known signatures")
        bar = column_widths(_RANGE_COLUMNS)[3]
        rows: list[list[Cell]] = [
            [
                each.title,
                each.value_text,
                each.span_text,
                Drawing(
                    11, partial(draw_range, area=QRectF(0, 1, bar, 9), values=each, known=ACCENT, questioned=ALERT), bar
                ),
                ("Outside", _FLAG) if each.is_outside else "Within" if len(each.known) > 1 else "",
            ]
            for each in measurement_ranges(result.questioned, signer)
        ]
        yield from table(
            _RANGE_COLUMNS,
            rows,
            ["Measure", "Questioned", "Known", "", ""],
            styles=[CELL_STYLE, NUMBER_STYLE, NUMBER_STYLE],
        )
        note = "Each tick marks a known signature, and the diamond marks the questioned signature."
        yield from paragraph(f"{note} {outside_range_note(signer.compared)}", SMALL)
    questioned = next((each.signature for each in cards if each.questioned), None)
    if questioned and signer.differences and signer.log10_lr is not None:
        yield from caption("The strokes that differ most")
        yield from keep_together([_fitted(rendering.render_differences(questioned, signer.differences))])
        yield from paragraph(f"{rendering.DIFFERENCES_CAPTION} The picture is not at true size.", SMALL)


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
            (f"Questioned: {name}", _FLAG) if card.questioned else (name, TextStyle(7.5)),
            (card.about, SMALL),
            *[(card.flag, _FLAG)] * bool(card.flag),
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
