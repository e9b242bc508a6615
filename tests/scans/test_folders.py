import pytest

from examiner_app.scans.files import find_scans, find_scans_by_writer, read_scan_file
from examiner_app.scans.page import ScanError

PNG = b"\x89PNG\r\n\x1a\n"


def fill(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def test_scans_are_found_by_content_in_natural_order_and_broken_ones_are_kept(tmp_path):
    scans = {"broken.JPG": b"", "more/a.tif": PNG, "Page 2.png": PNG, "page 10.png": PNG, "scan.001": PNG}
    clutter = {"Thumbs.db": b"x", "._a.jpg": b"x", ".DS_Store": b"x", "notes.txt": b"x", "__MACOSX/a.png": PNG}
    fill(tmp_path, scans | clutter)
    assert [path.relative_to(tmp_path).as_posix() for path in find_scans(tmp_path)] == list(scans)


def test_a_link_back_to_the_folder_lists_nothing_twice(tmp_path):
    fill(tmp_path, {"a.png": PNG})
    (tmp_path / "again").symlink_to(tmp_path)
    assert find_scans(tmp_path) == [tmp_path / "a.png"]


def test_writers_are_the_folders_that_hold_scans_in_any_letters(tmp_path):
    fill(tmp_path, {"Жуков/письмо.png": PNG, "سعيد/1.png": PNG, "notes/a.txt": b"x", "a.png": PNG, ".git/a.png": PNG})
    writers = find_scans_by_writer(tmp_path)
    assert list(writers) == ["Жуков", "سعيد"]
    assert read_scan_file(writers["Жуков"][0]) == PNG


def test_what_cannot_be_opened_says_why(tmp_path):
    with pytest.raises(ScanError, match="does not exist"):
        read_scan_file(tmp_path / "missing.png")
    with pytest.raises(ScanError, match="folder"):
        read_scan_file(tmp_path)
    with pytest.raises(ScanError, match="folder cannot be opened"):
        find_scans_by_writer(tmp_path / "missing")
