"""The arguments of `examiner-train signatures`. Reading them needs no torch."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

PURPOSE = "train, calibrate and validate the model that compares signatures"


def add_arguments(parser: ArgumentParser, not_negative: Callable[[str], float]) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="MODEL.onnx")
    parser.add_argument("--minutes", type=not_negative, default=30.0, help="of training; 0 only calibrates")
    parser.add_argument(
        "--from",
        dest="start",
        metavar="FILE|imagenet|none",
        help="a signature model (by default the shipped one), or a ResNet-18",
    )
    parser.add_argument(
        "--leave-out", nargs="+", default=[], metavar="SOURCE", help="only measure on signers named SOURCE-..."
    )
    parser.add_argument("--device", choices=["auto", "cuda", "cpu"], default="auto")
    parser.add_argument("--name", default="Signature model", help="the model's name on its card")
    parser.add_argument("--terms", default="", help="the collection's terms of use, for the card")
