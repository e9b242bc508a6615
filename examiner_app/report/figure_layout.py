"""How a figure's excerpts are arranged on paper, all at one scale. Lengths are in points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from examiner_app.case.bench_records import Figure
from examiner_app.case.excerpts import Cut
from examiner_app.report.figures import POINTS_PER_INCH
from examiner_app.report.typeset import GUTTER, PLATE_HEIGHT, WIDTH

LARGEST = 4.0
"""The enlargement beyond which a scan of 300 dpi shows its pixels, and which is not passed unasked."""
FIGURE_HEIGHT, ROW_HEIGHT = 270.0, 80.0
"""A figure among the text takes no more than half a page, or more if it has many rows."""
LABEL_ROOM, NARROWEST = 28.0, 72.0
"""The height for a row's labels and the gap below it, and the width that a label needs."""
MOST_COLUMNS = int((WIDTH + GUTTER) // (NARROWEST + GUTTER))
USUAL_DPI = 300
Size = tuple[float, float]


@dataclass(frozen=True)
class Grid:
    enlargement: float
    sizes: Sequence[Size]
    """Of the pictures."""
    widths: Sequence[float]
    """Of the columns."""
    rows: Sequence[range]


def two_figures(value: float) -> float:
    """Rounded down, so that what fitted still does."""
    step = 10.0 ** (math.floor(math.log10(value)) - 1)
    return round(math.floor(value / step + 1e-9) * step, 6)


def arranged(figure: Figure, cuts: Sequence[Cut], plate_height: float) -> Grid:
    """An enlargement that was asked for and does not fit is reduced."""
    sizes = _true_sizes(cuts)

    def fitting(columns: int) -> float:
        rows = _rows(figure, columns)
        heights = [max(sizes[at][1] for at in row) for row in rows]
        if figure.placement == "plate":
            upright = max(plate_height - LABEL_ROOM * len(heights), plate_height / 3) / sum(heights)
        else:
            room = math.inf if figure.enlargement else max(FIGURE_HEIGHT, ROW_HEIGHT * len(heights))
            upright = min(room / sum(heights), PLATE_HEIGHT / max(heights))
        return min(_widest(_column_widths(sizes, rows)), upright, figure.enlargement or LARGEST)

    most = min(len(sizes), MOST_COLUMNS)
    columns = min(figure.columns, most) or max(range(most, 0, -1), key=fitting)
    fits = fitting(columns)
    enlargement = fits if fits == figure.enlargement else two_figures(fits)
    rows = _rows(figure, columns)
    widths = [max(each * enlargement, NARROWEST) for each in _column_widths(sizes, rows)]
    spare = (WIDTH - sum(widths) - GUTTER * (len(widths) - 1)) / len(widths)
    shown = [(width * enlargement, height * enlargement) for width, height in sizes]
    return Grid(enlargement, shown, [each + spare for each in widths], rows)


def _rows(figure: Figure, columns: int) -> list[range]:
    starts = [0]
    for at, excerpt in enumerate(figure.excerpts):
        if at and (excerpt.starts_row or at - starts[-1] == columns):
            starts.append(at)
    return [range(*each) for each in pairwise([*starts, len(figure.excerpts)])]


def _column_widths(sizes: Sequence[Size], rows: Sequence[range]) -> list[float]:
    return [max(sizes[row[at]][0] for row in rows if at < len(row)) for at in range(max(map(len, rows)))]


def _widest(widths: Sequence[float]) -> float:
    """The enlargement at which these columns fill the page, however many of the narrowest are widened for labels."""
    room, ordered = WIDTH - GUTTER * (len(widths) - 1), sorted(widths)
    return min((room - NARROWEST * narrow) / sum(ordered[narrow:]) for narrow in range(len(ordered)))


def _true_sizes(cuts: Sequence[Cut]) -> list[Size]:
    """One whose resolution is unknown is made as tall as the others."""
    heights = [len(each.pixels) / each.dpi for each in cuts if each.dpi]
    sizes = []
    for each in cuts:
        rows, columns = each.pixels.shape[:2]
        dpi = each.dpi or (rows / median(heights) if heights else USUAL_DPI * abs(each.from_page[0, :2]).max())
        sizes.append((columns / dpi * POINTS_PER_INCH, rows / dpi * POINTS_PER_INCH))
    return sizes
