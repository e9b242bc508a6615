import io

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examiner_app.case.file import Case
from examiner_app.cli.main import main
from examiner_app.report import elements, word_file
from examiner_app.report.pdf import Report, write_word

pytestmark = pytest.mark.usefixtures("qapp")


def text_of(document):
    return ["".join(each.xpath(".//w:t/text()")) for each in document.element.body.xpath(".//w:p")]


def texts_in(cell):
    for strip in elements.elements_in(cell, elements.BODY_STYLE):
        if isinstance(strip, elements.TextBlock | elements.HeadingBlock):
            yield from strip.text.splitlines()
        elif isinstance(strip, elements.TextPanel):
            yield from texts_in(list(strip.cells))
        elif isinstance(strip, elements.Table):
            yield from texts_in([list(row) for row in (strip.header, *strip.rows)])


def test_the_word_file_says_what_the_pdf_says_under_real_headings_with_pictures_at_their_size(case, tmp_path):
    expected = [text for strips in Report.of(case).written.values() for text in texts_in(strips) if text.isascii()]
    write_word(case, tmp_path / "report.docx")
    document = docx.Document(tmp_path / "report.docx")
    found = iter(text_of(document))
    assert len(expected) > 100 and [each for each in expected if each not in found] == []
    assert "2  Items received" in [each.text for each in document.paragraphs if each.style.name == "Heading 1"]
    assert any(each.width.pt == pytest.approx(116 / 300 * 72 * 1.5, 0.01) for each in document.inline_shapes)
    assert "Editable copy" in document.sections[0].footer.paragraphs[0].text
    assert case.trail()[-1].action == "Write Word report" and not case.contents.issued


def test_arabic_and_hebrew_have_their_direction_font_size_and_weight():
    strips = [
        elements.TextBlock("שלום עולם.", elements.STRONG),
        elements.TextBlock(f"Lead: {elements.bidi_isolate('سعيد علي')}, page 1"),
    ]
    hebrew, mixed = docx.Document(io.BytesIO(word_file.render_docx(strips, "", "", lambda: None))).paragraphs
    assert hebrew._p.xpath("w:pPr/w:bidi") and all(run.font.rtl for run in hebrew.runs)
    assert not mixed._p.xpath("w:pPr/w:bidi") and [run.text for run in mixed.runs if run.font.rtl] == ["سعيد علي"]
    style = hebrew.style
    assert style.font.cs_bold and style.element.xpath("w:rPr/w:rFonts/@w:cs | w:rPr/w:szCs/@w:val") == ["Arial", "19"]


@settings(max_examples=15)
@given(st.text(st.characters(codec="utf-8"), max_size=12).map("a{}z".format))
def test_any_text_makes_a_file_that_opens_and_keeps_its_letters(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.docx"
    path.write_bytes(
        word_file.render_docx([*elements.paragraph(text), *elements.panel(text)], text, text, lambda: None)
    )
    assert {each for each in text if each.isalnum()} <= set("".join(text_of(docx.Document(path))))


def test_the_command_writes_a_word_file_and_the_trail_by_itself(empty, tmp_path):
    empty.close()
    calls = [("r.docx",), ("t.pdf", "--trail"), ("t.csv", "--trail")]
    assert [main(["report", str(empty.path), str(tmp_path / name), *more]) for name, *more in calls] == [0, 0, 2]
    assert "The question" in text_of(docx.Document(tmp_path / "r.docx"))
    with Case.open(empty.path) as case:
        assert [each.action for each in case.trail()[-2:]] == ["Write Word report", "Write audit trail"]
