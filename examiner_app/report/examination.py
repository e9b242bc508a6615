"""The examiner's part of the report: the reasons for each opinion, the worksheets and the reviews."""

from collections.abc import Iterator
from functools import partial

from examiner_app.case import review
from examiner_app.case.blind import record_key
from examiner_app.case.edits.removal import count_by_kind
from examiner_app.case.findings import opinions
from examiner_app.case.findings.worksheet import SIGNS, WORKSHEET_GROUPS, WORKSHEET_LINES, opinion_form
from examiner_app.case.records import SERIES, Observation, Opinion
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.reviews import Review, Signing
from examiner_app.case.review import signing
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    CELL_STRONG,
    CELL_STYLE,
    SMALL,
    STRONG,
    Cell,
    ReportElement,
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
from examiner_app.report.front import concluded_opinions, group_opinions, opinion_title
from examiner_app.text import in_groups

_VIEWS = {
    False: "This view was recorded blind, before the program showed any names or scores",
    True: "This view was recorded with names and scores hidden. The ranking had been shown earlier, so it is not blind",
    None: "This view was recorded with names and scores hidden. The case does not record whether they were shown "
    "earlier",
}


def reasons_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section with each opinion's reasons and worksheet, and any view that was recorded in blind mode."""
    contents = source.contents
    for subject in (SERIES, *contents.documents):
        for those in group_opinions(
            opinions.reported_opinions(contents, subject), partial(_all_that_it_says, contents)
        ):
            yield from subheading(opinion_title(contents, those))
            yield from _opinion(contents, max(those, key=lambda each: each.time))
        if view := contents.views.get(subject):
            yield from caption(f"{bidi_isolate(contents.name(subject))}. {_VIEWS[view.after_ranking]}")
            closest = f"{bidi_isolate(contents.name(view.writer))}, shown as {view.alias}" if view.writer else "None"
            yield from key_value_table([("Most similar writer", closest), ("Remarks", view.text)])
            yield from paragraph(_recorded(view.examiner, view.time), SMALL)
    scales = [(opinion_form(contents, each).grades, each.conclusion) for each in concluded_opinions(contents)]
    for scale in dict.fromkeys(scale for scale, conclusion in scales if conclusion in scale):
        yield from caption("The scale of opinions")
        yield from paragraph(" · ".join(f"{place}. {grade}" for place, grade in enumerate(scale, 1)), SMALL)


def _all_that_it_says(contents: Contents, opinion: Opinion) -> object:
    said = opinion.model_dump_json(include={"conclusion", "reasons", "limitations", "worksheet", "examiner"})
    return said, opinions.evidence_changed(contents, opinion)


def _opinion(contents: Contents, opinion: Opinion) -> Iterator[ReportElement]:
    if opinions.evidence_changed(contents, opinion):
        yield from keep_together(panel(opinions.EVIDENCE_CHANGED, alert=True))
    yield from keep_together(paragraph(opinion.conclusion or "No conclusion has been recorded.", STRONG))
    yield from paragraph(opinion.reasons)
    if opinion.limitations:
        yield from paragraph(f"Limitations: {opinion.limitations}")
    for title, lines in WORKSHEET_GROUPS.items():
        if rows := [_line(key, opinion.worksheet[key]) for key in lines if key in opinion.worksheet]:
            yield from table([1, 0.9, 3], rows, [title, "Finding", "Note"])
    offered = opinion_form(contents, opinion).lines
    blank = join_names(WORKSHEET_LINES[key].lower() for key in offered if key not in opinion.worksheet)
    left = f"These lines of the worksheet were left blank: {blank}. " if opinion.worksheet and blank else ""
    yield from paragraph(left + _recorded(opinion.examiner, opinion.time), SMALL)


def _line(key: str, seen: Observation) -> list[Cell]:
    notable = ("yes",) if key in SIGNS and key != "complex" else ("no", "different")
    return [
        WORKSHEET_LINES[key],
        (seen.mark.capitalize() or "–", CELL_STRONG if seen.mark in notable else CELL_STYLE),
        seen.note,
    ]


def _recorded(examiner: str, time: str) -> str:
    return f"Recorded {format_time(time)}{f' by {bidi_isolate(examiner)}' if examiner else ''}."


def reviews_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield every review, the latest first. To print only a review that agreed would be misleading."""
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
            yield from _opinion(contents, those[-1])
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
