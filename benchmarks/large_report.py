"""Times the reports of a large case: `python benchmarks/large_report.py [--letters 200]`.

The pages are blank and are not examined, so this times only the case record and the typesetting.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

from examiner_app.case import edits
from examiner_app.case.file import Case
from examiner_app.case.findings import opinions
from examiner_app.case.findings.case_state import case_state_digest
from examiner_app.case.records.contents import Change
from examiner_app.case.verify import verify_and_record
from examiner_app.report.pages import start_qt
from examiner_app.report.pdf import write_pdf, write_word
from examiner_app.report.saving import save_hand_over_copy
from examiner_app.workflow.intake import Arrival, import_files

WRITERS, LARGE_ORIGINAL = 12, 300_000_000


def timed(title: str, work: Callable[[], object]) -> None:
    """Run `work`, and print how many seconds it took."""
    start = time.perf_counter()
    work()
    print(f"{title}: {time.perf_counter() - start:.2f} s")


def fill(case: Case, letters: int) -> None:
    """Add blank exemplars and `letters` blank questioned documents, with an opinion on every pair."""
    scans = []
    for number in range(letters + WRITERS):
        Image.new("L", (400 + number, 560), 250).save(path := case.path.with_name(f"{number}.png"))
        scans.append(Arrival(path, f"Writer {number}" if number < WRITERS else None))
    import_files(case, scans)
    for each in case.contents.questioned:
        case.apply(opinions.write(case.contents, each.id, list(case.contents.writers), conclusion="Inconclusive"))


def longest_edit_during_verify(case: Case) -> float:
    """Return the longest time, in seconds, that an edit waits while a case with a large original is verified."""
    case.apply(Change("Add a large file", "", ()), originals=[os.urandom(LARGE_ORIGINAL)])
    waits: list[float] = []
    with ThreadPoolExecutor(1) as worker:
        check = worker.submit(verify_and_record, case)
        while not check.done():
            start = time.perf_counter()
            case.apply(edits.set_details(case.contents, reference=str(len(waits))))
            waits.append(time.perf_counter() - start)
            time.sleep(1)
        assert not check.result().problems
    return max(waits)


def main() -> None:
    """Run the benchmark, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--letters", type=int, default=200)
    start_qt()
    with tempfile.TemporaryDirectory() as folder, Case.create(Path(folder, "case.examiner")) as case:
        fill(case, parser.parse_args().letters)
        print(f"{len(case.contents.documents)} documents, {len(case.contents.opinions)} opinions")
        timed("Whether the case has changed since a signature", lambda: case_state_digest(case.contents))
        timed("PDF", lambda: write_pdf(case, Path(folder, "report.pdf")))
        timed("Word", lambda: write_word(case, Path(folder, "report.docx")))
        timed("Hand-over copy", lambda: save_hand_over_copy(case, Path(folder, "copy.examiner")))
        print(f"Longest edit while 300 MB are verified: {longest_edit_during_verify(case):.2f} s")


if __name__ == "__main__":
    main()
