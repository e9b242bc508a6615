"""Kills a writing process at random moments, changes stored bytes at random, and counts what goes wrong.

It needs `fork`, so it does not run on Windows.
"""

import argparse
import os
import random
import shutil
import signal
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from PIL import Image

from examiner_app.case import edits
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import Exhibit, PageSize
from examiner_app.case.records.base import sha256
from examiner_app.case.records.results import ModelOutput
from examiner_app.case.verify import verify
from examiner_app.engine.model import Model
from examiner_app.workflow.examine import import_and_examine
from examiner_app.workflow.intake import Arrival
from examiner_training.synthetic import write_page

PAGE = 4096
TREE_PAGES = (2, 5, 10, 13)
"""The first bytes of SQLite's pages of rows and indexes. The other pages hold the overflow of large values."""


def make_case(folder: Path) -> Path:
    """Create a small examined case in `folder`, and return its path."""
    scans = []
    for number, writer in enumerate(("A", "B", None, None)):
        Image.fromarray(write_page(number % 2, number, lines=3, width=1400).pixels > 150).save(folder / f"{number}.png")
        scans.append(Arrival(folder / f"{number}.png", writer))
    with Case.create(folder / "sound.examiner") as case:
        import_and_examine(Holdings(case), Model.load(device="cpu"), scans)
        case.apply(edits.write_opinion(case.contents, case.contents.questioned[0].id, "Inconclusive", "Too short."))
    return case.path


def work_until_killed(path: Path, told: int) -> None:
    """Add exhibits and model output to a case, writing a byte to the descriptor `told` after each is stored."""
    with Case.open(path) as case:
        for number in range(1000):
            data = os.urandom(random.choice([100, 300_000]))
            size = (PageSize(width=9, height=9),)
            exhibit = Exhibit(sha256=sha256(data), file_name=f"new {number}", size=len(data), sheets=size)
            change = edits.add_exhibit(case.contents, exhibit, "A")
            case.apply(change, originals=[data], thumbnails={(exhibit.sha256, 0): b"picture"})
            os.write(told, b"x")
            key = change.steps[-1].record.id
            reading = ModelOutput(document=key, revision="", model="m", layout_version=1, words=1, amount=1, method="m")
            case.store_model_output(reading, data[:99], data, "", data[:999])
            os.write(told, b"r")


def after_a_kill(path: Path, rng: random.Random) -> str:
    """Kill a process while it writes to the case, and return whether all its finished work survived."""
    listen, told = os.pipe()
    if (child := os.fork()) == 0:
        try:
            work_until_killed(path, told)
        finally:
            os._exit(1)
    os.close(told)
    time.sleep(rng.uniform(0, 0.08))
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    with os.fdopen(listen, "rb") as pipe:
        done, half_done = pipe.read(), Path(f"{path}-journal").exists()
    with Case.open(path) as case:
        added = sum(each.name.startswith("new") for each in case.contents.documents.values())
        read = sum(each.model == "m" for each in case.contents.model_outputs.values())
        if case.read_only or added < done.count(b"x") or read < done.count(b"r") or verify(path).problems:
            return "LOST OR UNSOUND"
    return "sound, killed within a transaction" if half_done else "sound, killed between two"


def shown(path: Path) -> tuple[object, bool]:
    """Return everything that a window or report could show of the case, and whether the case reports an alteration."""
    with Case.open(path, read_only=True) as case:
        contents = case.contents
        large = [
            (case.original(each.sha256), case.thumbnail(each.sha256, 0)) for each in contents.exhibits.values()
        ] + [(case.profile(key), case.description(key)) for key in contents.model_outputs]
        layouts = [case.layout(each.layout_key) for each in contents.model_outputs.values()]
        small = [getattr(contents, name) for name in contents.__dataclass_fields__]
        history = [(case.history(each.id), case.inputs(contents.rankings[each.id])) for each in contents.questioned]
        return (small, large, layouts, history, case.trail()), bool(case.alterations)


def after_a_changed_byte(path: Path, sound: object, rng: random.Random) -> str:
    """Change one byte of the case, and return whether that was noticed. `sound` is what the intact case shows."""
    data = bytearray(path.read_bytes())
    trees = [start for start in range(0, len(data), PAGE) if start == 0 or data[start] in TREE_PAGES]
    place = rng.choice(trees) + rng.randrange(PAGE) if rng.random() < 0.7 else rng.randrange(len(data))
    data[place] ^= rng.randrange(1, 256)
    path.write_bytes(data)
    with suppress(CaseError):
        seen, noticed = shown(path)
        if not noticed and seen != sound:
            return "UNNOTICED"
        if not noticed:
            return "nothing shown changed; verify notices" if verify(path).problems else "nothing shown changed"
    return "noticed on use"


def main() -> None:
    """Run the benchmark, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--changes", type=int, default=500)
    options, rng = parser.parse_args(), random.Random(0)
    with tempfile.TemporaryDirectory() as name:
        original, copy = make_case(Path(name)), Path(name, "copy.examiner")
        sound, _ = shown(original)
        changes = Counter(
            after_a_changed_byte(shutil.copyfile(original, copy), sound, rng) for _ in range(options.changes)
        )
        print(f"{options.changes} changed bytes: {dict(changes)}", flush=True)
        kills = Counter(after_a_kill(shutil.copyfile(original, copy), rng) for _ in range(options.kills))
        print(f"{options.kills} kills: {dict(kills)}")


if __name__ == "__main__":
    main()
