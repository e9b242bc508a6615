"""The run-length encoding agrees with the pixels that it encodes."""

import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from examiner_app.layout.size import estimate_page_x_height, estimate_x_height, stroke_crossings
from examiner_app.layout.spans import Spans


@st.composite
def masks(draw):
    shape = draw(st.tuples(st.integers(1, 60), st.integers(1, 60)))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    return (rng.random(shape) < draw(st.sampled_from([0, 0.1, 0.35, 0.45, 0.7, 1]))).view(np.uint8)


@settings(derandomize=True, deadline=None)
@given(masks())
def test_spans_hold_the_very_pixels(mask):
    spans, (rows, columns), (y, x) = Spans.from_mask(mask), mask.shape, np.nonzero(mask)
    painted = np.zeros_like(mask)
    spans.paint(painted, 1)
    assert np.array_equal(painted, mask) and np.array_equal(spans.to_mask(0, 0, columns, rows), mask)
    assert np.array_equal(spans.points(), np.stack([x, y], 1))
    assert np.array_equal(spans.mirrored(columns)[0].to_mask(0, 0, columns, rows), mask[:, ::-1])
    assert np.array_equal(np.bincount(spans.y, minlength=rows), stroke_crossings(mask))
    assert not mask.any() or np.array_equal(Spans.from_pixels(x, y).ends(), spans.ends())


@settings(derandomize=True, deadline=None)
@given(masks())
def test_components_are_opencvs_connected_components(mask):
    spans, (count, labels) = Spans.from_mask(mask), cv2.connectedComponents(mask)
    components = spans.label_components().tolist()
    assert set(components) == set(range(count - 1))
    assert len(set(zip(components, labels[spans.y, spans.start].tolist(), strict=True))) == count - 1


def test_a_pages_x_height_is_that_of_its_strips():
    mask = np.zeros((200, 900), np.uint8)
    for row in (60, 150):
        cv2.putText(mask, "summer memories, over a river", (5, row), cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 2, 1, 2)
    size = 20.0
    for _ in range(2):
        strips = (mask[:, x : x + round(4 * size)] for x in range(0, 900, round(4 * size)))
        size = estimate_x_height(map(stroke_crossings, strips), round(3 * size) + 3)
    assert 15 < estimate_page_x_height(Spans.from_mask(mask), 20) == size < 40
