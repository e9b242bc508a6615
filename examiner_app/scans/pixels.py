"""Converts any of Pillow's modes to 8-bit grey or sRGB on white. It works in bands, to avoid a second full copy."""

import io
import math
from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image, ImageCms, ImageOps

WHITE_INK_LEVEL = 235
"""Ink that is at least this bright in every channel, out of 255, cannot be read on white paper."""
_MAX_INK_SHARE = 0.3
"""Writing covers less than this share of its picture."""
_BAND_PIXELS = 2_000_000
_DEEP_MODES = ("I", "F", "I;16", "I;16L", "I;16B", "I;16N")


def reduction_factor(width: int, height: int, max_pixels: int | None) -> int:
    """Return the smallest whole factor that reduces a page to at most `max_pixels`."""
    if max_pixels is None:
        return 1
    factor = max(1, math.isqrt(width * height // max_pixels))
    while math.ceil(width / factor) * math.ceil(height / factor) > max_pixels:
        factor += 1
    return factor


def grey_if_colourless(pixels: np.ndarray) -> np.ndarray:
    """Return a single channel of an RGB image whose three channels are equal, and any other image unchanged."""
    if pixels.ndim == 2:
        return pixels
    for rows in (pixels[::61], pixels):  # The sample saves most colour pages the full comparison.
        if not (np.array_equal(rows[..., 0], rows[..., 1]) and np.array_equal(rows[..., 0], rows[..., 2])):
            return pixels
    return pixels[..., 0]


def white_level(brightest: float, *, fractional: bool = False) -> float:
    """Return the sample value that represents white, inferred from the brightest value in an image.

    Scanners and cameras often store 10-, 12- or 14-bit data in 16-bit samples without declaring it. If `fractional` is
    true, the samples may also be on a scale from 0 to 1.
    """
    levels = [1] * fractional + [2**bits - 1 for bits in (8, 10, 12, 14, 16)]
    return next((level for level in levels if brightest <= level * (1.25 if fractional else 1)), brightest)


def white_ink(image: Image.Image) -> Image.Image | None:
    """Return the ink as black on white, if the image is nothing but white strokes on a transparent background.

    A tablet in dark mode exports such pictures. For any other image, return None.
    """
    if not image.has_transparency_data or image.mode in _DEEP_MODES:
        return None
    opacities = np.zeros(256, int)
    for band in _bands(image):
        if np.asarray(_onto_white(band)).min() < WHITE_INK_LEVEL:
            return None
        opacities += band.convert("RGBA").getchannel("A").histogram()
    if not 0 < opacities[128:].sum() < _MAX_INK_SHARE * opacities.sum():
        return None
    return ImageOps.invert((image if "A" in image.getbands() else image.convert("RGBA")).getchannel("A"))


def to_8_bit_pixels(image: Image.Image, factor: int, *, profile: bytes | None, min_is_white: bool) -> np.ndarray:
    """Return the image, downscaled by `factor`, as a uint8 array of shape (rows, columns) or (rows, columns, 3).

    `profile` is the image's ICC colour profile. `min_is_white` says that the lowest sample value means white. It is
    used only for images of more than 8 bits per sample, because Pillow has already inverted the others.
    """
    if image.mode in _DEEP_MODES:
        flatten = _deep_to_grey(image, min_is_white)
    else:
        flatten = _onto_white if image.has_transparency_data else _opaque
    to_srgb = _colour_conversion(image.mode, profile)

    pixels = None
    row = 0
    for band in _bands(image, factor):
        flat = flatten(band)
        done = np.asarray(to_srgb(flat.reduce(factor) if factor > 1 else flat))
        if pixels is None:
            pixels = np.empty((math.ceil(image.height / factor), *done.shape[1:]), np.uint8)
        pixels[row : row + len(done)] = done
        row += len(done)
    assert pixels is not None
    return grey_if_colourless(pixels)


def _bands(image: Image.Image, multiple: int = 1) -> Iterator[Image.Image]:
    rows = max(1, _BAND_PIXELS // image.width // multiple) * multiple
    for top in range(0, image.height, rows):
        yield image.crop((0, top, image.width, min(top + rows, image.height)))


def _opaque(band: Image.Image) -> Image.Image:
    if band.mode in ("L", "RGB", "CMYK"):
        return band
    return band.convert("L" if band.mode == "1" else "RGB")


def _onto_white(band: Image.Image) -> Image.Image:
    grey = band.mode in ("1", "L", "LA")
    band = band.convert("RGBA")
    paper = Image.new("RGB", band.size, "white")
    paper.paste(band, mask=band)
    return paper.convert("L") if grey else paper


def _deep_to_grey(image: Image.Image, min_is_white: bool) -> Callable[[Image.Image], Image.Image]:
    def values(band: Image.Image) -> np.ndarray:
        return np.nan_to_num(np.asarray(band), posinf=0, neginf=0)

    white = white_level(max(float(values(band).max()) for band in _bands(image)), fractional=image.mode == "F")
    transparent = image.info.get("transparency")

    def flatten(band: Image.Image) -> Image.Image:
        deep = values(band)
        grey = np.clip(deep * np.float32(255 / white) + 0.5, 0, 255).astype(np.uint8)
        if min_is_white:
            grey = 255 - grey
        if transparent is not None:
            grey[deep == transparent] = 255
        return Image.fromarray(grey)

    return flatten


def _colour_conversion(mode: str, profile: bytes | None) -> Callable[[Image.Image], Image.Image]:
    """Return a function that converts an opaque band to sRGB.

    A profile that is broken or meant for another colour space is ignored, as it is by viewers.
    """
    grey = mode in ("L", "LA", *_DEEP_MODES)
    if profile and mode not in ("1", "LAB"):
        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if not (source.profile.profile_description or "").startswith("sRGB"):
                flat_mode = "L" if grey else "CMYK" if mode == "CMYK" else "RGB"
                transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), flat_mode, "RGB")
                if not grey:
                    return transform.apply
                ramp = transform.apply(Image.frombytes("L", (256, 1), bytes(range(256))))
                curve = list(ramp.getchannel("G").tobytes())
                return lambda band: band.point(curve)
        except (OSError, ValueError, ImageCms.PyCMSError):
            pass
    return lambda band: band.convert("RGB") if band.mode == "CMYK" else band
