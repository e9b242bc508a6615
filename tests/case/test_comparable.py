from PIL import Image

from examiner_app.case import edits
from examiner_app.case.figures.measure_table import comparable_documents
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.engine.model import Model
from examiner_app.workflow import examine
from examiner_app.workflow.intake import Arrival
from examiner_training.synthetic import write_page


def test_a_writer_s_range_has_no_copy_and_no_signature(tmp_path):
    seeds = {"letter": 1, "first": 2, "first again": 2, "letter again": 1, "signed": 3}
    for name, seed in seeds.items():
        Image.fromarray(write_page(2, seed, lines=3, width=1500).pixels).save(tmp_path / f"{name}.png")
    scans = [Arrival(tmp_path / f"{name}.png", None if name == "letter" else "A") for name in seeds]
    with Case.create(tmp_path / "case.examiner") as case:
        examine.import_and_examine(Holdings(case), Model.load(device="cpu"), scans)
        letter, first, *_, signed = case.contents.documents
        case.apply(edits.describe_exhibit(case.contents, signed, name="", style="signature"))
        assert list(comparable_documents(case.contents, case.contents.writers, [letter]).values()) == [[first]]
