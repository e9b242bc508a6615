"""Windows refuses things that other systems allow. These tests imitate its refusals."""

import os
from pathlib import Path

import pytest

from examiner_app import atomic_files, permissions
from examiner_app.case.file import Case


def held_for(attempts, monkeypatch):
    replace, refusals = Path.replace, iter(range(attempts))

    def refusing(source, target):
        if next(refusals, None) is not None:
            raise PermissionError
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(atomic_files.time, "sleep", lambda seconds: None)


def test_a_file_is_saved_although_a_virus_scanner_holds_it_for_a_moment(tmp_path, monkeypatch):
    held_for(3, monkeypatch)
    atomic_files.write_atomically(tmp_path / "report", b"new")
    assert (tmp_path / "report").read_bytes() == b"new"


def test_a_file_that_stays_held_is_left_as_it_was(tmp_path, monkeypatch):
    (tmp_path / "report").write_bytes(b"old")
    held_for(1000, monkeypatch)
    with pytest.raises(PermissionError):
        atomic_files.write_atomically(tmp_path / "report", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_an_access_list_that_forbids_writing_is_noticed(tmp_path, monkeypatch):
    (file := tmp_path / "case").write_bytes(b"kept")
    monkeypatch.setattr(permissions, "HAS_ACCESS_LISTS", True)
    assert permissions.may_write(file) and permissions.may_write(tmp_path)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"kept"]

    def denied(*arguments):
        raise PermissionError

    monkeypatch.setattr(os, "open", denied)
    assert not permissions.may_write(file) and not permissions.may_write(tmp_path)


@pytest.mark.parametrize("name", ["100% #1 & é", *(["what?mode=ro", "a\\b"] if os.name == "posix" else [])])
def test_a_case_opens_whatever_its_path_means_in_an_address(tmp_path, name):
    (tmp_path / name).mkdir()
    Case.create(path := tmp_path / name / f"{name}.examiner").close()
    with Case.open(path) as case:
        assert not case.read_only and [entry.action for entry in case.trail()] == ["Create case"]
