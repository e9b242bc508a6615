"""The device and the processes that train together: either one process, or those that torchrun started."""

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
from torch import distributed, nn
from torch.utils.data import DataLoader, IterableDataset

from examiner_app.workflow.batch import worker_count

from .errors import GpuError, TrainingError

MIN_FREE_GPU_BYTES = 2_000_000_000
MAX_LOADERS, MAX_LOADERS_ON_WINDOWS = 16, 3
"""On Windows each loader commits gigabytes for CUDA's libraries, so that many loaders exhaust the paging file."""


@dataclass(frozen=True)
class DistributedContext:
    """This process's device, and its `rank` among the `size` processes that train together. The default is one CPU."""

    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    rank: int = 0
    size: int = 1
    loaders: int = 0
    """How many processes prepare batches. On a CPU there is one, if the network's threads leave a core free."""
    stop: threading.Event = field(default_factory=threading.Event)

    def asked_to_stop(self) -> bool:
        """Return whether a signal has asked this process to stop."""
        return self.stop.is_set()

    def mixed_precision(self) -> torch.autocast:
        """Compute in float16 on a GPU, and in bfloat16 on a CPU that supports it.

        Other CPUs would emulate it slowly.
        """
        abilities = torch.cpu.get_capabilities()
        native = any(abilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
        return torch.autocast(self.device.type, enabled=self.device.type == "cuda" or native)

    def loss_scaler(self) -> torch.amp.GradScaler:
        """Create the scaler that keeps float16 gradients from underflowing on a GPU. On a CPU it does nothing."""
        return torch.amp.GradScaler(enabled=self.device.type == "cuda")

    def place(self, network: nn.Module) -> nn.Module:
        """Move a network to the device, in the channels-last layout in which convolutions are fastest."""
        return network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def load(self, batches: IterableDataset, loaders: int) -> Iterator:
        """Iterate over ready-made batches, which `loaders` worker processes prepare, or this process if that is 0.

        The workers are spawned, because a forked process hangs in the thread pool that it inherits from OpenCV.
        """
        context, pin = "spawn" if loaders else None, self.device.type == "cuda"
        return iter(DataLoader(batches, None, num_workers=loaders, pin_memory=pin, multiprocessing_context=context))

    def agree(self, value: float) -> float:
        """Return the first process's value in every process, so that all decide alike although their clocks differ."""
        if self.size == 1:
            return value
        shared = torch.tensor([float(value)], dtype=torch.float64, device=self.device)
        distributed.broadcast(shared, 0)
        return float(shared.item())

    @contextmanager
    def main_process_first(self) -> Iterator[None]:
        """Run the block in the first process before the others, which then find the files that it has written."""
        if self.rank:
            distributed.barrier()
        yield
        if self.size > 1 and not self.rank:
            distributed.barrier()

    @contextmanager
    def catch_stop_signals(self) -> Iterator[None]:
        """Within the block, make Ctrl+C and SIGTERM set `stop`, so that training can finish its step and save.

        If the block ends without acting on such a signal, KeyboardInterrupt is raised then.
        """
        before = {
            number: signal.signal(number, lambda *_: self.stop.set()) for number in (signal.SIGINT, signal.SIGTERM)
        }
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
        if self.stop.is_set():
            raise KeyboardInterrupt


def gpu_problem(place: torch.device) -> str:
    """Try a training step on a GPU, and return the reason why it cannot train, or an empty string if it can."""
    try:
        if (free := torch.cuda.mem_get_info(place)[0]) < MIN_FREE_GPU_BYTES:
            return f"It has {free / 1e9:.1f} GB of memory free, and training needs {MIN_FREE_GPU_BYTES / 1e9:.0f} GB."
        layer = torch.nn.Conv2d(8, 8, 3, device=place)
        with torch.autocast(place.type):
            layer(torch.ones(2, 8, 16, 16, device=place)).sum().backward()
        torch.cuda.synchronize(place)
    except RuntimeError as error:
        return _first_line(error)
    return ""


def _first_line(error: Exception) -> str:
    """Return the first line of an error's message, at most 200 characters long."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200]


@contextmanager
def distributed_context(device: str) -> Iterator[DistributedContext]:
    """Set up training on the device "auto", "cuda" or "cpu". Raise GpuError if the GPU fails, at the start or later."""
    if device == "cuda" and not torch.cuda.is_available():
        raise TrainingError("--device cuda was given, but torch cannot find a usable GPU.")
    if device == "cpu" or not torch.cuda.is_available():
        with _processes(torch.device("cpu")) as processes:
            yield processes
        return
    if obstacle := gpu_problem(place := torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))):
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
            raise GpuError(f"The GPU failed. {_first_line(error)}") from error
        raise


@contextmanager
def _processes(place: torch.device) -> Iterator[DistributedContext]:
    on_gpu = place.type == "cuda"
    cores = ((os.cpu_count() or 1) if on_gpu else worker_count()) // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    most = MAX_LOADERS_ON_WINDOWS if sys.platform == "win32" else MAX_LOADERS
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
