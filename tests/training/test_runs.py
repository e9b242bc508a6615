import json
import math
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

import onnx  # noqa: E402

from examiner_app.cli.main import main as examiner  # noqa: E402
from examiner_app.engine.explain import score_attributions  # noqa: E402
from examiner_app.engine.model import Model, shipped_model  # noqa: E402
from examiner_app.workflow.describe import describe_scan  # noqa: E402
from examiner_training.cli import main  # noqa: E402
from examiner_training.data.batches import WriterBatches  # noqa: E402
from examiner_training.export import stored_weights  # noqa: E402
from examiner_training.papers.closed_set import closed_set, train_classifier  # noqa: E402
from examiner_training.processes import DistributedContext  # noqa: E402
from examiner_training.progress import ProgressReporter  # noqa: E402
from examiner_training.recipes import recipe_for  # noqa: E402

TINY_CNN = ["--arch", "cnn", "--width", "4"]


def train(capsys, collection, out, *options, status=0):
    assert main(["train", str(collection), "--out", str(out), "--json", *map(str, options)]) == status
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize(
    "options",
    [
        ["--width", "16"],
        ["--preset", "paper", "--width", "8", "--side", "64"],
        ["--preset", "paper", "--width", "8", "--side", "64", "--fusion", "none", "--k", "0.5"],
        ["--preset", "paper", "--width", "8", "--side", "64", "--fusion", "last", "--no-attention"],
        TINY_CNN,
        [*TINY_CNN, "--preset", "deep"],
        ["--arch", "rnn", "--width", "16"],
    ],
    ids=["compact", "paper", "net1", "net2-without-attention", "cnn", "deep-cnn", "rnn"],
)
def test_each_kind_trains_exports_and_ranks_writers(capsys, collection, words, tmp_path, options):
    out = tmp_path / "tiny.onnx"
    events = train(capsys, collection, out, "--from", "none", "--steps", 3, "--words", words, *options)
    assert (events[0]["event"], events[0]["writers"], events[-1]["event"]) == ("found", 4, "done")
    assert (tmp_path / "tiny.onnx.run" / "metrics.csv").read_text().count("\n") == 4
    scan = collection / "Writer 1" / "0.png"  # the most distinctive hand: three steps teach a network little
    assert examiner(["identify", "--known", str(collection), str(scan), "--model", str(out), "--json"]) == 0
    (result,) = json.loads(capsys.readouterr().out)["results"]
    assert result["candidates"][0]["writer"] == "Writer 1"
    assert (result["outcome"], result["candidates"][0]["log10_lr"]) == ("no-lead", None)
    model = Model.load(out, "cpu")
    found = describe_scan(model, scan.read_bytes())
    assert len(found.attention[0]) == (0 if {"--arch", "--no-attention"} & set(options) else 3)
    assert sum(each.sum() for each in score_attributions(model, found, found.profile.vector)) > 0


def test_training_goes_on_from_the_shipped_model_and_inherits_its_terms(capsys, collection, tmp_path):
    train(capsys, collection, tmp_path / "lab.onnx", "--steps", 1)
    before, after = Model.load(device="cpu").card, Model.load(tmp_path / "lab.onnx", "cpu").card
    assert before.terms in after.terms and after.inputs_seen > before.inputs_seen
    assert set(after.trained_on) > set(before.trained_on)
    old, new = (
        stored_weights(onnx.load(path))["layer2.0.conv1.weight"] for path in (shipped_model(), tmp_path / "lab.onnx")
    )
    assert 0 < (new - old).norm() < 0.05 * old.norm()
    assert sorted(path.name for path in (tmp_path / "lab.onnx.run").iterdir()) == ["metrics.csv", "settings.json"]


def test_a_stopped_run_resumes_to_the_very_same_weights(capsys, collection, words, tmp_path, monkeypatch):
    options = [*TINY_CNN, "--steps", 6, "--words", words]
    train(capsys, collection, tmp_path / "whole.onnx", *options)
    with monkeypatch.context() as patch:
        asked = iter(range(100))
        patch.setattr("examiner_training.processes.DistributedContext.asked_to_stop", lambda _: next(asked) >= 4)
        assert train(capsys, collection, tmp_path / "parts.onnx", *options, status=130)[-1]["event"] == "stopped"
    refused = train(capsys, collection, tmp_path / "parts.onnx", *options, "--seed", 1, status=2)
    assert "other settings (seed)" in refused[-1]["text"]
    assert [
        e["step"] for e in train(capsys, collection, tmp_path / "parts.onnx", *options) if e["event"] == "resumed"
    ] == [3]
    whole, parts = (stored_weights(onnx.load(tmp_path / name)) for name in ("whole.onnx", "parts.onnx"))
    assert all(torch.equal(whole[name], parts[name]) for name in whole)


