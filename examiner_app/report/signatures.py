"""The report's section on the questioned signatures."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF

from examiner_app.case.figures.signature_cleaning import CLEANED_TITLE, UNTOUCHED_TITLE, cleaning_view
from examiner_app.case.figures.signature_sheet import (
    current_result,
    signature_at,
)
from examiner_app.case.findings.scale import verbal_scale
from examiner_app.case.findings.signature_items import is_confirmed, meant_for, result_headline, signer_name
from examiner_app.case.records import Document
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.results import StoredWarning
from examiner_app.case.records.signature_results import SignatureResult
from examiner_app.evidence.results import WarningKind
from examiner_app.evidence.wording import ratio_text
from examiner_app.grouping import group_by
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
    Cell,
    Drawing,
    ReportElement,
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
from examiner_app.report.signature_sheets import FLAG_STYLE, signer_sheet
from examiner_app.signatures import rendering
from examiner_app.signatures.card_wording import expected_errors_text
from examiner_app.signatures.ranges import measurement_ranges, range_note
from examiner_app.signatures.results import SignatureMeasurements, SignerCandidate
from examiner_app.signatures.signature import ASSUMED_DPI
from examiner_app.signatures.wording import (
    RATIO_PROPOSITIONS,
    SIGNATURE_PROPOSITIONS,
    is_low_ratio,
    signature_wording,
)
from examiner_app.text import counted

_PICTURE = 280.0, 110.0
_CLEANING_HEIGHT = 170.0
MAX_ENLARGEMENT = 2.5
"""A small signature is shown at most this many times its true size."""
_OVERLAYS = 3
_RANGE_COLUMNS = (85, 60, 100, 160, 55)
_UNCONFIRMED = "The program found this signature. The examiner has not confirmed its outline."


def signatures_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section that lists the questioned signatures, shows each one, and then shows the known signatures."""
    contents = source.contents
    if not (questioned := contents.signatures[None]):
        return
    yield from caption("The propositions of the examiner's opinions")
    yield from propositions(*SIGNATURE_PROPOSITIONS)
    yield from caption("The propositions of the program's likelihood ratios")
    yield from propositions(*RATIO_PROPOSITIONS)
    yield from paragraph(
        "Each signature and set of initials is examined by itself. Its likelihood ratio allows for the number of known "
        "signatures and for how much they vary. If a signature matches another one so exactly that it may be a copy "
        "or a tracing, no ratio is given."
    )
    results = [result for each in questioned if (result := contents.signature_results.get(each.id))]
    if len(questioned) > 1:
        yield from _overview(source, questioned)
    if low := [result for result in results if any(is_low_ratio(each.log10_lr) for each in _named(source, result))]:
        yield from panel(("How to read a low ratio", CELL_STRONG), low[-1].caveat)
    for document in questioned:
        yield from subheading(contents.name(document.id))
        yield from _signature(source, document)
    current = [each for each in results if current_result(contents, each.subject)]
    pairs = [(signer.writer, result) for result in current for signer in _detailed(source, result)]
    for writer, own in group_by(pairs, lambda pair: pair[0]).items():
        yield from signer_sheet(source, writer, [result for _, result in own])
    yield from _warnings(source, results, about_references=True)
    if rated := [result for result in results if any(each.log10_lr is not None for each in _named(source, result))]:
        yield from paragraph(f"Reference population: {rated[-1].reference}", SMALL)
        if card := contents.models.get(rated[-1].provenance.model):
            yield from paragraph(expected_errors_text(card.validation), SMALL)


def _named(source: ReportData, result: SignatureResult) -> list[SignerCandidate]:
    return [each for each in result.candidates if each.writer not in source.unnamed]


def _first(result: SignatureResult) -> SignerCandidate | None:
    """Return the person whose signature it is meant or seems to be, or None if it can be compared with nobody."""
    return next((each for each in result.candidates[:1] if each.is_comparable), None)


def _detailed(source: ReportData, result: SignatureResult) -> list[SignerCandidate]:
    """Return the signers who are shown in detail: the first, and everyone on whom the examiner gave an opinion."""
    judged = {each.writer for each in source.contents.opinions.values() if each.subject == result.subject}
    return [each for each in _named(source, result) if each is _first(result) or each.writer in judged]


def _finding(contents: Contents, result: SignatureResult | None) -> tuple[str, str]:
    """Return the title and the text of the program's finding."""
    if result is None:
        return "Not compared", "This signature has not been compared."
    if result.questioned is None or not result.candidates:
        cause = "The case has no known signatures." if result.questioned else "No signature was found in this document."
        return "Not compared", cause
    title, text = result_headline(contents, result, result.candidates[0])
    if first := _first(result):
        title = f"{bidi_isolate(contents.name(first.writer, result))}: {title[0].lower()}{title[1:]}"
    return title, text


