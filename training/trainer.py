"""The training loop for every network. A task supplies the network, its batches, its loss and its optimisers."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from .checkpoints import Stateful, TrainingState, load_checkpoint, save_checkpoint
from .errors import TrainingError
from .processes import DistributedContext
from .progress import ProgressReporter
from .run_folder import run_folder

CHECKPOINT_SECONDS = 30
JSON_REPORTS, TEXT_REPORTS = 200, 20
"""How many times a run reports its progress as JSON, and as text. It also reports at every checkpoint."""
WARM_UP_STEPS = 40
DECAY_SHARE = 0.7
"""The learning rate falls linearly to zero over this last share of a run."""


@dataclass(frozen=True)
class Budget:
    """The length of a run, in seconds or else in steps. A number of steps makes the run repeatable."""

    seconds: float | None = None
    steps: int | None = None

    def done(self, step: int, seconds: float) -> float:
        """Return the share of the budget that is spent, from 0 to 1. An empty budget is spent from the start."""
        return min(1.0, seconds / self.seconds if self.seconds else step / self.steps if self.steps else 1.0)


@dataclass(frozen=True)
class BatchLoss:
    """The loss of one batch, the number of examples in it, and the scalars to report, by name."""

    loss: Tensor
    examples: int
    metrics: dict[str, Tensor]

    @classmethod
    def sum_of(cls, terms: dict[str, Tensor], examples: int) -> "BatchLoss":
        """Add up named terms of a loss, and report each of them."""
        return cls(torch.stack(list(terms.values())).sum(), examples, terms)


class TrainingTask(ABC):
    """The interface through which the shared training loop gets a network's model, optimisers, batches and loss."""

    model: nn.Module
    """The module that is trained and saved in checkpoints. It includes any weights that belong to the loss."""
    processes: DistributedContext

    @abstractmethod
    def optimisers(self) -> list[Optimizer]:
        """Create the optimisers, each with its peak learning rate."""

    @abstractmethod
    def begin(self, step: int) -> None:
        """Prepare the batches from `step` onwards. The step is 0 unless a checkpoint has just been loaded."""

    @abstractmethod
    def next_loss(self, done: float) -> BatchLoss:
        """Run the model on the next batch. `done` is the share of the budget that is spent."""

    def rate_factor(self, step: int, done: float) -> float:
        """Return the learning rate as a share of its peak. By default it warms up, holds, and decays linearly."""
        return min(1.0, (step + 1) / WARM_UP_STEPS, (1 - done) / DECAY_SHARE)


@contextmanager
def _flush_denormals() -> Iterator[None]:
    """Treat denormal numbers as zero. Otherwise vanishing gradients slow a CPU many times over."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_flush_denormals()
def train_task(
    task: TrainingTask, budget: Budget, folder: Path | None, progress: ProgressReporter, inputs: object = None
) -> int:
    """Train until the budget is spent, and return the number of examples shown, including those before a resumption.

    With a `folder`, the run keeps its metrics and a checkpoint there, and resumes from the checkpoint. `inputs`
    describes the data and starting weights: a checkpoint that was saved with another `repr` of it is refused.
    When the processes are asked to stop, the run saves a checkpoint and raises KeyboardInterrupt.
    """
    processes, model = task.processes, task.processes.place(task.model).train()
    optimisers, scaler = task.optimisers(), processes.loss_scaler()
    peak_rates = [[group["lr"] for group in optimiser.param_groups] for optimiser in optimisers]
    parts: list[Stateful] = [model, scaler, *optimisers]
    state = load_checkpoint(folder, parts, inputs, processes.device) if folder else TrainingState()
    if state.step:
        progress.say("resumed", f"Resuming at step {state.step}.", step=state.step, metrics=state.metrics)
    task.begin(state.step)
    recent: list[Tensor] = []
    started, saved_at = time.monotonic() - state.seconds, state.seconds
    reported = budget.done(state.step, state.seconds)
    while (done := processes.agree(budget.done(state.step, state.seconds))) < 1:
        batch = task.next_loss(done)
        scaler.scale(batch.loss).backward()
        for optimiser, peaks in zip(optimisers, peak_rates, strict=True):
            for group, peak in zip(optimiser.param_groups, peaks, strict=True):
                group["lr"] = peak * task.rate_factor(state.step, done)
            scaler.step(optimiser)
            optimiser.zero_grad()
        scaler.update()
        recent.append(torch.stack(list(batch.metrics.values())).detach())
        state.step, state.seen, state.seconds = state.step + 1, state.seen + batch.examples, time.monotonic() - started
        done = budget.done(state.step, state.seconds)
        due = done == 1 or state.seconds - saved_at > CHECKPOINT_SECONDS
        if due or done - reported >= 1 / (JSON_REPORTS if progress.as_json else TEXT_REPORTS):
            _check_finite(means := torch.stack(recent).mean(0))
            _report(state, done, dict(zip(batch.metrics, means.tolist(), strict=True)), progress)
            recent, reported = [], done
        if processes.asked_to_stop() or due:
            _check_finite(*model.parameters())
            saved_at = state.seconds
            if folder and processes.rank == 0:
                save_checkpoint(folder, parts, inputs, state)
        if processes.agree(processes.asked_to_stop()):
            raise KeyboardInterrupt
    return state.seen


def train_for_minutes(task: TrainingTask, minutes: float, out: Path, progress: ProgressReporter, inputs: object) -> int:
    """Run `train_task` for the network that will be written to `out`, with its checkpoint beside that file.

    Ctrl+C saves a checkpoint before it stops the run. Call `remove_checkpoint` once `out` has been written.
    """
    with task.processes.catch_stop_signals():
        return train_task(task, Budget(60 * minutes), run_folder(out), progress, inputs)


def _check_finite(*tensors: Tensor) -> None:
    if not all(each.isfinite().all() for each in tensors):
        raise TrainingError(
            "Training failed, because its calculations became unstable and gave numbers that are not finite. "
            "Start again under another output name, with another starting model (--from) or another --seed."
        )


def _report(state: TrainingState, done: float, means: dict[str, float], progress: ProgressReporter) -> None:
    state.metrics.append({"step": state.step, "done": done, "seconds": state.seconds, **means})
    left = state.seconds * (1 - done) / max(done, 1e-9)
    figures = ", ".join(f"{name} {mean:{'.1%' if name == 'accuracy' else '.3f'}}" for name, mean in means.items())
    text = f"Training: {done:.0%} done, {left / 60:.1f} min left, {figures}"
    progress.say("step", text, seconds_left=left, **state.metrics[-1])
