"""The command `doctor`."""

import argparse

from ..workflow.self_check import self_check


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    command = commands.add_parser("doctor", help="report the versions and the device, and check a built-in example")
    command.add_argument("--device", choices=["auto", "cuda", "cpu"], default="auto")
    command.add_argument("--json", action="store_true", help="print one JSON object")
    command.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    check = self_check(options.device)
    print(check.model_dump_json() if options.json else "\n".join([*check.facts(), "", *check.verdict()]))
    return 1 if check.problems else 0
