"""The commands `segment`, `identify` and `link`."""

import argparse
import json
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from ..case.errors import CaseError
from ..engine.description import Profile
from ..engine.model import Model, ModelError
from ..evidence.ranking import KnownWriters
from ..evidence.results import Caution, CautionKind, Outcome
from ..evidence.series import link
from ..evidence.wording import DEFAULT_SCALE, VerbalScale, wording
from ..provenance import method
from ..scans.files import passed_over_in, writers_in
from ..scans.page import ScanError
from ..scans.read import unread_in
from ..workflow.batch import for_each_file, workers
from ..workflow.describe import describe_scan, lay_out_scan
from . import tables
from .cases import known_from_case

Result = TypeVar("Result")
Answer = dict[str, Any]
Exemplars = dict[str, dict[str, Profile | None]]
WRONG_CALL = 2


class WrongCall(Exception):
    """The arguments name something that cannot be used."""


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
        command.set_defaults(run=_run, work=work, table=table)


class _Reader:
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

    def profiles(self, names: Sequence[str], model: Model) -> dict[str, Profile | ScanError | None]:
        return self.read(names, lambda data: describe_scan(model, data, overlay=False).profile)


def _run(options: argparse.Namespace) -> int:
    reader = _Reader()
    try:
        answer = options.work(options, reader)
    except (WrongCall, ModelError) as error:
        print(tables.plain(f"examiner: {error}"), file=sys.stderr)
        return WRONG_CALL
    print(json.dumps(answer, allow_nan=False) if options.json else "\n".join(map(tables.plain, options.table(answer))))
    return 1 if reader.failures else 0


def _unreadable(name: str, error: ScanError) -> Answer:
    return {"file": name, "outcome": Outcome.UNREADABLE, "error": str(error)}


def _segment(options: argparse.Namespace, reader: _Reader) -> Answer:
    def pages(data: bytes) -> list[Answer]:
        return [
            {
                "width": page.width,
                "height": page.height,
                "rotation": round(page.rotation, 2),
                "mirrored": any(region.mirrored for region in page.regions),
                "words": [{"box": word.box, "line": line} for line, _, word in page.numbered_words()],
                "left_out": [asdict(part) for part in page.left_out],
            }
            for page in lay_out_scan(data)
        ]

    found = reader.read(options.scans, pages)
    results = []
    for name in options.scans:
        result = found[name]
        results.append(
            _unreadable(name, result) | {"pages": []}
            if isinstance(result, ScanError)
            else {"file": name, "pages": result}
        )
    return {"results": results}


def _model(options: argparse.Namespace, files: int) -> Model:
    return Model.load(options.model, options.device, threads=max(1, workers() // max(files, 1)))


def _provenance(model: Model) -> Answer:
    about = {"name": model.card.name, "sha256": model.sha256, "layout_version": model.card.layout_version}
    return {"model": about, "method": method(), "device": model.device.name, "device_reason": model.device.reason}


def _known(options: argparse.Namespace, reader: _Reader) -> tuple[Model, Exemplars, VerbalScale]:
    try:
        if options.known.is_file():
            model = _model(options, len(options.scans))
            known, scale = known_from_case(options.known, model, reader.fail)
        else:
            files = {writer: list(map(str, scans)) for writer, scans in writers_in(options.known).items()}
            names, scale = [name for scans in files.values() for name in scans], DEFAULT_SCALE
            for each in passed_over_in(options.known, set(map(Path, names))) if names else ():
                (reader.mention if each.harmless else reader.fail)(str(each.path), each.cause)
            model = _model(options, len(names))
            read = {name: p for name, p in reader.profiles(names, model).items() if not isinstance(p, ScanError)}
            known = {writer: {name: read[name] for name in scans if name in read} for writer, scans in files.items()}
    except (ScanError, CaseError) as error:
        raise WrongCall(f"{options.known}: {error}") from error
    if not known:
        raise WrongCall(f"{options.known} has no known writers. It must be a case, or hold a folder of scans for each.")
    return model, known, scale


def _identify(options: argparse.Namespace, reader: _Reader) -> Answer:
    model, exemplars, scale = _known(options, reader)
    known = KnownWriters(exemplars, model.card.scope)
    warnings = [asdict(warning) for warning in (*reader.failures, *known.warnings)]
    profiles, results = reader.profiles(options.scans, model), []
    for name in options.scans:
        profile = profiles[name]
        if isinstance(profile, ScanError):
            results.append(_unreadable(name, profile) | {"words": 0, "warnings": [], "candidates": []})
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


def _link(options: argparse.Namespace, reader: _Reader) -> Answer:
    model = _model(options, len(options.scans))
    profiles = reader.profiles(options.scans, model)
    # Keyed by position, since one path may be given twice.
    in_order = {str(index): profiles[name] for index, name in enumerate(options.scans)}
    series = link({key: None if isinstance(p, ScanError) else p for key, p in in_order.items()}, model.card.scope)
    warnings = [asdict(failure) for failure in reader.failures]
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
