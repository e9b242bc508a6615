"""The shipped model, from pixels to ratios: strangers who share something unusual never get a strong one."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

from examiner_app.cli.main import main
from examiner_app.engine.model import Model, shipped_model
from examiner_app.evidence.guard import standing_of
from examiner_app.evidence.ranking import KnownWriters
from examiner_app.evidence.results import Outcome, WarningKind
from examiner_app.scans.page import Page
from examiner_app.workflow.describe import describe_scan
from examiner_training.synthetic import write_page


@pytest.fixture(scope="module")
def model():
    return Model.load(device="cpu")


def profile(model, pixels):
    return describe_scan(model, Page(np.ascontiguousarray(pixels), *pixels.shape[::-1]), overlay=False).profile


def outlined(page):
    return 255 - cv2.morphologyEx(cv2.dilate(255 - page, np.ones((7, 7))), cv2.MORPH_GRADIENT, np.ones((3, 3)))


def pixelated(page):
    blocks = cv2.resize(page, None, fx=1 / 7, fy=1 / 7, interpolation=cv2.INTER_AREA)
    return cv2.resize(np.uint8(255) * (blocks > 190), page.shape[::-1], interpolation=cv2.INTER_NEAREST)


def interlaced(page):
    copy = page.copy()
    for row in range(4):
        copy[row::8] = np.roll(page[row::8], 9, axis=1)
    return copy


def dripping(page):
    ink = 255 - page
    drops = ink * (np.random.default_rng(0).random(page.shape) < 0.012)
    return 255 - np.maximum(ink, cv2.dilate(drops, np.ones((26, 3)), anchor=(1, 25)))


def squashed(page):
    return cv2.resize(page, None, fx=1, fy=0.35, interpolation=cv2.INTER_AREA)


def mirrored(page):
    return page[:, ::-1]


@pytest.mark.parametrize("flaw", [outlined, pixelated, interlaced, dripping, squashed, mirrored])
def test_a_flaw_that_training_never_drew_neither_joins_strangers_nor_parts_a_writer(model, flaw):
    pages = [write_page(writer, seed, lines=3, width=1600).pixels for writer, seed in ((1, 1), (1, 2), (2, 3))]
    questioned = profile(model, flaw(pages[0]))
    for exemplar, allowed in ((profile(model, pages[1]), (-1, 9)), (profile(model, flaw(pages[2])), (-9, 1))):
        for candidate in KnownWriters({"Suspect": {"a": exemplar}}, model.card.scope).rank(questioned).candidates:
            assert candidate.log10_lr is None or allowed[0] < candidate.log10_lr < allowed[1]


def test_no_stranger_in_the_sample_gets_support(model):
    sample = shipped_model().with_name("sample")
    known = {
        folder.name: {scan.name: real(model, scan).profile for scan in folder.iterdir()}
        for folder in (sample / "known").iterdir()
    }
    letter, note = (real(model, scan).profile for scan in sorted((sample / "questioned").iterdir()))
    writers = KnownWriters(known, model.card.scope)
    own, *strangers = writers.rank(letter).candidates
    assert own.writer == "Synthetic writer C" and writers.rank(note).outcome is Outcome.NO_LEAD
    assert all((each.log10_lr or 0) < 1 for each in (*strangers, *writers.rank(note).candidates))


def test_identify_and_link_say_why_there_is_no_ratio(tmp_path, capsys):
    (tmp_path / "known" / "Suspect").mkdir(parents=True)
    files = [str(tmp_path / "known" / "Suspect" / "a.png"), str(tmp_path / "letter.png")]
    for seed, name in enumerate(files):
        Image.fromarray(cv2.GaussianBlur(write_page(1, seed, lines=3, width=1600).pixels, (0, 0), 5.5)).save(name)
    assert main(["identify", "--known", str(tmp_path / "known"), files[1], "--json"]) == 0
    (result,) = json.loads(capsys.readouterr().out)["results"]
    assert (result["outcome"], result["candidates"][0]["log10_lr"]) == ("no-lead", None)
    assert "poorer copy" in result["reason"] and "poor-copy" in [each["kind"] for each in result["warnings"]]
    assert main(["link", *files, "--json"]) == 0
    series = json.loads(capsys.readouterr().out)
    assert series["groups"] == [[0], [1]] and [each["kind"] for each in series["warnings"]].count("poor-copy") == 2


def real(model, path):
    return describe_scan(model, path.read_bytes(), overlay=False)


def test_a_real_script_that_training_lacks_is_noticed(model, shared_data):
    pages = sorted((shared_data / "test" / "hebrew").glob("*/*_1.*"))[::5]
    found = [standing_of(real(model, page).profile, model.card.scope).obstacle for page in pages]
    assert len(found) == 8 and all(each and each.kind is WarningKind.UNKNOWN_SCRIPT for each in found)


@pytest.mark.parametrize(("folder", "script", "from_the_right"), [("qatar", "Arabic", True), ("icdar", "Greek", False)])
def test_real_arabic_and_greek_get_their_own_population_and_direction(
    model, shared_data, folder, script, from_the_right
):
    writers = sorted((shared_data / "test" / folder).iterdir())[:3]
    pages = {writer.name: [real(model, path) for path in sorted(writer.iterdir())[-2:]] for writer in writers}
    known = KnownWriters({name: {"a": own[0].profile} for name, own in pages.items()}, model.card.scope)
    questioned = pages[writers[0].name][1]
    ranking = known.rank(questioned.profile)
    first = ranking.candidates[0]
    assert (ranking.outcome, first.writer, first.reference) == (Outcome.LEAD, writers[0].name, script)
    lefts = [word.box[0] for word in questioned.pages[0].lines[0].words]
    assert len(lefts) > 3 and lefts == sorted(lefts, reverse=from_the_right)
