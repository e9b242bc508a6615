"""The files of the shared data give the findings that its notes describe."""

import pytest

from examiner_app.inspection.documents import inspect_document
from examiner_app.layout.analysis import analyse_layout
from examiner_app.scans.read import read_pages

FINDINGS = {
    "digital/scan-untouched.pdf": set(),
    "digital/typed-untouched.pdf": set(),
    "digital/scan-with-pasted-patch.pdf": {"placed-image"},
    "digital/scan-page-2-substituted.pdf": {"odd-page"},
    "digital/scan-with-white-box.pdf": {"hidden-content"},
    "digital/typed-amount-revised.pdf": {"revision"},
    "digital/handwriting-font-dkg-text-a.jpg": {"repeated-writing"},
    "digital/tablet-white-ink-on-white-writer-016.pdf": {"hidden-content"},
    "formats/ocrmypdf/vector.pdf": set(),
    "formats/ocrmypdf/multipage.pdf": set(),
}


def words(path):
    return [word.box for page in read_pages(path.read_bytes()) for word in analyse_layout(page).words]


@pytest.mark.parametrize("name", FINDINGS)
def test_findings(shared_data, name):
    assert {each.kind for each in inspect_document((shared_data / name).read_bytes()).findings} == FINDINGS[name]


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("tablet-endless-page-writer-016.pdf", 65),
        ("tablet-white-ink-transparent-writer-016.png", 65),
        ("word-file-one-picture-a-stroke-writer-016.docx", 65),
        ("page-breaks-through-lines-writer-025.pdf", 55),
    ],
)
def test_a_tablet_export_gives_the_words_of_the_clean_page(shared_data, name, count):
    assert len(words(shared_data / "digital" / name)) == pytest.approx(count, abs=2)


def test_orange_words_are_found_and_typeset_formulas_and_punch_holes_are_not(shared_data):
    assert (
        sum(
            x < 280 and (y < 250 or y > 1900) for x, y, *_ in words(shared_data / "digital/tablet-notes-orange-pen.jpg")
        )
        >= 7
    )
    assert min(y for _, y, *_ in words(shared_data / "digital/tablet-notes-typeset-formulas.jpg")) > 110
    assert max(x for x, *_ in words(shared_data / "hard/notes-with-formulas.jpg")) < 2200
