import json
import sys

import pytest

from examiner_app.cli.main import main
from examiner_app.models.files import packaged_network
from examiner_app.workflow import installation, self_check, shipped_networks


def test_the_stored_example_is_this_versions(capsys):
    """If this fails after a deliberate change, run scripts/store_self_check.py."""
    assert main(["doctor", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["problems"] == [] and len(found["model"]["sha256"]) == 64
    assert found["device_reason"] and "numpy" in found["versions"]


def test_a_result_that_has_drifted_fails_the_check(capsys, monkeypatch):
    stored = self_check.Example.model_validate_json(self_check.STORED.read_bytes())
    drifted = stored.model_copy(update={"model": "0", "scores": {w: s + 0.02 for w, s in stored.scores.items()}})
    monkeypatch.setattr(self_check, "run_example", lambda model: drifted)
    assert main(["doctor"]) == 1
    said = capsys.readouterr().out
    assert "failed" in said and "0.0200" in said and "differs from the one that was delivered" in said


def test_a_missing_model_is_reported_with_the_versions(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("examiner_app.engine.model.shipped_model", lambda: tmp_path / "gone.onnx")
    assert main(["doctor"]) == 1
    said = capsys.readouterr().out
    assert "cannot be read" in said and "Python: 3." in said


@pytest.mark.parametrize("suffix", ["", ".exe"])
def test_the_small_edition_names_the_full_one_which_trains_with_its_own_program(monkeypatch, tmp_path, suffix):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / f"examiner-gui{suffix}"))
    assert "full edition" in installation.why_no_training()
    (trainer := tmp_path / f"examiner-train{suffix}").touch()
    assert installation.why_no_training() == "" and installation.training_command() == [str(trainer)]


def test_every_network_can_be_timed(capsys):
    assert main(["doctor", "--time", "--device", "cpu", "--json"]) == 0
    timings = json.loads(capsys.readouterr().out)["timings"]
    assert {"grn-compact.onnx", "ink.onnx", "reader.onnx"} < {each["network"] for each in timings}
    assert all(each["device"] == "cpu" and each["milliseconds"] > 0 for each in timings)


def test_a_network_that_the_example_does_not_use_is_checked_too(capsys, monkeypatch):
    def with_another_network(name):
        return packaged_network("ink.onnx" if name == "signature-ink.onnx" else name)

    monkeypatch.setattr(shipped_networks, "packaged_network", with_another_network)
    assert main(["doctor", "--json"]) == 1
    (problem,) = json.loads(capsys.readouterr().out)["problems"]
    assert "signature-ink.onnx" in problem
