"""One page, saved in every way that scanners, phones and editors save it, reads back as that page."""

import io

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, TiffImagePlugin

from examiner_app.scans.files import find_scans, read_scan_file
from examiner_app.scans.read import count_pages, read_page, read_pages

Tag = ExifTags.Base
GREY = np.full((120, 200), 235, np.uint8)
cv2.putText(GREY, "Fig", (10, 70), cv2.FONT_HERSHEY_SIMPLEX, 2, 30, 4, cv2.LINE_AA)
COLOUR = np.dstack([GREY, GREY, np.maximum(GREY, 140)])
BILEVEL = np.where(GREY > 128, 255, 0).astype(np.uint8)


def saved(image, kind, **options):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, kind, **options)
    return file.getvalue()


def exif(**tags):
    block = Image.Exif()
    block.update({Tag[name]: value for name, value in tags.items()})
    return block


def deep(pixels, bits):
    return np.round(pixels / 255 * (2**bits - 1)).astype(np.uint16)


def difference(page, expected):
    assert page.pixels.dtype == np.uint8
    assert page.pixels.shape == expected.shape
    return np.abs(page.pixels.astype(int) - expected).mean()


def ink_on_clear():
    return np.dstack([np.zeros_like(COLOUR), 255 - GREY])


def min_is_white_16():
    data = saved(deep(255 - GREY, 16), "TIFF")
    entry = b"\x06\x01\x03\x00\x01\x00\x00\x00"
    return data.replace(entry + b"\x01", entry + b"\x00")


WAYS = {
    "png": (lambda: saved(COLOUR, "PNG"), COLOUR, 0),
    "grey stored as colour": (lambda: saved(np.dstack([GREY] * 3), "PNG"), GREY, 0),
    "palette": (lambda: saved(Image.fromarray(COLOUR).quantize(), "PNG"), COLOUR, 1),
    "transparent paper": (lambda: saved(ink_on_clear(), "PNG"), GREY, 0),
    "transparent colour": (lambda: saved(np.where(BILEVEL, 1, 0).astype(np.uint8), "PNG", transparency=1), BILEVEL, 0),
    "16-bit png": (lambda: saved(deep(GREY, 16), "PNG"), GREY, 0),
    "12 bits in 16": (lambda: saved(deep(GREY, 12), "TIFF"), GREY, 0),
    "48-bit tiff": (lambda: cv2.imencode(".tif", deep(COLOUR[..., ::-1], 16))[1].tobytes(), COLOUR, 0),
    "36 bits in 48, tiff": (lambda: cv2.imencode(".tif", deep(COLOUR[..., ::-1], 12))[1].tobytes(), COLOUR, 0),
    "36 bits in 48, png": (lambda: cv2.imencode(".png", deep(COLOUR[..., ::-1], 12))[1].tobytes(), COLOUR, 0),
    "floating point": (lambda: saved((GREY / 255).astype(np.float32), "TIFF"), GREY, 0),
    "min-is-white": (lambda: saved(GREY, "TIFF", tiffinfo={Tag.PhotometricInterpretation: 0}), GREY, 0),
    "min-is-white, 16-bit": (min_is_white_16, GREY, 0),
    "g3": (lambda: saved(BILEVEL > 0, "TIFF", compression="group3"), BILEVEL, 0),
    "g4": (lambda: saved(BILEVEL > 0, "TIFF", compression="group4"), BILEVEL, 0),
    "bigtiff": (lambda: saved(COLOUR, "TIFF", big_tiff=True), COLOUR, 0),
    "cmyk tiff": (lambda: saved(Image.fromarray(COLOUR).convert("CMYK"), "TIFF"), COLOUR, 0),
    "lab": (lambda: saved(Image.fromarray(COLOUR).convert("LAB"), "TIFF"), COLOUR, 1.5),
    "jpeg": (lambda: saved(COLOUR, "JPEG", quality=95, progressive=True), COLOUR, 2),
    "cmyk jpeg": (lambda: saved(Image.fromarray(COLOUR).convert("CMYK"), "JPEG", quality=95), COLOUR, 2),
    "broken exif": (lambda: saved(GREY, "JPEG", quality=95, exif=b"Exif\0\0nonsense"), GREY, 1),
    "broken profile": (lambda: saved(COLOUR, "PNG", icc_profile=b"nonsense"), COLOUR, 0),
    "srgb profile on grey": (
        lambda: saved(GREY, "PNG", icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()),
        GREY,
        0,
    ),
    "phone jpeg with a depth map": (
        lambda: saved(GREY, "MPO", quality=95, save_all=True, append_images=[Image.new("L", (40, 30))]),
        GREY,
        1,
    ),
    "jpeg 2000": (lambda: saved(COLOUR, "JPEG2000"), COLOUR, 0),
    "jpeg 2000 codestream": (lambda: saved(GREY, "JPEG2000", no_jp2=True), GREY, 0),
    "webp": (lambda: saved(COLOUR, "WEBP", lossless=True), COLOUR, 0),
    "transparent webp": (lambda: saved(ink_on_clear(), "WEBP", lossless=True), GREY, 0),
    "avif": (lambda: saved(COLOUR, "AVIF", quality=95, speed=10), COLOUR, 2),
    "bmp": (lambda: saved(COLOUR, "BMP"), COLOUR, 0),
    "gif": (lambda: saved(GREY, "GIF"), GREY, 0),
    "pnm": (lambda: saved(GREY, "PPM"), GREY, 0),
    "pdf": (lambda: saved(GREY, "PDF", resolution=300, quality=95), GREY, 1),
    "ccitt pdf": (lambda: saved(BILEVEL > 0, "PDF", resolution=300), BILEVEL, 0),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_way_of_saving_gives_the_page(way):
    save, expected, tolerance = WAYS[way]
    (page,) = read_pages(save())
    assert (page.width, page.height) == (200, 120)
    assert difference(page, expected) <= tolerance


@pytest.mark.parametrize("way", WAYS)
def test_a_reduced_page_is_the_same_page(way):
    save, expected, _ = WAYS[way]
    page = read_page(save(), 0, max_pixels=6000)
    assert (page.width, page.height) == (200, 120)
    assert difference(page, cv2.resize(expected, (100, 60), interpolation=cv2.INTER_AREA)) <= 3


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "WEBP"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(2, "FLIP_LEFT_RIGHT"), (3, "ROTATE_180"), (4, "FLIP_TOP_BOTTOM"), (5, "TRANSPOSE"), (6, "ROTATE_90"),
     (7, "TRANSVERSE"), (8, "ROTATE_270")],
)  # fmt: skip
def test_exif_rotation_is_applied(kind, orientation, stored):
    image = Image.fromarray(COLOUR).transpose(Image.Transpose[stored])
    page = read_page(saved(image, kind, exif=exif(Orientation=orientation)), 0)
    assert (page.width, page.height) == (200, 120)
    assert difference(page, COLOUR) < 3


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "BMP"])
@pytest.mark.parametrize(
    ("claimed", "believed"),
    [((300, 300), (300, 300)), ((204, 98), (204, 98)), ((72, 72), None), ((96, 96), None), ((300, 1), None)],
)
def test_resolution_is_believed_only_when_believable(kind, claimed, believed):
    assert read_page(saved(GREY, kind, dpi=claimed), 0).dpi == believed


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF"])
def test_unequal_axes_turn_with_the_page(kind):
    assert read_page(saved(GREY, kind, dpi=(98, 204), exif=exif(Orientation=6)), 0).dpi == (204, 98)


