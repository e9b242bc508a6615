import sqlite3
from contextlib import closing

import pytest

from examiner_app.case import edits
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case, inputs_digest
from examiner_app.case.results import KnownResult, Provenance, Reading
from examiner_app.case.verify import verify


@pytest.fixture
def worked(case, add):
    case.apply(edits.set_details(case.contents, examiner="Examiner 1"))
    letter = add(case, "letter.tif")
    add(case, "known.tif", writer="Suspect 3")
    case.store_reading(
        Reading(document=letter, revision="", model="m", layout_version=1, words=1, amount=1), b"p", b"d", ""
    )
    made = Provenance(model="m", layout_version=1, program="1", device="cpu")
    case.store_results([KnownResult(provenance=made, inputs=inputs_digest([]))], [], "Check exemplars", "")
    case.apply(edits.write_opinion(case.contents, letter, "Inconclusive", ""))
    case.note("Write report", "report.pdf")
    return case


def tamper(case, statement):
    case.close()
    with closing(sqlite3.connect(case.path)) as connection:
        for (name,) in connection.execute("SELECT name FROM sqlite_schema WHERE type = 'trigger'").fetchall():
            connection.execute(f"DROP TRIGGER {name}")
        connection.executescript(statement)


def test_an_untouched_case_is_intact(worked):
    verdict = verify(worked.path)
    assert (verdict.problems, verdict.originals, verdict.head) == ((), 2, worked.trail()[-1].hash)


def test_undo_adds_to_the_trail(worked):
    change, before = edits.add_writer(worked.contents, "Suspect 4"), worked.trail()
    worked.apply(change)
    worked.apply(change.undone())
    trail = worked.trail()
    assert trail[:-2] == before
    assert [each.action for each in trail[-2:]] == ["Add writer", "Undo: Add writer"]
    assert trail[-1].actor.startswith("Examiner 1 (")
    assert not verify(worked.path).problems


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("UPDATE originals SET data = x'00' WHERE rowid = 1", "letter.tif has been altered"),
        ("UPDATE originals SET data = data || 'x' WHERE rowid = 1", "letter.tif has been altered"),
        ("DELETE FROM originals WHERE rowid = 2", "known.tif is missing"),
        ("UPDATE audit SET actor = 'Examiner 2' WHERE number = 3", "Entry 3"),
        ("UPDATE audit SET detail = 'x' WHERE number = 3", "Entry 3"),
        ("DELETE FROM audit WHERE number = 2", "lacks an entry"),
        ("DELETE FROM audit WHERE action = 'Write report'", "removed from the end"),
        ("DELETE FROM audit", "removed from the end"),
        ("UPDATE records SET body = replace(body, 'Inconclusive', 'Identified')", "among the opinions"),
        ("UPDATE results SET body = replace(body, 'cpu', 'cuda')", "Result 1"),
        ("UPDATE readings SET profile = x'01'", "stored reading"),
        ("UPDATE inputs SET body = '[1]'", "inputs"),
    ],
)
def test_an_alteration_is_noticed(worked, statement, expected):
    tamper(worked, statement)
    assert any(expected in each for each in verify(worked.path).problems)


def test_an_altered_original_is_never_used(worked):
    tamper(worked, "UPDATE originals SET data = x'00'")
    with Case.open(worked.path) as case, pytest.raises(CaseError, match="altered"):
        case.original(next(iter(case.contents.exhibits.values())).sha256)


def test_the_trail_refuses_edits(worked):
    with closing(sqlite3.connect(worked.path)) as connection, pytest.raises(sqlite3.Error, match="append-only"):
        connection.execute("DELETE FROM audit")
