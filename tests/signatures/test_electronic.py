"""Signatures in PDFs and from pads: pictures, drawings, typed names, and contracts with several signatures."""

import io
import json
import shutil

import cv2
import numpy as np
import pikepdf
import pytest

from examiner_app.cli.main import main
from examiner_app.layout.geometry import pairwise_iou
from examiner_app.scans.placed import Origin, PlacedObject
from examiner_app.signatures.detection import find_signatures
from examiner_app.signatures.specimen import SignatureSpecimen
from examiner_training.synthetic import sign

TERMS = "".join(f"BT /F 11 Tf 65 {770 - 16 * n} Td (The borrower shall repay the loan.) Tj ET\n" for n in range(6))


@pytest.fixture
def results(capsys):
    def run(known, scan):
        assert main(["signature", "--json", "--known", str(known), str(scan)]) == 0
        return json.loads(capsys.readouterr().out)["results"]

    return run


def typed_pdf(path, content, picture=None):
    """Write a page of typed terms, followed by `content`, which can draw the grey `picture` as /P."""
    document = pikepdf.new()
    page, pictures = document.add_blank_page(page_size=(595, 842)), {}
    if picture is not None:
        image = pictures["/P"] = document.make_stream(picture.tobytes())
        image.Subtype, image.ColorSpace = pikepdf.Name.Image, pikepdf.Name.DeviceGray
        image.Height, image.Width, image.BitsPerComponent = *picture.shape, 8
    font = {"/Type": pikepdf.Name.Font, "/Subtype": pikepdf.Name.Type1, "/BaseFont": pikepdf.Name("/Times-Italic")}
    page.Resources = pikepdf.Dictionary({"/Font": {"/F": font}, "/XObject": pictures})
    page.Contents = document.make_stream((TERMS + content).encode())
    document.save(saved := io.BytesIO())
    path.write_bytes(saved.getvalue())
    return path


def has_no_ratio(result):
    return all(each["log10_lr"] is None for each in result["candidates"])


def test_every_signature_of_a_contract_has_its_own_result(contract, results):
    folder, boxes = contract
    found = results(folder / "known", folder / "contract.tif")
    assert [(each["kind"], each["page"]) for each in found] == [
        *(("signature", page) for page in (0, 0, 2, 2)),
        *(("initials", page) for page in (0, 1, 2)),
    ]
    assert all(pairwise_iou([each["box"]], boxes[each["page"]]).max() > 0.8 for each in found)
    firsts = [(each["candidates"][0]["writer"], each["candidates"][0]["log10_lr"] > 0) for each in found[:4]]
    assert firsts == [("Borrower", True), ("Lender", True), ("Borrower", False), ("Lender", True)]
    assert all(map(has_no_ratio, found[4:])) and found[0]["measures_doubt"] and not found[1]["measures_doubt"]


@pytest.mark.parametrize("stretch", [1, 1.8])
def test_a_placed_picture_is_said_to_be_one_and_is_taken_in_its_own_proportions(files, results, tmp_path, stretch):
    rows, columns = (pixels := sign(0, 50)).shape
    placing = f"q {columns * 0.2 * stretch} 0 0 {rows * 0.2} 100 300 cm /P Do Q"
    (result,) = results(files / "known", typed_pdf(tmp_path / "placed.pdf", placing, pixels))
    (clean,) = results(files / "known", files / "genuine.png")
    assert result["origin"] == "picture" and has_no_ratio(result) and result["measures"]["width"] is None
    assert "could have placed it" in result["candidates"][0]["withheld"]
    assert [each["kind"] for each in result["warnings"]] == ["placed-image"]
    assert result["measures"]["proportion"] == pytest.approx(clean["measures"]["proportion"], rel=0.03)


def test_the_source_of_a_placed_picture_is_found_among_the_references(files, results, tmp_path):
    (result,) = results(files / "known", typed_pdf(tmp_path / "a.pdf", "q 150 0 0 50 100 300 cm /P Do Q", sign(0, 2)))
    assert result["copies"][0]["file"].endswith("A2.png") and "separate picture" in result["candidates"][0]["withheld"]


