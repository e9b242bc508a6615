import csv

import numpy as np
import pytest
from PIL import Image

pytest.importorskip("torch", reason="needs the train extra")

from examiner_app.layout.gaps import WEIGHTS
from examiner_app.runtime import Runtime
from examiner_training.cli import main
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
    weights = np.array(capsys.readouterr().out.split("[")[-1].split("]")[0].split(","), float)
    assert weights.shape == WEIGHTS.shape and weights[1] + weights[2] > 0


def test_the_network_is_written_and_tells_tiles_apart(arguments, tmp_path, monkeypatch):
    monkeypatch.setattr("examiner_training.gaps.DOUBT", 12)  # drawn words stand well apart
    out = tmp_path / "gaps.onnx"
    assert main([*arguments, "--minutes", "0.03", "--out", str(out)]) == 0
    runtime = Runtime(out.read_bytes())
    tiles = (np.full((1, 1, 48, 128), level, np.float32) for level in (0, 1))
    blank, black = (runtime.run(runtime.outputs, {runtime.inputs[0]: tile})[0].item() for tile in tiles)
    assert np.isfinite([blank, black]).all() and blank != black


def test_one_writer_is_enough_for_the_weights(arguments, capsys):
    assert main(["gaps", f"{arguments[1]}/writer 0", *arguments[2:]]) == 0
    assert "WEIGHTS" in capsys.readouterr().out
