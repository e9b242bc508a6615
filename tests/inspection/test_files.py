"""What the structure of a file shows."""

import io
import json
import zipfile

import numpy as np
import pytest
from pyhanko.pdf_utils.generic import StreamObject
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter

from examiner_app.case.keys import SigningKey
from examiner_app.case.review.signed_pdf import seal_pdf
from examiner_app.cli.main import main
from examiner_app.inspection.documents import inspect_document
from examiner_app.inspection.figures import file_pictures
from examiner_app.inspection.wording import NOTHING_FOUND, fact_rows
from examiner_app.scans.read import read_page

SCAN = "q 595 0 0 842 0 0 cm /Scan Do Q\n"


def kinds(data):
    return [(each.kind.value, each.page) for each in inspect_document(data).findings]


@pytest.fixture(scope="module")
def sheet(make):
    pixels, writing = np.full((2406, 1700), 255, np.uint8), make.handwriting()
    pixels[: len(writing)] = writing
    return pixels


def test_untouched_files_have_no_findings_and_say_how_they_were_made(make, sheet):
    recognised = SCAN + "3 Tr " + make.typed_text()
    for page, made in (
        ({"content": make.typed_text()}, "Typed in Times"),
        ({"content": SCAN, "pictures": {"Scan": sheet}}, "Scanned at 206 dpi"),
        ({"content": recognised, "pictures": {"Scan": sheet}}, "Scanned at 206 dpi, with recognised (OCR) text"),
    ):
        found = inspect_document(make.pdf(page))
        assert not found.findings and fact_rows((), dict(enumerate(found.pages))) == [("Page 1", made)]


@pytest.mark.parametrize("changed", [0, 1, 2])
def test_an_earlier_revision_is_quoted_and_drawn_even_among_identical_pages(make, changed):
    data = make.revised(make.pdf(*[{"content": make.typed_text()}] * 3), changed, make.typed_text("15,000"))
    (finding,) = inspect_document(data).findings
    assert (finding.kind, finding.page, finding.earlier.changes) == ("revision", changed, (("5,000", "15,000"),))
    before, after = file_pictures(finding, data, read_page(data, changed))
    assert before.pixels.shape == after.pixels.shape and (before.pixels != after.pixels).any()


def test_a_change_after_a_digital_signature_is_reported(make):
    signed = seal_pdf(make.pdf({"content": make.typed_text()}), "0" * 64, SigningKey.create("First"))
    found = inspect_document(signed)
    assert not found.findings and [(each.signer, each.intact) for each in found.files[0].signatures] == [
        ("First", True)
    ]
    writer = IncrementalPdfFileWriter(io.BytesIO(signed))
    page = writer.find_page_for_modification(0)[0].get_object()
    page["/Contents"] = writer.add_object(StreamObject(stream_data=make.typed_text("15,000").encode()))
    writer.update_container(page)
    writer.write(saved := io.BytesIO())
    found = inspect_document(saved.getvalue())
    assert "after the digital signature" in found.findings[0].message
    assert found.files[0].signatures[0].changed_pages == (0,)


@pytest.mark.parametrize(
    "trick",
    [
        "BT /F 11 Tf 65 400 Td (Void after May) Tj ET 1 g 60 390 200 30 re f",
        "BT /F 11 Tf 65 400 Td (Void after May) Tj ET 1 0 0 rg 60 390 200 30 re f",
        "1 g BT /F 11 Tf 65 400 Td (Void after May) Tj ET",
        "BT /F 11 Tf 65 900 Td (Void after May) Tj ET",
    ],
)
def test_text_that_a_viewer_does_not_show_is_quoted(make, trick):
    (finding,) = inspect_document(make.pdf({"content": make.typed_text() + trick})).findings
    assert finding.kind == "hidden-content" and '"Void after May"' in finding.message


def test_the_writing_under_a_white_box_is_shown(make, sheet):
    data = make.pdf({"content": SCAN + "1 g 100 700 250 80 re f", "pictures": {"Scan": sheet}})
    (finding,) = inspect_document(data).findings
    shown, uncovered = file_pictures(finding, data, read_page(data, 0))
    assert finding.kind == "hidden-content" and (uncovered.pixels < 128).mean() > (shown.pixels < 128).mean() + 0.005


def test_the_overlapping_parts_of_a_diagram_hide_nothing(make):
    diagram = "2 w 100 300 m 150 400 200 250 300 380 c S 0 1 0 rg 120 280 120 120 re f"
    assert kinds(make.pdf({"content": make.typed_text() + diagram})) == []


def test_a_placed_signature_is_found_and_a_letterhead_is_not(make, sheet):
    pictures = {"Name": np.ascontiguousarray(sheet[60:260, 60:700])}
    for height, expected in ((200, [("placed-image", 0)]), (790, [])):
        content = make.typed_text() + f"q 128 0 0 40 80 {height} cm /Name Do Q"
        assert kinds(make.pdf({"content": content, "pictures": pictures})) == expected


@pytest.mark.parametrize("odd", [{"font": "Helvetica"}, {"left": 75}, {"size": 10}])
def test_a_page_in_another_typeface_size_or_margin_is_odd(make, odd):
    usual, style = {"content": make.typed_text()}, {key: odd[key] for key in odd.keys() - {"font"}}
    assert kinds(make.pdf(usual, odd | {"content": make.typed_text(**style)}, usual)) == [("odd-page", 1)]


W = 'xmlns:w="w" xmlns:a="a"'


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<w:r><w:t>Plain</w:t></w:r>", []),
        ('<w:del w:author="A"><w:r><w:delText>5,000</w:delText></w:r></w:del>', [("revision", None)]),
        ("<w:r><w:rPr><w:vanish/></w:rPr><w:t>Void</w:t></w:r>", [("hidden-content", None)]),
        ("<a:blip/><w:anchor><w:wsp><w:spPr><a:solidFill/></w:spPr></w:wsp></w:anchor>", [("hidden-content", None)]),
        ("<a:blip/><w:anchor><w:wsp><w:spPr><a:noFill/></w:spPr></w:wsp></w:anchor>", []),
    ],
)
def test_a_word_file_shows_its_tracked_changes_hidden_text_and_covering_shapes(body, expected):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("word/document.xml", f"<w:document {W}>{body}</w:document>")
    assert kinds(packed.getvalue()) == expected


def test_the_command_reports_each_file_and_never_calls_one_unaltered(make, tmp_path, capsys):
    plain = make.pdf({"content": make.typed_text()})
    files = {"plain.pdf": plain, "revised.pdf": make.revised(plain, 0, make.typed_text("9")), "broken.pdf": b"%PDF-1."}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    assert main(["inspect", *(str(tmp_path / name) for name in files), "--json"]) == 1
    first, second, third = json.loads(capsys.readouterr().out)["results"]
    assert (first["findings"], first["notes"]) == ([], [NOTHING_FOUND])
    assert [each["kind"] for each in second["findings"]] == ["revision"] and third["error"]
