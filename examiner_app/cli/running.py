"""The steps that all commands share: reading the files, naming those that fail, and printing the answer."""

import argparse
import glob
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

from ..evidence.results import Outcome, ResultWarning, WarningKind
from ..layout.elements import PageLayout
from ..models.base import LoadedModel
from ..models.files import ModelError
from ..models.runtime import DeviceChoice
from ..scans.files import find_scans, find_skipped_files
from ..scans.names import natural_order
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


@dataclass
class CommandError(Exception):
    """An error that ends a command with the exit status `status`, which by default means a usage error.

    The message shows `subject` (what the error concerns, such as a file) followed by `cause`.
    """

    cause: object
    subject: object = "examiner"
    status: int = EXIT_USAGE


@contextmanager
def ending_on(*kinds: type[Exception], subject: object = "examiner", status: int = EXIT_USAGE) -> Iterator[None]:
    """Return a context manager that re-raises the given exception types as a `CommandError`.

    `subject` and `status` are passed to that error. A MemoryError propagates unchanged if `status` is the one for usage
    errors.
    """
    try:
        yield
    except kinds as error:
        if isinstance(error, MemoryError) and status == EXIT_USAGE:
            raise
        raise CommandError(error, subject, status) from error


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
        print_error(name, cause)

    def names_in(self, folder: Path, scans: Mapping[str, Sequence[Path]]) -> list[str]:
        """Return the names of all the writers' scans that were found in a folder, and report every other file in it."""
        paths = [path for own in scans.values() for path in own]
        for each in find_skipped_files(folder, set(paths)) if paths else ():
            (print_error if each.harmless else self.fail)(str(each.path), each.cause)
        return list(map(str, paths))

    def named_by(self, argument: str) -> list[str]:
        """Return the files that an argument names: itself, the scans in a folder, or those that match a pattern.

        Windows leaves patterns for the program to expand. An argument that names no scan is returned as it is, so that
        reading it reports the cause.
        """
        if not os.path.lexists(argument):
            matches = sorted(map(Path, glob.glob(argument.replace("[", "[[]"))), key=natural_order)  # noqa: PTH207
            return [name for path in matches for name in self.named_by(str(path))] or [argument]
        if os.path.isdir(argument):  # noqa: PTH112  (unlike `Path.is_dir`, this never raises)
            return self.names_in(Path(argument), {"": find_scans(Path(argument))}) or [argument]
        return [argument]

    def read(
        self, names: Sequence[str], work: Callable[[bytes], _T], *, list_unread: bool = True
    ) -> dict[str, _T | ScanError]:
        """Apply `work` to the bytes of each file in parallel, and return each result or error by file name.

        With `list_unread`, the files inside a file that are not scans are reported too.
        """
        results: dict[str, _T | ScanError] = {}
        names = list(dict.fromkeys(names))
        done = for_each_file(
            [Path(name) for name in names],
            lambda data: (work(data), skipped_embedded_files(data) if list_unread else []),
            processes.close,
        )
        for name, result in zip(names, done, strict=True):
            if isinstance(result, ScanError):
                results[name] = result
                self.fail(name, str(result))
            else:
                results[name], unread = result
                for each in unread:
                    (print_error if each.harmless else self.fail)(f"{name}/{each.name}", each.cause)
            if sys.stderr.isatty():
                print(
                    f"Read {len(results)} of {len(names)}",
                    end="\r" if len(results) < len(names) else "\n",
                    file=sys.stderr,
                )
        return results


def add_scan_command(
    commands: "argparse._SubParsersAction[argparse.ArgumentParser]",
    name: str,
    purpose: str,
    work: Callable[[argparse.Namespace, ScanFiles], JsonObject],
    table: Callable[[JsonObject], Iterator[str]],
) -> argparse.ArgumentParser:
    """Add a command that takes scans, and return its parser.

    `work` computes the command's JSON answer, and `table` formats that answer as text for a terminal.
    """
    command = commands.add_parser(name, help=purpose)
    command.add_argument("scans", nargs="+", metavar="SCAN", help="a file, a folder of scans, or a pattern with * or ?")
    command.add_argument("--json", action="store_true", help="print one JSON object")
    command.set_defaults(run=run_command, work=work, table=table)
    return command


def run_command(options: argparse.Namespace) -> int:
    """Run a command's `work` function, print its answer as JSON or as a table, and return the exit status."""
    files = ScanFiles()
    options.scans = [name for argument in options.scans for name in files.named_by(argument)]
    with ending_on(ModelError), closing(processes):
        answer = options.work(options, files)
    print(json.dumps(answer, allow_nan=False) if options.json else "\n".join(map(tables.plain, options.table(answer))))
    return EXIT_FAILED if files.failures else 0


def provenance_json(model: LoadedModel, method: dict[str, str], **about: object) -> JsonObject:
    """Return the JSON fields that say which model, program version and device gave an answer.

    `about` holds extra fields to put in the model's entry.
    """
    return {
        "model": {"name": model.card.name, "sha256": model.sha256, **about},
        "method": method,
        "device": model.device.name,
        "device_reason": model.device.reason,
    }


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
