from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examiner_app.cli.main import main as examiner
from examiner_training.data.collection import find_collection
from examiner_training.data.split import MIN_CALIBRATION_WRITERS, split_writers, writers_with_several_pages
from examiner_training.data.store import StoredPage
from examiner_training.errors import TrainingError


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"")


def listed(path):
    return [(scan.writer, Path(scan.name).name) for scan in find_collection(path).scans]


def test_iam_s_own_layout_is_read(tmp_path):
    touch(
        tmp_path, "formsA-D/a01-000u.png", "formsA-D/a01-003.png", "lines/a01/a01-003/a01-003-00.png", "ascii/forms.txt"
    )
    (tmp_path / "ascii" / "forms.txt").write_text(
        "# comment\na01-000u 000 2 prt 7 5 52 36\n\na01-003 002 3 all 9 9 76 76\n"
    )
    assert listed(tmp_path) == [("000", "a01-000u.png"), ("002", "a01-003.png")]


def test_cvl_s_own_layout_is_read(tmp_path):
    touch(tmp_path, "trainset/pages/0001-1.tif", "testset/pages/0052-2.tif", "testset/words/0052/0052-2-0-0-Die.tif")
    assert listed(tmp_path) == [("0001", "0001-1.tif"), ("0052", "0052-2.tif")]
    touch(tmp_path, "cropped/0003-1-cropped.tif")
    assert listed(tmp_path / "cropped") == [("0003", "0003-1-cropped.tif")]


def test_a_collection_file_is_read(collection, tmp_path):
    assert examiner(["new", str(tmp_path / "lab.examiner"), "--known", str(collection)]) == 0
    scans = find_collection(tmp_path / "lab.examiner").scans
    assert len({scan.writer for scan in scans}) == 4
    assert {scan.read() for scan in scans} == {path.read_bytes() for path in collection.glob("*/*")}


def test_a_folder_without_writers_is_refused(tmp_path):
    touch(tmp_path, "loose.png")
    with pytest.raises(TrainingError, match="one folder of scans for each writer"):
        find_collection(tmp_path)


@given(st.lists(st.integers(1, 3), min_size=2, max_size=90), st.integers(0, 100))
def test_no_writer_is_on_both_sides_and_none_seen_before_is_held_out(counts, seed):
    pages = [StoredPage(f"w{w}", "", f"{w}.{n}", Path(), 50) for w, count in enumerate(counts) for n in range(count)]
    seen = {
        page.digest
        for page, draw in zip(pages, np.random.default_rng(seed).random(len(pages)), strict=True)
        if draw < 0.1
    }
    parts = split_writers(pages, seen)
    assert len(parts.training) + len(parts.held_out) == len(pages) and parts.training
    assert not {page.writer for page in parts.training} & {page.writer for page in parts.held_out}
    assert not seen & {page.digest for page in parts.held_out}
    if len(writers_with_several_pages(pages)) >= 2 * MIN_CALIBRATION_WRITERS:
        assert len(writers_with_several_pages(split_writers(pages, set()).held_out)) >= MIN_CALIBRATION_WRITERS
