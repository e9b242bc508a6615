"""What the benchmarks share: timing a process or the window's event loop, and peak memory. Linux only."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

EXAMINER = Path(sys.executable).with_name("examiner")
TICK_MS = 5


@dataclass(frozen=True)
class Run:
    """A finished process's output, its wall-clock and processor time in seconds, and its peak memory."""

    output: bytes
    seconds: float
    processor: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.processor:.1f} s of processor), {self.megabytes:.0f} MB at most"


def run(*command: str | Path) -> Run:
    """Run a command and measure it.

    A child's peak memory starts from its parent's, so call this from a small process.
    """
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed.")
    return Run(output, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def peak_megabytes() -> float:
    """Return this process's peak memory. getrusage is not used, because its figure is inherited from the parent."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def machine() -> str:
    """Describe the number of cores and their present load."""
    return f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f} at the start"


def run_until(done: Callable[[], object]) -> list[float]:
    """Run Qt's event loop until `done` returns something true, and return the milliseconds between its turns."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    loop, timer = QEventLoop(), QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
    gaps, last = [], time.monotonic()

    def tick() -> None:
        nonlocal last
        gaps.append(1000 * (time.monotonic() - last))
        last = time.monotonic()
        if done():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return gaps
