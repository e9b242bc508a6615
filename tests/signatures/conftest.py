"""Synthetic signatures, as pages and as files."""

import numpy as np
import pytest
from PIL import Image

from examiner_app.scans.page import Page
from examiner_app.signatures.comparison import KnownSignatures
from examiner_app.signatures.detection import find_signatures
from examiner_app.signatures.model import SignatureModel
from examiner_app.signatures.specimen import SignatureSpecimen
from examiner_training.synthetic import sign


def _page(pixels, dpi=(300, 300)):
    return Page(np.ascontiguousarray(pixels), pixels.shape[1], pixels.shape[0], dpi)


@pytest.fixture(scope="session")
def page():
    return _page


@pytest.fixture(scope="session")
def model():
    return SignatureModel.load(device="cpu")


@pytest.fixture(scope="session")
def found(model):
    """found(pixels, name) gives the specimens in a picture."""
    return lambda pixels, name="q": [SignatureSpecimen.of(name, each, model) for each in find_signatures(_page(pixels))]


@pytest.fixture(scope="session")
def references(found):
    """Six of each of two signers."""
    return {
        name: {f"{name}{seed}": found(sign(writer, seed), f"{name}{seed}") for seed in range(6)}
        for writer, name in enumerate("AB")
    }


@pytest.fixture(scope="session")
def compare(model, found, references):
    """compare(pixels) sets a picture against those signers, or against the `signers` given."""
    usual = KnownSignatures(model, references)

    def compared(pixels, signers=None):
        known = usual if signers is None else KnownSignatures(model, signers)
        return known.compare(next(iter(known.pick(found(pixels))), None))

    return compared


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """A folder `known` with two signers, and a genuine, an imitated and a pasted signature of the first."""
    folder = tmp_path_factory.mktemp("signatures")
    pictures = {f"known/Signer {name}/{name}{seed}": sign(n, seed) for n, name in enumerate("AB") for seed in range(4)}
    pictures |= {
        "genuine": sign(0, 50),
        "imitated": sign(0, 51, imitated=True),
        "pasted": np.pad(sign(0, 2), 30, "edge"),
    }
    for name, pixels in pictures.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / f"{name}.png", dpi=(300, 300))
    return folder
