"""The first page, the choice of sections, the review in print, and issued reports."""

import base64
import errno
import io
import os
import re
import shutil
from pathlib import Path
from unittest import mock

import pypdfium2
import pytest
from PIL import Image

from examiner_app.case import edits, review
from examiner_app.case.edits import page_edits
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.findings import opinions
from examiner_app.case.findings.worksheet import USUAL_GRADES
from examiner_app.case.records import Measurement, Observation
from examiner_app.case.review import issuing, signing
from examiner_app.case.verify import verify
from examiner_app.report.exports import write_csv, write_json
from examiner_app.report.pdf import write_pdf, write_trail_pdf, write_word
from examiner_app.report.saving import save_hand_over_copy, save_issued_again

pytestmark = pytest.mark.usefixtures("qapp")


def pages_of(case, name="report.pdf", write=write_pdf, **options):
    write(case, path := case.path.with_name(name), **options)
    with pypdfium2.PdfDocument(path.read_bytes()) as pdf:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]


def test_the_first_page_has_the_question_the_opinion_and_its_limits_and_no_score(case):
    letter, (first, *others) = case.contents.questioned[0].id, case.contents.writers
    case.apply(
        edits.set_details(case.contents, request="Who wrote the letter?", laboratory="The lab", address="1 Road")
    )
    sheet = {"contemporaneous": Observation(mark="no"), "slant": Observation(mark="different", note="More upright")}
    said = {"conclusion": USUAL_GRADES[1], "limitations": "Two words are smudged.", "worksheet": sheet}
    case.apply(opinions.write(case.contents, letter, [first], **said))
    case.apply(opinions.write(case.contents, letter, others[:2], conclusion=USUAL_GRADES[6]))
    front, *rest = pages_of(case)
    expected = ["The lab 1 Road", "Who wrote the letter?", f"<b>Doe & Roe {USUAL_GRADES[1]}", "=SUM(A1) and Жуков"]
    expected += ["Two words are smudged.", "not from the time of", "No second examiner has reviewed", "Not issued"]
    assert [each for each in expected if each not in front] == []
    assert (
        "Lead" not in front
        and not re.search(r"\bratio", front.lower())
        and "Slant Different More upright" in " ".join(rest)
    )


