from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examiner_app.scans.read import read_page
from examiner_training.synthetic import write_page
from examiner_training.synthetic.letters import ALLOGRAPHS
from examiner_training.synthetic.sample import draw_sample_page, sample_pages


def test_a_page_depends_on_its_writer_and_seed_alone():
    page = write_page(1, 2, lines=1)
    assert np.array_equal(page.pixels, write_page(1, 2, lines=1).pixels)
    assert not np.array_equal(page.pixels, write_page(2, 2, lines=1).pixels)
    assert page.words != write_page(1, 3, lines=1).words


@settings(max_examples=12)
@given(st.integers(0, 10_000), st.integers(0, 10_000))
def test_boxes_hold_all_the_ink_tightly_and_in_reading_order(writer, seed):
    page = write_page(writer, seed, lines=2, width=1400)
    ink = page.pixels < 165
    outside = ink.copy()
    for x, y, width, height in page.boxes:
        word = ink[y : y + height, x : x + width]
        assert all(edge.any() for edge in (word[0], word[-1], word[:, 0], word[:, -1]))
        outside[y : y + height, x : x + width] = False
    assert not outside.any()
    places = [(line, box[0]) for line, box in zip(page.line_numbers, page.boxes, strict=True)]
    assert places == sorted(places)
    assert set(page.line_numbers) == {0, 1}


def test_every_character_can_be_written_and_others_are_refused():
    assert write_page(0, 0, text=" ".join(ALLOGRAPHS)).words == tuple(ALLOGRAPHS)
    with pytest.raises(ValueError, match="ж"):
        write_page(0, 0, text="ж")


def test_the_shipped_sample_is_what_the_generator_makes():
    letter = sample_pages()[0]
    shipped = read_page((files("examiner_resources") / "sample" / letter.path).read_bytes(), 0)
    assert np.abs(shipped.pixels - np.asarray(draw_sample_page(letter).convert("RGB"), int)).mean() < 0.1
