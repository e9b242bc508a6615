"""Detects damage inside an image's data, which Pillow would silently decode into wrong pixels."""

import io
import re

import numpy as np
import simplejpeg
from PIL import ExifTags, Image, TiffImagePlugin

Tag = ExifTags.Base
_JPEG_DAMAGE = re.compile(
    r"bad (Huffman|arithmetic) code|premature end|instead of RST"
    r"|(?P<extra>\d+) extraneous bytes before marker 0xd[0-79]",
    re.IGNORECASE,
)
_JPEG_PADDING_BYTES = 8
"""The number of bytes that a correct encoder may leave after the image data."""
_FAX_LENGTH_TOLERANCE, _FAX_EXTRA_BYTES = 0.04, 16
"""The fax strips of two correct encoders may differ in length by this share plus this many bytes."""


def is_damaged(image: Image.Image, data: bytes) -> bool:
    """Return whether `image`, a frame of the file `data` that is not yet loaded, is damaged.

    PNG, JPEG and Group 4 TIFF can be checked. WebP, BMP and GIF offer no check.
    """
    if image.format == "PNG":
        with Image.open(io.BytesIO(data), formats=["PNG"]) as again:
            again.verify()  # This reads the checksums, and raises the same errors as a decoder.
    if image.format in ("JPEG", "MPO"):
        return _jpeg_is_damaged(data)
    if isinstance(image, TiffImagePlugin.TiffImageFile) and image.info.get("compression") == "group4":
        return _fax_is_damaged(image, data)
    return False


def _jpeg_is_damaged(data: bytes) -> bool:
    """Return whether libjpeg warns of lost data while it decodes the image at an eighth of its size."""
    try:
        simplejpeg.decode_jpeg(data, "GRAY", min_height=1, min_width=1, strict=True)
    except ValueError as error:
        found = _JPEG_DAMAGE.search(str(error))
        if found and found["extra"]:
            end = data.find(b"\xff\xd9", data.rfind(b"\xff\xda"))
            return int(found["extra"]) > _JPEG_PADDING_BYTES and len(set(data[end - _JPEG_PADDING_BYTES : end])) > 1
        return bool(found)
    return False


def _fax_is_damaged(image: TiffImagePlugin.TiffImageFile, data: bytes) -> bool:
    """Return whether a strip's length differs from that of its own pixels when they are encoded again.

    Group 4 leaves encoders little choice, so the two lengths agree in an intact file.
    """
    tags = dict(image.tag_v2)
    if Tag.StripOffsets not in tags or Tag.StripByteCounts not in tags or tags.get(Tag.Orientation, 1) != 1:
        return False
    import imagecodecs  # It is slow to import, but encodes several times faster than Pillow.

    white = np.asarray(image).view(np.uint8) > 0
    bits = ~white if tags.get(Tag.PhotometricInterpretation, 0) == 0 else white
    rows = min(tags.get(Tag.RowsPerStrip, image.height), image.height)
    out = bytes(imagecodecs.tiff_encode(bits, compression="ccittfax4", rowsperstrip=rows))
    with TiffImagePlugin.TiffImageFile(io.BytesIO(out)) as again:
        pairs = zip(_strip_lengths(tags, data), _strip_lengths(dict(again.tag_v2), out), strict=False)
        return any(abs(stored - coded) > _FAX_LENGTH_TOLERANCE * coded + _FAX_EXTRA_BYTES for stored, coded in pairs)


def _strip_lengths(tags: dict, data: bytes) -> list[int]:
    """Return the length of each strip in bytes, without padding."""
    places = zip(tags[Tag.StripOffsets], tags[Tag.StripByteCounts], strict=False)
    return [len(data[start : start + length].rstrip(b"\0\xff")) for start, length in places]
