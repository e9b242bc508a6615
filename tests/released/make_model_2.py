"""How format-2.onnx was made. It runs at commit 3e093cb only, and the file must never be made again."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from PIL import Image

from examiner_app.engine.model import Model
from examiner_app.engine.pooling import unit
from examiner_training.cli import main
from examiner_training.export import model_file
from examiner_training.synthetic import write_page


def make(out, scans):
    for writer in range(4):
        (scans / f"known/{writer}").mkdir(parents=True)
        Image.fromarray(write_page(writer, writer, lines=3, width=1400).pixels).save(scans / f"known/{writer}/a.png")
    trained = scans / "lab.onnx"
    main(["train", str(scans / "known"), "--out", str(trained), "--from", "none", "--width", "16", "--steps", "8"])
    small = Model.load(trained, "cpu")
    # A larger collection would have given the model a calibration and a cohort.
    card = small.card.model_copy(update={"scope": Model.load(device="cpu").card.scope})
    cohort = unit(np.random.default_rng(0).normal(size=(120, len(small.back_end.projection.steps))))
    back_end = replace(small.back_end, cohort=cohort, usual=np.array([0.3, 0.1]))
    (out / "format-2.onnx").write_bytes(model_file(onnx.load(trained), card, back_end))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(Path(sys.argv[1]), Path(folder))
