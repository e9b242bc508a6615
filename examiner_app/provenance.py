"""Digests of the code and the small networks that make a result. They are computed, so no change can go unrecorded."""

import hashlib
from functools import cache
from pathlib import Path

from .model_file import packaged_network

NETWORKS = ("sorter.onnx", "suitability.onnx", "ink.onnx", "gaps.onnx")
READER = "reader.onnx"
"""It tells capitals for a ranking, and has no part in a calibration."""
PACKAGES = ("scans", "layout", "engine", "evidence")
"""What a ranking rests on."""
DIGESTED = (*PACKAGES, "letters", "signatures")
"""The installers hold these as source files too."""


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def network_digests() -> dict[str, str]:
    return {name: digest for name, digest in method().items() if name in NETWORKS}


@cache
def method() -> dict[str, str]:
    """The SHA-256 of each small network, and of each package's source, whatever its line ends."""
    found = {name: _digest(packaged_network(name)) for name in (*NETWORKS, READER)}
    return found | {package: source_digest(package) for package in PACKAGES}


def source_digest(package: str) -> str:
    sources = sorted(Path(__file__).with_name(package).iterdir(), key=lambda path: path.name)
    return _digest(*(path.read_text("utf-8").encode() for path in sources if path.suffix == ".py"))


@cache
def text_method(layout: str) -> str:
    """Stands for all that a transcript of a layout by that method depends on, but the reader."""
    return _digest(layout.encode(), reading_method().encode(), source_digest("letters").encode())[:16]


@cache
def layout_method() -> str:
    """Stands for all that a page's layout depends on."""
    return _digest(*(method()[name].encode() for name in (*NETWORKS, "scans", "layout")))[:16]


@cache
def reading_method() -> str:
    """Stands for all that a reading depends on, but the model."""
    return _digest(layout_method().encode(), method()["engine"].encode(), method()[READER].encode())[:16]
