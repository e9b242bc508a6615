"""What the one training loop gives every network: checkpoints, resuming, loss scaling and a check for NaN."""

import signal
import subprocess
import sys
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from examiner_training.errors import TrainingError  # noqa: E402
from examiner_training.processes import DistributedContext  # noqa: E402
from examiner_training.progress import ProgressReporter  # noqa: E402
from examiner_training.signatures.collection import SignerSamples  # noqa: E402
from examiner_training.signatures.train import SignatureBatches  # noqa: E402
from examiner_training.synthetic import sign  # noqa: E402
from examiner_training.trainer import BatchLoss, Budget, TrainingTask, train_task  # noqa: E402

QUIET = ProgressReporter(quiet=True)


class Shrinking(TrainingTask):
    """One weight, whose loss is the weight times a gain. `gains` changes the gain at some steps."""

    def __init__(self, processes=None, gain=1.0, gains=None, stop_after=None):
        self.model, self.processes = torch.nn.Linear(1, 1, bias=False), processes or DistributedContext()
        self.gain, self.gains, self.stop_after = gain, gains or {}, stop_after
        torch.nn.init.ones_(self.model.weight)

    def optimisers(self):
        return [torch.optim.SGD(self.model.parameters(), 0.1 / self.gain, momentum=0.5)]

    def begin(self, step):
        self.step = step

    def next_loss(self, done):
        self.step += 1
        if self.step == self.stop_after:
            self.processes.stop.set()
        with self.processes.mixed_precision():
            output = self.model(torch.ones(1, 1))
        return BatchLoss.sum_of({"size": output.float().sum() * self.gains.get(self.step, self.gain)}, 5)


def stop_early(folder, inputs=None):
    with pytest.raises(KeyboardInterrupt):
        train_task(Shrinking(stop_after=3), Budget(steps=10), folder, QUIET, inputs)


def test_a_stopped_task_resumes_to_the_same_weights_and_only_with_the_same_inputs(tmp_path):
    train_task(whole := Shrinking(), Budget(steps=10), None, QUIET)
    stop_early(tmp_path, ["a page"])
    with pytest.raises(TrainingError, match="other scans or another starting model"):
        train_task(Shrinking(), Budget(steps=10), tmp_path, QUIET, ["another page"])
    resumed = Shrinking(gains={1: np.nan})  # Starting again from the first step would fail.
    assert train_task(resumed, Budget(steps=10), tmp_path, QUIET, ["a page"]) == 50
    assert resumed.model.weight.item() == whole.model.weight.item() < 1


def test_a_checkpoint_that_does_not_record_its_inputs_resumes(tmp_path):
    """Earlier versions wrote these keys alone, for the handwriting network."""
    stop_early(tmp_path)
    saved = torch.load(tmp_path / "checkpoint.pt")
    torch.save(
        {key: saved[key] for key in ("states", "step", "seen", "seconds", "metrics")}, tmp_path / "checkpoint.pt"
    )
    assert train_task(Shrinking(gains={1: np.nan}), Budget(steps=4), tmp_path, QUIET) == 20


@pytest.mark.parametrize("stop_after", [None, 4])
def test_a_diverged_run_is_refused_and_keeps_its_last_good_checkpoint(tmp_path, stop_after):
    stop_early(tmp_path)
    good = (tmp_path / "checkpoint.pt").read_bytes()
    with pytest.raises(TrainingError, match="became unstable"):
        train_task(Shrinking(gains={4: np.nan}, stop_after=stop_after), Budget(steps=1000), tmp_path, QUIET)
    assert (tmp_path / "checkpoint.pt").read_bytes() == good


def test_an_empty_budget_trains_nothing():
    assert train_task(Shrinking(), Budget(seconds=0), None, QUIET) == 0


@pytest.mark.parametrize("scaled", [True, False])
def test_loss_scaling_keeps_gradients_that_float16_would_lose(scaled):
    class HalfPrecision(DistributedContext):
        def mixed_precision(self):
            return torch.autocast("cpu", torch.float16)

        def loss_scaler(self):
            return torch.amp.GradScaler("cpu", enabled=scaled)

    train_task(task := Shrinking(HalfPrecision(), gain=1e-9), Budget(steps=10), None, QUIET)
    assert (task.model.weight.item() < 0.99) == scaled


def test_a_gpu_gets_loss_scaling(monkeypatch):
    monkeypatch.setattr(torch.amp, "GradScaler", lambda enabled: enabled)
    assert replace(DistributedContext(), device=torch.device("cuda")).loss_scaler()
    assert not DistributedContext().loss_scaler()


def test_signature_batches_come_from_a_spawned_loader(monkeypatch):
    monkeypatch.setattr("os.fork", None, raising=False)
    batches = SignatureBatches([SignerSamples("a", [255 - sign(0, 0)], [255 - sign(0, 1, imitated=True)], [])], 0, 0)
    (here,), (spawned,) = (islice(DistributedContext().load(batches, loaders), 1) for loaders in (0, 1))
    assert all(map(torch.equal, here, spawned))


def test_help_does_not_import_torch():
    script = "import sys; sys.modules['torch'] = None; from examiner_training.cli import main; main(['ink', '--help'])"
    assert "--fonts" in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_a_stop_that_arrives_after_the_last_step_is_not_lost():
    processes = DistributedContext(torch.device("cpu"))
    with pytest.raises(KeyboardInterrupt), processes.catch_stop_signals():
        signal.raise_signal(signal.SIGINT)
        was_deferred = processes.asked_to_stop()
    assert was_deferred
