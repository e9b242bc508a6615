"""The statement's sections on the examiner's method and observations, the conclusions, and the reviews."""

from collections.abc import Iterator, Sequence
from functools import partial

from examiner_app.case import review
from examiner_app.case.blind import record_key
from examiner_app.case.edits.removal import count_by_kind
from examiner_app.case.findings import opinions
from examiner_app.case.findings.worksheet import SIGNS, WORKSHEET_GROUPS, WORKSHEET_LINES, opinion_form
from examiner_app.case.records import SERIES, Details, Observation, Opinion
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.reviews import Review, Signing
from examiner_app.case.review import signing
from examiner_app.grouping import group_by
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    CELL_STRONG,
    CELL_STYLE,
    SMALL,
    STRONG,
    Cell,
    ReportElement,
    TextBlock,
    bidi_isolate,
    caption,
    format_time,
    join_names,
    keep_together,
    key_value_table,
    panel,
    paragraph,
    subheading,
    table,
)
from examiner_app.report.ratio_guide import propositions
from examiner_app.report.titles import concluded_opinions, group_opinions, opinion_title
from examiner_app.signatures.wording import SIGNATURE_PROPOSITIONS
from examiner_app.text import in_groups

_VIEWS = {
    False: "This view was recorded blind, before the program showed any names or scores",
    True: "This view was recorded with names and scores hidden. The ranking had been shown earlier, so it is not blind",
    None: "This view was recorded with names and scores hidden. The case does not record whether they were shown "
    "earlier",
}
_USUAL_PROPOSITIONS = tuple(Details.model_fields[name].default for name in ("same_writer", "different_writer"))
_USUAL_TERMS = (
    "“The candidate” means each known writer who is named below, taken in turn. “The reference population” means the "
    "other people who could have written the document."
)
_SERIES_PROPOSITIONS = "One person wrote all the documents that are compared.", "More than one person wrote them."
_ALTERATION_PROPOSITIONS = "The document was altered after it was first completed.", "It was not altered."


def observations_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the report section with the laboratory's method and the examiner's worksheets of observations.

    It includes any assessment that the examiner recorded while the writers' names and the scores were hidden.
    """
    contents = source.contents
    yield from paragraph(contents.details.method.strip())
    for subject in (SERIES, *contents.documents):
        observed = (each for each in opinions.reported_opinions(contents, subject) if each.worksheet)
        for those in group_opinions(observed, lambda each: each.model_dump_json(include={"worksheet", "examiner"})):
            yield from subheading(opinion_title(contents, those))
            yield from _worksheet(contents, those[0])
        if view := contents.views.get(subject):
            yield from caption(f"{bidi_isolate(contents.name(subject))}. {_VIEWS[view.after_ranking]}")
            closest = f"{bidi_isolate(contents.name(view.writer))}, shown as {view.alias}" if view.writer else "None"
            yield from key_value_table([("Most similar writer", closest), ("Remarks", view.text)])
            yield from paragraph(_recorded(view.examiner, view.time), SMALL)


def conclusions_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section with the propositions, and with each opinion's grade, reasons and limitations."""
    contents, concluded = source.contents, concluded_opinions(source.contents)
    unconcluded = [
        e for e in opinions.reported_opinions(contents) if e not in concluded and any(opinions.wording_of(e))
    ]
    for stated, own in group_by([*concluded, *unconcluded], partial(_propositions, contents)).items():
        yield from keep_together(propositions(*stated))
        if stated == _USUAL_PROPOSITIONS:
            yield from keep_together(paragraph(_USUAL_TERMS, CELL_STYLE))
        for those in group_opinions(own, partial(_what_it_concludes, contents)):
            yield from subheading(opinion_title(contents, those))
            yield from _conclusion(contents, max(those, key=lambda each: each.time))
    scales = [(opinion_form(contents, each).grades, each.conclusion) for each in concluded]
    for scale in dict.fromkeys(scale for scale, conclusion in scales if conclusion in scale):
        yield from caption("The scale of opinions")
        yield from paragraph(" · ".join(f"{place}. {grade}" for place, grade in enumerate(scale, 1)), SMALL)


def _propositions(contents: Contents, opinion: Opinion) -> tuple[str, str]:
    if opinion.alteration:
        return _ALTERATION_PROPOSITIONS
    if opinion.subject == SERIES:
        return _SERIES_PROPOSITIONS
    if contents.documents[opinion.subject].is_signature:
        return SIGNATURE_PROPOSITIONS
    return contents.details.same_writer, contents.details.different_writer


def _what_it_concludes(contents: Contents, opinion: Opinion) -> object:
    stated = opinion.conclusion, opinion.reasons, *opinions.limitations_of(opinion)
    return stated, opinion.examiner, opinions.evidence_changed(contents, opinion)


def _all_that_it_says(contents: Contents, opinion: Opinion) -> object:
    return _what_it_concludes(contents, opinion), opinion.model_dump_json(include={"worksheet"})


