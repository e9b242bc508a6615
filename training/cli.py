"""The `examiner-train` command."""

import argparse
import io
import math
import os
import sys
import threading
from _thread import interrupt_main
from pathlib import Path

from examiner_app.model_file import ModelError

from .errors import GpuError, TrainingError
from .progress import Progress
from .signatures import arguments as signatures

STOPPED = 130
EXTRA = {
    "torch",
    "torchvision",
    "onnx",
    "onnxscript",
    "sklearn",
    "matplotlib",
    "safetensors",
    "huggingface_hub",
    "fontTools",
}


def _not_negative(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def _count(text: str) -> int:
    return int(_not_negative(text))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="examiner-train", description="Makes and checks Examiner's models.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, *, of_model: bool = False) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=purpose)
        if of_model:
            added.add_argument("model", type=Path, metavar="MODEL.onnx")
        added.add_argument(
            "collection", type=Path, metavar="FOLDER", help="writers' folders, IAM, CVL or a collection file"
        )
        added.add_argument(
            "--words", type=Path, metavar="FOLDER", help="keep the words cut from the scans here, for later runs"
        )
        added.add_argument("--json", action="store_true", help="report progress as lines of JSON")
        added.add_argument("--watch-input", action="store_true", help="stop when standard input closes")
        return added

    train = command("train", "train, calibrate, validate and export a model; repeat the command to resume")
    train.add_argument("--out", type=Path, required=True, metavar="MODEL.onnx")
    train.add_argument("--arch", choices=["grn", "cnn", "rnn"], default="grn")
    train.add_argument("--preset", help="grn: compact (the default) or paper; cnn: paper or deep")
    train.add_argument("--from", dest="start", metavar="FILE|imagenet|none", help="a model or a ResNet-18 .safetensors")
    budget = train.add_mutually_exclusive_group()
    budget.add_argument(
        "--minutes", type=_not_negative, help="time for training the network; reading and fitting are extra"
    )
    budget.add_argument("--steps", type=_count, help="steps of training, which makes a run repeatable")
    train.add_argument("--seed", type=_count, default=0)
    train.add_argument("--device", choices=["auto", "cuda", "cpu"], default="auto")
    train.add_argument("--name", default="", help="the model's name on its card")
    train.add_argument("--about", default="", help="what the collection is, for the card")
    train.add_argument("--terms", default="", help="the collection's terms of use, for the card")
    train.add_argument("--width", type=int, help="channels of the first stage, or the LSTM's units")
    paper = train.add_argument_group("the GRN's paper preset")
    paper.add_argument("--side", type=int, help="the size of its square inputs")
    paper.add_argument("--fusion", choices=["all", "last", "none"], help="all is the GRN, last is Net2, none is Net1")
    paper.add_argument("--k", type=float, help="Net1's share of page loss")
    paper.add_argument("--no-attention", dest="attention", action="store_const", const=False)

    validate = command("validate", "measure a model on writers that it has not seen", of_model=True)
    validate.add_argument("--out", type=Path, default=Path("validation.html"), metavar="REPORT.html")
    validate.add_argument(
        "--no-page-branch", dest="page_branch", action="store_false", help="measure a GRN with it off"
    )

    recalibrate = command("recalibrate", "fit a model's ratios to another population, without training", of_model=True)
    recalibrate.add_argument("--out", type=Path, required=True, metavar="MODEL.onnx")
    recalibrate.add_argument("--name", default="")

    recalibrate.add_argument("--seed", type=_count, default=0, help="for the simulated pens, papers and flaws")
    for calibrating in (train, recalibrate):
        calibrating.add_argument(
            "--other-populations",
            type=Path,
            metavar="FOLDER",
            help="writers of other backgrounds, who are used only to calibrate the ratios",
        )

    tables = command("tables", "reproduce the tables of one of the two papers")
    tables.add_argument("--paper", choices=["grn", "cnn-rnn"], required=True)
    tables.add_argument("--steps", type=_count, required=True, help="for each network alike")
    tables.add_argument("--writers", type=_count, default=60)
    tables.add_argument("--width", type=int, help="of the GRN's first stage")
    tables.add_argument("--side", type=int, help="of the GRN's inputs")
    tables.add_argument("--device", choices=["auto", "cuda", "cpu"], default="auto")

    sorter = command("sorter", "train the layout's classifier of handwriting, print and clutter")
    suitability = command("suitability", "train the network that names a script and measures the damage of a copy")
    ink = command("ink", "train the network that finds handwriting among clutter")
    signature_ink = command("signature-ink", "train the network that frees a signature from lines, print and stamps")
    for small in (signature_ink, sorter, suitability, ink):
        small.add_argument("--fonts", type=Path, required=True, metavar="FOLDER", help="of .ttf and .otf files")
        small.add_argument("--minutes", type=_not_negative, default=10.0)
        small.add_argument("--from", dest="start", type=Path, metavar="NETWORK.onnx", help="go on from this one")
        small.add_argument("--out", type=Path, required=True, metavar="NETWORK.onnx")
    suitability.add_argument(
        "--script",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "PATTERN"),
        help="the scans whose paths end like this are in that script; all others are Latin",
    )
    suitability.add_argument("--leave-out", nargs="+", default=[], metavar="KIND", help="flaws and scripts to test on")

    signatures.add_arguments(command("signatures", signatures.PURPOSE), _not_negative)

    reader = command("reader", "train the network that reads the writing; its transcripts are in tables or in cases")
    reader.add_argument(
        "--truth", type=Path, nargs="+", default=[], metavar="CSV", help="words' or lines' boxes and text"
    )
    reader.add_argument("--cases", type=Path, nargs="+", default=[], metavar="CASE", help="learn their corrections")
    reader.add_argument("--minutes", type=_not_negative, default=30.0)
    reader.add_argument("--from", dest="start", type=Path, metavar="READER.onnx", help="go on from this one")
    reader.add_argument("--out", type=Path, required=True, metavar="READER.onnx")
    reader.add_argument("--device", choices=["auto", "cuda", "cpu"], default="auto")
    reader.add_argument("--name", default="", help="the reader's name on its card")
    reader.add_argument("--about", default="", help="what the collection is, for the card")
    reader.add_argument("--terms", default="", help="the collection's terms of use, for the card")

    gaps = command("gaps", "fit the weights for the gaps between words or, with --out, train their network")
    gaps.add_argument(
        "--truth", type=Path, nargs="+", required=True, metavar="CSV", help="word boxes, or lines' word counts"
    )
    gaps.add_argument("--out", type=Path, metavar="NETWORK.onnx")
    gaps.add_argument("--minutes", type=_not_negative, default=8.0)
    return parser


