"""Signatures on the command line, and in a case."""

import datetime
import json
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from examiner_app.case import edits
from examiner_app.case.edits import page_edits, signature_edits
from examiner_app.case.figures.signature_sheet import signature_at, signature_sheet_items
from examiner_app.case.file import Case
from examiner_app.case.findings.dates import parse_date
from examiner_app.case.holdings import Holdings
from examiner_app.case.verify import verify
from examiner_app.cli.main import main
from examiner_app.engine.model import Model
from examiner_app.models import selection
from examiner_app.report.exports import write_json
from examiner_app.workflow import examine, intake
from examiner_app.workflow.signatures import examine_signatures
from examiner_app.workflow.task import Task
from examiner_training.synthetic import write_page


def answer(capsys, *arguments, status=0):
    assert main(["signature", "--json", *map(str, arguments)]) == status
    return json.loads(capsys.readouterr().out)


def test_the_command_gives_a_box_and_every_signer(files, capsys, tmp_path):
    (tmp_path / "broken.png").write_bytes(b"no picture")
    scans = *(files / f"{name}.png" for name in ("genuine", "imitated", "pasted")), tmp_path / "broken.png"
    genuine, imitated, pasted, broken = answer(capsys, "--known", files / "known", *scans, status=1)["results"]
    assert (genuine["page"], len(genuine["box"])) == (0, 4)
    assert [each["writer"] for each in genuine["candidates"]] == ["Signer A", "Signer B"]
    assert genuine["candidates"][0]["log10_lr"] > 0 > imitated["candidates"][0]["log10_lr"]
    assert pasted["copies"][0]["file"].endswith("A2.png") and pasted["candidates"][0]["log10_lr"] is None
    assert broken["error"] and broken["candidates"] == []


def test_the_table_puts_the_rate_for_disguise_beside_a_low_ratio(files, capsys, tmp_path):
    assert main(["signature", "--known", str(files / "known"), str(files / "imitated.png")]) == 0
    text = capsys.readouterr().out
    assert "unlike this person's usual signature" in text and "their own signers disguised" in text
    assert main(["signature", "--known", str(tmp_path), str(files / "imitated.png")]) == 2


@pytest.fixture(scope="module")
def _made(files, tmp_path_factory):
    scans = intake.enrolments(files / "known") + intake.arrivals([files / "genuine.png"])
    with Case.create(tmp_path_factory.mktemp("signed") / "case.examiner") as case:
        intake.import_files(case, [replace(each, signature=True) for each in scans])
        examine_signatures(Holdings(case), Task())
    return case.path


@pytest.fixture
def case(_made, tmp_path):
    with Case.open(shutil.copyfile(_made, tmp_path / "case.examiner")) as opened:
        yield opened


def key_of(case, name):
    return next(e.id for e in (*case.contents.documents.values(), *case.contents.writers.values()) if e.name == name)


def test_a_case_gives_what_the_command_does_with_its_provenance(case, files, capsys, model, tmp_path):
    (result,) = case.contents.results
    assert result.provenance.model == model.sha256 and "signatures" in result.provenance.method
    for known in (files / "known", case.path):
        (same,) = answer(capsys, "--known", known, files / "genuine.png")["results"]
        assert [each["log10_lr"] for each in same["candidates"]] == [each.log10_lr for each in result.candidates]
    write_json(case, tmp_path / "case.json")
    (exported,) = json.loads((tmp_path / "case.json").read_text())["signatures"]
    assert exported["candidates"][0]["log10_lr"] == result.candidates[0].log10_lr
    assert not verify(case.path).problems


def test_a_result_goes_out_of_date_with_what_it_rests_on(case, monkeypatch, files):
    holdings, (result,), known = Holdings(case), case.contents.results, key_of(case, "A1.png")
    for change in (
        edits.move_documents(case.contents, [known], key_of(case, "Signer B")),
        page_edits.set_scale(case.contents, known, [0], (200, 200)),
        page_edits.mask_region(case.contents, result.subject, 0, (0, 0, 90, 90)),
    ):
        case.apply(change)
        assert holdings.snapshot().out_of_date(result)
        case.apply(change.undone())
        assert not holdings.snapshot().out_of_date(result)
    monkeypatch.setattr(selection, "_signature_model", None)  # so that it is restored
    selection.select_models({"EXAMINER_SIGNATURE_MODEL": str(files / "genuine.png")})
    assert "another signature model" in holdings.snapshot().out_of_date(result)


