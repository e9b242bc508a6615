"""What was removed from a case, or withdrawn, stays in its file and reaches nothing that leaves the laboratory."""

import json
import sqlite3
from contextlib import closing

import pypdfium2
import pytest
from PIL import Image

from examiner_app.case import edits
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.findings import opinions
from examiner_app.case.holdings import Holdings
from examiner_app.case.verify import verify
from examiner_app.cli.main import main
from examiner_app.report.exports import write_csv, write_json
from examiner_app.report.pdf import write_pdf, write_trail_pdf
from examiner_app.report.saving import save_hand_over_copy, save_issued_again
from examiner_app.workflow.intake import enrolments, import_files

pytestmark = pytest.mark.usefixtures("qapp")
SECRETS = ["Bystander", "diary", "Certainly the neighbour"]


@pytest.fixture
def case(case, make, tmp_path):
    """A writer was enrolled by mistake, ranked, reported on and removed. An opinion was withdrawn."""
    (folder := tmp_path / "known" / "Ann Bystander").mkdir(parents=True)
    Image.effect_noise((400, 300), 40).save(folder / "diary.png")
    (folder / "Bystander.xyz").write_bytes(b"no scan")
    import_files(case, enrolments(folder.parent))
    letter, writer = case.contents.questioned[0].id, case.contents.writer_named("Ann Bystander").id
    make.rank(case, letter, names={writer: "Ann Bystander"})
    case.apply(edits.write_opinion(case.contents, letter, SECRETS[2], ""))
    write_pdf(case, tmp_path / "1.pdf", issue="")
    case.apply(edits.write_opinion(case.contents, letter, "Inconclusive", "On reflection."))
    case.apply(edits.rename_writer(case.contents, writer, "A. Bystander"))
    case.apply(edits.rename_writer(case.contents, writer, "Ann Bystander"))
    case.apply(edits.remove(case.contents, [writer]))
    return case


def text_of(path):
    if path.suffix != ".pdf":
        return path.read_text(encoding="utf-8")
    with pypdfium2.PdfDocument(path.read_bytes()) as pdf:
        return " ".join(" ".join(page.get_textpage().get_text_range() for page in pdf).split())


@pytest.mark.parametrize(
    ("write", "name"), [(write_pdf, "r.pdf"), (write_trail_pdf, "t.pdf"), (write_json, "r.json"), (write_csv, "r.csv")]
)
def test_no_report_or_export_tells_of_it(case, tmp_path, write, name):
    assert all(each in str(case.trail()) for each in SECRETS)
    write(case, tmp_path / name)
    text = text_of(tmp_path / name)
    assert [each for each in SECRETS if each in text] == [] and "Жуков" in text
    assert name == "r.csv" or ("Remove writer" in text and "later removed" in text and "later revised" in text)


def test_every_entry_is_still_listed_with_its_hash(case, tmp_path):
    write_json(case, tmp_path / "r.json")
    listed = json.loads(text_of(tmp_path / "r.json"))["audit_trail"]
    assert [each["hash"] for each in listed] == [each.hash for each in case.trail()[:-1]]
    assert sum(bool(each["detail"]) for each in listed) > len(listed) / 2


def test_a_hand_over_copy_has_no_byte_of_it_says_what_it_is_and_verifies(case, tmp_path, capsys):
    head, scan = case.trail()[-1].hash, (tmp_path / "known" / "Ann Bystander" / "diary.png").read_bytes()
    save_hand_over_copy(case, path := tmp_path / "copy.examiner")
    data = path.read_bytes()
    assert scan[100:140] in case.path.read_bytes() and scan[100:140] not in data and b"%PDF" not in data
    assert [each for each in SECRETS if each.encode() in data] == []
    assert main(["verify", str(path)]) == 0 and "hand-over copy" in capsys.readouterr().out
    assert verify(path).head in case.trail()[-1].summary
    with Case.open(path) as copy:
        assert [each for each in copy.contents.records() if each.kind != "handovers"] == case.contents.records()
        (opinion,), (result,) = opinions.reported_opinions(copy.contents), copy.contents.rankings.values()
        assert opinions.evidence_changed(copy.contents, opinion) and Holdings(copy).snapshot().out_of_date(result)
        assert [each.hash for each in copy.trail()[:-1]] == [each.hash for each in case.trail()[:-1]]
        write_pdf(copy, tmp_path / "theirs.pdf")
        with pytest.raises(CaseError, match="lacks report 1"):
            save_issued_again(copy, tmp_path / "again.pdf", *copy.contents.issued.values())
        with pytest.raises(CaseError, match="issued from the full case"):
            write_pdf(copy, tmp_path / "2.pdf", issue="x")
    text = text_of(tmp_path / "theirs.pdf")
    assert "This is a hand-over copy" in text and "1 scan" in text and head[:8] in text and "Remove writer" in text


def test_a_copy_does_not_wash_an_altered_case_clean_or_replace_a_case(case, tmp_path):
    case.close()
    with closing(sqlite3.connect(case.path)) as connection, connection:
        connection.execute("UPDATE records SET body = replace(body, 'Inconclusive', 'Identified')")
    arguments = ["hand-over", str(case.path), str(tmp_path / "copy.examiner")]
    assert [main(arguments), main(arguments)] == [1, 2] and verify(tmp_path / "copy.examiner").problems
    with Case.open(case.path) as altered:
        write_pdf(altered, tmp_path / "r.pdf")
    assert "The opinion on Q-7 · letter.png differs from the audit trail." in text_of(tmp_path / "r.pdf")
