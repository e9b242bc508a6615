"""An inspection reads the file itself, which must not bring back what the examiner masked."""

import pypdfium2
import pytest

from examiner_app.case.edits import page_edits
from examiner_app.case.edits.finding_decisions import decide, listed_findings
from examiner_app.case.figures.finding_pictures import pictures_of
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.inspections import inspect_case
from examiner_app.case.verify import verify
from examiner_app.report.exports import write_json
from examiner_app.report.pdf import write_pdf
from examiner_app.report.saving import save_hand_over_copy
from examiner_app.workflow.intake import Arrival, import_files


@pytest.mark.parametrize("masked", [False, True])
def test_an_earlier_revision_is_disclosed_only_while_nothing_is_masked(qapp, make, tmp_path, masked):
    data = make.revised(make.pdf({"content": make.typed_text("mk0001q")}), 0, make.typed_text("15,000"))
    (tmp_path / "contract.pdf").write_bytes(data)
    with Case.create(tmp_path / "case.examiner") as case:
        import_files(case, [Arrival(tmp_path / "contract.pdf")])
        ((key, inspection),) = inspect_case(case).items()
        (listed,) = listed_findings(case.contents, key, inspection)
        case.apply(decide(case.contents, listed, accepted=True, note="The sum was raised."))
        if masked:
            case.apply(page_edits.mask_region(case.contents, key, 0, listed.place.box))
        assert len(pictures_of(Holdings(case), listed.place)) == (1 if masked else 2)
        write_pdf(case, tmp_path / "report.pdf")
        write_json(case, tmp_path / "export.json")
        save_hand_over_copy(case, tmp_path / "copy.examiner")
    with pypdfium2.PdfDocument((tmp_path / "report.pdf").read_bytes()) as pdf:
        report = " ".join(page.get_textpage().get_text_range() for page in pdf).encode()
    for output in (report, (tmp_path / "export.json").read_bytes(), (tmp_path / "copy.examiner").read_bytes()):
        assert b"The sum was raised." in output and (b"mk0001q" in output) != masked
    assert not verify(tmp_path / "copy.examiner").problems
