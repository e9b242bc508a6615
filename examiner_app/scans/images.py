"""Decodes the pages of image files with Pillow."""

import io
import itertools
import math
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np
from PIL import ExifTags, Image, PngImagePlugin, TiffImagePlugin, WebPImagePlugin

from examiner_app.scans.damage import is_damaged
from examiner_app.scans.formats import RAW_CAMERA_CAUSE, damage_error
from examiner_app.scans.limits import MAX_PAGE_PIXELS, check_page_count, check_page_size, page_too_large_error
from examiner_app.scans.page import Page, ScanError
from examiner_app.scans.pixels import grey_if_colourless, reduction_factor, to_8_bit_pixels, white_ink, white_level
from examiner_app.scans.resolution import Resolution, resolution_of

Image.MAX_IMAGE_PIXELS = MAX_PAGE_PIXELS
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY  # An editor's history can fill megabytes of XMP.
# Whatever Pillow warns of while reading is either harmless or becomes a ScanError here.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", module=r"PIL\.\w+ImagePlugin", category=UserWarning)

Tag = ExifTags.Base
_DECODER_ERRORS = (OSError, ValueError, SyntaxError, EOFError, TypeError, LookupError, RuntimeError, struct.error)
_TIFF_PREVIEW_OR_MASK = 0b101
_KEEP_OPEN_PIXELS = 40_000_000
# For each EXIF orientation: whether to swap the axes, then the step along rows and along columns.
_UPRIGHT = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}
PILLOW_COMPRESSIONS = {1, 2, 3, 4, 5, 7, 8, 32771, 32773, 32809, 32946, 34925, 50000}
"""The TIFF compression codes that Pillow reads. It also reads the old JPEG compression, but only in colour."""
_OLD_JPEG = 6


class UnsupportedTiffError(ScanError):
    """Pillow cannot open a TIFF file, which is either of a rare kind or damaged."""


def open_image(data: bytes, kind: str | None) -> Image.Image:
    """Open an image file without decoding its pixels. `kind` is Pillow's name for the format, or None for any."""
    if kind == "HEIF":
        import pi_heif  # Only this format needs the library, so nothing else depends on its loading.

        pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    return Image.open(io.BytesIO(data), formats=[kind] if kind else None)


class ImagePages:
    """The pages of an image file. Opening it checks the limits for every page without decoding any."""

    def __init__(self, data: bytes, kind: str) -> None:
        self._data = data
        self._kind = kind
        # An interrupted copy can leave a file of the full length that ends in zeros, which decode as a grey smear.
        if kind == "JPEG" and data.endswith(bytes(512)) and data.rfind(b"\xff\xd9") < data.rfind(b"\xff\xda"):
            raise damage_error(kind)
        with self._decoding(None):
            self._image: Image.Image | None = self._open()
            self._frames = _page_frames(self._image, len(data))

    def __len__(self) -> int:
        return len(self._frames)

    def close(self) -> None:
        """Release the decoded image."""
        self._image = None

    def page(self, index: int, max_pixels: int | None) -> Page:
        """Decode one page, reduced by a whole factor if it has more than `max_pixels`."""
        with self._decoding(index):
            image, self._image = self._image or self._open(), None
            image.seek(self._frames[index])
            if is_damaged(image, self._data):
                raise damage_error(self._kind, index)
            page = _decode(image, self._data, index, max_pixels)
        # Pillow holds on to the decoded frame. Keeping the file open saves seeking, and is worth that if it is small.
        if index + 1 < len(self) and page.width * page.height < _KEEP_OPEN_PIXELS:
            self._image = image
        return page

    def _open(self) -> Image.Image:
        return open_image(self._data, self._kind)

    @contextmanager
    def _decoding(self, index: int | None) -> Iterator[None]:
        """Turn a decoder's errors into `ScanError`. `index` is that of the page, or None while the file is opened."""
        try:
            yield
        except Image.DecompressionBombError as error:
            raise page_too_large_error() from error
        except (*_DECODER_ERRORS, cv2.error) as error:
            damage = damage_error(self._kind, index)
            raise (UnsupportedTiffError(damage) if index is None and self._kind == "TIFF" else damage) from error


def _page_frames(image: Image.Image, file_size: int) -> list[int]:
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        return _tiff_page_frames(image, file_size)
    check_page_size(*image.size)
    # The further pictures in a phone's JPEG are previews, depth maps and gain maps.
    count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    check_page_count(count)
    if image.format == "HEIF":
        for frame in range(count):
            image.seek(frame)
            check_page_size(*image.size)
    return list(range(count))


