"""Finds what a letter chart depends on, and words its rows for both the window and the report."""

from collections.abc import Iterable, Sequence

from examiner_app.case.records.base import digest
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.letters import Correction, LetterChart, LetterRow, Occurrence, RowSide
from examiner_app.letters.cuts import Doubt
from examiner_app.letters.forms import MIN_REFERENCE_WRITERS
from examiner_app.letters.quality import POOR_SHARE, ReadingQuality
from examiner_app.text import counted

LETTER_CHART_OUT_OF_DATE = (
    "The documents, their text or their comparison have changed since this letter chart was made."
)
LETTER_CHART_CAVEAT = (
    "The rows of the letter chart are not independent evidence: they overlap with one another and with the writer's "
    "score. Their findings are therefore never added up."
)
DOUBTS = {
    Doubt.READING: "The program is not sure that it read these letters correctly.",
    Doubt.NEIGHBOURS: (
        "The program is not sure of the neighbouring letters, so this picture may show the wrong part of the word."
    ),
    Doubt.SIZE: "The picture is too large or too small to show just these letters.",
    Doubt.ESTIMATED: "The program could only estimate where these letters lie in the typed word.",
}
"""Why a cut was held back, in words."""
MAX_LABEL_LENGTH = 6
"""An exhibit number with more characters than this is too long to stand under a single letter."""

_CHARTED_INPUT = {"document", "original", "revision", "writer", "style"}
"""The fields of an `Input` that a chart depends on. Stored charts hold a digest of exactly these."""


def corrections_of(contents: Contents, document: str) -> list[Correction]:
    """Return the examiner's corrections to a document's transcript, oldest first."""
    return [each for each in contents.corrections.values() if each.document == document]


def chart_of(contents: Contents, document: str | None, counterpart: str | None) -> LetterChart | None:
    """Return the letter chart that compares a questioned document with a writer or another document, if it exists."""
    return next((e for e in contents.letter_charts.values() if e.unique_key == (document, counterpart)), None)


def counterpart_name(contents: Contents, chart: LetterChart) -> str:
    """Return the name of the writer, or of the second questioned document, that a chart compares its document with."""
    is_present = chart.other_document or chart.writer in contents.writers
    return contents.name(chart.counterpart) if is_present else chart.writer_label


def rows_of(contents: Contents, chart: LetterChart) -> list[LetterRow]:
    """Return the rows of a letter chart, including those that the examiner left out."""
    return [each for each in contents.letter_rows.values() if each.chart == chart.id]


def compared_exemplars(contents: Contents, document: str, writer: str) -> list[str]:
    """Return the ids of a writer's exemplars that were used to score the writer against a questioned document.

    Scoring leaves out duplicates of the questioned page or of another exemplar. If the writer has not been scored
    against the document, all of the writer's exemplars are returned.
    """
    result, enrolled = contents.rankings.get(document), [each.id for each in contents.exemplars.get(writer, ())]
    used = next((each.exemplars for each in (result.candidates if result else ()) if each.writer == writer), None)
    return enrolled if used is None else [each for each in enrolled if each in used]


def compared_documents(contents: Contents, document: str, counterpart: str) -> list[str]:
    """Return the ids of the documents with which a letter chart compares the questioned `document`.

    `counterpart` is the id of a known writer, whose exemplars are returned, or of a second questioned document.
    """
    return [counterpart] if counterpart in contents.documents else compared_exemplars(contents, document, counterpart)


def reason_not_judged(contents: Contents, document: str, writer: str) -> str:
    """Return why the program does not compare this document's letter forms with this writer's, or "" if it does.

    Letter forms are compared only if the program gives a likelihood ratio for the document and the writer. Otherwise a
    flaw that both scans share could make their letters look alike. `writer` may also be the id of a second questioned
    document, in which case they are never compared.
    """
    if writer in contents.documents:
        return "Both documents are questioned, so there is no known writer's range to judge their letter forms by."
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


def chart_basis_digest(contents: Contents, document: str, counterpart: str) -> str:
    """Return a digest of the writing, corrections and ranking that a letter chart would now be made from."""
    documents = [document, *compared_documents(contents, document, counterpart)]
    inputs = [contents.input(contents.documents[each]).model_dump(include=_CHARTED_INPUT) for each in documents]
    texts = [each.model_dump(mode="json") for each in contents.corrections.values() if each.document in documents]
    return digest([inputs, texts, reason_not_judged(contents, document, counterpart)])[:16]


def is_current(contents: Contents, chart: LetterChart) -> bool:
    """Return whether nothing that a letter chart depends on has changed since it was filled."""
    return chart.basis == chart_basis_digest(contents, chart.document, chart.counterpart)


def awaiting_approval(rows: Iterable[LetterRow]) -> list[LetterRow]:
    """Return the rows that the examiner has neither approved nor left out."""
    return [each for each in rows if not (each.approved or each.left_out)]


