"""A case and a collection that commit 3e093cb wrote must always open. Never make the files again: add a migration."""

import re
import shutil
from pathlib import Path

import pytest
from PIL import Image

from examiner_app.case import edits, review
from examiner_app.case.file import Case
from examiner_app.case.findings import letter_charts, opinions
from examiner_app.case.holdings import Holdings
from examiner_app.case.records.base import RECORD_TYPES
from examiner_app.case.records.results import inputs_digest
from examiner_app.case.review import issuing, signing
from examiner_app.case.store.alterations import describe_alteration
from examiner_app.case.verify import verify
from examiner_app.cli.main import main
from examiner_app.engine.model import Model
from examiner_app.report.pdf import write_pdf
from examiner_app.workflow.examine import examine
from examiner_training.synthetic import write_page

HERE = Path(__file__).parent
KINDS = """details writers exhibits documents pins measurements alignments figures corrections letter_charts letter_rows
opinions views decisions collections reviews issued omissions models"""


@pytest.fixture
def released(tmp_path):
    shutil.copytree(HERE / "format-2-collection", tmp_path / "format-2-collection")
    return shutil.copyfile(HERE / "format-2.examiner", tmp_path / "old.examiner")


@pytest.mark.parametrize("read_only", [True, False])
def test_a_format_2_case_opens_whole_and_its_digests_stay_valid(released, read_only):
    before = released.read_bytes()
    with Case.open(released, read_only=read_only) as case:
        contents, holdings = case.contents, Holdings(case)
        assert {kind for kind in RECORD_TYPES if getattr(contents, kind)} == set(KINDS.split())
        assert not case.alterations and not holdings.snapshot().unavailable
        assert len(contents.opinions) == 4 and all(each.evidence for each in contents.opinions.values())
        assert not any(opinions.evidence_changed(contents, each) for each in contents.opinions.values())
        finished, report = review.latest_review(contents), issuing.last_issued(contents)
        assert not signing.unsigned_examiners(contents, finished) and not review.caveats(contents, finished)
        assert not issuing.changed_since_issue(contents, report) and case.original(report.sha256).startswith(b"%PDF")
        assert all(letter_charts.is_current(contents, each) for each in contents.letter_charts.values())
        assert len(contents.results) == 5 and all(e.inputs == inputs_digest(case.inputs(e)) for e in contents.results)
        assert all(holdings.description(contents.model_output(each.id)).words for each in contents.questioned)
        assert [each.caption for each in contents.figures.values()] == ["Questioned", "Known"]
    assert not verify(released).problems
    assert (released.read_bytes() == before) == read_only


def test_a_format_2_letter_chart_keeps_its_cuts_but_awaits_approval(released):
    with Case.open(released) as case:
        rows = list(case.contents.letter_rows.values())
        assert len(rows) == 3 and all(row.questioned.shown and row.known.shown for row in rows)
        assert {(row.approved, letter_charts.finding_text(row)) for row in rows} == {(False, "Not judged")}
        (sentence,) = letter_charts.unchecked(case.contents)
        assert sentence.endswith("has 3 rows that are not approved, and will not be printed.")


def test_a_format_2_signature_lapses_when_the_evidence_changes(released):
    with Case.open(released) as case:
        case.apply(edits.remove(case.contents, [case.contents.writer_named("B").id]))
        assert signing.unsigned_examiners(case.contents, review.latest_review(case.contents)) == ["First", "Second"]


def test_a_format_2_signature_lapses_when_two_writers_swap_names(released):
    with Case.open(released) as case:
        a, b = case.contents.writers
        for writer, name in ((a, "X"), (b, "A"), (a, "B")):
            case.apply(edits.rename_writer(case.contents, writer, name))
    with Case.open(released) as case:
        assert signing.unsigned_examiners(case.contents, review.latest_review(case.contents)) == ["First", "Second"]


@pytest.mark.usefixtures("qapp")
def test_a_format_2_case_is_reported_on_and_examined_again_with_its_collection(released):
    collection = released.with_name("format-2-collection")
    with Case.open(released) as case:
        write_pdf(case, released.with_name("report.pdf"), issue="Reprinted")
        assert main(["collect", str(collection)]) == 0
        examine(holdings := Holdings(case), Model.load(device="cpu"))
        result = case.contents.rankings[case.contents.questioned[0].id]
        names = {case.contents.name(each.writer, result) for each in result.candidates}
        assert names == {"A", "B", "C (format-2-collection)", "D (format-2-collection)"}
        assert not holdings.snapshot().out_of_date(result)
    assert not verify(released).problems and not verify(collection / "00001.examiner").problems


def test_an_alteration_that_format_2_recorded_as_a_sentence_is_still_shown_by_name(released):
    with Case.open(released) as case:
        writer, letter = case.contents.writer_named("A").id, case.contents.questioned[0].id
        recorded = [
            f"Record {writer} among the writers differs from the audit trail.",
            f"A stored reading of document {letter} is missing.",
            "Entry 3 of the audit trail has been altered.",
        ]
        case.note("Find alteration", "", alterations=recorded)
    with Case.open(released) as case:
        assert [describe_alteration(each, case.contents, case.contents.name) for each in case.alterations] == [
            "The record of A differs from the audit trail.",
            "A stored analysis of q1.tif is missing.",
            recorded[2],
        ]


def test_the_python_example_in_the_docs_runs(tmp_path, monkeypatch, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (HERE.parents[1] / "docs/case-file.md").read_text("utf-8"), re.S)
    for name, seed in (("known/A/a.png", 1), ("letter.tif", 2)):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(write_page(1, seed, lines=2, width=1400).pixels).save(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert "['A']" in capsys.readouterr().out and not verify(tmp_path / "letter.examiner").problems
