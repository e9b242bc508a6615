"""What leaves the laboratory holds nothing that was removed, and claims nothing that is no longer true."""

import getpass
import json
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from examiner_app.case import edits, review
from examiner_app.case.edits import dividing
from examiner_app.case.file import Case
from examiner_app.case.findings import opinions
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import Omission, encoded_path
from examiner_app.case.records.contents import Change, Step, is_collection_id
from examiner_app.case.records.results import Provenance, RankingResult, inputs_digest
from examiner_app.case.review import issuing, signing
from examiner_app.case.verify import verify
from examiner_app.engine.model import Model
from examiner_app.report.exports import write_json
from examiner_app.report.saving import save_hand_over_copy
from examiner_app.workflow.examine import import_and_examine
from examiner_app.workflow.intake import Arrival, arrivals, import_files
from examiner_training.synthetic import write_page


def leaked(case, *secrets):
    """Return those of the secrets that are in the JSON export or in a hand-over copy."""
    paths = case.path.with_name("out.json"), case.path.with_name("copy.examiner")
    write_json(case, paths[0])
    save_hand_over_copy(case, paths[1])
    assert json.loads(paths[0].read_bytes()) and not verify(paths[1]).problems
    return [each for each in secrets if any(each.encode() in path.read_bytes() for path in paths)]


@pytest.mark.parametrize("removed", [True, False])
def test_a_copy_has_none_of_a_collection_s_writing(case, tmp_path, removed):
    lab = tmp_path / "Bystanders.examiner"
    lab.write_bytes((Path(__file__).parents[1] / "released" / "format-1.examiner").read_bytes())
    Image.fromarray(write_page(4, 9, lines=2, width=1400).pixels).save(tmp_path / "letter.png")
    case.apply(edits.add_collection(case.contents, lab))
    import_and_examine(Holdings(case), Model.load(device="cpu"), arrivals([tmp_path / "letter.png"]))
    assert any(map(is_collection_id, case.contents.model_outputs))
    if removed:
        case.apply(edits.remove(case.contents, list(case.contents.collections)))
    assert not leaked(case, str(tmp_path), *["Bystanders", "a.png", "b.png"] * removed)
    with Case.open(tmp_path / "copy.examiner") as copy:
        assert copy.contents.model_outputs and not any(map(is_collection_id, copy.contents.model_outputs))
        assert not Holdings(copy).snapshot().unavailable


def test_no_account_folder_or_cleared_text_leaves_the_case(full, monkeypatch):
    monkeypatch.setattr(getpass, "getuser", lambda: "private-account")
    (pin,), (letter, _) = full.contents.pins, full.contents.questioned
    for text in ("Ask about the lodger", ""):
        full.apply(edits.set_details(full.contents, request=text))
        full.apply(edits.annotate_pin(full.contents, pin, text))
        full.apply(edits.describe_exhibit(full.contents, letter.id, name="", style="", notes=text))
    secrets = "private-account", "lab-account", "/tmp/", "lodger", "The loop"
    assert all(each in str(full.trail()) for each in secrets)
    assert leaked(full, *secrets, "First") == ["First"]


def test_an_opinion_that_is_withdrawn_after_a_review_does_not_leave_the_case(full):
    for each in opinions.reported_opinions(full.contents):
        full.apply(opinions.write(full.contents, each.subject, [each.writer], conclusion="", reasons="", worksheet={}))
    assert not leaked(full, "Образец", "Upright")
    with Case.open(full.path.with_name("copy.examiner")) as copy:
        finished = review.latest_review(copy.contents)
        assert {row.verdict for row in review.summary(copy.contents, finished)} == {"Not compared"}
        assert any("revised" in each for each in review.caveats(copy.contents, finished))


