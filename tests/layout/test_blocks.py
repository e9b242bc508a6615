"""Writing that stands apart is read apart."""

import cv2
import numpy as np
import pytest

from examiner_app.engine.crops import crop_words
from examiner_app.layout.analysis import analyse_layout
from examiner_app.layout.elements import PageEdits
from examiner_training.synthetic import write_page


def together(first, second, *, beside):
    """The picture, and where the second starts."""
    axis = int(beside)
    most = max(each.shape[1 - axis] for each in (first, second))
    pads = ([(0, most - each.shape[1 - axis]), (0, 0)][:: 1 if beside else -1] for each in (first, second))
    parts = [np.pad(each, pad, constant_values=255) for each, pad in zip((first, second), pads, strict=True)]
    return np.concatenate(parts, axis), first.shape[axis]


@pytest.fixture(scope="module")
def columns():
    left, right = (write_page(3, seed, lines=6, width=1100) for seed in (1, 2))
    return *together(np.pad(left.pixels, ((0, 0), (0, 100)), "edge"), right.pixels, beside=True), left, right


def test_columns_are_read_one_after_the_other(columns, page_of):
    pixels, gutter, left, right = columns
    layout = analyse_layout(page_of(pixels))
    assert [{word.box[0] > gutter for word in each.words} for each in layout.regions] == [{False}, {True}]
    assert [len(each.words) for each in layout.regions] == pytest.approx([len(left.boxes), len(right.boxes)], abs=2)
    tops = [crop.origin[1] for crop in crop_words(layout)]
    assert max(tops[: len(layout.regions[0].words)]) < min(tops[len(layout.regions[0].words) :])


def test_a_box_drawn_in_the_second_column_finds_its_ink(columns, page_of):
    pixels, gutter, *_ = columns
    boxes = [word.box for word in analyse_layout(page_of(pixels)).words]
    x, y, width, height = boxes.pop()
    drawn = x - 3, y - 3, width + 6, height + 6
    assert x > gutter and analyse_layout(page_of(pixels), PageEdits(words=(*boxes, drawn))).words[-1].box == drawn


def test_a_note_in_another_size_has_a_size_of_its_own(page_of):
    body, note = write_page(3, 1, lines=4, width=1500).pixels, write_page(3, 2, lines=4, width=1500).pixels
    small = cv2.resize(note, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    first, second = analyse_layout(page_of(together(body, small, beside=False)[0])).regions
    assert second.size_on_page / first.size_on_page == pytest.approx(0.5, rel=0.15)


def test_two_sheets_at_other_angles_are_each_set_level(page_of):
    first, second = (np.pad(write_page(3, seed, lines=5, width=1200).pixels, 90, "edge") for seed in (1, 2))
    turn = cv2.getRotationMatrix2D((second.shape[1] / 2, len(second) / 2), 9, 1)
    second = cv2.warpAffine(second, turn, second.shape[::-1], borderValue=255)
    regions = analyse_layout(page_of(together(first, second, beside=False)[0])).regions
    tilts = [np.degrees(np.arctan2(-each.to_page[1, 0], each.to_page[0, 0])) for each in regions]
    assert tilts == pytest.approx([0, 9], abs=1.5)


def test_paragraphs_that_are_alike_stay_one_region(page_of):
    first, second = (write_page(3, seed, lines=4, width=1500).pixels for seed in (1, 2))
    assert len(analyse_layout(page_of(together(first, second, beside=False)[0])).regions) == 1
