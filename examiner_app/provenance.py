"""What made a result: digests of the source for the record, and keys of the behaviour for deciding what is current.

Stored output is keyed on what the code does, not on its text, so a new comment or name outdates nothing. Each stage has
a version in `STAGE_VERSIONS`. `tests/test_stage_versions.py` runs built-in probes through every stage and fails when
the output has changed while the version has not.
"""

import hashlib
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

from .models.files import packaged_network

STAGE_VERSIONS = {"layout": 1, "description": 1, "evidence": 1, "text": 1, "signatures": 2}
"""Raise one whenever its stage gives another result for some input. That outdates the later stages' output too."""
NETWORKS = ("sorter.onnx", "suitability.onnx", "ink.onnx", "gaps.onnx")
GAP_WEIGHTS = "gap-weights.json"
READER = "reader.onnx"
"""It tells capitals for a ranking, and has no part in a calibration."""
PACKAGES = ("scans", "layout", "engine", "evidence")
"""What a ranking rests on."""
DIGESTED = (*PACKAGES, "letters", "signatures")
"""The installers hold these as source files too."""


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


@cache
def _network_digest(name: str) -> str:
    return _digest(packaged_network(name))


def network_digests() -> dict[str, str]:
    """Return the SHA-256 of each neural network that layout analysis uses, by the network's name.

    A model's score calibration is valid only with the exact networks with which it was fitted.
    """
    return {name: _network_digest(name) for name in NETWORKS}


@cache
def source_digests() -> dict[str, str]:
    """Return, by name, the SHA-256 of each auxiliary model file and source package that a ranking depends on.

    The digests of text do not depend on its line endings.
    """
    found = {name: _network_digest(name) for name in (*NETWORKS, READER)}
    found[GAP_WEIGHTS] = _digest((files("examiner_resources") / GAP_WEIGHTS).read_text("utf-8").encode())
    return found | {package: source_digest(package) for package in PACKAGES}


def source_digest(package: str) -> str:
    """Return the SHA-256 of the Python source of one package of the program."""
    sources = sorted(Path(__file__).with_name(package).rglob("*.py"), key=Path.as_posix)
    return _digest(*(path.read_text("utf-8").encode() for path in sources))


def _key(earlier: str, stage: str, *networks: str) -> str:
    """Return the key of a stage, from that of the stage before it and the packaged networks that it runs."""
    return _short_digest(earlier, f"{stage} {STAGE_VERSIONS[stage]}", *map(_network_digest, networks))


@lru_cache(64)
def _short_digest(*parts: str) -> str:
    return _digest(*map(str.encode, parts))[:16]


def layout_stage_key() -> str:
    """Return a cache key for page layouts, which changes with the layout stage's version or networks."""
    return _key("", "layout", *NETWORKS)


def description_key() -> str:
    """Return a cache key for the handwriting features that are extracted from a document.

    The key changes with the versions and bundled networks of layout analysis and feature extraction. It does not
    identify the handwriting model, which the caller must track separately.
    """
    return _key(layout_stage_key(), "description", READER)


def ranking_key() -> str:
    """Return a cache key for the results of handwriting comparisons.

    The key changes with the versions and bundled networks of every stage up to the comparison. It does not identify the
    handwriting model, which the caller must track separately.
    """
    return _key(description_key(), "evidence")


def transcript_key(layout: str) -> str:
    """Return a cache key for transcripts, given the cache key `layout` of the underlying page layouts.

    The key does not identify the text recognizer's model, which the caller must track separately.
    """
    return _key(layout, "text")


def signature_key() -> str:
    """Return a cache key for the results of signature comparisons.

    The key changes with the versions and bundled networks of layout analysis and signature comparison. It does not
    identify the signature model, which the caller must track separately.
    """
    return _key(layout_stage_key(), "signatures", "signature-ink.onnx")
