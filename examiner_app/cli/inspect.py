"""The `inspect` command, which points at signs that a document was altered."""

import argparse
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

from ..inspection.documents import Inspection, inspect_document, inspect_together
from ..inspection.wording import NOTHING_FOUND, fact_rows
from ..layout.elements import PageLayout
from ..scans.page import Page, ScanError
from ..workflow.processes import processes
from .running import JsonObject, ScanFiles, add_scan_command, unreadable


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the `inspect` command to the parser."""
    add_scan_command(commands, "inspect", "point at signs that scans or files were altered", _inspect, _table)


def _lay_out(page: Page) -> PageLayout:
    return processes.lay_out(page)[0]


def _inspect(options: argparse.Namespace, scan_files: ScanFiles) -> JsonObject:
    # An inspection lists the unread files inside a file itself, and accepts a Word file that holds no scan.
    found = scan_files.read(options.scans, partial(inspect_document, lay_out=_lay_out), list_unread=False)
    together = inspect_together({name: each for name, each in found.items() if not isinstance(each, ScanError)})
    results = [
        unreadable(name, each) | {"findings": []}
        if isinstance(each := found[name], ScanError)
        else _result(name, together[name])
        for name in options.scans
    ]
    return {"results": results}


def _result(name: str, inspection: Inspection) -> JsonObject:
    return {
        "file": name,
        "findings": [asdict(each) | {"view": each.view and each.view.steps()} for each in inspection.findings],
        "notes": [*inspection.notes, *[NOTHING_FOUND] * (not inspection.findings)],
        "facts": fact_rows(inspection.files, dict(enumerate(inspection.pages))),
        "files": [asdict(each) | {"properties": dict(each.properties)} for each in inspection.files],
        "pages": [asdict(each) for each in inspection.pages],
    }


def _table(answer: JsonObject) -> Iterator[str]:
    for result in answer["results"]:
        if "error" in result:
            yield f"{result['file']}: unreadable. {result['error']}"
            continue
        yield f"{result['file']}:"
        yield from (f"  {title}: {text}" for title, text in result["facts"])
        for each in result["findings"]:
            place = "" if each["page"] is None else f", page {each['page'] + 1}"
            place += ", at x {}, y {}, {} by {} pixels".format(*each["box"]) if each["box"] else ""
            yield f"  Finding ({each['kind']}{place}): {each['message']}"
        yield from (f"  Note: {note}" for note in result["notes"])
