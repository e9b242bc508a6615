import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from examiner_app.models.runtime import Runtime  # noqa: E402
from examiner_training.export import export_with_weights, stored_weights  # noqa: E402
from examiner_training.networks.compact import conv_unit, residual_units  # noqa: E402
from examiner_training.quantization import quantize_int8  # noqa: E402

FEEDS = [{"in": each} for each in np.random.default_rng(0).random((4, 1, 1, 16, 16), np.float32)]


class Wrapped(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weights = torch.nn.Sequential(conv_unit(1, 16, 3), residual_units(16, 16, 1, 1), torch.nn.Conv2d(16, 4, 1))

    def forward(self, picture):
        return self.weights(picture)


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    return export_with_weights(Wrapped(), (torch.zeros(1, 1, 16, 16),), ["in"], ["out"])


def test_integers_answer_nearly_the_same_and_keep_the_trained_weights(network):
    model = quantize_int8(network, FEEDS)
    found, exact = (Runtime(each.SerializeToString()).run(["out"], FEEDS[1])[0] for each in (model, network))
    assert 0 < np.linalg.norm(found - exact) < 0.03 * np.linalg.norm(exact)
    kept = stored_weights(model)
    assert all(torch.equal(kept[name], weight) for name, weight in stored_weights(network).items())


def test_a_network_that_integers_would_distort_stays_as_it_is(network):
    assert quantize_int8(network, [FEEDS[0], {"in": 1e4 * FEEDS[1]["in"]}]) is network
