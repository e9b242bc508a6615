import sys
import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pytest

from examiner_app.cli.main import EXIT_UNFINISHED, main
from examiner_app.models import runtime, sessions
from examiner_app.models.files import ModelError, packaged_network
from examiner_app.workflow.sample import SAMPLE_FOLDER


def test_starting_cuda_on_two_threads_leaves_standard_output_in_place(monkeypatch):
    delays = iter([0.2, 0.3])

    def fail_slowly():
        time.sleep(next(delays))
        raise OSError("no GPU")

    monkeypatch.setattr(sys, "stdout", before := sys.stdout)
    monkeypatch.setattr(runtime, "_preferred", "cuda")
    monkeypatch.setattr(sessions, "check_present", lambda gpu, allow_software: None)
    monkeypatch.setattr(sessions, "_load_cuda", fail_slowly)
    networks = [runtime.Runtime(packaged_network("gaps.onnx")) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda network: network.choose("auto", {"input": np.zeros((1, 1, 48, 128), "f4")}), networks))
    assert sys.stdout is before and all("no GPU" in each.device.reason for each in networks)


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("Exception during initialization: std::bad_alloc")])
def test_a_model_that_lacks_memory_is_not_called_damaged(monkeypatch, capsys, error):
    monkeypatch.setattr(sessions, "open_on_cpu", mock.Mock(side_effect=error))
    with pytest.raises(ModelError, match="not enough free memory"):
        runtime.Runtime(b"")
    assert main(["read", str(SAMPLE_FOLDER / "questioned" / "Q1 letter.png")]) == EXIT_UNFINISHED
    assert "not enough free memory" in capsys.readouterr().err
