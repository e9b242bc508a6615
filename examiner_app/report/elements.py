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

from examiner_app.text import escape_bidi_controls

TEXT_WIDTH, TEXT_HEIGHT = 483.0, 722.0
"""The size of the text area on an A4 page with margins of 20 mm."""
PAGE_MARGIN = 56.0
PLATE_HEIGHT = 580.0
"""The tallest picture that leaves room on its page for a heading and a caption."""
GUTTER = 8.0
INK, MUTED, ACCENT, ALERT = "#1c2128", "#59636e", "#1f3f6e", "#9a3412"
RULE, TINT, ALERT_TINT = "#cdd3da", "#f1f4f8", "#fdf1e7"

_SANS = ["Segoe UI", "Noto Sans", "Helvetica Neue", "DejaVu Sans", "Liberation Sans", "Arial"]
_MONO = ["Consolas", "Noto Sans Mono", "Menlo", "DejaVu Sans Mono", "Liberation Mono", "Courier New"]
FONT_OVERSAMPLING = 10  # Qt's font sizes are whole pixels, so text is laid out this much larger than it is drawn
_OVERRIDES = re.compile("[\u202a-\u202e]")

Draw = Callable[[QPainter], None]


@dataclass(frozen=True)
class TextStyle:
    """The appearance of some text. `size` is in points."""

    size: float = 9.5
    bold: bool = False
    colour: str = INK
    mono: bool = False
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft

    def font(self) -> QFont:
        """Return the Qt font, which is `FONT_OVERSAMPLING` times larger than the text is drawn."""
        font = QFont(_MONO if self.mono else _SANS)
        font.setPixelSize(round(self.size * FONT_OVERSAMPLING))
        font.setBold(self.bold)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        # A ligature would be copied out of the PDF, and searched for, as one odd character.
        font.setFeature(QFont.Tag("liga"), 0)
        return font


BODY_STYLE = TextStyle()
STRONG = TextStyle(bold=True)
CELL_STYLE = TextStyle(8.5)
CELL_STRONG = TextStyle(8.5, bold=True)
NUMBER_STYLE = TextStyle(8.5, align=Qt.AlignmentFlag.AlignRight)
SMALL = TextStyle(7.5, colour=MUTED)
HASH = TextStyle(7.5, mono=True)


@dataclass(frozen=True, eq=False)
class ReportElement:
    """The base class of the report's elements, which are stacked vertically on a page or in a table cell."""

    keep_with_next: bool = field(default=False, kw_only=True)
    keep_with_previous: bool = field(default=False, kw_only=True)


Cell = str | tuple[str, TextStyle] | ReportElement | list["Cell"]


@dataclass(frozen=True, eq=False)
class TextBlock(ReportElement):
    """One or more paragraphs of plain text."""

    text: str
    style: TextStyle = BODY_STYLE


@dataclass(frozen=True, eq=False)
class HeadingBlock(ReportElement):
    """A heading, which becomes a real heading in the Word file."""

    text: str
    level: int
    """An index into `HEADINGS`."""


HEADINGS = (
    (TextStyle(19, True, ACCENT), 0, 6),
    (TextStyle(12, True, ACCENT), 16, 7),
    (TextStyle(10.5, True), 9, 3),
    (TextStyle(8.5, True, ACCENT), 6, 2),
)
"""The style, and the space above and below, of the title, a section, a subheading and a caption."""
SECTION_LEVEL = 1


@dataclass(frozen=True, eq=False)
class Space(ReportElement):
    """Vertical white space."""

    height: float


@dataclass(frozen=True, eq=False)
class Rule(ReportElement):
    """A horizontal line."""

    colour: str = RULE
    weight: float = 0.4


@dataclass(frozen=True, eq=False)
class PageBreak(ReportElement):
    """Starts a new page, unless the current page is still empty."""


@dataclass(frozen=True, eq=False)
class AnnexStart(ReportElement):
    """Starts the annex on a new page. Its pages are numbered from 1, so that it can be printed and filed by itself."""


@dataclass(frozen=True, eq=False)
class ContentsTable(ReportElement):
    """A table of contents, which gives the page on which each of these headings is printed."""

    headings: Sequence[HeadingBlock]


@dataclass(frozen=True, eq=False)
class Picture(ReportElement):
    """An image of a fixed size. It is never resized to fit, because its scale is part of the evidence."""

    image: QImage
    width: float
    height: float
    outlined: bool = True
    lossless: bool = True
    """It is False for an overview of a page, which is stored as a JPEG to keep the file small."""


@dataclass(frozen=True, eq=False)
class PictureRow(ReportElement):
    """Pictures placed side by side, which wrap to a new row when the width is used up."""

    pictures: Sequence[Picture]


@dataclass(frozen=True, eq=False)
class Drawing(ReportElement):
    """A vector drawing, painted in points with its top left corner at the origin. The Word file gets an image of it."""

    height: float
    draw: Draw
    width: float = TEXT_WIDTH


@dataclass(frozen=True, eq=False)
class TextPanel(ReportElement):
    """Content on a tinted background, with a coloured bar on its left."""

    cells: Sequence[Cell]
    alert: bool

    @property
    def colours(self) -> tuple[str, str]:
        """The colours of the background and of the bar."""
        return (ALERT_TINT, ALERT) if self.alert else (TINT, ACCENT)


