"""Masks drawn with a lasso or a brush."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from examiner_app.case.masking import HATCH, hide_masked
from examiner_app.case.records import Document, StoredPageEdits
from examiner_app.case.records.base import digest
from examiner_app.layout.analysis import analyse_layout
from examiner_app.layout.elements import FreehandShape, PageEdits
from examiner_app.layout.geometry import box_corners
from examiner_app.scans.page import Page
from examiner_training.synthetic import write_page


def test_a_lasso_leaves_out_its_word_and_a_brush_only_its_ink():
    written = write_page(3, 1, lines=3, width=1300)
    page = Page(written.pixels, *written.pixels.shape[::-1])
    whole = analyse_layout(page).words
    x, y, width, height = max((each.box for each in whole), key=lambda box: box[2])
    lasso = FreehandShape(tuple(map(tuple, box_corners((x - 5, y - 5, width + 10, height + 10)).astype(int).tolist())))
    brush = FreehandShape(((x + 5, y), (x + 5, y + height)), 60)
    given_boxes = tuple(each.box for each in whole)
    for words in (None, given_boxes):
        assert len(analyse_layout(page, PageEdits(words=words, shapes=(lasso,))).words) == len(whole) - 1
        brushed = analyse_layout(page, PageEdits(words=words, shapes=(brush,))).words
        assert (
            len(brushed) == len(whole) and sum(e.mask.sum() for e in brushed) < sum(e.mask.sum() for e in whole) - 200
        )


def test_a_document_with_no_freehand_mask_keeps_its_revision():
    document = Document(exhibit="e", name="n", pages=(0,), edits={0: StoredPageEdits(masks=((1, 2, 30, 40),))})
    assert document.revision == digest([[0], {"0": {"masks": [[1, 2, 30, 40]]}}])[:16]
    assert (
        document.changed(edits={0: document.edits[0].changed(shapes=[FreehandShape(((5, 5),), 9)])}).revision
        != document.revision
    )


POINTS = st.lists(st.tuples(st.integers(-20, 220), st.integers(-20, 220)), min_size=3, max_size=6).map(tuple)


@given(POINTS, st.sampled_from([0, 3, 25]), st.sampled_from([1, 2, 5]))
def test_nothing_under_a_shape_is_left_at_any_size(points, brush, reduction):
    shape, side = FreehandShape(points, brush), 200 // reduction
    hidden = np.isin(
        hide_masked(Page(np.zeros((side, side), np.uint8), 200, 200), StoredPageEdits(shapes=(shape,))).pixels, HATCH
    )
    inside = [(x, y) for x in range(2, 200, 7) for y in range(2, 200, 7) if shape.encloses(x, y)]
    inside += [(x, y) for x, y in points if brush and 0 <= min(x, y) <= max(x, y) < 200]
    assert all(hidden[y // reduction, x // reduction] for x, y in inside)
