import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from examiner_app.scans import limits
from examiner_app.scans.files import read_scan_file
from examiner_app.scans.page import ScanError
from examiner_app.scans.read import count_pages, read_page, read_pages

pytestmark = pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin", "ignore::PIL.Image.DecompressionBombWarning")

NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (48, 64), dtype=np.uint8))
THREE = {"save_all": True, "append_images": [NOISE, NOISE]}


def saved(kind, image=NOISE, **options):
    file = io.BytesIO()
    image.copy().save(file, kind, **options)
    return file.getvalue()


FILES = {
    **{kind: saved(kind) for kind in ("PNG", "JPEG", "JPEG2000", "WEBP", "BMP", "GIF", "AVIF", "PPM")},
    "TIFF": saved("TIFF", **THREE),
    "LZW": saved("TIFF", compression="tiff_lzw", dpi=(300, 300), **THREE),
    "G4": saved("TIFF", NOISE.convert("1"), compression="group4"),
    "PDF": saved("PDF", **THREE),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_anywhere_is_refused_or_has_lost_nothing(name):
    data = FILES[name]
    whole = [page.pixels for page in read_pages(data)]
    for length in [*range(24, len(data), 53), *range(len(data) - 30, len(data))]:
        try:
            pages = [page.pixels for page in read_pages(data[:length])]
        except ScanError as error:
            assert "truncated" in str(error)
        else:
            assert np.array_equal(pages, whole), length


def test_a_half_copied_jpeg_is_refused_and_a_padded_one_is_read():
    with pytest.raises(ScanError, match="truncated"):
        count_pages(FILES["JPEG"][:-600] + bytes(600))
    assert read_page(FILES["JPEG"] + bytes(600), 0).width == 64


def test_a_truncated_heic_is_refused(shared_data):
    data = read_scan_file(shared_data / "formats/heif/zPug_3.heic")
    with pytest.raises(ScanError, match="HEIC file is truncated"):
        list(read_pages(data[: len(data) // 2]))


@settings(max_examples=300)
@given(st.sampled_from(list(FILES)), st.lists(st.tuples(st.integers(-200, 200), st.integers(0, 255)), max_size=4))
def test_damage_gives_pages_or_a_message_and_nothing_else(name, changes):
    data = bytearray(FILES[name])
    for place, value in changes:
        data[place] = value
    try:
        for page in read_pages(bytes(data), max_pixels=10_000):
            assert page.pixels.dtype == np.uint8
    except ScanError as error:
        assert str(error).endswith(".")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"BMW service record, page 1", "not an image"),
        (b"\0" * 5000, "not an image"),
        (b"PK\x03\x04" + FILES["PDF"], "ZIP file is truncated"),
        (b"Rar!\x1a\x07", "only ZIP"),
        (b"AT&TFORM\0\0", "DjVu"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(data, cause):
    with pytest.raises(ScanError, match=cause):
        count_pages(data)


def test_a_page_that_is_not_there_is_named():
    with pytest.raises(ScanError, match="no page 4"):
        read_page(FILES["TIFF"], 3)


def png_header(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + FILES["PNG"][24:29]
    return FILES["PNG"][:12] + header + struct.pack(">I", zlib.crc32(header)) + FILES["PNG"][33:]


@pytest.mark.parametrize("side", [18_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    with pytest.raises(ScanError, match="300 megapixels"):
        count_pages(png_header(side, side))


def test_a3_at_1200_dpi_is_within_the_limit():
    assert count_pages(png_header(14_031, 19_843)) == 1


def test_too_many_pages_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    with pytest.raises(ScanError, match="more than 2 pages"):
        count_pages(FILES["TIFF"])


def test_too_large_a_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.tif").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(ScanError, match="over the limit"):
        read_scan_file(tmp_path / "huge.tif")
