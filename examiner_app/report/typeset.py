"""What a report is made of: text, tables, panels and pictures. Lengths are in points.

A section is a run of these strips. `pages` sets them as a PDF and `word_file` as a Word file, so both say the same.
Nothing here knows any markup, so whatever an examiner typed is shown as typed.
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
"""Of the text on A4, with margins of 20 mm."""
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


@dataclass(frozen=True, eq=False)
class Strip:
    """One piece of a report. Each stands below the last, on the page or in a cell."""

    keep_with_next: bool = field(default=False, kw_only=True)
    keep_with_previous: bool = field(default=False, kw_only=True)


Cell = str | tuple[str, Style] | Strip | list["Cell"]


@dataclass(frozen=True, eq=False)
class Text(Strip):
    text: str
    style: Style = BODY


@dataclass(frozen=True, eq=False)
class Heading(Strip):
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
    height: float


@dataclass(frozen=True, eq=False)
class Rule(Strip):
    colour: str = RULE
    weight: float = 0.4


@dataclass(frozen=True, eq=False)
class PageBreak(Strip):
    """What follows starts a page, unless it does so anyway."""


@dataclass(frozen=True, eq=False)
class Picture(Strip):
    """Pixels at a stated size, which is never altered to fit: a picture's scale is evidence."""

    image: QImage
    width: float
    height: float
    lossless: bool = True
    outlined: bool = True


@dataclass(frozen=True, eq=False)
class Gallery(Strip):
    """Pictures side by side, going on to a new line where the width is used up."""

    pictures: Sequence[Picture]


@dataclass(frozen=True, eq=False)
class Drawing(Strip):
    """Painted in points, with its top left at the origin. A Word file gets a picture of it."""

    height: float
    draw: Draw
    width: float = WIDTH


@dataclass(frozen=True, eq=False)
class Panel(Strip):
    cells: Sequence[Cell]
    alert: bool

    @property
    def colours(self) -> tuple[str, str]:
        """Its tint and its bar."""
        return (ALERT_TINT, ALERT) if self.alert else (TINT, ACCENT)


@dataclass(frozen=True, eq=False)
class Table(Strip):
    widths: Sequence[float]
    rows: Sequence[Sequence[Cell]]
    header: Sequence[Cell]
    styles: Sequence[Style]
    ruled: bool


def isolated(name: str) -> str:
    """A name for use inside a sentence: one in Arabic or Hebrew must not reorder its neighbours."""
    name = without_reordering(name)
    return f"\u2068{name}\u2069" if right_to_left_share(name) else name


def listed(names: Iterable[str]) -> str:
    """Such as "A, B and C". Semicolons part names that hold commas."""
    *first, last = list(names) or [""]
    separator = "; " if any("," in each for each in (*first, last)) else ", "
    return f"{separator.join(first)} and {last}" if first else last


def when(time: str) -> str:
    return f"{time[:10]} {time[11:19]} UTC"


def right_to_left_share(text: str) -> float:
    kinds = Counter(() if text.isascii() else map(unicodedata.bidirectional, text))
    backwards = kinds["R"] + kinds["AL"] + kinds["RLO"]
    return backwards / max(1, backwards + kinds["L"])


def paragraphs_of(text: str) -> Iterator[tuple[str, bool]]:
    """Each with its hidden reorderings spelt out, and whether it runs from right to left."""
    for each in _OVERRIDES.sub(lambda found: without_reordering(found[0]), text).splitlines():
        yield each, right_to_left_share(each) > 0.8 and "\u2068" not in each


def strips_in(cell: Cell, style: Style) -> Iterator[Strip]:
    if isinstance(cell, Strip):
        yield cell
    elif isinstance(cell, list):
        for part in cell:
            yield from strips_in(part, style)
    else:
        yield Text(cell, style) if isinstance(cell, str) else Text(*cell)


def space(height: float, *, keep: bool = False) -> Strip:
    return Space(height, keep_with_next=keep)


def rule(colour: str = RULE, weight: float = 0.4, *, keep: bool = False) -> Strip:
    return Rule(colour, weight, keep_with_next=keep)


def together(strips: Iterable[Strip]) -> list[Strip]:
    """Held to each other and to whatever follows."""
    return [replace(strip, keep_with_next=True) for strip in strips]


def paragraph(text: str, style: Style = BODY) -> list[Strip]:
    return [Text(text, style), space(5)] if text else []


def heading(text: str, level: int = SECTION_LEVEL) -> list[Strip]:
    return [Heading(text, level, keep_with_next=True)]


def subheading(text: str) -> list[Strip]:
    return heading(text, SECTION_LEVEL + 1)


def caption(text: str) -> list[Strip]:
    return heading(text, SECTION_LEVEL + 2)


def panel(*cells: Cell, alert: bool = False) -> list[Strip]:
    """Text on a tint, with a bar down its side."""
    return [Panel(cells, alert), space(7)]


def plate(*strips: Strip) -> list[Strip]:
    """On a page of their own. A picture among them may be `WIDTH` by `PLATE_HEIGHT`."""
    return [PageBreak(), *strips, PageBreak()]


def column_widths(shares: Sequence[float]) -> list[float]:
    """In a table whose columns have these relative widths."""
    return [share / sum(shares) * (WIDTH - GUTTER * (len(shares) - 1)) for share in shares]


def table(
    shares: Sequence[float],
    rows: Iterable[Sequence[Cell]],
    header: Sequence[str] = (),
    *,
    styles: Sequence[Style] = (),
    ruled: bool = True,
) -> Iterator[Strip]:
    """`shares` are the columns' relative widths."""
    styles = [*styles, *[CELL] * len(shares)][: len(shares)]
    titles = [(text, Style(7.2, True, MUTED, align=style.align)) for text, style in zip(header, styles, strict=False)]
    yield Table(column_widths(shares), list(rows), titles, styles, ruled)
    yield space(7)


def facts(pairs: Iterable[tuple[str, Cell]]) -> Iterator[Strip]:
    """Labelled values. Those that are empty are left out."""
    rows = [pair for pair in pairs if pair[1]]
    return table([1, 3.6], rows, styles=[Style(9, colour=MUTED), Style(9)], ruled=False)


def bullets(texts: Iterable[str], style: Style = CELL) -> Iterator[Strip]:
    return table([1, 70], (["•", each] for each in texts), styles=[style, style], ruled=False)
