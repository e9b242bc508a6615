"""The elements of a report: text, tables, panels and pictures. All lengths are in points (1/72 inch).

A section is a sequence of these elements. The PDF and the Word file are made from the same sequence, so they say the
same. No markup is interpreted, so whatever an examiner typed is shown as typed.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QImage, QPainter

from examiner_app.text import without_reordering

WIDTH, HEIGHT = 483.0, 722.0
"""The size of the text area on an A4 page with margins of 20 mm."""
MARGIN = 56.0
PLATE_HEIGHT = 580.0
"""The tallest picture that leaves room on its page for a heading and a caption."""
GUTTER = 8.0
INK, MUTED, ACCENT, ALERT = "#1c2128", "#59636e", "#1f3f6e", "#9a3412"
RULE, TINT, ALERT_TINT = "#cdd3da", "#f1f4f8", "#fdf1e7"

_SANS = ["Segoe UI", "Noto Sans", "Helvetica Neue", "DejaVu Sans", "Liberation Sans", "Arial"]
_MONO = ["Consolas", "Noto Sans Mono", "Menlo", "DejaVu Sans Mono", "Liberation Mono", "Courier New"]
FINER = 10  # Qt's font sizes are whole pixels, so text is laid out this much larger than it is drawn
_OVERRIDES = re.compile("[\u202a-\u202e]")

Draw = Callable[[QPainter], None]


@dataclass(frozen=True)
class Style:
    """The appearance of some text. `size` is in points."""

    size: float = 9.5
    bold: bool = False
    colour: str = INK
    mono: bool = False
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft

    def font(self) -> QFont:
        """Return the Qt font, which is `FINER` times larger than the text is drawn."""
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


@dataclass(frozen=True, eq=False)
class Strip:
    """The base class of the report's elements, which are stacked vertically on a page or in a table cell."""

    keep_with_next: bool = field(default=False, kw_only=True)
    keep_with_previous: bool = field(default=False, kw_only=True)


Cell = str | tuple[str, Style] | Strip | list["Cell"]


@dataclass(frozen=True, eq=False)
class Text(Strip):
    """One or more paragraphs of plain text."""

    text: str
    style: Style = BODY


@dataclass(frozen=True, eq=False)
class Heading(Strip):
    """A heading, which becomes a real heading in the Word file."""

    text: str
    level: int
    """An index into `HEADINGS`."""


HEADINGS = (
    (Style(19, True, ACCENT), 0, 6),
    (Style(15, True, ACCENT), 22, 2),
    (Style(12, True, ACCENT), 16, 7),
    (Style(10.5, True), 9, 3),
    (Style(8.5, True, ACCENT), 6, 2),
)
"""The style, and the space above and below, of the title, a part, a section, a subheading and a caption."""
SECTION_LEVEL = 2


@dataclass(frozen=True, eq=False)
class Space(Strip):
    """Vertical white space."""

    height: float


@dataclass(frozen=True, eq=False)
class Rule(Strip):
    """A horizontal line."""

    colour: str = RULE
    weight: float = 0.4


@dataclass(frozen=True, eq=False)
class PageBreak(Strip):
    """Starts a new page, unless the current page is still empty."""


@dataclass(frozen=True, eq=False)
class Picture(Strip):
    """An image of a fixed size. It is never resized to fit, because its scale is part of the evidence."""

    image: QImage
    width: float
    height: float
    lossless: bool = True
    outlined: bool = True


@dataclass(frozen=True, eq=False)
class Gallery(Strip):
    """Pictures placed side by side, which wrap to a new row when the width is used up."""

    pictures: Sequence[Picture]


@dataclass(frozen=True, eq=False)
class Drawing(Strip):
    """A vector drawing, painted in points with its top left corner at the origin. The Word file gets an image of it."""

    height: float
    draw: Draw
    width: float = WIDTH


@dataclass(frozen=True, eq=False)
class Panel(Strip):
    """Content on a tinted background, with a coloured bar on its left."""

    cells: Sequence[Cell]
    alert: bool

    @property
    def colours(self) -> tuple[str, str]:
        """The colours of the background and of the bar."""
        return (ALERT_TINT, ALERT) if self.alert else (TINT, ACCENT)


@dataclass(frozen=True, eq=False)
class Table(Strip):
    """A table with a width and a default text style for each column."""

    widths: Sequence[float]
    rows: Sequence[Sequence[Cell]]
    header: Sequence[Cell]
    styles: Sequence[Style]
    ruled: bool


