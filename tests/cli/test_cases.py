import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pypdfium2 as pdfium
import pytest
from PIL import Image

from examiner_app.case.edits import page_edits
from examiner_app.case.file import Case
from examiner_app.cli.known import Names
from examiner_app.cli.main import main
from examiner_training.synthetic import write_page


def examiner(*arguments):
    return main(list(map(str, arguments)))


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scans")
    for name, writer, seed in [("known/Жуков/a.png", 6, 0), ("known/=B/a.png", 4, 1), ("letter.png", 6, 2)]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(write_page(writer, seed, lines=5).pixels).save(folder / name)
    assert examiner("new", folder / "case.examiner", "--known", folder / "known", folder / "letter.png") == 0
    return folder


@pytest.fixture
def path(scans, tmp_path):
    return shutil.copy(scans / "case.examiner", tmp_path / "case.examiner")


def test_report_examines_and_writes_a_pdf_with_no_display(path):
    bare = {key: value for key, value in os.environ.items() if "DISPLAY" not in key and key != "QT_QPA_PLATFORM"}
    program = "import sys; from examiner_app.cli.main import main; sys.exit(main())"
    out = path.with_name("report.pdf")
    done = subprocess.run([sys.executable, "-c", program, "report", path, out], env=bare, capture_output=True)
    assert done.returncode == 0, done.stderr
    with closing(pdfium.PdfDocument(out.read_bytes())) as document:
        text = " ".join(" ".join(page.get_textpage().get_text_bounded() for page in document).split())
    assert "1 Жуков" in text
    assert "2 =B" in text
    assert "words chosen by the program" in text
    with Case.open(path) as case:
        assert case.trail()[-1].action == "Write report"

    assert examiner("report", path, path.with_name("out.json")) == 0
    trail = json.loads(path.with_name("out.json").read_bytes())["audit_trail"]
    assert trail[-1]["action"] == "Write report", "nothing is examined twice"
    assert examiner("verify", path) == 0


def test_no_report_is_written_that_the_trail_would_not_know(path, capsys):
    out = path.with_name("out.csv")
    assert examiner("report", path, out) == 0
    good = out.read_bytes()
    with Case.open(path):
        assert examiner("report", path, out) == examiner("report", path, path.with_name("out.json")) == 2
    assert "audit trail" in capsys.readouterr().err
    assert out.read_bytes() == good and not path.with_name("out.json").exists()


def test_new_names_a_bad_scan_and_keeps_the_rest(scans, tmp_path, capsys):
    (tmp_path / "bad.png").write_bytes(b"")
    assert examiner("new", tmp_path / "c.examiner", tmp_path / "bad.png", scans / "letter.png", "--reference", "7") == 1
    assert "bad.png: The file is empty." in capsys.readouterr().err
    with Case.open(tmp_path / "c.examiner") as case:
        assert ([each.name for each in case.contents.questioned], case.contents.details.reference) == (
            ["letter.png"],
            "7",
        )


def test_wrong_calls_change_nothing(scans, path, tmp_path):
    before = path.read_bytes()
    assert examiner("new", path, "--known", scans / "known") == 2
    assert examiner("new", tmp_path / "other.examiner", "--known", tmp_path / "missing") == 2
    assert examiner("report", path, tmp_path / "out.odt") == 2
    assert examiner("report", scans / "letter.png", tmp_path / "out.pdf") == 2
    assert examiner("report", path, tmp_path / "out.pdf", "--model", scans / "letter.png") == 2
    assert examiner("verify", tmp_path / "missing.examiner") == 2
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before


def test_verify_notices_an_altered_original(path, capsys):
    with closing(sqlite3.connect(path)) as connection:
        (original,) = connection.execute("SELECT data FROM originals").fetchone()
    data = bytearray(path.read_bytes())
    data[data.index(original[-200:-180])] ^= 1
    path.write_bytes(data)
    assert examiner("verify", path, "--json") == 1
    assert json.loads(capsys.readouterr().out)["problems"] == ["The original a.png has been altered."]


def test_known_writers_come_from_a_case_with_its_edits_and_leave_it_unchanged(path, scans, capsys):
    with Case.open(path) as case:
        first = next(iter(case.contents.documents))
        page_size = case.contents.page_size(first, 0)
        case.apply(page_edits.mask_region(case.contents, first, 0, (0, 0, page_size.width, page_size.height)))
    before = path.read_bytes()
    assert main(["identify", "--known", str(path), str(scans / "letter.png"), "--json", "--device", "cpu"]) == 0
    candidates = json.loads(capsys.readouterr().out)["results"][0]["candidates"]
    assert [(each["writer"], each["score"] is None) for each in candidates] == [("Жуков", False), ("=B", True)]
    assert sorted(map(Names(case.contents), (each.id for each in case.contents.documents.values() if each.writer))) == [
        "a.png",
        "a.png (2)",
    ]
    assert path.read_bytes() == before
