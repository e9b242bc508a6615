import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from examiner_app.engine.model import shipped_model
from examiner_app.engine.reader import Reader, shipped_reader
from examiner_app.layout.geometry import overlaps
from examiner_app.letters.by_example import find_like
from examiner_app.letters.spelling import spelling_of
from examiner_app.letters.transcript import Transcript
from examiner_app.model_file import ModelError, packaged_network
from examiner_app.scans.read import read_page
from examiner_training.synthetic import write_page


def error(transcript, text):
    return Levenshtein.normalized_distance(
        transcript.letters.text.replace(" ", "").lower(), text.replace(" ", "").lower()
    )


def letter_boxes(transcript, word):
    return [transcript.box_of(*each) for each in transcript.letters_of(word).columns]


def test_a_page_is_read_and_each_letter_lies_in_its_word_in_order(page, transcript):
    assert error(transcript, " ".join(page.words)) < 0.08
    for index, word in enumerate(transcript.words):
        boxes, (x, y, width, height) = np.array(letter_boxes(transcript, index)), word.box
        assert (boxes[:, :2] >= (x - 6, y - 6)).all() and (
            boxes[:, :2] + boxes[:, 2:] <= (x + width + 6, y + height + 6)
        ).all()
        assert (np.diff(transcript.letters_of(index).columns[:, 0]) >= 0).all()


def test_a_lone_letter_that_is_read_right_has_its_own_box(read):
    fits = []
    for writer in range(8):
        page = write_page(writer, 1, text="we all know that g and h come before k and p in the alphabet")
        transcript = read(page.pixels)
        truth = {word: box for word, box in zip(page.words, page.boxes, strict=True) if len(word) == 1}
        for word in range(len(transcript.words)):
            box = truth.get(transcript.letters_of(word).text)
            if box and overlaps([transcript.words[word].box], [box])[0, 0]:
                fits.append(overlaps(letter_boxes(transcript, word), [box])[0, 0])
    assert len(fits) >= 16 and min(fits) > 0.7


def test_a_sideways_page_reads_the_same_with_boxes_on_the_page_as_it_came(page, transcript, read):
    turned = read(np.ascontiguousarray(np.rot90(page.pixels)))
    assert error(turned, transcript.letters.text) < 0.04
    x, y, width, height = letter_boxes(transcript, 0)[0]
    assert overlaps([(y, page.pixels.shape[1] - x - width, height, width)], letter_boxes(turned, 0)[:1])[0, 0] > 0.7


def test_a_stored_transcript_is_the_same(transcript):
    again = Transcript.from_bytes(transcript.to_bytes())
    assert (again.words, again.letters.text) == (transcript.words, transcript.letters.text)
    assert letter_boxes(again, 3) == letter_boxes(transcript, 3)


def test_a_blank_page_has_no_text(read):
    blank = read(np.full((500, 400), 255, np.uint8))
    assert Transcript.from_bytes(blank.to_bytes()).letters.text == "" and not blank.words


def test_a_word_is_found_again_by_its_shape(read):
    page = write_page(4, 1, text="my garden is near your house and our garden has a wall but her garden has only trees")
    transcript = read(page.pixels)
    gardens = [box for word, box in zip(page.words, page.boxes, strict=True) if word == "garden"]
    first = transcript.words[int(overlaps(gardens[:1], [word.box for word in transcript.words]).argmax())]
    hits = find_like(transcript, *first.span, [transcript])[:3]
    assert (overlaps(gardens, [transcript.box_of(hit.left, hit.right) for hit in hits]).max(1) > 0.7).all()


@pytest.mark.parametrize("scan", ["test/icdar/*/*_3.*", "test/qatar/*/*", "test/hebrew/*/*", "messy/*cyrillic*"])
def test_no_text_is_invented_for_another_script(shared_data, read, scan):
    transcript = read(read_page(sorted(shared_data.glob(scan))[0].read_bytes(), 0).pixels)
    assert transcript.words and not transcript.letters.text.strip() and "script" in transcript.unread[0]


def test_a_damaged_or_wrong_file_is_no_reader():
    data = bytearray(packaged_network("reader.onnx"))
    data[len(data) // 3] ^= 1
    with pytest.raises(ModelError, match="damaged"):
        Reader.from_bytes(bytes(data), "cpu")
    with pytest.raises(ModelError, match="not an Examiner reader"):
        Reader.load(shipped_model(), "cpu")


def spelled(*choices):
    """The likeliest text, where each choice is a letter, or two with the chance of the first."""
    rows = [(each + "\0", 1 - 1e-4) if isinstance(each, str) else each for each in choices]
    codes, chances = np.array([list(map(ord, pair)) for pair, _ in rows]), np.array([(p, 1 - p) for _, p in rows])
    after, _ = spelling_of(shipped_reader()).in_context(codes, chances, np.zeros(len(rows)), np.zeros(len(rows), bool))
    return "".join(chr(row[best]) for row, best in zip(codes, after.argmax(1), strict=True))


def test_spelling_settles_a_doubt_and_leaves_a_clear_misspelling_a_capital_and_a_figure():
    assert spelled(*"the gover", ("mn", 0.6), *"ment") == "the government"
    assert spelled(*"the gover", "m", *"ment") == "the govermment"
    assert spelled(("Tt", 0.55), *"he year 19", ("76", 0.55), "1") == "The year 1971"
    assert spelled(*"in 19", ("67", 0.55), "1") == "in 1961"


def test_a_doubtful_accent_stands_only_among_others_and_a_clear_one_anywhere():
    english, french = (
        "the garden gate was open and nobody had seen the ",
        "l'été dernier il a été très gêné à côté de la ",
    )
    assert spelled(*english, "g", ("àa", 0.7), *"te").endswith("gate")
    assert spelled(*french, "g", ("àa", 0.7), *"te").endswith("gàte")
    assert spelled(*english, *"caf", ("ée", 0.99)).endswith("café")


def test_a_misspelling_is_seldom_put_right(read):
    wrong, right = "beleive recieve parcell tommorow untill tel", "believe receive parcel tomorrow until tell"
    text = "I {} you will {} the {} {} and {} then you must not {} anyone".format(*wrong.split())
    found = [word for writer in range(8) for word in read(write_page(writer, 1, text=text).pixels).letters.text.split()]
    assert sum(word in wrong.split() for word in found) >= 24
    assert sum(word in right.split() for word in found) <= 4
