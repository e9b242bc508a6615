import json
from unittest import mock

import pytest
from PIL import Image

from examiner_app.cli.main import main
from examiner_app.layout.geometry import pairwise_iou
from examiner_training.synthetic import write_page

PAGE = write_page(2, 1, text="The garden gate was open and nobody had seen the gardener leave the house that morning")


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    path = tmp_path_factory.mktemp("scans") / "letter.tif"
    Image.new("L", (300, 300), 255).save(path, save_all=True, append_images=[Image.fromarray(PAGE.pixels)])
    return str(path)


def ask(capsys, *arguments, status=0):
    assert main([*arguments, "--json"]) == status
    return json.loads(capsys.readouterr().out)


def test_read_is_segment_with_text_and_letters(scan, capsys):
    blank, page = ask(capsys, "read", scan)["results"][0]["pages"]
    found = ask(capsys, "segment", scan)["results"][0]["pages"][1]["words"]
    assert not blank["words"] and [{"box": each["box"], "line": each["line"]} for each in page["words"]] == found
    word = page["words"][1]
    assert (word["text"], [each["text"] for each in word["letters"]]) == ("garden", list("garden"))
    confidences = sorted(each["confidence"] for each in page["words"])
    assert confidences[0] > 0 and confidences[len(confidences) // 2] > 0.5 and confidences[-1] <= 1
    assert main(["read", scan]) == 0 and "read automatically" in capsys.readouterr().out
    assert page["poorly_read"] is False


def test_read_warns_of_a_page_that_it_read_badly(tmp_path, capsys):
    scan = str(tmp_path / "scrawl.png")
    Image.fromarray(write_page(2, 1, text="The garden gate was open").pixels).save(scan)
    with mock.patch("examiner_app.letters.transcript.Transcript.confidence", return_value=0.3):
        assert ask(capsys, "read", scan)["results"][0]["pages"][0]["poorly_read"] is True
        assert main(["read", scan]) == 0 and "read this page badly" in capsys.readouterr().out


def test_find_boxes_only_the_letters_and_names_what_it_could_not_search(scan, capsys, tmp_path):
    answer = ask(capsys, "find", "--text", "garden", "--text", "zebra", scan, str(tmp_path / "gone.png"), status=1)
    garden, zebra = ([hit for hit in each["hits"] if hit["score"] > 0.3] for each in answer["results"])
    shared = pairwise_iou([PAGE.boxes[1], PAGE.boxes[10]], [hit["box"] for hit in garden]).max(1)
    assert len(garden) == 2 and not zebra and shared[0] > 0.85 and 0.55 < shared[1] < 0.9
    assert {hit["page"] for hit in garden} == {1} and answer["unread"][0]["file"].endswith("gone.png")
    whole = ask(capsys, "find", "--text", "garden", "--at", "word", scan)["results"][0]["hits"]
    assert len([hit for hit in whole if hit["score"] > 0.3]) == 1


@pytest.mark.parametrize("arguments", [["find", "--text", "..."], ["read", "--reader", __file__]])
def test_a_wrong_call_is_explained(scan, capsys, arguments):
    assert main([*arguments, scan]) == 2 and capsys.readouterr().err.startswith("examiner: ")
