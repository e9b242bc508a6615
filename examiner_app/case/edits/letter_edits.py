"""Edits to transcripts and letter charts."""

from collections.abc import Sequence

from examiner_app.case.findings.letter_charts import corrections_of, counterpart_name, rows_of, title
from examiner_app.case.records.changes import alter, change
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.case.records.letters import Correction, LetterChart, LetterRow
from examiner_app.letters.corrections import WordCorrection
from examiner_app.text import counted


def correct_words(
    contents: Contents, document: str, words: Sequence[WordCorrection], action: str = "Correct word"
) -> Change:
    """Record what some words of a document say, replacing any earlier corrections of the same words."""
    earlier = {(each.page, each.word): each for each in corrections_of(contents, document)}
    steps = [
        alter(before, **vars(word))
        if (before := earlier.get((word.page, word.word)))
        else Step(None, Correction(document=document, **vars(word)))
        for word in words
    ]
    what = f"page {words[0].page + 1}, “{words[0].text}”" if len(words) == 1 else counted(len(words), "word")
    return change(action, f"{contents.name(document)}: {what}", *steps)


def restore_words(contents: Contents, document: str, corrections: Sequence[Correction]) -> Change:
    """Remove corrections, so that the automatic transcript of those words is used again."""
    summary = f"{contents.name(document)}: {counted(len(corrections), 'word')}"
    return change("Restore the reader's text", summary, *(Step(each, None) for each in corrections))


def _about(contents: Contents, chart: LetterChart) -> str:
    return f"{contents.name(chart.document)} beside {counterpart_name(contents, chart)}"


def set_chart(contents: Contents, chart: LetterChart, rows: Sequence[LetterRow], action: str, what: str) -> Change:
    """Return the change that saves a letter chart with some new or updated rows.

    `action` is the name of the change in the audit trail, and `what` is the description that ends its summary.
    """
    steps = [Step(contents.letter_rows.get(row.id), row) for row in rows]
    return change(
        action, f"{_about(contents, chart)}: {what}", Step(contents.letter_charts.get(chart.id), chart), *steps
    )


def annotate_row(contents: Contents, row: str, note: str) -> Change:
    """Set the examiner's note on a row of a letter chart."""
    record = contents.letter_rows[row]
    return change("Annotate letters", f"{title(record)}: {note}", alter(record, note=note))


def toggle_row(contents: Contents, row: str) -> Change:
    """Exclude a row from its letter chart, or include it again if it is excluded.

    Rows are marked as left out and not deleted, so that an unwelcome finding cannot be hidden.
    """
    record = contents.letter_rows[row]
    chart = contents.letter_charts[record.chart]
    summary = f"{_about(contents, chart)}: {title(record)}"
    return change(
        "Bring back row" if record.left_out else "Leave out row", summary, alter(record, left_out=not record.left_out)
    )


def remove_chart(contents: Contents, chart: str) -> Change:
    """Remove a letter chart with all its rows."""
    record = contents.letter_charts[chart]
    steps = [Step(each, None) for each in (*rows_of(contents, record), record)]
    return change("Remove letter chart", _about(contents, record), *steps)
