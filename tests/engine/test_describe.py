import pytest

from examiner_app.engine import describe
from examiner_app.engine.crops import crop_words
from examiner_app.engine.model import Model
from examiner_app.layout.analysis import analyse_layout
from examiner_app.scans.page import Page
from examiner_training.synthetic import write_page


def test_a_pages_passages_are_the_same_whatever_is_projected_with_them(monkeypatch):
    model, scans = Model.load(device="cpu"), [write_page(seed, seed, lines=2).pixels for seed in range(3)]
    layouts = [
        analyse_layout(Page(each, each.shape[1], each.shape[0], index=index)) for index, each in enumerate(scans)
    ]
    pages = [(page, crop_words(page)) for page in layouts]
    alone = [vector for page in pages for vector in describe.describe_crops(model, [page])[1].vectors]
    whole = describe.describe_crops(model, pages)[0].profile.vector
    monkeypatch.setattr(describe, "PROJECTED_TOGETHER", 2)
    found, passages = describe.describe_crops(model, pages)
    assert found.profile.vector == pytest.approx(whole, abs=1e-5)
    for vector, expected in zip(passages.vectors, alone, strict=True):
        assert vector == pytest.approx(expected, abs=1e-5)
