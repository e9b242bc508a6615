import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from examiner_app.case import edits, unnamed
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case, is_case_file
from examiner_app.case.findings import opinions
from examiner_app.case.records.base import sha256
from examiner_app.case.records.results import ModelOutput
from examiner_app.case.store import schema
from examiner_app.case.verify import verify

AWKWARD_NAMES = ["<b>Doe & Roe", "=SUM(A1)", "Образец 7", "مشتبه ٣", "'); DROP TABLE records; --", " a\tb "]


def test_a_reopened_case_holds_its_originals_and_names_as_typed(case, add):
    data = bytes(range(256)) * 40
    document = add(case, "letter.tif", data=data)
    for name in AWKWARD_NAMES:
        add(case, f"{name}.png", writer=name)
    case.close()
    with Case.open(case.path) as again:
        assert again.original(again.contents.exhibit_of(document).sha256) == data
        assert [each.name for each in again.contents.writers.values()] == AWKWARD_NAMES
        assert again.contents.documents == case.contents.documents


def test_a_closed_case_leaves_nothing_beside_it(case, add):
    add(case, "letter.tif")
    case.close()
    assert list(case.path.parent.iterdir()) == [case.path]


def test_creating_never_replaces_a_file(case, add):
    add(case, "letter.tif")
    case.close()
    before = case.path.read_bytes()
    with pytest.raises(CaseError, match="exists already"):
        Case.create(case.path)
    assert case.path.read_bytes() == before


@pytest.mark.parametrize("data", [b"", b"\x89PNG" + bytes(200)])
def test_other_files_are_refused_and_left_alone(tmp_path, data):
    path = tmp_path / "other.examiner"
    path.write_bytes(data)
    assert not is_case_file(path)
    with pytest.raises(CaseError, match="not an Examiner case"):
        Case.open(path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [data]


def test_a_truncated_case_is_called_damaged(case, add):
    add(case, "letter.tif", data=bytes(300_000))
    case.close()
    case.path.write_bytes(case.path.read_bytes()[:100_000])
    assert is_case_file(case.path)
    with pytest.raises(CaseError, match="damaged"):
        Case.open(case.path)


def test_a_case_open_elsewhere_opens_read_only(case, add):
    add(case, "letter.tif")
    with Case.open(case.path) as second:
        assert "another window" in second.read_only
        assert len(second.contents.questioned) == 1
        with pytest.raises(CaseError, match="read-only"):
            second.apply(edits.add_writer(second.contents, "Writer A"))
    with Case.open(case.path) as third:
        assert third.read_only
    case.close()
    with Case.open(case.path) as fourth:
        assert not fourth.read_only


def test_a_newer_format_is_refused_untouched(case):
    case.close()
    with closing(sqlite3.connect(case.path)) as connection:
        connection.execute(f"PRAGMA user_version = {schema.current_version() + 1}")
    before = case.path.read_bytes()
    with pytest.raises(CaseError, match="newer Examiner"):
        Case.open(case.path)
    assert case.path.read_bytes() == before


def test_an_older_format_is_backed_up_and_migrated(case, add, monkeypatch):
    add(case, "letter.tif")
    case.close()
    old, before = schema.current_version(), case.path.read_bytes()
    with monkeypatch.context() as later:
        later.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, "CREATE TABLE later (x)"))
        with Case.open(case.path, read_only=True) as reader:
            assert len(reader.contents.documents) == 1
        assert case.path.read_bytes() == before
        with Case.open(case.path) as migrated:
            assert migrated.trail()[-1].action == "Migrate case"
        assert not verify(case.path).problems
    with Case.open(case.path.with_name(f"{case.path.name}.format-{old}.bak")) as backup:
        assert len(backup.contents.documents) == 1


def test_a_failed_migration_leaves_the_file_as_it_was(case, add, monkeypatch):
    add(case, "letter.tif")
    case.close()
    with monkeypatch.context() as later:
        later.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, "DELETE FROM records; SELECT * FROM nowhere"))
        with pytest.raises(CaseError):
            Case.open(case.path)
    with Case.open(case.path) as again:
        assert len(again.contents.documents) == 1 and not again.read_only


