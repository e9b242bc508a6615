"""Settings and fixtures for every test."""

import os
from pathlib import Path

import pytest
from hypothesis import settings
from PIL import Image

import examiner_app  # noqa: F401  (turns telemetry off before onnxruntime loads)
from examiner_training.signatures.contracts import contract_page
from examiner_training.synthetic import sign

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if "PYTEST_XDIST_WORKER" in os.environ:
    # The other cores run other tests, and PyTorch's threads are very slow when they have to wait for a core.
    os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("examiner", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("examiner")


@pytest.fixture(scope="session")
def shared_data():
    """Real scans, whose terms keep them out of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the handwriting collection in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def contract(tmp_path_factory):
    """A folder with six signatures each of a Borrower and a Lender, and their contract.tif, with its boxes by page.

    Both sign pages 1 and 3, and every page has initials. On page 3, the Borrower's is an imitation. A stamp crosses
    the Borrower's own, on page 1.
    """
    folder = tmp_path_factory.mktemp("contract")
    for writer, name in ((0, "Borrower"), (11, "Lender")):
        (folder / "known" / name).mkdir(parents=True)
        for seed in range(6):
            Image.fromarray(sign(writer, seed)).save(folder / "known" / name / f"{name}{seed}.png", dpi=(300, 300))
    signed = [sign(0, 50), sign(11, 50)], [], [sign(0, 51, imitated=True), sign(11, 51)]
    drawn = [
        contract_page([255 - each for each in own], 255 - sign(2, 60 + n)[20:150, 25:215], stamped=n == 0)
        for n, own in enumerate(signed)
    ]
    first, *others = (Image.fromarray(pixels) for pixels, _ in drawn)
    first.save(folder / "contract.tif", save_all=True, append_images=others, dpi=(300, 300), compression="tiff_lzw")
    return folder, [boxes for _, boxes in drawn]
