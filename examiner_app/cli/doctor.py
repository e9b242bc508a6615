"""The `doctor` command, which checks the installation."""

import argparse
import json

from ..workflow.self_check import self_check
from ..workflow.shipped_networks import time_networks
from .running import EXIT_FAILED, add_device_option


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the `doctor` command to the parser."""
    command = commands.add_parser("doctor", help="report the versions and the device, and check a built-in example")
    add_device_option(command)
    command.add_argument("--time", action="store_true", help="also time each network on each device")
    command.add_argument("--json", action="store_true", help="print one JSON object")
    command.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    check = self_check(options.device)
    timings = time_networks(options.device) if options.time and not check.problems else []
    if options.json:
        print(json.dumps(check.model_dump() | {"timings": [each.model_dump() for each in timings]}))
    else:
        print(*check.facts(), "", *timings, *[""] * bool(timings), *check.verdict(), sep="\n")
    return EXIT_FAILED if check.problems else 0
