"""The folder in which an unfinished run keeps its state. This module does not import torch."""

from contextlib import suppress
from pathlib import Path

CHECKPOINT_FILE, METRICS_FILE = "checkpoint.pt", "metrics.csv"


def run_folder(out: Path) -> Path:
    """Return the folder for the run that writes the model file `out`, such as `lab.onnx.run` for `lab.onnx`."""
    return Path(f"{out}.run")


def remove_checkpoint(out: Path) -> None:
    """Delete the checkpoint and metrics of the run that wrote `out`, and their folder if it is then empty."""
    for name in (CHECKPOINT_FILE, METRICS_FILE):
        (run_folder(out) / name).unlink(missing_ok=True)
    with suppress(OSError):
        run_folder(out).rmdir()