def _conclusion(contents: Contents, opinion: Opinion) -> Iterator[ReportElement]:
    if opinions.evidence_changed(contents, opinion):
        yield from keep_together(panel(opinions.EVIDENCE_CHANGED, alert=True))
    yield from keep_together(paragraph(opinion.conclusion or "No conclusion has been recorded.", STRONG))
    yield from paragraph(opinion.reasons)
    if limitations := opinions.limitations_of(opinion):
        yield from paragraph(f"Limitations: {' '.join(limitations)}")
    yield TextBlock(_recorded(opinion.examiner, opinion.time), SMALL, keep_with_previous=True)


def _worksheet(contents: Contents, opinion: Opinion) -> Iterator[ReportElement]:
    """Yield a table in which each line that has a note is a row. The other lines share a row for each answer."""
    rows: list[list[Cell]] = []
    for lines in WORKSHEET_GROUPS.values():
        marked = [key for key in lines if key in opinion.worksheet]
        alike = group_by(marked, lambda key: (opinion.worksheet[key], key if opinion.worksheet[key].note else ""))
        rows += [_line(keys, seen) for (seen, _), keys in alike.items()]
    yield from table([2, 0.8, 2.4], rows, ["What was assessed", "Finding", "Note"]) if rows else ()
    offered = opinion_form(contents, opinion).lines
    blank = join_names(WORKSHEET_LINES[key].lower() for key in offered if key not in opinion.worksheet)
    if rows and blank:
        yield TextBlock(f"No finding was recorded on: {blank}.", SMALL, keep_with_previous=True)


def _line(keys: Sequence[str], seen: Observation) -> list[Cell]:
    is_sign = any(key in SIGNS and key != "complex" for key in keys)
    notable = seen.mark in (("yes",) if is_sign else ("no", "different"))
    return [
        "; ".join(WORKSHEET_LINES[key] for key in keys),
        (seen.mark.capitalize() or "–", CELL_STRONG if notable else CELL_STYLE),
        seen.note,
    ]


def _recorded(examiner: str, time: str) -> str:
    return f"Recorded {format_time(time)}{f' by {bidi_isolate(examiner)}' if examiner else ''}."


def reviews_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the report section on the peer reviews of the case by other examiners, with the latest first.

    Every review is included, because printing only those that agreed with the examiner would be misleading.
    """
    contents = source.contents
    if contents.reviews:
        yield from paragraph(
            "During each review, the program hid the writers' names, its own scores and ranking, and the first "
            "examiner's opinions and working notes from the reviewer. The program cannot know what the reviewer "
            "learned in other ways."
        )
    for each in reversed(list(contents.reviews.values())):
        yield from subheading(f"Review by {bidi_isolate(each.reviewer)}, begun {each.started[:10]}")
        if each.abandoned:
            yield from paragraph(f"This review was abandoned on {each.ended[:10]}, before the opinions were compared.")
        else:
            yield from _comparison(contents, each)
        reasoned = (
            e
            for e in review.second_opinions(contents, each)
            if e.reasons or e.limitations or e.worksheet or each.abandoned
        )
        for those in group_opinions(reasoned, partial(_all_that_it_says, contents)):
            labels = join_names(filter(None, (each.labels.get(one.id) for one in those)))
            yield from caption(
                f"The reviewer's opinion on {opinion_title(contents, those)}{f' (shown as {labels})' if labels else ''}"
            )
            yield from _conclusion(contents, those[-1])
            yield from _worksheet(contents, those[-1])
        own = source.holdings.case.contents.records() if each.working else ()
        if theirs := count_by_kind(record for record in own if record_key(record) in each.working):
            yield from paragraph(
                f"The case file also holds this work by the reviewer, which is not in this report: {theirs}.", SMALL
            )


def _comparison(contents: Contents, one: Review) -> Iterator[ReportElement]:
    latest = one is review.latest_review(contents)
    caveats = review.caveats(contents, one) if latest else ["The case was reviewed again afterwards."]
    differs = any(each.differs for each in review.comparisons(contents, one))
    yield from panel((review.outcome(contents, one), STRONG), *caveats, alert=differs or bool(caveats))
    rows: Iterator[list[Cell]] = (
        [
            opinion_title(contents, row.opinions),
            *(each or "None given" for each in row.conclusions),
            [(row.verdict, CELL_STRONG), *((text, SMALL) for text in row.marks)],
        ]
        for row in review.summary(contents, one)
    )
    header = [
        "Question",
        f"{bidi_isolate(one.examiner)}, at the time of the review",
        bidi_isolate(one.reviewer),
        "Comparison",
    ]
    yield from table([1.1, 1, 1, 1], rows, header)
    signed: list[tuple[str, Cell]] = [
        (each.examiner, [_signing_text(one, each), each.remarks]) for each in one.signings
    ]
    if latest:
        signed += [
            (name, "This person has not signed the current version of the case.")
            for name in signing.unsigned_examiners(contents, one)
        ]
    yield from key_value_table(signed)


def _signing_text(one: Review, made: Signing) -> str:
    if certificate := signing.certificate_of(one, made):
        start = in_groups(certificate.fingerprint[:16])
        return f"Signed digitally {format_time(made.time)}, with the key whose fingerprint starts {start}."
    if signing.is_forged(one, made):
        return f"The digital signature of {format_time(made.time)} is not valid."
    return f"Approved {format_time(made.time)}, without a digital signature."
