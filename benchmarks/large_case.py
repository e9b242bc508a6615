"""Imports a large case in the window, timing the event loop's stalls, then times opening it afresh. Linux only.

A quarter of the documents are exemplars. The rest are questioned, and are ranked and linked as a series.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from measuring import peak_megabytes, run_until
from PIL import Image

from examiner_app.actions.files import open_case
from examiner_app.actions.workspaces import WORKSPACES
from examiner_app.case.file import Case
from examiner_app.scans.files import find_scans_by_writer
from examiner_app.ui import launch
from examiner_app.ui.preferences import Preferences
from examiner_app.ui.window import MainWindow
from examiner_app.workflow.intake import Arrival
from examiner_app.workflow.processes import processes
from examiner_training.synthetic import write_page


def choose_scans(data: Path | None, count: int, folder: Path) -> list[Arrival]:
    """Take `count` scans from `data`, or write synthetic ones into `folder`. Every fourth is an exemplar."""
    if data:
        pages = [(writer, path) for writer, paths in find_scans_by_writer(data).items() for path in paths[:4]][:count]
    else:
        pages = [(str(number // 4), folder / f"{number}.png") for number in range(count)]
        for seed, (writer, path) in enumerate(pages):
            Image.fromarray(write_page(int(writer), seed).pixels).save(path, dpi=(300, 300))
    return [Arrival(path, None if number % 4 else writer) for number, (writer, path) in enumerate(pages)]


def time_import(case: Path, scans: list[Arrival], settings: Path) -> None:
    """Import and examine the scans in a window, and print the time, the event loop's stalls and the peak memory."""
    Case.create(case).close()
    window = launch.open_window(Preferences(settings), [case])
    run_until(lambda: window.session.settled)
    started = time.monotonic()
    window.importer.import_scans(lambda: scans)
    window.session.examine(series=True)
    gaps = np.array(run_until(lambda: window.session.settled))
    print(f"import: {len(window.session.contents.documents)} documents in {time.monotonic() - started:.0f} s")
    print(f"  longest stall {gaps.max():.0f} ms; 99.9% under {np.percentile(gaps, 99.9):.0f} ms")
    print(f"  {(gaps > 100).sum()} of {len(gaps)} turns over 100 ms; peak memory {peak_megabytes():.0f} MB")
    window.close()


def time_letters(window: MainWindow) -> None:
    """Print how long the open case takes to search for letters and to fill a letter chart."""
    started, search, settled = time.monotonic(), window.letters.search, lambda: window.session.settled
    run_until(settled)
    print(f"letters: all the text is at hand {time.monotonic() - started:.1f} s later")
    window.context.show_letters("find")
    for text in ("e", "th", "the", "government"):
        started = time.monotonic()
        search.text.setText(text)
        search.gallery.show_items(())
        search.refresh()
        gaps = run_until(lambda: search.gallery.items or settled())
        listed, gaps = time.monotonic() - started, gaps + run_until(settled)
        times = f"listed in {listed:.2f} s, drawn in {time.monotonic() - started:.2f} s, stall {max(gaps):.0f} ms"
        print(f"  {text}: {search.status.text().partition('.')[0]}, {times}")
    if transcript := window.letters.texts.of(window.letters.texts.documents[0]):
        started = time.monotonic()
        search.gallery.show_items(())
        search.search_by_example((transcript, *transcript.words[len(transcript.words) // 2].span))
        run_until(lambda: search.gallery.items or settled())
        print(f"  by example: listed in {time.monotonic() - started:.2f} s")
    started = time.monotonic()
    window.context.show_letters("fill")
    run_until(settled)
    print(f"  letter chart: filled and drawn in {time.monotonic() - started:.2f} s")


def time_opening(case: Path, settings: Path) -> None:
    """Print how long the case takes to open, and the peak memory after every workspace has been shown."""
    window = launch.open_window(Preferences(settings), [])
    run_until(lambda: window.session.settled)
    started = time.monotonic()
    open_case(window.context, case)
    run_until(lambda: window.page_workspace.front.page.scan and window.candidates.list.lines)
    print(f"open: page and ranking shown after {time.monotonic() - started:.2f} s, in a window that was running")
    time_letters(window)
    for name in WORKSPACES:
        window.context.go_to(name)
        run_until(lambda: window.session.settled)
    print(f"  peak memory after visiting every tab {peak_megabytes():.0f} MB; file {case.stat().st_size / 1e6:.0f} MB")
    window.close()


def main() -> None:
    """Run the benchmark, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="one sub-folder of scans a writer; default: synthetic pages")
    parser.add_argument("--documents", type=int, default=200)
    parser.add_argument("--keep", type=Path, metavar="CASE", help="write the case here")
    parser.add_argument("--open", type=Path, metavar="CASE", help="only time opening this case")
    arguments = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application, processes.allowed = launch.make_application(), True
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.open:
            time_opening(arguments.open, folder)
        else:
            case = arguments.keep or folder / "large.examiner"
            time_import(case, choose_scans(arguments.data, arguments.documents, folder), folder)
            sys.stdout.flush()
            subprocess.run([sys.executable, __file__, "--open", case], check=True)
    application.quit()


if __name__ == "__main__":
    main()
