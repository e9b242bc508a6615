import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examiner_app.engine.inputs import inputs_of
from examiner_app.engine.pooling import Projection


@given(st.integers(0, 999), st.integers(200, 700), st.integers(20, 60))
def test_a_projection_in_whole_numbers_stays_near_its_matrix_and_pulls_as_it_projects(seed, inputs, outputs):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(inputs, outputs)) * rng.lognormal(0, 1, outputs)
    rows, reference = rng.normal(size=(20, inputs)).astype(np.float32), rng.normal(size=outputs).astype(np.float32)
    projection = Projection.of(matrix)
    found, exact = projection.apply(rows), rows @ matrix
    assert np.linalg.norm(found - exact) < 0.25 * np.linalg.norm(exact)
    assert rows @ projection.pull(reference) == pytest.approx(found @ reference, abs=0.05)


@pytest.mark.parametrize("cells", [(12, 32), (16, 40)])
def test_a_map_of_any_grid_is_laid_back_on_the_ink_that_it_came_from(cells):
    word = np.zeros((40, 200), np.uint8)
    word[14:26, 20:180:6] = word[2:8, 150:170] = 255
    inputs = inputs_of("tiles", [word] * 7, [(210 * n, 0) for n in range(7)], 192, cells)
    for laid in inputs.per_word((inputs.owners_of(*cells) >= 0).astype(np.float32), 1):
        assert laid[3:7, 153:167].mean() > 0.85 and laid[2:8, 30:130].max() < 0.1 and laid[32:].max() < 0.1