@dataclass(frozen=True, eq=False)
class Table(ReportElement):
    """A table with a width and a default text style for each column."""

    widths: Sequence[float]
    rows: Sequence[Sequence[Cell]]
    header: Sequence[Cell]
    styles: Sequence[TextStyle]
    ruled: bool


def bidi_isolate(name: str) -> str:
    """Wrap a name for use inside a sentence, so that Arabic or Hebrew letters do not reorder the words around it."""
    name = escape_bidi_controls(name)
    return f"\u2068{name}\u2069" if right_to_left_share(name) else name


def join_names(names: Iterable[str]) -> str:
    """Join names as "A, B and C", with semicolons if any name contains a comma."""
    *first, last = list(names) or [""]
    separator = "; " if any("," in each for each in (*first, last)) else ", "
    return f"{separator.join(first)} and {last}" if first else last


def page_label(in_annex: bool) -> str:
    """Return the words that stand before a page's number at its foot."""
    return "Annex page" if in_annex else "Page"


def format_time(time: str) -> str:
    """Format an ISO 8601 time in UTC for printing."""
    return f"{time[:10]} {time[11:19]} UTC"


def right_to_left_share(text: str) -> float:
    """Return the fraction of a text's letters that are written from right to left."""
    kinds = Counter(() if text.isascii() else map(unicodedata.bidirectional, text))
    backwards = kinds["R"] + kinds["AL"] + kinds["RLO"]
    return backwards / max(1, backwards + kinds["L"])


def paragraphs_of(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each paragraph, with invisible direction overrides escaped, and whether it runs from right to left."""
    for each in _OVERRIDES.sub(lambda found: escape_bidi_controls(found[0]), text).splitlines():
        yield each, right_to_left_share(each) > 0.8 and "\u2068" not in each


def elements_in(cell: Cell, style: TextStyle) -> Iterator[ReportElement]:
    """Flatten a table cell into elements. Plain strings get the given style."""
    if isinstance(cell, ReportElement):
        yield cell
    elif isinstance(cell, list):
        for part in cell:
            yield from elements_in(part, style)
    else:
        yield TextBlock(cell, style) if isinstance(cell, str) else TextBlock(*cell)


def keep_together(strips: Iterable[ReportElement]) -> list[ReportElement]:
    """Return the elements marked to stay on one page with each other and with the element that follows."""
    return [replace(strip, keep_with_next=True) for strip in strips]


def paragraph(text: str, style: TextStyle = BODY_STYLE) -> list[ReportElement]:
    """Return a paragraph with space below it, or nothing if the text is empty."""
    return [TextBlock(text, style), Space(5)] if text else []


def heading_element(text: str, level: int = SECTION_LEVEL) -> list[ReportElement]:
    """Return a heading that stays with what follows. `level` is an index into `HEADINGS`."""
    return [HeadingBlock(text, level, keep_with_next=True)]


def subheading(text: str) -> list[ReportElement]:
    """Return a heading one level below a section's."""
    return heading_element(text, SECTION_LEVEL + 1)


def caption(text: str) -> list[ReportElement]:
    """Return the smallest heading, for a table or a picture."""
    return heading_element(text, SECTION_LEVEL + 2)


def panel(*cells: Cell, alert: bool = False) -> list[ReportElement]:
    """Return a tinted panel with space below it. `alert` gives it the warning colours."""
    return [TextPanel(cells, alert), Space(7)]


def plate(*strips: ReportElement) -> list[ReportElement]:
    """Return report elements arranged as a plate: a full-page illustration that has a page to itself."""
    return [PageBreak(), *strips, PageBreak()]


def column_widths(shares: Sequence[float]) -> list[float]:
    """Convert the relative widths of a table's columns to points."""
    return [share / sum(shares) * (TEXT_WIDTH - GUTTER * (len(shares) - 1)) for share in shares]


def table(
    shares: Sequence[float],
    rows: Iterable[Sequence[Cell]],
    header: Sequence[str] = (),
    *,
    styles: Sequence[TextStyle] = (),
    ruled: bool = True,
) -> Iterator[ReportElement]:
    """Yield a table across the whole text area. `shares` holds the relative widths of its columns."""
    styles = [*styles, *[CELL_STYLE] * len(shares)][: len(shares)]
    titles = [
        (text, TextStyle(7.2, True, MUTED, align=style.align)) for text, style in zip(header, styles, strict=False)
    ]
    yield Table(column_widths(shares), list(rows), titles, styles, ruled)
    yield Space(7)


def key_value_table(pairs: Iterable[tuple[str, Cell]]) -> Iterator[ReportElement]:
    """Return a table of labels and values, without the rows whose value is empty."""
    rows = [pair for pair in pairs if pair[1]]
    return table([1, 3.6], rows, styles=[TextStyle(9, colour=MUTED), TextStyle(9)], ruled=False)


def bullets(texts: Iterable[str], style: TextStyle = CELL_STYLE) -> Iterator[ReportElement]:
    """Return a bulleted list."""
    return table([1, 70], (["•", each] for each in texts), styles=[style, style], ruled=False)
