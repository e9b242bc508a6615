import math
import shutil
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examiner_app.case import blind, edits
from examiner_app.case.edits import bulk_edits, dividing, page_edits
from examiner_app.case.errors import CaseError
from examiner_app.case.figures import measuring
from examiner_app.case.file import Case
from examiner_app.case.findings import series
from examiner_app.case.records import Measurement, PageSize
from examiner_app.case.records.results import ModelOutput, Provenance, SeriesResult
from examiner_app.case.verify import verify

WORDS = [(10, 10, 100, 40), (130, 12, 80, 44)]


def some_edit(contents, rng):
    document = rng.choice(list(contents.documents.values()))
    key, page = document.id, rng.choice(document.pages)
    words = document.edits_on(page).words or WORDS
    box = tuple(rng.randint(-50, 900) for _ in range(4))
    writer, other = (rng.choice(list(contents.writers)) for _ in range(2))
    groups = series.groups(contents)
    return rng.choice(
        [
            lambda: page_edits.add_word(contents, key, page, words, box),
            lambda: page_edits.delete_words(contents, key, page, words, words[:1]),
            lambda: page_edits.resize_word(contents, key, page, words, words[0], box),
            lambda: page_edits.split_word(contents, key, page, words, words[0], words[0][0] + 20),
            lambda: page_edits.merge_words(contents, key, page, words, words[:2]),
            lambda: page_edits.mask_region(contents, key, page, box),
            lambda: page_edits.keep_region(contents, key, page, box),
            lambda: page_edits.rotate_page(contents, key, page, rng.choice([None, 90, -3.5])),
            lambda: page_edits.set_scale(contents, key, [page], (200, 100)),
            lambda: dividing.separate_region(contents, key, page, box),
            lambda: dividing.separate_pages(contents, key, [page]),
            lambda: edits.rename_writer(contents, writer, f"Suspect {rng.randint(1, 4)}"),
            lambda: edits.merge_writers(contents, writer, other),
            lambda: edits.move_documents(contents, [key], rng.choice([None, writer])),
            lambda: edits.remove(contents, [rng.choice([key, writer])]),
            lambda: edits.write_opinion(contents, key, "Inconclusive", ""),
            lambda: edits.add_measurement(contents, Measurement(document=key, page=page, points=((0, 0), (3, 4)))),
            lambda: series.merge_groups(contents, groups[:2]),
        ]
    )()


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(rng=st.randoms(use_true_random=True))
def test_any_edits_are_saved_and_can_all_be_undone(tmp_path_factory, add, rng):
    with Case.create(tmp_path_factory.mktemp("edits") / "case.examiner") as case:
        for number, writer in enumerate([None, None, "Suspect 1", "Suspect 2", "Suspect 3"]):
            add(case, f"{number}.tif", writer, pages=3)
        start, done = case.contents, []
        while len(done) < 12 and case.contents.documents and case.contents.writers:
            with suppress(CaseError):
                change = some_edit(case.contents, rng)
                case.apply(change)
                done.append(change)
        with Case.open(case.path, read_only=True) as saved:
            assert astuple(saved.contents) == astuple(case.contents)
        for change in reversed(done):
            case.apply(change.undone())
        assert astuple(case.contents) == astuple(start)
        assert list(case.contents.documents) == list(start.documents)
        assert not verify(case.path).problems


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_any_edits_undos_reopenings_and_migration_verify(tmp_path_factory, rng):
    released = Path(__file__).parents[1] / "released" / "format-1.examiner"
    case = Case.open(shutil.copyfile(released, tmp_path_factory.mktemp("life") / "0.examiner"), read_only=True)
    done = []
    for step in range(1, 16):
        roll, before = rng.random(), case.contents
        if roll < 0.2 or (case.read_only and roll < 0.6):
            case.close()
            case = Case.open(case.path, read_only=rng.random() < 0.3)
            assert dict(case.contents.documents) == dict(before.documents) and case.contents.results == before.results
        elif roll < 0.3 or case.read_only:
            case.save_as(case.path.with_stem(str(step)))
        elif roll < 0.45 and done:
            case.apply(done.pop().undone())
        elif before.documents and before.writers:
            with suppress(CaseError):
                case.apply(change := some_edit(before, rng))
                done.append(change)
            if case.contents.documents:
                key, document = rng.choice(list(case.contents.documents.items()))
                facts = {"layout_version": 2, "words": 1, "amount": 1, "method": "m", "model": rng.choice("AB")}
                case.store_model_output(
                    ModelOutput(document=key, revision=document.revision, **facts), b"p", b"d", "", b"l"
                )
        assert not case.alterations and not verify(case.path).problems
    case.close()


def test_splitting_and_merging_word_boxes(case, add):
    key = add(case, "letter.tif")
    case.apply(page_edits.split_word(case.contents, key, 0, WORDS, WORDS[0], 50))
    words = case.contents.documents[key].edits[0].words
    assert words == ((10, 10, 40, 40), (50, 10, 60, 40), WORDS[1])
    case.apply(page_edits.merge_words(case.contents, key, 0, words, words[1:]))
    assert case.contents.documents[key].edits[0].words == ((10, 10, 40, 40), (50, 10, 160, 46))


