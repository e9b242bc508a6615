"""Named arrays as bytes, in NumPy's own format, which holds no code."""

import io
import threading
from collections.abc import Mapping

import numpy as np

# NumPy parses each header with the `ast` module, which two threads cannot use at once in Python 3.11.
_parsing = threading.Lock()


def pack(arrays: Mapping[str, np.ndarray], *, compress: bool = True) -> bytes:
    out = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(out, allow_pickle=False, **arrays)
    return out.getvalue()


def unpack(data: bytes) -> dict[str, np.ndarray]:
    with _parsing, np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        return dict(arrays)
