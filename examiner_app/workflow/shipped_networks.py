"""Runs each shipped network on fixed inputs, to check its outputs and to time it on each device."""

import time
from statistics import median

import numpy as np
from pydantic import BaseModel

from examiner_app.models.files import ModelError, packaged_network, resource_path
from examiner_app.models.runtime import GPU_NAMES, DeviceChoice, Feed, Runtime, random_inputs

_BATCH_SIZE, _RUNS = 16, 7
"""The batch size for networks that take batches, and the number of timed runs."""
_PROJECTIONS = 6


class Timing(BaseModel, frozen=True):
    """The median time of one network on one device. `input` is the shape of its largest input."""

    network: str
    device: str
    input: list[int]
    milliseconds: float

    def __str__(self) -> str:
        size = " by ".join(map(str, self.input))
        return f"{self.network:20}{self.device.upper():7}{self.milliseconds:8.2f} ms for {size}"


def output_summaries() -> dict[str, list[float]]:
    """Return a few numbers that summarise each shipped network's outputs on the CPU, by the network's file name.

    They are random projections of the outputs, scaled so that a change of 1% in the outputs moves them by about 0.01.
    """
    summaries = {}
    for name in _network_names():
        runtime = Runtime(packaged_network(name), threads=1)
        values = np.concatenate([each.ravel() for each in runtime.run(runtime.outputs, _inputs_for(runtime, 1))])
        directions = np.random.RandomState(0).standard_normal((_PROJECTIONS, len(values)))
        summaries[name] = [round(float(each), 3) for each in directions @ values / np.linalg.norm(values)]
    return summaries


def time_networks(choice: DeviceChoice) -> list[Timing]:
    """Time each network on all cores of the CPU, and on each GPU that works and that `choice` allows."""
    devices: list[DeviceChoice] = ["cpu", *(gpu for gpu in GPU_NAMES if choice in ("auto", gpu))]
    return [timing for name in _network_names() for device in devices if (timing := _time(name, device))]


def _network_names() -> list[str]:
    return sorted(path.name for path in resource_path(".").glob("*.onnx"))


def _inputs_for(runtime: Runtime, batch: int) -> Feed:
    blank = {}
    for name, shape in zip(runtime.inputs, runtime.input_shapes, strict=True):
        sizes = [each if isinstance(each, int) else 1 if name == "patches" else batch for each in shape]
        blank[name] = np.zeros(sizes, np.float32 if len(sizes) > 1 else np.int64)
    return random_inputs(blank)


def _time(network: str, device: DeviceChoice) -> Timing | None:
    runtime = Runtime(packaged_network(network))
    feed = _inputs_for(runtime, _BATCH_SIZE)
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
