"""Masks drawn with a lasso or a brush."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from examiner_app.case.pictures import HATCH, blanked
from examiner_app.case.records import Document, Edits, digest
from examiner_app.layout.geometry import corners
from examiner_app.layout.model import PageEdits, Shape
from examiner_app.layout.page import lay_out
from examiner_app.scans.page import Page
from examiner_training.synthetic import write_page


def test_a_lasso_leaves_out_its_word_and_a_brush_only_its_ink():
    written = write_page(3, 1, lines=3, width=1300)
    page = Page(written.pixels, *written.pixels.shape[::-1])
    whole = lay_out(page).words
    x, y, width, height = max((each.box for each in whole), key=lambda box: box[2])
    lasso = Shape(tuple(map(tuple, corners((x - 5, y - 5, width + 10, height + 10)).astype(int).tolist())))
    brush = Shape(((x + 5, y), (x + 5, y + height)), 60)
    given_boxes = tuple(each.box for each in whole)
    for words in (None, given_boxes):
        assert len(lay_out(page, PageEdits(words=words, shapes=(lasso,))).words) == len(whole) - 1
        brushed = lay_out(page, PageEdits(words=words, shapes=(brush,))).words
        assert (
            len(brushed) == len(whole) and sum(e.mask.sum() for e in brushed) < sum(e.mask.sum() for e in whole) - 200
        )


def test_a_document_with_no_freehand_mask_keeps_its_revision():
    document = Document(exhibit="e", name="n", pages=(0,), edits={0: Edits(masks=((1, 2, 30, 40),))})
    assert document.revision == digest([[0], {"0": {"masks": [[1, 2, 30, 40]]}}])[:16]
    assert (
        document.changed(edits={0: document.edits[0].changed(shapes=[Shape(((5, 5),), 9)])}).revision
        != document.revision
    )


POINTS = st.lists(st.tuples(st.integers(-20, 220), st.integers(-20, 220)), min_size=3, max_size=6).map(tuple)


@given(POINTS, st.sampled_from([0, 3, 25]), st.sampled_from([1, 2, 5]))
def test_nothing_under_a_shape_is_left_at_any_size(points, brush, reduction):
    shape, side = Shape(points, brush), 200 // reduction
    hidden = np.isin(blanked(Page(np.zeros((side, side), np.uint8), 200, 200), Edits(shapes=(shape,))).pixels, HATCH)
    inside = [(x, y) for x in range(2, 200, 7) for y in range(2, 200, 7) if shape.encloses(x, y)]
    inside += [(x, y) for x, y in points if brush and 0 <= min(x, y) <= max(x, y) < 200]
    assert all(hidden[y // reduction, x // reduction] for x, y in inside)
