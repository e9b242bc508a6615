import pytest

from examiner_app.case import edits
from examiner_app.case.edits import page_edits
from examiner_app.case.file import Case
from examiner_app.report.exports import write_csv
from examiner_app.workflow.intake import import_files
from examiner_app.workflow.sample import is_untouched_sample, start_sample

WORK = {
    "writer": lambda case: case.apply(edits.add_writer(case.contents, "W")),
    "mask": lambda case: case.apply(page_edits.mask_region(case.contents, *case.contents.documents, 0, (0, 0, 9, 9))),
    "export": lambda case: write_csv(case, case.path.with_name("out.csv")),
}


@pytest.mark.parametrize("work", WORK)
def test_any_work_makes_the_sample_worth_keeping(tmp_path, work):
    with Case.create(tmp_path / "sample.examiner") as case:
        import_files(case, start_sample(case)[:1])
        assert is_untouched_sample(case)
        WORK[work](case)
        assert not is_untouched_sample(case)