def _stop_when_input_closes() -> None:
    while os.read(sys.stdin.fileno(), 1024):
        pass
    interrupt_main()


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    progress = Progress(options.json, quiet=os.environ.get("RANK", "0") != "0")
    try:
        from .commands import COMMANDS  # torch takes seconds to load, and is an extra

        if options.watch_input:
            threading.Thread(target=_stop_when_input_closes, daemon=True).start()
        try:
            COMMANDS[options.command](options, progress)
        except GpuError as error:
            if options.device != "auto" or int(os.environ.get("WORLD_SIZE", 1)) > 1:
                raise
            progress.say("device", f"{error} The work goes on on the CPU, which is slower.")
            options.device = "cpu"
            COMMANDS[options.command](options, progress)
    except ModuleNotFoundError as error:
        if error.name not in EXTRA:
            raise
        progress.say("error", f"Training needs {error.name}, which Examiner's `train` extra installs.")
        return 2
    except (TrainingError, ModelError) as error:
        progress.say("error", str(error))
        return 2
    except OSError as error:
        progress.say("error", f"{error.filename or 'A file'}: {error.strerror}.")
        return 1
    except KeyboardInterrupt:
        progress.say(
            "stopped", "Stopped. The same command goes on from here." if options.command == "train" else "Stopped."
        )
        return STOPPED
    return 0
