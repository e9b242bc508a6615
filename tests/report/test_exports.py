import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examiner_app.case import edits
from examiner_app.case.errors import CaseError
from examiner_app.report.exports import escape_formula, write_csv, write_json
from examiner_app.report.pdf import write_pdf


def rows_of(case):
    write_csv(case, path := case.path.with_name("out.csv"))
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def json_of(case):
    write_json(case, path := case.path.with_name("out.json"))
    return json.loads(path.read_bytes())


def test_csv_lists_every_candidate_with_numbers_as_numbers_and_formulas_as_text(case):
    rows = rows_of(case)
    assert [row["writer"] for row in rows] == ["<b>Doe & Roe", "'=SUM(A1)", "Жуков", "سعيد"]
    assert [float(row["log10_lr"]) for row in rows] == pytest.approx([2.4, 0.5, -1.4, -3.3])
    assert {(row["exhibit_number"], row["outcome"], row["examiner_opinion"]) for row in rows} == {
        ("Q-7", "lead", "Inconclusive")
    }


@settings(max_examples=200)
@given(st.text('=+-@;,"\t\r\n a1', max_size=8), st.sampled_from(",;\t"))
def test_no_cell_starts_a_formula_whatever_the_spreadsheet_splits_on(text, separator):
    file = io.StringIO(newline="")
    csv.writer(file).writerow(["first", escape_formula(text), "last"])
    cells = [cell for row in csv.reader(io.StringIO(file.getvalue(), newline=""), delimiter=separator) for cell in row]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert escape_formula(text).replace("'", "") == text


def test_json_keeps_names_exactly_and_carries_provenance(case, make):
    whole = json_of(case)
    (result,) = whole["results"]
    assert [each["writer"] for each in result["candidates"]] == make.names
    assert result["provenance"]["model"] == whole["models"][0]["id"]
    assert result["out_of_date"] is None
    assert whole["audit_trail"][-1]["hash"] == case.trail()[-2].hash and case.trail()[-1].action == "Write JSON export"


def test_stale_and_unexamined_documents_are_exported_as_such(case, make):
    make.add(case, "new exemplar.png", "Жуков")
    make.add(case, "second letter.png")
    rows, results = rows_of(case), json_of(case)["results"]
    assert (
        rows[0]["out_of_date"]
        == results[0]["out_of_date"]
        == "The known writing has changed since this result was computed."
    )
    assert (rows[-1]["document"], rows[-1]["outcome"], results[1]["outcome"]) == ("second letter.png", "", None)


def test_a_series_is_exported_with_its_groups(empty, make):
    for number in range(3):
        make.add(empty, f"{number}.png")
    make.link(empty, [[0, 2], [1]])
    assert [row["series_group"] for row in rows_of(empty)] == ["1", "2", "1"]
    assert json_of(empty)["series"]["scores"][0] == [0.8, 0.1, 0.8]


@pytest.mark.usefixtures("qapp")
@pytest.mark.parametrize("write", [write_csv, write_json, write_pdf])
def test_refusals_name_the_cause_and_lose_nothing(case, tmp_path, write):
    exhibit = (tmp_path / "letter.png").read_bytes()
    (tmp_path / "folder").mkdir()
    for target, cause in [
        (case.path, "overwrite a case file"),
        (tmp_path / "letter.png", "exhibits"),
        (tmp_path / "missing" / "out", "does not exist"),
        (tmp_path / "folder", "cannot be written"),
    ]:
        with pytest.raises(CaseError, match=cause):
            write(case, target)
    case.apply(edits.set_blind(case.contents, True))
    with pytest.raises(CaseError, match="Blind mode"):
        write(case, tmp_path / "out")
    assert (tmp_path / "letter.png").read_bytes() == exhibit
    assert not [*tmp_path.glob("out*"), *tmp_path.glob("*.partial")]


@pytest.mark.parametrize("number", ["1/2", "007", "3-12", "MAR-1", "2 Dec", "1.10", "3E5", "2a", "17", "Q-7", "AB/1"])
def test_an_exhibit_number_that_a_spreadsheet_would_change_is_marked_as_text(case, number):
    case.apply(edits.describe_exhibit(case.contents, case.contents.questioned[0].id, name="", style="", number=number))
    assert rows_of(case)[0]["exhibit_number"] == (number if number in ("17", "Q-7", "AB/1") else f"'{number}")


def test_a_row_has_the_opinion_on_its_own_writer(case):
    writer = list(case.contents.writers)[2]
    case.apply(edits.write_opinion(case.contents, case.contents.questioned[0].id, "Not this one", "", writer))
    assert [row["examiner_opinion"] for row in rows_of(case)] == [*["Inconclusive"] * 2, "Not this one", "Inconclusive"]
