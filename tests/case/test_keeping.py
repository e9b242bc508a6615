"""The Keep tool always changes what is examined, or says why it cannot."""

import pytest

from examiner_app.case.edits import dividing, page_edits
from examiner_app.case.errors import CaseError
from examiner_app.case.records.contents import Change

TOP, BOTTOM = (10, 10, 500, 200), (10, 400, 500, 200)
WORDS = [(20, 20, 90, 40), (20, 120, 90, 40), (20, 420, 90, 40)]


def keep(case, document, box):
    case.apply(page_edits.keep_region(case.contents, document, 0, box))
    return case.contents.documents[document].edits_on(0).keep


@pytest.fixture
def one_hand(case, add):
    """A document as Make Each a Document leaves it, with its own regions and its own list of words."""
    document = add(case, "will.tif")
    step = page_edits.with_edits(case.contents.documents[document], 0, keep=(TOP, BOTTOM), words=WORDS)
    case.apply(Change("Separate hands", "", (step,)))
    return document


def test_a_rectangle_elsewhere_is_added_and_one_inside_narrows(case, add):
    document = add(case, "will.tif")
    assert keep(case, document, TOP) == (TOP,)
    assert keep(case, document, BOTTOM) == (TOP, BOTTOM)
    assert keep(case, document, (5, 50, 300, 100)) == ((10, 50, 295, 100),)


def test_one_hand_is_narrowed_even_by_a_rectangle_that_reaches_far_outside_it(case, one_hand):
    assert keep(case, one_hand, (0, 100, 700, 290)) == ((10, 100, 500, 110),)


@pytest.mark.parametrize(
    ("box", "message"),
    [((10, 250, 500, 100), "None of"), ((300, 20, 100, 100), "None of"), ((0, 0, 700, 650), "already")],
)
def test_a_rectangle_that_can_do_nothing_is_refused(case, one_hand, box, message):
    with pytest.raises(CaseError, match=message):
        keep(case, one_hand, box)


def test_a_separated_region_is_never_narrowed_until_its_old_mask_hides_it(case, add):
    document = add(case, "will.tif")
    case.apply(dividing.separate_region(case.contents, document, 0, TOP))
    with pytest.raises(CaseError, match="mask that part"):
        keep(case, case.contents.questioned[1].id, (20, 20, 100, 50))
