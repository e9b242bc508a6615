"""The commands that work on case files: `new`, `resume`, `report`, `hand-over` and `verify`."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from examiner_app.case import edits
from examiner_app.case.blind import check_revealed
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.review.handover import HandOverPlan
from examiner_app.cli.running import EXIT_FAILED, CommandError, add_device_option, ending_on, print_error, terminal_task
from examiner_app.cli.tables import plain
from examiner_app.cli.verify import add_verify_command
from examiner_app.engine.model import Model, ModelError
from examiner_app.models.runtime import DeviceChoice
from examiner_app.report import exports
from examiner_app.report.saving import check_export, save_hand_over_copy
from examiner_app.scans.page import ScanError
from examiner_app.text import printable
from examiner_app.workflow.examine import examine
from examiner_app.workflow.intake import (
    Arrival,
    arrivals,
    background_enrolments,
    enrolments,
    import_files,
    unfinished_imports,
)


def add_commands(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the commands that work on case files to the parser."""
    new = subparsers.add_parser("new", help="make a case file from known writers and questioned scans")
    new.add_argument("case", type=Path, metavar="CASE")
    new.add_argument("--known", type=Path, metavar="FOLDER", help="one sub-folder of scans for each writer")
    new.add_argument("--background", type=Path, metavar="FOLDER", help="one sub-folder for each background writer")
    # Not "*": before Python 3.12 that matches nothing straight after CASE, and the scans after --known are refused.
    scans = new.add_argument(
        "scans", type=Path, nargs="+", default=[], metavar="SCAN", help="the questioned files or folders, if any"
    )
    scans.required = False
    new.add_argument("--signatures", action="store_true", help="treat all known and questioned scans as signatures")
    new.add_argument("--reference", default="", help="the laboratory's name or number for the case")
    new.add_argument("--examiner", default="", help="the examiner's name, for the audit trail and the report")
    new.set_defaults(run=_new)

    resume = subparsers.add_parser("resume", help="add the scans that an interrupted import did not reach")
    resume.add_argument("case", type=Path, metavar="CASE")
    resume.set_defaults(run=_resume)

    report = subparsers.add_parser("report", help="examine what is not yet examined, and write the report")
    report.add_argument("case", type=Path, metavar="CASE")
    report.add_argument(
        "out",
        type=Path,
        metavar="OUT",
        help="a .pdf or .docx file for the report, or a .csv or .json file for an export",
    )
    report.add_argument("--trail", action="store_true", help="write the audit trail alone, as a PDF")
    report.add_argument(
        "--model",
        metavar="FILE|shipped",
        help="the model to use; required to re-examine a case that another model examined",
    )
    report.add_argument("--replace", action="store_true", help="replace OUT even if it is not a report of this case")
    add_device_option(report)
    report.set_defaults(run=_report)

    copy = subparsers.add_parser("hand-over", help="write a copy of a case without anything redacted or masked")
    copy.add_argument("case", type=Path, metavar="CASE")
    copy.add_argument("out", type=Path, metavar="COPY")
    copy.add_argument("--replace", action="store_true", help="replace COPY, unless it is a case file")
    copy.add_argument("--unmasked", action="store_true", help="give files whole even if they have masked regions")
    copy.add_argument("--dry-run", action="store_true", help="only list what the copy would and would not hold")
    copy.set_defaults(run=_hand_over)

    add_verify_command(subparsers)


def _opened(path: Path) -> Case:
    with ending_on(CaseError, subject=path):
        return Case.open(path)


def _new(args: argparse.Namespace) -> int:
    known: list[Arrival] = []
    for folder, enrol in ((args.known, enrolments), (args.background, background_enrolments)):
        with ending_on(ScanError, subject=folder):
            known += (found := enrol(folder) if folder else [])
            if folder and all(each.passed_over for each in found):
                raise ScanError("The folder holds no scans.")
    with ending_on(CaseError, subject=args.case):
        case = Case.create(args.case)
    with case:
        if args.reference or args.examiner:
            reference, examiner = printable(args.reference), printable(args.examiner)
            case.apply(edits.set_details(case.contents, reference=reference, examiner=examiner))
        scans = [
            replace(each, signature=args.signatures and not each.background) for each in (*known, *arrivals(args.scans))
        ]
        return _import_scans(case, args.case, scans)


