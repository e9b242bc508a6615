"""Detects damaged JPEG data from the warnings of libjpeg, whether it is a file or lies inside a PDF or a TIFF."""

import re

import simplejpeg

from examiner_app.scans.limits import check_page_size

_MARKER = re.compile(rb"\xff([^\x00\xff])")
_START_OF_SCAN = 0xDA
_SEQUENTIAL_FRAMES = (0xC0, 0xC1)
_METADATA = {*range(0xE0, 0xF0), 0xFE}
_WITHOUT_LENGTH = {0x01, *range(0xD0, 0xDA)}
_LEFTOVER = re.compile(r"(?P<count>\d+) extraneous bytes before marker 0x(?P<marker>\w\w)")
_UNSUPPORTED = re.compile(r"unsupported(?! marker)|not supported|not implemented|could not determine", re.IGNORECASE)
_READ_AHEAD_BYTES = 8
"""libjpeg reads up to this many bytes ahead, and does not count them among the bytes that were left over."""


def jpeg_is_damaged(data: bytes) -> bool | None:
    """Return whether libjpeg finds a fault in the image data while it decodes the image at an eighth of its size.

    The result is None if the header is of a rare kind or is itself broken, so that only the image's usual decoder can
    tell. JPEG has no checksum, so damage that leaves the data well formed cannot be detected.
    """
    if _first_warning(data) is None:
        return False
    # libjpeg reports only its first warning, so a harmless one about the header could hide one about the image.
    warning = _first_warning(data := _with_plain_header(data))
    if warning is None:
        return False
    if _UNSUPPORTED.search(warning):
        return None
    leftover = _LEFTOVER.search(warning)
    return not (leftover and _is_padding(data, int(leftover["count"]), int(leftover["marker"], 16)))


def _first_warning(data: bytes) -> str | None:
    try:
        height, width, colour_space, _ = simplejpeg.decode_jpeg_header(data)
        check_page_size(width, height)
        is_cmyk = colour_space in ("CMYK", "YCCK")
        simplejpeg.decode_jpeg(data, "CMYK" if is_cmyk else "GRAY", min_height=1, min_width=1, strict=True)
    except KeyError:  # simplejpeg has no name for some kinds of subsampling.
        return "unsupported"
    except ValueError as error:
        return str(error)
    return None


def _with_plain_header(data: bytes) -> bytes:
    """Return the JPEG without metadata and without the header faults that some cameras and scanners write."""
    segments, position, is_sequential = [b"\xff\xd8"], 0, False
    while found := _MARKER.search(data, position):
        marker, position = found[1][0], found.end()
        if marker in _WITHOUT_LENGTH:
            continue
        position += int.from_bytes(data[position : position + 2], "big")
        segment = data[found.start() : position]
        is_sequential |= marker in _SEQUENTIAL_FRAMES
        if marker == _START_OF_SCAN:
            # A sequential image ignores these three bytes, but libjpeg warns unless they have their usual values.
            return b"".join([*segments, segment[:-3] + b"\x00\x3f\x00" if is_sequential else segment, data[position:]])
        if marker not in _METADATA:
            segments.append(segment)
    return data


def _is_padding(data: bytes, count: int, marker: int) -> bool:
    """Return whether the bytes that were left over before a marker are an encoder's padding, and not unread image data.

    Padding repeats one value. Blank paper can be encoded as such a run too, so the run must also begin where the
    decoder stopped.
    """
    for found in re.finditer(re.escape(bytes([0xFF, marker])), data):
        before = data[max(0, found.start() - count - 2 * _READ_AHEAD_BYTES) : found.start()].rstrip(b"\xff")
        if count <= len(before) - len(before.rstrip(before[-1:])) <= count + _READ_AHEAD_BYTES:
            return True
    return False
