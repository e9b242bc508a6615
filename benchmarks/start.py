"""Times a program from its start until its window answers a key. Run it under xvfb-run; it needs xdotool."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from measuring import machine


def xdotool(*arguments: str) -> str:
    """Run xdotool, and return its output."""
    return subprocess.run(["xdotool", *arguments], capture_output=True, text=True, check=False).stdout.strip()


def wait_for(title: str) -> str:
    """Wait up to a minute for a visible window with this title, and return its id."""
    end = time.monotonic() + 60
    while not (window := xdotool("search", "--onlyvisible", "--name", title)):
        if time.monotonic() > end:
            raise TimeoutError(title)
        time.sleep(0.03)
    return window.split()[0]


def time_start(program: Path) -> tuple[float, float]:
    """Start the program, and return the seconds until its window shows and until F1 has opened the manual."""
    with tempfile.TemporaryDirectory() as home:
        started = time.monotonic()
        process = subprocess.Popen([program], env=os.environ | {"XDG_DATA_HOME": home})
        try:
            window = wait_for("New case")
            shown = time.monotonic() - started
            xdotool("windowfocus", "--sync", window, "key", "F1")
            wait_for("Manual")
            return shown, time.monotonic() - started
        finally:
            process.kill()
            process.wait()


def main() -> None:
    """Run the benchmark, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program = parser.parse_args().program
    print(machine())
    shown, answered = zip(*(time_start(program) for _ in range(5)), strict=True)
    print(f"Shown after {median(shown):.2f} s; manual open after {median(answered):.2f} s, {max(answered):.2f} at most")


if __name__ == "__main__":
    main()