def unchecked(contents: Contents) -> list[str]:
    """Return one sentence for each letter chart that is out of date, or has rows that await the examiner's approval."""
    sentences = []
    for chart in contents.letter_charts.values():
        faults = [] if is_current(contents, chart) else ["is out of date"]
        if waiting := len(awaiting_approval(rows_of(contents, chart))):
            verb = "is" if waiting == 1 else "are"
            faults.append(f"has {counted(waiting, 'row')} that {verb} not approved, and will not be printed")
        if faults:
            names = f"{contents.name(chart.document)} and {counterpart_name(contents, chart)}"
            sentences.append(f"The letter chart of {names} {' and '.join(faults)}.")
    return sentences


def title(row: LetterRow) -> str:
    """Return the heading of a row of a letter chart, which names the row's letters or word."""
    return f"{row.text} (word)" if row.whole_word else row.text


def count_text(side: RowSide) -> str:
    """Return a phrase such as "4 shown of 9 found" for the questioned or the known half of a letter chart's row."""
    held, struck = sum(each.held_back for each in side.occurrences), sum(each.struck for each in side.occurrences)
    parts = [f"{held} held back as doubtful"] * bool(held) + [f"{struck} struck out"] * bool(struck)
    return ", ".join([f"{len(side.shown)} shown of {side.found} found", *parts])


def source_labels(contents: Contents, occurrences: Iterable[Occurrence]) -> dict[tuple[str, int], str]:
    """Return a short label for each page that a letter chart's pictures come from, by document id and page index.

    The labels are the exhibit numbers if those are short and tell the pages apart, and otherwise a, b, c and so on.
    """
    pages = list(dict.fromkeys((each.place.document, each.place.page) for each in occurrences))
    numbers = []
    for document, page in pages:
        exhibit = contents.exhibit_of(document) if document in contents.documents else None
        number = exhibit.number if exhibit and len(exhibit.number) <= MAX_LABEL_LENGTH else ""
        numbers.append(f"{number} p{page + 1}" if exhibit and number and len(exhibit.sheets) > 1 else number)
    if not all(numbers) or len(set(numbers)) < len(pages):
        numbers = [chr(ord("a") + index % 26) * (1 + index // 26) for index in range(len(pages))]
    return dict(zip(pages, numbers, strict=True))


def is_fully_typed(chart: LetterChart) -> bool:
    """Return whether the examiner supplied the text of every word on both sides of a chart."""
    return chart.quality is not None and all(each.typed == each.words for each in chart.quality)


def was_read_badly(quality: ReadingQuality) -> bool:
    """Return whether the text recognizer read some handwriting much worse than it read its validation data.

    The answer describes the automatic transcript, even if the examiner has since typed the correct text.
    """
    return bool(quality.poor_pages) or quality.unsure + quality.misread >= max(POOR_SHARE * quality.words, 1)


def quality_text(quality: ReadingQuality, writing: str) -> str:
    """Return sentences on how well the recognizer read some writing, which `writing` names, as in "the exemplars"."""
    sentences = []
    if quality.typed:
        sentences.append(
            f"The examiner supplied the text of {quality.typed:,} of the {counted(quality.words, 'word')} in "
            f"{writing}, and the program had read {quality.misread:,} of those differently."
        )
    if rest := quality.words - quality.typed:
        words = f"other {counted(rest, 'word')}" if quality.typed else f"{counted(rest, 'word')} in {writing}"
        sentences.append(f"The program was unsure of {quality.unsure:,} of the {words}.")
    return " ".join(sentences)


def finding_text(row: LetterRow) -> str:
    """Return in words whether the questioned letters in a letter chart's row are within the known writer's range."""
    if row.finding is None:
        return "Not judged"
    return "Within the writer's range" if row.finding else "Outside the writer's range"


def commonness_text(row: LetterRow) -> str:
    """Return a sentence on how common the questioned letter form in a letter chart's row is among reference writers.

    If that is unknown, the sentence says why. The result is "" for a row that has neither a finding nor the examiner's
    approval.
    """
    if row.finding is None:
        return row.unjudged if row.approved else ""
    if row.population < MIN_REFERENCE_WRITERS:
        return (
            "Too few reference writers wrote these letters, so the program cannot say how common this letter form is."
        )
    return (
        f"The questioned letter form is within the range of variation of {row.sharing} of {row.population} reference "
        "writers."
    )


def summary(rows: Sequence[LetterRow]) -> list[tuple[str, list[LetterRow]]]:
    """Return a chart's approved rows under headings: outside the writer's range, within it and, if any, not judged."""
    kinds = (("Outside the writer's range", False), ("Within the writer's range", True), ("Not judged", None))
    groups = [(name, [row for row in rows if row.approved and row.finding is within]) for name, within in kinds]
    return groups if groups[2][1] else groups[:2]
