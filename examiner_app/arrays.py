"""Named arrays as bytes, in NumPy's own format, which holds no code."""

import io
import threading
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

Record = TypeVar("Record")
# NumPy parses each header with the `ast` module, which two threads cannot use at once in Python 3.11.
_parsing = threading.Lock()


def concatenated(parts: Sequence[Record]) -> Record:
    """Dataclasses whose fields are all arrays, joined field by field."""
    return type(parts[0])(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def order_of(labels: np.ndarray) -> np.ndarray:
    """NumPy sorts short integers by radix, which is several times quicker."""
    return np.argsort(labels.astype(np.min_scalar_type(labels.max(initial=0))), kind="stable")


def members_of(labels: np.ndarray) -> list[np.ndarray]:
    """For each label that occurs, from the lowest, the places that have it."""
    order = order_of(labels)
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []


def pack(arrays: Mapping[str, np.ndarray], *, compress: bool = True) -> bytes:
    out = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(out, allow_pickle=False, **arrays)
    return out.getvalue()


def unpack(data: bytes) -> dict[str, np.ndarray]:
    with _parsing, np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        return dict(arrays)


def pack_images(images: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """Any number of uint8 images as two arrays."""
    pixels = np.concatenate([np.zeros(0, np.uint8), *(image.ravel() for image in images)])
    return {"shapes": np.array([image.shape for image in images], np.int32).reshape(-1, 2), "pixels": pixels}


def unpack_images(arrays: Mapping[str, np.ndarray]) -> list[np.ndarray]:
    flat = np.split(arrays["pixels"], np.cumsum(arrays["shapes"].prod(1))[:-1])
    return [pixels.reshape(shape) for pixels, shape in zip(flat, arrays["shapes"], strict=False)]