def test_a_separated_region_is_masked_where_it_came_from(case, add):
    key = add(case, "will.tif")
    case.apply(dividing.separate_region(case.contents, key, 0, (900, 700, 500, 500)))
    body, region = case.contents.questioned
    assert body.edits[0].masks == region.edits[0].keep == ((900, 700, 100, 100),)


def test_only_edits_to_the_writing_change_a_revision(case, add):
    key = add(case, "letter.tif")
    first = case.contents.documents[key].revision
    case.apply(edits.describe_exhibit(case.contents, key, name="Letter", style="", number="Q1"))
    assert case.contents.documents[key].revision == first
    case.apply(page_edits.mask_region(case.contents, key, 0, WORDS[0]))
    assert case.contents.documents[key].revision != first
    case.apply(page_edits.clear_region(case.contents, key, 0, WORDS[0]))
    assert case.contents.documents[key].revision == first


def test_a_writer_who_has_since_gained_exemplars_cannot_be_undone_away(case, add):
    change = edits.add_writer(case.contents, "Suspect 1")
    case.apply(change)
    add(case, "known.tif", "Suspect 1")
    with pytest.raises(CaseError, match="a document still depends on that writer"):
        case.apply(change.undone())


def test_decisions_on_a_series_survive_a_new_letter(case, add):
    a, b, c, d = keys = [add(case, f"{name}.tif") for name in "abcd"]

    def linked(*groups):
        made = Provenance(model="m", layout_version=1, program="1", device="cpu")
        result = SeriesResult(provenance=made, inputs="", documents=keys, scores=(), groups=groups)
        case.store_results([result], [], "Link series", "")
        return series.groups(case.contents)

    case.apply(series.split_group(case.contents, linked((0, 1, 2), (3,))[0], [c]))
    case.apply(series.merge_groups(case.contents, series.groups(case.contents)[1:]))
    keys.append(add(case, "e.tif"))
    assert [(each.documents, each.status, each.near) for each in linked((0, 1, 2, 4), (3,))] == [
        ((a, b), "split", ()),
        ((c, d), "merged", ()),
        ((keys[4],), "proposed", (1, 2)),
    ]


def test_blind_mode_lifts_for_one_document_at_a_time(case, add):
    first, second = add(case, "first.tif"), add(case, "second.tif")
    for number in range(28):
        case.apply(edits.add_writer(case.contents, f"Suspect {number}"))
    case.apply(edits.set_blind(case.contents, True))
    labels = blind.aliases(case.contents, first)
    assert len(set(labels.values())) == 28
    assert list(case.contents.writers) != list(labels) != list(blind.aliases(case.contents, second))
    case.apply(edits.record_view(case.contents, first, None, "", "None is close."))
    assert blind.documents_awaiting_view(case.contents) == [second]
    with pytest.raises(CaseError, match="already"):
        edits.record_view(case.contents, first, None, "", "Second thoughts")


def test_measuring_allows_for_a_fax_s_oblong_pixels():
    fax = PageSize(width=1728, height=1100, dpi=(204, 98))
    assert measuring.measurement_text([(0, 0), (204, 0)], fax) == "25.4 mm"
    assert measuring.measurement_text([(0, 0), (0, 98)], fax) == "25.4 mm"
    assert measuring.measurement_text([(204, 0), (0, 0), (204, 98)], fax) == "45.0°"
    assert measuring.measurement_text([(0, 0), (30, 40)], PageSize(width=99, height=99)) == "50 px (no scale)"


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(1, 3000), st.integers(0, 3000), st.floats(1, 300), st.sampled_from([None, (204, 98)]))
def test_a_length_that_set_the_scale_measures_as_given(x, y, millimetres, dpi):
    page_size = PageSize(width=3000, height=3000, dpi=dpi)
    page_size = page_size.changed(set_dpi=measuring.dpi_from_length((0, 0), (x, y), millimetres, page_size))
    assert math.isclose(measuring.length_mm((0, 0), (x, y), page_size), millimetres)


def test_the_audit_trail_puts_new_values_into_words(case, add):
    document, contents = add(case, "letter.tif"), case.contents
    scale = [(math.log10(1.5), "weak"), (3, "moderate"), (None, "strong")]
    assert edits.set_details(contents, synthetic=True, scale=scale, left_out=["habits"]).summary == (
        "verbal scale: “weak” up to 1.5, “moderate” up to 1,000, “strong” for any higher ratio; "
        "sections left out of the report: “Slant, size, proportions and spacing”; synthetic handwriting: yes"
    )
    many = bulk_edits.describe_many(contents, [document], style="disguised", dpi=None, numbering=("K", 1))
    assert many.summary.endswith("style: disguise suspected; resolution: as each file states; numbering: from K1")
    assert page_edits.mask_region(contents, document, 0, (1, 2, 30, 40)).summary.endswith("30 by 40 pixels from 1, 2")
