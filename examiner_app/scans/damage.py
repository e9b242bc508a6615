"""Detects damage inside an image's data, which Pillow would silently decode into wrong pixels."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import ExifTags, Image, TiffImagePlugin

from examiner_app.scans.jpeg_damage import jpeg_is_damaged

Tag = ExifTags.Base
_FAX_LENGTH_TOLERANCE, _FAX_EXTRA_BYTES = 0.04, 16
"""The fax strips of two correct encoders may differ in length by this share plus this many bytes."""


def is_damaged(image: Image.Image, data: bytes) -> bool:
    """Return whether `image`, a frame of the file `data` that is not yet loaded, is damaged.

    PNG, JPEG, and TIFF with JPEG or Group 4 compression can be checked. WebP, BMP and GIF offer no check.
    """
    if image.format == "PNG":
        with Image.open(io.BytesIO(data), formats=["PNG"]) as again:
            again.verify()  # This reads the checksums, and raises the same errors as a decoder.
    if image.format in ("JPEG", "MPO"):
        return bool(jpeg_is_damaged(data))
    if isinstance(image, TiffImagePlugin.TiffImageFile) and image.info.get("compression") == "group4":
        return _fax_is_damaged(image, data)
    if isinstance(image, TiffImagePlugin.TiffImageFile) and image.info.get("compression") == "jpeg":
        # The strips share one set of tables, which replaces each strip's start marker to make it a whole JPEG.
        tables = image.tag_v2.get(Tag.JPEGTables, b"")[:-2] or b"\xff\xd8"
        return any(jpeg_is_damaged(tables + piece[2:]) for piece in _pieces(dict(image.tag_v2), data) if piece)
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
    return [len(strip.rstrip(b"\0\xff")) for strip in _pieces(tags, data)]


def _pieces(tags: dict, data: bytes) -> Iterator[bytes]:
    """Yield the encoded strips or tiles of a TIFF frame."""
    starts = tags.get(Tag.StripOffsets) or tags.get(Tag.TileOffsets, ())
    lengths = tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts, ())
    return (data[start : start + length] for start, length in zip(starts, lengths, strict=False))
