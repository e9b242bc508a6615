"""How this copy of the program was installed, and so whether and how it can train."""

import sys
from importlib.util import find_spec
from pathlib import Path


def is_packaged() -> bool:
    return bool(getattr(sys, "frozen", False))


def training_command() -> list[str]:
    if is_packaged():
        return [str(Path(sys.executable).with_stem("examiner-train"))]
    return [sys.executable, "-P", "-m", "examiner_training"]


def why_no_training() -> str:
    """Empty where this installation can train, recalibrate and validate."""
    if is_packaged():
        if Path(training_command()[0]).is_file():
            return ""
        return "This is Examiner's small edition. Training needs the full edition, whose models can be added here."
    if find_spec("torch") is None:
        return "Training needs PyTorch, which is not installed. Install Examiner with its train extra."
    return ""


def edition() -> str:
    if is_packaged():
        return "small edition" if why_no_training() else "full edition"
    return "Python package"
