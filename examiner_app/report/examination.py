"""The examiner's own part of the report: the reasons for the opinion, the worksheets, and the review."""

from collections.abc import Iterator, Sequence

from examiner_app.case import opinions, review
from examiner_app.case.blind import record_key
from examiner_app.case.contents import Contents
from examiner_app.case.records import SERIES, Opinion
from examiner_app.case.removal import tally
from examiner_app.case.review_records import Review
from examiner_app.case.worksheet import FEATURES, SUITABILITY, grades
from examiner_app.report.front import about, concluded
from examiner_app.report.source import Source
from examiner_app.report.typeset import (
    CELL,
    CELL_STRONG,
    SMALL,
    STRONG,
    Cell,
    Strip,
    caption,
    facts,
    isolated,
    panel,
    paragraph,
    subheading,
    table,
    together,
    when,
)

_VIEWS = {
    False: "View recorded blind, before names and scores were shown",
    True: "View recorded with names and scores hidden, but after the ranking had been on show: it is not blind",
    None: "View recorded with names and scores hidden. Whether they had been on show before was not recorded",
}


def reasons(source: Source) -> Iterator[Strip]:
    contents = source.contents
    for subject in (SERIES, *contents.documents):
        # Writers of whom the very same is said are dealt with together.
        alike: dict[object, list[Opinion]] = {}
        for each in opinions.standing(contents, subject):
            said = each.model_dump_json(include={"conclusion", "reasons", "limitations", "worksheet", "examiner"})
            alike.setdefault((said, bool(each.writer), opinions.has_moved_on(contents, each)), []).append(each)
        for those in alike.values():
            yield from subheading(_title(contents, those))
            yield from _opinion(contents, max(those, key=lambda each: each.time))
        if view := contents.views.get(subject):
            yield from caption(f"{isolated(contents.name(subject))}. {_VIEWS[view.after_ranking]}")
            closest = f"{isolated(contents.name(view.writer))}, shown as {view.alias}" if view.writer else "None"
            yield from facts([("Closest writer", closest), ("Remarks", view.text)])
            yield from paragraph(_recorded(view.examiner, view.time), SMALL)
    scale = grades(contents.details)
    if any(each.conclusion in scale for each in concluded(contents)):
        yield from caption("The scale of opinions")
        yield from table([1], ([each] for each in scale), ruled=False)


def _title(contents: Contents, alike: Sequence[Opinion]) -> str:
    subject, writers = isolated(opinions.subject_name(contents, alike[0].subject)), about(contents, alike)
    return f"{subject}, compared with {writers}" if writers else subject


def _opinion(contents: Contents, opinion: Opinion) -> Iterator[Strip]:
    if opinions.has_moved_on(contents, opinion):
        yield from together(panel(opinions.MOVED_ON, alert=True))
    yield from together(paragraph(opinion.conclusion or "No conclusion has been recorded.", STRONG))
    yield from paragraph(opinion.reasons)
    if opinion.limitations:
        yield from paragraph(f"Limitations: {opinion.limitations}")
    for title, lines in (("Suitability", SUITABILITY), ("Feature", FEATURES)):
        if lines.keys() & opinion.worksheet:
            yield from table([1, 0.9, 3], (_line(opinion, *each) for each in lines.items()), [title, "Finding", "Note"])
    yield from paragraph(_recorded(opinion.examiner, opinion.time), SMALL)


def _line(opinion: Opinion, key: str, title: str) -> list[Cell]:
    seen = opinion.worksheet.get(key)
    if seen is None or not seen.mark:
        return [title, ("Not recorded", SMALL), seen.note if seen else ""]
    return [title, (seen.mark.capitalize(), CELL_STRONG if seen.mark in ("no", "different") else CELL), seen.note]


def _recorded(examiner: str, time: str) -> str:
    return f"Recorded {when(time)}{f' by {isolated(examiner)}' if examiner else ''}."


def reviews(source: Source) -> Iterator[Strip]:
    """Every one, the latest first: to print only a review that agreed would mislead."""
    contents = source.contents
    if contents.reviews:
        yield from paragraph(
            "Until the reviewer had recorded an opinion, the program hid the writers' names, its own scores and "
            "ranking, and the first examiner's opinion and working. It cannot know what the reviewer learnt elsewhere."
        )
    for each in reversed(list(contents.reviews.values())):
        yield from subheading(f"Review by {isolated(each.reviewer)}, begun {each.started[:10]}")
        if each.abandoned:
            yield from paragraph(f"It was abandoned on {each.ended[:10]}, before the opinions were compared.")
        else:
            yield from _comparison(contents, each)
        alike: dict[object, list[Opinion]] = {}
        for second in review.second_opinions(contents, each):
            if second.reasons or second.limitations or second.worksheet or each.abandoned:
                said = second.model_dump_json(include={"subject", "conclusion", "reasons", "limitations", "worksheet"})
                alike.setdefault((said, bool(second.writer)), []).append(second)
        for those in alike.values():
            yield from caption(f"The reviewer on {_title(contents, those)}")
            yield from _opinion(contents, those[-1])
        own = source.holdings.case.contents.records() if each.working else ()
        if theirs := tally(record for record in own if record_key(record) in each.working):
            yield from paragraph(f"The reviewer's own working is in the case, and not in this report: {theirs}.", SMALL)


def _comparison(contents: Contents, one: Review) -> Iterator[Strip]:
    latest = one is review.latest_review(contents)
    caveats = review.caveats(contents, one) if latest else ["A later review follows this one in time."]
    differs = any(each.differs for each in review.comparisons(contents, one))
    yield from panel((review.outcome(contents, one), STRONG), *caveats, alert=differs or bool(caveats))
    rows = (
        [
            _title(contents, row.opinions),
            *(each or "None given" for each in row.conclusions),
            [(row.verdict, CELL_STRONG), *((text, SMALL) for text in row.marks)],
        ]
        for row in review.summary(contents, one)
    )
    header = ["Question", f"{isolated(one.examiner)}, at the time", isolated(one.reviewer), "Comparison"]
    yield from table([1.1, 1, 1, 1], rows, header)
    signed: list[tuple[str, Cell]] = [
        (each.examiner, [f"Signed {when(each.time)}.", each.remarks]) for each in one.signings
    ]
    if latest:
        signed += [(name, "Has not signed the case as it now stands.") for name in review.unsigned(contents, one)]
    yield from facts(signed)
