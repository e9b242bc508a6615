"""A collection of signatures: a folder for each signer, holding `genuine`, and perhaps `forged` and `disguised`."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from examiner_app.scans.files import scans_in
from examiner_app.scans.read import read_page
from examiner_app.signatures.finding import cut_out
from examiner_app.workflow.batch import for_each_file

from ..data.split import shuffled
from ..errors import TrainingError
from ..progress import Progress

KINDS = ("genuine", "forged", "disguised")
LEAST_GENUINE = 3
"""Two references and a questioned one."""
HELD_OUT = 0.2
"""The share of each source's imitated signers that the network never sees. They calibrate it."""


@dataclass(frozen=True, eq=False)
class Signer:
    name: str
    genuine: list[np.ndarray]
    """Each is a signature's ink."""
    forged: list[np.ndarray]
    disguised: list[np.ndarray]

    @property
    def digest(self) -> str:
        """Of the folder's name, so that it holds when more signatures are added."""
        return hashlib.sha256(self.name.encode(errors="replace")).hexdigest()[:12]

    @property
    def source(self) -> str:
        """The part of the name before a hyphen, if there is one."""
        return self.name.rpartition("-")[0].partition("-")[0]


def read_signers(folder: Path, progress: Progress) -> list[Signer]:
    folders = sorted(each for each in folder.iterdir() if (each / "genuine").is_dir())
    files = [(own, kind, file) for own in folders for kind in KINDS for file in _scans(own / kind)]
    inks: dict[Path, dict[str, list[np.ndarray]]] = {own: {kind: [] for kind in KINDS} for own in folders}
    read = for_each_file([file for *_, file in files], lambda data: cut_out(read_page(data, 0)))
    for done, ((own, kind, file), ink) in enumerate(zip(files, read, strict=True), 1):
        progress.count("Reading signatures", done, len(files))
        if isinstance(ink, np.ndarray):
            inks[own][kind].append(ink)
        else:
            progress.say("warning", f"{file} was left out. {ink or 'It is blank.'}")
    signers = [Signer(own.name, **kinds) for own, kinds in inks.items() if len(kinds["genuine"]) >= LEAST_GENUINE]
    if not signers:
        raise TrainingError(f"{folder} holds no signer's folder with {LEAST_GENUINE} signatures in `genuine`.")
    return signers


def _scans(folder: Path) -> list[Path]:
    return scans_in(folder) if folder.is_dir() else []


def held_out(signers: list[Signer]) -> list[Signer]:
    """The same ones from run to run, so that a run which goes on from another has not seen them either."""
    chosen: set[str] = set()
    for source in {signer.source for signer in signers}:
        names = shuffled(signer.name for signer in signers if signer.source == source and signer.forged)
        chosen |= set(names[: round(HELD_OUT * len(names))])
    return [signer for signer in signers if signer.name in chosen]
