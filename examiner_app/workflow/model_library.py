"""Manages the laboratory's own models and the training runs that make them, each in a folder of its own."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from examiner_app.case.records.base import new_id
from examiner_app.engine.card import ModelCard
from examiner_app.engine.model import Model, ModelError, shipped_model

MODEL, REQUEST = "model.onnx", "order.json"


class TrainingRequest(BaseModel, frozen=True):
    """The settings for a run of `examiner-train`. They are saved beside its output so that it can be resumed."""

    command: Literal["train", "recalibrate", "validate"]
    collection: str
    out: str
    name: str = ""
    model: str = ""
    """The model to recalibrate or validate, or to start from: a file, "none", or empty for the network's default."""
    arch: str = "grn"
    preset: str = "compact"
    minutes: float = 30
    device: Literal["auto", "cpu"] = "auto"
    about: str = ""
    terms: str = ""

    def arguments(self) -> list[str]:
        """Return the arguments for `examiner-train`. Options use `--name=value`, so no value is read as an option."""
        options = {"out": self.out}
        if self.command != "validate":
            options["name"] = self.name
        if self.command == "train":
            options |= {"arch": self.arch, "preset": self.preset, "minutes": f"{self.minutes:g}", "from": self.model}
            options |= {"about": self.about, "terms": self.terms, "device": self.device}
        files = [self.collection] if self.command == "train" else [self.model, self.collection]
        given = [f"--{name}={value}" for name, value in options.items() if value]
        return [self.command, *given, "--json", "--watch-input", "--", *files]


@dataclass(frozen=True, eq=False)
class LibraryEntry:
    """A model in the library, or an unfinished training run."""

    path: Path
    name: str
    card: ModelCard | None = None
    sha256: str = ""
    problem: str = ""
    """Why the file cannot be used."""
    unfinished: TrainingRequest | None = None

    @property
    def is_shipped(self) -> bool:
        """Whether this is the model that comes with the program."""
        return self.path == shipped_model()


def _inspect(path: Path) -> LibraryEntry:
    try:
        model = Model.load(path, "cpu", threads=1)
    except ModelError as error:
        return LibraryEntry(path, "Unusable model", problem=str(error))
    return LibraryEntry(path, model.card.name, model.card, model.sha256)


class ModelLibrary:
    """The folder that holds the models that were added or trained on this computer."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def listed(self) -> list[LibraryEntry]:
        """Return the shipped model, then the others in the order they were added. This is slow, as it loads each."""
        found = [_inspect(shipped_model())]
        for folder in sorted(self.folder.glob("*/")):
            if (folder / MODEL).exists():
                found.append(_inspect(folder / MODEL))
                continue
            try:
                request = TrainingRequest.model_validate_json((folder / REQUEST).read_bytes())
                found.append(LibraryEntry(folder / MODEL, request.name, unfinished=request))
            except (OSError, ValidationError):
                found.append(LibraryEntry(folder / MODEL, "Unusable model", problem="Its file is missing."))
        return found

    def new_place(self) -> Path:
        """Return an unused path for a new model's file."""
        return self.folder / new_id() / MODEL

    def add(self, source: Path) -> Path:
        """Copy a model in unless it is already there, and return its path. An invalid file raises `ModelError`."""
        sha256 = Model.load(source, "cpu", threads=1).sha256
        for each in self.listed():
            if each.sha256 == sha256:
                return each.path
        place = self.new_place()
        try:
            place.parent.mkdir(parents=True)
            shutil.copyfile(source, place)
        except OSError as error:
            shutil.rmtree(place.parent, ignore_errors=True)
            raise ModelError(f"The model could not be copied: {error.strerror}.") from error
        return place

    def keep(self, request: TrainingRequest) -> None:
        """Create the folder for a training run's model, and save the request in it."""
        folder = Path(request.out).parent
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (folder / REQUEST).write_text(request.model_dump_json(), encoding="utf-8")
        except OSError as error:
            raise ModelError(f"The folder for the new model could not be written: {error.strerror}.") from error

    def remove(self, path: Path) -> None:
        """Delete a model of this library, with its folder."""
        if path.parent.parent != self.folder:
            raise ModelError("Only a model that was added or trained here can be removed.")
        try:
            shutil.rmtree(path.parent)
        except OSError as error:
            raise ModelError(f"The model could not be removed: {error.strerror}.") from error
