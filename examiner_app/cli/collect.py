"""The command `collect`: making and adding to a standing collection."""

import argparse
import sys
from pathlib import Path

from ..case.errors import CaseError
from ..case.large_collection import LargeCollection
from ..engine.model import Model, ModelError
from ..scans.page import ScanError
from ..text import counted
from ..workflow.collecting import collect
from ..workflow.intake import enrolments
from .running import WRONG_CALL, terminal_task
from .tables import plain


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    command = commands.add_parser("collect", help="add known writers to a collection, and bring it up to date")
    command.add_argument("collection", type=Path, metavar="COLLECTION", help="a folder of case files, or a case file")
    command.add_argument("--known", type=Path, metavar="FOLDER", help="one sub-folder of scans for each writer")
    command.add_argument("--where", metavar="WRITER", help="print the file that holds this writer, to edit it")
    command.add_argument("--model", type=Path, metavar="FILE", help="an ONNX model in place of the shipped one")
    command.add_argument("--device", choices=["auto", "cuda", "cpu"], default="auto")
    command.set_defaults(run=_collect)


def _complain(text: str) -> None:
    print(plain(text), file=sys.stderr)


def _collect(options: argparse.Namespace) -> int:
    try:
        scans = enrolments(options.known) if options.known else []
        if options.known and all(each.passed_over for each in scans):
            raise ScanError(f"{options.known} holds no scans.")
        if not (scans or options.collection.exists()):
            raise CaseError(f"There is no collection {options.collection}. Give --known to make one.")
        model = Model.load(options.model, options.device, threads=1 if len(scans) > 1 else 0)
    except (ScanError, CaseError, ModelError) as error:
        _complain(f"examiner: {error}")
        return WRONG_CALL
    copies = []
    try:
        collection, failures = collect(
            options.collection, model, scans, terminal_task(), lambda *pair: copies.append(pair)
        )
    except (CaseError, ScanError) as error:
        _complain(f"{options.collection}: {error}")
        return 1
    problems = [f"{options.collection}: {each}" for each in collection.shortcomings()]
    problems += [f"{new} is the same writing as {old}. At least one writer is wrong." for new, old in copies]
    for problem in problems:
        _complain(problem)
    if options.where:
        return _where(collection, options.where)
    size = f"{counted(collection.writers, 'writer')} in {counted(len(collection.volumes), 'file')}"
    print(plain(f"{options.collection}: {size}"))
    return 1 if problems or not all(each.harmless for each in failures) else 0


def _where(collection: LargeCollection, writer: str) -> int:
    for volume in collection.index.volumes_with([writer]).values():
        print(plain(str(collection.volumes[volume].path)))
        return 0
    _complain(f"{collection.path} has no writer called {writer}.")
    return 1
