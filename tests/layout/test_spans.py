"""Run-length code gives what the pixels give."""

import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from examiner_app.layout.size import body_height, crossings, page_body_height
from examiner_app.layout.spans import Spans


@st.composite
def masks(draw):
    shape = draw(st.tuples(st.integers(1, 60), st.integers(1, 60)))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    return (rng.random(shape) < draw(st.sampled_from([0, 0.1, 0.35, 0.45, 0.7, 1]))).view(np.uint8)


@settings(derandomize=True, deadline=None)
@given(masks())
def test_spans_hold_the_very_pixels(mask):
    spans, (rows, columns), (y, x) = Spans.of(mask), mask.shape, np.nonzero(mask)
    painted = np.zeros_like(mask)
    spans.paint(painted, 1)
    assert np.array_equal(painted, mask) and np.array_equal(spans.drawn(0, 0, columns, rows), mask)
    assert np.array_equal(spans.points(), np.stack([x, y], 1))
    assert np.array_equal(spans.mirrored(columns)[0].drawn(0, 0, columns, rows), mask[:, ::-1])
    assert np.array_equal(np.bincount(spans.y, minlength=rows), crossings(mask))
    assert not mask.any() or np.array_equal(Spans.of_pixels(x, y).ends(), spans.ends())


@settings(derandomize=True, deadline=None)
@given(masks())
def test_marks_are_opencvs_connected_components(mask):
    spans, (count, labels) = Spans.of(mask), cv2.connectedComponents(mask)
    marks = spans.marks().tolist()
    assert set(marks) == set(range(count - 1))
    assert len(set(zip(marks, labels[spans.y, spans.start].tolist(), strict=True))) == count - 1


def test_a_pages_body_height_is_that_of_its_strips():
    mask = np.zeros((200, 900), np.uint8)
    for row in (60, 150):
        cv2.putText(mask, "summer memories, over a river", (5, row), cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 2, 1, 2)
    size = 20.0
    for _ in range(2):
        strips = (mask[:, x : x + round(4 * size)] for x in range(0, 900, round(4 * size)))
        size = body_height(map(crossings, strips), round(3 * size) + 3)
    assert 15 < page_body_height(Spans.of(mask), 20) == size < 40
