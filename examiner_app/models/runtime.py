"""Runs an ONNX network on the fastest device that gives the same results as the CPU."""

import os
import re
import time
from dataclasses import dataclass
from typing import Literal

import numpy as np

from . import sessions
from .files import ModelError
from .sessions import Gpu, GpuUnavailableError, Session, error_cause
from .shared_batches import SharedBatches, batch_size

Feed = dict[str, np.ndarray]
DeviceChoice = Literal["auto", "cuda", "webgpu", "cpu"]
GPU_NAMES: dict[Gpu, str] = {"cuda": "CUDA", "webgpu": "WebGPU"}
OUTPUT_TOLERANCE = 0.05
"""The most by which a GPU's output may differ from the CPU's, as a share of that output's Euclidean norm."""

_preferred: DeviceChoice = "auto"
_OUT_OF_MEMORY = re.compile(r"bad.alloc|Failed to allocate|Cannot allocate|pthread_create failed", re.IGNORECASE)


class ModelMemoryError(ModelError, MemoryError):
    """There is too little memory to load or run a model. The model itself may be sound."""


def set_default_device(choice: DeviceChoice) -> None:
    """Set the device for networks that this process loads with "auto". If it cannot be used, they use the CPU."""
    global _preferred
    _preferred = choice


def default_device() -> DeviceChoice:
    """Return the device that `set_default_device` set."""
    return _preferred


@dataclass(frozen=True)
class Device:
    """The device that a network runs on, with a sentence that explains why."""

    name: Gpu | Literal["cpu"]
    reason: str

    @property
    def is_gpu(self) -> bool:
        """Whether the device is a graphics processor."""
        return self.name != "cpu"


class Runtime:
    """An ONNX inference session that several threads may share. If the GPU fails, the work continues on the CPU."""

    def __init__(self, model: bytes, threads: int = 0) -> None:
        self._model, self._threads = model, threads
        try:
            self._cpu = self._session = sessions.open_on_cpu(model, threads)
        except Exception as error:  # onnxruntime's errors share no base class of their own
            _check_memory(error)
            raise ModelError("The file is not a model in the ONNX format, or it is damaged.") from error
        self.metadata: dict[str, str] = self._cpu.get_modelmeta().custom_metadata_map
        self.inputs = [entry.name for entry in self._cpu.get_inputs()]
        self.input_shapes = [entry.shape for entry in self._cpu.get_inputs()]
        self.outputs = [entry.name for entry in self._cpu.get_outputs()]
        self.device = Device("cpu", "The program was set to use the CPU.")
        self._shared = SharedBatches(self._run)

    def choose(self, choice: DeviceChoice, example: Feed) -> None:
        """Select the device, after a test run on random inputs that are shaped like those in `example`.

        Call this only once, because it releases the model's bytes. It raises `ModelError` if `choice` names a GPU that
        cannot be used. Only a GPU that is named may be slower than the CPU, or be imitated in software.
        """
        model, self._model = self._model, b""
        wanted = _preferred if choice == "auto" else choice
        if wanted == "cpu":
            return
        working: list[tuple[float, Gpu, Session]] = []
        obstacles = []
        for gpu in GPU_NAMES if wanted == "auto" else [wanted]:
            try:
                sessions.check_present(gpu, allow_software=wanted == gpu)
                session, time_share = self._try_gpu(model, gpu, example)
                working.append((time_share, gpu, session))
            except GpuUnavailableError as error:
                obstacles.append(str(error))
        if not working:
            if choice != "auto":
                raise ModelError(f"{GPU_NAMES[gpu]} was asked for and cannot be used. {obstacles[0]}")
            self.device = Device("cpu", " ".join(obstacles))
            return
        time_share, gpu, session = min(working, key=lambda each: each[0])
        if wanted == "auto" and time_share >= 1:
            self.device = Device("cpu", "The CPU was faster than the GPU in a test run.")
        else:
            self._session, self.device = session, Device(gpu, "A test run on the GPU gave the same results as the CPU.")

    def run(self, outputs: list[str], feed: Feed) -> list[np.ndarray]:
        """Return the named outputs for the inputs in `feed`.

        On a GPU, a network with a variable batch size combines the inputs of concurrent callers into shared batches.
        """
        shared = self.device.is_gpu and self._takes_batches
        return self._shared.run(outputs, feed) if shared else self._run(outputs, feed)

    @property
    def _takes_batches(self) -> bool:
        return not isinstance(self.input_shapes[0][0], int)

    def _run(self, outputs: list[str], feed: Feed) -> list[np.ndarray]:
        session = self._session
        try:
            return list(session.run(outputs, feed))
        except Exception as error:
            if session is self._cpu:
                _check_memory(error)
                raise ModelError(f"The model's network cannot be run: {error_cause(error)}") from error
            self._session = self._cpu
            self.device = Device("cpu", f"The GPU failed, so the work continued on the CPU: {error_cause(error)}")
            return self._run(outputs, feed)

    def _try_gpu(self, model: bytes, gpu: Gpu, example: Feed) -> tuple[Session, float]:
        """Return a session on the GPU, and the time that it takes for each input as a share of the CPU's time."""
        from .float_graph import without_quantization  # The onnx package is slow to import, and only a GPU needs it.

        feed = random_inputs(example)
        self._run(self.outputs, feed)
        started = time.perf_counter()
        expected = self._run(self.outputs, feed)
        # A session with one thread is used from every core at once.
        cpu_seconds = (time.perf_counter() - started) / ((os.cpu_count() or 1) if self._threads == 1 else 1)
        try:
            session = sessions.open_on_gpu(without_quantization(model), gpu)
            run = SharedBatches(session.run).run if self._takes_batches else session.run
            found = run(self.outputs, feed)  # The first run also compiles the GPU's programs, so it is not timed.
            started = time.perf_counter()
            run(self.outputs, feed)
        except GpuUnavailableError:
            raise
        except Exception as error:
            raise GpuUnavailableError(f"{GPU_NAMES[gpu]} did not start: {error_cause(error)}") from error
        gpu_seconds = (time.perf_counter() - started) * (_share_of_batch(feed) if self._takes_batches else 1)
        pairs = zip(found, expected, strict=True)
        if not all(np.linalg.norm(own - right) <= OUTPUT_TOLERANCE * np.linalg.norm(right) for own, right in pairs):
            raise GpuUnavailableError(f"{GPU_NAMES[gpu]} gave wrong results in a test.")
        return session, gpu_seconds / cpu_seconds


def random_inputs(example: Feed) -> Feed:
    """Return repeatable inputs of the same shapes, in which each image is scattered with short dark strokes."""
    rng = np.random.RandomState(0)  # Unlike the newer generators, it gives the same numbers in every NumPy version.

    def strokes(like: np.ndarray) -> np.ndarray:
        return np.resize((rng.random(-(-like.size // 4)) < 0.15).repeat(4), like.shape).astype(like.dtype)

    return {name: strokes(each) if each.dtype.kind == "f" else each for name, each in sorted(example.items())}


def _share_of_batch(feed: Feed) -> float:
    return max(len(each) for each in feed.values()) / batch_size(feed)


def _check_memory(error: Exception) -> None:
    """Raise `ModelMemoryError` if onnxruntime failed for lack of memory."""
    if isinstance(error, MemoryError) or _OUT_OF_MEMORY.search(str(error)):
        raise ModelMemoryError(
            "There is not enough free memory for the model. Close other programs and try again."
        ) from error
