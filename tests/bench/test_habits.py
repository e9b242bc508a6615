"""The program's measurements, against writing whose values are known."""

import math
from dataclasses import astuple

import numpy as np
import pytest

from examiner_app.bench.habits import LENGTH_HABITS, PROPORTION_HABITS, Habit, interquartile_mean, measure_habits
from examiner_app.layout.analysis import analyse_layout
from examiner_app.layout.geometry import box_corners, fit_to_frame, rotation_matrix, scaling_matrix, warp_image
from examiner_app.scans.page import Page
from examiner_training.synthetic import write_page
from examiner_training.synthetic.copybook import Copybook
from examiner_training.synthetic.hand import synthetic_hand


def habits(pixels, **options):
    return measure_habits(analyse_layout(Page(pixels, pixels.shape[1], pixels.shape[0])), **options)


def assert_measures(found, book, scale=1.0):
    for habit, known in zip(Habit, astuple(book), strict=False):
        expected = pytest.approx(known * scale if habit in LENGTH_HABITS else known, rel=0.06)
        assert found.typical(habit) == (pytest.approx(known, abs=1.5) if habit is Habit.SLANT else expected), habit


@pytest.mark.parametrize("seed", [2, 3, 6, 7])
def test_a_copybook_is_measured_as_it_was_drawn(seed):
    book = Copybook.at_random(seed)
    assert_measures(measure_habits(book.laid_out(seed)), book)


@pytest.mark.parametrize(("degrees", "scale"), [(8, 1.0), (-1.2, 0.7), (90, 1.0)])
def test_the_way_in_which_the_page_lay_on_the_scanner_changes_nothing(degrees, scale):
    pixels = write_page(3, 1, lines=5, width=1700).pixels
    matrix, size = fit_to_frame(
        rotation_matrix(degrees) @ scaling_matrix(scale, scale), box_corners((0, 0, *pixels.shape[::-1]))
    )
    level = habits(pixels)
    assert_measures(habits(255 - warp_image(255 - pixels, matrix, size)), Copybook(*map(level.typical, Habit)), scale)


def test_the_pen_does_not_change_the_heights_or_proportions():
    def typical_of(pen):
        found = [habits(write_page(writer, 1, lines=4, width=1700, pen=pen).pixels) for writer in (3, 5, 8)]
        return np.mean(
            [[each.typical(habit) for habit in (Habit.HEIGHT, *PROPORTION_HABITS)] for each in found], axis=0
        )

    assert typical_of(7) == pytest.approx(typical_of(3), rel=0.04)


@pytest.mark.parametrize("writer", [1, 4, 8])
def test_a_free_hand_is_measured_near_its_habits(writer):
    """Its letter forms lean a little by themselves, and a pen with mass falls short of their tops."""
    hand, found = synthetic_hand(writer), habits(write_page(writer, 1, lines=5, width=1700).pixels)
    assert found.typical(Habit.SLANT) == pytest.approx(math.degrees(math.atan(hand.slant)) + 3, abs=4)
    assert found.typical(Habit.ASCENDERS) == pytest.approx(1 + hand.ascent, abs=0.2)
    assert found.typical(Habit.WORD_GAP) == pytest.approx(35 * 1.05 * hand.word_gap, rel=0.12)
    assert found.typical(Habit.LINE_GAP) == pytest.approx(35 * hand.line_gap, rel=0.04)


def test_the_marks_lie_where_the_writing_was_measured():
    book = Copybook.at_random(3)
    found, first_baseline = measure_habits(book.laid_out(3)), 4 * book.height
    for habit, levels in (
        (Habit.HEIGHT, [0, 1]),
        (Habit.ASCENDERS, [book.ascenders]),
        (Habit.DESCENDERS, [-book.descenders]),
    ):
        rows = np.array([start[1] for _, (start, _) in found.marks([habit])])
        rises = (first_baseline - rows + 1.5 * book.height) % book.line_gap - 1.5 * book.height
        assert len(rows) > 10 and np.abs(rises[:, None] - book.height * np.array(levels)).min(axis=1).max() < 3


def test_another_script_gets_only_its_spacing():
    found = measure_habits(Copybook().laid_out(), banded=False)
    assert [each for each in Habit if found.typical(each) is not None] == [Habit.WORD_GAP, Habit.LINE_GAP]


def test_too_little_is_not_measured_and_a_stray_value_does_not_count():
    assert not habits(np.full((300, 400), 255, np.uint8)).marks()
    assert interquartile_mean([5, 6]) is None and interquartile_mean([147, 147, 294]) == 147