def isolated(name: str) -> str:
    """Wrap a name for use inside a sentence, so that Arabic or Hebrew letters do not reorder the words around it."""
    name = without_reordering(name)
    return f"\u2068{name}\u2069" if right_to_left_share(name) else name


def listed(names: Iterable[str]) -> str:
    """Join names as "A, B and C", with semicolons if any name contains a comma."""
    *first, last = list(names) or [""]
    separator = "; " if any("," in each for each in (*first, last)) else ", "
    return f"{separator.join(first)} and {last}" if first else last


def when(time: str) -> str:
    """Format an ISO 8601 time in UTC for printing."""
    return f"{time[:10]} {time[11:19]} UTC"


def right_to_left_share(text: str) -> float:
    """Return the fraction of a text's letters that are written from right to left."""
    kinds = Counter(() if text.isascii() else map(unicodedata.bidirectional, text))
    backwards = kinds["R"] + kinds["AL"] + kinds["RLO"]
    return backwards / max(1, backwards + kinds["L"])


def paragraphs_of(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each paragraph, with invisible direction overrides escaped, and whether it runs from right to left."""
    for each in _OVERRIDES.sub(lambda found: without_reordering(found[0]), text).splitlines():
        yield each, right_to_left_share(each) > 0.8 and "\u2068" not in each


def strips_in(cell: Cell, style: Style) -> Iterator[Strip]:
    """Flatten a table cell into elements. Plain strings get the given style."""
    if isinstance(cell, Strip):
        yield cell
    elif isinstance(cell, list):
        for part in cell:
            yield from strips_in(part, style)
    else:
        yield Text(cell, style) if isinstance(cell, str) else Text(*cell)


def together(strips: Iterable[Strip]) -> list[Strip]:
    """Return the elements marked to stay on one page with each other and with the element that follows."""
    return [replace(strip, keep_with_next=True) for strip in strips]


def paragraph(text: str, style: Style = BODY) -> list[Strip]:
    """Return a paragraph with space below it, or nothing if the text is empty."""
    return [Text(text, style), Space(5)] if text else []


def heading(text: str, level: int = SECTION_LEVEL) -> list[Strip]:
    """Return a heading that stays with what follows. `level` is an index into `HEADINGS`."""
    return [Heading(text, level, keep_with_next=True)]


def subheading(text: str) -> list[Strip]:
    """Return a heading one level below a section's."""
    return heading(text, SECTION_LEVEL + 1)


def caption(text: str) -> list[Strip]:
    """Return the smallest heading, for a table or a picture."""
    return heading(text, SECTION_LEVEL + 2)


def panel(*cells: Cell, alert: bool = False) -> list[Strip]:
    """Return a tinted panel with space below it. `alert` gives it the warning colours."""
    return [Panel(cells, alert), Space(7)]


def plate(*strips: Strip) -> list[Strip]:
    """Put elements on a page of their own. A picture among them may be as large as `WIDTH` by `PLATE_HEIGHT`."""
    return [PageBreak(), *strips, PageBreak()]


def column_widths(shares: Sequence[float]) -> list[float]:
    """Convert the relative widths of a table's columns to points."""
    return [share / sum(shares) * (WIDTH - GUTTER * (len(shares) - 1)) for share in shares]


def table(
    shares: Sequence[float],
    rows: Iterable[Sequence[Cell]],
    header: Sequence[str] = (),
    *,
    styles: Sequence[Style] = (),
    ruled: bool = True,
) -> Iterator[Strip]:
    """Yield a table across the whole text area. `shares` holds the relative widths of its columns."""
    styles = [*styles, *[CELL] * len(shares)][: len(shares)]
    titles = [(text, Style(7.2, True, MUTED, align=style.align)) for text, style in zip(header, styles, strict=False)]
    yield Table(column_widths(shares), list(rows), titles, styles, ruled)
    yield Space(7)


def facts(pairs: Iterable[tuple[str, Cell]]) -> Iterator[Strip]:
    """Return a table of labels and values, without the rows whose value is empty."""
    rows = [pair for pair in pairs if pair[1]]
    return table([1, 3.6], rows, styles=[Style(9, colour=MUTED), Style(9)], ruled=False)


def bullets(texts: Iterable[str], style: Style = CELL) -> Iterator[Strip]:
    """Return a bulleted list."""
    return table([1, 70], (["•", each] for each in texts), styles=[style, style], ruled=False)
