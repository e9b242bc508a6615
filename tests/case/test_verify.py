import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from examiner_app.case import edits
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.records.results import ExemplarCheckResult, ModelOutput, Provenance, inputs_digest
from examiner_app.case.verify import verify, verify_and_record


@pytest.fixture
def worked(case, add):
    case.apply(edits.set_details(case.contents, examiner="Examiner 1"))
    letter = add(case, "letter.tif")
    add(case, "known.tif", writer="Suspect 3")
    case.store_model_output(
        ModelOutput(document=letter, revision="", model="m", layout_version=1, words=1, amount=1), b"p", b"d", ""
    )
    made = Provenance(model="m", layout_version=1, program="1", device="cpu")
    case.store_results([ExemplarCheckResult(provenance=made, inputs=inputs_digest([]))], [], "Check exemplars", "")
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
        ("UPDATE readings SET profile = x'01'", "stored analysis"),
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


def change_a_byte(case, near):
    case.close()
    data = bytearray(case.path.read_bytes())
    data[data.rindex(near)] ^= 1
    case.path.write_bytes(data)


def test_an_alteration_is_known_on_opening_and_for_good(worked):
    tamper(worked, "UPDATE results SET body = replace(body, 'cpu', 'gpu')")
    with Case.open(worked.path) as case:
        assert "Result 1 differs from the audit trail." in case.alterations
    tamper(worked, "UPDATE results SET body = replace(body, 'gpu', 'cpu')")
    assert "Result 1 differs from the audit trail." in verify(worked.path).problems


def test_further_work_does_not_heal_a_trail_that_was_cut_short(worked):
    guard = (
        "CREATE TRIGGER audit_no_delete BEFORE delete ON audit BEGIN SELECT RAISE(ABORT, 'audit is append-only'); END"
    )
    worked.close()
    with closing(sqlite3.connect(worked.path)) as connection:
        connection.executescript(
            f"DROP TRIGGER audit_no_delete; DELETE FROM audit WHERE action = 'Write report'; {guard}"
        )
    with Case.open(worked.path) as case:
        case.note("Write report", "again.pdf")
    assert any("removed from the end" in each for each in verify(worked.path).problems)


def test_a_trigger_that_swallows_edits_is_noticed_and_taken_out(worked):
    tamper(worked, "CREATE TRIGGER quiet BEFORE INSERT ON records BEGIN SELECT RAISE(IGNORE); END")
    assert any("safeguards that protect" in each for each in verify(worked.path).problems)
    with Case.open(worked.path) as case:
        case.apply(edits.add_writer(case.contents, "Suspect 4"))
    with Case.open(worked.path) as case:
        assert case.contents.writer_named("Suspect 4") and any(
            "safeguards that protect" in each for each in case.alterations
        )


def test_a_view_in_place_of_a_table_is_refused_at_once(worked):
    endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT x kind, x id, x body FROM n"
    tamper(worked, f"DROP TABLE records; CREATE VIEW records AS {endless}")
    with pytest.raises(CaseError, match="tables are not those of a case"):
        Case.open(worked.path)


def test_a_flipped_byte_in_the_schema_is_a_message(worked):
    change_a_byte(worked, b"profile BLOB")
    with pytest.raises(CaseError, match="damaged"):
        Case.open(worked.path)


def test_a_flipped_bit_in_an_index_is_noticed(worked):
    with worked.storage.read_transaction() as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'results_by_subject'").fetchone()
    worked.close()
    data = bytearray(worked.path.read_bytes())
    data[data.index(b"known", (page - 1) * 4096)] ^= 1
    worked.path.write_bytes(data)
    assert verify(worked.path).problems == ("The file's own structure is damaged.",)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [("DELETE FROM readings", "is missing"), ("INSERT INTO cited VALUES ('x')", "its results are based on")],
)
def test_what_results_rest_on_is_accounted_for(worked, statement, expected):
    tamper(worked, statement)
    with Case.open(worked.path, read_only=True) as case:
        assert any(expected in each for each in case.alterations)


def test_a_swapped_thumbnail_is_never_shown(worked):
    sha = next(iter(worked.contents.exhibits.values())).sha256
    worked.apply(edits.add_writer(worked.contents, "Suspect 4"), thumbnails={(sha, 0): b"first", (sha, 1): b"second"})
    assert worked.thumbnail(sha, 0) == b"first"
    tamper(worked, "UPDATE thumbnails SET page = page + 2; UPDATE thumbnails SET page = 3 - page")
    assert "A thumbnail of letter.tif differs from the audit trail." in verify(worked.path).problems
    with Case.open(worked.path) as case:
        assert case.thumbnail(sha, 0) is None


def test_a_record_with_an_unknown_field_is_refused_not_trimmed(worked):
    tamper(worked, "UPDATE records SET body = json_set(body, '$.later', 1) WHERE kind = 'writers'")
    with pytest.raises(CaseError, match="cannot be understood"):
        Case.open(worked.path)


def test_an_edit_goes_through_while_the_case_is_verified_and_is_no_alteration(worked, add):
    """Each checkpoint is a moment at which the window's thread might edit."""
    names = iter(range(6))

    def edit():
        if (number := next(names, None)) is not None:
            with ThreadPoolExecutor(1) as window:
                window.submit(add, worked, f"late {number}.tif").result(timeout=10)

    assert not verify_and_record(worked, edit).problems and next(names, None) is None
