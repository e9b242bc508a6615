"""Renders a report as an editable Word file, with real headings, tables and pictures."""

import io
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from itertools import count
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor
from docx.table import Table, _Cell, _Row
from docx.text.paragraph import Paragraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter

from examiner_app import __version__
from examiner_app.report import elements, figures
from examiner_app.report.elements import GUTTER, PAGE_MARGIN, TEXT_WIDTH, Cell, ReportElement, TextStyle
from examiner_app.report.pages import Page, lay_out_pages

_SANS, _MONO = "Arial", "Courier New"
_HEADINGS = ("Title", "Heading 1", "Heading 2", "Heading 3")
_ALIGNMENTS = {
    Qt.AlignmentFlag.AlignRight: WD_ALIGN_PARAGRAPH.RIGHT,
    Qt.AlignmentFlag.AlignHCenter: WD_ALIGN_PARAGRAPH.CENTER,
}
_MIRRORED_ALIGNMENTS = {
    Qt.AlignmentFlag.AlignLeft: WD_ALIGN_PARAGRAPH.RIGHT,
    Qt.AlignmentFlag.AlignRight: WD_ALIGN_PARAGRAPH.LEFT,
}
"""Word swaps left and right in a right-to-left paragraph. These values put it on the same side as in the PDF."""
_PIXELS_PER_POINT = 4
"""The resolution of drawings. It equals 288 dpi, which prints sharply."""
_TWIPS = 20
"""The number of twips, Word's unit of length, in one point."""
_LINE, _LONGEST_UNSPLIT = 30, 800
"""The characters that a paragraph or picture counts for, and the most characters in a row that is kept on one page."""
_OUTLINE = (
    f'<a:ln {nsdecls("a")} w="{Pt(0.4)}"><a:solidFill><a:srgbClr val="{elements.RULE[1:]}"/></a:solidFill></a:ln>'
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RIGHT_TO_LEFT_RUN = re.compile(rf"([{_RIGHT_TO_LEFT}](?:(?:[^\w\u200e]|[\d{_RIGHT_TO_LEFT}])*[{_RIGHT_TO_LEFT}])?)")
"""Matches Hebrew or Arabic text, with the spaces, digits and punctuation inside it."""
_ISOLATES = {0x2068: "\u200e", 0x2069: "\u200e"}
"""Word draws Unicode's isolate characters as boxes. A left-to-right mark on each side of a name has the same effect."""


def render_docx(strips: Iterable[ReportElement], title: str, footer: str, checkpoint: Callable[[], None]) -> bytes:
    """Return the bytes of a Word file with these elements. `checkpoint` may raise an exception to cancel."""
    strips = list(strips)
    writer = _Writer(title, footer, lay_out_pages(strips, checkpoint))
    for strip in strips:
        checkpoint()
        writer.add(strip)
    writer.end_part()
    file = io.BytesIO()
    writer.document.save(file)
    return file.getvalue()


def _safe(text: str) -> str:
    return _NOT_XML.sub(lambda found: f"[U+{ord(found[0]):04X}]", text).translate(_ISOLATES)


def _element(tag: str, *children: Any, **attributes: object) -> Any:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def _line(side: str, colour: str, weight: float) -> Any:
    return _element(side, val="single", sz=round(weight * 8), space=0, color=colour[1:])


def _apply_style(named: Any, style: TextStyle, above: float = 0, below: float = 0) -> None:
    """Give a named Word style the report's appearance in place of the template's."""
    for old in named.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
        old.getparent().remove(old)
    font, form = named.font, named.paragraph_format
    font.name, font.size, font.bold = _MONO if style.mono else _SANS, Pt(style.size), style.bold
    # Word takes the font, size and weight of Arabic and Hebrew text from separate complex-script properties.
    named.element.rPr.rFonts.set(qn("w:cs"), font.name)
    named.element.rPr.sz.addnext(_element("szCs", val=named.element.rPr.sz.get(qn("w:val"))))
    font.cs_bold = style.bold
    font.color.rgb = RGBColor.from_string(style.colour[1:].upper())
    form.space_before, form.space_after, form.line_spacing = Pt(above), Pt(below), 1.1
    form.alignment = _ALIGNMENTS.get(style.align)


def _add_runs(line: Paragraph, text: str, *, right_to_left: bool = False) -> None:
    """Append text to a paragraph, with its Arabic and Hebrew in runs of their own."""
    for index, piece in enumerate(_RIGHT_TO_LEFT_RUN.split(_safe(text))):
        if piece:
            run = line.add_run(piece)
            if index % 2 or (right_to_left and not any(map(str.isalpha, piece))):
                run.font.rtl = True


def _add_field(line: Paragraph, instruction: str, expected: int) -> None:
    """Append a number that Word computes. It shows as `expected` until Word has done so."""
    line.add_run()._r.append(_element("fldChar", fldCharType="begin"))
    code = _element("instrText")
    code.text = instruction
    line.add_run()._r.append(code)
    line.add_run()._r.append(_element("fldChar", fldCharType="separate"))
    line.add_run(str(expected))
    line.add_run()._r.append(_element("fldChar", fldCharType="end"))


class _Writer:
    def __init__(self, title: str, footer: str, pages: Sequence[Page]) -> None:
        self.document = docx.Document()
        about = self.document.core_properties
        about.title, about.author, about.comments = _safe(title)[:255], f"Examiner {__version__}", ""
        about.created = about.modified = datetime.now(UTC)
        for name, look in zip(("Normal", *_HEADINGS), ((elements.BODY_STYLE, 0, 0), *elements.HEADINGS), strict=True):
            _apply_style(self.document.styles[name], *look)
        self._styles = {elements.BODY_STYLE: "Normal"}
        self._last: Paragraph | None = None
        """The last paragraph of the body, or None if the body ends in a table."""
        self._starts_page = False
        page = self.document.sections[0]
        page.page_width, page.page_height = Mm(210), Mm(297)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Pt(PAGE_MARGIN)
        page.footer_distance = Pt(PAGE_MARGIN / 2)
        self._footer, self._in_annex, self._pages = footer, False, pages
        self._bookmarks: dict[ReportElement, str] = {}
        """The name of the bookmark of each heading that a table of contents lists."""
        self._bookmark_ids = count()
        # Word breaks the pages in its own places, so it must compute the page numbers when it opens the file.
        self.document.settings.element.find(qn("w:compat")).addprevious(_element("updateFields", val="true"))

    def end_part(self) -> None:
        """End the statement or the annex, and give its pages a footer that counts them."""
        end = f"_End{'Annex' if self._in_annex else 'Statement'}"
        self._bookmark(end)
        footer = self.document.sections[-1].footer
        footer.is_linked_to_previous = False
        line = footer.paragraphs[0]
        line._p.style = self._style(elements.SMALL)
        line.paragraph_format.tab_stops.add_tab_stop(Pt(TEXT_WIDTH), WD_TAB_ALIGNMENT.RIGHT)
        _add_runs(line, f"{self._footer}\t{elements.page_label(self._in_annex)} ")
        _add_field(line, "PAGE", 1)
        line.add_run(" of ")
        _add_field(line, f"PAGEREF {end}", sum(each.in_annex == self._in_annex for each in self._pages))

    def _start_annex(self) -> None:
        self.end_part()
        numbering = _element("pgNumType", start=1)
        self.document.add_section()._sectPr.find(qn("w:pgMar")).addnext(numbering)
        self._in_annex, self._last, self._starts_page = True, None, False

    def _bookmark(self, name: str) -> None:
        """Put a bookmark at the present end of the document."""
        line, number = self._last or self.document.add_paragraph(), next(self._bookmark_ids)
        if not line.runs:
            line.add_run(" ")  # LibreOffice drops an empty last paragraph, and its bookmark with it.
        line._p.extend([_element("bookmarkStart", id=number, name=name), _element("bookmarkEnd", id=number)])

    def _contents(self, table: elements.ContentsTable) -> None:
        numbers = {heading: page.number for page in self._pages for heading in page.headings}
        rows, width = -(-len(table.headings) // 2), TEXT_WIDTH / 2
        cells = self._grid(table, [width, width], 0, GUTTER / 2).add_row().cells
        for index, heading in enumerate(table.headings):
            name = self._bookmarks.setdefault(heading, f"_Toc{len(self._bookmarks) + 1}")
            cell = cells[index // rows]
            line = cell.add_paragraph() if index % rows else cell.paragraphs[0]
            line._p.style = self._style(elements.CELL_STYLE)
            line.paragraph_format.tab_stops.add_tab_stop(
                Pt(width - 2 * GUTTER), WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.DOTS
            )
            _add_runs(line, f"{heading.text}\t")
            _add_field(line, f"PAGEREF {name} \\h", numbers[heading])

    def _style(self, style: TextStyle) -> str:
        """Return the id of a named Word style, with which a laboratory can restyle all such text at once."""
        if style not in self._styles:
            name = f"Report {style.size:g} pt {len(self._styles)}"
            named = self.document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            _apply_style(named, style)
            self._styles[style] = named.style_id
        return self._styles[style]

    def _paragraph(self, strip: ReportElement, cell: _Cell | None) -> Paragraph:
        made = (cell or self.document).add_paragraph()
        if strip.keep_with_next:
            made.paragraph_format.keep_with_next = True
        if cell is None:
            made.paragraph_format.page_break_before = self._starts_page or None
            self._last, self._starts_page = made, False
        return made

    def add(self, strip: ReportElement, cell: _Cell | None = None) -> None:
        """Append an element to the document, or to a table cell."""
        if strip.keep_with_previous and self._last and not cell:
            self._last.paragraph_format.keep_with_next = True
        match strip:
            case elements.TextBlock():
                self._text(strip, strip.text, self._style(strip.style), cell, strip.style.align)
            case elements.HeadingBlock():
                self._text(strip, strip.text, _HEADINGS[strip.level].replace(" ", ""), cell)
                if strip in self._bookmarks:
                    self._bookmark(self._bookmarks[strip])
            case elements.ContentsTable():
                self._contents(strip)
            case elements.AnnexStart():
                self._start_annex()
            case elements.Space() if self._last and not cell:
                form = self._last.paragraph_format
                form.space_after = Pt(strip.height + (form.space_after.pt if form.space_after else 0))
            case elements.Space() if not self._starts_page:
                self._paragraph(strip, cell).paragraph_format.line_spacing = Pt(strip.height)
            case elements.Rule():
                line = self._paragraph(strip, cell)
                line.paragraph_format.line_spacing = Pt(1)
                spacing = line._p.xpath("w:pPr/w:spacing")[0]
                spacing.addprevious(_element("pBdr", _line("bottom", strip.colour, strip.weight)))
            case elements.PageBreak():
                self._starts_page = True
            case elements.Picture():
                self._pictures(self._paragraph(strip, cell), [strip])
            case elements.PictureRow():
                self._pictures(self._paragraph(strip, cell), strip.pictures)
            case elements.Drawing():
                self._pictures(self._paragraph(strip, cell), [_picture_of(strip)])
            case elements.TextPanel():
                self._panel(strip)
            case elements.Table() if strip.rows:
                self._table(strip)

    def _text(
        self,
        strip: ReportElement,
        text: str,
        style: str,
        cell: _Cell | None,
        align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
    ) -> None:
        for each, right_to_left in elements.paragraphs_of(text):
            made = self._paragraph(strip, cell)
            made._p.style = style
            if right_to_left:
                made._p.get_or_add_pPr().append(_element("bidi"))
                made.paragraph_format.alignment = _MIRRORED_ALIGNMENTS.get(align)
            _add_runs(made, each, right_to_left=right_to_left)

    def _pictures(self, line: Paragraph, pictures: Iterable[elements.Picture]) -> None:
        line.paragraph_format.space_after, line.paragraph_format.line_spacing = Pt(2), 1
        for number, each in enumerate(pictures):
            file = io.BytesIO(figures.encode_image(each.image, lossless=each.lossless))
            shape = line.add_run(" " if number else "").add_picture(file, Pt(each.width), Pt(each.height))
            shape._inline.attrib.update(dict.fromkeys(("distL", "distR", "distT", "distB"), "0"))
            if each.outlined:  # without an outline, neighbouring crops would look like one word
                shape._inline.graphic.graphicData.pic.spPr.append(parse_xml(_OUTLINE))

    def _grid(self, strip: ReportElement, widths: Iterable[float], padding: float, indent: float, *lines: Any) -> Table:
        if self._starts_page:
            self._paragraph(strip, None).paragraph_format.line_spacing = Pt(1)
        made, self._last = self.document.add_table(0, 0), None
        made.autofit = False
        for width in widths:
            made.add_column(Pt(width))
        sides = {"top": padding, "left": indent, "bottom": padding, "right": indent}
        margins = (_element(side, w=round(size * _TWIPS), type="dxa") for side, size in sides.items())
        layout = made._tbl.xpath("w:tblPr/w:tblLayout")[0]
        layout.addprevious(_element("tblBorders", *lines))
        layout.addnext(_element("tblCellMar", *margins))
        return made

    def _fill(self, cell: _Cell, content: Cell, style: TextStyle, *, keep: bool) -> None:
        blank = cell.paragraphs[0]._p
        strips = elements.elements_in(content, style)
        for strip in elements.keep_together(strips) if keep else strips:
            self.add(strip, cell)
        if blank.getnext() is None:
            blank.style = self._style(style)
        else:
            cell._tc.remove(blank)

    def _panel(self, panel: elements.TextPanel) -> None:
        tint, bar = panel.colours
        row = self._grid(panel, [TEXT_WIDTH], 6, 10, _line("left", bar, 2.5)).add_row()
        row.cells[0]._tc.get_or_add_tcPr().append(_element("shd", val="clear", color="auto", fill=tint[1:]))
        self._fill(row.cells[0], list(panel.cells), elements.BODY_STYLE, keep=panel.keep_with_next)
        _hold_together(row)

    def _table(self, table: elements.Table) -> None:
        lines = [_line(side, elements.RULE, 0.5) for side in ("bottom", "insideH") if table.ruled]
        made = self._grid(table, [each + GUTTER for each in table.widths], 3 if table.ruled else 1, GUTTER / 2, *lines)
        for cells in filter(None, (table.header, *table.rows)):
            row, heads = made.add_row(), cells is table.header
            for cell, content, style in zip(row.cells, cells, table.styles, strict=False):
                self._fill(cell, content, style, keep=heads or table.keep_with_next)
            _hold_together(row)
            if heads:
                row._tr.get_or_add_trPr().append(_element("tblHeader"))


def _hold_together(row: _Row) -> None:
    """Keep a short table row on one page. Word would cut off an unsplittable row that is taller than a page."""
    parts = list(row._tr.iter(qn("w:t"), qn("w:p"), qn("w:drawing")))
    if sum(len(each.text or "") if each.tag == qn("w:t") else _LINE for each in parts) < _LONGEST_UNSPLIT:
        row._tr.get_or_add_trPr().append(_element("cantSplit"))


def _picture_of(drawing: elements.Drawing) -> elements.Picture:
    width, height = (max(1, round(each * _PIXELS_PER_POINT)) for each in (drawing.width, drawing.height))
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.scale(_PIXELS_PER_POINT, _PIXELS_PER_POINT)
        drawing.draw(painter)
    return elements.Picture(image, drawing.width, drawing.height, outlined=False)
