"""Times `examiner --sample` from the start of its process to a ranking on screen, and to the end of all its work."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measuring import machine, run_until

ROUNDS = 5


def open_sample(started: float) -> None:
    """Open the sample, and print the seconds from `started` to the window, the ranking and the end, and the stall."""
    from examiner_app.cli.main import allow_processes  # importing is part of what is timed

    allow_processes(["--sample"])
    from examiner_app.ui import launch
    from examiner_app.ui.preferences import Preferences

    application = launch.make_application()
    with tempfile.TemporaryDirectory() as folder:
        window = launch.open_window(Preferences(Path(folder)), [], sample=True)
        shown, gaps = time.time() - started, run_until(lambda: window.candidates.list.lines)
        ranked, gaps = time.time() - started, gaps + run_until(lambda: window.session.settled)
        print(shown, ranked, time.time() - started, max(gaps))
        window.session.shut_down()
        window.session.case.close()
    application.quit()


def main() -> None:
    """Run the benchmark, and print its results."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    if sys.argv[1:]:
        open_sample(float(sys.argv[1]))
        return
    print(machine())
    runs = [subprocess.check_output([sys.executable, __file__, str(time.time())]).split() for _ in range(ROUNDS)]
    shown, ranked, finished, stall = (median(map(float, each)) for each in zip(*runs, strict=True))
    print(f"Window {shown:.1f} s, ranking {ranked:.2f} s, all done {finished:.1f} s. Longest stall {stall:.0f} ms")


if __name__ == "__main__":
    main()