def test_the_environment_chooses_the_model_only_when_a_command_starts(capsys, monkeypatch, files):
    monkeypatch.setattr(selection, "_signature_model", None)  # so that it is restored
    monkeypatch.setenv("EXAMINER_SIGNATURE_MODEL", str(files / "genuine.png"))
    assert selection.signature_model_path().name == "signature.onnx"
    assert main(["signature", "--known", str(files), str(files / "genuine.png")]) == 2
    assert "not a model in the ONNX format" in capsys.readouterr().err


def test_signatures_never_enter_a_comparison_of_handwriting(case, tmp_path):
    for name, seed in (("exemplar", 1), ("letter", 2)):
        Image.fromarray(write_page(0, seed, lines=3, width=1700).pixels).save(tmp_path / f"{name}.png")
    scans = intake.arrivals([tmp_path / "exemplar.png"], "Signer A") + intake.arrivals([tmp_path / "letter.png"])
    before = case.contents.signature_results
    examine.import_and_examine(Holdings(case), Model.load(), scans)
    (ranking,) = case.contents.rankings.values()
    assert [each.exemplars for each in ranking.candidates] == [(key_of(case, "exemplar.png"),), ()]
    assert {case.contents.name(each.document) for each in case.contents.model_outputs.values()} == {
        "exemplar.png",
        "letter.png",
    }
    assert case.contents.signature_results == before


def test_a_collections_signatures_are_compared_too(_made, files, tmp_path):
    with Case.create(tmp_path / "new.examiner") as case:
        case.apply(edits.add_collection(case.contents, _made))
        intake.import_files(case, [intake.Arrival(files / "pasted.png", signature=True)])
        holdings = Holdings(case)
        examine_signatures(holdings, Task())
        (result,) = case.contents.results
        assert holdings.snapshot().contents.name(result.copies[0].writer) == "Signer A (case)"


def test_the_sheet_is_in_date_order_with_the_questioned_one_among_them(case):
    for name, date in {
        "A0.png": "3 May 2021",
        "A2.png": "2019",
        "genuine.png": "14.2.2020",
        "A3.png": "2020-01-30",
    }.items():
        case.apply(edits.describe_exhibit(case.contents, key_of(case, name), name="", style="signature", date=date))
    cards = signature_sheet_items(
        Holdings(case), case.contents, key_of(case, "genuine.png"), key_of(case, "Signer A"), lambda: None
    )
    assert [case.contents.name(each.document)[:2] for each in cards] == ["A2", "A3", "ge", "A0", "A1"]


def test_other_ink_is_never_shown_in_place_of_the_signature_that_was_measured(case):
    (result,) = case.contents.results

    def shown(**moved):
        place = replace(result.questioned, **moved)
        return signature_at(Holdings(case), case.contents, result.subject, place, lambda: None)

    assert shown().box == result.questioned.box
    assert shown(box=(0, 0, 2, 2)) is None and shown(page=1) is None


@given(st.dates(datetime.date(1900, 1, 1), datetime.date(2099, 12, 31)))
def test_a_date_is_read_however_it_is_written(date):
    patterns = ["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "about %d %B %Y", "%b %d, %Y"] + ["%m/%d/%Y"] * (date.day > 12)
    assert {parse_date(date.strftime(each)) for each in patterns} == {(date.year, date.month, date.day)}


def test_a_lasso_keeps_only_what_it_encloses_and_drawing_again_replaces_it(case):
    key = key_of(case, "genuine.png")
    size = case.contents.page_size(key, 0)

    def ink_after(outline):
        case.apply(signature_edits.draw_signature(case.contents, key, 0, outline))
        return int(signature_sheet_items(Holdings(case), case.contents, key, None, lambda: None)[0].signature.ink.sum())

    half = ink_after([(0, 0), (size.width, 0), (0, size.height)])
    assert 0.25 < half / ink_after([(0, 0), (size.width, size.height)]) < 0.75
    assert len(case.contents.signatures[None]) == 1 and not case.contents.documents[key].edits[0].shapes


def test_a_case_of_signatures_is_made_on_the_command_line_and_stays_one_when_resumed(files, tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    path = str(tmp_path / "signed.examiner")
    with monkeypatch.context() as patch:
        patch.setattr(intake, "_import_file", interrupted)
        assert main(["new", path, "--signatures", "--known", str(files / "known"), str(files / "genuine.png")]) == 130
    assert main(["resume", path]) == 0
    with Case.open(tmp_path / "signed.examiner") as case:
        assert [each.is_signature for each in case.contents.documents.values()] == [True] * 9
