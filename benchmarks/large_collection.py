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
from generated_collection import repeat, vectors_in, write_volume
from measuring import EXAMINER, machine, peak_megabytes, run, run_until
from PIL import Image

from examiner_app.case import edits
from examiner_app.case.collections.large_collection import LargeCollection
from examiner_app.case.file import Case
from examiner_app.case.records import Collection
from examiner_app.engine.description import Profile
from examiner_app.engine.model import Model
from examiner_app.engine.pooling import l2_normalize
from examiner_app.evidence.gallery import Gallery
from examiner_app.evidence.ranking import KnownWriters
from examiner_app.evidence.shortlist import LISTED
from examiner_app.evidence.writing import Writing
from examiner_app.ui import launch
from examiner_app.ui.preferences import Preferences
from examiner_app.workflow import examine
from examiner_app.workflow.collecting import WRITERS_PER_FILE, collect
from examiner_app.workflow.describe import describe_scan
from examiner_app.workflow.inference import read_documents
from examiner_app.workflow.intake import Arrival, import_files
from examiner_app.workflow.shortlists import shortlists
from examiner_app.workflow.task import Task
from examiner_training.synthetic import write_page

QUERIES, AGREEMENT_QUERIES, NEW_WRITERS = 6, 100, 10


def make(folder: Path, volumes: int, times: int) -> None:
    for number in range(QUERIES + NEW_WRITERS):
        Image.fromarray(write_page(number, number).pixels).save(folder / f"{number}.png")
    model, path = Model.load(), folder / "collection"
    pattern = describe_scan(model, (folder / "0.png").read_bytes()).profile
    assert pattern
    if not path.exists():
        path.mkdir()
        for volume in range(volumes):
            write_volume(path, volume, model, pattern)
    started, collection = time.monotonic(), LargeCollection(path)
    collection.update(model)
    print(f"Bringing the index up to date: {time.monotonic() - started:.1f} s")
    if len(collection.volumes) < 2 * volumes:
        check_agreement(collection, volumes, model, pattern)
        repeat(path, times)
    (folder / "case.examiner").unlink(missing_ok=True)
    with Case.create(folder / "case.examiner") as case:
        case.apply(edits.add_collection(case.contents, path))


def check_agreement(collection: LargeCollection, volumes: int, model: Model, pattern: Profile) -> None:
    """With every writer scored exactly. Each query is a noisy copy of one of them."""
    scope = model.card.scope
    assert scope
    vectors, amounts = map(np.concatenate, zip(*(vectors_in(volume, model) for volume in range(volumes)), strict=True))
    picks = np.random.default_rng(0).integers(len(vectors), size=AGREEMENT_QUERIES)
    noisy = l2_normalize(vectors[picks] + vectors_in(volumes, model)[0][:AGREEMENT_QUERIES])
    queries, agreeing = [replace(pattern, vector=each) for each in noisy], 0
    everyone = Gallery(
        [Writing.of(replace(pattern, vector=v, amount=a), scope) for v, a in zip(vectors, amounts, strict=True)], scope
    )
    for query, shortlist in zip(
        queries, shortlists({Collection(name="", path=""): collection}, model, queries), strict=True
    ):
        names = {key: each.name for loan in shortlist.loans for key, each in loan.contents.writers.items()}
        listed = shortlist.beside(KnownWriters({}, scope)).rank(query, shortlist.unscored).candidates
        exact = everyone.compare(Writing.of(query, scope)).strengths
        agreeing += {int(names[each.writer]) for each in listed} == set(np.argsort(-exact)[:LISTED].tolist())
    print(f"The first {LISTED} are those of an exhaustive search in {agreeing} of {len(queries)} queries")


def time_adding(folder: Path) -> None:
    model, scans = Model.load(threads=1), [folder / f"{QUERIES + number}.png" for number in range(NEW_WRITERS)]
    with tempfile.TemporaryDirectory() as small:
        for name, path in (("a new collection", Path(small)), ("this one", folder / "collection")):
            started = time.monotonic()
            collect(path, model, [Arrival(each, f"{each.stem} {started}") for each in scans])
            print(f"Adding a writer to {name}: {(time.monotonic() - started) / NEW_WRITERS:.2f} s")
    started = time.monotonic()
    with Case.open(folder / "collection" / "00001.examiner", read_only=True) as case:
        print(f"Opening a file of {len(case.contents.writers)} writers: {time.monotonic() - started:.2f} s")


def measure(folder: Path) -> None:
    window = launch.open_window(Preferences(folder), [folder / "case.examiner"])
    session, times = window.session, []
    run_until(lambda: session.settled)
    assert session.model
    for number in range(QUERIES - 1):
        import_files(session.case, [Arrival(folder / f"{number}.png")])
        read_documents(session.holdings, session.model, [session.case.contents.questioned[-1].id], Task())
        started = time.monotonic()
        examine.examine(session.holdings, session.model)
        times.append(time.monotonic() - started)
        run_until(lambda: session.settled)
    print(f"From a described page to its stored ranking: {median(times[1:]):.2f} s; the first time, {times[0]:.2f} s")
    started = time.monotonic()
    window.importer.import_scans(lambda: [Arrival(folder / f"{QUERIES - 1}.png")])
    stall = max(run_until(lambda: session.settled))
    print(f"A dropped page to its ranking in the window: {time.monotonic() - started:.1f} s")
    print(f"Longest stall {stall:.0f} ms; {peak_megabytes():.0f} MB at most")
    window.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writers", type=int, default=100_000)
    parser.add_argument("--times", type=int, default=1, help="have each writer so many times, to save making more")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="make the collection here, or use the one there")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    print(f"{options.writers * options.times} writers; {machine()}", flush=True)
    with tempfile.TemporaryDirectory() as name:
        folder = options.keep or Path(name)
        with ProcessPoolExecutor(1) as pool:
            pool.submit(make, folder, options.writers // WRITERS_PER_FILE, options.times).result()
        print(f"identify: {run(EXAMINER, 'identify', '--known', folder / 'collection', folder / '1.png')}")
        application = launch.make_application()
        measure(folder)
        application.quit()
        time_adding(folder)


if __name__ == "__main__":
    main()
