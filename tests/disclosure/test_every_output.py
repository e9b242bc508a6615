"""After any sequence of edits, no output shows what is redacted or hidden, none lacks the rest, and a copy verifies."""

import getpass
import importlib
import inspect
import io
import pkgutil
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np
import pikepdf
import pypdfium2
import pytest

import examiner_app.case
from examiner_app.case.edits import removal, signature_edits
from examiner_app.case.file import Case
from examiner_app.case.records import Document, Exhibit, Omission, Opinion, Writer
from examiner_app.case.records.base import RECORD_TYPES
from examiner_app.case.records.changes import change
from examiner_app.case.records.contents import Change
from examiner_app.case.review import disclosure, signing
from examiner_app.case.review.verification import CheckStatus, check_case_signatures, check_report_file
from examiner_app.case.verify import verify
from examiner_app.report.exports import write_csv, write_json
from examiner_app.report.pdf import write_annex_pdf, write_pdf, write_trail_pdf, write_word
from examiner_app.report.saving import save_hand_over_copy

SEEDS = 0, 1, 2, 8, 9, 17
WRITERS = {"r.pdf": write_pdf, "t.pdf": write_trail_pdf, "r.docx": write_word, "r.json": write_json, "r.csv": write_csv}
WRITERS |= {"a.pdf": write_annex_pdf, "copy.examiner": save_hand_over_copy}
ACCOUNT = "mk9999q"


