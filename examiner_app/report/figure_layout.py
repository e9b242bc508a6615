"""Arranges a figure's excerpts in a grid, all at one scale. Lengths are in points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from examiner_app.case.figures.excerpts import ExcerptImage
from examiner_app.case.records.bench import Figure
from examiner_app.report.elements import GUTTER, PLATE_HEIGHT, TEXT_WIDTH
from examiner_app.report.figures import POINTS_PER_INCH

MAX_AUTO_ENLARGEMENT = 4.0
"""The largest automatic enlargement. Beyond it, the pixels of a 300 dpi scan become visible."""
FIGURE_HEIGHT, ROW_HEIGHT = 270.0, 80.0
"""A figure within the text may be `FIGURE_HEIGHT` high, or `ROW_HEIGHT` for each row if that is more."""
LABEL_ROOM, MIN_COLUMN_WIDTH = 28.0, 72.0
"""The height of a row's labels with the gap below the row, and the width that a label needs."""
MAX_FIGURE_COLUMNS = int((TEXT_WIDTH + GUTTER) // (MIN_COLUMN_WIDTH + GUTTER))
_ASSUMED_DPI = 300
_Size = tuple[float, float]


@dataclass(frozen=True)
class FigureGrid:
    """The arrangement of a figure's excerpts. Each of the `rows` is a range of excerpt indices."""

    enlargement: float
    sizes: Sequence[_Size]
    """The width and height of each picture."""
    widths: Sequence[float]
    """The width of each column."""
    rows: Sequence[range]


def floor_to_two_digits(value: float) -> float:
    """Round down to two significant figures, so that whatever fitted at the exact value still fits."""
    step = 10.0 ** (math.floor(math.log10(value)) - 1)
    return round(math.floor(value / step + 1e-9) * step, 6)


def arrange_figure(figure: Figure, cuts: Sequence[ExcerptImage], plate_height: float) -> FigureGrid:
    """Choose the columns and the enlargement for a figure. A requested enlargement is reduced if it does not fit."""
    sizes = _true_sizes(cuts)

    def fitting(columns: int) -> float:
        rows = _rows(figure, columns)
        heights = [max(sizes[at][1] for at in row) for row in rows]
        if figure.placement == "plate":
            upright = max(plate_height - LABEL_ROOM * len(heights), plate_height / 3) / sum(heights)
        else:
            room = math.inf if figure.enlargement else max(FIGURE_HEIGHT, ROW_HEIGHT * len(heights))
            upright = min(room / sum(heights), PLATE_HEIGHT / max(heights))
        return min(_widest(_column_widths(sizes, rows)), upright, figure.enlargement or MAX_AUTO_ENLARGEMENT)

    most = min(len(sizes), MAX_FIGURE_COLUMNS)
    columns = min(figure.columns, most) or max(range(most, 0, -1), key=fitting)
    fits = fitting(columns)
    enlargement = fits if fits == figure.enlargement else floor_to_two_digits(fits)
    rows = _rows(figure, columns)
    widths = [max(each * enlargement, MIN_COLUMN_WIDTH) for each in _column_widths(sizes, rows)]
    spare = (TEXT_WIDTH - sum(widths) - GUTTER * (len(widths) - 1)) / len(widths)
    shown = [(width * enlargement, height * enlargement) for width, height in sizes]
    return FigureGrid(enlargement, shown, [each + spare for each in widths], rows)


def _rows(figure: Figure, columns: int) -> list[range]:
    starts = [0]
    for at, excerpt in enumerate(figure.excerpts):
        if at and (excerpt.starts_row or at - starts[-1] == columns):
            starts.append(at)
    return [range(*each) for each in pairwise([*starts, len(figure.excerpts)])]


def _column_widths(sizes: Sequence[_Size], rows: Sequence[range]) -> list[float]:
    return [max(sizes[row[at]][0] for row in rows if at < len(row)) for at in range(max(map(len, rows)))]


def _widest(widths: Sequence[float]) -> float:
    """Return the enlargement at which the columns fill the page, allowing for narrow ones being widened for labels."""
    room, ordered = TEXT_WIDTH - GUTTER * (len(widths) - 1), sorted(widths)
    return min((room - MIN_COLUMN_WIDTH * narrow) / sum(ordered[narrow:]) for narrow in range(len(ordered)))


def _true_sizes(cuts: Sequence[ExcerptImage]) -> list[_Size]:
    """Return each excerpt's true size. An excerpt of unknown resolution gets the median height of the others."""
    heights = [len(each.pixels) / each.dpi for each in cuts if each.dpi]
    sizes = []
    for each in cuts:
        rows, columns = each.pixels.shape[:2]
        dpi = each.dpi or (rows / median(heights) if heights else _ASSUMED_DPI * abs(each.from_page[0, :2]).max())
        sizes.append((columns / dpi * POINTS_PER_INCH, rows / dpi * POINTS_PER_INCH))
    return sizes
