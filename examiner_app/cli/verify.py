"""The `verify` command, which checks a case file, its signatures and its reports without the network."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.review.verification import CheckStatus, SignatureCheck, check_case_signatures, check_report_file
from examiner_app.case.verify import VerificationResult, verify
from examiner_app.cli.running import EXIT_FAILED, CommandError, ending_on, print_error
from examiner_app.cli.tables import plain
from examiner_app.scans.files import read_scan_file
from examiner_app.scans.page import ScanError
from examiner_app.text import counted, in_groups


def add_verify_command(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the `verify` command to the parser."""
    check = subparsers.add_parser("verify", help="check a case's originals, audit trail and signatures, or a report")
    check.add_argument("case", type=Path, metavar="CASE", help="a case file, a hand-over copy, or a report's PDF")
    check.add_argument("--report", type=Path, metavar="PDF", help="also check that this report was issued from CASE")
    check.add_argument("--json", action="store_true", help="print one JSON object")
    check.set_defaults(run=_verify)


def _read(path: Path) -> bytes:
    with ending_on(ScanError, subject=path):
        return read_scan_file(path)


def _verify(args: argparse.Namespace) -> int:
    if not args.case.is_file():
        raise CommandError("There is no such case file.", args.case)
    if args.case.suffix.lower() == ".pdf":
        return _print_findings(None, list(check_report_file(_read(args.case))), args.json)
    report = _read(args.report) if args.report else None
    try:
        verdict = verify(args.case)
    except CaseError as error:  # damage that prevents the file from opening also counts as an alteration
        print_error(args.case, error)
        if args.json:
            print(json.dumps({"intact": False, "problems": [str(error)]}))
        return EXIT_FAILED
    checks = []
    if not verdict.problems:  # A signature means nothing for a case that has been altered around it.
        with ending_on(CaseError, subject=args.case, status=EXIT_FAILED), Case.open(args.case, read_only=True) as case:
            checks = [*check_case_signatures(case), *(() if report is None else check_report_file(report, case))]
    return _print_findings(verdict, checks, args.json)


def _print_findings(verdict: VerificationResult | None, checks: list[SignatureCheck], as_json: bool) -> int:
    problems = [*(verdict.problems if verdict else ()), *(e.message for e in checks if e.status is CheckStatus.INVALID)]
    if as_json:
        fields = {"intact": not problems, **(asdict(verdict) if verdict else {}), "problems": problems}
        print(json.dumps(fields | {"signatures": list(map(asdict, checks))}))
    elif problems:
        print("ALTERED", *map(plain, problems), sep="\n")
    else:
        if verdict:
            _print_intact(verdict)
        for each in checks:
            print(plain(each.message))
            if each.fingerprint:
                print(f"  Confirm this fingerprint with the signer: {in_groups(each.fingerprint)}")
    return EXIT_FAILED if problems else 0


def _print_intact(verdict: VerificationResult) -> None:
    print(f"Intact: originals {verdict.originals}, audit trail entries {verdict.entries}")
    print(f"Last entry's hash: {verdict.head}")
    if verdict.hand_over_copy:
        print("This is a hand-over copy. It does not contain the material that was redacted from the case.")
    if verdict.substitutes:
        print(
            f"In this copy, new page images replace {counted(verdict.substitutes, 'original')}. The images were made "
            "for the copy, so they cannot be checked against the audit trail of the full case."
        )
    if verdict.restated:
        kinds = ", ".join(f"{kind.replace('_', ' ')} {count}" for kind, count in verdict.restated.items())
        print(
            "These records were changed when this copy was made, so they cannot be checked against the audit trail of "
            f"the full case: {kinds}."
        )
