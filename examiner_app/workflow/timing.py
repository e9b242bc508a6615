"""Measures how long each shipped network takes on each device."""

import time
from statistics import median

import numpy as np
from pydantic import BaseModel

from examiner_app.models.files import ModelError, packaged_network, resource_path
from examiner_app.models.runtime import DeviceChoice, Runtime

_BATCH_SIZE, _RUNS = 16, 7
"""The batch size for networks that take batches, and the number of timed runs."""


class Timing(BaseModel, frozen=True):
    """The median time of one network on one device. `input` is the shape of its largest input."""

    network: str
    device: str
    input: list[int]
    milliseconds: float

    def __str__(self) -> str:
        size = " by ".join(map(str, self.input))
        return f"{self.network:20}{self.device.upper():6}{self.milliseconds:8.2f} ms for {size}"


def time_networks(choice: DeviceChoice) -> list[Timing]:
    """Time each network on all cores of the CPU, and on the GPU if that works and `choice` allows it."""
    devices: list[DeviceChoice] = ["cpu"] if choice == "cpu" else ["cpu", "cuda"]
    names = sorted(path.name for path in resource_path(".").glob("*.onnx"))
    return [timing for name in names for device in devices if (timing := _time(name, device))]


def _time(network: str, device: DeviceChoice) -> Timing | None:
    runtime, rng, feed = Runtime(packaged_network(network)), np.random.default_rng(0), {}
    for name, shape in zip(runtime.inputs, runtime.input_shapes, strict=True):
        sizes = [each if isinstance(each, int) else 1 if name == "patches" else _BATCH_SIZE for each in shape]
        feed[name] = rng.random(sizes, np.float32) if len(sizes) > 1 else np.zeros(sizes, np.int64)
    try:
        runtime.choose(device, feed)
    except ModelError:
        return None
    seconds = []
    for _ in range(_RUNS):
        started = time.perf_counter()
        runtime.run(runtime.outputs, feed)
        seconds.append(time.perf_counter() - started)
    shape = max(feed.values(), key=np.size).shape
    return Timing(
        network=network, device=runtime.device.name, input=list(shape), milliseconds=round(1000 * median(seconds), 3)
    )
