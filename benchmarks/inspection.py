"""Times the inspection of single pages, and counts the findings on pages that are not known to be altered."""

import argparse
import statistics
import time
from collections import Counter
from pathlib import Path

from measuring import machine

from examiner_app.inspection.documents import inspect_document
from examiner_app.scans.files import find_scans_by_writer


def main() -> None:
    """Run the benchmark, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="a folder with one sub-folder of scans for each writer")
    parser.add_argument("--writers", type=int, default=25, help="the number of writers to take from each folder")
    arguments = parser.parse_args()
    print(machine())
    for folder in arguments.data:
        seconds, flagged = [], Counter[str]()
        for scans in list(find_scans_by_writer(folder).values())[: arguments.writers]:
            started = time.perf_counter()
            found = inspect_document(scans[0].read_bytes())
            seconds.append((time.perf_counter() - started) / len(found.pages))
            flagged.update({each.kind.value for each in found.findings})
        print(
            f"{folder.name}: {len(seconds)} files, a median of {statistics.median(seconds):.2f} s a page, at most "
            f"{max(seconds):.2f} s. Files with a finding: {dict(flagged) or 'none'}"
        )


if __name__ == "__main__":
    main()
