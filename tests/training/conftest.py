import pytest
from PIL import Image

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
