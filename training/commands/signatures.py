"""The `examiner-train signatures` command."""

from argparse import ArgumentParser, Namespace

from ..progress import ProgressReporter
from .common import add_collection_arguments, add_device_argument, add_output_arguments, check_output

SUMMARY = "train, calibrate and validate the signature model; --minutes 0 only calibrates and validates"


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_collection_arguments(parser, "one folder for each signer, holding genuine and perhaps forged and disguised")
    add_output_arguments(parser, minutes=30.0)
    start = "a signature model or ResNet-18 to start from; by default, the model in use"
    parser.add_argument("--from", dest="start", metavar="FILE|imagenet|none", help=start)
    leave_out = "use the signers named SOURCE-... only for validation"
    parser.add_argument("--leave-out", nargs="+", default=[], metavar="SOURCE", help=leave_out)
    add_device_argument(parser)
    parser.add_argument("--name", default="Signature model", help="the model's name, for its card")
    parser.add_argument("--terms", default="", help="the collection's terms of use, for the card")


def run(options: Namespace, progress: ProgressReporter) -> None:
    """Make a signature model from a collection of signers."""
    from ..signatures.pipeline import build_signature_model

    check_output(options.out)
    build_signature_model(options, progress)