def test_unequal_axes_in_exif_alone_survive():
    data = saved(GREY, "JPEG", exif=exif(XResolution=204, YResolution=98, ResolutionUnit=2))
    assert read_page(data, 0).dpi == (204, 98)


def test_a_ratio_with_no_unit_gives_square_pixels_and_no_resolution():
    page = read_page(saved(GREY, "TIFF", x_resolution=2, y_resolution=1, resolution_unit=1), 0)
    assert (page.width, page.height, page.pixels.shape, page.dpi) == (200, 240, (240, 200), None)


def test_a_camera_s_resolution_is_not_believed():
    block = exif()
    block.get_ifd(ExifTags.IFD.Exif)[Tag.FocalLength] = 35.0
    assert read_page(saved(GREY, "JPEG", dpi=(350, 350), exif=block), 0).dpi is None


def test_tiff_pages_keep_their_own_mode_size_and_resolution_and_thumbnails_are_no_pages():
    file = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(file) as tiff:
        for pixels, options in [
            (COLOUR[::4, ::4], {"tiffinfo": {Tag.NewSubfileType: 1}}),
            (COLOUR, {"dpi": (300, 300)}),
            (BILEVEL[:100] > 0, {"dpi": (204, 98), "compression": "group4"}),
            (GREY, {"x_resolution": 1, "y_resolution": 1, "resolution_unit": 1}),
        ]:
            Image.fromarray(pixels).save(tiff, "TIFF", **options)
            tiff.newFrame()
    pages = list(read_pages(file.getvalue()))
    assert [(page.index, page.dpi) for page in pages] == [(0, (300, 300)), (1, (204, 98)), (2, None)]
    assert [difference(*pair) for pair in zip(pages, [COLOUR, BILEVEL[:100], GREY], strict=True)] == [0, 0, 0]
    assert difference(read_page(file.getvalue(), 1), BILEVEL[:100]) == 0


@given(st.integers(1, 300), st.integers(1, 300), st.integers(1, 20_000), st.sampled_from(["PNG", "JPEG", "PDF"]))
def test_a_reduced_page_fits_and_keeps_its_full_size(width, height, max_pixels, kind):
    page = read_page(saved(np.full((height, width), 200, np.uint8), kind, resolution=150), 0, max_pixels=max_pixels)
    assert (page.width, page.height) == (width, height)
    assert 0 < page.pixels.size <= max_pixels
    assert abs(page.pixels.mean() - 200) < 2


def test_every_public_sample_opens_with_something_on_it(shared_data):
    files = find_scans(shared_data / "formats")
    assert len(files) >= 40
    for file in files:
        data = read_scan_file(file)
        assert count_pages(data) >= 1
        assert np.ptp(read_page(data, 0, max_pixels=1_000_000).pixels) > 20, file.name
