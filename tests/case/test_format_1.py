"""A case written in format 1 must open for ever. Never regenerate the format-1 files: add a migration instead."""

import sqlite3
from contextlib import closing
from pathlib import Path

from examiner_app.case import edits
from examiner_app.case.file import Case, inputs_digest
from examiner_app.case.records import RECORD_TYPES
from examiner_app.case.verify import verify
from examiner_app.engine.description import Description


def test_a_format_1_case_opens_verifies_and_keeps_its_results_current(tmp_path):
    path = tmp_path / "old.examiner"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(Path(__file__).with_name("format-1.sql").read_text(encoding="utf-8"))
    with Case.open(path) as case:
        contents = case.contents
        assert all(getattr(contents, kind) for kind in RECORD_TYPES)
        (letter,), (writer,) = contents.questioned, contents.writers
        result = contents.rankings[letter.id]
        assert (contents.name(result.candidates[0].writer), result.outcome) == ("Suspect 3", "lead")
        assert result.questioned == contents.input(letter) and contents.reading(letter.id).words == 12
        assert result.inputs == inputs_digest(map(contents.input, contents.exemplars[writer]))
        assert case.original(contents.exhibit_of(letter.id).sha256) == b"letter"
        case.apply(edits.rename_writer(contents, writer, "Suspect 4"))
    assert not verify(path).problems


def test_a_format_1_description_and_its_profile_are_read_whole():
    """Of one synthetic line."""
    found = Description.from_bytes(Path(__file__).with_name("format-1-description.npz").read_bytes())
    (_, word), profile = found.words[0], found.profile
    assert (word.box, word.ink.shape, len(found.attention[0])) == ((96, 98, 181, 96), (51, 92), 3)
    assert (profile.words, round(profile.amount, 2), len(profile.vector)) == (2, 2.39, 1001)
    assert profile.fingerprint.thumbnails.shape == (2, 300)
