import pytest

from examiner_app.engine.crops import crop_words
from examiner_app.engine.recognizer import shipped_recognizer
from examiner_app.layout.analysis import analyse_layout
from examiner_app.letters.transcription import transcribe
from examiner_app.scans.page import Page
from examiner_training.synthetic import write_page

TEXT = "The other mother gave them another thick garden basket with the three green apples that they brought home"


def _read(pixels):
    page = analyse_layout(Page(pixels, pixels.shape[1], pixels.shape[0]))
    return transcribe(shipped_recognizer(), [(page, crop_words(page))])


@pytest.fixture(scope="session")
def read():
    return _read


@pytest.fixture(scope="session")
def page():
    return write_page(2, 1, text=TEXT, width=1700)


@pytest.fixture(scope="session")
def transcript(page):
    return _read(page.pixels)
