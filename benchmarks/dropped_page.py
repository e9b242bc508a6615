"""Times how long a scan dropped on the window takes to show its ranking and overlay, in the sample case."""

import argparse
import os
import tempfile
import time
from pathlib import Path
from statistics import median

from measuring import machine, run_until

from examiner_app.actions.scans import add_questioned_paths
from examiner_app.ui import launch
from examiner_app.ui.preferences import Preferences
from examiner_app.ui.window import MainWindow


def time_drop(window: MainWindow, scan: Path) -> float:
    """Drop a scan on the window, and return the seconds until its ranking and overlay are shown."""
    session, before, started = window.session, window.session.questioned, time.monotonic()
    add_questioned_paths(window.context, [scan])
    run_until(lambda: session.questioned != before and session.result and window.page_workspace.front.page.overlay)
    seconds = time.monotonic() - started
    run_until(lambda: session.settled)
    print(f"{scan.name}: {session.result.words if session.result else 0} words, {seconds:.2f} s", flush=True)
    return seconds


def main() -> None:
    """Run the benchmark, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", nargs="+", type=Path)
    scans = parser.parse_args().scans
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = launch.make_application()
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        window = launch.open_window(Preferences(Path(folder)), [], sample=True)
        run_until(lambda: window.session.settled)
        window.view.set(overlay="attention")
        times = [time_drop(window, scan) for scan in scans]
        print(f"median {median(times):.2f} s, longest {max(times):.2f} s")
        window.session.shut_down()
        window.session.case.close()
    application.quit()


if __name__ == "__main__":
    main()
