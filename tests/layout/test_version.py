"""A model's calibration holds for one version of the layout. This notices when the layout has become another."""

import cv2
import numpy as np
import pytest

from examiner_app.engine.crops import crop_words
from examiner_app.layout.analysis import analyse_layout
from examiner_app.layout.elements import LAYOUT_VERSION
from examiner_app.scans.page import Page
from examiner_training.data.copies import flawed_scan
from examiner_training.synthetic import write_page

RECORDED = {
    3: [
        *((12, 1202, 7179), (12, 1208, 7232), (12, 1202, 7179), (12, 1190, 6801)),
        *((12, 1062, 5248), (12, 1195, 7121), (12, 1223, 7230)),
    ]
}
"""For each probe page: its words, their length and their ink. On a change, recalibrate, and raise the version unless
only a small network changed: a model's card has their digests."""


def probes():
    pixels = write_page(3, 1, lines=3, width=1300).pixels
    ruled = pixels.copy()
    for at in range(20, 600, 57):
        cv2.line(ruled, (0, at), (1300, at + 14), 60, 2)
    for each in (pixels, ruled, np.rot90(pixels).copy(), cv2.resize(pixels, None, fx=0.4, fy=0.4)):
        yield Page(each, each.shape[1], each.shape[0])
    for flaw in ("out-of-focus", "banded", "shown-through"):
        yield flawed_scan(255 - pixels, flaw, 0.3, np.random.default_rng(0))


def measured():
    pages = (crop_words(analyse_layout(page)) for page in probes())
    return [
        (len(each), sum(c.ink.shape[1] for c in each), sum(int(c.ink.sum()) for c in each) // 255) for each in pages
    ]


def test_the_layout_is_the_version_that_it_says():
    assert np.array(measured()) == pytest.approx(np.array(RECORDED[LAYOUT_VERSION]), rel=0.01)
