"""Lists the versions in this installation, and checks that a built-in example gives its stored result."""

import platform
import sqlite3
from contextlib import suppress
from importlib import metadata

import numpy as np
from pydantic import BaseModel

from examiner_app import __version__
from examiner_app.engine.model import Model, ModelError
from examiner_app.evidence.ranking import KnownWriters
from examiner_app.models.files import resource_path
from examiner_app.models.runtime import DeviceChoice
from examiner_app.scans.page import ScanError
from examiner_app.workflow.batch import for_each_file
from examiner_app.workflow.describe import describe_scan
from examiner_app.workflow.installation import edition, why_no_training
from examiner_app.workflow.shipped_networks import output_summaries

STORED = resource_path("self-check.json")
TOLERANCE = 0.005
"""The most by which a score may differ between devices or machines."""
NETWORK_TOLERANCE = 0.1
"""The most by which a number that summarises a network's outputs may differ between machines."""
LIBRARIES = (
    *("onnxruntime-gpu", "onnxruntime", "onnxruntime-ep-webgpu", "onnx", "opencv-python-headless", "numpy"),
    *("pillow", "pi-heif", "simplejpeg", "pypdfium2", "pikepdf", "tifffile", "imagecodecs", "olefile"),
    *("python-docx", "rapidfuzz"),
    *("PySide6-Essentials", "torch"),
)


class Example(BaseModel, frozen=True):
    """The result of comparing the sample case's letter with the first exemplar of each of its writers."""

    model: str
    words: int
    outcome: str
    scores: dict[str, float]
    networks: dict[str, list[float]] = {}
    """The `output_summaries` of all the shipped networks, including those that the example does not use."""


class Check(BaseModel, frozen=True):
    """The findings of a self-check. It passed if there are no `problems`."""

    versions: dict[str, str]
    model: dict[str, str]
    device: str
    device_reason: str
    training: str
    largest_difference: float | None
    """The largest difference between a score of the example and its stored value, or None if it could not be run."""
    problems: list[str]

    def facts(self) -> list[str]:
        """Return lines that give the versions, the model and the device."""
        lines = [f"{name}: {version}" for name, version in self.versions.items()]
        if self.model:
            lines += ["", f"Shipped model: {self.model['name']}", f"SHA-256: {self.model['sha256']}"]
            lines += [f"Device: {self.device.upper()}. {self.device_reason}", f"Training: {self.training}"]
        return lines

    def verdict(self) -> list[str]:
        """Return lines that say whether the check passed, with any problems."""
        if self.problems:
            return ["The self-check failed. Reinstall Examiner before you rely on it.", *self.problems]
        return [
            "The self-check passed. The built-in example gave the expected result. Its scores differ from the expected "
            f"ones by at most {self.largest_difference:.4f}, and {TOLERANCE} is allowed."
        ]


def installed_libraries() -> dict[str, str]:
    """Return the version of each of the `LIBRARIES` that is installed."""
    found = {}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def run_example(model: Model) -> Example:
    """Run the built-in example with this model, and return its result."""
    exemplars = [resource_path(f"sample/known/Synthetic writer {each}/{each}1.png") for each in "ABCDE"]
    scans, profiles = [resource_path("sample/questioned/Q1 letter.png"), *exemplars], []
    for result in for_each_file(scans, lambda data: describe_scan(model, data, overlay=False).profile):
        if isinstance(result, ScanError):
            raise result
        profiles.append(result)
    known = {path.parent.name: {path.name: each} for path, each in zip(exemplars, profiles[1:], strict=True)}
    ranking = KnownWriters(known, model.card.scope).rank(profiles[0])
    scores = {each.writer: round(each.score, 5) for each in ranking.candidates if each.score is not None}
    words = sum(each.words for each in profiles if each)
    return Example(model=model.sha256, words=words, outcome=ranking.outcome, scores=scores)


def self_check(device: DeviceChoice = "auto") -> Check:
    """Load the models, run the built-in example on this device, and return the findings."""
    model, difference = None, None
    try:
        model = Model.load(None, device, threads=1)
        stored = Example.model_validate_json(STORED.read_bytes())
        difference, problems = _compare(run_example(model), stored)
        problems += _network_problems(output_summaries(), stored.networks)
    except (ModelError, ScanError, OSError, ValueError) as error:
        problems = [f"The built-in example could not be run. {error}"]
    versions = {"Examiner": f"{__version__}, {edition()}", "System": platform.platform()}
    versions |= {"Python": platform.python_version(), "SQLite": sqlite3.sqlite_version, **installed_libraries()}
    return Check(
        versions=versions,
        model={"name": model.card.name, "sha256": model.sha256} if model else {},
        device=model.device.name if model else "",
        device_reason=model.device.reason if model else "",
        training=why_no_training() or "available",
        largest_difference=difference,
        problems=problems,
    )


def _network_problems(found: dict[str, list[float]], stored: dict[str, list[float]]) -> list[str]:
    return [
        f"The model file {name} is missing, or does not give the expected result."
        for name, expected in stored.items()
        if name not in found or not np.allclose(found[name], expected, rtol=0, atol=NETWORK_TOLERANCE)
    ]


def _compare(found: Example, stored: Example) -> tuple[float, list[str]]:
    difference = max(abs(found.scores.get(writer, 9) - score) for writer, score in stored.scores.items())
    faults = {
        "The model file differs from the one that was delivered with the program.": found.model != stored.model,
        f"The program found {found.words} words in the built-in example, not the expected {stored.words}.": found.words
        != stored.words,
        f"The outcome for the built-in example is {found.outcome}, not the expected {stored.outcome}.": found.outcome
        != stored.outcome,
        f"A score for the built-in example differs from the expected one by {difference:.4f}.": not difference
        <= TOLERANCE,
    }
    return difference, [fault for fault, present in faults.items() if present]
