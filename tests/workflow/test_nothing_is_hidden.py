"""Damage, stale output and files left behind all show."""

import csv
import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest
from PIL import Image

from examiner_app import provenance
from examiner_app.case import edits
from examiner_app.case.edits import page_edits
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.verify import verify
from examiner_app.cli.main import main
from examiner_app.engine.model import Model
from examiner_app.models.runtime import Device
from examiner_app.report.exports import write_csv, write_json
from examiner_app.scans.page import ScanError
from examiner_app.workflow.examine import examine, import_and_examine
from examiner_app.workflow.intake import Arrival, arrivals, enrolments, import_files
from examiner_app.workflow.task import Cancelled, Task
from examiner_training.synthetic import write_page

OTHER_MODEL = Path(__file__).parents[1] / "released" / "format-1.onnx"


def examiner(*arguments):
    return main(list(map(str, arguments)))


@pytest.fixture(scope="module")
def model():
    return Model.load(device="cpu")


@pytest.fixture(scope="module")
def scans(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("scans")
    for name, writer, seed in (("known/A/a.png", 1, 1), ("known/B/b.png", 2, 2), ("letter.png", 2, 3)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(write_page(writer, seed, lines=2, width=1400).pixels).save(folder / name)
    with Case.create(folder / "case.examiner") as case:
        import_and_examine(Holdings(case), model, enrolments(folder / "known") + arrivals([folder / "letter.png"]))
    return folder


@pytest.fixture
def path(scans, tmp_path):
    return shutil.copyfile(scans / "case.examiner", tmp_path / "case.examiner")


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(statement)


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


SWAP_PROFILES = "UPDATE readings SET profile = (SELECT profile FROM readings WHERE number = 2) WHERE number = 1"


@pytest.mark.parametrize("statement", ["UPDATE records SET body = replace(body, '\"A\"', '\"Z\"')", SWAP_PROFILES])
def test_an_altered_collection_names_nobody(path, scans, model, tmp_path, capsys, statement):
    run_sql(path, statement)
    assert examiner("identify", "--known", path, scans / "letter.png", "--json") == 2
    assert not capsys.readouterr().out
    with Case.create(tmp_path / "searching.examiner") as case:
        case.apply(edits.add_collection(case.contents, path))
        holdings = Holdings(case)
        try:
            import_and_examine(holdings, model, arrivals([scans / "letter.png"]))
            said = " ".join(holdings.snapshot().unavailable.values())
        except CaseError as error:
            said = str(error)
        assert ("altered" in said or "damaged" in said) and not case.contents.rankings


def test_an_altered_score_is_marked_in_every_export(path):
    run_sql(
        path, "DROP TRIGGER results_no_update; UPDATE results SET body = replace(body, '\"words\":', '\"words\":1')"
    )
    assert (
        examiner("report", path, path.with_name("out.csv")) == examiner("report", path, path.with_name("o.json")) == 1
    )
    assert all("differs from the audit trail" in row["case_altered"] for row in rows_of(path.with_name("out.csv")))
    assert any("differs" in each for each in json.loads(path.with_name("o.json").read_bytes())["alterations"])


@pytest.mark.parametrize("part", ["readings SET profile", "readings SET description", "layouts SET data"])
def test_a_damaged_reading_is_made_again(path, model, part):
    run_sql(path, f"UPDATE {part} = x'00' WHERE rowid = 1")
    with Case.open(path) as case:
        holdings, key = Holdings(case), next(iter(case.contents.documents))
        with pytest.raises(CaseError, match="makes it again"):
            holdings.description(case.contents.model_output(key))
        examine(holdings, model)
        assert holdings.description(case.contents.model_output(key)).words and case.alterations


def test_ranking_makes_a_damaged_profile_again_by_itself(path, model):
    run_sql(path, SWAP_PROFILES)
    with Case.open(path) as case:
        before = case.contents.results[0].candidates
        case.apply(edits.add_writer(case.contents, "C"))
        examine(Holdings(case), model)
        assert [each.score for each in case.contents.results[0].candidates[:2]] == pytest.approx(
            [c.score for c in before]
        )


def test_an_interrupted_import_is_recorded_shown_and_resumed(scans, tmp_path, capsys):
    path, task = tmp_path / "cut.examiner", Task()
    with Case.create(path) as case, pytest.raises(Cancelled):
        import_files(
            case, arrivals([scans / "letter.png"]) + enrolments(scans / "known"), task, lambda *_: task.stop.set()
        )
    assert examiner("report", path, tmp_path / "out.csv") == 1
    assert "A/a.png: The import was interrupted" in capsys.readouterr().err
    assert "B/b.png" in rows_of(tmp_path / "out.csv")[0]["not_added"]
    assert examiner("resume", path) == examiner("report", path, tmp_path / "out.csv") == 0
    assert [(row["writer"], row["not_added"]) for row in rows_of(tmp_path / "out.csv")] == [("B", ""), ("A", "")]


def test_every_file_that_is_passed_over_is_listed(scans, tmp_path, capsys):
    known, picture = shutil.copytree(scans / "known", tmp_path / "known"), (scans / "letter.png").read_bytes()
    left = {"loose.png": picture, ".C/c.png": picture, "D/d.zip": b"PK\x03\x04", "A/statement.docx": b"PK\x03\x04"}
    for name, data in (left | {"A/notes.txt": b"x", "A/Thumbs.db": b"x"}).items():
        (known / name).parent.mkdir(exist_ok=True)
        (known / name).write_bytes(data)
    assert examiner("identify", "--known", known, scans / "letter.png", "--json") == 1
    named = {each["documents"][0] for each in json.loads(capsys.readouterr().out)["warnings"] if each["documents"]}
    assert named >= {str(known / name) for name in left}
    assert examiner("new", tmp_path / "new.examiner", "--known", known) == 1
    with Case.open(tmp_path / "new.examiner") as case:
        listed = {each.file.relative_to(known).as_posix(): each.harmless for each in case.contents.omissions.values()}
    assert listed == dict.fromkeys(left, False) | {"A/notes.txt": True}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system that takes any bytes as a name")
def test_names_that_differ_stay_apart_and_spellings_of_one_do_not(scans, tmp_path):
    names = [os.fsdecode(b"M\xfcller"), os.fsdecode(b"M\xf6ller"), "Ren\u00e9", "Rene\u0301", "a\u202eb"]
    for number, name in enumerate(names):
        (tmp_path / "known" / name).mkdir(parents=True)
        Image.new("L", (40, 40), number).save(tmp_path / "known" / name / "a.png")
    with Case.create(tmp_path / "names.examiner") as case:
        assert not import_files(case, enrolments(tmp_path / "known"))
        found = {case.contents.name(key): len(own) for key, own in case.contents.exemplars.items()}
    assert found == {"M\\xfcller": 1, "M\\xf6ller": 1, "Ren\u00e9": 2, "a\\u202eb": 1}


def test_a_report_replaces_only_this_case_s_own(path, capsys):
    out, partial = path.with_name("out.csv"), path.with_name("out.csv.part")
    for each in (out, partial):
        each.write_bytes(b"someone's work")
    assert examiner("report", path, out) == 2 and out.read_bytes() == b"someone's work"
    assert examiner("report", path, out, "--replace") == examiner("report", path, out) == 0
    out.chmod(0o444)
    assert examiner("report", path, out, "--replace") == 2 and "write-protected" in capsys.readouterr().err
    assert partial.read_bytes() == b"someone's work"


def test_a_report_does_not_appear_unless_the_trail_has_it(path):
    with Case.open(path) as case, mock.patch.object(Case, "note", side_effect=CaseError("The disk is full.")):
        with pytest.raises(CaseError):
            write_json(case, path.with_name("out.json"))
        assert not [*path.parent.glob("*.json"), *path.parent.glob("*.partial")]


def test_lack_of_memory_is_not_held_against_a_document(path, scans, model):
    with Case.open(path) as case:
        import_files(case, [Arrival(scans / "known" / "A" / "a.png")])
        short = mock.patch("examiner_app.workflow.describe.analyse_layout", side_effect=MemoryError)
        with short, pytest.raises(ScanError, match=r"a\.png: There is not enough free memory"):
            examine(Holdings(case), model)
        examine(Holdings(case), model)
        assert case.contents.model_output(case.contents.questioned[-1].id).words > 4


def test_a_collection_s_path_is_never_an_endless_error_nor_an_unasked_contact(path):
    with Case.open(path) as case:
        for place in ("/" + "x" * 300, r"\\server\share\Lab.examiner"):
            case.apply(edits.add_collection(case.contents, Path(place)))
        holdings = Holdings(case, read_collections=False)
        with mock.patch.object(Path, "is_file", autospec=True, side_effect=Path.is_file) as looked:
            holdings.refresh(asked=False)
        assert holdings.is_current and len(holdings.snapshot().unavailable) == 2
        assert not [call for call in looked.call_args_list if "server" in str(call)]


def test_the_overlay_is_that_of_the_model_behind_the_ranking(path, model):
    with Case.open(path) as case:
        holdings, letter = Holdings(case), case.contents.questioned[0].id
        with mock.patch(
            "examiner_app.workflow.describe.analyse_layout", side_effect=AssertionError("it is stored once")
        ):
            examine(holdings, Model.load(OTHER_MODEL, "cpu"))
        examine(holdings, model)
        assert {case.contents.model_output(key).model for key in case.contents.documents} == {model.sha256}
        assert case.contents.rankings[letter].provenance.model == model.sha256


def test_a_report_never_changes_the_model_unasked(path, model, capsys):
    out = path.with_name("out.csv")
    assert examiner("report", path, out, "--model", OTHER_MODEL) == examiner("report", path, out) == 0
    assert rows_of(out)[0]["model_sha256"] != model.sha256
    with Case.open(path) as case:
        write_csv(case, out, model=model.sha256)
        assert "another model" in rows_of(out)[0]["out_of_date"]
        case.apply(edits.add_writer(case.contents, "C"))
    assert examiner("report", path, out) == 1 and "--model shipped" in capsys.readouterr().err
    assert examiner("report", path, out, "--model", "shipped") == 0
    assert rows_of(out)[0]["model_sha256"] == model.sha256
    assert "little known writing" in rows_of(out)[0]["warnings"]


def test_identify_words_its_ratios_on_the_case_s_scale(path, scans, capsys):
    with Case.open(path) as case:
        case.apply(edits.set_details(case.contents, scale=((None, "house"),)))
    with mock.patch("examiner_app.cli.examining.wording", side_effect=lambda ratio, scale: scale.steps[0][1]):
        examiner("identify", "--known", path, scans / "letter.png", "--json")
    assert json.loads(capsys.readouterr().out)["results"][0]["candidates"][0]["wording"] == "house"


def test_masked_word_boxes_are_out_of_use_and_the_others_keep_their_ids(path, model):
    with Case.open(path) as case:
        holdings, key = Holdings(case), case.contents.questioned[0].id
        (before,) = holdings.description(case.contents.model_output(key)).pages
        boxes, (x, y, width, height) = [word.box for word in before.words], before.words[0].box
        left, top, wide, high = boxes[1]
        case.apply(
            page_edits.resize_word(case.contents, key, 0, boxes, boxes[1], (left - 5, top - 5, wide + 9, high + 9))
        )
        case.apply(page_edits.mask_region(case.contents, key, 0, (x, y, width * 2 // 3, height)))
        examine(holdings, model)
        (after,) = holdings.description(case.contents.model_output(key)).pages
    assert [word.id for word in after.words] == [word.id for word in before.words[1:]]
    assert [each.id for each in (*after.lines, *after.regions)] == [
        each.id for each in (*before.lines, *before.regions)
    ]


@pytest.mark.parametrize("part", [*provenance.NETWORKS, provenance.READER, "layout", "description", "evidence"])
def test_a_change_to_anything_that_made_a_result_dates_it(path, monkeypatch, part):
    with Case.open(path) as case:
        result, snapshot = case.contents.results[0], Holdings(case).snapshot()
        assert not snapshot.out_of_date(result)
        digest = provenance._network_digest
        monkeypatch.setattr(provenance, "_network_digest", lambda name: "changed" if name == part else digest(name))
        monkeypatch.setitem(provenance.STAGE_VERSIONS, part, 0)
        assert "another version" in snapshot.out_of_date(result)


def test_a_change_to_the_text_of_the_source_dates_nothing(path, monkeypatch):
    with Case.open(path) as case:
        keys = provenance.description_key(), provenance.ranking_key(), provenance.signature_key()
        for package in provenance.PACKAGES:
            monkeypatch.setitem(provenance.source_digests(), package, "changed")
        assert not Holdings(case).snapshot().out_of_date(case.contents.results[0])
        assert keys == (provenance.description_key(), provenance.ranking_key(), provenance.signature_key())


def test_a_changed_line_of_source_changes_the_digest(tmp_path, monkeypatch):
    copy = shutil.copytree(Path(provenance.__file__).parent, tmp_path / "examiner_app")
    with (copy / "layout" / "ruling.py").open("a") as file:
        file.write("CELLS = 12\n")
    monkeypatch.setattr(provenance, "__file__", str(copy / "provenance.py"))
    changed = provenance.source_digests.__wrapped__()
    assert [name for name, digest in provenance.source_digests().items() if changed[name] != digest] == ["layout"]


def test_provenance_names_the_device_that_read(path, model, monkeypatch):
    monkeypatch.setattr(model.runtime, "device", Device("cuda", "Pretended."))
    with Case.open(path) as case:
        case.apply(edits.add_writer(case.contents, "C"))
        examine(Holdings(case), model)
        assert case.contents.results[0].provenance.devices == "CPU"


def test_a_failure_of_the_system_is_a_message_and_no_verdict(path, capsys):
    with mock.patch("examiner_app.cli.verify.verify", side_effect=MemoryError):
        assert examiner("verify", path) == 3
    assert "memory" in capsys.readouterr().err
    assert examiner("verify", path.with_name("x" * 300)) == 3 and not verify(path).problems