def test_two_processes_train_together_under_torchrun(collection, words, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    job = [
        "-m",
        "examiner_training",
        "train",
        collection,
        "--out",
        tmp_path / "two.onnx",
        "--words",
        words,
        "--device",
        "cpu",
    ]
    subprocess.run([sys.executable, *launch, *job, *TINY_CNN, "--steps", "3"], check=True, timeout=400)
    assert Model.load(tmp_path / "two.onnx", "cpu").card.inputs_seen == 2 * 3 * 16


def test_what_is_skipped_is_named_and_too_little_is_refused(capsys, collection, tmp_path):
    own = shutil.copytree(collection / "Writer 0", tmp_path / "scans" / "Writer 0")
    (own / "torn.png").write_bytes((own / "0.png").read_bytes()[:500])
    (tmp_path / "scans" / "Writer 1").mkdir()
    shutil.copy(own / "0.png", tmp_path / "scans" / "Writer 1" / "copy.png")
    events = train(capsys, tmp_path / "scans", tmp_path / "out.onnx", *TINY_CNN, status=2)
    skipped = {event["name"][-8:]: event["cause"] for event in events if event["event"] == "skipped"}
    assert set(skipped) == {"torn.png", "copy.png"} and "copy of" in skipped["copy.png"]
    assert "at least 2 writers" in events[-1]["text"]


def test_validate_writes_a_report_and_recalibrate_wants_enough_writers(capsys, collection, words, tmp_path):
    given = [str(shipped_model()), str(collection), "--words", str(words)]
    assert main(["validate", *given, "--out", str(tmp_path / "report.html")]) == 0
    assert "data:image/png" in (tmp_path / "report.html").read_text()
    figures = json.loads((tmp_path / "report.json").read_text())["by_amount"]
    assert figures["8 to 20 words"]["top1"] >= 0.8
    assert main(["recalibrate", *given, "--out", str(tmp_path / "new.onnx")]) == 2
    assert "20 or more unseen writers" in capsys.readouterr().err


def test_the_grn_paper_s_tables_have_a_row_for_each_structure(capsys, collection, words):
    size = ["--width", "4", "--side", "64", "--steps", "1", "--words", str(words)]
    assert main(["tables", str(collection), "--paper", "grn", *size]) == 0
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines() if line.startswith("|")][2:]
    assert [row[0].strip("| ").partition(",")[0] for row in rows] == [
        *["Net1"] * 3,
        "Net2",
        "GRN",
        "GRN without attention",
    ]
    # One step teaches nothing, so each loss is about that of a guess among four writers.
    assert [float(row[2]) for row in rows] == pytest.approx([math.log(4)] * 6, abs=0.3)


def test_the_second_paper_s_grid_has_a_row_for_each_scale(capsys, collection, words, monkeypatch):
    monkeypatch.setattr("examiner_training.papers.rotation_grid.ROTATIONS", (20,))
    monkeypatch.setattr("examiner_training.papers.rotation_grid.SCALES", (0.5, 0.75))
    options = ["--paper", "cnn-rnn", "--writers", "2", "--steps", "120", "--words", str(words)]
    assert main(["tables", str(collection), *options]) == 0
    rows = [line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines() if line.startswith("| 0")]
    assert [row[0] for row in rows] == ["0.5", "0.75"] * 2
    assert [row[1] for row in rows[:2]] == ["100", "100"]  # the CNN has learnt its two writers, turned and scaled


def test_training_improves_accuracy_on_pages_that_it_never_saw(collection, words):
    quiet, recipe = ProgressReporter(quiet=True), replace(recipe_for("grn", "compact", {"width": "16"}), batch=32)
    data = closed_set(collection, words, 4, quiet)
    arguments, labels = (
        WriterBatches(data.test, recipe, (1,)).batch(np.random.default_rng(0), 200).on(torch.device("cpu"))
    )

    def accuracy(steps):
        model, _ = train_classifier(recipe, data, steps, DistributedContext(), quiet)
        with torch.no_grad():
            return (model.posteriors(model(*arguments)).argmax(1) % 4 == labels % 4).float().mean()

    assert accuracy(1) < 0.45 and accuracy(80) > 0.65


def test_a_released_lab_model_can_be_trained_further(capsys, collection, words, tmp_path):
    start = Path(__file__).parents[1] / "released" / "format-1.onnx"
    train(capsys, collection, tmp_path / "on.onnx", "--from", start, "--width", 16, "--steps", 1, "--words", words)
    assert Model.load(tmp_path / "on.onnx", "cpu").card.inputs_seen > Model.load(start, "cpu").card.inputs_seen


def test_every_convolution_of_the_shipped_model_has_weights_that_onnxruntime_can_fold():
    """A computed bias keeps a convolution off the fast kernels, which nearly doubles the network's time."""
    graph = onnx.load(shipped_model()).graph
    stored = {"", *(each.name for each in graph.initializer)}
    stored |= {n.output[0] for n in graph.node if n.op_type == "DequantizeLinear" and stored.issuperset(n.input)}
    assert {name for node in graph.node if node.op_type == "Conv" for name in node.input[2:]} <= stored
