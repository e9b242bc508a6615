import numpy as np
import pytest

from examiner_app.layout.analysis import analyse_layout
from examiner_app.scans.page import Page
from examiner_training.synthetic import write_page


@pytest.fixture(scope="session")
def written():
    return write_page(3, 1, lines=5, width=1500)


@pytest.fixture(scope="session")
def page_of():
    return lambda pixels, dpi=None: Page(np.ascontiguousarray(pixels), pixels.shape[1], pixels.shape[0], dpi)


@pytest.fixture(scope="session")
def clean(written, page_of):
    return analyse_layout(page_of(written.pixels))


@pytest.fixture(scope="session")
def found_share():
    """The share of true boxes that some found box overlaps at IoU 0.5."""

    def share(truth, layout):
        a, b = np.array(truth, float), np.array([word.box for word in layout.words], float).reshape(-1, 4)
        low = np.maximum(a[:, None, :2], b[None, :, :2])
        high = np.minimum((a[:, :2] + a[:, 2:])[:, None], (b[:, :2] + b[:, 2:])[None])
        shared = np.clip(high - low, 0, None).prod(-1)
        return (shared / (a[:, 2:].prod(1)[:, None] + b[:, 2:].prod(1) - shared) >= 0.5).any(1).mean()

    return share
