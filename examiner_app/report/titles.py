"""Orders the examiner's opinions, and names the documents, groups and writers that they concern."""

from collections.abc import Callable, Iterable, Sequence

from examiner_app.case.findings import opinions
from examiner_app.case.findings.series import PART_OF, group_title
from examiner_app.case.findings.worksheet import opinion_form
from examiner_app.case.records import SERIES, Opinion
from examiner_app.case.records.contents import Contents
from examiner_app.grouping import group_by
from examiner_app.report.elements import bidi_isolate, join_names
from examiner_app.text import counted

MAX_LISTED = 12
"""The largest number of documents or writers that one list in the statement names. The annex names them all."""


def short_list(contents: Contents, keys: Sequence[str], noun: str) -> str:
    """List writers or documents by name, or count them if there are more than `MAX_LISTED`."""
    if len(keys) > MAX_LISTED:
        return f"{counted(len(keys), noun)}, listed in the annex"
    return join_names(bidi_isolate(contents.name(key)) for key in keys)


def concluded_opinions(contents: Contents) -> list[Opinion]:
    """Return the current opinions that have a conclusion.

    They are ordered by document, and then from the strongest support for a writer to the strongest support against one.
    """
    order = {key: place for place, key in enumerate((SERIES, *contents.documents, *contents.candidate_writers))}
    given = [each for each in opinions.reported_opinions(contents) if each.conclusion.strip()]

    def place(opinion: Opinion) -> tuple[int, ...]:
        scale = opinion_form(contents, opinion).grades
        grade = scale.index(opinion.conclusion) if opinion.conclusion in scale else -1
        return order.get(opinion.subject, 0), opinion.alteration, grade, order.get(opinion.writer or "", -1)

    return sorted(given, key=place)


def writer_list(contents: Contents, alike: Sequence[Opinion]) -> str:
    """Return the names of the writers that these opinions concern, as one phrase.

    Opinions that name no writer are skipped, so the result may be empty.
    """
    return join_names(bidi_isolate(opinions.writer_name(contents, each)) for each in alike if each.writer)


def whole_group(contents: Contents, opinion: Opinion) -> str:
    """Return the title of the examiner's group whose documents are exactly those of an opinion, if there is one."""
    title = group_title(contents, opinion.documents)
    return "" if title.startswith(PART_OF) else title


def document_list(contents: Contents, opinion: Opinion) -> str:
    """Return the names of the questioned documents that an opinion concerns, as one phrase.

    If they are exactly the documents of one of the examiner's groups, the group's title is returned instead.
    """
    if title := whole_group(contents, opinion):
        return bidi_isolate(title)
    return join_names(map(bidi_isolate, opinions.subject_names(contents, opinion)))


def opinion_title(contents: Contents, alike: Sequence[Opinion]) -> str:
    """Return a title for opinions on one subject, such as "Q1, compared with A and B"."""
    subject, writers = document_list(contents, alike[0]), writer_list(contents, alike)
    if alike[0].alteration:
        return f"{subject}: whether it was altered"
    if alike[0].documents:
        return f"{subject}: whether one person wrote these {counted(len(alike[0].documents), 'document')}"
    return f"{subject}, compared with {writers}" if writers else subject


def group_opinions(
    given: Iterable[Opinion], key: Callable[[Opinion], object] = lambda each: None
) -> list[list[Opinion]]:
    """Group the opinions that have the same subject and the same `key`, and so differ only in their writers."""
    return list(
        group_by(
            given, lambda each: (each.subject, each.documents, each.alteration, bool(each.writer), key(each))
        ).values()
    )
