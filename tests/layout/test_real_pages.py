import pytest

from examiner_app.workflow.describe import lay_out_scan


def words_of(path):
    return [word for page in lay_out_scan(path.read_bytes()) for word in page.words]


@pytest.mark.parametrize(("name", "count"), [("on-desk", 9), ("boxed-words", 9), ("four-large-words", 4)])
def test_photographs_give_their_words_and_nothing_else(shared_data, name, count):
    assert len(words_of(shared_data / "messy" / f"photo-{name}.jpg")) == count


def test_a_form_gives_no_word_of_its_printed_header(shared_data):
    words = words_of(shared_data / "messy" / "form-a01-049-writer-012.jpg")
    assert len(words) > 55
    assert min(word.box[1] for word in words) > 800


@pytest.mark.parametrize("name", ["exif/Portrait_1.jpg", "ocrmypdf/c02-22.pdf", "heif/zPug_3.heic"])
def test_pictures_and_print_give_no_words(shared_data, name):
    assert words_of(shared_data / "formats" / name) == []
