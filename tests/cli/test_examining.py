import json

import cv2
import numpy as np
import pytest
from PIL import Image

from examiner_app.cli.main import main
from examiner_training.synthetic import write_page

TEXT = (
    "Please bring the garden chairs back before Sunday and leave them standing under the porch near the kitchen window"
)


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return str(path)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scans")
    for writer in range(3):
        save(folder / "known" / f"Suspect {writer}" / "known.png", write_page(writer, 1, text=TEXT).pixels)
    (folder / "known" / "Suspect 0" / "Thumbs.db").write_bytes(b"clutter")
    save(folder / "letter.png", write_page(1, 2, lines=4).pixels)
    save(folder / "blank.png", np.full((400, 300), 255, np.uint8))
    (folder / "broken.png").write_bytes((folder / "letter.png").read_bytes()[:900])
    return folder


def ask(capsys, *arguments, status=0):
    assert main([*map(str, arguments), "--json"]) == status
    return json.loads(capsys.readouterr().out)


def test_segment_lists_words_in_the_page_s_own_pixels(folder, capsys):
    truth = write_page(1, 2, lines=4)
    (page,) = ask(capsys, "segment", folder / "letter.png")["results"][0]["pages"]
    assert (page["height"], page["width"]) == truth.pixels.shape
    assert page["words"][0]["box"] == pytest.approx(list(truth.boxes[0]), abs=4)
    assert abs(len(page["words"]) - len(truth.boxes)) <= 2


def test_identify_ranks_the_writer_first_and_goes_on_past_a_bad_file(folder, capsys):
    scans = [folder / name for name in ("broken.png", "letter.png", "blank.png")]
    answer = ask(capsys, "identify", "--known", folder / "known", *scans, status=1)
    broken, letter, blank = answer["results"]
    assert broken["outcome"] == "unreadable" and broken["error"]
    assert letter["candidates"][0]["writer"] == "Suspect 1" and len(letter["candidates"]) == 3
    assert (blank["outcome"], blank["candidates"]) == ("too-little-writing", [])
    assert (
        answer["device"] in ("cpu", "cuda", "webgpu")
        and answer["device_reason"]
        and len(answer["model"]["sha256"]) == 64
    )


def test_copies_are_found_and_the_same_text_written_again_is_not_one(folder, capsys, tmp_path):
    original = Image.fromarray(write_page(1, 1, text=TEXT).pixels)
    copies = {
        "turned.jpg": original.rotate(23, Image.Resampling.BICUBIC, expand=True, fillcolor=255),
        "small.jpg": original.resize((original.width * 3 // 5, original.height * 3 // 5)),
        "cropped.png": original.crop((0, 0, original.width * 3 // 5, original.height)),
        "darker.png": Image.fromarray(cv2.erode(np.asarray(original), np.ones((2, 2), np.uint8))),
    }
    scans = [save(tmp_path / name, np.asarray(image)) for name, image in copies.items()]
    scans.append(save(tmp_path / "again.png", write_page(1, 2, text=TEXT).pixels))
    *copied, again = ask(capsys, "identify", "--known", folder / "known", *scans)["results"]
    for result in copied:
        assert "duplicate" in [warning["kind"] for warning in result["warnings"]], result["file"]
        assert (result["candidates"][-1]["writer"], result["candidates"][-1]["score"]) == ("Suspect 1", None)
    assert again["candidates"][0]["writer"] == "Suspect 1"
    assert "duplicate" not in [warning["kind"] for warning in again["warnings"]]


def test_link_scores_every_pair_and_nulls_what_it_cannot(folder, capsys):
    known = [folder / "known" / f"Suspect {writer}" / "known.png" for writer in (1, 2)]
    answer = ask(
        capsys, "link", folder / "letter.png", *known, folder / "blank.png", folder / "missing.png", known[1], status=1
    )
    scores = answer["scores"]
    assert scores[0][1] > scores[0][2] and scores[0][1] == scores[1][0]
    assert scores[3] == scores[4] == [None] * 6 and scores[2][5] is None
    assert any({2, 5} <= set(group) for group in answer["groups"])
    assert sorted(warning["kind"] for warning in answer["warnings"]) == ["duplicate", "no-handwriting", "unreadable"]


def test_the_table_for_people_names_the_writer(folder, capsys):
    assert main(["identify", "--known", str(folder / "known"), str(folder / "letter.png")]) == 0
    assert "1  Suspect 1" in capsys.readouterr().out


@pytest.mark.parametrize("known", ["missing", "letter.png", "known/Suspect 1"])
def test_a_wrong_known_is_a_wrong_call(folder, capsys, known):
    assert main(["identify", "--known", str(folder / known), str(folder / "letter.png"), "--json"]) == 2
    printed = capsys.readouterr()
    assert printed.out == "" and str(folder / known) in printed.err


def test_a_misspelt_command_is_a_wrong_call():
    with pytest.raises(SystemExit) as stop:
        main(["identfy", "a.png"])
    assert stop.value.code == 2


def test_a_real_form_is_a_copy_of_its_own_one_bit_scan(shared_data, capsys, tmp_path):
    for writer in ("012", "013"):
        (tmp_path / writer).symlink_to(shared_data / "test" / "iam" / writer)
    scans = [shared_data / "messy" / name for name in ("form-a01-049-writer-012.jpg", "typed-letter-signed.jpg")]
    form, typed = ask(capsys, "identify", "--known", tmp_path, *scans)["results"]
    assert (form["candidates"][0]["writer"], form["warnings"][0]["kind"]) == ("012", "duplicate")
    assert typed["outcome"] == "too-little-writing"


def test_a_folder_or_a_pattern_names_its_scans(folder, capsys):
    scans = [str(folder / "known" / f"Suspect {writer}" / "known.png") for writer in range(3)]
    assert ask(capsys, "link", folder / "known")["files"] == scans
    assert [each["file"] for each in ask(capsys, "segment", folder / "known" / "*1" / "*.p?g")["results"]] == scans[1:2]
    (result,) = ask(capsys, "segment", folder / "*.tif", status=1)["results"]
    assert result["error"] == "The file does not exist."
