"""What is set aside stays on the record. What is redacted leaves the fact, the time and the reason."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from PIL import Image

from examiner_app.case import edits, masking
from examiner_app.case.edits import dividing, page_edits, removal
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.findings import opinions
from examiner_app.case.holdings import Holdings
from examiner_app.case.records.contents import Change, Step
from examiner_app.case.records.removals import Manner
from examiner_app.case.store import storage
from examiner_app.case.verify import verify
from examiner_app.cli.main import main
from examiner_app.engine.model import Model
from examiner_app.report.exports import write_json
from examiner_app.report.pdf import write_pdf
from examiner_app.report.saving import save_hand_over_copy
from examiner_app.workflow.blind_views import result_was_seen
from examiner_app.workflow.examine import examine, import_and_examine
from examiner_app.workflow.intake import Arrival, arrivals, import_files
from examiner_training.synthetic import write_page

pytestmark = pytest.mark.usefixtures("qapp")
RELEASED = Path(__file__).parents[1] / "released"


@pytest.fixture
def case(tmp_path):
    with Case.open(shutil.copyfile(RELEASED / "format-2.examiner", tmp_path / "case.examiner")) as case:
        yield case


@pytest.fixture
def empty(tmp_path):
    with Case.create(tmp_path / "empty.examiner") as case:
        yield case


def report_text(case):
    write_pdf(case, path := case.path.with_suffix(".pdf"))
    with pypdfium2.PdfDocument(path.read_bytes()) as pdf:
        return " ".join(" ".join(page.get_textpage().get_text_range() for page in pdf).split())


def exported_removals(case):
    write_json(case, path := case.path.with_suffix(".json"))
    return [(each["manner"], each["what"], each["reason"]) for each in json.loads(path.read_bytes())["removals"]]


def test_an_exemplar_that_is_set_aside_is_listed_handed_over_and_can_be_brought_back(case):
    before, exemplar = case.contents, case.contents.exemplars[case.contents.writer_named("A").id][0]
    with pytest.raises(CaseError, match="Give the reason"):
        edits.remove(case.contents, [exemplar.id], " ", Manner.SET_ASIDE)
    case.apply(edits.remove(case.contents, [exemplar.id], "Its source is disputed.", Manner.SET_ASIDE))
    text, sha = report_text(case), before.exhibit_of(exemplar.id).sha256
    assert "1 item set aside" in text and "Its source is disputed." in text and "an exemplar of A" in text
    save_hand_over_copy(case, path := case.path.with_name("copy.examiner"))
    with Case.open(path) as copy:
        assert copy.original(sha) == case.original(sha)
    case.apply(removal.restore(case.contents, *case.contents.removals))
    assert (case.contents.documents, case.contents.pins) == (before.documents, before.pins)


@pytest.mark.parametrize("manner", Manner)
def test_a_withdrawn_opinion_is_printed_only_if_it_is_set_aside(case, manner):
    opinion = opinions.reported_opinions(case.contents)[0]
    case.apply(opinions.write(case.contents, opinion.subject, [opinion.writer], reasons="Петли открыты"))
    case.apply(removal.withdraw_opinion(case.contents, opinion.id, "New exemplars arrived.", manner))
    text = report_text(case)
    assert "New exemplars arrived." in text and ("Петли открыты" in text) == (manner is Manner.SET_ASIDE)


def test_what_left_the_case_without_a_reason_counts_as_redacted_also_in_a_copy(case):
    """An earlier release removed things in this way."""
    writer = case.contents.writer_named("B").id
    steps = edits.remove(case.contents, [writer]).steps
    case.apply(Change("Remove writer", "B", tuple(each for each in steps if each.record.kind != "removals")))
    ((manner, what, reason),) = listed = exported_removals(case)
    assert (manner, reason) == ("redacted", "No reason was recorded.") and "1 exemplar" in what
    save_hand_over_copy(case, path := case.path.with_name("copy.examiner"))
    with Case.open(path) as copy:
        assert exported_removals(copy) == listed


def test_undoing_the_addition_of_an_examined_scan_needs_a_reason_and_undoing_a_division_does_not(case):
    contents, letter = case.contents, case.contents.questioned[0]
    added = Change("Add", "", (Step(None, contents.exhibit_of(letter.id)), Step(None, letter)))
    assert removal.needs_reason(contents, added.undone())
    case.apply(divided := dividing.separate_pages(contents, letter.id, [1]))
    assert not removal.needs_reason(case.contents, divided.undone())
    case.apply(divided.undone())
    assert not exported_removals(case)


def test_a_copy_never_holds_a_redacted_scan_from_a_shared_zip_and_can_still_be_examined(empty, tmp_path, capsys):
    pages = [write_page(number, number, lines=2, width=1400).pixels for number in (1, 2)]
    with zipfile.ZipFile(tmp_path / "scans.zip", "w") as archive:
        for name, pixels in zip(("Bystander.png", "letter.png"), pages, strict=True):
            Image.fromarray(pixels).save(file := io.BytesIO(), "PNG", dpi=(300, 300))
            archive.writestr(name, file.getvalue())
    import_files(empty, [Arrival(tmp_path / "scans.zip")])
    (key,) = empty.contents.documents
    empty.apply(dividing.choose_pages(empty.contents, key, [[1]], "It is another person's.", Manner.REDACTED))
    empty.close()
    arguments = ["hand-over", str(empty.path), str(path := tmp_path / "copy.examiner"), "--unmasked"]
    assert main([*arguments, "--dry-run"]) == 0 and not path.exists()
    assert "scans.zip: Included as pictures, without 1 page." in capsys.readouterr().out
    assert main(arguments) == 0 and b"Bystander" not in path.read_bytes() and verify(path).substitutes == 1
    with Case.open(path) as copy:
        blank, kept = Holdings(copy).unmasked_pages(key, copy.contents.exhibit_of(key).sha256, [0, 1], 10**8)
        assert blank.pixels.min() == 255 and np.array_equal(kept.pixels, pages[1]) and round(kept.dpi[0]) == 300
        examine(Holdings(copy), Model.load(device="cpu"))
        assert copy.contents.model_output(key).words > 5
    assert not verify(path).problems


@pytest.mark.parametrize("redacts_region", [True, False])
def test_masks_can_be_included_but_never_those_of_a_redacted_region(empty, tmp_path, redacts_region):
    Image.effect_noise((400, 300), 40).save(tmp_path / "letter.png")
    import_files(empty, [Arrival(tmp_path / "letter.png")])
    (key,) = empty.contents.documents
    edit = dividing.separate_region if redacts_region else page_edits.mask_region
    empty.apply(edit(empty.contents, key, 0, (10, 10, 100, 100)))
    if redacts_region:
        empty.apply(edits.remove(empty.contents, [empty.contents.questioned[1].id], "Another person's note."))
    save_hand_over_copy(empty, path := tmp_path / "copy.examiner", unmasked=True)
    assert verify(path).substitutes == redacts_region


def test_boxes_outside_cover_exactly_what_the_holes_leave():
    rng = np.random.default_rng(0)

    def painted(boxes):
        canvas = np.zeros((60, 60), int)
        for x, y, width, height in boxes:
            canvas[y : y + height, x : x + width] += 1
        return canvas

    for _ in range(200):
        box, *holes = map(tuple, rng.integers(1, 30, (4, 4)).tolist())
        assert np.array_equal(painted(masking.boxes_outside([box], holes)), painted([box]) * (painted(holes) == 0))


def test_a_view_is_not_blind_after_a_result_was_seen_for_another_scan_of_the_same_writing(empty, tmp_path):
    model, letter = Model.load(device="cpu"), Image.fromarray(write_page(1, 1, lines=3, width=1400).pixels)
    letter.save(tmp_path / "letter.png")
    letter.crop((5, 5, *letter.size)).save(tmp_path / "rescan.jpg", quality=80)
    for name, seed in (("another.png", 2), ("known.png", 3)):
        Image.fromarray(write_page(1, seed, lines=3, width=1400).pixels).save(tmp_path / name)
    import_and_examine(Holdings(empty), model, [Arrival(tmp_path / "known.png", "A"), Arrival(tmp_path / "letter.png")])
    empty.apply(edits.remove(empty.contents, [empty.contents.questioned[0].id]))
    empty.apply(edits.set_blind(empty.contents, True))
    import_and_examine(Holdings(empty), model, arrivals([tmp_path / "rescan.jpg", tmp_path / "another.png"]))
    assert [result_was_seen(empty, each.id) for each in empty.contents.questioned] == [True, False]


def test_a_kill_during_a_migration_leaves_no_partial_copy_for_long(tmp_path, monkeypatch):
    path = shutil.copyfile(RELEASED / "format-2.examiner", tmp_path / "old.examiner")
    with monkeypatch.context() as killed, pytest.raises(KeyboardInterrupt):
        killed.setattr(Path, "replace", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        killed.setattr(Path, "unlink", lambda *_, **__: None)
        storage.Storage(path)
    assert list(tmp_path.glob("*.partial"))
    Case.open(path).close()
    assert not list(tmp_path.glob("*.partial"))
