"""The checklist of everything that is missing, out of date or unchecked before a report is issued."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from examiner_app.case import blind, review
from examiner_app.case.edits.figure_edits import printed_names
from examiner_app.case.findings import group_searches, letter_charts, opinions, series
from examiner_app.case.records import SERIES
from examiner_app.case.records.contents import Contents, is_collection_id
from examiner_app.case.review.signing import missing_signatures_text
from examiner_app.text import counted

MAX_NAMES = 3
"""The most names that one sentence of the checklist gives."""


@dataclass(frozen=True)
class ChecklistItem:
    """One topic of the checklist, with a sentence for each thing that needs the examiner's attention."""

    topic: str
    problems: tuple[str, ...]


def checklist(contents: Contents, *, results_due: bool) -> list[ChecklistItem]:
    """Return the checklist, with every topic that applies to the case. Nothing on it prevents issuing.

    `contents` includes the collections' writers. `results_due` says whether any result is missing or out of date.
    """
    printed = blind.without_records(contents, {key for each in contents.reviews.values() for key in each.working})
    topics: dict[str, Iterable[str] | None] = {
        "Case details": _details(contents),
        "Standing text": _standing_text(contents),
        "Items": _items(contents),
        "Results": ["Some results are missing or out of date. Press Examine."] * results_due,
        "Warnings": _warnings(contents) if contents.results else None,
        "Letter charts": letter_charts.unchecked(printed) if printed.letter_charts else None,
        "Figures": _figures(printed) if printed_names(printed) else None,
        "Groups": _groups(contents) if contents.series or contents.decisions else None,
        "Opinions": _opinions(contents),
        "Review": _review(contents),
    }
    return [ChecklistItem(topic, tuple(found)) for topic, found in topics.items() if found is not None]


def _naming(sentence: str, names: Iterable[str]) -> Iterator[str]:
    """Yield the sentence with the first few names in place of "{}", or nothing if there are no names."""
    if names := list(dict.fromkeys(names)):
        more = f"; and {len(names) - MAX_NAMES} more" * (len(names) > MAX_NAMES)
        yield sentence.format("; ".join(names[:MAX_NAMES]) + more)


def _details(contents: Contents) -> Iterator[str]:
    details = contents.details
    wanted = {"the client": details.client, "the request": details.request}
    lacking = (name for name, text in wanted.items() if not text.strip())
    return _naming("Not recorded: {}. See Case Details.", lacking)


def _standing_text(contents: Contents) -> Iterator[str]:
    details = contents.details
    wanted = {"the method": details.method, "the declaration": details.declaration}
    wanted["your qualifications"] = details.qualifications
    lacking = (name for name, text in wanted.items() if not text.strip())
    return _naming("Not recorded: {}. See Letterhead and Standing Text.", lacking)


def _items(contents: Contents) -> Iterator[str]:
    exhibits = {key: contents.exhibit_of(key) for key in contents.documents if not is_collection_id(key)}
    for what, fields in (
        ("Whether it is an original or a copy", ("form",)),
        ("When or from whom it was received", ("received", "received_from")),
        ("Its custody", ("custody",)),
    ):
        lacking = (key for key, each in exhibits.items() if not all(getattr(each, name).strip() for name in fields))
        if count := len({exhibits[key].id for key in lacking}):
            yield f"{what} is not recorded for {counted(count, 'item')}."
    if count := len({each.id for each in exhibits.values() if not each.number.strip()}):
        yield f"No exhibit number is recorded for {counted(count, 'item')}. Double-click an item to enter its details."
    failed = (each.label for each in contents.omissions.values() if not each.harmless)
    yield from _naming("Submitted, but not added to the case: {}.", failed)


def _warnings(contents: Contents) -> Iterator[str]:
    about = (
        contents.name(each.writer or (*each.documents, result.subject)[0], result)
        for result in contents.results
        for each in result.warnings
        if each.writer or each.documents or result.subject in contents.documents
    )
    return _naming("The report will print the program's warnings about {}. Read them beside the results.", about)


def _figures(contents: Contents) -> Iterator[str]:
    figures = {name: contents.figures[key] for key, name in printed_names(contents).items()}
    yield from _naming("There is no caption for {}.", (name for name, each in figures.items() if not each.caption))
    unexplained = (
        name
        for name, figure in figures.items()
        if any(not figure.notes.get(arrow.number) for each in figure.excerpts for arrow in each.arrows)
    )
    yield from _naming("An arrow has no note in {}.", unexplained)


def _groups(contents: Contents) -> Iterator[str]:
    found = series.groups(contents)
    proposed = (each.title for each in found if each.status == "proposed" and each.title)
    yield from _naming("You have not confirmed or changed these proposals: {}.", proposed)
    undecided = (contents.name(key) for each in found if each.near for key in each.documents)
    yield from _naming("These documents may be by the writer of a group that you confirmed: {}.", undecided)
    stale = (each.title for each in found if group_searches.is_out_of_date(contents, each))
    yield from _naming("The search for the writer is out of date: {}.", stale)
    judged = [set(each.documents) for each in opinions.reported_opinions(contents, SERIES) if each.documents]
    outgrown = (
        each.title
        for each in found
        if set(each.documents) not in judged and any(some < set(each.documents) for some in judged)
    )
    yield from _naming("Your opinion does not cover all the documents of {}.", outgrown)


def _opinions(contents: Contents) -> Iterator[str]:
    recorded = opinions.reported_opinions(contents)
    given = [each for each in recorded if each.conclusion.strip()]
    if not given:
        yield "No conclusion has been recorded."
    for sentence, those in (
        ("Recorded before the evidence changed: {}.", (e for e in given if opinions.evidence_changed(contents, e))),
        (
            "The program cannot tell whether the evidence has changed since the opinion on {} was saved.",
            (e for e in given if not e.evidence),
        ),
        ("No reasons are given for {}.", (e for e in given if not e.reasons.strip())),
        ("There are notes but no conclusion for {}.", (e for e in recorded if not e.conclusion.strip())),
    ):
        yield from _naming(sentence, (opinions.question_title(contents, each) for each in those))
    if given:
        yield from _naming("There is no opinion on {}.", map(contents.name, opinions.without_opinion(contents)))


def _review(contents: Contents) -> list[str]:
    reviewed = review.latest_review(contents)
    if reviewed is None:
        return ["No second examiner has reviewed the case."]
    return [*review.caveats(contents, reviewed), *filter(None, [missing_signatures_text(contents, reviewed)])]
