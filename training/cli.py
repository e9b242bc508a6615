"""The `examiner-train` program. Each of its commands is a module of `commands`."""

import argparse
import io
import os
import sys
import threading
import time
from _thread import interrupt_main

from examiner_app.models.files import ModelError
from examiner_app.models.selection import select_models

from .commands import COMMANDS
from .errors import GpuError, TrainingError
from .progress import ProgressReporter
from .run_folder import CHECKPOINT_FILE, run_folder

STOPPED_STATUS = 130
INTERRUPT_SECONDS = 5
"""A run that was asked to stop is interrupted again after this time, until it has ended."""
EXTRA_MODULES = {
    "torch",
    "torchvision",
    "onnx",
    "onnxscript",
    "sklearn",
    "matplotlib",
    "safetensors",
    "huggingface_hub",
    "fontTools",
    "scipy",
}
"""The modules that only Examiner's `train` extra installs."""


def build_parser() -> argparse.ArgumentParser:
    """Build the parser for all the commands."""
    parser = argparse.ArgumentParser(prog="examiner-train", description="Trains and validates Examiner's models.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, command in COMMANDS.items():
        command.add_arguments(commands.add_parser(name, help=command.SUMMARY, description=command.SUMMARY))
    return parser


def _stop_when_input_closes() -> None:
    while os.read(sys.stdin.fileno(), 1024):
        pass
    while True:  # An interrupt is lost if it arrives in a finaliser or in a library that catches everything.
        interrupt_main()
        time.sleep(INTERRUPT_SECONDS)


def _run(options: argparse.Namespace, progress: ProgressReporter) -> None:
    """Run the chosen command. If a GPU that was chosen automatically fails, run it again on the CPU."""
    if options.watch_input:
        from . import run  # noqa: F401  (Native libraries must finish loading before anything can interrupt them.)

        threading.Thread(target=_stop_when_input_closes, daemon=True).start()
    try:
        COMMANDS[options.command].run(options, progress)
    except GpuError as error:
        if options.device != "auto" or int(os.environ.get("WORLD_SIZE", 1)) > 1:
            raise
        progress.say("device", f"{error} Training continues on the CPU, which is slower.")
        options.device = "cpu"
        COMMANDS[options.command].run(options, progress)


def main(arguments: list[str] | None = None) -> int:
    """Run a command, and return 0 for success, 1 for a file error, 2 for unusable input or 130 if it was stopped."""
    options = build_parser().parse_args(arguments)
    select_models(os.environ)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    progress = ProgressReporter(options.json, quiet=os.environ.get("RANK", "0") != "0")
    try:
        _run(options, progress)
    except ModuleNotFoundError as error:
        if error.name not in EXTRA_MODULES:
            raise
        progress.say("error", f"Training needs the package {error.name}. Install Examiner with its `train` extra.")
        return 2
    except (TrainingError, ModelError) as error:
        progress.say("error", str(error))
        return 2
    except OSError as error:
        progress.say("error", f"{error.filename or 'A file'}: {error.strerror}.")
        return 1
    except KeyboardInterrupt:
        saved = options.out and (run_folder(options.out) / CHECKPOINT_FILE).exists()
        progress.say("stopped", "Stopped. Repeat the same command to resume training." if saved else "Stopped.")
        return STOPPED_STATUS
    return 0
