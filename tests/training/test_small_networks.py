import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

torch = pytest.importorskip("torch", reason="needs the train extra")

import matplotlib  # noqa: E402

from examiner_app.engine.crops import crop_words  # noqa: E402
from examiner_app.engine.model import shipped_model  # noqa: E402
from examiner_app.layout.analysis import analyse_layout  # noqa: E402
from examiner_app.layout.tiles import build_ribbon  # noqa: E402
from examiner_app.models.files import is_sealed  # noqa: E402
from examiner_app.models.runtime import Runtime  # noqa: E402
from examiner_training.data.copies import flawed_scan  # noqa: E402
from examiner_training.data.flaws import FLAWS  # noqa: E402
from examiner_training.suitability.damage import column_damage  # noqa: E402
from examiner_training.synthetic import sign, write_page  # noqa: E402

INK = 255 - write_page(1, 1, lines=2, width=1000, x_height=28).pixels


@pytest.mark.parametrize("flaw", FLAWS)
def test_each_flaw_changes_a_page_and_keeps_its_size(flaw):
    before = INK / np.float32(255)
    after = FLAWS[flaw](before, 0.8, np.random.default_rng(0))
    assert after.shape == before.shape and np.abs(after - before).sum() > 0.05 * before.sum()


def test_damage_is_measured_against_the_strokes_as_written():
    def damage(flaw, severity):
        crops = crop_words(analyse_layout(flawed_scan(INK, flaw, severity, np.random.default_rng(0))))
        return np.concatenate([column_damage(crop, INK) for crop in crops]).mean()

    assert damage("out-of-focus", 0) < 0.15 < 0.25 < min(damage("out-of-focus", 0.8), damage("doubled", 0.5))


@pytest.mark.parametrize("name", ["sorter", "suitability", "ink"])
def test_training_goes_on_from_a_shipped_small_network(name, collection, words, tmp_path, stop_and_resume):
    shutil.copy(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), tmp_path)
    start, out = shipped_model().with_name(f"{name}.onnx"), tmp_path / "new.onnx"
    options = ["--fonts", tmp_path, "--minutes", 0.005, "--from", start, "--words", words]
    stop_and_resume(name, collection, *options, out=out)
    tile = build_ribbon(
        [crop.ink for crop in crop_words(analyse_layout(flawed_scan(INK, "shaken", 0, np.random.default_rng(0))))]
    ).tiles
    picture = tile[:1, None] if name != "ink" else np.broadcast_to(255 - cv2.resize(INK, (768, 768)), (1, 3, 768, 768))
    outputs = []
    for path in (start, out):
        network = Runtime(path.read_bytes())
        feed = {network.inputs[0]: np.ascontiguousarray(picture, np.float32) / 255}
        outputs.append(network.run(network.outputs, feed)[0].ravel())
    assert is_sealed(out.read_bytes()) and 0.9 < np.corrcoef(outputs)[0, 1] < 1


def test_the_signature_ink_network_is_trained_and_written(tmp_path, stop_and_resume):
    shutil.copy(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), tmp_path)
    (own := tmp_path / "signer" / "genuine").mkdir(parents=True)
    for seed in range(3):
        Image.fromarray(sign(0, seed)).save(own / f"{seed}.png")
    stop_and_resume("signature-ink", tmp_path, "--fonts", tmp_path, "--minutes", 0.005, out=tmp_path / "new.onnx")
    assert is_sealed((tmp_path / "new.onnx").read_bytes())
