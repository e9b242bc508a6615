"""The arguments and preparations that several commands share."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import TrainingError


def non_negative(text: str) -> float:
    """Parse an argument that must be a finite number of zero or more."""
    if not 0 <= float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def whole_number(text: str) -> int:
    """Parse an argument that must be a number of zero or more, rounding it down."""
    return int(non_negative(text))


def add_collection_arguments(
    parser: ArgumentParser, contents: str = "writers' folders, IAM, CVL or a collection file"
) -> None:
    """Add the arguments that every command has. `contents` is the help text for the collection."""
    parser.add_argument("collection", type=Path, metavar="FOLDER", help=contents)
    parser.add_argument("--words", type=Path, metavar="FOLDER", help="keep the extracted words here for later runs")
    parser.add_argument("--json", action="store_true", help="report progress as lines of JSON")
    parser.add_argument("--watch-input", action="store_true", help="stop when standard input closes")


def add_output_arguments(parser: ArgumentParser, metavar: str = "MODEL.onnx", minutes: float | None = None) -> None:
    """Add `--out`, and also `--minutes` if a default for it is given."""
    parser.add_argument("--out", type=Path, required=True, metavar=metavar, help="the file to write")
    if minutes:
        parser.add_argument("--minutes", type=non_negative, default=minutes, help="how long to train")


def add_device_argument(parser: ArgumentParser) -> None:
    """Add `--device`."""
    parser.add_argument("--device", choices=["auto", "cuda", "cpu"], default="auto", help="where to train")


def add_card_arguments(parser: ArgumentParser) -> None:
    """Add the arguments whose text is written on the model card."""
    parser.add_argument("--name", default="", help="the model's name, for its card")
    parser.add_argument("--about", default="", help="a description of the collection, for the card")
    parser.add_argument("--terms", default="", help="the collection's terms of use, for the card")


def add_other_populations_argument(parser: ArgumentParser) -> None:
    """Add `--other-populations`, a folder of writers of other backgrounds who are used only for calibration."""
    purpose = "writers of other backgrounds, who are used only to calibrate the ratios"
    parser.add_argument("--other-populations", type=Path, metavar="FOLDER", help=purpose)


def add_small_network_arguments(parser: ArgumentParser) -> None:
    """Add the arguments for training a small network on examples that are partly rendered from fonts."""
    add_output_arguments(parser, "NETWORK.onnx", minutes=10.0)
    parser.add_argument("--fonts", type=Path, required=True, metavar="FOLDER", help="a folder of .ttf and .otf files")
    parser.add_argument("--from", dest="start", type=Path, metavar="NETWORK.onnx", help="the network to start from")


def font_files(options: Namespace) -> list[Path]:
    """Return the .ttf and .otf files under the `--fonts` folder, or raise TrainingError if there are none.

    This also raises TrainingError if `--minutes` is 0 and no starting network was given.
    """
    if not (options.minutes or options.start):
        raise TrainingError("A new model must be trained, so --minutes must be greater than 0.")
    if not (fonts := sorted(file for file in options.fonts.rglob("*") if file.suffix.lower() in (".ttf", ".otf"))):
        raise TrainingError(f"{options.fonts} holds no .ttf or .otf fonts.")
    return fonts


def check_output(out: Path) -> None:
    """Refuse an output path that cannot be written, before any long work is done."""
    if out.is_dir() or not out.parent.is_dir():
        raise TrainingError(f"{out} cannot be written: it must name a file in a folder that exists.")


@contextmanager
def words_folder(options: Namespace) -> Iterator[Path]:
    """Check the output path, and yield `--words` or else a temporary folder for the extracted words.

    The words are copies of the handwriting, so they are kept beside the output and not in a shared temporary folder.
    """
    check_output(out := options.out or Path("out"))
    with TemporaryDirectory(".words", dir=out.parent) as folder:
        yield options.words or Path(folder)
