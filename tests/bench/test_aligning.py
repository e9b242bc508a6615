"""Aligning by points and by the ink, against transforms that are known."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examiner_app.bench.alignment import align_by_ink, align_by_points, similarity_rotation, similarity_scale
from examiner_app.case.errors import CaseError
from examiner_app.case.figures.poses import matrix_to_pose, pose_by_ink, pose_by_points, pose_to_matrix
from examiner_app.case.records import PageSize
from examiner_app.case.records.bench import Pose
from examiner_app.layout.geometry import (
    box_corners,
    rotation_matrix,
    scaling_matrix,
    transform_points,
    translation_matrix,
    warp_image,
)
from examiner_training.synthetic import write_page

DEGREES, SIZES, PLACES = st.floats(-179, 179), st.floats(0.3, 3), st.floats(-500, 500)
SCAN, FAX = PageSize(width=2400, height=3400, dpi=(300, 300)), PageSize(width=1728, height=1100, dpi=(204, 98))


def copy_of(pixels, matrix):
    return 255 - warp_image(255 - pixels, matrix, pixels.shape[::-1])


@given(DEGREES, SIZES, PLACES, PLACES)
def test_two_pairs_of_points_give_the_transform(degrees, size, x, y):
    matrix, upper = (
        translation_matrix(x, y) @ rotation_matrix(degrees) @ scaling_matrix(size, size),
        np.array([(10.0, 20), (300, 90)]),
    )
    assert align_by_points(transform_points(matrix, upper), upper, None) == pytest.approx(matrix, abs=1e-6)
    held = align_by_points(transform_points(matrix, upper), upper, 1.0)
    assert (similarity_scale(held), similarity_rotation(held)) == pytest.approx((1, degrees), abs=1e-6)


@given(DEGREES, SIZES, PLACES)
def test_a_pose_is_the_same_from_any_pivot_even_over_a_fax(degrees, size, x):
    matrix = pose_to_matrix(
        Pose(pivot=(40, 50), onto=(x, 7), degrees=round(degrees, 2), size=round(size, 4)), SCAN, FAX
    )
    assert pose_to_matrix(matrix_to_pose(matrix, SCAN, FAX, (900, 300), "by hand"), SCAN, FAX) == pytest.approx(
        matrix, abs=0.1
    )


def test_an_inch_of_a_fax_lies_on_an_inch_of_a_scan():
    assert transform_points(pose_to_matrix(Pose(pivot=(0, 0), onto=(0, 0)), SCAN, FAX), np.array([204, 98]))[
        0
    ] == pytest.approx(300)


def test_points_on_top_of_each_other_are_refused():
    with pytest.raises(CaseError, match="too close"):
        pose_by_points([((5, 5), (9, 9)), ((6, 5), (400, 9))], SCAN, SCAN, resizing=False)


def test_a_turned_and_reduced_copy_is_found_wherever_it_lies():
    pixels = write_page(2, 1, lines=3, width=1100).pixels
    matrix, whole = (
        translation_matrix(150, 260) @ rotation_matrix(24) @ scaling_matrix(0.7, 0.7),
        (0, 0, *pixels.shape[::-1]),
    )
    fit = align_by_ink(pixels, copy_of(pixels, matrix), whole, np.eye(3), resizing=True)
    assert (
        transform_points(fit.matrix @ matrix, box_corners(whole)) == pytest.approx(box_corners(whole), abs=2)
        and fit.agreement > 0.9
    )


def test_a_word_is_aligned_nearby_and_keeps_its_scale():
    page = write_page(2, 1, lines=3, width=1100)
    box, matrix = max(page.boxes, key=lambda each: each[2]), translation_matrix(9, 30) @ rotation_matrix(4)
    fit = align_by_ink(page.pixels, copy_of(page.pixels, matrix), box, np.eye(3), resizing=False, far=False)
    assert transform_points(fit.matrix @ matrix, box_corners(box)) == pytest.approx(box_corners(box), abs=1)
    assert similarity_scale(fit.matrix) == pytest.approx(1)


def test_bare_paper_cannot_be_aligned():
    pixels = write_page(2, 1, lines=1, width=800).pixels
    bare, whole = np.full_like(pixels, 250), (0, 0, *pixels.shape[::-1])
    assert align_by_ink(pixels, bare, whole, np.eye(3), resizing=False) is None
    assert align_by_ink(bare, pixels, whole, np.eye(3), resizing=False) is None


def test_a_word_is_laid_on_the_chosen_word_although_the_line_above_fits_better():
    lower, upper = np.full((2, 400, 900), 255, np.uint8)
    for pixels, text, baseline in ((lower, "minimum", 250), (upper, "minimum", 160), (upper, "numeral", 250)):
        cv2.putText(pixels, text, (200, baseline), cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 3, 0, 4)
    word, sizes = (180, 180, 480, 100), [PageSize(width=900, height=400, dpi=(300, 300))] * 2

    def drop(upper_area):
        start = Pose(pivot=(0, 0), onto=(0, 0))
        pose = pose_by_ink([lower, upper], sizes, word, start, resizing=False, far=False, upper_area=upper_area)
        return pose.onto[1] - pose.pivot[1]

    assert drop(None) == pytest.approx(90, abs=2)
    assert abs(drop(word)) < 15
