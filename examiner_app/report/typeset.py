"""Sets plain text and figures in strips, which `pages` then deals onto paper. Lengths are in points.

Nothing here knows any markup, so whatever an examiner typed is drawn as typed.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QTextLayout, QTextOption

from examiner_app.text import without_reordering

WIDTH = 483.0
"""Of the text on A4, with margins of 20 mm."""
INK, MUTED, ACCENT, ALERT = "#1c2128", "#59636e", "#1f3f6e", "#9a3412"
RULE, TINT, ALERT_TINT = "#cdd3da", "#f1f4f8", "#fdf1e7"

_SANS = ["Segoe UI", "Noto Sans", "Helvetica Neue", "DejaVu Sans", "Liberation Sans", "Arial"]
_MONO = ["Consolas", "Noto Sans Mono", "Menlo", "DejaVu Sans Mono", "Liberation Mono", "Courier New"]
FINER = 10  # Qt's font sizes are whole pixels, so text is laid out this much larger than it is drawn
_GUTTER = 8.0
_CELL_PADDING = 3.5
_TALLEST_UNBROKEN_ROW = 250.0
_TALLEST_UNBROKEN_TABLE = 160.0

Draw = Callable[[QPainter], None]


@dataclass(frozen=True)
class Style:
    size: float = 9.5
    bold: bool = False
    colour: str = INK
    mono: bool = False
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft

    def font(self) -> QFont:
        font = QFont(_MONO if self.mono else _SANS)
        font.setPixelSize(round(self.size * FINER))
        font.setBold(self.bold)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        # A ligature would be copied out of the PDF, and searched for, as one odd character.
        font.setFeature(QFont.Tag("liga"), 0)
        return font


BODY = Style()
STRONG = Style(bold=True)
CELL = Style(8.5)
CELL_STRONG = Style(8.5, bold=True)
FIGURE = Style(8.5, align=Qt.AlignmentFlag.AlignRight)
SMALL = Style(7.5, colour=MUTED)
HASH = Style(7.5, mono=True)


@dataclass(frozen=True)
class Strip:
    """A piece of the page's width that is never broken. It is drawn with its top left at the origin."""

    height: float
    draw: Draw | None = None
    """None is white space, which is dropped at the top of a page."""
    keep_with_next: bool = False
    header: Sequence["Strip"] = ()
    """Repeated above it when it starts a page."""


_OVERRIDES = re.compile("[\u202a-\u202e]")
Cell = str | tuple[str, Style] | Strip | list["Cell"]


def isolated(name: str) -> str:
    """A name for use inside a sentence: one in Arabic or Hebrew must not reorder its neighbours."""
    name = without_reordering(name)
    return f"\u2068{name}\u2069" if _right_to_left_share(name) else name


def _right_to_left_share(text: str) -> float:
    kinds = Counter(() if text.isascii() else map(unicodedata.bidirectional, text))
    backwards = kinds["R"] + kinds["AL"] + kinds["RLO"]
    return backwards / max(1, backwards + kinds["L"])


def space(height: float, *, keep: bool = False) -> Strip:
    return Strip(height, keep_with_next=keep)


def rule(colour: str = RULE, weight: float = 0.4, *, keep: bool = False) -> Strip:
    def draw(painter: QPainter) -> None:
        painter.setPen(QPen(QColor(colour), weight, c=Qt.PenCapStyle.FlatCap))
        painter.drawLine(QLineF(0, 0, WIDTH, 0))

    return Strip(weight, draw, keep)


def _drawable(text: str, style: Style) -> str:
    """A character that no font has is written as its code, where a box would hide what it was."""
    if text.isascii():
        return text
    fonts = QFontMetrics(style.font())
    lacking = {
        each for each in set(text) if unicodedata.category(each)[0] in "LNPS" and not fonts.inFontUcs4(ord(each))
    }
    return text.translate({ord(each): f"[U+{ord(each):04X}]" for each in lacking})


def lines(text: str, style: Style, width: float) -> list[Strip]:
    option = QTextOption(style.align | Qt.AlignmentFlag.AlignAbsolute)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setUseDesignMetrics(True)
    height = style.size * 1.42

    def draw(layout: QTextLayout, number: int, painter: QPainter) -> None:
        line = layout.lineAt(number)
        painter.scale(1 / FINER, 1 / FINER)
        painter.setPen(QColor(style.colour))
        line.draw(painter, QPointF(0, style.size * 1.06 * FINER - line.ascent()))

    strips = []
    for paragraph in _OVERRIDES.sub(lambda found: without_reordering(found[0]), text).splitlines():
        layout = QTextLayout(_drawable(paragraph, style), style.font())
        backwards = _right_to_left_share(paragraph) > 0.8 and "\u2068" not in paragraph
        option.setTextDirection(Qt.LayoutDirection.RightToLeft if backwards else Qt.LayoutDirection.LeftToRight)
        layout.setTextOption(option)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width * FINER)
        layout.endLayout()
        strips += [Strip(height, partial(draw, layout, number)) for number in range(layout.lineCount())]
    return strips


