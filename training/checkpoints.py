"""Saving the state of a training run, and restoring it."""

import csv
import hashlib
import io
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch

from examiner_app.atomic_files import write_atomically

from .errors import TrainingError
from .run_folder import CHECKPOINT_FILE, METRICS_FILE

Stateful = torch.nn.Module | torch.amp.GradScaler | torch.optim.Optimizer


@dataclass
class TrainingState:
    """How far a run has come: its steps, examples seen, seconds of training, and one row of metrics for each report."""

    step: int = 0
    seen: int = 0
    seconds: float = 0.0
    metrics: list[dict[str, float]] = field(default_factory=list)


def save_checkpoint(folder: Path, parts: Sequence[Stateful], inputs: object, state: TrainingState) -> None:
    """Write the checkpoint and the table of metrics into `folder`. Each file is replaced atomically."""
    data, table = io.BytesIO(), io.StringIO()
    torch.save({"states": [part.state_dict() for part in parts], "inputs": _digest(inputs), **asdict(state)}, data)
    folder.mkdir(exist_ok=True)
    write_atomically(folder / CHECKPOINT_FILE, data.getvalue())
    csv.writer(table).writerows([*state.metrics[:1], *(row.values() for row in state.metrics)])
    write_atomically(folder / METRICS_FILE, table.getvalue().encode())


def load_checkpoint(folder: Path, parts: Sequence[Stateful], inputs: object, device: torch.device) -> TrainingState:
    """Load the checkpoint in `folder` into `parts`, such as the model and optimisers, and return the run's progress.

    Without a checkpoint, the state of a new run is returned. `inputs` describes the training data and starting weights,
    and TrainingError is raised if the checkpoint was saved with different ones.
    """
    if not (folder / CHECKPOINT_FILE).exists():
        return TrainingState()
    saved = torch.load(folder / CHECKPOINT_FILE, device)
    if saved.pop("inputs", _digest(None)) != _digest(inputs):
        raise TrainingError(
            f"{folder} holds an unfinished training run that used other scans or another starting model. "
            "Repeat that run's command to resume it, delete the folder, or choose another name for the "
            "output."
        )
    for part, stored in zip(parts, saved.pop("states"), strict=True):
        if stored:  # The loss scaler has no state in a run that began on the CPU.
            part.load_state_dict(stored)
    return TrainingState(**saved)


def _digest(inputs: object) -> str:
    return hashlib.sha256(ascii(inputs).encode()).hexdigest()
