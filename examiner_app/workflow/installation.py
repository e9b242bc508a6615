"""Finds out how this copy of the program was installed, and therefore whether and how it can train models."""

import sys
from importlib.util import find_spec
from pathlib import Path


def is_packaged() -> bool:
    """Return whether this is a packaged edition and not an installed Python package."""
    return bool(getattr(sys, "frozen", False))


def training_command() -> list[str]:
    """Return the command line that starts `examiner-train`."""
    if is_packaged():
        return [str(Path(sys.executable).with_stem("examiner-train"))]
    return [sys.executable, "-P", "-m", "examiner_training"]


def why_no_training() -> str:
    """Return why this installation cannot train, recalibrate or validate, or an empty string if it can."""
    if is_packaged():
        if Path(training_command()[0]).is_file():
            return ""
        return (
            "This is Examiner's small edition, which cannot train. You can train a model with the full edition and "
            "add it here."
        )
    if find_spec("torch") is None:
        return (
            "Training needs PyTorch, which is not installed. To get it, install Examiner with the optional training "
            "packages (the pip extra “train”)."
        )
    return ""


def edition() -> str:
    """Return the name of this edition, for display."""
    if is_packaged():
        return "small edition" if why_no_training() else "full edition"
    return "Python package"
