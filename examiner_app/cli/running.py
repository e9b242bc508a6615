"""The steps that all commands share: reading the files, naming those that fail, and printing the answer."""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar, get_args

from ..engine.description import Profile
from ..engine.model import Model
from ..evidence.results import Outcome, ResultWarning, WarningKind
from ..layout.elements import PageLayout
from ..model_file import ModelError
from ..runtime import DeviceChoice
from ..scans.page import ScanError
from ..scans.read import skipped_embedded_files
from ..workflow.batch import for_each_file
from ..workflow.processes import processes
from ..workflow.task import Task
from . import tables

_T = TypeVar("_T")
JsonObject = dict[str, Any]
EXIT_FAILED, EXIT_USAGE = 1, 2
"""The exit statuses for work that was not fully done, and for arguments that cannot be used."""


class UsageError(Exception):
    """The arguments name something that cannot be used."""


def print_error(subject: object, cause: object) -> None:
    """Print a problem to standard error, after the name of what it concerns."""
    print(tables.plain(f"{subject}: {cause}"), file=sys.stderr)


def add_device_option(command: argparse.ArgumentParser) -> None:
    """Add the `--device` option to a command."""
    command.add_argument("--device", choices=get_args(DeviceChoice), default="auto", help="where to run the models")


class ScanFiles:
    """Reads a command's files, shows the progress, and reports the files that fail."""

    def __init__(self) -> None:
        self.failures: list[ResultWarning] = []

    def fail(self, name: str, cause: str) -> None:
        """Report a file that cannot be used, and count it as a failure of the command."""
        self.failures.append(ResultWarning(WarningKind.UNREADABLE, cause, None, (name,)))
        self.mention(name, cause)

    def mention(self, name: str, cause: str) -> None:
        """Report a skipped file without counting it as a failure."""
        print_error(name, cause)

    def read(self, names: Sequence[str], work: Callable[[bytes], _T]) -> dict[str, _T | ScanError]:
        """Apply `work` to the bytes of each file in parallel, and return each result or error by file name."""
        results: dict[str, _T | ScanError] = {}
        names = list(dict.fromkeys(names))
        done = for_each_file(
            [Path(name) for name in names], lambda data: (work(data), skipped_embedded_files(data)), processes.close
        )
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
    """Return each file's handwriting profile, its error, or None if it has no handwriting."""
    return files.read(names, lambda data: processes.profile(model, data))


def run_command(options: argparse.Namespace) -> int:
    """Run a command's `work` function, print its answer as JSON or as a table, and return the exit status."""
    files = ScanFiles()
    try:
        with closing(processes):
            answer = options.work(options, files)
    except MemoryError:  # also a ModelError if a model ran out of memory, but no fault of the arguments
        raise
    except (UsageError, ModelError) as error:
        print_error("examiner", error)
        return EXIT_USAGE
    print(json.dumps(answer, allow_nan=False) if options.json else "\n".join(map(tables.plain, options.table(answer))))
    return EXIT_FAILED if files.failures else 0


def unreadable(name: str, error: ScanError) -> JsonObject:
    """Return the JSON result for a file that could not be read."""
    return {"file": name, "outcome": Outcome.UNREADABLE, "error": str(error)}


def page_json(page: PageLayout) -> JsonObject:
    """Return the JSON description of a page's layout."""
    return {
        "width": page.width,
        "height": page.height,
        "rotation": round(page.rotation, 2),
        "mirrored": any(region.mirrored for region in page.regions),
        "words": [{"box": word.box, "line": line} for line, _, word in page.numbered_words()],
        "left_out": [asdict(part) for part in page.left_out],
    }


def terminal_task() -> Task:
    """Return a task that shows its progress on a terminal and names each skipped file."""

    def show(done: int, total: int, text: str) -> None:
        if sys.stderr.isatty() and (total > 1 or not done):
            print(tables.plain(f"[{done + 1}/{total}] {text}" if total else text), file=sys.stderr)

    return Task(show, lambda failure: print_error(failure.path, failure.cause))
