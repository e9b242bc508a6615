"""Plots the score for a single known writer among same-writer and different-writer scores.

The window and the report both use this plot, each with its own colours and font.
"""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from examiner_app.case.records.results import ScorePlotData
from examiner_app.report.annotations import with_alpha

CENTRED = Qt.AlignmentFlag.AlignCenter
CURVE_LINES = 9
"""The height of the histograms, in lines of text."""


@dataclass(frozen=True)
class PlotColours:
    """The colours of the score plot, as names that `QColor` accepts."""

    text: str
    paper: str
    different: str
    same: str
    own: str
    questioned: str


def _keys(plot: ScorePlotData, colours: PlotColours) -> list[tuple[str, str]]:
    keys = []
    if plot.same_writer:
        keys.append((colours.different, "Reference scores between different writers"))
        keys.append((colours.same, "Reference scores between samples by one writer"))
    own = (
        "Scores between this writer's own exemplars"
        if plot.own_scores
        else "This writer's variation needs a second exemplar"
    )
    if plot.background_scores:
        keys.append((colours.text, "Scores of the background writers"))
    return [*keys, (colours.own, own)]


def plot_lines(plot: ScorePlotData) -> float:
    """Return the height of the whole plot, in lines of text."""
    return (CURVE_LINES + 6.2 if plot.same_writer else 6.2) + bool(plot.background_scores)


def draw_plot(painter: QPainter, plot: ScorePlotData, width: float, line: float, colours: PlotColours) -> None:
    """Draw the plot at the painter's origin in the painter's font. `line` is the height of one line of text."""
    curves = [(plot.different_writer, colours.different), (plot.same_writer, colours.same)] if plot.same_writer else []
    peak = max((max(density) for density, _ in curves), default=0) or 1
    seen = [x for density, _ in curves for x, y in zip(plot.axis, density, strict=True) if y > 0] or [0, 1]
    marked = (*seen, plot.score, *plot.own_scores, *plot.background_scores)
    low, high = min(marked), max(marked)
    low, high = low - (high - low) * 0.04 - 1e-6, high + (high - low) * 0.04
    top, floor = 1.4 * line, (1.4 + (CURVE_LINES if curves else 2)) * line

    def across(score: float) -> float:
        return (score - low) / (high - low) * width

    for density, colour in curves:
        pairs = [(x, y) for x, y in zip(plot.axis, density, strict=True) if low <= x <= high]
        if points := [QPointF(across(x), floor - y / peak * (floor - top)) for x, y in pairs]:
            painter.setPen(QPen(QColor(colour), line / 12))
            painter.setBrush(with_alpha(colour, 55))
            painter.drawPolygon(QPolygonF([QPointF(points[0].x(), floor), *points, QPointF(points[-1].x(), floor)]))
    painter.setPen(QPen(QColor(colours.text), line / 18))
    painter.drawLine(QLineF(0, floor, width, floor))
    for tick in _ticks(low, high, width / line / 3):
        painter.drawLine(QLineF(across(tick), floor, across(tick), floor + line / 4))
        painter.drawText(QRectF(across(tick) - 2 * line, floor + line / 3, 4 * line, line), CENTRED, f"{tick:g}")
    painter.setPen(QPen(QColor(colours.paper), line / 18))
    for scores, colour in ((plot.background_scores, colours.text), (plot.own_scores, colours.own)):
        painter.setBrush(QColor(colour))
        for score in scores:
            painter.drawEllipse(QPointF(across(score), floor - line / 2), 0.3 * line, 0.3 * line)
    painter.setPen(QPen(QColor(colours.questioned), line / 8))
    painter.drawLine(QLineF(across(plot.score), 1.1 * line, across(plot.score), floor))
    left = min(max(across(plot.score) - 5 * line, 0), width - 10 * line)
    painter.drawText(QRectF(left, 0, 10 * line, line), CENTRED, f"Questioned score: {plot.score:z.2f}")
    for number, (colour, text) in enumerate(_keys(plot, colours)):
        y = floor + (1.7 + number) * line
        painter.fillRect(QRectF(0, y + line / 4, line / 2, line / 2), QColor(colour))
        painter.setPen(QColor(colours.text))
        painter.drawText(QRectF(line, y, width - line, line), Qt.AlignmentFlag.AlignVCenter, text)


def _ticks(low: float, high: float, most: float) -> list[float]:
    decade = 10 ** np.floor(np.log10((high - low) / most))
    step = next(decade * each for each in (1, 2, 5, 10) if (high - low) / (decade * each) <= most)
    return [round(float(step * each), 9) + 0.0 for each in range(int(np.ceil(low / step)), int(high // step) + 1)]
