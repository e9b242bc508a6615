"""A signature case at the window, from the scans to the report."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.workflow.intake import import_files
from examiner_app.workflow.sample import is_untouched_sample, start_sample
from examiner_app.workflow.signatures import examine_signatures
from examiner_app.workflow.task import Task
from examiner_training.signatures.printed_forms import place_on_form
from examiner_training.synthetic import sign


@pytest.fixture(scope="module")
def signed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signed")
    (folder / "Testator").mkdir()
    contract, _ = place_on_form(255 - sign(0, 51, imitated=True), np.random.default_rng(1))
    pictures = {f"Testator/202{4 - seed}-01-15 cheque": sign(0, seed) for seed in range(4)}
    pictures |= {"contract": contract, "pasted": np.pad(sign(0, 2), 30, "edge")}
    sheet = np.full((2400, 1700), 255, np.uint8)
    for number in range(3):
        one = sign(0, 20 + number)
        sheet[200 + 700 * number :, 300:][: len(one), : one.shape[1]] = one
    for name, pixels in (pictures | {"specimens": sheet}).items():
        Image.fromarray(pixels).save(folder / f"{name}.png", dpi=(300, 300), compress_level=1)
    return folder


@pytest.fixture
def signing(user, signed):
    """With the contract and the four cheques in the Signatures workspace."""
    with user.choosing(signed / "contract.png"):
        user.do("add-signatures")
    user.drop(user.window.exhibits.known, [signed / "Testator"])
    return user


def shown(user, view):
    user.window.signatures.show_view(view)
    user.wait()
    return user.window.signatures


def test_a_signature_dropped_as_handwriting_leads_to_its_report(user, signed):
    window = user.window
    user.start_case(signed / "Testator", signed / "contract.png")
    with user.answering("Examine"):
        user.click(window.signature_offer.accept)
    assert window.context.workspace == "signatures" and user.contents.only_signatures
    assert window.signatures.view == "found" and window.signatures.found.untouched.raster
    assert [each.name[:4] for each in shown(user, "sheet").sheet.entries] == ["2021", "2022", "2023", "2024", "cont"]
    findings = window.signature_findings
    assert findings.card.title.text() == "Unlike the usual signature"
    assert window.exhibits.questioned.rows[user.session.questioned].detail == "Unlike the usual signature"
    assert findings.caveat.isVisible() and "disguised" in findings.caveat.text()
    assert [each.title for each in findings.plot.ranges][:2] == ["Width", "Height"]
    assert shown(user, "differences").differences.raster
    text = user.report()
    for said in (
        "unlike this person's usual signature",
        "their own signers disguised",
        "in date order",
        "in grey at true size",
    ):
        assert said in text
    assert "different writer" not in text and user.contents.results[0].provenance.model in text.replace(" ", "")


def test_a_paste_up_is_shown_over_its_source(signing, signed):
    signing.drop(signing.window.exhibits.questioned, [signed / "pasted.png"])
    assert "pasted or traced" in signing.window.signature_findings.card.title.text()
    assert [each.name[:4] for each in shown(signing, "sheet").sheet.entries if each.card.flag] == ["2022"]
    workspace = shown(signing, "overlay")
    assert workspace.others.currentText().startswith("2022") and "mm apart" in workspace.note.text()
    assert "superimposed on 2022" in signing.report()


def test_drawing_round_part_of_it_changes_the_result_and_is_undone(signing):
    page, key = shown(signing, "page").page, signing.session.questioned
    ((x, y, width, height),) = page.boxes
    corners = (page.to_view.map(QPointF(*each)).toPoint() for each in ((x - 9, y - 9), (x + width / 2, y + height + 9)))
    signing.drag(page, *corners)
    assert signing.contents.signature_results[key].questioned.box[2] < 0.6 * width
    signing.do("undo")
    assert "is out of date" in signing.window.signature_findings.stale.message.text()
    signing.click(signing.window.signature_findings.again)
    assert signing.contents.signature_results[key].questioned.box == (x, y, width, height)


def test_every_signature_on_a_sheet_of_specimens_counts_and_can_stand_alone(signing, signed):
    rows, at = signing.row(signing.key_of("Testator"))
    signing.drop(rows, [signed / "specimens.png"], at)
    assert signing.contents.results[0].candidates[0].compared == 7
    signing.session.show_document(signing.key_of("specimens.png"))
    signing.window.exhibits.known.select(signing.key_of("specimens.png"))
    signing.do("each-signature")
    assert len(signing.contents.signatures[signing.key_of("Testator")]) == 7
    assert signing.contents.results[0].candidates[0].compared == 7


def test_blind_mode_hides_the_name_the_ratio_and_the_differences(signing):
    signing.do("blind")
    findings, workspace = signing.window.signature_findings, shown(signing, "sheet")
    assert findings.card.title.text() == "Blind" and not findings.plot.ranges and not findings.caveat.isVisible()
    texts = [findings.subject.text(), workspace.note.text(), *(each.name for each in workspace.sheet.entries)]
    assert len(workspace.sheet.entries) == 5 and not any("Testator" in each or "cheque" in each for each in texts)
    assert shown(signing, "differences").differences.raster is None


def test_a_lasso_takes_a_signature_out_of_a_handwritten_letter(at_work):
    letter = at_work.session.questioned
    at_work.do("draw-signature")
    workspace = at_work.window.signatures
    at_work.click(workspace.tools["lasso"])
    first, *rest = (
        workspace.page.to_view.map(QPointF(*e)).toPoint() for e in ((80, 60), (700, 60), (600, 230), (80, 230))
    )
    QTest.mousePress(workspace.page, Qt.MouseButton.LeftButton, pos=first)
    for point in rest:
        QTest.mouseMove(workspace.page, point)
    QTest.mouseRelease(workspace.page, Qt.MouseButton.LeftButton, pos=rest[-1])
    at_work.wait()
    (signature,) = at_work.contents.signatures[None]
    assert at_work.session.questioned == signature.id and at_work.contents.documents[letter].edits[0].shapes
    assert at_work.contents.signature_results[signature.id].questioned.box[2] < 620
    assert at_work.window.signature_findings.card.title.text() == "No known signatures"


def test_the_samples_signatures_are_genuine_imitated_and_pasted(tmp_path):
    with Case.create(tmp_path / "sample.examiner") as case:
        import_files(case, [each for each in start_sample(case) if each.signature])
        examine_signatures(Holdings(case), Task())
        genuine, imitated, pasted = case.contents.results
        assert genuine.candidates[0].log10_lr > 0.5 and imitated.candidates[0].log10_lr < -0.5
        assert case.contents.name(pasted.copies[0].other.document).startswith("2021-09-30")
        assert is_untouched_sample(case)