def _overview(source: ReportData, questioned: Sequence[Document]) -> Iterator[ReportElement]:
    contents, rows = source.contents, []
    for each in questioned:
        result = contents.signature_results.get(each.id)
        first, finding = _first(result) if result else None, _finding(contents, result)[0]
        ratio = ratio_text(first.log10_lr, first.at_limit) if first and first.log10_lr is not None else "none"
        if result and not current_result(contents, each.id):
            finding, ratio = "The result is out of date", ""
        outline = "Confirmed" if is_confirmed(contents, each.id) else "Not confirmed"
        rows.append(
            [contents.name(each.id), outline, signer_name(contents, meant_for(contents, each.id)), finding, ratio]
        )
    header = ["Item", "Outline", "Meant to be", "The program's finding", "Likelihood ratio"]
    yield from table([125, 58, 80, 125, 65], rows, header)


def _signature(source: ReportData, document: Document) -> Iterator[ReportElement]:
    contents, result = source.contents, source.contents.signature_results.get(document.id)
    current = current_result(contents, document.id)
    for place in (current.undivided or [current.questioned]) if current else [None]:
        yield from _as_found(source, document, place)
    title, text = _finding(contents, result)
    if result is None:
        yield from paragraph(text)
        return
    yield from stale_result_panel(source.snapshot, result)
    yield from panel((title, STRONG), text, provenance_line(result))
    yield from _warnings(source, [result], about_references=False)
    if len(result.candidates) > 1 and _first(result) and not result.meant_for:
        yield from _candidates(contents, result, _named(source, result))
    if current:
        yield from _copies(source, result)
        for signer in _detailed(source, result):
            yield from _laid_out(source, result, signer)


def _as_found(source: ReportData, document: Document, place: SignatureMeasurements | None) -> Iterator[ReportElement]:
    """Yield the untouched signature, and beside it the cleaned one with the removed ink marked."""
    contents = source.contents
    if (view := cleaning_view(source.holdings, contents, document.id, place, source.checkpoint)) is None:
        return
    dpi = contents.page_size(document.id, view.excerpt.page).resolution or (ASSUMED_DPI,)
    width = min(column_widths([1, 1])[0], MAX_ENLARGEMENT * view.excerpt.box[2] / dpi[0] * figures.POINTS_PER_INCH)
    pictures = [_fitted(each, (width, _CLEANING_HEIGHT)) for each in (view.untouched, view.cleaned)]
    yield from keep_together(table([1, 1], [pictures], [UNTOUCHED_TITLE, CLEANED_TITLE], ruled=False))
    confirmed = "The examiner confirmed its outline." if is_confirmed(contents, document.id) else _UNCONFIRMED
    where = (
        (
            f" Its position on the page is {place.box}: the distances from the left and top edges, then the width and "
            "height, in pixels."
        )
        if place
        else ""
    )
    text = f"The signature is on page {view.excerpt.page + 1}.{where} {confirmed} {view.caption}"
    yield from paragraph(f"{text} The pictures are not at true size.", SMALL)


def _warnings(
    source: ReportData, results: Sequence[SignatureResult], *, about_references: bool
) -> Iterator[ReportElement]:
    """Yield a panel of the warnings about the questioned signature, or of those about the known signatures."""

    def is_shown(warning: StoredWarning) -> bool:
        is_own = warning.kind in (WarningKind.COPIED, WarningKind.WORN_COPY) or not (
            warning.writer or warning.documents
        )
        return warning.writer not in source.unnamed and is_own != about_references

    found = (source.contents.explain(each, result) for result in results for each in result.warnings if is_shown(each))
    if texts := list(dict.fromkeys(found)):
        title = counted(len(texts), "warning") + " about the signatures that were compared" * about_references
        yield from panel((title, CELL_STRONG), *((f"• {each}", CELL_STYLE) for each in texts), alert=True)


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


def _fitted(pixels: np.ndarray, room: tuple[float, float] = _PICTURE) -> ReportElement:
    return figures.picture(pixels, min(room[0], room[1] * pixels.shape[1] / pixels.shape[0]))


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
    if result.questioned and signer.references and signer.is_comparable:
        yield from caption(f"Measurements compared with the range of the known signatures of {name}")
        bar = column_widths(_RANGE_COLUMNS)[3]
        rows: list[list[Cell]] = [
            [
                each.title,
                each.value_text,
                each.span_text,
                Drawing(
                    11, partial(draw_range, area=QRectF(0, 1, bar, 9), values=each, known=ACCENT, questioned=ALERT), bar
                ),
                (each.verdict, FLAG_STYLE) if each.is_outside else each.verdict,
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
        yield from paragraph(f"{note} {range_note(result.questioned, signer)}", SMALL)
    questioned = signature_at(source.holdings, contents, result.subject, result.questioned, source.checkpoint)
    if questioned and signer.differences and signer.log10_lr is not None:
        yield from caption("The strokes that differ most")
        yield from keep_together([_fitted(rendering.render_differences(questioned, signer.differences))])
        yield from paragraph(f"{rendering.DIFFERENCES_CAPTION} The picture is not at true size.", SMALL)
