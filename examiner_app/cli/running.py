"""What the commands that read scans do alike: reading the files, naming those that fail, and printing the answer."""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from ..engine.description import Profile
from ..engine.model import Model
from ..evidence.results import Caution, CautionKind, Outcome
from ..layout.model import PageLayout
from ..model_file import ModelError
from ..scans.page import ScanError
from ..scans.read import unread_in
from ..workflow.batch import for_each_file
from ..workflow.processes import processes
from ..workflow.task import Task
from . import tables

Result = TypeVar("Result")
Answer = dict[str, Any]
WRONG_CALL = 2


class WrongCall(Exception):
    """The arguments name something that cannot be used."""


class ScanFiles:
    """Reads files, shows progress, and names those that fail."""

    def __init__(self) -> None:
        self.failures: list[Caution] = []

    def fail(self, name: str, cause: str) -> None:
        self.failures.append(Caution(CautionKind.UNREADABLE, cause, None, (name,)))
        self.mention(name, cause)

    def mention(self, name: str, cause: str) -> None:
        print(tables.plain(f"{name}: {cause}"), file=sys.stderr)

    def read(self, names: Sequence[str], work: Callable[[bytes], Result]) -> dict[str, Result | ScanError]:
        results: dict[str, Result | ScanError] = {}
        names = list(dict.fromkeys(names))
        done = for_each_file([Path(name) for name in names], lambda data: (work(data), unread_in(data)))
        for name, result in zip(names, done, strict=True):
            if isinstance(result, ScanError):
                results[name] = result
                self.fail(name, str(result))
            else:
                results[name], unread = result
                for each in unread:
                    (self.mention if each.harmless else self.fail)(f"{name}/{each.name}", each.cause)
            if sys.stderr.isatty():
                print(
                    f"Read {len(results)} of {len(names)}",
                    end="\r" if len(results) < len(names) else "\n",
                    file=sys.stderr,
                )
        return results


def profiles_of(files: ScanFiles, names: Sequence[str], model: Model) -> dict[str, Profile | ScanError | None]:
    return files.read(names, lambda data: processes.profile(model, data))


def run_command(options: argparse.Namespace) -> int:
    files = ScanFiles()
    try:
        with closing(processes):
            answer = options.work(options, files)
    except (WrongCall, ModelError) as error:
        print(tables.plain(f"examiner: {error}"), file=sys.stderr)
        return WRONG_CALL
    print(json.dumps(answer, allow_nan=False) if options.json else "\n".join(map(tables.plain, options.table(answer))))
    return 1 if files.failures else 0


def unreadable(name: str, error: ScanError) -> Answer:
    return {"file": name, "outcome": Outcome.UNREADABLE, "error": str(error)}


def page_facts(page: PageLayout) -> Answer:
    return {
        "width": page.width,
        "height": page.height,
        "rotation": round(page.rotation, 2),
        "mirrored": any(region.mirrored for region in page.regions),
        "words": [{"box": word.box, "line": line} for line, _, word in page.numbered_words()],
        "left_out": [asdict(part) for part in page.left_out],
    }


def terminal_task() -> Task:
    """It shows progress on a terminal, and names each file that is passed over."""

    def show(done: int, total: int, text: str) -> None:
        if sys.stderr.isatty() and (total > 1 or not done):
            print(tables.plain(f"[{done + 1}/{total}] {text}" if total else text), file=sys.stderr)

    return Task(show, lambda failure: ScanFiles().mention(str(failure.path), failure.cause))
