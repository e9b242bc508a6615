"""The processes that train together: one, or those that torchrun started."""

import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

import torch
from torch import distributed

from examiner_app.workflow.batch import workers

from .errors import GpuError, TrainingError

LEAST_FREE_MEMORY = 2_000_000_000
MOST_LOADERS, MOST_LOADERS_ON_WINDOWS = 16, 3
"""On Windows each loader commits gigabytes for CUDA's libraries, and many exhaust the paging file."""


@dataclass(frozen=True)
class DistributedContext:
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    rank: int = 0
    size: int = 1
    loaders: int = 0
    """Processes that prepare batches. On a CPU there is one only if the network's threads leave a core free."""
    stop: threading.Event = field(default_factory=threading.Event)

    def asked_to_stop(self) -> bool:
        return self.stop.is_set()

    def mixed_precision(self) -> torch.autocast:
        """Half precision on a GPU, and bfloat16 on a CPU that has instructions for it. Others emulate it slowly."""
        abilities = torch.cpu.get_capabilities()
        native = any(abilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
        return torch.autocast(self.device.type, enabled=self.device.type == "cuda" or native)

    def agree(self, value: float) -> float:
        """The first process's value, since each has its own clock."""
        if self.size == 1:
            return value
        shared = torch.tensor([float(value)], dtype=torch.float64, device=self.device)
        distributed.broadcast(shared, 0)
        return float(shared.item())

    @contextmanager
    def first_goes_first(self) -> Iterator[None]:
        """The others wait, and then find what the first has left in the run's folder."""
        if self.rank:
            distributed.barrier()
        yield
        if self.size > 1 and not self.rank:
            distributed.barrier()

    @contextmanager
    def stopping_gently(self) -> Iterator[None]:
        """Ctrl+C or a request to terminate ends the step in hand and saves a checkpoint first."""
        before = {
            number: signal.signal(number, lambda *_: self.stop.set()) for number in (signal.SIGINT, signal.SIGTERM)
        }
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)


def gpu_obstacle(place: torch.device) -> str:
    """Why a card that torch counts cannot train, or "" if a step of training runs on it."""
    try:
        if (free := torch.cuda.mem_get_info(place)[0]) < LEAST_FREE_MEMORY:
            return f"It has {free / 1e9:.1f} GB of memory free, and training needs {LEAST_FREE_MEMORY / 1e9:.0f}."
        layer = torch.nn.Conv2d(8, 8, 3, device=place)
        with torch.autocast(place.type):
            layer(torch.ones(2, 8, 16, 16, device=place)).sum().backward()
        torch.cuda.synchronize(place)
    except RuntimeError as error:
        return first_line(error)
    return ""


def first_line(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200]


@contextmanager
def distributed_context(device: str) -> Iterator[DistributedContext]:
    """Raises GpuError for a card that cannot train, at the start or later."""
    if device == "cuda" and not torch.cuda.is_available():
        raise TrainingError("CUDA was asked for, and torch finds no usable GPU.")
    if device == "cpu" or not torch.cuda.is_available():
        with _processes(torch.device("cpu")) as processes:
            yield processes
        return
    if obstacle := gpu_obstacle(place := torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))):
        raise GpuError(f"The GPU cannot train. {obstacle}")
    torch.cuda.set_device(place)
    torch.backends.cudnn.benchmark = True
    try:
        with _processes(place) as processes:
            yield processes
    except RuntimeError as error:
        if isinstance(error, torch.OutOfMemoryError | torch.AcceleratorError) or re.search(
            "CUDA|cuDNN|CUBLAS", str(error)
        ):
            raise GpuError(f"The GPU failed. {first_line(error)}") from error
        raise


@contextmanager
def _processes(place: torch.device) -> Iterator[DistributedContext]:
    on_gpu = place.type == "cuda"
    cores = ((os.cpu_count() or 1) if on_gpu else workers()) // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    most = MOST_LOADERS_ON_WINDOWS if sys.platform == "win32" else MOST_LOADERS
    loaders = min(max(1, cores - 1), most) if on_gpu else int(cores > torch.get_num_threads())
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield DistributedContext(place, loaders=loaders)
        return
    backend = "nccl" if on_gpu and distributed.is_nccl_available() else "gloo"
    if sys.platform == "win32":
        os.environ.setdefault("USE_LIBUV", "0")  # torch's builds for Windows may lack it
    distributed.init_process_group(backend, timeout=timedelta(hours=24))  # reading a collection can take hours
    try:
        yield DistributedContext(place, distributed.get_rank(), distributed.get_world_size(), loaders)
    finally:
        distributed.destroy_process_group()
