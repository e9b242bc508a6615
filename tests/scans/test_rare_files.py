"""Sound files that Pillow by itself would call damaged."""

import io

import numpy as np
import pytest
import tifffile
from PIL import Image, PngImagePlugin

from examiner_app.scans.page import ScanError
from examiner_app.scans.read import count_pages, read_page, read_pages

GREY = np.random.default_rng(0).integers(0, 256, (40, 60), dtype=np.uint8)
DEEP = GREY.astype(np.uint16) * 257


def tiff(*pages, byteorder="<", **options):
    file = io.BytesIO()
    with tifffile.TiffWriter(file, byteorder=byteorder) as writer:
        for each in pages:
            writer.write(each, resolution=(200, 100), resolutionunit="inch", metadata=None, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        tiff(65535 - DEEP, byteorder=">", photometric="miniswhite", compression="lzw"),
        tiff(np.dstack([DEEP, DEEP * 0 + 65535]), photometric="minisblack", extrasamples=["unassalpha"]),
        tiff(np.dstack([DEEP * 0, 65535 - DEEP]), photometric="minisblack", extrasamples=["unassalpha"]),
        tiff(GREY, compression="jpeg2000", compressionargs={"reversible": True}),
        tiff(GREY, compression="png"),
        tiff(GREY, compression="lerc"),
        tiff(np.dstack([GREY] * 3), compression="webp", compressionargs={"lossless": True}),
        tiff(np.stack([GREY] * 3), compression="lerc", photometric="rgb", planarconfig="separate"),
        tiff(GREY[::-1], compression="png", extratags=[(274, "H", 1, 4, False)]),
    ],
    ids=["min-is-white", "alpha", "all in alpha", "JPEG 2000", "PNG", "LERC", "WebP", "planes", "flipped"],
)
def test_a_rare_tiff_reads_as_a_plain_one(data):
    (page,) = read_pages(data)
    assert page.dpi == (200, 100) and np.array_equal(page.pixels, GREY)


def test_a_rare_tiff_has_all_its_pages_or_is_refused():
    data = tiff(GREY, 255 - GREY, GREY, compression="png")
    assert np.array_equal(read_page(data, 1).pixels, 255 - GREY)
    for share in (0.4, 0.67, 0.9):
        with pytest.raises(ScanError, match="truncated"):
            count_pages(data[: int(share * len(data))])


def test_a_compression_that_nothing_reads_is_named():
    plain = b"\x03\x01\x03\x00\x01\x00\x00\x00\x01\x00"
    with pytest.raises(ScanError, match=r"compression \(JBIG\)"):
        count_pages(tiff(GREY).replace(plain, plain[:-2] + (34661).to_bytes(2, "little")))


def test_a_png_with_a_long_history_is_read():
    notes, file = PngImagePlugin.PngInfo(), io.BytesIO()
    notes.add_itxt("XML:com.adobe.xmp", "x" * 3_000_000, zip=True)
    Image.fromarray(GREY).save(file, "PNG", pnginfo=notes)
    assert np.array_equal(read_page(file.getvalue(), 0).pixels, GREY)


def test_a_sliver_of_endless_length_is_refused():
    file = io.BytesIO()
    Image.new("1", (1, 3_000_000)).save(file, "PNG")
    with pytest.raises(ScanError, match="pixels in width or height"):
        count_pages(file.getvalue())
