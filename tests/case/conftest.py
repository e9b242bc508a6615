import shutil
from pathlib import Path

import pytest

from examiner_app.case import edits
from examiner_app.case.edits import finding_decisions, signature_edits
from examiner_app.case.file import Case
from examiner_app.case.records import Exhibit, PageSize
from examiner_app.case.records.base import sha256
from examiner_app.case.records.inspections import PlacedFinding


def _add(case, name, writer=None, pages=1, data=None):
    data = data or f"the bytes of {name}".encode()
    sheets = (PageSize(width=1000, height=800, dpi=(300, 300)),) * pages
    exhibit = Exhibit(sha256=sha256(data), file_name=name, size=len(data), sheets=sheets)
    change = edits.add_exhibit(case.contents, exhibit, writer)
    case.apply(change, originals=[data])
    return change.steps[-1].record.id


@pytest.fixture(scope="session")
def add():
    """add(case, name, writer=None, pages=1) registers an exhibit and gives its document's id."""
    return _add


@pytest.fixture
def case(tmp_path):
    with Case.create(tmp_path / "Дело #1 50%.examiner") as created:
        yield created


@pytest.fixture
def full(tmp_path):
    """A reviewed case with every kind of record. Most of the work is on the second page of its first document."""
    released = Path(__file__).parents[1] / "released"
    shutil.copytree(released / "format-2-collection", tmp_path / "format-2-collection")
    with Case.open(shutil.copyfile(released / "format-2.examiner", tmp_path / "full.examiner")) as opened:
        # Add a record of each kind that is newer than format 2 here.
        wrong = _add(opened, "wrong.tif")
        opened.apply(edits.remove(opened.contents, [wrong], "It belongs to another case."))
        opened.apply(signature_edits.confirm_signature(opened.contents, opened.contents.questioned[0].id))
        place = PlacedFinding(document=opened.contents.questioned[0].id, page=1, box=(10, 10, 50, 20))
        marked = finding_decisions.ListedFinding(place)
        opened.apply(finding_decisions.decide(opened.contents, marked, accepted=True, note="The paper is abraded."))
        yield opened
