"""Turning the words that examiners corrected in a case into training lines."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.findings.letter_charts import corrections_of
from examiner_app.case.holdings import Holdings
from examiner_app.engine.line_image import normalize_lines
from examiner_app.letters.corrections import WordCorrection, match_correction

from ..errors import TrainingError
from .lines import TrainingLine, training_line


def corrected_lines(path: Path) -> list[TrainingLine]:
    """Return the runs of corrected words in a case file. Text that only the machine read is never used.

    Each questioned document counts as a writer of its own.
    """
    try:
        with Case.open(path, read_only=True) as case:
            return [line for line in _lines(Holdings(case, read_collections=False)) if line.text]
    except CaseError as error:
        raise TrainingError(f"{path}: {error}") from error


def _lines(holdings: Holdings) -> Iterator[TrainingLine]:
    contents = holdings.case.contents
    for key, document in contents.documents.items():
        corrections, reading = (
            [each.for_transcript() for each in corrections_of(contents, key)],
            contents.model_output(key),
        )
        described = holdings.description(reading) if corrections and reading else None
        for page, crops in zip(described.pages, described.crops, strict=True) if described else ():
            ids, boxes, texts = [crop.word for crop in crops], [crop.box for crop in crops], dict[str, WordCorrection]()
            for each in (each for each in corrections if each.page == page.index):
                if (place := match_correction(each, ids, boxes)) is not None:
                    texts[ids[place]] = each
            for line in normalize_lines(page, crops):
                marked = groupby(((word.crop.word in texts, word) for word in line), itemgetter(0))
                for run in ([word for _, word in run] for is_given, run in marked if is_given):
                    given = [texts[word.crop.word] for word in run]
                    text = "".join(" " * (each.spaced is not False) + each.text for each in given)
                    yield training_line(document.writer or key, f"{key} {page.index}", run, text)
