"""Reads ONNX files and checks their seals.

A seal is a digest of the file that is stored in the file itself, so that a damaged model never gives a result.
"""

import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

LARGEST_FILE = 1 << 30
SEAL_KEY = "examiner.seal"
_OPENING = b"examiner-sha256:"
BLANK_SEAL = _OPENING.decode() + 64 * "0"
"""The value of the metadata entry `SEAL_KEY` while the file's digest is taken. The digest then replaces its zeros."""
DAMAGED = "The model is damaged: its contents do not match its checksum."


class ModelError(Exception):
    """A model cannot be used. The message names the cause."""


def sealed(data: bytes) -> bytes:
    """Return a model file's bytes with its checksum written into the blank field that is reserved for it (the seal)."""
    start, digest = _seal_of(data)
    return data[:start] + digest + data[start + 64 :]


def is_sealed(data: bytes) -> bool:
    """Return whether a model file holds its own checksum (the seal). Raises ModelError if the checksum is wrong."""
    if data.rfind(_OPENING) < 0:
        return False
    start, digest = _seal_of(data)
    if data[start : start + 64] != digest:
        raise ModelError(DAMAGED)
    return True


def _seal_of(data: bytes) -> tuple[int, bytes]:
    """Return the offset at which the digest is stored, and the digest that belongs there."""
    start, digest = data.rindex(_OPENING) + len(_OPENING), hashlib.sha256()
    for part in (memoryview(data)[:start], 64 * b"0", memoryview(data)[start + 64 :]):
        digest.update(part)
    return start, digest.hexdigest().encode()


def read_model_file(path: Path) -> bytes:
    """Return the bytes of a model file. Raises ModelError if it cannot be read or is far too large."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ModelError("The file is larger than 1 GB, so it cannot be an Examiner model.")
        if not path.is_file():
            raise ModelError("The model cannot be loaded, because this is a folder or a device and not a file.")
        return path.read_bytes()
    except OSError as error:
        raise ModelError(f"The model file cannot be read: {error.strerror}.") from error


def resource_path(name: str) -> Path:
    """Return the path of a file or folder that comes with the program."""
    return Path(str(files("examiner_resources") / name))


@cache
def packaged_network(name: str) -> bytes:
    """Return the bytes of a network that comes with the program. Raises ModelError if it is missing or damaged."""
    try:
        data = read_model_file(resource_path(name))
        if is_sealed(data):
            return data
    except ModelError:
        pass
    raise ModelError(f"The program's file {name} is missing or damaged. Reinstall Examiner.")
