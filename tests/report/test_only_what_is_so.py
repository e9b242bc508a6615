"""The report says nothing untrue, and no more about people than the case needs."""

import os
import stat
import sys

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from PySide6.QtGui import QFontMetrics

from examiner_app.case import edits
from examiner_app.case.edits import dividing, page_edits
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.masking import hide_masked
from examiner_app.case.records import StoredPageEdits
from examiner_app.cli.known import check_usable_as_known
from examiner_app.engine.model import Model
from examiner_app.evidence.results import Candidate
from examiner_app.report.elements import BODY_STYLE
from examiner_app.report.pdf import write_pdf
from examiner_app.scans.page import Page
from examiner_app.workflow.examine import examine
from examiner_app.workflow.intake import Arrival, import_files


def written(case):
    write_pdf(case, case.path.with_suffix(".pdf"))
    return pypdfium2.PdfDocument(case.path.with_suffix(".pdf").read_bytes())


def text_of(case):
    with written(case) as pdf:
        return " ".join(" ".join(page.get_textpage().get_text_range() for page in pdf).split())


def pictures_in(case):
    """Each one's pixels, and its width in points."""
    with written(case) as pdf:
        found = [each for page in pdf for each in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])]
        return [(np.array(each.get_bitmap().to_pil().convert("L")), each.get_matrix().a) for each in found]


@pytest.mark.parametrize("ranked_first", [True, False])
def test_a_view_is_called_blind_only_if_no_ranking_had_been_on_show(empty, make, ranked_first):
    make.add(empty, "known.png", "W")
    letter = make.add(empty, "letter.png")
    steps = [lambda: make.rank(empty, letter), lambda: empty.apply(edits.set_blind(empty.contents, True))]
    for step in steps if ranked_first else reversed(steps):
        step()
    with pytest.raises(CaseError, match="blind mode hides"):
        check_usable_as_known(empty)
    empty.apply(edits.record_view(empty.contents, letter, None, "", ""))
    text = text_of(empty)
    assert ("it is not blind" in text, "was recorded blind" in text) == (ranked_first, not ranked_first)


def test_a_suspicion_a_limit_and_a_missing_letter_are_printed_as_what_they_are(case, make):
    (letter,), writer = case.contents.questioned, next(iter(case.contents.writers))
    case.apply(edits.describe_exhibit(case.contents, letter.id, name="a\U00013000b", style="disguised"))
    make.rank(case, letter.id, candidates=[Candidate(writer=writer, score=1, log10_lr=3, exemplars=(), at_limit=True)])
    text = text_of(case)
    assert "Style: Disguise suspected" in text and "at least 1,000" in text
    assert ("a[U+13000]b" in text) != QFontMetrics(BODY_STYLE.font()).inFontUcs4(0x13000)


def test_a_collection_s_unrelated_writers_are_counted_and_not_named(empty, make, tmp_path):
    with Case.create(tmp_path / "lab.examiner") as collection:
        for number in range(14):
            make.add(collection, f"{number}.png", f"Person {number:02}")
    letter = make.add(empty, "letter.png")
    empty.apply(edits.add_collection(empty.contents, collection.path))
    make.rank(empty, letter)
    text = text_of(empty)
    assert "Person 09" in text and "Person 10" not in text and "omits 4 writers" in text


def test_the_chart_has_one_scale_whatever_the_resolutions(case):
    (pin,) = case.contents.pins.values()
    case.apply(page_edits.set_scale(case.contents, pin.known.document, [0], (600, 600)))
    questioned, known = (width for pixels, width in pictures_in(case) if pixels.shape == (56, 116))
    assert questioned == pytest.approx(116 / 300 * 72 * 1.5, rel=0.01) and known == pytest.approx(questioned / 2, 0.01)
    text = text_of(case)
    assert "at 1.5 times their true size" in text
    assert text.index("The examiner's comparison chart") < text.index("Same open loop")


def test_what_is_masked_is_in_no_picture(case, tmp_path):
    (pin,) = case.contents.pins.values()
    case.apply(page_edits.mask_region(case.contents, pin.questioned.document, 0, (40, 80, 200, 100)))
    page = np.full((300, 400), 255, np.uint8)
    page[110:150, 110:190] = 0
    Image.fromarray(page).save(tmp_path / "secret.png")
    import_files(case, [Arrival(tmp_path / "secret.png")])
    assert min(pixels.min() for pixels, _ in pictures_in(case)) < 50
    case.apply(page_edits.mask_region(case.contents, case.contents.questioned[-1].id, 0, (100, 100, 100, 60)))
    hatching = hide_masked(Page(page, 400, 300), StoredPageEdits(masks=[(0, 0, 400, 300)])).pixels.min()
    assert min(pixels.min() for pixels, _ in pictures_in(case)) > hatching - 30 > 150  # a JPEG rings a little
    assert "The examiner later excluded this word" in text_of(case)


@pytest.fixture
def secret(empty, tmp_path):
    """The id of a document with a black block at (110, 110, 80, 40) on a white page."""
    page = np.full((300, 400), 255, np.uint8)
    page[110:150, 110:190] = 0
    Image.fromarray(page).save(tmp_path / "secret.png", dpi=(300, 300))
    import_files(empty, [Arrival(tmp_path / "secret.png")])
    return empty.contents.questioned[0].id


def darkest(case):
    return min(pixels.min() for pixels, _ in pictures_in(case))


@pytest.mark.parametrize("other", ["region", "second import"])
def test_a_mask_also_covers_other_documents_pictures_of_the_page(empty, secret, tmp_path, other):
    if other == "region":
        empty.apply(dividing.separate_region(empty.contents, secret, 0, (250, 0, 100, 100)))
    else:
        import_files(empty, [Arrival(tmp_path / "secret.png", "W")])
    empty.apply(page_edits.mask_region(empty.contents, secret, 0, (100, 100, 100, 60)))
    assert darkest(empty) > 150


def test_a_separated_region_is_not_hidden_by_its_own_mask_in_the_parent(empty, secret):
    empty.apply(dividing.separate_region(empty.contents, secret, 0, (100, 100, 100, 60)))
    assert darkest(empty) < 50


def test_an_exemplar_cut_from_the_questioned_document_is_pointed_out(empty, make):
    letter = make.add(empty, "letter.png")
    empty.apply(edits.add_writer(empty.contents, "W"))
    empty.apply(dividing.separate_region(empty.contents, letter, 0, (0, 0, 100, 100)))
    empty.apply(edits.move_documents(empty.contents, [empty.contents.questioned[1].id], *empty.contents.writers))
    examine(Holdings(empty), Model.load(device="cpu"))
    assert [each.kind for each in empty.contents.rankings[letter].warnings] == ["same-exhibit"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_cases_and_reports_are_not_readable_by_every_account(tmp_path):
    before = os.umask(0o002)
    try:
        with Case.create(tmp_path / "case.examiner") as case:
            written(case).close()
    finally:
        os.umask(before)
    assert {stat.S_IMODE(each.stat().st_mode) for each in (case.path, case.path.with_suffix(".pdf"))} == {0o660}
