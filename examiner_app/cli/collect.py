"""The `collect` command, which creates a collection of known writers or adds to one."""

import argparse
from pathlib import Path

from ..case.collections.large_collection import LargeCollection
from ..case.errors import CaseError
from ..engine.model import Model, ModelError
from ..scans.page import ScanError
from ..text import counted
from ..workflow.collecting import collect
from ..workflow.intake import enrolments
from .running import EXIT_FAILED, CommandError, add_device_option, ending_on, print_error, terminal_task
from .tables import plain


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the `collect` command to the parser."""
    command = commands.add_parser("collect", help="add known writers to a collection, and bring it up to date")
    command.add_argument("collection", type=Path, metavar="COLLECTION", help="a folder of case files, or a case file")
    command.add_argument("--known", type=Path, metavar="FOLDER", help="one sub-folder of scans for each writer")
    command.add_argument("--where", metavar="WRITER", help="print the file that holds this writer, to edit it")
    command.add_argument("--model", type=Path, metavar="FILE", help="an ONNX model in place of the shipped one")
    add_device_option(command)
    command.set_defaults(run=_collect)


def _collect(options: argparse.Namespace) -> int:
    with ending_on(ScanError, CaseError, ModelError):
        scans = enrolments(options.known) if options.known else []
        if options.known and all(each.passed_over for each in scans):
            raise ScanError(f"{options.known} holds no scans.")
        if not (scans or options.collection.exists()):
            raise CaseError(
                f"There is no collection {options.collection}. To create it, use --known with a folder of known "
                "writing."
            )
        model = Model.load(options.model, options.device, threads=1 if len(scans) > 1 else 0)
    copies = []
    with ending_on(CaseError, ScanError, subject=options.collection, status=EXIT_FAILED):
        collection, failures = collect(
            options.collection, model, scans, terminal_task(), lambda *pair: copies.append(pair)
        )
    problems = [(options.collection, each) for each in collection.shortcomings()]
    problems += [
        (new, f"This is the same writing as {old}. At least one of the two scans is filed under the wrong writer.")
        for new, old in copies
    ]
    for problem in problems:
        print_error(*problem)
    with ending_on(CaseError, subject=options.collection, status=EXIT_FAILED):
        if collection.missing and not (options.known or options.where):
            collection.index.forget(collection.missing)
            print("The program will no longer warn about the files that are missing from this collection.")
    if options.where:
        return _where(collection, options.where)
    size = f"{counted(collection.writers, 'writer')} in {counted(len(collection.volumes), 'file')}"
    print(plain(f"{options.collection}: {size}"))
    return EXIT_FAILED if problems or not all(each.harmless for each in failures) else 0


def _where(collection: LargeCollection, writer: str) -> int:
    for volume in collection.index.volumes_with([writer]).values():
        print(plain(str(collection.volumes[volume].path)))
        return 0
    raise CommandError(f"This collection has no writer called {writer}.", collection.path, EXIT_FAILED)
