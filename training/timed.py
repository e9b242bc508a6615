"""A run of so many minutes: its clock, its rate of learning, and its reports."""

import time
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from .processes import DistributedContext
from .progress import Progress

WARM_UP, REPORT_EVERY = 40, 200
"""In steps."""
DECAYING = 0.7
"""Over this last share of the run the rate falls to nothing."""


class TimedRun:
    """Iterating gives the share of the time that is spent, until all is or the run is asked to stop."""

    def __init__(
        self,
        optimisers: Sequence[tuple[torch.optim.Optimizer, float]],
        minutes: float,
        processes: DistributedContext,
        progress: Progress,
    ) -> None:
        """Each optimiser comes with its highest rate."""
        self._optimisers, self._seconds, self._processes, self._progress = optimisers, 60 * minutes, processes, progress
        self._done, self._steps, self._recent = 0.0, 0, list[list[float]]()

    def __iter__(self) -> Iterator[float]:
        began = time.monotonic()
        while (spent := time.monotonic() - began) < self._seconds and not self._processes.asked_to_stop():
            self._done = spent / self._seconds
            yield self._done

    def learn(self, losses: Mapping[str, Tensor]) -> None:
        """One step on their sum."""
        torch.stack(list(losses.values())).sum().backward()
        self._steps += 1
        for optimiser, rate in self._optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(1, self._steps / WARM_UP, (1 - self._done) / DECAYING)
            optimiser.step()
            optimiser.zero_grad()
        self._recent.append([loss.item() for loss in losses.values()])
        if self._steps % REPORT_EVERY == 0:
            means = ", ".join(f"{name} {mean:.3f}" for name, mean in zip(losses, np.mean(self._recent, 0), strict=True))
            self._progress.say("stage", f"{self._done:.0%} done. Losses: {means}")
            self._recent = []
