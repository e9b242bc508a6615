"""A case written in format 1 must open for ever. Never regenerate the format-1 files: add a migration instead."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

from examiner_app.case import edits
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.records.base import RECORD_TYPES, digest
from examiner_app.case.records.results import RESULT_TYPES, ModelOutput, inputs_digest
from examiner_app.case.store import schema
from examiner_app.case.store.legacy import description_from_format_1
from examiner_app.case.verify import verify
from examiner_app.engine.model import Model
from examiner_app.report.exports import write_json
from examiner_app.workflow import overlays
from examiner_app.workflow.examine import examine, import_and_examine
from examiner_app.workflow.intake import arrivals
from examiner_training.synthetic import write_page


def test_a_format_1_case_opens_verifies_and_knows_what_its_results_rest_on(tmp_path):
    path = tmp_path / "old.examiner"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(Path(__file__).with_name("format-1.sql").read_text(encoding="utf-8"))
    with Case.open(path) as case:
        contents = case.contents
        kinds = "details writers exhibits documents pins measurements opinions views decisions collections models"
        assert {kind for kind in RECORD_TYPES if getattr(contents, kind)} == set(kinds.split())
        (letter,), (writer,) = contents.questioned, contents.writers
        result = contents.rankings[letter.id]
        assert (contents.name(result.candidates[0].writer), result.outcome) == ("Suspect 3", "lead")
        assert result.questioned == contents.input(letter) and contents.model_output(letter.id).words == 12
        assert result.inputs == inputs_digest(map(contents.input, contents.exemplars[writer]))
        assert case.original(contents.exhibit_of(letter.id).sha256) == b"letter"
        case.apply(edits.rename_writer(contents, writer, "Suspect 4"))
    assert not verify(path).problems


def test_a_format_1_description_and_its_profile_are_read_whole():
    """Of one synthetic line."""
    found = description_from_format_1(Path(__file__).with_name("format-1-description.npz").read_bytes())
    (_, word), profile = found.words[0], found.profile
    assert (word.box, word.ink.shape, len(found.attention[0])) == ((96, 98, 181, 96), (51, 92), 3)
    assert (profile.words, round(profile.amount, 2), len(profile.vector)) == (2, 2.39, 1001)
    assert profile.fingerprint.thumbnails.shape == (2, 300)


@pytest.fixture
def released(tmp_path):
    """Written by the released program itself."""
    return shutil.copyfile(Path(__file__).with_name("format-1.examiner"), tmp_path / "old.examiner")


@pytest.mark.parametrize("read_only", [True, False])
def test_a_released_case_opens_whole(released, read_only):
    before = released.read_bytes()
    with Case.open(released, read_only=read_only) as case:
        contents, holdings = case.contents, Holdings(case)
        first, second = contents.questioned
        assert not case.alterations and all(case.original(each.sha256) for each in contents.exhibits.values())
        assert all(case.thumbnail(each.sha256, 0) for each in contents.exhibits.values())
        assert second.edits[0].masks == ((0, 0, 300, 140),) and first.edits[0].words
        assert [each.note for each in contents.pins.values()] == ["The loop"] and len(contents.measurements) == 1
        assert (contents.opinions[first.id].reasons, contents.views[second.id].text) == ("Образец", "The g")
        assert [each.action for each in contents.decisions.values()] == ["confirmed"] and contents.series
        result = contents.rankings[first.id]
        assert contents.name(result.candidates[0].writer) == "A" and result.candidates[0].log10_lr > 0
        assert "another version" in holdings.snapshot().out_of_date(result)
        found = holdings.description(contents.model_output(first.id))
        assert {word.box for word in found.pages[0].words} == set(first.edits[0].words)
        assert overlays.attention(found, 0, contents.page_size(first.id, 0), 2).max() > 0.5
    assert not verify(released).problems
    assert (released if read_only else Path(f"{released}.format-1.bak")).stat().st_size <= len(before)
    assert (released.read_bytes() == before) == read_only


def test_a_released_case_is_examined_again_and_keeps_its_old_results(released):
    with Case.open(released) as case:
        first = case.contents.questioned[0].id
        old, reading = case.history(first), case.contents.model_output(first)
        examine(holdings := Holdings(case), Model.load(device="cpu"))
        assert case.history(first)[:-1] == old and not holdings.snapshot().out_of_date(case.history(first)[-1])
        assert holdings.description(reading).words
        write_json(case, released.with_name("out.json"))
    exported = json.loads(released.with_name("out.json").read_bytes())
    assert [(each["id"], each["conclusion"]) for each in exported["opinions"]] == [(first, "Inconclusive")]
    assert exported["exhibits"][0]["sheets"][0]["width"] == 1100 and not exported["alterations"]
    assert not verify(released).problems


def test_a_released_collection_is_searched_as_it_is(released, tmp_path):
    before = released.read_bytes()
    Image.fromarray(write_page(4, 9, lines=3, width=1500).pixels).save(tmp_path / "letter.png")
    with Case.create(tmp_path / "new.examiner") as case:
        case.apply(edits.add_collection(case.contents, released))
        assert not import_and_examine(Holdings(case), Model.load(device="cpu"), arrivals([tmp_path / "letter.png"]))
        (result,) = case.contents.rankings.values()
        assert case.contents.name(result.candidates[0].writer, result) == "B (old)"
    assert released.read_bytes() == before


def test_a_released_lab_model_still_ranks_and_asks_to_be_recalibrated(released):
    path = Path(__file__).with_name("format-1.onnx")
    with Case.open(released) as case:
        case.apply(edits.set_blind(case.contents, False))
        examine(Holdings(case), model := Model.load(path, "cpu"))
        result = case.contents.rankings[case.contents.questioned[0].id]
        assert [(case.contents.name(each.writer), each.log10_lr) for each in result.candidates] == [
            ("A", None),
            ("B", None),
        ]
    assert "recalibrated" in model.card.limits[0] and "not calibrated" in result.reason


def test_a_new_field_raises_the_format():
    """An older program would erase a field that it does not know. Raise the format, then record the fields here."""
    stored = [*RECORD_TYPES.values(), *RESULT_TYPES.values(), ModelOutput]
    fields = {}
    for kind in stored:
        described = kind.model_json_schema()
        fields |= {name: sorted(each.get("properties", ())) for name, each in described.get("$defs", {}).items()}
        fields[kind.__name__] = sorted(described["properties"])
    assert (schema.current_version(), digest(sorted(fields.values()))[:12]) == (3, "f9e8538300bf")