def _resume(args: argparse.Namespace) -> int:
    with _opened(args.case) as case:
        return _import_scans(case, args.case, unfinished_imports(case.contents))


def _import_scans(case: Case, name: Path, scans: Sequence[Arrival]) -> int:
    with ending_on(CaseError, subject=name, status=EXIT_FAILED):
        failures = import_files(case, scans, terminal_task())
    contents = case.contents
    questioned = len(contents.all_questioned)
    counts = f"known writers {len(contents.writers)}, exemplars {len(contents.documents) - questioned}"
    print(plain(f"{name}: {counts}, questioned documents {questioned}"))
    return 0 if all(each.harmless for each in failures) else EXIT_FAILED


def _write(case: Case, path: Path, model: str | None, replace: bool, trail: bool) -> None:
    write = {".csv": exports.write_csv, ".json": exports.write_json}.get(path.suffix.lower())
    if write:
        write(case, path, model=model, replace=replace)
    else:
        from examiner_app.report.pdf import REPORT_WRITERS  # the other commands must run without Qt's system libraries

        kind = "trail" if trail else "pdf" if path.suffix.lower() == ".pdf" else "word"
        REPORT_WRITERS[kind](case, path, model=model, replace=replace)


def _model_for(case: Case, choice: str | None, device: DeviceChoice) -> Model | None:
    """Load the chosen model. With no choice, load the shipped one, or return None if another made the results."""
    model = Model.load(Path(choice) if choice and choice != "shipped" else None, device)
    return model if choice or all(each.provenance.model == model.sha256 for each in case.contents.results) else None


def _report(args: argparse.Namespace) -> int:
    if args.out.suffix.lower() not in ((".pdf",) if args.trail else (".pdf", ".docx", ".csv", ".json")):
        raise CommandError(
            f"The name of the output file must end in .pdf{'' if args.trail else ', .docx, .csv or .json'}.", args.out
        )
    with _opened(args.case) as case:
        with ending_on(CaseError, subject=args.out), ending_on(ModelError, subject="Model"):
            check_export(case, args.out, replace=args.replace)
            model = _model_for(case, args.model, args.device)
        with ending_on(CaseError, ScanError, ModelError, subject=args.case, status=EXIT_FAILED):
            holdings = Holdings(case)
            if model and not args.trail:
                examine(holdings, model, terminal_task())
            _write(case, args.out, model.sha256 if model else None, args.replace, args.trail)
        problems = [(case.path.name, each) for each in case.alterations] + (
            [] if args.trail else _shortcomings(holdings)
        )
    for problem in problems:
        print_error(*problem)
    print(plain(f"Wrote {args.out}"))
    return EXIT_FAILED if problems else 0


def _shortcomings(holdings: Holdings) -> list[tuple[str, str]]:
    """Return the subject and description of each problem that makes a report incomplete."""
    case, snapshot = holdings.case, holdings.snapshot()
    contents = snapshot.contents
    found = [(contents.collections[key].name, cause) for key, cause in snapshot.unavailable.items()]
    found += [
        (each.label, f"{each.explanation} Run `examiner resume` to continue the import.") for each in contents.waiting
    ]
    found += [(record.name, text) for record, each in holdings.large.items() for text in each.shortcomings()]
    readings = {key: contents.model_output(key) for key in contents.documents}
    found += [(contents.name(key), each.error) for key, each in readings.items() if each and each.error]
    unranked = contents.candidate_writers and any(each.id not in contents.rankings for each in contents.questioned)
    checked = [each for each in contents.results if contents.candidate_writers or each is contents.series]
    if unranked or any(map(snapshot.out_of_date, checked)):
        advice = "To examine again, use --model with that model's file, or --model shipped for the built-in model."
        found.append(
            (case.path.name, f"Another model made this case's results, and some are missing or out of date. {advice}")
        )
    return found


def _hand_over(args: argparse.Namespace) -> int:
    with _opened(args.case) as case:
        with ending_on(CaseError, subject=args.out):
            check_revealed(case.contents)
            for name, held in HandOverPlan.of(case, unmasked=args.unmasked).summary():
                print(plain(f"{name}: {held}."))
            if args.dry_run:
                return 0
            save_hand_over_copy(case, args.out, replace=args.replace, unmasked=args.unmasked)
        for problem in case.alterations:
            print_error(args.case, problem)
    print(plain(f"Wrote {args.out}"))
    return EXIT_FAILED if case.alterations else 0
