"""Levels, channels and the parting of two inks."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examiner_app.bench.blending import superimpose
from examiner_app.bench.enhancement import COLOUR_CHANNELS, Adjustment, InkSeparationError, auto_levels, sample_inks

PAPER, BLUE, RED = np.array([240, 232, 215]), np.array([0.2, 0.25, 0.7]), np.array([0.85, 0.25, 0.3])
RAMP = np.arange(256, dtype=np.uint8)[None]
WRITING, STAMP, CROSSING, BARE = (20, 50), (50, 20), (50, 50), (85, 85)


def crossed(first=BLUE, second=RED):
    """A stroke of one ink across, and of the other down. Each lets through its share of the light."""
    light = np.ones((100, 100, 3)) * PAPER
    light[47:54] *= first
    light[:, 47:54] *= second
    return (light + np.random.default_rng(0).normal(0, 1, light.shape)).round().astype(np.uint8)


def at(pixels, point):
    return pixels[point[1] - 2 : point[1] + 3, point[0] - 2 : point[0] + 3].mean()


def test_writing_is_lifted_from_under_a_stamp_and_the_stamp_from_the_writing():
    inks = sample_inks(crossed(), (20, 45), STAMP, 4)
    for each, kept, removed in ((inks, WRITING, STAMP), (inks.swapped(), STAMP, WRITING)):
        parted = Adjustment(inks=each).apply(crossed())
        assert at(parted, kept) < 80 and at(parted, CROSSING) == pytest.approx(at(parted, kept), abs=10)
        assert min(at(parted, removed), at(parted, BARE)) > 240


@pytest.mark.parametrize(
    ("pixels", "second", "why"),
    [
        (crossed(), BARE, "no ink at that point"),
        (crossed(BLUE, BLUE**0.5), STAMP, "too alike"),
        (crossed()[..., 0], STAMP, "no colour"),
    ],
)
def test_inks_that_cannot_be_parted_are_refused_with_the_reason(pixels, second, why):
    with pytest.raises(InkSeparationError, match=why):
        sample_inks(pixels, WRITING, second, 3)


def test_lab_parts_inks_of_one_lightness():
    lab = np.array([[[110, 128, 100], [110, 128, 150]]], np.uint8)
    pixels = cv2.cvtColor(lab, cv2.COLOR_Lab2RGB)
    lightness, blue_yellow = (Adjustment(channel=COLOUR_CHANNELS[each]).apply(pixels)[0].astype(int) for each in (5, 7))
    assert abs(lightness[0] - lightness[1]) <= 1 and blue_yellow[1] - blue_yellow[0] > 140


def test_levels_stretch_between_their_points():
    assert Adjustment(black=50, white=150).apply(RAMP)[0, [0, 50, 100, 150, 255]].tolist() == [0, 0, 128, 255, 255]
    assert Adjustment(gamma=2).apply(RAMP)[0, 64] == 128
    assert auto_levels(np.repeat(RAMP[:, 90:201], 4)) == (90, 200)


LEVEL, PERCENT = st.integers(0, 255), st.integers(-100, 100)


@given(PERCENT, PERCENT, st.sampled_from(COLOUR_CHANNELS[:6]), st.booleans(), LEVEL, LEVEL, st.floats(0.25, 4))
def test_no_adjustment_reorders_the_greys_or_goes_unstated(
    brightness, contrast, channel, inverted, black, white, gamma
):
    adjustment = Adjustment(brightness, contrast, channel, inverted, black, white, gamma)
    steps = np.diff(adjustment.apply(RAMP).astype(int))
    assert (steps <= 0).all() if inverted else (steps >= 0).all()
    assert bool(adjustment.steps()) == (adjustment != Adjustment())


def test_a_difference_shows_only_the_ink_that_one_page_has():
    lower, upper = np.array([[255, 0, 0, 255]], np.uint8), np.array([[255, 0, 255, 0]], np.uint8)
    neither, both, below, above = superimpose(lower, upper, "difference", 0.3)[0].tolist()
    assert neither == both == [255, 255, 255] and np.argmax(below) == 2 and np.argmax(above) == 0