def test_a_renamed_and_removed_writer_leaves_no_name_in_the_list_of_files_not_added(case, add, tmp_path):
    add(case, "diary.tif", "Bystander")
    files = {"Bystander/broken.tif": "Bystander", "Bystander/notes.xyz": None, "Bystander/bank/call.mp3": None}
    listed = [Omission(path=encoded_path(tmp_path / name), writer=w, cause="Unreadable.") for name, w in files.items()]
    case.apply(Change("Pass over file", "broken.tif: Unreadable.", tuple(Step(None, each) for each in listed)))
    (writer,) = case.contents.writers
    case.apply(edits.rename_writer(case.contents, writer, "Suspect"))
    case.apply(edits.remove(case.contents, [writer]))
    assert leaked(case, "Bystander", "Suspect", "broken.tif", "diary", "bank", "call.mp3") == ["call.mp3"]


def test_a_scan_that_is_removed_from_a_shared_zip_is_not_named(case, tmp_path):
    with zipfile.ZipFile(tmp_path / "scans.zip", "w") as archive:
        for shade, name in enumerate(["Bystander.png", "letter.png"]):
            with archive.open(name, "w") as file:
                Image.new("L", (60, 40), shade).save(file, "PNG")
    import_files(case, [Arrival(tmp_path / "scans.zip")])
    (key,) = case.contents.documents
    case.apply(dividing.choose_pages(case.contents, key, [[0], [1]]))
    case.apply(edits.remove(case.contents, [key]))
    write_json(case, tmp_path / "out.json")
    assert "Bystander" not in (text := (tmp_path / "out.json").read_text("utf-8")) and "letter.png" in text


def test_signatures_and_the_issued_report_lapse_when_two_writers_swap_names(full):
    for name in ("First", "Second"):
        full.apply(signing.sign(full.contents, name, ""))
    report, (a, b) = issuing.next_report(full.contents, "Reprinted"), full.contents.writers
    assert not signing.unsigned_examiners(full.contents, review.latest_review(full.contents))
    for writer, name in ((a, "X"), (b, "A"), (a, "B")):
        full.apply(edits.rename_writer(full.contents, writer, name))
    assert signing.unsigned_examiners(full.contents, review.latest_review(full.contents)) == ["First", "Second"]
    assert issuing.changed_since_issue(full.contents, report)


def rank(case, document):
    made = Provenance(model="m", layout_version=1, program="1", device="cpu")
    fields = {"words": 9, "outcome": "lead", "reason": "", "candidates": (), "inputs": inputs_digest([])}
    questioned = case.contents.input(case.contents.documents[document])
    case.store_results([RankingResult(subject=document, provenance=made, questioned=questioned, **fields)], [], "", "")


def is_view_blind(case, document):
    case.apply(edits.record_view(case.contents, document, None, "", ""))
    return not case.contents.views[document].after_ranking


@pytest.mark.parametrize("order", ["rank remove blind", "rank blind remove", "blind rank view remove"])
def test_a_view_of_a_scan_that_is_added_again_is_not_blind(case, add, order):
    letter = add(case, "letter.tif")
    steps = {
        "rank": lambda: rank(case, letter),
        "remove": lambda: case.apply(edits.remove(case.contents, [letter])),
        "blind": lambda: case.apply(edits.set_blind(case.contents, True)),
        "view": lambda: is_view_blind(case, letter),
    }
    for name in order.split():
        steps[name]()
    assert not is_view_blind(case, add(case, "letter.tif")) and is_view_blind(case, add(case, "other.tif"))


def test_a_view_of_a_region_of_a_seen_page_is_not_blind_but_one_of_an_unseen_page_is(case, add):
    letter = add(case, "letters.tif", pages=2)
    case.apply(edits.set_blind(case.contents, True))
    case.apply(dividing.separate_pages(case.contents, letter, [1]))
    assert is_view_blind(case, letter)
    case.apply(dividing.separate_region(case.contents, letter, 0, (10, 10, 200, 200)))
    assert [is_view_blind(case, each.id) for each in case.contents.questioned[1:]] == [True, False]
