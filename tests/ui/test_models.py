"""Adding, switching and training models from the window."""

import sys
from pathlib import Path

import pytest

from examiner_app.engine.model import shipped_model
from examiner_app.models.files import sealed
from examiner_app.ui.models.card import card_html
from examiner_app.workflow.installation import why_no_training
from examiner_app.workflow.model_library import TrainingRequest

needs_training = pytest.mark.skipif(bool(why_no_training()), reason="needs the train extra")


@pytest.fixture
def library(at_work):
    at_work.do("models")
    return at_work.window.library


def test_another_model_is_added_and_marks_results_out_of_date(at_work, library, tmp_path):
    before = at_work.session.result
    assert "built in, in use" in library.list.item(0).text() and not library.remove.isEnabled()
    assert at_work.session.model.card.terms in library.card.toPlainText()
    (tmp_path / "other.onnx").write_bytes(sealed(shipped_model().read_bytes() + b"\x32\x01x"))  # with a doc string
    with at_work.choosing(tmp_path / "other.onnx"):
        at_work.click(library.add)
    at_work.click(library.use)
    assert at_work.session.result == before and "another model" in at_work.window.candidates.stale.message.text()
    assert Path(at_work.window.preferences.text("model")) == library.chosen.path

    library.list.setCurrentRow(0)
    at_work.click(library.use)
    assert not at_work.window.candidates.stale.isVisible()
    library.list.setCurrentRow(1)
    with at_work.answering("Remove"):
        at_work.click(library.remove)
    assert library.list.count() == 1 and (tmp_path / "other.onnx").exists()


def test_a_broken_model_is_refused_by_name(at_work, library, tmp_path):
    (tmp_path / "broken.onnx").write_bytes(shipped_model().read_bytes()[:5000])
    with at_work.choosing(tmp_path / "broken.onnx"):
        at_work.click(library.add)
    assert "broken.onnx was not added" in library.problem.message.text() and "damaged" in library.problem.message.text()
    assert library.list.count() == 1 and at_work.session.model is not None


def test_the_small_edition_names_the_full_one(user, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "examiner"))
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    user.do("train")
    assert "full edition" in user.window.library.problem.message.text()


def test_a_card_is_never_markup(user):
    card = user.session.model.card.model_copy(update={"name": "<img src=x>", "validation": {"<i>": "<u>"}})
    assert not any(each in card_html(card, "") for each in ("<img", "<i>", "<u>"))


@needs_training
def test_a_name_is_never_an_option():
    from examiner_training.cli import build_parser

    request = TrainingRequest(command="recalibrate", collection="-x", out="out.onnx", name="--help", model="in.onnx")
    options = build_parser().parse_args(request.arguments())
    assert (options.name, options.collection, options.model) == ("--help", Path("-x"), Path("in.onnx"))


@needs_training
def test_training_is_stopped_resumed_and_its_model_used(at_work, write, tmp_path):
    user = at_work
    for writer in range(3):
        write(tmp_path / "collection" / str(writer) / "page.png", writer, writer, lines=2)
    (tmp_path / "collection" / "0" / "broken.png").touch()
    fields = {
        "Collection": str(tmp_path / "collection"),
        "Network": "CNN",
        "Time to train": 0.1,
        "Model's name": "Lab 1",
    }
    with user.answering("Start", fields):
        user.do("train")
    library, run = user.window.library, user.window.library.run
    user.wait(lambda: run.loss.points or run.outcome)
    user.click(run.stop)
    user.wait(lambda: run.outcome)
    assert run.outcome == "stopped", run.problem.message.text()
    assert "by 3 writers" in run.log.toPlainText() and "broken.png" in run.log.toPlainText()
    first = run.loss.points[0]
    user.wait()
    assert library.list.currentItem().text() == "Lab 1 (unfinished)"

    user.click(library.resume)
    user.wait(lambda: run.outcome)
    assert run.outcome == "done", run.problem.message.text()
    assert run.loss.points[0] == first and run.accuracy.points[-1][0] == 1
    assert "no ratios" in run.caution.message.text()
    user.click(run.use)
    user.do("examine")
    result = user.session.result
    assert user.contents.models[result.provenance.model].name == "Lab 1"
    assert len(result.candidates) == 3 and all(each.log10_lr is None for each in result.candidates)


def test_scans_are_kept_even_when_the_model_is_gone(user, scans, tmp_path):
    user.session.models.switch_to(tmp_path / "gone.onnx")
    user.drop(user.window.welcome.questioned, [scans / "letter.png"])
    assert "model cannot be used" in user.window.messages.problem.message.text()
    assert len(user.contents.questioned) == 1 and user.page.scan is not None
