"""The `signature` command, which compares questioned signatures with known ones."""

import argparse
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from ..case.errors import CaseError
from ..case.file import Case
from ..case.findings.scale import verbal_scale
from ..case.holdings import Holdings
from ..evidence.wording import DEFAULT_SCALE, VerbalScale, ratio_text
from ..layout.elements import Box
from ..scans.files import find_scans_by_writer
from ..scans.page import ScanError
from ..signatures.comparison import KnownSignatures
from ..signatures.model import SignatureModel, signature_method
from ..signatures.results import SignatureComparison
from ..signatures.specimen import SignatureSpecimen
from ..signatures.wording import is_low_ratio, low_ratio_caveat, signature_reference_text, signature_wording
from ..workflow.batch import worker_pool
from ..workflow.signatures import by_signer, specimens_in_case, specimens_in_scan
from ..workflow.task import Task
from . import tables
from .known import check_usable_as_known
from .running import (
    CommandError,
    JsonObject,
    ScanFiles,
    add_device_option,
    add_scan_command,
    ending_on,
    provenance_json,
    unreadable,
)

_SpecimensBySigner = dict[str, dict[str, list[SignatureSpecimen]]]


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the `signature` command to the parser."""
    purpose = "compare each questioned signature with each person's known ones"
    command = add_scan_command(commands, "signature", purpose, _signature, _table)
    command.add_argument(
        "--known", type=Path, required=True, help="a case file, or a folder with one sub-folder for each signer"
    )
    command.add_argument("--model", type=Path, metavar="FILE", help="a signature model in place of the shipped one")
    add_device_option(command)


def _named(name: str, found: list[SignatureSpecimen]) -> list[SignatureSpecimen]:
    return [replace(each, document=name) for each in found]


def _read(names: list[str], model: SignatureModel, scans: ScanFiles) -> dict[str, list[SignatureSpecimen] | ScanError]:
    found = scans.read(names, lambda data: specimens_in_scan(model, data))
    return {name: each if isinstance(each, ScanError) else _named(name, each) for name, each in found.items()}


def _from_case(path: Path, model: SignatureModel, scans: ScanFiles) -> tuple[_SpecimensBySigner, VerbalScale]:
    with Case.open(path, read_only=True) as case:
        check_usable_as_known(case)
        holdings = Holdings(case)
        snapshot = holdings.snapshot()
        contents, name = snapshot.contents, snapshot.contents.name
        for key, cause in snapshot.unavailable.items():
            scans.fail(contents.collections[key].name, cause)
        found = specimens_in_case(holdings, contents, model, Task(), lambda key, cause: scans.fail(name(key), cause))
    signers: _SpecimensBySigner = {}
    for writer, documents in by_signer(contents, found).items():
        own = signers.setdefault(name(writer), {})
        for key, specimens in documents.items():
            label = f"{name(key)} ({len(own) + 1})" if name(key) in own else name(key)
            own[label] = _named(label, specimens)
    return signers, verbal_scale(contents.details)


def _from_folder(folder: Path, model: SignatureModel, scans: ScanFiles) -> tuple[_SpecimensBySigner, VerbalScale]:
    files = find_scans_by_writer(folder)
    found = _read(scans.names_in(folder, files), model, scans)
    return {
        writer: {str(path): each for path in own if not isinstance(each := found[str(path)], ScanError)}
        for writer, own in files.items()
    }, DEFAULT_SCALE


def _signature(options: argparse.Namespace, scans: ScanFiles) -> JsonObject:
    model = SignatureModel.load(options.model, options.device)
    with ending_on(ScanError, CaseError, subject=f"examiner: {options.known}"):
        signers, scale = (_from_case if options.known.is_file() else _from_folder)(options.known, model, scans)
    if not signers:
        raise CommandError(
            f"{options.known} has no known signatures. It must be a case, or hold a folder for each signer."
        )
    known = KnownSignatures(model, signers)
    warnings = [asdict(each) for each in (*scans.failures, *known.warnings)]
    found = _read(options.scans, model, scans)
    readable = {name: each for name, each in found.items() if not isinstance(each, ScanError)}

    def results_of(name: str) -> list[JsonObject]:
        if isinstance(each := found[name], ScanError):
            return [unreadable(name, each) | _result(name, SignatureComparison(None), scale, [])]
        rest = [other for other in each if _place(other) not in map(_place, picked[name])]
        compared = [known.compare(own, questioned) for own in picked[name]] or [known.compare(None)]
        return [_result(name, own, scale, rest) for own in compared]

    with worker_pool() as pool:
        picked = dict(zip(readable, pool.map(known.pick, readable.values()), strict=True))
        questioned = [each for own in picked.values() for each in own]
        results = [each for own in pool.map(results_of, options.scans) for each in own]
    return provenance_json(model, signature_method()) | {
        "reference": signature_reference_text(model.card.calibration),
        "caveat": low_ratio_caveat(model.card),
        "warnings": warnings,
        "results": results,
    }


def _place(specimen: SignatureSpecimen) -> tuple[int, Box]:
    return specimen.signature.page, specimen.signature.box


def _result(
    name: str, compared: SignatureComparison, scale: VerbalScale, passed_over: list[SignatureSpecimen]
) -> JsonObject:
    measured = asdict(compared.questioned) if compared.questioned else {}
    candidates = [
        {
            "writer": each.writer,
            "score": each.score,
            "log10_lr": each.log10_lr,
            "wording": signature_wording(each.log10_lr, scale),
            "at_limit": each.at_limit,
            "references": each.compared,
            "withheld": each.withheld or None,
        }
        for each in compared.candidates
    ]
    return {
        "file": name,
        "page": measured.get("page"),
        "box": measured.get("box"),
        "kind": measured.get("kind"),
        "origin": measured.get("origin"),
        "measures_doubt": measured.get("doubt") or None,
        "measures": {key: measured[key] for key in ("width", "height", "proportion", "slant", "rise") if measured},
        "passed_over": [{"page": each.signature.page, "box": each.signature.box} for each in passed_over],
        "copies": [
            {
                "file": e.other.document,
                "page": e.other.page,
                "box": e.other.box,
                "writer": e.writer,
                "misfit": e.misfit,
            }
            for e in compared.copies
        ],
        "warnings": [asdict(each) for each in compared.warnings],
        "candidates": candidates,
    }


def _table(answer: JsonObject) -> Iterator[str]:
    yield from tables.heading(answer)
    for result in answer["results"]:
        where = f", {result['kind']} on page {result['page'] + 1}, at {tuple(result['box'])}" if result["box"] else ""
        yield from ("", f"{result['file']}{where}" + (f": unreadable. {result['error']}" if "error" in result else ""))
        candidates = result["candidates"][: tables.SHOWN]
        width = max([len("Signer"), *(len(tables.plain(each["writer"])) for each in candidates)])
        if candidates:
            yield f"  {'Signer':{width}}  Known   Score  {'Likelihood ratio':20}  Finding"
        for each in candidates:
            score = "none" if each["score"] is None else f"{each['score']:z.3f}"
            figures = f"{each['references']:5}  {score:>6}  {ratio_text(each['log10_lr'], each['at_limit']):20}"
            yield f"  {tables.plain(each['writer']):{width}}  {figures}  {each['wording']}"
        if candidates and (cause := candidates[0]["withheld"]):
            yield f"  {cause}"
        if more := len(result["candidates"]) - len(candidates):
            yield f"  and {more} more, which --json lists"
        yield from tables.warning_lines(result)
    if any(is_low_ratio(each["log10_lr"]) for result in answer["results"] for each in result["candidates"]):
        yield from ("", f"A note on low ratios: {answer['caveat']}")
