import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from examiner_app.case import edits
from examiner_app.case.edits import joining, page_edits
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.verify import verify
from examiner_app.workflow.intake import Arrival, import_files


def add_file(case, name, shades, writer=None):
    """A TIFF with one even page for each shade."""
    first, *rest = (Image.new("L", (60, 40), shade) for shade in shades)
    first.save(path := case.path.with_name(name), "TIFF", save_all=True, append_images=rest)
    assert not import_files(case, [Arrival(path, writer)])
    return list(case.contents.documents)[-1]


def join(case, keys):
    case.apply(joining.join(case, keys, "will"))
    return list(case.contents.documents)[-1]


@settings(max_examples=6)
@given(st.lists(st.integers(1, 2), min_size=3, max_size=11))
def test_pages_keep_their_order_and_their_masks_however_often_files_are_joined(tmp_path_factory, lengths):
    with Case.create(tmp_path_factory.mktemp("join") / "case.examiner") as case:
        shades = [[20 * file + page for page in range(length)] for file, length in enumerate(lengths)]
        keys = [add_file(case, f"{99 - number}.tif", each) for number, each in enumerate(shades)]
        hashes = [each.sha256 for each in case.contents.exhibits.values()]
        case.apply(page_edits.mask_region(case.contents, keys[-1], 0, (1, 1, 20, 20)))
        key = join(case, [join(case, keys[:-1]), keys[-1]])
        (document,), exhibit = case.contents.documents.values(), case.contents.exhibit_of(key)
        pages = Holdings(case).pages(key, exhibit.sha256, document.pages, 10_000)
        assert [int(np.median(each.pixels)) for each in pages] == [shade for each in shades for shade in each]
        assert list(document.edits) == [sum(lengths[:-1])] and [each.sha256 for each in exhibit.joined] == hashes
        assert not verify(case.path).problems


def test_a_copy_among_the_files_makes_a_copy_and_two_people_s_files_are_refused(case):
    first, second, known = add_file(case, "1.tif", [1]), add_file(case, "2.tif", [2]), add_file(case, "k.tif", [3], "W")
    for key, form, number in ((first, "original", "Q1"), (second, "copy", "Q2")):
        case.apply(edits.describe_exhibit(case.contents, key, name="", style="", form=form, number=number))
    with pytest.raises(CaseError, match="all questioned"):
        join(case, [first, known])
    key = join(case, [first, second])
    assert (case.contents.exhibit_of(key).form, case.contents.name(key)) == ("copy", "Q1; Q2 · will")
