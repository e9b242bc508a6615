"""The commands `segment`, `identify` and `link`."""

import argparse
import math
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from ..case.errors import CaseError
from ..engine.description import Profile
from ..engine.model import Model
from ..evidence.ranking import KnownWriters
from ..evidence.series import link
from ..evidence.wording import DEFAULT_SCALE, VerbalScale, wording
from ..provenance import method
from ..scans.files import passed_over_in, writers_in
from ..scans.page import ScanError
from ..workflow.batch import workers
from ..workflow.describe import describe_scan, lay_out_scan
from . import tables
from .cases import known_from_case
from .running import Answer, ScanFiles, WrongCall, page_facts, run_command, unreadable

Exemplars = dict[str, dict[str, Profile | None]]


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    for name, work, table, purpose in (
        ("segment", _segment, tables.segments, "list the handwritten words of scans"),
        ("identify", _identify, tables.rankings, "rank the known writers for each questioned scan"),
        ("link", _link, tables.series, "compare scans with one another, and group them by hand"),
    ):
        command = commands.add_parser(name, help=purpose)
        command.add_argument("scans", nargs="+", metavar="SCAN")
        if name == "identify":
            command.add_argument(
                "--known", type=Path, required=True, help="a case file, or a folder of writers' folders"
            )
        if name != "segment":
            command.add_argument("--model", type=Path, metavar="FILE", help="an ONNX model in place of the shipped one")
            command.add_argument("--device", choices=["auto", "cuda", "cpu"], default="auto")
        command.add_argument("--json", action="store_true", help="print one JSON object")
        command.set_defaults(run=run_command, work=work, table=table)


def _profiles(scans: ScanFiles, names: Sequence[str], model: Model) -> dict[str, Profile | ScanError | None]:
    return scans.read(names, lambda data: describe_scan(model, data, overlay=False).profile)


def _segment(options: argparse.Namespace, scan_files: ScanFiles) -> Answer:
    found = scan_files.read(options.scans, lambda data: list(map(page_facts, lay_out_scan(data))))
    results = []
    for name in options.scans:
        result = found[name]
        results.append(
            unreadable(name, result) | {"pages": []}
            if isinstance(result, ScanError)
            else {"file": name, "pages": result}
        )
    return {"results": results}


def _model(options: argparse.Namespace, files: int) -> Model:
    return Model.load(options.model, options.device, threads=max(1, workers() // max(files, 1)))


def _provenance(model: Model) -> Answer:
    about = {"name": model.card.name, "sha256": model.sha256, "layout_version": model.card.layout_version}
    return {"model": about, "method": method(), "device": model.device.name, "device_reason": model.device.reason}


def _known(options: argparse.Namespace, scan_files: ScanFiles) -> tuple[Model, Exemplars, VerbalScale]:
    try:
        if options.known.is_file():
            model = _model(options, len(options.scans))
            known, scale = known_from_case(options.known, model, scan_files.fail)
        else:
            files = {writer: list(map(str, scans)) for writer, scans in writers_in(options.known).items()}
            names, scale = [name for scans in files.values() for name in scans], DEFAULT_SCALE
            for each in passed_over_in(options.known, set(map(Path, names))) if names else ():
                (scan_files.mention if each.harmless else scan_files.fail)(str(each.path), each.cause)
            model = _model(options, len(names))
            read = {name: p for name, p in _profiles(scan_files, names, model).items() if not isinstance(p, ScanError)}
            known = {writer: {name: read[name] for name in scans if name in read} for writer, scans in files.items()}
    except (ScanError, CaseError) as error:
        raise WrongCall(f"{options.known}: {error}") from error
    if not known:
        raise WrongCall(f"{options.known} has no known writers. It must be a case, or hold a folder of scans for each.")
    return model, known, scale


def _identify(options: argparse.Namespace, scan_files: ScanFiles) -> Answer:
    model, exemplars, scale = _known(options, scan_files)
    known = KnownWriters(exemplars, model.card.scope)
    warnings = [asdict(warning) for warning in (*scan_files.failures, *known.warnings)]
    profiles, results = _profiles(scan_files, options.scans, model), []
    for name in options.scans:
        profile = profiles[name]
        if isinstance(profile, ScanError):
            results.append(unreadable(name, profile) | {"words": 0, "warnings": [], "candidates": []})
            continue
        ranking = known.rank(profile)
        candidates = [
            {
                "writer": each.writer,
                "score": each.score,
                "log10_lr": each.log10_lr,
                "wording": wording(each.log10_lr, scale),
                "at_limit": each.at_limit,
                "reference": each.reference or None,
                "withheld": each.withheld or None,
            }
            for each in ranking.candidates
        ]
        results.append(
            {
                "file": name,
                "words": profile.words if profile else 0,
                "outcome": ranking.outcome,
                "reason": ranking.reason,
                "warnings": [asdict(warning) for warning in ranking.warnings],
                "references": ranking.references,
                "candidates": candidates,
            }
        )
    return _provenance(model) | {"warnings": warnings, "results": results}


def _link(options: argparse.Namespace, scan_files: ScanFiles) -> Answer:
    model = _model(options, len(options.scans))
    profiles = _profiles(scan_files, options.scans, model)
    # Keyed by position, since one path may be given twice.
    in_order = {str(index): profiles[name] for index, name in enumerate(options.scans)}
    series = link({key: None if isinstance(p, ScanError) else p for key, p in in_order.items()}, model.card.scope)
    warnings = [asdict(failure) for failure in scan_files.failures]
    for warning in series.warnings:
        if not isinstance(in_order[warning.documents[0]], ScanError):
            warnings.append(asdict(warning) | {"documents": [options.scans[int(key)] for key in warning.documents]})
    scores = [[None if math.isnan(score) else round(score, 6) for score in row] for row in series.scores.tolist()]
    return _provenance(model) | {
        "files": options.scans,
        "scores": scores,
        "groups": series.groups,
        "warnings": warnings,
    }