class Findings:
    """The markers, each with the text before it, and the colours in some bytes and in every file inside them."""

    def __init__(self, data=b""):
        self.markers, self.colours, self.reports = {}, set(), []
        self.search(data)

    def search(self, data):
        if data.startswith(b"SQLite"):
            return self._database(data)
        self.markers |= {e[0].decode(): data[max(0, e.start() - 90) : e.end()] for e in re.finditer(rb"mk\d{4}q", data)}
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                for name in archive.namelist():
                    self.search(archive.read(name))
        elif data.startswith(b"%PDF"):
            with pypdfium2.PdfDocument(data) as pdf:
                self.search("".join("".join(page.get_textpage().get_text_range() for page in pdf).split()).encode())
            with pikepdf.open(io.BytesIO(data)) as pdf:
                for each in (e for e in pdf.objects if isinstance(e, pikepdf.Stream) and e.get("/Subtype") == "/Image"):
                    self._picture(np.array(pikepdf.PdfImage(each).as_pil_image().convert("RGB")))
        elif data.startswith((b"\x89PNG", b"\xff\xd8")):
            self._picture(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB))

    def _database(self, data):
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.deserialize(data)
            for (table,) in connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
                for value in (each for row in connection.execute(f"SELECT * FROM {table}") for each in row):
                    raw = value if isinstance(value, bytes) else str(value).encode()
                    self.reports.append(Findings(raw)) if raw.startswith(b"%PDF") else self.search(raw)

    def _picture(self, pixels):
        """Note each colour of the palette that fills a patch. Blends along an edge are too thin to count."""
        levels = np.round(pixels / 85)
        codes = np.where(np.abs(pixels - 85 * levels).max(2) < 14, levels @ [16, 4, 1], 63).astype(np.uint8)
        flat = codes[cv2.erode(codes, np.ones((5, 5))) == cv2.dilate(codes, np.ones((5, 5)))]
        self.colours.update((85 * (code // 16), 85 * (code // 4 % 4), 85 * (code % 4)) for code in set(flat.tolist()))


def markers_in(*things):
    return set(re.findall(r"mk\d{4}q", str(things)))


def covers(box, area):
    return all(box[axis] <= area[axis] and area[axis] + area[axis + 2] <= box[axis] + box[axis + 2] for axis in (0, 1))


def expected_colours(examiner):
    """Return the colours that some document on the record examines, and those that must be hidden."""
    contents, examined, masked, present = examiner.contents, set(), set(), set()
    for document in contents.on_record(Document):
        exhibit = contents.exhibits_on_record[document.exhibit]
        for page in document.pages:
            edits, name = document.edits_on(page), (exhibit.sheets[page].part or exhibit.file_name)[-11:]
            shapes = [each.box for each in edits.shapes if len(each.points) == 4]
            for area, colour in examiner.colours[name].items():
                present.add(colour)
                if any(covers(box, area) for box in (*edits.masks, *shapes)):
                    masked.add(colour)
                elif not edits.keep or any(covers(box, area) for box in edits.keep):
                    examined.add(colour)
    pages = [list(each.values()) for each in examiner.colours.values()]
    hidden = {colour for page in pages for colour in page} - present | masked - examined
    hidden |= masked & {secret for _, secret, _ in pages}
    return examined - masked, hidden


def expected_markers(examiner, hidden_colours):
    """Return the markers that must be disclosed, those that must not, and the drafts that only a report may have."""
    contents = examiner.contents
    records = [each for each in (*contents.records(), *contents.set_aside) if each.kind != "removals"]
    on_record = {(each.kind, each.id) for each in records}
    pages = {(each.exhibit, page) for each in contents.on_record(Document) for page in each.pages}
    used = markers_in([contents.exhibits_on_record[key].sheets[page].part for key, page in pages])
    inside = markers_in([[sheet.part for sheet in each.sheets] for each in contents.on_record(Exhibit)])
    joined = {key for each in contents.on_record(Exhibit) for file in each.joined for key in file.was}
    alive = [
        names for key, names in examiner.names.items() if key in on_record or key[1] in joined or key in examiner.merged
    ]
    named = markers_in([each.name for each in records if isinstance(each, Writer | Document)])
    secret = markers_in(list(examiner.names.values())) - markers_in(alive) | examiner.folders | (inside - used - named)
    secret -= markers_in([each.identifying_texts() for each in records if isinstance(each, Omission)])
    secret.add(ACCOUNT)
    for word in (each for each in records if each.kind == "corrections"):
        documents = {each.id: each for each in contents.on_record(Document)}
        exhibit = contents.exhibits_on_record[documents[word.document].exhibit]
        colours = examiner.colours[(exhibit.sheets[word.page].part or exhibit.file_name)[-11:]]
        secret |= {word.text} if colours.get(word.box) in hidden_colours else set()
    current = markers_in([e.free_texts() for e in records if e.kind != "reviews"], named) - secret
    current |= markers_in([each.reason for each in contents.removals.values()])
    free = markers_in([each.free_texts() for step in examiner.every_step for each in (step.before, step.after) if each])
    held = {each.id for each in contents.on_record(Opinion)}
    compared = markers_in([e.free_texts() for one in contents.reviews.values() for e in one.compared if e.id in held])
    return current, secret, free - current - compared


@pytest.fixture(scope="module")
def runs(qapp, examiner_class, tmp_path_factory):
    found = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(getpass, "getuser", lambda: ACCOUNT)
        for seed in SEEDS:
            folder = tmp_path_factory.mktemp("run")
            with Case.create(folder / "case.examiner") as case:
                examiner, steps, apply = examiner_class(case, folder, seed), [], case.apply
                case.apply = lambda made, steps=steps, apply=apply, **more: (
                    apply(made, **more),
                    steps.extend(made.steps),
                )
                examiner.set_up()
                examiner.work()
                examiner.every_step = steps
                for name, write in WRITERS.items():
                    write(case, folder / name)
            with Case.open(shutil.copy(folder / "copy.examiner", folder / "theirs.examiner")) as copy:
                write_pdf(copy, folder / "theirs.pdf")
            outputs = {name: Findings((folder / name).read_bytes()) for name in (*WRITERS, "theirs.pdf")}
            found[seed] = SimpleNamespace(examiner=examiner, folder=folder, outputs=outputs)
    return found


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_redacted_or_hidden_appears(runs, seed):
    run = runs[seed]
    hidden = expected_colours(run.examiner)[1]
    _, secret, drafts = expected_markers(run.examiner, hidden)
    assert secret | drafts <= Findings((run.folder / "case.examiner").read_bytes()).markers.keys()
    for name, found in run.outputs.items():
        assert [found.markers[each] for each in found.markers.keys() & (secret | drafts)] == [], name
        assert found.colours & hidden == set(), name
        assert str(run.folder).encode() not in (run.folder / name).read_bytes(), name
        assert not any(each.markers.keys() & secret or each.colours & hidden for each in found.reports), name


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_else_is_missing(runs, seed):
    examiner, outputs = runs[seed].examiner, runs[seed].outputs
    shown, hidden = expected_colours(examiner)
    current, contents = expected_markers(examiner, hidden)[0], examiner.contents
    assert current - outputs["r.json"].markers.keys() == current - outputs["copy.examiner"].markers.keys() == set()
    assert shown - outputs["copy.examiner"].colours == set()
    listed = markers_in([each.name for each in (*contents.on_record(Writer), *contents.on_record(Document))])
    listed |= markers_in([each.conclusion for each in contents.on_record(Opinion) if not each.review])
    listed |= markers_in([each.reason for each in contents.removals.values()])
    for name in ("r.pdf", "r.docx", "theirs.pdf"):
        assert listed - outputs[name].markers.keys() == set(), name


@pytest.mark.parametrize("seed", SEEDS)
def test_the_copy_verifies_against_every_issued_report(runs, seed):
    folder, contents = runs[seed].folder, runs[seed].examiner.contents
    assert not verify(folder / "case.examiner").problems and not verify(folder / "copy.examiner").problems
    with Case.open(folder / "copy.examiner", read_only=True) as copy:
        checks = [each for pdf in folder.glob("report *.pdf") for each in check_report_file(pdf.read_bytes(), copy)]
        assert [each.status for each in checks] == [CheckStatus.VALID] * 2 * len(contents.issued)
        assert CheckStatus.INVALID not in {each.status for each in check_case_signatures(copy)}
        for key, each in contents.reviews.items():
            theirs = signing.unsigned_examiners(copy.contents, copy.contents.reviews[key])
            assert theirs == signing.unsigned_examiners(contents, each)


def test_the_runs_cover_every_edit_and_every_kind_of_record_and_text(runs):
    """A new edit or kind of record must be added to `RandomExaminer`, and be given a disclosed form."""
    modules = [each.name for each in pkgutil.walk_packages(examiner_app.case.__path__, "examiner_app.case.")]
    members = (
        each for name in modules for _, each in inspect.getmembers(importlib.import_module(name), inspect.isfunction)
    )
    every = {each for each in members if each.__annotations__.get("return") is Change and each.__name__[0] != "_"}
    helpers = {change, removal.with_reason, signature_edits.added_as_signature}
    assert every - helpers == set().union(*(run.examiner.done for run in runs.values()))
    written = [step.after for run in runs.values() for step in run.examiner.every_step if step.after]
    assert {each.kind for each in written} == RECORD_TYPES.keys() - {"handovers"}
    marked = {(each.kind, name) for each in written for name in each.free_text if markers_in(getattr(each, name))}
    assert marked == {(kind, name) for kind, each in RECORD_TYPES.items() for name in each.free_text}
    assert all(expected_colours(run.examiner)[1] for run in runs.values())


def test_a_kind_of_record_that_has_no_disclosed_form_is_left_out(runs, monkeypatch):
    contents = next(run.examiner.contents for run in runs.values() if run.examiner.contents.measurements)
    assert disclosure.disclosed_contents(contents).measurements
    monkeypatch.setattr(disclosure, "UNCHANGED_KINDS", disclosure.UNCHANGED_KINDS - {"measurements"})
    assert not disclosure.disclosed_contents(contents).measurements
