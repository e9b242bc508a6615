"""Helpers for grouping arrays, and for storing named arrays in NumPy's own format, which cannot contain code."""

import io
import threading
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

Record = TypeVar("Record")
# NumPy parses each header with the `ast` module, which two threads cannot use at once in Python 3.11.
_parsing = threading.Lock()


def concatenate_fields(parts: Sequence[Record]) -> Record:
    """Concatenate dataclasses of one type whose fields are all arrays, field by field."""
    return type(parts[0])(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def argsort_labels(labels: np.ndarray) -> np.ndarray:
    """Return the stable sort order of non-negative integer labels.

    The labels are first narrowed to the smallest type, because NumPy sorts short integers several times faster.
    """
    return np.argsort(labels.astype(np.min_scalar_type(labels.max(initial=0))), kind="stable")


def indices_by_label(labels: np.ndarray) -> list[np.ndarray]:
    """Return the indices at which each label occurs, for the labels that do occur, in ascending order of label."""
    order = argsort_labels(labels)
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []


def pack_arrays(arrays: Mapping[str, np.ndarray], *, compress: bool = True) -> bytes:
    """Return named arrays as the bytes of an .npz file."""
    out = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(out, allow_pickle=False, **arrays)
    return out.getvalue()


def unpack_arrays(data: bytes) -> dict[str, np.ndarray]:
    """Return the named arrays in the bytes of an .npz file. Pickled objects are refused."""
    with _parsing, np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        return dict(arrays)


def pack_images(images: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """Return any number of two-dimensional uint8 images as two arrays, named "shapes" and "pixels"."""
    pixels = np.concatenate([np.zeros(0, np.uint8), *(image.ravel() for image in images)])
    return {"shapes": np.array([image.shape for image in images], np.int32).reshape(-1, 2), "pixels": pixels}


def unpack_images(arrays: Mapping[str, np.ndarray]) -> list[np.ndarray]:
    """Return the images that `pack_images` combined."""
    flat = np.split(arrays["pixels"], np.cumsum(arrays["shapes"].prod(1))[:-1])
    return [pixels.reshape(shape) for pixels, shape in zip(flat, arrays["shapes"], strict=False)]
