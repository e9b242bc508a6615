import json

import pytest
from PIL import Image

from examiner_training.cli import main
from examiner_training.synthetic import write_page


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    """Four writers with two short pages each."""
    folder = tmp_path_factory.mktemp("collection")
    for writer in range(4):
        (folder / f"Writer {writer}").mkdir()
        for number in range(2):
            pixels = write_page(writer, 10 * writer + number, lines=3, width=1400).pixels
            Image.fromarray(pixels).save(folder / f"Writer {writer}" / f"{number}.png")
    return folder


@pytest.fixture(scope="session")
def words(tmp_path_factory):
    return tmp_path_factory.mktemp("words")


@pytest.fixture
def stop_and_resume(monkeypatch, capsys):
    """Runs a command, stops it after its first step of training, and checks that repeating it resumes and finishes."""

    def run(*arguments, out):
        command = [*map(str, arguments), "--out", str(out), "--json"]
        with monkeypatch.context() as patch:
            patch.setattr("examiner_training.processes.DistributedContext.asked_to_stop", lambda _: True)
            assert main(command) == 130 and not out.exists()
        assert "resume" in capsys.readouterr().out.splitlines()[-1]
        assert main(command) == 0
        events = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
        assert [each["step"] for each in events if each["event"] == "resumed"] == [1]
        assert not out.with_name(f"{out.name}.run").exists()

    return run
