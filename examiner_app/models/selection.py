"""Holds this process's choice of signature model, which the entry points make once, when the program starts."""

import hashlib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from .files import ModelError, read_model_file, resource_path

_signature_model: str | None = None


def select_models(environment: Mapping[str, str]) -> None:
    """Choose the signature verification model for this process from the given environment variables.

    `EXAMINER_SIGNATURE_MODEL` names the model's file. Without it, the model that comes with the program is used.
    """
    global _signature_model
    _signature_model = environment.get("EXAMINER_SIGNATURE_MODEL")


def signature_model_path() -> Path:
    """Return the file of the signature model that is in use."""
    return Path(_signature_model or resource_path("signature.onnx"))


def signature_model_digest() -> str | None:
    """Return the SHA-256 of the signature model that is in use, without loading it, or None if it cannot be read."""
    try:
        return _file_digest(path := signature_model_path(), path.stat().st_mtime_ns)
    except (OSError, ModelError):
        return None


@lru_cache(4)
def _file_digest(path: Path, modified: int) -> str:
    return hashlib.sha256(read_model_file(path)).hexdigest()
