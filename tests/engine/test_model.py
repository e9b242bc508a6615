import json
import os
from dataclasses import replace

import cv2
import numpy as np
import pytest

from examiner_app.engine.card import CARD_KEY, ModelCard
from examiner_app.engine.describe import describe
from examiner_app.engine.description import Description, Profile
from examiner_app.engine.explain import score_attributions
from examiner_app.engine.model import Model, ModelError, shipped_model
from examiner_app.layout.serialization import layouts_from_bytes, layouts_to_bytes
from examiner_app.models.files import packaged_network
from examiner_app.workflow.describe import describe_scan
from examiner_training.synthetic import write_page


@pytest.fixture(scope="module")
def model():
    return Model.load(device="cpu")


def png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


@pytest.fixture(scope="module")
def described(model):
    return describe_scan(model, png(write_page(1, 1, lines=3).pixels))


def test_the_shipped_model_is_small_calibrated_and_states_its_terms(model):
    assert shipped_model().stat().st_size <= 16 * 2**20
    assert model.card.scope is not None
    assert "non-commercial" in model.card.terms.lower()


def test_telemetry_is_off():
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_every_word_has_three_attention_masks(described):
    assert len(described.attention) == len(described.words) > 15
    assert all(len(stages) == 3 for stages in described.attention)
    assert np.ptp(np.concatenate([stages[0].ravel() for stages in described.attention])) > 20


def stored_and_read(found):
    profile = Profile.from_bytes(found.profile.to_bytes()) if found.profile else None
    return Description.from_stored(layouts_from_bytes(layouts_to_bytes(found.pages)), found.output_bytes(), profile)


def test_a_description_survives_storage(described):
    again = stored_and_read(described)
    assert np.array_equal(again.profile.suitability.scripts, described.profile.suitability.scripts)
    assert [word.id for word in again.pages[0].words] == [crop.word for _, crop in described.words]
    assert np.array_equal(again.profile.vector, described.profile.vector)
    for (_, before), (_, after) in zip(described.words, again.words, strict=True):
        assert (before.box, before.line, before.origin) == (after.box, after.line, after.origin)
        assert np.array_equal(before.ink, after.ink) and np.array_equal(before.quad, after.quad)
    assert np.array_equal(again.attention[-1][2], described.attention[-1][2])


def test_a_blank_page_has_no_profile_and_survives_storage(model):
    blank = stored_and_read(describe_scan(model, png(np.full((300, 200), 255, np.uint8))))
    assert (blank.profile, blank.words, blank.attention, blank.pages[0].width) == (None, [], (), 200)


def test_the_pen_matters_less_than_the_hand(model, described):
    felt = describe_scan(model, png(write_page(1, 2, lines=3, pen=9).pixels)).profile
    other = describe_scan(model, png(write_page(2, 1, lines=3).pixels)).profile
    assert described.profile.vector @ felt.vector > described.profile.vector @ other.vector + 0.05


def test_ink_speaks_for_the_writer_who_wrote_it(model, described):
    other = describe_scan(model, png(write_page(2, 5, lines=3).pixels))
    mixed = describe(model, [described.pages[0], replace(other.pages[0], index=1)])
    reference = describe_scan(model, png(write_page(1, 9, lines=3).pixels)).profile.vector
    weights = np.array([word.mean() for word in score_attributions(model, mixed, reference)])
    assert weights[: len(described.words)].mean() > max(0, 1.5 * weights[len(described.words) :].mean())


def test_cancelling_stops_the_work(model):
    def cancel():
        raise InterruptedError

    with pytest.raises(InterruptedError):
        describe_scan(model, png(write_page(1, 1, lines=1).pixels), checkpoint=cancel)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "not a model in the ONNX format"),
        (lambda: b"notes", "not a model in the ONNX format"),
        (lambda: shipped_model().read_bytes()[:100_000], "damaged"),
        (lambda: shipped_model().with_name("sorter.onnx").read_bytes(), "not an Examiner model"),
    ],
)
def test_a_broken_or_foreign_model_is_refused(tmp_path, content, cause):
    (tmp_path / "model.onnx").write_bytes(content())
    with pytest.raises(ModelError, match=cause):
        Model.load(tmp_path / "model.onnx")


@pytest.mark.parametrize("share", [0, 0.02, 0.3, 0.7, 1])
def test_a_model_with_any_block_zeroed_is_refused(share):
    data = bytearray(shipped_model().read_bytes())
    start = round(share * (len(data) - 4096))
    data[start : start + 4096] = bytes(4096)
    with pytest.raises(ModelError, match="damaged"):
        Model.from_bytes(bytes(data), "cpu")


def test_a_damaged_small_network_is_refused(monkeypatch):
    data = bytearray(packaged_network("sorter.onnx"))
    data[len(data) // 2] ^= 1
    monkeypatch.setattr("examiner_app.models.files.read_model_file", lambda path: bytes(data))
    with pytest.raises(ModelError, match=r"sorter\.onnx is missing or damaged"):
        packaged_network.__wrapped__("sorter.onnx")


def test_ratios_are_withheld_when_a_small_network_is_another(monkeypatch):
    monkeypatch.setattr("examiner_app.engine.model.network_digests", lambda: {"sorter.onnx": "other"})
    assert Model.load(device="cpu").card.scope is None


def test_a_newer_model_is_refused():
    with pytest.raises(ModelError, match="newer version"):
        ModelCard.from_metadata({CARD_KEY: json.dumps({"format": 99})})


def test_ratios_are_withheld_when_the_layout_has_changed(monkeypatch):
    monkeypatch.setattr("examiner_app.engine.model.LAYOUT_VERSION", 999)
    assert Model.load(device="cpu").card.scope is None
