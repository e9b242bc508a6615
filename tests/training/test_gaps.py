import csv
import io
import json
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

pytest.importorskip("torch", reason="needs the train extra")

from sklearn.metrics import roc_auc_score

from examiner_app.arrays import concatenate_fields
from examiner_app.layout.gaps import gap_weights
from examiner_app.models.runtime import Runtime
from examiner_training.cli import main
from examiner_training.data.truth import TruthBox
from examiner_training.gaps import labelled_gaps
from examiner_training.synthetic import write_page


@pytest.fixture(scope="module")
def arguments(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("gaps"), [("page", *"xywh")]
    for writer in range(12):
        written = write_page(writer, writer, lines=7, width=1300, x_height=20, pen=3)
        (folder / f"writer {writer}").mkdir()
        Image.fromarray(written.pixels).save(folder / f"writer {writer}" / f"page{writer}.png")
        rows += [(f"page{writer}", *box) for box in written.boxes]
    with (table := folder.with_name("boxes.csv")).open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return ["gaps", str(folder), "--truth", str(table)]


def test_the_weights_say_that_wide_gaps_part_words(arguments, capsys):
    assert main(arguments) == 0
    weights = np.array(json.loads(capsys.readouterr().out.splitlines()[-1])["weights"])
    assert weights.shape == gap_weights().shape and weights[1] + weights[2] > 0


def unseen_gaps(writer):
    written, scan = write_page(writer, writer, lines=7, width=1300, x_height=20, pen=3), io.BytesIO()
    Image.fromarray(written.pixels).save(scan, "PNG")
    return labelled_gaps(scan.getvalue(), [TruthBox(box) for box in written.boxes])


def test_the_network_is_written_and_tells_tiles_apart(arguments, tmp_path, monkeypatch):
    """A tile hides the width of its gap, so only a network that has learned from the letters can rank these gaps."""
    monkeypatch.setattr("examiner_training.gaps.UNCERTAIN_LOG_ODDS", 12)  # drawn words stand well apart
    # A clock that gains a second at each step gives the same 120 steps on any machine.
    monkeypatch.setattr("examiner_training.trainer.time", SimpleNamespace(monotonic=count().__next__))
    out = tmp_path / "gaps.onnx"
    assert main([*arguments, "--minutes", "2", "--out", str(out)]) == 0
    runtime, gaps = (
        Runtime(out.read_bytes()),
        concatenate_fields([e for writer in range(20, 24) for e in unseen_gaps(writer)]),
    )
    feeds = ({runtime.inputs[0]: tile[None, None] / np.float32(255)} for tile in gaps.tiles)
    scores = [runtime.run(runtime.outputs, feed)[0].item() for feed in feeds]
    assert roc_auc_score(gaps.parting, scores) > 0.8


def test_one_writer_is_enough_for_the_weights(arguments, capsys):
    assert main(["gaps", f"{arguments[1]}/writer 0", *arguments[2:]]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[-1]).keys() == {"weights"}
