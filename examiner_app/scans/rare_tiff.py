"""Reads the TIFF files that Pillow cannot decode. tifffile converts each page to a plain TIFF, which Pillow reads."""

import io
import logging
import struct
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import tifffile
from tifffile import PHOTOMETRIC

from examiner_app.scans.formats import damage_error
from examiner_app.scans.images import PILLOW_COMPRESSIONS, ImagePages
from examiner_app.scans.limits import check_page_count, check_page_size
from examiner_app.scans.page import Page, ScanError
from examiner_app.scans.pixels import white_level

logging.getLogger("tifffile").disabled = True  # Every problem that matters becomes a ScanError here.

_COLOURS = {PHOTOMETRIC.MINISWHITE: 1, PHOTOMETRIC.MINISBLACK: 1, PHOTOMETRIC.PALETTE: 3, PHOTOMETRIC.RGB: 3}
_COLOURS |= {PHOTOMETRIC.YCBCR: 3, PHOTOMETRIC.SEPARATED: 4}
_KEPT_TAGS = ("Orientation", "InterColorProfile")
_MOST_SAMPLES = 5
_CONVERT = "Save it as PNG, or as a TIFF with LZW compression."


class RareTiffPages:
    """The pages of a TIFF file with a compression, bit depth or channel layout that Pillow cannot decode."""

    def __init__(self, data: bytes) -> None:
        with _decoding():
            self._file = tifffile.TiffFile(io.BytesIO(data))
            frames = []
            for frame in self._file.pages:
                frames.append(frame.aspage())
                check_page_count(len(frames))
            end = self._file.pages.next_page_offset
            cut = not end or any(data[end : end + 4])
            cut |= any(sum(at) > len(data) for each in frames for at in zip(each.dataoffsets, each.databytecounts))  # noqa: B905
            if cut or not any(map(_is_rare, frames)):
                raise damage_error("TIFF")
            self._pages = [each for each in frames if not each.is_reduced and not each.is_mask] or frames
            for each in self._pages:
                _check(each)

    def __len__(self) -> int:
        return len(self._pages)

    def close(self) -> None:
        """Close the file."""
        self._file.close()

    def page(self, index: int, max_pixels: int | None) -> Page:
        """Decode one page, reduced by a whole factor if it has more than `max_pixels`."""
        page, plain = self._pages[index], io.BytesIO()
        with _decoding(index):
            samples = np.atleast_3d(page.asarray(maxworkers=1))
            pixels = _eight_bits(page, np.moveaxis(samples, 0, 2) if page.axes.startswith("S") else samples)
            colours = _COLOURS[PHOTOMETRIC(page.photometric)]
            tifffile.imwrite(
                plain,
                pixels[..., 0] if pixels.shape[2] == 1 else pixels,
                photometric={1: "minisblack", 3: "rgb", 4: "separated"}[colours],
                planarconfig="contig",
                extrasamples=["unassalpha"] * (pixels.shape[2] - colours),
                resolution=page.resolution,
                resolutionunit=page.resolutionunit,
                extratags=[page.tags[name].astuple() for name in _KEPT_TAGS if name in page.tags],
            )
        return ImagePages(plain.getvalue(), "TIFF").page(0, max_pixels)


def _is_rare(page: tifffile.TiffPage) -> bool:
    return page.compression not in PILLOW_COMPRESSIONS or page.bitspersample not in (1, 8) or bool(page.extrasamples)


def _check(page: tifffile.TiffPage) -> None:
    check_page_size(page.imagewidth, page.imagelength)
    if page.compression not in tifffile.TIFF.DECOMPRESSORS:
        name = getattr(page.compression, "name", page.compression)
        raise ScanError(f"The TIFF file's compression ({name}) cannot be read. {_CONVERT}")
    if page.photometric not in _COLOURS or page.samplesperpixel > _MOST_SAMPLES or page.imagedepth > 1:
        raise ScanError(f"The TIFF file's colour channels cannot be read as a picture. {_CONVERT}")


def _eight_bits(page: tifffile.TiffPage, samples: np.ndarray) -> np.ndarray:
    """Return the samples as uint8 with shape (rows, columns, channels), with any alpha channel last."""
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        return _scaled(page.colormap.T[samples[..., 0]], 16)
    colours = _COLOURS[PHOTOMETRIC(page.photometric)]
    pixels = _scaled(samples[..., :colours], page.bitspersample)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        pixels = 255 - pixels
    if colours == 4 or not any(page.extrasamples[:1]):
        return pixels
    return np.dstack([pixels, _scaled(samples[..., colours], page.bitspersample)])


def _scaled(samples: np.ndarray, bits: int) -> np.ndarray:
    samples = np.nan_to_num(samples, posinf=0, neginf=0)
    white = 2**bits - 1 if bits <= 8 else white_level(float(samples.max()), fractional=samples.dtype.kind == "f")
    return np.clip(samples * np.float32(255 / white) + 0.5, 0, 255).astype(np.uint8)


@contextmanager
def _decoding(index: int | None = None) -> Iterator[None]:
    try:
        yield
    except (ImportError, NotImplementedError) as error:
        raise ScanError(f"The TIFF file's compression cannot be read. {_CONVERT}") from error
    except (ValueError, RuntimeError, LookupError, TypeError, OSError, ArithmeticError, struct.error) as error:
        raise damage_error("TIFF", index) from error
