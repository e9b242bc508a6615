"""Damage inside a picture is refused where the format can show it, and sound files never are."""

import io

import numpy as np
import pytest
from PIL import Image

from examiner_app.scans.page import ScanError
from examiner_app.scans.read import read_page
from examiner_training.synthetic import write_page

SAVED = {
    "png": ("L", "PNG", {}),
    "jpeg": ("L", "JPEG", {}),
    "progressive": ("RGB", "JPEG", {"progressive": True}),
    "fax": ("1", "TIFF", {"compression": "group4"}),
    "white-is-zero": ("1", "TIFF", {"compression": "group4", "tiffinfo": {262: 0, 278: 100}}),
    "reversed-bits": ("1", "TIFF", {"compression": "group4", "tiffinfo": {266: 2}}),
}


@pytest.fixture(scope="module", params=SAVED)
def saved(request):
    mode, kind, options = SAVED[request.param]
    out = io.BytesIO()
    Image.fromarray(write_page(1, 1, lines=3, width=1200).pixels).convert(mode, dither=0).save(out, kind, **options)
    return out.getvalue()


def test_a_damaged_stretch_is_refused_and_the_sound_file_is_not(saved):
    assert read_page(saved, 0).pixels.min() < 100
    data, start = bytearray(saved), len(saved) * 4 // 9
    data[start : start + 200] = np.random.default_rng(0).integers(1, 250, 200, np.uint8).tobytes()
    with pytest.raises(ScanError, match="damaged"):
        read_page(bytes(data), 0)


def test_a_flipped_bit_in_a_png_s_checksum_is_refused():
    out = io.BytesIO()
    Image.new("L", (50, 50), 200).save(out, "PNG")
    data = bytearray(out.getvalue())
    data[data.index(b"IEND") - 5] ^= 1
    with pytest.raises(ScanError, match="damaged"):
        read_page(bytes(data), 0)


def test_a_jpeg_padded_by_its_camera_is_sound():
    out = io.BytesIO()
    Image.new("L", (50, 50), 200).save(out, "JPEG")
    assert read_page(out.getvalue()[:-2] + bytes(300) + b"\xff\xd9", 0).width == 50
