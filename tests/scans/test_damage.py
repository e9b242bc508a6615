"""Damage inside a picture is refused where the format can show it, and sound files never are."""

import io
import zlib

import numpy as np
import pikepdf
import pytest
import simplejpeg
from PIL import Image

from examiner_app.scans.page import ScanError
from examiner_app.scans.read import read_page
from examiner_training.synthetic import write_page

SAVED = {
    "png": ("L", "PNG", {}),
    "jpeg": ("L", "JPEG", {}),
    "progressive": ("RGB", "JPEG", {"progressive": True}),
    "cmyk": ("CMYK", "JPEG", {}),
    "jpeg-in-tiff": ("L", "TIFF", {"compression": "jpeg"}),
    "jpeg-in-pdf": ("L", "PDF", {"resolution": 300}),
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


def jpeg(**options):
    out = io.BytesIO()
    Image.fromarray(write_page(1, 1, lines=1, width=600).pixels).save(out, "JPEG", **options)
    return out.getvalue()


def in_pdf(data):
    """A PDF whose only page is this JPEG, in a stream that is also compressed with Flate."""
    out = io.BytesIO()
    Image.open(io.BytesIO(jpeg())).save(out, "PDF")
    with pikepdf.open(io.BytesIO(out.getvalue())) as document:
        (image,) = document.pages[0].Resources.XObject.values()
        image.write(zlib.compress(data), filter=[pikepdf.Name.FlateDecode, pikepdf.Name.DCTDecode])
        document.save(out := io.BytesIO())
    return out.getvalue()


@pytest.mark.parametrize(
    "options", [{}, {"optimize": True}, {"progressive": True}, {"restart_marker_rows": 1}], ids=str
)
def test_every_damaged_jpeg_that_libjpeg_warns_of_is_refused(options):
    sound, rng, warned = jpeg(**options), np.random.default_rng(0), 0
    for start in rng.integers(sound.index(b"\xff\xda") + 20, len(sound) - 20, 150):
        data = sound[:start] + rng.integers(1, 250, 4, np.uint8).tobytes() + sound[start + 4 :]
        try:
            simplejpeg.decode_jpeg(data, "GRAY", strict=True)
        except ValueError:
            warned += 1
            with pytest.raises(ScanError, match="damaged"):
                read_page(data, 0)
    assert warned > 30


def with_header_fault(data, fault):
    scan = data.index(b"\xff\xda")
    return {
        "none": data,
        "stray bytes": data[:scan] + b"abc" + data[scan:],
        "unknown version": data.replace(b"JFIF\0\x01", b"JFIF\0\x07"),
        "zeros in the scan header": data[: scan + 7] + bytes(3) + data[scan + 10 :],
    }[fault]


@pytest.mark.parametrize("wrap", [bytes, in_pdf])
@pytest.mark.parametrize("fault", ["none", "stray bytes", "unknown version", "zeros in the scan header"])
def test_a_harmless_header_fault_is_accepted_and_hides_no_damage(wrap, fault):
    data = with_header_fault(jpeg(), fault)
    assert read_page(wrap(data), 0).pixels.min() < 100
    for damaged in (data[: len(data) // 2] + data[-2:], data.replace(b"\xff\xc0", b"\xff\xfe")):
        with pytest.raises(ScanError, match="damaged"):
            read_page(wrap(damaged), 0)
