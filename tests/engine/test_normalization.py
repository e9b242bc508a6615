import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examiner_app.engine.crops import crop_words
from examiner_app.engine.embedding import embed, whitened_vector
from examiner_app.engine.model import Model
from examiner_app.engine.normalization import STANDARD, Proportions, measure_proportions, transform_word
from examiner_app.layout.analysis import analyse_layout
from examiner_app.scans.page import Page
from examiner_training.synthetic import write_page


@pytest.fixture(scope="module")
def words():
    pixels = write_page(3, 1, lines=4, width=1600).pixels
    return [crop.ink for crop in crop_words(analyse_layout(Page(pixels, *pixels.shape[::-1])))]


@settings(max_examples=12)
@given(st.floats(-0.4, 0.4), st.floats(-0.35, 0.35))
def test_writing_has_the_standard_proportions_after_its_correction_however_it_was_changed(words, slant, width):
    changed = [transform_word(word, Proportions(slant, width).to_isotropic())[0] for word in words]
    correction = measure_proportions(changed).correction()
    found = measure_proportions([transform_word(word, correction)[0] for word in changed])
    assert (found.slant, found.width) == pytest.approx((STANDARD.slant, STANDARD.width), abs=0.1)


def test_blank_paper_is_left_about_as_it_is():
    assert np.isfinite(measure_proportions([np.zeros((20, 30), np.uint8)]).correction()).all()


def test_a_map_of_corrected_writing_comes_back_onto_the_ink_as_it_was_written(words):
    slanted = [transform_word(word, Proportions(-0.6, 0.3).to_isotropic())[0] for word in words]
    inputs = Model.load(device="cpu").card.inputs_of(slanted, [(0, 0)] * len(slanted))
    maps = inputs.per_word(inputs.items[:, 0].astype(np.float32), 1)
    assert np.median([np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in zip(maps, slanted, strict=True)]) > 0.85


def test_likeness_on_the_later_axes_counts_for_less_and_an_embedding_can_be_undone():
    def score(axis):
        embedding, novelty = embed(7 * np.eye(50)[axis], 10, STANDARD, 0.5)
        assert whitened_vector(embedding, novelty, 10) == pytest.approx(7 * np.eye(50)[axis], abs=1e-4)
        return embedding @ embedding

    assert score(3) > 2 * score(30)
