"""A laboratory trains and calibrates the signature model on its own signatures."""

import pytest
from PIL import Image

from examiner_app.signatures.model import SignatureModel
from examiner_training.cli import main
from examiner_training.signatures import calibration, pipeline, validation
from examiner_training.signatures.trials import equal_error_rate
from examiner_training.synthetic import sign


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signers")
    for writer in range(5):
        for kind, count in (("genuine", 4), ("forged", 2)):
            (own := folder / f"lab-{writer}" / kind).mkdir(parents=True)
            for seed in range(count):
                Image.fromarray(sign(writer, seed, imitated=kind == "forged")).save(own / f"{seed}.png")
    return folder


def test_training_goes_on_from_the_shipped_model_and_too_few_signers_give_no_ratios(
    collection, tmp_path, stop_and_resume
):
    stop_and_resume("signatures", collection, "--minutes", 0.02, out=tmp_path / "own.onnx")
    before, after = SignatureModel.load().card, SignatureModel.load(tmp_path / "own.onnx").card
    assert after.signatures_seen > before.signatures_seen and len(after.trained_on) == len(before.trained_on) + 4
    assert after.calibration is None and after.terms == before.terms


def test_calibrating_alone_uses_every_unseen_signer(collection, tmp_path, monkeypatch):
    for module in (calibration, pipeline):
        monkeypatch.setattr(module, "MIN_CALIBRATION_SIGNERS", 4)
    monkeypatch.setattr(validation, "SLOW_TEST_SIGNATURES", 1)
    assert main(["signatures", str(collection), "--minutes", "0", "--out", str(tmp_path / "own.onnx")]) == 0
    card = SignatureModel.load(tmp_path / "own.onnx").card
    assert (card.calibration.signers, card.calibration.highest) == (5, pytest.approx(1))
    assert {"Two known signatures", "Paste-ups"} <= card.validation.keys()


def test_a_folder_without_signers_is_refused(tmp_path, capsys):
    assert main(["signatures", str(tmp_path), "--out", str(tmp_path / "own.onnx")]) == 2
    assert "genuine" in capsys.readouterr().err


def test_equal_error():
    assert equal_error_rate([2, 3], [0, 1]) == 0
    assert equal_error_rate([0, 2, 3, 4], [-2, -1, 1, 2.5]) == 0.25
