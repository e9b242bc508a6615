"""Times queries against a standing collection of generated profiles, and the window's stalls meanwhile."""

import argparse
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
from measuring import machine, peak_megabytes, run_until
from PIL import Image

from examiner_app.case import edits
from examiner_app.case.contents import Change, Step
from examiner_app.case.file import Case
from examiner_app.case.records import Document, Exhibit, PageSize, Record, Writer
from examiner_app.case.results import Reading
from examiner_app.engine.model import Model
from examiner_app.engine.pooling import unit
from examiner_app.layout.model import LAYOUT_VERSION
from examiner_app.provenance import reading_method
from examiner_app.ui import launch
from examiner_app.ui.preferences import Preferences
from examiner_app.workflow import examine
from examiner_app.workflow.describe import describe_scan
from examiner_app.workflow.intake import Arrival, take_in
from examiner_app.workflow.reading import read_documents
from examiner_app.workflow.task import Task
from examiner_training.synthetic import write_page

QUERIES = 6


def make(folder: Path, writers: int) -> None:
    """Each writer is a blend of three of the model's reference writers, with a page's worth of word thumbnails."""
    for number in range(QUERIES):
        Image.fromarray(write_page(number, number).pixels).save(folder / f"{number}.png")
    model, rng = Model.load(), np.random.default_rng(0)
    pattern = describe_scan(model, (folder / "0.png").read_bytes()).profile
    assert pattern
    cohort, rows = model.back_end.cohort, []
    records: list[Record] = []
    for number in range(writers):
        writer = Writer(name=f"Generated {number}")
        exhibit = Exhibit(sha256=f"{number:064x}", file_name="page.png", size=1, sheets=(PageSize(width=9, height=9),))
        document = Document(exhibit=exhibit.id, name=exhibit.file_name, pages=(0,), writer=writer.id)
        records += [writer, exhibit, document]
        vector = np.append(unit(cohort[rng.integers(len(cohort), size=3)].sum(0)), np.float32(0))
        thumbnails = rng.integers(256, size=(60, pattern.fingerprint.thumbnails.shape[1]), dtype=np.uint8)
        marks = replace(pattern.fingerprint, thumbnails=thumbnails, places=np.ones((60, 4), np.float32))
        reading = Reading(
            document=document.id,
            revision=document.revision,
            model=model.sha256,
            layout_version=LAYOUT_VERSION,
            words=60,
            amount=60,
            method=reading_method(),
        )
        profile = replace(pattern, vector=vector, words=60, amount=60, fingerprint=marks)
        rows.append((reading, profile.to_bytes()))
    with Case.create(folder / "collection.examiner") as case:
        case.apply(Change("Generate writers", "", tuple(Step(None, each) for each in records)))
        for reading, stored in rows:
            case.store_reading(reading, stored, None, "")
    with Case.create(folder / "case.examiner") as case:
        case.apply(edits.add_collection(case.contents, folder / "collection.examiner"))


def measure(folder: Path) -> None:
    window = launch.open_window(Preferences(folder), [folder / "case.examiner"])
    session, times = window.session, []
    run_until(lambda: session.settled)
    assert session.model
    for number in range(QUERIES - 1):
        take_in(session.case, [Arrival(folder / f"{number}.png")])
        read_documents(session.holdings, session.model, [session.case.contents.questioned[-1].id], Task())
        started = time.monotonic()
        examine.examine(session.holdings, session.model)
        times.append(time.monotonic() - started)
        run_until(lambda: session.settled)
    print(f"From a described page to its stored ranking: {median(times[1:]):.2f} s; the first time, {times[0]:.1f} s")
    started = time.monotonic()
    session.bring_in(lambda task: [Arrival(folder / f"{QUERIES - 1}.png")])
    stall = max(run_until(lambda: session.settled))
    print(f"A dropped page to its ranking in the window: {time.monotonic() - started:.1f} s")
    print(f"Longest stall {stall:.0f} ms; {peak_megabytes():.0f} MB at most")
    window.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writers", type=int, default=10_000)
    writers = parser.parse_args().writers
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    print(f"{writers} writers; {machine()}")
    with tempfile.TemporaryDirectory() as name:
        with ProcessPoolExecutor(1) as pool:
            pool.submit(make, Path(name), writers).result()
        application = launch.make_application()
        measure(Path(name))
        application.quit()


if __name__ == "__main__":
    main()
