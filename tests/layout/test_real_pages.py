import pytest

from examiner_app.layout.analysis import label_pixels
from examiner_app.scans.read import read_page
from examiner_app.workflow.describe import lay_out_scan


def words_of(path):
    return [word for page in lay_out_scan(path.read_bytes()) for word in page.words]


@pytest.mark.parametrize(("name", "count"), [("on-desk", 9), ("boxed-words", 9), ("four-large-words", 4)])
def test_photographs_give_their_words_and_nothing_else(shared_data, name, count):
    assert len(words_of(shared_data / "messy" / f"photo-{name}.jpg")) == count


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [
        ("whiteboard-with-frame.jpg", 12, 12),
        ("screenshot-chat-dark.png", 52, 78),
        ("form-capitals-in-boxes.jpg", 25, 40),
        ("two-sheets-on-desk.jpg", 115, 145),
    ],
)
def test_hard_pages_give_about_their_words(shared_data, name, least, most):
    assert least <= len(words_of(shared_data / "hard" / name)) <= most


def test_a_form_gives_no_word_of_its_printed_header(shared_data):
    words = words_of(shared_data / "messy" / "form-a01-049-writer-012.jpg")
    assert len(words) > 55
    assert min(word.box[1] for word in words) > 800


@pytest.mark.parametrize("name", ["exif/Portrait_1.jpg", "ocrmypdf/c02-22.pdf", "heif/zPug_3.heic"])
def test_pictures_and_print_give_no_words(shared_data, name):
    assert words_of(shared_data / "formats" / name) == []


@pytest.mark.parametrize("writer", ["082", "103"])
def test_arabic_keeps_its_low_letters_and_long_strokes(shared_data, writer):
    labels = label_pixels(read_page(min((shared_data / "train" / f"qatar-{writer}").iterdir()).read_bytes(), 0))
    assert (labels > 1).sum() < 0.004 * (labels == 1).sum()