def _tiff_page_frames(image: TiffImagePlugin.TiffImageFile, file_size: int) -> list[int]:
    pages: list[int] = []
    previews: list[int] = []
    for frame in itertools.count():
        try:
            image.seek(frame)
        except EOFError:
            break
        tags = image.tag_v2
        starts = tags.get(Tag.StripOffsets) or tags.get(Tag.TileOffsets) or ()
        lengths = tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts) or ()
        # Pillow mistakes a truncated directory for the last one, and libtiff fills in missing rows.
        if tags.next == tags.offset or any(sum(piece) > file_size for piece in zip(starts, lengths, strict=False)):
            raise damage_error("TIFF", len(pages))
        check_page_size(*image.size)
        compression = tags.get(Tag.Compression, 1)
        if compression not in PILLOW_COMPRESSIONS and (compression, tags.get(Tag.SamplesPerPixel)) != (_OLD_JPEG, 3):
            raise UnsupportedTiffError(damage_error("TIFF"))
        preview = tags.get(Tag.NewSubfileType, 0) & _TIFF_PREVIEW_OR_MASK or tags.get(Tag.SubfileType) == 2
        if preview and frame == 0 and Tag.SubIFDs in tags:
            raise ScanError(RAW_CAMERA_CAUSE)
        (previews if preview else pages).append(frame)
        check_page_count(max(len(pages), len(previews)))
    return pages or previews


def _decode(image: Image.Image, data: bytes, index: int, max_pixels: int | None) -> Page:
    tags = image.tag_v2 if isinstance(image, TiffImagePlugin.TiffImageFile) else None
    deep_colour = image.mode == "RGB" and any(";16" in str(tile.args) for tile in getattr(image, "tile", ()))
    width, height = image.size
    try:
        orientation = image.getexif().get(Tag.Orientation, 1)
        resolution = resolution_of(image, (width, height))
    except (SyntaxError, struct.error):  # Broken EXIF data does not affect the pixels.
        orientation, resolution = 1, Resolution()
    swap, row_step, column_step = _UPRIGHT.get(orientation, (False, 1, 1))
    if swap:
        resolution = resolution.transposed()
    if tags is not None:  # Pillow rotates a TIFF while loading it.
        swap, row_step, column_step = False, 1, 1
    if swap:
        width, height = height, width

    stretched = resolution.aspect != 1
    if stretched:
        width, height = round(width * max(1, 1 / resolution.aspect)), round(height * max(1, resolution.aspect))
        check_page_size(width, height)
    factor = reduction_factor(width, height, max_pixels)
    remaining = factor // _draft(image, factor)
    profile = image.info.get("icc_profile") if tags is None else tags.get(Tag.InterColorProfile)
    revealed = None
    if _is_still_webp(image) and image.mode == "RGB" and remaining == 1 and not profile:
        pixels = grey_if_colourless(_webp(data))
    else:
        min_is_white = tags is not None and tags.get(Tag.PhotometricInterpretation) == 0
        revealed = white_ink(loaded := _loaded(image, data))
        pixels = to_8_bit_pixels(revealed or loaded, remaining, profile=profile, min_is_white=min_is_white)
    pixels = (pixels.swapaxes(0, 1) if swap else pixels)[::row_step, ::column_step]

    size = math.ceil(width / factor), math.ceil(height / factor)
    if deep_colour and pixels.max() < 64:
        pixels = _low_bits_in_colour(data, image.tell(), size)
    elif stretched:
        pixels = cv2.resize(np.ascontiguousarray(pixels), size, interpolation=cv2.INTER_LINEAR)
    return Page(np.ascontiguousarray(pixels), width, height, resolution.dpi, index, revealed_ink=revealed is not None)


def _is_still_webp(image: Image.Image) -> bool:
    return isinstance(image, WebPImagePlugin.WebPImageFile) and not image.is_animated


def _webp(data: bytes) -> np.ndarray:
    """Decode with OpenCV, because Pillow's WebP decoder holds Python's global lock and would freeze the window."""
    decoded = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if decoded is None:
        raise damage_error("WEBP")
    return cv2.cvtColor(decoded, cv2.COLOR_BGRA2RGBA if decoded.shape[2] == 4 else cv2.COLOR_BGR2RGB, decoded)


def _loaded(image: Image.Image, data: bytes) -> Image.Image:
    if _is_still_webp(image):
        return Image.fromarray(_webp(data))
    image.load()
    if isinstance(image, TiffImagePlugin.TiffImageFile) and image.mode == "P":
        colours = image.tag_v2[Tag.ColorMap]
        if max(colours) < 256:  # Some scanners write 8 bits where TIFF requires 16.
            image.putpalette(colours, "RGB;L")
    return image


def _draft(image: Image.Image, factor: int) -> int:
    """Have a JPEG decoded at a half, a quarter or an eighth of its size, and return the part of `factor`
    so achieved.
    """
    part = math.gcd(factor, 8)
    if part == 1 or image.format not in ("JPEG", "MPO") or min(image.size) < 64:
        return 1
    image.draft(None, (image.width // part, image.height // part))
    return part


def _low_bits_in_colour(data: bytes, frame: int, size: tuple[int, int]) -> np.ndarray:
    """Decode 16-bit colour with OpenCV. Pillow keeps only the top 8 bits, which a 12-bit scanner leaves
    nearly empty.
    """
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH
    _, frames = cv2.imdecodemulti(np.frombuffer(data, np.uint8), flags, range=(frame, frame + 1))
    deep = cv2.resize(frames[0], size, interpolation=cv2.INTER_AREA)
    return grey_if_colourless(cv2.convertScaleAbs(deep, alpha=255 / white_level(frames[0].max()))[..., ::-1])