def test_only_the_latest_unused_reading_of_a_document_is_kept(case, add):
    document = add(case, "letter.tif")
    first = ModelOutput(document=document, revision="1", model="m", layout_version=1, words=3, amount=3)
    second = first.changed(revision="2")
    case.store_model_output(first, b"p1", b"d1", "")
    case.store_model_output(second, b"p2", b"d2", "")
    assert list(case.contents.model_outputs) == [second.key]
    assert (case.description(first.key), case.description(second.key)) == (None, b"d2")
    assert not verify(case.path).problems


def test_an_unnamed_case_is_offered_only_once_abandoned_with_work_in_it(tmp_path, add):
    empty, used = unnamed.start(tmp_path), unnamed.start(tmp_path)
    add(used, "letter.tif")
    assert unnamed.recoverable_cases(tmp_path) == []
    empty.close()
    used.close()
    assert unnamed.recoverable_cases(tmp_path) == [used.path]
    assert list(tmp_path.iterdir()) == [used.path]


def test_naming_a_case_moves_it(tmp_path, add):
    with unnamed.start(tmp_path / "unnamed") as case:
        add(case, "first.tif", data=b"first")
        with pytest.raises(CaseError, match="folder"):
            unnamed.give_name(case, tmp_path / "absent" / "case.examiner")
        unnamed.give_name(case, tmp_path / "case.examiner")
        add(case, "second.tif")
    assert not list((tmp_path / "unnamed").iterdir())
    with Case.open(tmp_path / "case.examiner") as named:
        assert len(named.contents.documents) == 2
        assert named.original(sha256(b"first")) == b"first"


def test_saving_never_replaces_a_case_that_is_open(case, tmp_path):
    with Case.create(tmp_path / "other.examiner") as other, pytest.raises(CaseError, match="open elsewhere"):
        other.save_as(case.path)


def test_a_case_changed_behind_its_back_is_not_written_over(case):
    with closing(sqlite3.connect(case.path)) as connection, connection:
        connection.execute("INSERT INTO cited VALUES ('x')")
    with pytest.raises(CaseError, match="Another program"):
        case.apply(edits.add_writer(case.contents, "Writer A"))


def test_a_case_left_in_wal_mode_goes_back_to_the_journal(case):
    case.close()
    with closing(sqlite3.connect(case.path)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    with Case.open(case.path) as again, again.storage.read_transaction() as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("delete",)
        assert connection.execute("PRAGMA synchronous").fetchone() == (3,)


@pytest.mark.skipif(sys.platform == "win32", reason="reads POSIX modes")
def test_a_colleague_can_take_over_the_lock_that_a_crash_leaves(case):
    assert Path(f"{case.path}.lock").stat().st_mode & 0o666 == 0o666


def test_saving_a_copy_spares_a_file_named_like_a_partial_one(case, tmp_path):
    (tmp_path / "copy.examiner.part").write_bytes(b"someone's download")
    case.save_as(tmp_path / "copy.examiner")
    assert (tmp_path / "copy.examiner.part").read_bytes() == b"someone's download"


def test_another_model_s_reading_and_the_layout_stay(case, add):
    facts = {"document": add(case, "letter.tif"), "revision": "1", "layout_version": 1, "words": 3, "amount": 3}
    first, second = (ModelOutput(model=name, method="m", layout_method="l", **facts) for name in "AB")
    case.store_model_output(first, b"p1", b"d1", "", b"layout")
    case.store_model_output(second, b"p2", b"d2", "", b"the same again")
    assert (case.profile(first.key), case.profile(second.key), case.layout(first.layout_key)) == (
        b"p1",
        b"p2",
        b"layout",
    )
    case.store_model_output(first.changed(revision="2"), b"p3", b"d3", "", b"edited")
    assert case.layout(first.layout_key) is None and not verify(case.path).problems


def test_a_second_examiner_s_opinion_stands_beside_the_first(case, add):
    letter = add(case, "letter.tif")
    for name, conclusion in (("Examiner 1", "Inconclusive"), ("Examiner 2", "Same writer"), ("Examiner 2", "Likely")):
        case.apply(edits.set_details(case.contents, examiner=name))
        case.apply(edits.write_opinion(case.contents, letter, conclusion, ""))
    given = opinions.reported_opinions(case.contents, letter)
    assert [(each.examiner, each.conclusion) for each in given] == [
        ("Examiner 1", "Inconclusive"),
        ("Examiner 2", "Likely"),
    ]
    assert not any(opinions.evidence_changed(case.contents, each) for each in given)
    add(case, "known.tif", writer="Suspect 3")
    assert all(opinions.evidence_changed(case.contents, each) for each in given)
