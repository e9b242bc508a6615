"""Settings and fixtures for every test."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

import examiner_app  # noqa: F401  (turns telemetry off before onnxruntime loads)

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("examiner", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("examiner")


@pytest.fixture(scope="session")
def shared_data():
    """Real scans, whose terms keep them out of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the handwriting collection in ../shared/data")
    return folder
