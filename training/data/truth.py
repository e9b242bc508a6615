"""Ground truth tables, which give the boxes of the words or lines on some pages, and their text."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from examiner_app.layout.elements import Box

from ..errors import TrainingError


@dataclass(frozen=True)
class TruthBox:
    """The box of one word or line on a page, in pixels, and its text."""

    box: Box
    text: str = ""
    words: int | None = None
    """The number of words if the box holds a line, and otherwise None."""
    sure: bool = True
    """Whether the box is known to be accurate to within a letter."""


Truth = dict[str, list[TruthBox]]
"""The boxes of each page, keyed by the name of the page's file without its extension."""


def read_truth(tables: Sequence[Path], *, text_matters: bool = True) -> Truth:
    """Read ground-truth boxes of words or lines from CSV files, and return them by page name.

    The columns are page, x, y, w and h, and optionally text, words and sure. A row is one word, or one line if the
    `words` column gives its word count. A value other than 1 under `sure` marks the row as uncertain. Rows whose text
    is only punctuation are skipped. If `text_matters` is false, invalid UTF-8 is tolerated.
    """
    truth = defaultdict(list)
    for table in tables:
        try:
            for row in _rows(table, "strict" if text_matters else "replace"):
                x, y, width, height = (_number(row[name]) for name in "xywh")
                words, sure = _number(row["words"]) if "words" in row else None, _number(row.get("sure", "1")) == 1
                if any(letter.isalnum() for letter in row.get("text", "a")):
                    truth[row["page"]].append(TruthBox((x, y, width, height), row.get("text", ""), words, sure))
        except UnicodeDecodeError as error:
            raise TrainingError(f"{table} is not UTF-8. Save it as “CSV UTF-8”.") from error
        except (OSError, ValueError, OverflowError, csv.Error) as error:
            raise TrainingError(f"{table} cannot be read as a table of boxes: {error}") from error
    return dict(truth)


def _number(text: str) -> int:
    return round(float(text.replace(",", ".")))


def _rows(table: Path, errors: str) -> Iterator[dict[str, str]]:
    """Read a table's rows, whether a spreadsheet separated them with commas, semicolons or tabs."""
    file = io.StringIO(table.read_bytes().decode("utf-8-sig", errors), newline="")
    header = file.readline().lower()
    delimiter = max(",;\t", key=header.count)
    names = [name.strip() for name in next(csv.reader([header], delimiter=delimiter), [])]
    if missing := [name for name in ("page", *"xywh") if name not in names]:
        raise ValueError(f"it has no column {missing[0]}.")
    return (row for row in csv.DictReader(file, names, restval="", delimiter=delimiter) if row["page"])
