"""The `examiner` command, which opens the window or runs a command that needs no display."""

import argparse
import io
import os
import sys
from pathlib import Path

from .. import __version__
from ..case.errors import CaseError
from ..engine.model import shipped_model
from ..models.runtime import set_default_device
from ..models.selection import select_models
from ..workflow.processes import MIN_FILES_FOR_WORKERS, keep_freed_memory, processes
from . import examining
from .running import CommandError, print_error

EXIT_UNFINISHED = 3
"""The exit status when the system, for example a full disk, kept a command from finishing."""


def _parser(command: str) -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        prog="examiner",
        usage="examiner [FILE...] | examiner --sample | examiner COMMAND ...",
        description="Examiner compares handwriting. Give one of the commands below, or the name of a case file or of "
        "scanned pages to open in its window.",
    )
    parser.add_argument("--version", action="version", version=f"Examiner {__version__}")
    parser.add_argument("--sample", action="store_true", help="open the window on the sample case")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="examiner")
    examining.add_commands(commands)
    if command not in commands.choices:  # the other commands need the case file code, which is slow to import
        from . import cases, collect, doctor, inspect, letters, signatures

        for module in (letters, signatures, inspect, cases, collect, doctor):
            module.add_commands(commands)
    return parser, list(commands.choices)


def _silence_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'The output'}: {error.strerror}."
    return "There is not enough free memory." if isinstance(error, MemoryError) else str(error)


def allow_processes(arguments: list[str]) -> None:
    """Allow the program to use worker processes.

    If the only argument is `--sample`, the workers are started at once, so that they load while the window is built.
    """
    processes.allowed = True
    if arguments == ["--sample"]:
        processes.expect(MIN_FILES_FOR_WORKERS, shipped_model())


def main(arguments: list[str] | None = None) -> int:
    """Run the command in `arguments`, or open the window, and return the exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console's code page may lack a name's letters
    allow_processes(arguments)
    select_models(os.environ)
    parser, commands = _parser(next(iter(arguments), ""))
    try:
        if arguments and (arguments[0] in commands or arguments[0] in ("-h", "--help", "--version")):
            options = parser.parse_args(arguments)
            keep_freed_memory()
            set_default_device(getattr(options, "device", "auto"))
            status = int(options.run(options))
            if sys.stdout:
                sys.stdout.flush()  # so that a full disk is reported here
            return status
        files = [Path(argument) for argument in arguments if argument != "--sample"]
        for file in files:
            if not file.exists():
                parser.error(f"{file} is neither a command nor a file")
        from ..ui.launch import run  # the commands must work where Qt's system libraries are missing

        return run(files, sample="--sample" in arguments)
    except CommandError as error:
        print_error(error.subject, error.cause)
        return error.status
    except BrokenPipeError:  # the receiving program, such as `head`, has closed the pipe
        _silence_output()
        return 141
    except (OSError, MemoryError, CaseError) as error:
        print_error("examiner", _cause(error))
        try:
            print(end="", flush=True)
        except OSError:  # what could not be written would fail again at exit
            _silence_output()
        return EXIT_UNFINISHED
    except KeyboardInterrupt:
        return 130
