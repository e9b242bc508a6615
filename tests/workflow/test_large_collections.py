"""Collections that are searched through an index. The limits are lowered, so that a few writers make one."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from examiner_app.case import edits
from examiner_app.case.collections import volumes
from examiner_app.case.collections.index import IndexOutdated
from examiner_app.case.collections.large_collection import LargeCollection
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.verify import verify
from examiner_app.cli.main import main
from examiner_app.engine.embedding import Novelty
from examiner_app.engine.model import Model
from examiner_app.engine.pooling import l2_normalize
from examiner_app.evidence import ranking
from examiner_app.evidence.ranking import KnownWriters
from examiner_app.evidence.shortlist import ENTRY_FIELDS, approximate_scores, best_first, index_entries
from examiner_app.workflow import collecting, examine, intake
from examiner_app.workflow.describe import describe_scan
from examiner_training.synthetic import write_page


def save(path, writer, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(write_page(writer, seed, lines=4, width=1700).pixels).save(path, compress_level=1)
    return path


@pytest.fixture(scope="module")
def model():
    return Model.load(device="cpu")


@pytest.fixture(scope="module")
def made(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("made")
    for writer in range(1, 8):
        save(folder / "known" / f"Writer {writer}" / "page.png", writer, writer)
    save(folder / "letter.png", 2, 99)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(collecting, "WRITERS_PER_FILE", 3)
        collecting.collect(folder / "lab", model, intake.enrolments(folder / "known"))
    return folder


@pytest.fixture
def lab(made, tmp_path, monkeypatch):
    """Seven writers in three files, of whom four are scored and three listed."""
    monkeypatch.setattr(collecting, "WRITERS_PER_FILE", 3)
    monkeypatch.setattr(LargeCollection.closest, "__defaults__", (4,))
    monkeypatch.setattr(ranking, "LISTED", 3)
    return shutil.copytree(made / "lab", tmp_path / "lab")


@pytest.fixture
def case(tmp_path, lab, made, model):
    with Case.create(tmp_path / "case.examiner") as case:
        case.apply(edits.add_collection(case.contents, lab))
        examine.import_and_examine(Holdings(case), model, intake.arrivals([made / "letter.png"]))
        yield case


def result_of(case):
    return case.contents.rankings[case.contents.questioned[0].id]


def names(case):
    return [result_of(case).names[each.writer] for each in result_of(case).candidates]


def identify(capsys, known, scan, status=0):
    assert main(["identify", "--known", str(known), str(scan), "--json"]) == status
    return json.loads(capsys.readouterr().out)["results"][0]


def test_a_shortlist_is_the_top_of_a_whole_search_with_the_same_figures(lab, made, case, capsys):
    whole = identify(capsys, made / "known", made / "letter.png")
    for known, label in ((lab, ""), (case.path, " (lab)")):
        short = identify(capsys, known, made / "letter.png")
        expected = [
            (each["writer"] + label, pytest.approx(each["score"], abs=1e-5)) for each in whole["candidates"][:3]
        ]
        assert [(each["writer"], each["score"]) for each in short["candidates"]] == expected
        assert (short["unlisted"], short["outcome"]) == (4, whole["outcome"])
    assert names(case)[0] == "Writer 2 (lab)" and len(list(lab.glob("*.examiner"))) == 3


def test_a_case_keeps_only_its_shortlist_at_hand_and_stays_current(case, model):
    holdings = Holdings(case)
    snapshot, first = holdings.snapshot(), result_of(case).candidates[0]
    assert (len(snapshot.contents.writers), snapshot.known.writers) == (3, 7)
    assert not snapshot.out_of_date(result_of(case), model.sha256)
    exemplar = snapshot.contents.documents[first.exemplars[0]]
    assert holdings.description(holdings.model_output(exemplar.id, model.sha256)).words
    assert holdings.thumbnail(exemplar.id, snapshot.contents.exhibit_of(exemplar.id).sha256, 0)
    entries = len(case.trail())
    examine.examine(holdings, model)
    assert len(case.trail()) == entries and not verify(case.path).problems


def test_a_very_large_search_names_no_lead_and_says_what_chance_would_give(lab, made, model, capsys, monkeypatch):
    monkeypatch.setattr(LargeCollection, "writers", 1_000_000)
    result = identify(capsys, lab, made / "letter.png")
    assert result["outcome"] == "no-lead" and "shortlist from 1,000,000 writers" in result["reason"]
    chances = [each["by_chance"] for each in result["candidates"]]
    # The shipped model's 384 Latin writers make 73,536 pairs, and no rate below 3 in that many is claimed.
    assert chances == sorted(chances) and 40 < chances[0] < 100
    assert chances[1] > 10 * chances[0] and chances[-1] > 10_000, "Unrelated writers must be far commoner by chance."


def test_a_writer_s_new_page_goes_to_that_writer_and_a_copy_is_found(lab, made, tmp_path, case, model, capsys):
    save(tmp_path / "new" / "Writer 2" / "more.png", 2, 50)
    save(tmp_path / "new" / "Writer 8" / "page.png", 5, 5)
    assert main(["collect", str(lab), "--known", str(tmp_path / "new")]) == 1
    out, errors = capsys.readouterr()
    assert (
        "8 writers in 3 files" in out and "Writer 8: page.png: This is the same writing as Writer 5: page.png" in errors
    )
    assert (
        Holdings(case).snapshot().out_of_date(result_of(case))
        == "The known writing has changed since this result was computed."
    )
    examine.examine(Holdings(case), model)
    assert len(result_of(case).candidates[0].exemplars) == 2
    kinds = [each["kind"] for each in identify(capsys, lab, made / "known" / "Writer 7" / "page.png")["warnings"]]
    assert "duplicate" in kinds


def test_an_edit_in_one_file_reaches_the_next_search(lab, case, model, capsys):
    assert main(["collect", str(lab), "--where", "Writer 2"]) == 0
    with Case.open(lab / capsys.readouterr().out.strip()) as volume:
        volume.apply(edits.rename_writer(volume.contents, volume.contents.writer_named("Writer 2").id, "Renamed"))
    examine.examine(Holdings(case), model)
    assert names(case)[0] == "Renamed (lab)"


@pytest.mark.parametrize("harm", ["delete", "garbage", "zero a vector", "drop a block", "alter a voucher"])
def test_a_harmed_index_is_made_again(lab, made, capsys, harm):
    before, index = identify(capsys, lab, made / "letter.png"), lab / "collection.index"
    statement = {
        "zero a vector": "UPDATE blocks SET codes = zeroblob(length(codes)) WHERE volume = '00001'",
        "drop a block": "DELETE FROM blocks WHERE volume = '00001'",
        "alter a voucher": "UPDATE writers SET voucher = json_set(voucher, '$.digest', '0') WHERE volume = '00001'",
    }.get(harm)
    if statement:
        with closing(sqlite3.connect(index)) as connection, connection:
            connection.execute(statement)
    else:
        index.unlink() if harm == "delete" else index.write_bytes(b"not an index" * 9000)
    assert identify(capsys, lab, made / "letter.png") == before
    assert b"Writer" not in index.read_bytes()


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE records SET body = replace(body, 'Writer 2', 'Writer X')",
        "UPDATE readings SET profile = (SELECT profile FROM readings ORDER BY number LIMIT 1)",
    ],
)
def test_a_file_altered_behind_its_date_is_not_searched(lab, made, capsys, statement):
    status = (file := lab / "00001.examiner").stat()
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute(statement)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert main(["identify", "--known", str(lab), str(made / "letter.png"), "--json"]) == 1
    out, errors = capsys.readouterr()
    assert "00001.examiner was not searched. The collection has been altered" in errors
    assert {each["writer"] for each in json.loads(out)["results"][0]["candidates"]} <= {
        f"Writer {n}" for n in range(4, 8)
    }


def test_exemplars_that_the_model_has_not_read_are_counted_until_they_are(lab, tmp_path, case, model):
    with Case.open(lab / "00003.examiner") as volume:
        intake.import_files(volume, [intake.Arrival(save(tmp_path / "new.png", 9, 1), "Writer 9")])
    examine.examine(Holdings(case), model)
    assert any("1 exemplar could not be searched" in each.message for each in result_of(case).warnings)
    collecting.collect(lab, model, [])
    examine.examine(Holdings(case), model)
    assert not [each for each in result_of(case).warnings if "could not be searched" in each.message]


def test_one_file_of_many_writers_is_indexed_too_and_in_memory_where_it_cannot_be_written(
    lab, made, tmp_path, model, monkeypatch
):
    monkeypatch.setattr(volumes, "MAX_UNINDEXED_WRITERS", 2)
    monkeypatch.setattr("os.access", lambda path, mode: not str(path).endswith(".index"))
    with Case.create(tmp_path / "other.examiner") as case:
        case.apply(edits.add_collection(case.contents, lab / "00001.examiner"))
        examine.import_and_examine(holdings := Holdings(case), model, intake.arrivals([made / "letter.png"]))
        assert (
            holdings.large
            and names(case)[0] == "Writer 2 (00001)"
            and not (lab / "00001.examiner.index").stat().st_size
        )


@pytest.fixture(scope="module")
def pattern(made, model):
    return describe_scan(model, (made / "letter.png").read_bytes()).profile


@given(st.integers(0, 10**6))
def test_the_quick_look_keeps_the_exact_order_s_first_few(model, pattern, seed):
    rng, scope = np.random.default_rng(seed), model.card.scope
    hands = l2_normalize(rng.standard_normal((9, len(pattern.vector)), np.float32))

    def profile(near):
        vector = l2_normalize(hands[near] + l2_normalize(rng.standard_normal(len(pattern.vector), np.float32)))
        novelty = Novelty(*np.multiply(pattern.novelty, rng.normal(1, 0.01, 3)))
        return replace(pattern, vector=vector, novelty=novelty, amount=float(rng.uniform(3, 90)))

    known, questioned = {n: {f"{n} {k}": profile(n % 9) for k in range(1 + n % 3)} for n in range(40)}, profile(0)
    questioned = replace(
        questioned, fingerprint=replace(pattern.fingerprint, thumbnails=pattern.fingerprint.thumbnails[:, ::-1].copy())
    )
    codes, figures = zip(
        *(entry for n, own in known.items() for entry in index_entries(n, list(own.values()), scope)), strict=True
    )
    figures = np.array(list(figures), ENTRY_FIELDS)
    scores = approximate_scores(np.array(codes), figures, questioned.vector[None])[:, 0]
    picked = list(dict.fromkeys(figures["writer"][best_first(scores, figures, questioned, scope)].tolist()))[:12]
    exact = KnownWriters(
        {
            n: {
                key: replace(
                    each,
                    fingerprint=replace(
                        each.fingerprint,
                        thumbnails=rng.integers(256, size=each.fingerprint.thumbnails.shape, dtype=np.uint8),
                    ),
                )
                for key, each in own.items()
            }
            for n, own in known.items()
        },
        scope,
    )
    assert {each.writer for each in exact.rank(questioned).candidates[:5]} <= set(picked)


def test_a_killed_collect_is_finished_by_the_next_and_its_copies_are_found(
    lab, made, tmp_path, model, monkeypatch, capsys
):
    shutil.copytree(made / "known" / "Writer 1", tmp_path / "more" / "Writer 8")
    for writer in (9, 10):
        save(tmp_path / "more" / f"Writer {writer}" / "page.png", writer, writer)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(collecting, "_find_copies", mock.Mock(side_effect=KeyboardInterrupt))
        collecting.collect(lab, model, intake.enrolments(tmp_path / "more"))
    interrupted = LargeCollection(lab)
    interrupted.update(model)
    assert interrupted.writers == 9 and "1 exemplar could not be searched" in str(list(interrupted.shortcomings()))
    assert main(["collect", str(lab)]) == 1
    said = capsys.readouterr()
    assert "10 writers in 4 files" in said.out and "same writing as Writer 1" in said.err
    assert main(["collect", str(lab)]) == 0


def test_a_file_that_is_deleted_from_a_collection_is_reported_until_that_is_confirmed(lab, case, model, capsys):
    (lab / "00001.examiner").unlink()
    (lab / "00002.examiner").rename(lab / "renamed.examiner")
    for _ in range(2):
        examine.examine(Holdings(case), model)
        (warning,) = [each.message for each in result_of(case).warnings if "is missing" in each.message]
        assert "00001.examiner" in warning and "00002" not in warning
    assert [main(["collect", str(lab)]), main(["collect", str(lab)])] == [1, 0]


def test_a_changed_letter_in_the_index_only_has_it_rebuilt(lab, case, model):
    before = [each.writer for each in result_of(case).candidates]
    with closing(sqlite3.connect(lab / "collection.index")) as index, index:
        index.execute("UPDATE writers SET voucher = replace(voucher, 'layouts', 'layoutz')")
    case.apply(edits.add_writer(case.contents, "Another"))
    examine.examine(Holdings(case), model)
    assert [each.writer for each in result_of(case).candidates if "/" in each.writer][:2] == before[:2]


def test_a_search_never_passes_over_a_file_that_has_left_the_index(lab, made, model):
    collection, letter = LargeCollection(lab), describe_scan(model, (made / "letter.png").read_bytes()).profile
    collection.update(model)
    with pytest.raises(IndexOutdated):
        collection.distrust("00001")
    with pytest.raises(IndexOutdated):
        next(collection.closest(model, [letter]))
    collection.update(model)
    assert next(collection.closest(model, [letter]))[0][0] == "00001"


def test_a_blind_case_inside_a_collection_gives_no_names(lab, made, capsys):
    with Case.open(lab / "00001.examiner") as blind:
        intake.import_files(blind, intake.arrivals([made / "letter.png"]))
        blind.apply(edits.set_blind(blind.contents, True))
    assert main(["identify", "--known", str(lab), str(made / "letter.png")]) == 1
    said = capsys.readouterr()
    assert "Writer 2" not in said.out and "blind mode" in said.err
