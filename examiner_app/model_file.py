"""Reading ONNX files, each of which carries a digest of itself, so that damage never passes as a result."""

import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

LARGEST_FILE = 1 << 30
SEAL_KEY = "examiner.seal"
_OPENING = b"examiner-sha256:"
BLANK_SEAL = _OPENING.decode() + 64 * "0"
"""The value of the metadata entry `SEAL_KEY` while the file's digest is taken. The digest then replaces its zeros."""
DAMAGED = "The model is damaged: it does not match its own digest."


class ModelError(Exception):
    """A model cannot be used. The message names the cause."""


def sealed(data: bytes) -> bytes:
    """The file with its digest written into its seal."""
    start, digest = _seal_of(data)
    return data[:start] + digest + data[start + 64 :]


def is_sealed(data: bytes) -> bool:
    """Whether the file has a seal. Raises ModelError if that is broken."""
    if data.rfind(_OPENING) < 0:
        return False
    start, digest = _seal_of(data)
    if data[start : start + 64] != digest:
        raise ModelError(DAMAGED)
    return True


def _seal_of(data: bytes) -> tuple[int, bytes]:
    """Where the digest belongs, and what it should be."""
    start, digest = data.rindex(_OPENING) + len(_OPENING), hashlib.sha256()
    for part in (memoryview(data)[:start], 64 * b"0", memoryview(data)[start + 64 :]):
        digest.update(part)
    return start, digest.hexdigest().encode()


def read_model_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ModelError("The file is larger than 1 GB, which no Examiner model is.")
        if not path.is_file():
            raise ModelError("This is not an ordinary file.")
        return path.read_bytes()
    except OSError as error:
        raise ModelError(f"The model file cannot be read: {error.strerror}.") from error


@cache
def packaged_network(name: str) -> bytes:
    """One of the small networks among the resources."""
    try:
        data = read_model_file(Path(str(files("examiner_resources") / name)))
        if is_sealed(data):
            return data
    except ModelError:
        pass
    raise ModelError(f"The program's file {name} is missing or damaged. Reinstall Examiner.")