def place(painter: QPainter, strips: Iterable[Strip], x: float = 0, y: float = 0) -> None:
    """Draws strips one below the other."""
    for strip in strips:
        if strip.draw:
            painter.save()
            painter.translate(x, y)
            strip.draw(painter)
            painter.restore()
        y += strip.height


def height_of(strips: Iterable[Strip]) -> float:
    return sum(strip.height for strip in strips)


def together(strips: Iterable[Strip]) -> list[Strip]:
    """Held to each other and to whatever follows."""
    return [replace(strip, keep_with_next=True) for strip in strips]


def paragraph(text: str, style: Style = BODY) -> list[Strip]:
    strips = lines(text, style, WIDTH)
    for lonely in {0, len(strips) - 2} if len(strips) > 1 else ():
        strips[lonely] = replace(strips[lonely], keep_with_next=True)
    return [*strips, space(5)]


def heading(text: str) -> list[Strip]:
    return together([space(16), *lines(text, Style(13, True, ACCENT), WIDTH), space(2), rule(ACCENT, 0.8), space(7)])


def subheading(text: str) -> list[Strip]:
    return together([space(9), *lines(text, Style(10.5, True), WIDTH), space(3)])


def caption(text: str) -> list[Strip]:
    return together([space(6), *lines(text, Style(8.5, True, ACCENT), WIDTH), space(2)])


def panel(*cells: Cell, alert: bool = False) -> list[Strip]:
    """Text on a tint, with a bar down its side."""

    def draw(strip: Strip, painter: QPainter) -> None:
        painter.fillRect(QRectF(0, 0, WIDTH, strip.height + 0.3), QColor(ALERT_TINT if alert else TINT))
        painter.fillRect(QRectF(0, 0, 2.5, strip.height + 0.3), QColor(ALERT if alert else ACCENT))
        place(painter, [strip], 11)

    parts = _unbroken([space(6), *_set(list(cells), BODY, WIDTH - 20), space(6)])
    return [*(Strip(part.height, partial(draw, part)) for part in parts), space(7)]


def table(
    shares: Sequence[float],
    rows: Iterable[Sequence[Cell]],
    header: Sequence[str] = (),
    *,
    styles: Sequence[Style] = (),
    ruled: bool = True,
) -> Iterator[Strip]:
    """`shares` are the columns' relative widths."""
    widths = [share / sum(shares) * (WIDTH - _GUTTER * (len(shares) - 1)) for share in shares]
    styles = [*styles, *[CELL] * len(shares)]
    top: list[Strip] = []
    if header:
        titles = [Style(7.5, True, MUTED, align=style.align) for style in styles]
        top = together([*_row(header, titles, widths, _CELL_PADDING), rule(MUTED, 0.6)])
    strips = list(top)
    for cells in rows:
        strips += [replace(each, header=top) for each in _row(cells, styles, widths, _CELL_PADDING if ruled else 1)]
        if ruled:
            strips[-1:] = [replace(strips[-1], keep_with_next=True), rule()]
    short = height_of(strips) < _TALLEST_UNBROKEN_TABLE
    yield from (*together(strips[:-1]), *strips[-1:]) if short else strips
    yield space(7)


def facts(pairs: Iterable[tuple[str, Cell]]) -> Iterator[Strip]:
    """Labelled values. Those that are empty are left out."""
    rows = [pair for pair in pairs if pair[1]]
    return table([1, 3.6], rows, styles=[Style(9, colour=MUTED), Style(9)], ruled=False)


def _set(cell: Cell, style: Style, width: float) -> list[Strip]:
    if isinstance(cell, Strip):
        return [cell]
    if isinstance(cell, list):
        return [strip for part in cell for strip in _set(part, style, width)]
    return lines(cell, style, width) if isinstance(cell, str) else lines(*cell, width)


def _unbroken(strips: list[Strip]) -> list[Strip]:
    """Joins strips into one, or into several where one would be too tall to place well."""
    parts: list[list[Strip]] = [[]]
    for strip in strips:
        if strip.draw and height_of(parts[-1]) + strip.height > _TALLEST_UNBROKEN_ROW:
            parts.append([])
        parts[-1].append(strip)
    return [Strip(height_of(part), partial(place, strips=part)) for part in parts]


def _row(cells: Sequence[Cell], styles: Sequence[Style], widths: Sequence[float], padding: float) -> list[Strip]:
    columns = [_unbroken(_set(*each)) for each in zip(cells, styles, widths, strict=False)]

    def draw(parts: Sequence[Strip], top: float, painter: QPainter) -> None:
        for number, part in enumerate(parts):
            place(painter, [part], sum(widths[:number]) + _GUTTER * number, top)

    levels = list(zip_longest(*columns, fillvalue=space(0)))
    strips = []
    for depth, parts in enumerate(levels):
        top, bottom = padding * (depth == 0), padding * (depth == len(levels) - 1)
        strips.append(Strip(top + max(part.height for part in parts) + bottom, partial(draw, parts, top)))
    return strips