def test_a_signature_of_vector_shapes_is_said_to_be_a_drawing(files, results, tmp_path):
    outlines = cv2.findContours(np.uint8(sign(0, 50) < 128), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    path = " ".join(f"{x} {y} {'l' if n else 'm'}" for each in outlines for n, (x, y) in enumerate(each[:, 0]))
    (result,) = results(files / "known", typed_pdf(tmp_path / "a.pdf", f"q .24 0 0 -.24 100 400 cm {path} f* Q"))
    assert result["origin"] == "drawing" and has_no_ratio(result)


def test_text_that_looks_exactly_like_a_signature_is_still_typed(page, model):
    text = PlacedObject((0, 0, 1, 1), Origin.TEXT)
    (signature,) = find_signatures(page(sign(0, 50)), placed=[text])
    assert SignatureSpecimen.of("q", signature, model).is_typed


def test_a_name_typed_into_a_pdf_is_not_compared(files, results, tmp_path):
    (result,) = results(files / "known", typed_pdf(tmp_path / "a.pdf", "BT /F 34 Tf 100 300 Td (Jo Smyth) Tj ET"))
    assert result["warnings"][0]["kind"] in ("typed-name", "no-signature") and has_no_ratio(result)


@pytest.fixture
def real(shared_data, results, tmp_path):
    """real(name, signer) compares a real file with the signer's first six signatures, and gives its only result."""

    def compared(name, signer):
        (known := tmp_path / signer).mkdir()
        for each in sorted((shared_data / "signatures" / "test" / signer / "genuine").iterdir())[:6]:
            shutil.copy(each, known)
        (result,) = results(tmp_path, shared_data / "digital" / name)
        return result

    return compared


@pytest.mark.parametrize(
    ("name", "signer", "box"),
    [
        ("signature-in-esign-bracket-cedar-021.pdf", "cedar-021", (312, 2080, 184, 150)),
        ("signature-in-esign-bracket-dutch-002.pdf", "dutch-002", (312, 2118, 466, 112)),
        ("signature-stretched-to-pdf-field-dutch-002.pdf", "dutch-002", (328, 2118, 838, 112)),
        ("typed-with-placed-signature-dutch-001.pdf", "dutch-001", (433, 2452, 714, 284)),
    ],
)
def test_a_real_placed_signature_is_boxed_alone_and_gets_no_ratio(real, name, signer, box):
    result = real(name, signer)
    assert result["origin"] == "picture" and pairwise_iou([result["box"]], [box]).item() > 0.85
    assert has_no_ratio(result) and "separate picture" in result["candidates"][0]["withheld"]
    assert result["candidates"][0]["score"] > 0.55


@pytest.mark.parametrize(
    ("name", "signer", "box", "cause"),
    [
        ("signature-bottom-cut-off-dutch-030.png", "dutch-030", (20, 20, 200, 86), "cut off"),
        ("signature-pad-gaps-dutch-002.png", "dutch-002", (20, 20, 466, 112), "gaps"),
        ("signature-pad-gaps-dutch-030.png", "dutch-030", (20, 25, 276, 126), "gaps"),
        ("signature-palm-lines-cedar-008.png", "cedar-008", (64, 20, 483, 291), "lines"),
        ("signature-stretched-2x-dutch-002.png", "dutch-002", (40, 20, 932, 112), None),
        ("signature-white-ink-transparent-dutch-002.png", "dutch-002", (20, 20, 466, 112), None),
        ("cheque-200dpi-bitonal-cedar-008.tif", "cedar-008", (712, 305, 236, 151), None),
    ],
)
def test_a_real_captured_signature_is_supported_or_withheld_for_the_real_cause(real, name, signer, box, cause):
    result = real(name, signer)
    (candidate,) = result["candidates"]
    assert pairwise_iou([result["box"]], [box]).item() > 0.8
    assert cause in candidate["withheld"] if candidate["log10_lr"] is None else candidate["log10_lr"] > 0.3


def test_a_real_typed_name_is_said_to_be_typed(real):
    result = real("signature-typed-font-dancing.png", "dutch-002")
    assert [each["kind"] for each in result["warnings"]] == ["typed-name"] and has_no_ratio(result)
