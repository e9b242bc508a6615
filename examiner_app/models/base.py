"""The base classes of the handwriting model, the text recognizer and the signature model, and of their cards.

Each of these is one sealed ONNX file. Its metadata holds a card, as JSON, and the arrays that were fitted after
training, as a NumPy archive in base64.
"""

import base64
import hashlib
import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar
from zipfile import BadZipFile

import numpy as np
from pydantic import BaseModel

from ..arrays import pack_arrays, unpack_arrays
from .files import DAMAGED, ModelError, is_sealed, read_model_file
from .runtime import Device, DeviceChoice, Runtime

RECALIBRATE = "This model gives no likelihood ratios until it is recalibrated for this version of Examiner."
"""The limit that is put on the card of a model whose calibration no longer holds."""


class BaseCard(BaseModel, frozen=True, allow_inf_nan=False):
    """The base class of model cards, the metadata in a model file that gives its training data, limits and validation.

    Model files store the fields by name, so the names must not change.
    """

    kind: ClassVar[str]
    """What messages call this kind of model."""
    card_key: ClassVar[str]
    arrays_key: ClassVar[str]
    """The keys of the card and of the fitted arrays in the file's metadata."""

    format: int
    """The version of the file format. Each subclass gives its newest as the default."""
    name: str
    training_data: str = ""
    terms: str = ""
    """The terms of use."""
    limits: tuple[str, ...] = ()
    """Sentences on what the model cannot do or was not tested on."""
    validation: dict[str, str] = {}
    """The measured results, as a sentence or two under each title."""

    @classmethod
    def from_metadata(cls, metadata: dict[str, str]) -> Self:
        """Read the card of a model file. Raises ModelError if it is of another kind, too new or damaged."""
        if cls.card_key not in metadata:
            raise ModelError(f"This ONNX file is not an Examiner {cls.kind}.")
        try:
            fields = json.loads(metadata[cls.card_key])
            if fields["format"] > cls.model_fields["format"].default:
                raise ModelError(f"The {cls.kind} was made by a newer version of Examiner.")
            return cls.model_validate(cls.upgrade(fields))
        except (ValueError, KeyError, TypeError) as error:
            raise ModelError(
                f"The {cls.kind} is damaged: the description stored in its file cannot be read."
            ) from error

    @classmethod
    def upgrade(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Return the stored fields of a card, of any earlier format too, in the form that this version reads."""
        return fields

    @property
    def requires_seal(self) -> bool:
        """Whether a model file of this format always holds its own checksum (the seal), and is damaged without it."""
        return True

    def to_metadata(self, arrays: dict[str, np.ndarray]) -> dict[str, str]:
        """Return the metadata of a model file that holds this card and these fitted arrays."""
        return {self.card_key: self.model_dump_json(), self.arrays_key: base64.b64encode(pack_arrays(arrays)).decode()}


_Card = TypeVar("_Card", bound=BaseCard)


@dataclass(frozen=True, eq=False)
class LoadedModel(ABC, Generic[_Card]):
    """A model file that has been checked and is ready to run."""

    card_type: ClassVar[type[BaseCard]]
    default_threads: ClassVar[int] = 0

    card: _Card
    runtime: Runtime
    sha256: str
    """The digest of the whole file, by which results identify their model."""
    path: Path | None = field(default=None, kw_only=True)
    """The file that the model was loaded from, or None if it was loaded from bytes."""

    @property
    def device(self) -> Device:
        """The device on which the network runs now."""
        return self.runtime.device

    @classmethod
    def load(cls, path: Path | None = None, device: DeviceChoice = "auto", *, threads: int | None = None) -> Self:
        """Load the model file at `path`, or the default one. Raises ModelError if it cannot be used.

        `threads` is the number of CPU threads for one run of the network, and 0 means one for each core.
        """
        path = path or cls.default_path()
        return replace(cls.from_bytes(read_model_file(path), device, threads=threads), path=path)

    @classmethod
    def from_bytes(cls, data: bytes, device: DeviceChoice = "auto", *, threads: int | None = None) -> Self:
        """Load the contents of a model file, as `load` does."""
        has_seal, runtime = is_sealed(data), Runtime(data, cls.default_threads if threads is None else threads)
        card = cls.card_type.from_metadata(runtime.metadata)
        if card.requires_seal and not has_seal:
            raise ModelError(DAMAGED)
        try:
            arrays = unpack_arrays(base64.b64decode(runtime.metadata.pop(card.arrays_key)))
            model = cls._assemble(card, runtime, hashlib.sha256(data).hexdigest(), arrays)
        except (KeyError, ValueError, IndexError, BadZipFile) as error:
            message = f"The {card.kind} is damaged: a part of its file is missing or does not belong to the rest."
            raise ModelError(message) from error
        runtime.choose(device, model._example_feed())
        return model

    @classmethod
    @abstractmethod
    def default_path(cls) -> Path:
        """Return the file that is loaded when none is named."""

    @classmethod
    @abstractmethod
    def _assemble(cls, card: Any, runtime: Runtime, sha256: str, arrays: dict[str, np.ndarray]) -> Self:
        """Build the model from the parts of its file, and make the checks that only this kind of model needs."""

    @abstractmethod
    def _example_feed(self) -> dict[str, np.ndarray]:
        """Return inputs for the test run that decides whether a GPU can be used."""
