"""Defines the two editions, and the files that each leaves out of what PyInstaller would collect."""

import os
import re
import sys
from pathlib import PurePath

Entry = tuple[str, str, str]
"""One of PyInstaller's entries: the name in the package, the source path and the kind."""
SMALL_LIMIT = 550_000_000

NEVER_IMPORTED = [
    "tkinter",
    "mypy",
    "hypothesis",
    "pytest",
    "_pytest",
    "IPython",
    "triton",
    "PySide6.QtNetwork",
    "PySide6.QtDBus",
]
NEVER_IMPORTED += ["readline", "dbm", "curses"]  # the libraries under the first two are GPL
NEVER_IMPORTED += ["tifffile.zarr", "imagecodecs.numcodecs", "imagecodecs.zarr"]
ONLY_FOR_TRAINING = [
    *("torch", "torchvision", "onnxscript", "sklearn", "scipy", "sympy", "matplotlib", "nvidia"),
    *("rich", "setuptools", "yaml"),
]
TIFF_CODECS = [
    f"imagecodecs._{name}"
    for name in (
        *("shared", "shared_cython", "imcd", "ccitt", "deflate", "zlib", "lzma", "zstd", "pixarlog", "tiff"),
        *("jpeg8", "jpegsof3", "ljpeg", "jpeg2k", "jpegxl", "png", "webp", "lerc"),
    )
]
"""The codecs that imagecodecs loads by name for TIFF files. Its other codecs are for scientific data."""
QT_PLUGINS = re.compile(
    r"(lib)?q(xcb|wayland|windows|offscreen|svg|svgicon|jpeg|ico|modernwindowsstyle|xdgdesktopportal)\."
    r"|(lib)?(xdg-shell|bradient|composeplatform|ibusplatform)"
)
_UNUSED = re.compile(
    r"PySide6/(Qt/)?translations/|opengl32sw|providers_tensorrt|libonnxruntime\.so|opencv_videoio_ffmpeg|cv2/data/.*xml"
    r"|libnvrtc.*\.alt|libcusolverMg|libnvperf|nvshmem_device|torch/(include|test|share)/|torch/bin/(?!torch_shm)|\.(a|lib|h|pyi)$"
    r"|dist-info/(?!METADATA)"
    r"|^(aiohttp|frozenlist|multidict|propcache|yarl)/.*\.(so|pyd)$"  # speed-ups of a client that is never used
    r"|(^|/)(libcuda\.so|libnvidia-|nvcuda\.dll)"  # the driver's, which must be the machine's own
)


def edition() -> str:
    """Return the edition to build, "full" or "cpu", from the `EXAMINER_EDITION` environment variable."""
    name = os.environ.get("EXAMINER_EDITION") or "full"
    if name not in ("full", "cpu"):
        sys.exit(f"EXAMINER_EDITION must be full or cpu, not {name}.")
    return name


def is_shipped(name: str) -> bool:
    """Return whether the file with this path in the package belongs in the edition that is being built."""
    path = PurePath(name).as_posix()
    if _UNUSED.search(path) or (edition() == "cpu" and "providers_cuda" in path):
        return False
    return not re.match(r"PySide6/(Qt/)?plugins/", path) or bool(QT_PLUGINS.match(PurePath(name).name))


def check_cuda() -> None:
    """Stop the build unless onnxruntime and torch need the same CUDA version, since they share torch's copy."""
    import onnxruntime
    import torch

    wanted, found = (str(version).partition(".")[0] for version in (onnxruntime.cuda_version, torch.version.cuda))
    if wanted != found:
        sys.exit(f"The full edition needs a build of torch for CUDA {wanted}, and {torch.__version__} is installed.")
