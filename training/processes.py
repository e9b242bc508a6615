"""The processes that train together: one, or those that torchrun started."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

import torch
from torch import distributed

from examiner_app.workflow.batch import workers

from .errors import TrainingError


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


@contextmanager
def distributed_context(device: str) -> Iterator[DistributedContext]:
    if device == "cuda" and not torch.cuda.is_available():
        raise TrainingError("CUDA was asked for, and torch finds no usable GPU.")
    on_gpu = device != "cpu" and torch.cuda.is_available()
    place = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0))) if on_gpu else torch.device("cpu")
    if on_gpu:
        torch.cuda.set_device(place)
        torch.backends.cudnn.benchmark = True
    cores = ((os.cpu_count() or 1) if on_gpu else workers()) // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    loaders = max(1, cores - 1) if on_gpu else int(cores > torch.get_num_threads())
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield DistributedContext(place, loaders=min(loaders, 16))
        return
    backend = "nccl" if on_gpu and distributed.is_nccl_available() else "gloo"
    distributed.init_process_group(backend, timeout=timedelta(hours=24))  # reading a collection can take hours
    try:
        yield DistributedContext(place, distributed.get_rank(), distributed.get_world_size(), min(loaders, 16))
    finally:
        distributed.destroy_process_group()