def test_a_logo_heads_the_first_page(case):
    Image.new("RGB", (600, 100), "navy").save(file := io.BytesIO(), "PNG")
    case.apply(edits.set_details(case.contents, logo=base64.b64encode(file.getvalue()).decode()))
    pages_of(case)
    with pypdfium2.PdfDocument(case.path.with_name("report.pdf").read_bytes()) as pdf:
        logo, *_ = pdf[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
        assert logo.get_matrix().a == pytest.approx(150, abs=0.5)
    assert case.trail()[-2].summary == "logo: a picture"


def test_a_section_that_is_left_out_is_named_and_the_trail_can_be_a_file_of_its_own(case):
    case.apply(edits.set_details(case.contents, left_out=["trail", "findings", "program", "exhibits"]))
    text = " ".join(pages_of(case))
    titles = "“What the program contributed”, “Candidates” and “Audit trail”"
    assert "Mask region" not in text and "Lead:" not in text and f"chose to leave out {titles}" in text
    assert case.contents.exhibit_of(case.contents.questioned[0].id).sha256 in text and case.trail()[-2].hash in text
    assert "Mask region" in " ".join(pages_of(case, "trail.pdf", write_trail_pdf))


def test_a_review_is_printed_with_its_difference_and_credits_nobody_with_another_s_work(case):
    letter = case.contents.questioned[0].id
    case.apply(review.start(case.contents, "The reviewer", case.trail()))
    for write in (write_pdf, write_word, write_trail_pdf, write_csv, write_json, save_hand_over_copy):
        with pytest.raises(CaseError, match="under blind review"):
            write(case, case.path.with_name("out"))
    case.apply(edits.write_opinion(case.contents, letter, "Same writer", "The g is telling."))
    line = Measurement(document=letter, page=0, points=[(0, 0), (600, 0)])
    case.apply(edits.add_measurement(case.contents, line))
    case.apply(review.finish(case.contents))
    case.apply(signing.sign(case.contents, "The reviewer", "I keep my view."))
    front, *rest = pages_of(case)
    assert (
        "differ on the one" in front
        and "a different conclusion: “Same writer”" in front
        and "not signed by The examiner" in front
    )
    text = " ".join(rest)
    assert "Inconclusive Same writer Differ" in text and "I keep my view." in text and "The g is telling." in text
    assert "Has not signed the review." in text
    assert "50.8 mm" not in text and "not in this report: 1 measurement" in text


def test_issued_reports_are_numbered_and_kept_and_a_later_one_says_what_it_replaces(case, tmp_path):
    assert "Number 1, issued" in pages_of(case, "1.pdf", issue="")[0]
    first = issuing.last_issued(case.contents)
    assert not issuing.changed_since_issue(case.contents, first)
    assert "It does not replace report 1" in pages_of(case)[0]
    case.apply(page_edits.mask_region(case.contents, case.contents.questioned[0].id, 0, (200, 200, 50, 50)))
    assert issuing.changed_since_issue(case.contents, first)
    for name, reason, refusal in (("2.pdf", " ", "Say why"), ("1.pdf", "x", "overwrite an issued report")):
        with pytest.raises(CaseError, match=refusal):
            write_pdf(case, tmp_path / name, issue=reason, replace=True)
    front = pages_of(case, "2.pdf", issue="A stamp was masked.")[0]
    assert "Number 2" in front and "It replaces report 1" in front and "A stamp was masked." in front
    assert opinions.EVIDENCE_CHANGED in front
    save_issued_again(case, tmp_path / "again.pdf", first)
    assert (tmp_path / "again.pdf").read_bytes() == (tmp_path / "1.pdf").read_bytes()
    verdict = verify(case.path)
    assert (verdict.problems, verdict.originals) == ((), 5)


def test_a_report_whose_file_cannot_be_renamed_is_not_issued(case, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(CaseError, match="held by a viewer"):
        for owner in (Path, os):
            patch.setattr(owner, "replace", mock.Mock(side_effect=OSError(errno.EBUSY, "held by a viewer")))
        write_pdf(case, tmp_path / "1.pdf", issue="")
    assert not case.contents.issued and not (tmp_path / "1.pdf").exists()
    assert case.trail()[-1].action == "Fail to write report"
    assert "Number 1, issued" in pages_of(case, "1.pdf", issue="")[0] and not verify(case.path).problems


def test_an_opinion_from_format_1_is_printed_and_said_to_have_no_record_of_its_evidence(tmp_path):
    released = Path(__file__).parents[1] / "released" / "format-1.examiner"
    with Case.open(shutil.copyfile(released, tmp_path / "old.examiner")) as case:
        case.apply(edits.set_blind(case.contents, False))
        front, *rest = pages_of(case)
        assert "Inconclusive" in front and opinions.EVIDENCE_NOT_RECORDED in front and "Образец" in " ".join(rest)
        case.apply(opinions.write(case.contents, case.contents.questioned[0].id, [None], reaffirm=True))
        assert opinions.EVIDENCE_NOT_RECORDED not in pages_of(case)[0]
        save_hand_over_copy(case, tmp_path / "copy.examiner")
    assert not verify(tmp_path / "copy.examiner").problems


def test_an_opinion_on_a_signature_is_reported_and_marked_when_a_known_one_is_added(empty, make):
    def signature(name, writer=None):
        key = make.add(empty, name, writer)
        empty.apply(edits.describe_exhibit(empty.contents, key, name="", style="signature"))
        return key

    signature("cheque.png", "Signer")
    contract = signature("contract.png")
    empty.apply(opinions.write(empty.contents, contract, [*empty.contents.writers], conclusion="Genuine"))
    front = pages_of(empty)[0]
    assert "whether Signer signed contract.png" in front and "contract.png Signer Genuine" in front
    write_csv(empty, path := empty.path.with_name("out.csv"))
    assert "Signer: Genuine" in path.read_text(encoding="utf-8") and opinions.EVIDENCE_CHANGED not in front
    signature("letter.png", "Signer")
    assert opinions.EVIDENCE_CHANGED in pages_of(empty)[0]


def test_the_limits_are_on_the_first_page_however_many_opinions_there_are(case, make):
    for number in range(20):
        case.apply(edits.write_opinion(case.contents, make.add(case, f"{number}.png"), f"Opinion {number}", ""))
    assert "cannot prove it" in pages_of(case)[0]
