"""The shipped model, from pixels to ratios: strangers who share something unusual never get a strong one."""

import json
from itertools import combinations

import cv2
import numpy as np
import pytest
from PIL import Image

from examiner_app.cli.main import main
from examiner_app.engine.model import Model, shipped_model
from examiner_app.evidence.gallery import Gallery
from examiner_app.evidence.ranking import KnownWriters
from examiner_app.evidence.results import Outcome, WarningKind
from examiner_app.evidence.scope_check import check_scope
from examiner_app.evidence.writing import Writing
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
        copy[row::8] = np.roll(page[row::8], 5, axis=1)
    return copy


def dripping(page):
    ink = 255 - page
    drops = ink * (np.random.default_rng(0).random(page.shape) < 0.012)
    return 255 - np.maximum(ink, cv2.dilate(drops, np.ones((26, 3)), anchor=(1, 25)))


def squashed(page):
    return cv2.resize(page, None, fx=1, fy=0.35, interpolation=cv2.INTER_AREA)


def mirrored(page):
    return page[:, ::-1]


def compared(model, questioned, exemplar):
    (candidate,) = KnownWriters({"Suspect": {"a": exemplar}}, model.card.scope).rank(questioned).candidates
    return candidate


@pytest.fixture(scope="module")
def pages():
    return [write_page(writer, seed, lines=3, width=1600).pixels for writer, seed in ((1, 1), (1, 2), (2, 3))]


def test_without_a_flaw_the_same_pages_give_clear_ratios(model, pages):
    questioned, own, stranger = (profile(model, each) for each in pages)
    assert compared(model, questioned, own).log10_lr > 1 and compared(model, questioned, stranger).log10_lr < 0


@pytest.mark.parametrize("flaw", [outlined, pixelated, interlaced, dripping, squashed, mirrored])
def test_a_flaw_that_training_never_drew_neither_joins_strangers_nor_parts_a_writer(model, pages, flaw):
    """The first half ignores the guard, so that it cannot pass just because every ratio is withheld."""
    questioned, own, stranger = (profile(model, each) for each in (flaw(pages[0]), pages[1], flaw(pages[2])))
    asked, known = (Writing.of(each, model.card.scope) for each in (questioned, stranger))
    strength = Gallery([known], model.card.scope).compare(asked).strengths[0]
    assert model.card.scope.within("Latin").log10_lr(strength) < 2
    for exemplar, (low, high) in ((own, (-1, 9)), (stranger, (-9, 1))):
        candidate = compared(model, questioned, exemplar)
        if candidate.log10_lr is None:
            assert any(cause in candidate.withheld for cause in ("poorer copy", "mirror image", "scripts", "squeezed"))
        else:
            assert low < candidate.log10_lr < high


def test_unselected_synthetic_strangers_get_no_strong_ratio(model):
    profiles = [profile(model, write_page(writer, writer, lines=3, width=1600).pixels) for writer in range(12, 22)]
    ratios = [compared(model, *pair).log10_lr for pair in combinations(profiles, 2)]
    assert len(ratios) == 45 and None not in ratios and max(ratios) < 2


@pytest.mark.parametrize(("shear", "stretch"), [(0.36, 1), (-0.36, 1), (0, 0.7), (0, 1.35)])
def test_a_changed_slant_or_width_keeps_its_writer_s_support_and_is_pointed_out(model, pages, shear, stretch):
    height, width = pages[0].shape
    matrix = np.array([[stretch, -shear, max(0, shear) * height], [0, 1, 0]])
    changed = cv2.warpAffine(pages[0], matrix, (int(width * stretch + abs(shear) * height), height), borderValue=255)
    ranking = KnownWriters({"W": {"a": profile(model, pages[1])}}, model.card.scope).rank(profile(model, changed))
    assert ranking.candidates[0].log10_lr > 1 and WarningKind.SLANT_OR_WIDTH in [each.kind for each in ranking.warnings]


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


def test_a_real_script_that_training_lacks_is_mostly_noticed_and_never_joins_strangers(model, shared_data):
    """A few such pages look as much like Latin as hard English does, so the score itself must keep strangers apart."""
    pages = [real(model, page).profile for page in sorted((shared_data / "test" / "hebrew").glob("*/*_1.*"))[::5]]
    found = [check_scope(each, model.card.scope).reason for each in pages]
    assert len(found) == 8 and [each.kind for each in found if each] == [WarningKind.UNKNOWN_SCRIPT] * 6
    ratios = [compared(model, *pair).log10_lr for pair in combinations(pages, 2)]
    assert max(each for each in ratios if each is not None) < 1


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


@pytest.mark.parametrize("name", ["notes-with-formulas.jpg", "form-capitals-in-boxes.jpg"])
def test_plain_english_is_taken_for_latin_script(model, shared_data, name):
    check = check_scope(real(model, shared_data / "hard" / name).profile, model.card.scope)
    assert check.script == "Latin" and (check.reason is None or check.reason.kind is not WarningKind.UNKNOWN_SCRIPT)


def test_real_strangers_from_another_school_get_no_lead(model, shared_data):
    writers = sorted((shared_data / "test" / "vietnamese").iterdir())[:8]
    profiles = [real(model, min(writer.iterdir())).profile for writer in writers]
    ratios = [compared(model, *pair).log10_lr for pair in combinations(profiles, 2)]
    assert None not in ratios and max(ratios) < 2 and np.mean(np.array(ratios) >= 1) < 0.08


def test_background_writers_and_a_stated_script_reach_identify_and_link(tmp_path, capsys):
    def save(name, writer, seed):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(write_page(writer, seed, lines=3, width=1600).pixels).save(tmp_path / name)
        return str(tmp_path / name)

    def ask(*arguments):
        assert main([*arguments, "--background", str(tmp_path / "background"), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    letter, exemplar = save("letter.png", 1, 1), save("known/0/a.png", 1, 2)
    for number in range(5):
        save(f"background/{number}/page.png", 30 + number, number)
    (result,) = ask("identify", "--known", str(tmp_path / "known"), letter)["results"]
    (candidate,) = result["candidates"]
    assert candidate["log10_lr"] > 1 and "5 background writers" in result["references"][candidate["reference"]]
    assert ask("link", letter, exemplar)["log10_lrs"][0] == [None, pytest.approx(candidate["log10_lr"], abs=1e-4)]
    assert ask("link", letter, exemplar, "--script", "Cyrillic")["log10_lrs"] == [[None, None]] * 2
    assert main(["link", letter, exemplar, "--background", str(tmp_path / "known" / "0")]) == 2
    assert "no background writers" in capsys.readouterr().err
