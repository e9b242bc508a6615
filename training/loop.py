"""The one training loop: on a CPU, a GPU, or several processes under torchrun."""

import csv
import io
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader

from examiner_app.whole_file import write_whole

from .classifier import Classifier
from .data.batches import Batches
from .data.echo import echoed
from .errors import TrainingError
from .muon import Muon
from .processes import DistributedContext
from .progress import Progress
from .recipes import Recipe

CHECKPOINT_SECONDS = 30
REPORTS = 200


@dataclass(frozen=True)
class Budget:
    """Seconds of training, or else a number of steps, which makes a run repeatable."""

    seconds: float | None = None
    steps: int | None = None

    def done(self, step: int, seconds: float) -> float:
        return seconds / self.seconds if self.seconds else step / max(self.steps or 0, 1e-9)


def rate_share(recipe: Recipe, step: int, done: float) -> float:
    """Adam's rate halves at each quarter of the run: every 30 epochs of the GRN paper's 120."""
    if recipe.optimiser == "adam":
        return 0.5 ** int(4 * done)
    return min(1.0, (step + 1) / 15) * min(1.0, (1 - done) / 0.7 + 0.01)


def optimisers_for(model: Classifier, recipe: Recipe) -> list[torch.optim.Optimizer]:
    if recipe.optimiser == "adam":
        return [torch.optim.Adam(model.parameters(), recipe.rate)]
    named = dict(model.network.named_parameters())
    wide = {n for n, p in named.items() if p.dim() > 1 and min(len(p), p[0].numel()) >= 16}
    wide = {name for name in wide if not name.startswith(("conv1", "page.gates", "vlad"))}
    groups = [
        {"params": [p for n, p in named.items() if n not in wide], "lr": 2e-3},
        {"params": model.heads.parameters(), "lr": 5e-3},
    ]
    return [
        Muon([p for n, p in named.items() if n in wide], recipe.rate, 0.1),
        torch.optim.AdamW(groups, weight_decay=0.01, fused=True),
    ]


@torch.no_grad()
def imprint(model: Classifier, batches: Batches, processes: DistributedContext) -> None:
    """Start each writer's classifier at that writer's embeddings, so that trained weights meet no random head."""
    model.train()
    rng, weights = np.random.default_rng(0), list(model.heads.parameters())
    totals = [0.01 * weight for weight in weights]
    for _ in range(-(-5 * len(weights[0]) // batches.recipe.batch)):
        arguments, labels = batches.batch(rng).on(processes.device)
        with processes.mixed_precision():
            embeddings = model.network(*arguments).embeddings
        for total, embedding in zip(totals, embeddings, strict=True):
            total.index_add_(0, labels, embedding.float())
    for weight, total in zip(weights, totals, strict=True):
        weight.copy_(torch.nn.functional.normalize(total))


@contextmanager
def _without_denormals() -> Iterator[None]:
    """Vanishing gradients otherwise slow a CPU many times over."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_without_denormals()
def train(
    model: Classifier,
    batches: Batches,
    budget: Budget,
    folder: Path | None,
    processes: DistributedContext,
    progress: Progress,
) -> int:
    """Returns the inputs seen. With a `folder`, it keeps metrics there, and a checkpoint from which it resumes."""
    recipe, on_gpu = batches.recipe, processes.device.type == "cuda"
    optimisers = optimisers_for(model, recipe)
    rates = [[group["lr"] for group in optimiser.param_groups] for optimiser in optimisers]
    scaler = torch.amp.GradScaler(enabled=on_gpu)
    step, seen, seconds = 0, 0, 0.0
    metrics: list[dict[str, float]] = []
    if folder and (folder / "checkpoint.pt").exists():
        saved = torch.load(folder / "checkpoint.pt", processes.device)
        for part, state in zip([model, scaler, *optimisers], saved["states"], strict=True):
            if state:  # a run begun on the CPU has none for the scaler
                part.load_state_dict(state)  # type: ignore[attr-defined]
        step, seen, seconds, metrics = (saved[name] for name in ("step", "seen", "seconds", "metrics"))
        progress.say("resumed", f"Resuming at step {step}.", step=step, metrics=metrics)

    def save() -> None:
        if folder and processes.rank == 0:
            states = [part.state_dict() for part in (model, scaler, *optimisers)]  # type: ignore[attr-defined]
            _save(folder, {"states": states, "step": step, "seen": seen, "seconds": seconds, "metrics": metrics})

    batches.first = step
    fresh = "spawn" if processes.loaders else None  # a forked process hangs in OpenCV's inherited thread pool
    loaded = iter(
        DataLoader(batches, None, num_workers=processes.loaders, pin_memory=on_gpu, multiprocessing_context=fresh)
    )
    stream = echoed(loaded, processes.device) if on_gpu else (each.on(processes.device) for each in loaded)
    shared = DistributedDataParallel(model) if processes.size > 1 else model
    model.train()
    recent: list[Tensor] = []
    started = time.monotonic() - seconds
    reported, saved_at = budget.done(step, seconds), seconds
    while (done := processes.agree(budget.done(step, seconds))) < 1:
        torch.manual_seed(hash((*batches.seed, step)) % 2**63)
        arguments, labels = next(stream)
        with processes.mixed_precision():
            logits = shared(*arguments)
        scaler.scale(model.loss(logits, labels, done)).backward()
        for optimiser, bases in zip(optimisers, rates, strict=True):
            for group, base in zip(optimiser.param_groups, bases, strict=True):
                group["lr"] = base * rate_share(recipe, step, done)
            scaler.step(optimiser)
            optimiser.zero_grad()
        scaler.update()
        with torch.no_grad():
            recent.append(
                torch.stack([model.loss(logits, labels), (model.posteriors(logits).argmax(1) == labels).float().mean()])
            )
        step, seen, seconds = step + 1, seen + len(labels) * processes.size, time.monotonic() - started
        done = min(1.0, budget.done(step, seconds))
        if (
            done - reported >= 1 / (REPORTS if progress.as_json else 20)
            or done == 1
            or seconds - saved_at > CHECKPOINT_SECONDS
        ):
            loss, accuracy = torch.stack(recent).mean(0).tolist()
            if not np.isfinite(loss):
                raise TrainingError("The loss is no longer a number. Start again with another seed or other weights.")
            metrics.append({"step": step, "done": done, "seconds": seconds, "loss": loss, "accuracy": accuracy})
            left = seconds * (1 - done) / done
            text = f"Training: {done:.0%} done, {left / 60:.1f} min left, loss {loss:.3f}, accuracy {accuracy:.1%}"
            progress.say("step", text, seconds_left=left, **metrics[-1])
            recent, reported = [], done
        if seconds - saved_at > CHECKPOINT_SECONDS or processes.asked_to_stop():
            save()
            saved_at = seconds
        if processes.agree(processes.asked_to_stop()):
            raise KeyboardInterrupt
    save()
    return seen


def _save(folder: Path, checkpoint: dict) -> None:
    data, table = io.BytesIO(), io.StringIO()
    torch.save(checkpoint, data)
    write_whole(folder / "checkpoint.pt", data.getvalue())
    writer = csv.DictWriter(table, ["step", "done", "seconds", "loss", "accuracy"])
    writer.writeheader()
    writer.writerows(checkpoint["metrics"])
    write_whole(folder / "metrics.csv", table.getvalue().encode())
