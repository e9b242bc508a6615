"""Runs an ONNX network, on a CUDA GPU if a test run there succeeds and on the CPU otherwise."""

import contextlib
import ctypes
import io
import os
import re
import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import onnxruntime

from .files import ModelError
from .shared_batches import SharedBatches

DeviceChoice = Literal["auto", "cuda", "cpu"]
CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}

onnxruntime.disable_telemetry_events()
onnxruntime.set_default_logger_severity(4)


_usual: DeviceChoice = "auto"
_cuda_start_lock = threading.Lock()
_OUT_OF_MEMORY = re.compile(r"bad.alloc|Failed to allocate|Cannot allocate|pthread_create failed", re.IGNORECASE)


class ModelMemoryError(ModelError, MemoryError):
    """There is too little memory to load or run a model. The model itself may be sound."""


def set_default_device(choice: DeviceChoice) -> None:
    """Set whether networks that this process loads with the device "auto" stay on the CPU or may use a GPU."""
    global _usual
    _usual = "cpu" if choice == "cpu" else "auto"


@dataclass(frozen=True)
class Device:
    """The device that a network runs on, with a sentence that explains why."""

    name: Literal["cuda", "cpu"]
    reason: str


class Runtime:
    """An ONNX inference session that several threads may share. If the GPU fails, the work continues on the CPU."""

    def __init__(self, model: bytes, threads: int = 0) -> None:
        self._model, self._threads, self._lock = model, threads, threading.Lock()
        try:
            self._cpu = self._session = self._open([CPU])
        except Exception as error:  # onnxruntime's errors share no base class of their own
            _check_memory(error)
            raise ModelError("The file is not a model in the ONNX format, or it is damaged.") from error
        self.metadata: dict[str, str] = self._cpu.get_modelmeta().custom_metadata_map
        self.inputs = [entry.name for entry in self._cpu.get_inputs()]
        self.input_shapes = [entry.shape for entry in self._cpu.get_inputs()]
        self.outputs = [entry.name for entry in self._cpu.get_outputs()]
        self.device = Device("cpu", "The program was set to use the CPU.")
        self._shared = SharedBatches(self._run)

    def choose(self, choice: DeviceChoice, warm_up: dict[str, np.ndarray]) -> None:
        """Select the device, using the `warm_up` inputs for a test run on the GPU.

        Call this only once, because it releases the model's bytes. It raises `ModelError` if "cuda" cannot be used.
        """
        on_cpu = (_usual if choice == "auto" else choice) == "cpu"
        obstacle, self._model = "" if on_cpu else _cuda_obstacle() or self._start_cuda(warm_up), b""
        if on_cpu:
            return
        if obstacle and choice == "cuda":
            raise ModelError(f"CUDA was asked for and cannot be used. {obstacle}")
        self.device = Device("cpu", obstacle) if obstacle else Device("cuda", "A test run on the GPU succeeded.")

    def run(self, outputs: list[str], feed: dict[str, np.ndarray]) -> list[np.ndarray]:
        """Return the named outputs for the inputs in `feed`.

        On a GPU, a network with a variable batch size combines the inputs of concurrent callers into shared batches.
        """
        shared = self.device.name == "cuda" and not isinstance(self.input_shapes[0][0], int)
        return self._shared.run(outputs, feed) if shared else self._run(outputs, feed)

    def _run(self, outputs: list[str], feed: dict[str, np.ndarray]) -> list[np.ndarray]:
        session = self._session
        try:
            return list(session.run(outputs, feed))
        except Exception as error:
            if session is self._cpu:
                _check_memory(error)
                raise ModelError(f"The model's network cannot be run: {_cause(error)}") from error
            with self._lock:
                self._session = self._cpu
                self.device = Device("cpu", f"The GPU failed, so the work continued on the CPU: {_cause(error)}")
            return list(self._cpu.run(outputs, feed))

    def _start_cuda(self, warm_up: dict[str, np.ndarray]) -> str:
        # onnxruntime prints its failures, and standard output may be reserved for JSON. The redirection is global:
        # two overlapping ones would restore each other's buffer and silence the process for good.
        with _cuda_start_lock, contextlib.redirect_stdout(io.StringIO()):
            try:
                _load_cuda()
                session = self._open([(CUDA, CUDA_OPTIONS), CPU])
                session.run(None, warm_up)
            except Exception as error:
                return f"CUDA did not start: {_cause(error)}"
        if CUDA not in session.get_providers():
            return (
                "The NVIDIA driver is older than version 580, or CUDA 13 or cuDNN 9 is missing. "
                "Installing Examiner with its 'gpu' option adds those two libraries."
            )
        self._session = session
        return ""

    def _open(self, providers: list) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # it would keep a block of memory for each batch size
        # Spinning threads would take the cores that the layout of the next page needs.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if providers != [CPU]:  # a GPU runs a network's integer layers in floating point, rounded in the same way
            options.add_session_config_entry("session.disable_quant_qdq", "1")
        session = onnxruntime.InferenceSession(self._model, options, providers, enable_fallback=False)
        session.disable_fallback()
        return session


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


def _cuda_obstacle() -> str:
    if CUDA not in onnxruntime.get_available_providers():
        return "This installation cannot use NVIDIA graphics cards, because its copy of onnxruntime lacks CUDA support."
    if not any(Path(onnxruntime.__file__).with_name("capi").glob("*providers_cuda.*")):
        return "Only the full edition uses a GPU."
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return "No NVIDIA driver was found."
    return ""


def _check_memory(error: Exception) -> None:
    """Raise `ModelMemoryError` if onnxruntime failed for lack of memory."""
    if isinstance(error, MemoryError) or _OUT_OF_MEMORY.search(str(error)):
        raise ModelMemoryError(
            "There is not enough free memory for the model. Close other programs and try again."
        ) from error


def _cause(error: Exception) -> str:
    """Return the useful part of an error message, without onnxruntime's source file and C++ signature."""
    text = str(error).strip() or type(error).__name__
    telling = re.search(r"(CU\w+ failure|Failed to (allocate|load)|Available memory)[^;\n]*", text)
    return (telling[0] if telling else text.splitlines()[0]).strip()[:200]
