"""Opens onnxruntime sessions on the CPU, on an NVIDIA GPU through CUDA, and on any other GPU through WebGPU."""

import contextlib
import ctypes
import io
import os
import re
import sys
import threading
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeAlias

import onnxruntime

Session: TypeAlias = onnxruntime.InferenceSession
Gpu = Literal["cuda", "webgpu"]
CUDA, CPU, WEBGPU = "CUDAExecutionProvider", "CPUExecutionProvider", "WebGpuExecutionProvider"
CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}
WEBGPU_OPTIONS = {"powerPreference": "high-performance"}
_SOFTWARE_VENDORS = (0x1414,)
"""The PCI vendor ids of adapters that only imitate a GPU on the CPU, such as Microsoft's Basic Render Driver."""

onnxruntime.disable_telemetry_events()
onnxruntime.set_default_logger_severity(4)
_start_lock = threading.Lock()


class GpuUnavailableError(Exception):
    """A GPU cannot be used. The message is a sentence that says why."""


def open_on_cpu(model: bytes, threads: int) -> Session:
    """Open an ONNX model on the CPU. `threads` is the number for one run, and 0 means one for each core."""
    return _open(model, _options(threads), [CPU])


def check_present(gpu: Gpu, *, allow_software: bool) -> None:
    """Raise `GpuUnavailableError` if this computer has no such GPU. This is quick, and does not start the GPU."""
    if gpu == "webgpu":
        if not _webgpu_adapters(allow_software):
            raise GpuUnavailableError("No graphics card was found that WebGPU can use.")
        return
    libraries = Path(onnxruntime.__file__).with_name("capi")
    if CUDA not in onnxruntime.get_available_providers() or not any(libraries.glob("*providers_cuda.*")):
        raise GpuUnavailableError("Only the full edition uses CUDA.")
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        raise GpuUnavailableError("No NVIDIA driver was found.") from None


def open_on_gpu(model: bytes, gpu: Gpu) -> Session:
    """Open an ONNX model on a GPU that has passed `check_present`."""
    options = _options(1)
    # onnxruntime prints its failures, and standard output may be reserved for JSON. The redirection is global: two
    # overlapping ones would restore each other's buffer and silence the process for good.
    with _start_lock, contextlib.redirect_stdout(io.StringIO()):
        if gpu == "webgpu":
            options.add_provider_for_devices(_webgpu_adapters(allow_software=True)[:1], WEBGPU_OPTIONS)
            return _open(model, options, None)
        _load_cuda()
        session = _open(model, options, [(CUDA, CUDA_OPTIONS), CPU])
    if CUDA not in session.get_providers():
        raise GpuUnavailableError(
            "The NVIDIA driver is older than version 580, or CUDA 13 or cuDNN 9 is missing. "
            "Installing Examiner with its 'gpu' option adds those two libraries."
        )
    return session


def error_cause(error: Exception) -> str:
    """Return the useful part of onnxruntime's error message, without its source file and C++ signature."""
    text = str(error).strip() or type(error).__name__
    telling = re.search(r"(CU\w+ failure|Failed to (allocate|load)|Available memory)[^;\n]*", text)
    return (telling[0] if telling else text.splitlines()[0]).strip()[:200]


def _options(threads: int) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # it would keep a block of memory for each batch size
    # Spinning threads would take the cores that the layout of the next page needs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


def _open(model: bytes, options: onnxruntime.SessionOptions, providers: list[Any] | None) -> Session:
    session = onnxruntime.InferenceSession(model, options, providers, enable_fallback=False)
    session.disable_fallback()
    return session


def _webgpu_adapters(allow_software: bool) -> list[Any]:
    """Return the devices that the WebGPU plug-in offers, with real graphics cards first."""

    def is_real(adapter: Any) -> bool:
        hardware = adapter.device
        return hardware.type == onnxruntime.OrtHardwareDeviceType.GPU and hardware.vendor_id not in _SOFTWARE_VENDORS

    offered = sorted(_webgpu_devices(), key=is_real, reverse=True)
    return [each for each in offered if allow_software or is_real(each)]


@cache
def _webgpu_devices() -> list[Any]:
    # The plug-in does not exist for every platform, and a second registration from another thread fails harmlessly.
    with contextlib.suppress(Exception):
        import onnxruntime_ep_webgpu

        onnxruntime.register_execution_provider_library("webgpu", onnxruntime_ep_webgpu.get_library_path())
    return [each for each in onnxruntime.get_ep_devices() if each.ep_name == WEBGPU]


def _load_cuda() -> None:
    """Load CUDA's libraries, which the full edition for Windows keeps in torch's folder.

    onnxruntime loads only some parts of cuDNN from there. cuDNN looks for its other parts on the PATH.
    """
    packages, own = Path(onnxruntime.__file__).parents[1], None
    if sys.platform == "win32":
        found = [*packages.glob("torch/lib/cudnn64*.dll"), *packages.glob("nvidia/cudnn/**/cudnn64*.dll")]
        if found and str(folder := found[0].parent) not in os.environ.get("PATH", "").split(os.pathsep):
            os.environ["PATH"] = os.pathsep.join([str(folder), os.environ.get("PATH", "")])
        own = str(found[0].parent) if found and found[0].parent.name == "lib" else None
    onnxruntime.preload_dlls(directory=own)
