"""The `segment`, `identify` and `link` commands, which find words, rank known writers and group scans by writer."""

import argparse
import math
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from ..engine.model import Model, shipped_model
from ..engine.scope import STATABLE_SCRIPTS
from ..evidence.results import Ranking, ResultWarning
from ..evidence.series import link
from ..evidence.wording import VerbalScale, wording
from ..provenance import source_digests
from ..scans.page import ScanError
from ..workflow.batch import worker_count
from ..workflow.processes import processes
from . import tables
from .running import JsonObject, ScanFiles, add_device_option, add_scan_command, page_json, provenance_json, unreadable
from .writer_folders import background_in, stated_profiles


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the `segment`, `identify` and `link` commands to the parser."""
    add_scan_command(commands, "segment", "list the handwritten words of scans", _segment, tables.segments)
    purpose = "rank the known writers for each questioned scan"
    identify = add_scan_command(commands, "identify", purpose, _identify, tables.rankings)
    identify.add_argument(
        "--known", type=Path, required=True, help="a case, a collection, or a folder with a sub-folder for each writer"
    )
    purpose = "compare scans with one another, and group those that seem to have the same writer"
    for command in (identify, add_scan_command(commands, "link", purpose, _link, tables.series)):
        command.add_argument(
            "--background",
            type=Path,
            metavar="FOLDER",
            help="a sub-folder for each of about ten people who are not suspects, but learned to write as they did",
        )
        command.add_argument(
            "--script",
            choices=STATABLE_SCRIPTS,
            default="",
            metavar="NAME",
            help="the script of the scans, such as Latin",
        )
        command.add_argument("--model", type=Path, metavar="FILE", help="an ONNX model in place of the shipped one")
        add_device_option(command)


def _segment(options: argparse.Namespace, scan_files: ScanFiles) -> JsonObject:
    processes.expect(len(options.scans))
    found = scan_files.read(options.scans, lambda data: list(map(page_json, processes.lay_out(data))))
    results = [
        unreadable(name, each) | {"pages": []}
        if isinstance(each := found[name], ScanError)
        else {"file": name, "pages": each}
        for name in options.scans
    ]
    return {"results": results}


def _model(options: argparse.Namespace, files: int) -> Model:
    processes.expect(max(files, len(options.scans)), options.model or shipped_model())
    return Model.load(options.model, options.device, threads=max(1, worker_count() // max(files, 1)))


def _provenance(model: Model) -> JsonObject:
    return provenance_json(model, source_digests(), layout_version=model.card.layout_version)


def _identify(options: argparse.Namespace, scan_files: ScanFiles) -> JsonObject:
    from .known import Names, known_in  # only this command reads case files

    known = known_in(options, partial(_model, options), scan_files)
    failures = list(scan_files.failures)
    profiles = stated_profiles(scan_files, options.scans, known.model, options.script)
    read = {name: each for name, each in profiles.items() if not isinstance(each, ScanError)}
    before = len(scan_files.failures)
    rankings, results = dict(zip(read, known.rankings(list(read.values()), scan_files), strict=True)), []
    for name in options.scans:
        if isinstance(profile := profiles[name], ScanError):
            results.append(unreadable(name, profile) | {"words": 0, "warnings": [], "candidates": []})
        else:
            results.append(
                {"file": name, "words": profile.words if profile else 0} | _ranked(*rankings[name], known.scale)
            )
    warnings = _warnings([*failures, *scan_files.failures[before:], *known.writers.warnings], Names(known.contents))
    return _provenance(known.model) | {"warnings": warnings, "results": results}


def _warnings(warnings: Sequence[ResultWarning], name: Callable[[str], str]) -> list[JsonObject]:
    return [
        asdict(each) | {"writer": each.writer and name(each.writer), "documents": list(map(name, each.documents))}
        for each in warnings
    ]


def _ranked(ranking: Ranking, name: Callable[[str], str], scale: VerbalScale) -> JsonObject:
    candidates = [
        {
            "writer": name(each.writer),
            "score": each.score,
            "log10_lr": each.log10_lr,
            "wording": wording(each.log10_lr, scale),
            "at_limit": each.at_limit,
            "reference": each.reference or None,
            "withheld": each.withheld or None,
            "by_chance": each.by_chance,
        }
        for each in ranking.candidates
    ]
    return {
        "outcome": ranking.outcome,
        "reason": ranking.reason,
        "warnings": _warnings(ranking.warnings, name),
        "references": ranking.references,
        "candidates": candidates,
        "unlisted": ranking.unlisted,
    }


def _link(options: argparse.Namespace, scan_files: ScanFiles) -> JsonObject:
    model = _model(options, len(options.scans))
    background = background_in(options, model, scan_files)
    profiles = stated_profiles(scan_files, options.scans, model, options.script)
    # The keys are positions, since one path may be given twice.
    in_order = {str(index): profiles[name] for index, name in enumerate(options.scans)}
    readable = {key: None if isinstance(each, ScanError) else each for key, each in in_order.items()}
    series = link(readable, model.card.scope, background)
    warnings = [asdict(failure) for failure in scan_files.failures]
    for warning in series.warnings:
        if not any(isinstance(in_order[key], ScanError) for key in warning.documents):
            warnings.append(asdict(warning) | {"documents": [options.scans[int(key)] for key in warning.documents]})
    return _provenance(model) | {
        "files": options.scans,
        "scores": _matrix(series.scores),
        "log10_lrs": _matrix(series.log10_lrs),
        "groups": series.groups,
        "warnings": warnings,
    }


def _matrix(values: np.ndarray) -> list[list[float | None]]:
    return [[None if math.isnan(value) else round(value, 6) for value in row] for row in values.tolist()]
