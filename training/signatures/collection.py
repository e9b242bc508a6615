"""Reading a collection of signatures. Each signer's folder holds `genuine`, and perhaps `forged` and `disguised`."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from examiner_app.scans.files import find_scans
from examiner_app.scans.read import read_page
from examiner_app.signatures.detection import extract_ink
from examiner_app.workflow.batch import for_each_file

from ..data.split import stable_shuffle
from ..errors import TrainingError
from ..progress import ProgressReporter

KINDS = ("genuine", "forged", "disguised")
MIN_GENUINE = 3
"""A signer needs two signatures as references and one as the questioned signature."""
HELD_OUT_SIGNER_SHARE = 0.2
"""The share of each source's imitated signers who are held out of training, to calibrate the model."""


@dataclass(frozen=True, eq=False)
class SignerSamples:
    """One person's genuine signatures, imitations of them and disguised ones, each as a uint8 image of its ink."""

    name: str
    genuine: list[np.ndarray] = field(repr=False)
    forged: list[np.ndarray] = field(repr=False)
    disguised: list[np.ndarray] = field(repr=False)

    @property
    def digest(self) -> str:
        """A short hash of the folder's name, which stays the same when more signatures are added."""
        return hashlib.sha256(self.name.encode(errors="replace")).hexdigest()[:12]

    @property
    def source(self) -> str:
        """The part of the name before the first hyphen, or an empty string if there is no hyphen."""
        return self.name.rpartition("-")[0].partition("-")[0]


def read_signers(folder: Path, progress: ProgressReporter) -> list[SignerSamples]:
    """Read each signer's folder, and return the signers who have enough genuine signatures."""
    folders = sorted(each for each in folder.iterdir() if (each / "genuine").is_dir())
    files = [(own, kind, file) for own in folders for kind in KINDS for file in _scans(own / kind)]
    inks: dict[Path, dict[str, list[np.ndarray]]] = {own: {kind: [] for kind in KINDS} for own in folders}
    read = for_each_file([file for *_, file in files], lambda data: extract_ink(read_page(data, 0)))
    for done, ((own, kind, file), ink) in enumerate(zip(files, read, strict=True), 1):
        progress.count("Reading signatures", done, len(files))
        if isinstance(ink, np.ndarray):
            inks[own][kind].append(ink)
        else:
            progress.say("warning", f"{file} was left out. {ink or 'It is blank.'}")
    signers = [SignerSamples(own.name, **kinds) for own, kinds in inks.items() if len(kinds["genuine"]) >= MIN_GENUINE]
    if not signers:
        raise TrainingError(f"{folder} has no signer's folder with {MIN_GENUINE} or more signatures in `genuine`.")
    return signers


def _scans(folder: Path) -> list[Path]:
    return find_scans(folder) if folder.is_dir() else []


def held_out_signers(signers: list[SignerSamples]) -> list[SignerSamples]:
    """Choose the signers who calibrate the model. The choice is the same in every run, so no run trains on them."""
    chosen: set[str] = set()
    for source in {signer.source for signer in signers}:
        names = stable_shuffle(signer.name for signer in signers if signer.source == source and signer.forged)
        chosen |= set(names[: round(HELD_OUT_SIGNER_SHARE * len(names))])
    return [signer for signer in signers if signer.name in chosen]
