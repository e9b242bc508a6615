"""Damage inside a picture's data, which Pillow would decode into other pixels without a word."""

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
JPEG_PADDING = 8
"""Bytes that a sound encoder may leave after the picture's data."""
FAX_LEEWAY, FAX_TAIL = 0.04, 16
"""The share, and the further bytes, by which two sound encoders' fax strips may differ in length."""


def is_damaged(image: Image.Image, data: bytes) -> bool:
    """`image` is a frame of the file `data`, not yet loaded. WebP, BMP and GIF offer no check."""
    if image.format == "PNG":
        with Image.open(io.BytesIO(data), formats=["PNG"]) as again:
            again.verify()  # reads the checksums, and raises as a decoder does
    if image.format in ("JPEG", "MPO"):
        return _jpeg_is_damaged(data)
    if isinstance(image, TiffImagePlugin.TiffImageFile) and image.info.get("compression") == "group4":
        return _fax_is_damaged(image, data)
    return False


def _jpeg_is_damaged(data: bytes) -> bool:
    """By libjpeg's own warnings, on a decoding at an eighth of the size."""
    try:
        simplejpeg.decode_jpeg(data, "GRAY", min_height=1, min_width=1, strict=True)
    except ValueError as error:
        found = _JPEG_DAMAGE.search(str(error))
        if found and found["extra"]:
            end = data.find(b"\xff\xd9", data.rfind(b"\xff\xda"))
            return int(found["extra"]) > JPEG_PADDING and len(set(data[end - JPEG_PADDING : end])) > 1
        return bool(found)
    return False


def _fax_is_damaged(image: TiffImagePlugin.TiffImageFile, data: bytes) -> bool:
    """Group 4 leaves encoders little choice, so a sound strip is as long as its own pixels encode to."""
    tags = dict(image.tag_v2)
    if Tag.StripOffsets not in tags or Tag.StripByteCounts not in tags or tags.get(Tag.Orientation, 1) != 1:
        return False
    import imagecodecs  # slow to import, and several times as fast as Pillow at this

    white = np.asarray(image).view(np.uint8) > 0
    bits = ~white if tags.get(Tag.PhotometricInterpretation, 0) == 0 else white
    rows = min(tags.get(Tag.RowsPerStrip, image.height), image.height)
    out = bytes(imagecodecs.tiff_encode(bits, compression="ccittfax4", rowsperstrip=rows))
    with TiffImagePlugin.TiffImageFile(io.BytesIO(out)) as again:
        pairs = zip(_strip_lengths(tags, data), _strip_lengths(dict(again.tag_v2), out), strict=False)
        return any(abs(stored - coded) > FAX_LEEWAY * coded + FAX_TAIL for stored, coded in pairs)


def _strip_lengths(tags: dict, data: bytes) -> list[int]:
    """Without padding."""
    places = zip(tags[Tag.StripOffsets], tags[Tag.StripByteCounts], strict=False)
    return [len(data[start : start + length].rstrip(b"\0\xff")) for start, length in places]
