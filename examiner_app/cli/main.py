"""The `examiner` command: the window, or one of the commands that need no display."""

import argparse
import io
import os
import sys
from pathlib import Path

from .. import __version__
from . import cases, doctor, examining


def _parser() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        prog="examiner",
        usage="examiner [FILE...] | examiner --sample | examiner COMMAND ...",
        description="Offline writer identification. With no command, opens the window on a case file or on scans.",
    )
    parser.add_argument("--version", action="version", version=f"Examiner {__version__}")
    parser.add_argument("--sample", action="store_true", help="open the window on the sample case")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="examiner")
    examining.add_commands(commands)
    cases.add_commands(commands)
    doctor.add_commands(commands)
    return parser, list(commands.choices)


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console's code page may lack a name's letters
    parser, commands = _parser()
    try:
        if arguments and (arguments[0] in commands or arguments[0] in ("-h", "--help", "--version")):
            options = parser.parse_args(arguments)
            return int(options.run(options))
        files = [Path(argument) for argument in arguments if argument != "--sample"]
        for file in files:
            if not file.exists():
                parser.error(f"{file} is neither a command nor a file")
        from ..ui.launch import run  # the commands must work where Qt's system libraries are missing

        return run(files, sample="--sample" in arguments)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
