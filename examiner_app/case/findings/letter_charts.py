"""Finds what a letter chart depends on, and words its rows for both the window and the report."""

from collections.abc import Sequence

from examiner_app.case.records.base import digest
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.letters import Correction, LetterChart, LetterRow, RowSide
from examiner_app.letters.forms import MIN_REFERENCE_WRITERS

LETTER_CHART_OUT_OF_DATE = "The writing, its transcript or the ranking has changed since this letter chart was made."
LETTER_CHART_CAVEAT = (
    "The rows of the letter chart are not independent evidence: they overlap with one another and with the writer's "
    "score. Their findings are therefore never added up."
)

_CHARTED_INPUT = {"document", "original", "revision", "writer", "style"}
"""The fields of an `Input` that a chart depends on. Stored charts hold a digest of exactly these."""


def corrections_of(contents: Contents, document: str) -> list[Correction]:
    """Return the examiner's corrections to a document's transcript, oldest first."""
    return [each for each in contents.corrections.values() if each.document == document]


def chart_of(contents: Contents, document: str | None, writer: str | None) -> LetterChart | None:
    """Return the letter chart that compares a questioned document with a writer, if there is one."""
    return next((e for e in contents.letter_charts.values() if (e.document, e.writer) == (document, writer)), None)


def rows_of(contents: Contents, chart: LetterChart) -> list[LetterRow]:
    """Return the rows of a letter chart, including those that the examiner left out."""
    return [each for each in contents.letter_rows.values() if each.chart == chart.id]


def compared_exemplars(contents: Contents, document: str, writer: str) -> list[str]:
    """Return the ids of the exemplars behind a writer's score.

    Copies of the questioned page or of one another are not among them.
    """
    result, enrolled = contents.rankings.get(document), [each.id for each in contents.exemplars.get(writer, ())]
    used = next((each.exemplars for each in (result.candidates if result else ()) if each.writer == writer), None)
    return enrolled if used is None else [each for each in enrolled if each in used]


def reason_not_judged(contents: Contents, document: str, writer: str) -> str:
    """Return why the program does not compare this document's letter forms with this writer's, or "" if it does.

    It compares them only where it gives a likelihood ratio, because a flaw that two scans share also makes their
    letters look alike.
    """
    result = contents.rankings.get(document)
    ranked = next((each for each in (result.candidates if result else ()) if each.writer == writer), None)
    if result is None or ranked is None:
        return "The writer has not been ranked for this document."
    return (
        ""
        if ranked.log10_lr is not None
        else (
            "The program gives no likelihood ratio for this document and writer, so it does not judge their letter "
            "forms."
        )
    )


def chart_basis_digest(contents: Contents, document: str, writer: str) -> str:
    """Return a digest of the writing, corrections and ranking that a letter chart would now be made from."""
    documents = [document, *compared_exemplars(contents, document, writer)]
    inputs = [contents.input(contents.documents[each]).model_dump(include=_CHARTED_INPUT) for each in documents]
    texts = [each.model_dump(mode="json") for each in contents.corrections.values() if each.document in documents]
    return digest([inputs, texts, reason_not_judged(contents, document, writer)])[:16]


def is_current(contents: Contents, chart: LetterChart) -> bool:
    """Return whether nothing that a letter chart depends on has changed since it was filled."""
    return chart.basis == chart_basis_digest(contents, chart.document, chart.writer)


def title(row: LetterRow) -> str:
    """Return the heading of a row of a letter chart, which names the row's letters or word."""
    return f"{row.text} (word)" if row.whole_word else row.text


def count_text(side: RowSide) -> str:
    """Return a phrase such as "4 shown of 9 found" for the questioned or the known half of a letter chart's row."""
    struck = len(side.occurrences) - len(side.shown)
    return f"{len(side.shown)} shown of {side.found} found" + (f", {struck} struck out" if struck else "")


def finding_text(row: LetterRow) -> str:
    """Return in words whether the questioned letters in a letter chart's row are within the known writer's range."""
    if row.within is None:
        return "Not judged"
    return "Within the writer's range" if row.within else "Outside the writer's range"


def commonness_text(row: LetterRow) -> str:
    """Return a sentence on how many reference writers share a row's questioned letter form, or why that is unknown."""
    if row.within is None:
        return row.unjudged
    if row.population < MIN_REFERENCE_WRITERS:
        return (
            "Too few reference writers wrote these letters, so the program cannot say how common this letter form is."
        )
    return (
        f"The questioned letter form is within the range of variation of {row.sharing} of {row.population} reference "
        "writers."
    )


def summary(rows: Sequence[LetterRow]) -> list[tuple[str, list[LetterRow]]]:
    """Return a letter chart's rows under headings: outside the writer's range, within it and, if any, not judged."""
    kinds = (("Outside the writer's range", False), ("Within the writer's range", True), ("Not judged", None))
    groups = [(name, [row for row in rows if row.within is within]) for name, within in kinds]
    return groups if groups[2][1] else groups[:2]
