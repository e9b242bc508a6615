"""A card that cannot train. No GPU is needed: torch is made to count one."""

import json

import pytest
import torch

from examiner_training import commands, processes
from examiner_training.cli import main


@pytest.fixture
def devices(monkeypatch):
    used = []

    def command(options, progress):
        with processes.distributed_context(options.device) as context:
            used.append(context.device.type)
            if context.device.type == "cuda":
                raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB\nSee the documentation")

    monkeypatch.setattr(commands.train, "run", command)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "set_device", lambda place: None)
    return used


def train(capsys, *options):
    status = main(["train", "folder", "--out", "model.onnx", "--json", *options])
    return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def too_old(place):
    raise RuntimeError("CUDA error: no kernel image is available for execution on the device")


@pytest.mark.parametrize(("memory", "cause"), [(too_old, "no kernel image"), (lambda place: (5e8, 8e9), "0.5 GB")])
def test_a_card_that_cannot_train_is_passed_over_aloud_unless_it_was_asked_for(
    devices, monkeypatch, capsys, memory, cause
):
    monkeypatch.setattr(torch.cuda, "mem_get_info", memory)
    status, (said,) = train(capsys)
    assert (status, devices, said["event"]) == (0, ["cpu"], "device") and cause in said["text"]
    status, (said,) = train(capsys, "--device", "cuda")
    assert (status, devices, said["event"]) == (2, ["cpu"], "error")


def test_a_run_whose_card_fills_up_goes_on_on_the_cpu(devices, monkeypatch, capsys):
    monkeypatch.setattr(processes, "gpu_problem", lambda place: "")
    status, (said,) = train(capsys)
    assert (status, devices) == (0, ["cuda", "cpu"]) and "out of memory" in said["text"]
