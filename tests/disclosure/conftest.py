"""An examiner who makes random edits, and who plants a unique marker in every text, file name and masked region.

A text marker is a word such as "mk0042q". A picture marker is a colour that nothing else in the case or a report has.
"""

import io
import itertools
import random
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

from examiner_app.case import blind, edits, review
from examiner_app.case.edits import (
    bulk_edits,
    dividing,
    figure_edits,
    finding_decisions,
    joining,
    letter_edits,
    page_edits,
    removal,
    signature_edits,
)
from examiner_app.case.errors import CaseError
from examiner_app.case.figures import poses
from examiner_app.case.figures.excerpts import excerpt_of
from examiner_app.case.findings import group_searches, opinions, series
from examiner_app.case.holdings import Holdings
from examiner_app.case.keys import SigningKey
from examiner_app.case.records import (
    ALTERATION,
    Details,
    Exhibit,
    GroupCandidate,
    GroupSearch,
    Measurement,
    Observation,
    Pin,
    StoredModelCard,
    WordPlace,
)
from examiner_app.case.records.bench import Alignment, Figure, Pose
from examiner_app.case.records.contents import Change, Step
from examiner_app.case.records.inspections import PlacedFinding
from examiner_app.case.records.letters import LetterChart, LetterRow, Occurrence, RowSide
from examiner_app.case.records.removals import Manner
from examiner_app.case.records.results import Provenance, RankingResult, StoredWarning
from examiner_app.case.review import signing
from examiner_app.engine.two_hands import HandRegion
from examiner_app.evidence.results import Candidate
from examiner_app.layout.elements import FreehandShape
from examiner_app.letters.corrections import WordCorrection
from examiner_app.report.pdf import write_pdf
from examiner_app.signatures.signature import Signature
from examiner_app.workflow.intake import Arrival, enrolments, import_files, list_as_waiting

LEVELS = 0, 85, 170, 255
PALETTE = [each for each in itertools.product(LEVELS, repeat=3) if max(each) - min(each) == 255]
PAGE = 0, 0, 480, 320
BODY, SECRET, REGION = (20, 20, 120, 120), (180, 20, 120, 120), (340, 20, 120, 120)
"""Every page has a colour of its own in the body, another where masks are drawn, and a third where it is divided."""
WORD = 30, 200, 100, 60


def around(box, margin=12):
    return box[0] - margin, box[1] - margin, box[2] + 2 * margin, box[3] + 2 * margin


def corners(box):
    x, y, width, height = box
    return (x, y), (x + width, y), (x + width, y + height), (x, y + height)


class RandomExaminer:
    """Each method that `work` lists makes some edits, and raises CaseError or IndexError if it cannot go on."""

    def __init__(self, case, folder, seed):
        self.case, self.folder, self.random = case, folder, random.Random(seed)
        self.markers, self.names, self.colours, self.history = [], {}, {}, []
        self.folders, self.done, self.merged = set(), set(), set()
        self.keys = {name: SigningKey.create(name) for name in ("First", "Second")}
        self._palette = iter(self.random.sample(PALETTE, len(PALETTE)))

    @property
    def contents(self):
        return self.case.contents

    def mark(self):
        self.markers.append(f"mk{len(self.markers):04}q")
        return self.markers[-1]

    def do(self, edit, *arguments, **keywords):
        self.apply(edit(self.contents, *arguments, **keywords))
        self.done.add(edit)

    def apply(self, change):
        self.case.apply(change)
        self.history.append(change)
        self.note_names()

    def note_names(self):
        for each in self.contents.records():
            self.names.setdefault((each.kind, each.id), set()).update(each.identifying_texts())

    def pick(self, things, count=None):
        things = list(things)
        if len(things) < (count or 1):
            raise IndexError
        return self.random.choice(things) if count is None else self.random.sample(things, count)

    def page(self, documents=None):
        document = self.pick(self.contents.documents.values() if documents is None else documents)
        return document.id, self.pick(document.pages)

    def place(self, documents):
        key, page = self.page(documents)
        box, original = self.pick([BODY, SECRET, REGION]), self.contents.exhibit_of(key).sha256
        return WordPlace(document=key, original=original, page=page, box=box, quad=corners(box))

    def known(self):
        return [each for each in self.contents.documents.values() if each.writer]

    def why(self):
        return self.mark(), self.pick(Manner)

    def scan(self):
        """Return the name and the PNG of a new page. `colours` has the three colours of each page by its name."""
        name, pixels = f"{self.mark()}.png", np.full((PAGE[3], PAGE[2], 3), 255, np.uint8)
        self.colours[name] = {box: next(self._palette) for box in (BODY, SECRET, REGION)}
        for (x, y, width, height), colour in self.colours[name].items():
            pixels[y : y + height, x : x + width] = colour
        Image.fromarray(pixels).save(file := io.BytesIO(), "PNG", dpi=(150, 150))
        return name, file.getvalue()

    def set_up(self):
        """Make a case with two writers, a letter, a ZIP of two letters, and some files that cannot be added."""
        self.folders.add(top := self.mark())
        for _ in range(2):
            self.folders.add(inner := self.mark())
            (writer := self.folder / top / "known" / self.mark() / inner).mkdir(parents=True)
            (writer / f"{self.mark()}.mp3").write_bytes(b"\0\1")
            name, data = self.scan()
            (writer.parent / name).write_bytes(data)
        name, data = self.scan()
        (letter := self.folder / top / name).write_bytes(data)
        with zipfile.ZipFile(packed := self.folder / top / f"{self.mark()}.zip", "w") as archive:
            for _ in range(2):
                archive.writestr(*self.scan())
        self.do(edits.set_details, reference="Case 1", examiner="First")
        import_files(self.case, [*enrolments(self.folder / top / "known"), Arrival(letter), Arrival(packed)])
        self.apply(Change("Use model", "", (Step(None, StoredModelCard(id="m", name="A model")),)))
        self.done.add(edits.add_exhibit)

    def rank(self):
        snapshot, document = Holdings(self.case).snapshot(), self.pick(self.contents.questioned)
        exemplars = {key: own for key, own in self.contents.exemplars.items() if key in self.contents.candidate_writers}
        regions = [HandRegion(1, document.pages[0], around(BODY), (around(BODY),))]
        regions.append(HandRegion(2, document.pages[0], around(REGION), (around(REGION),)))
        result = RankingResult(
            subject=document.id,
            provenance=Provenance(model="m", layout_version=1, program="1", device="cpu"),
            inputs=snapshot.known.digest,
            questioned=self.contents.input(document),
            candidates=[
                Candidate(writer=key, score=0.5, log10_lr=1.0, exemplars=tuple(each.id for each in own))
                for key, own in exemplars.items()
            ],
            names={key: self.contents.name(key) for key in (*exemplars, *(each.id for each in self.known()))},
            warnings=[StoredWarning(kind="two-hands", message="Two.", regions=regions, revision=document.revision)],
            **{"words": 9, "outcome": "lead" if exemplars else "no-lead", "reason": ""},
        )
        self.case.store_results([result], snapshot.known.inputs, "Rank writers", self.contents.name(document.id))
        return document.id

    def describe(self):
        key = self.page()[0]
        fields = {name: self.mark() for name in (*Exhibit.free_text, "number", "date")}
        self.do(edits.describe_exhibit, key, name=self.pick(["", self.mark()]), style="", **fields)
        self.do(bulk_edits.describe_many, [self.page()[0]], notes=self.pick(["", self.mark()]))
        self.do(edits.set_details, **{name: self.pick(["", self.mark()]) for name in Details.free_text})

    def change_writers(self):
        self.do(edits.add_writer, self.mark())
        self.do(edits.rename_writer, writer := self.pick(self.contents.writers), self.mark())
        record = self.contents.writers[writer]
        self.apply(Change("Annotate writer", note := self.mark(), (Step(record, record.changed(notes=note)),)))
        self.do(edits.move_documents, [self.page()[0]], self.pick([None, *self.contents.writers]))
        self.do(edits.set_background, [writer], self.random.random() < 0.2)

    def merge(self):
        writer, into = self.pick(self.contents.writers, 2)
        self.do(edits.merge_writers, writer, into)
        self.merged.add(("writers", writer))

    def interrupt_import(self):
        self.folders.add(folder := self.mark())
        list_as_waiting(self.case, [Arrival(self.folder / folder / f"{self.mark()}.tif")])
        self.do(edits.leave_out_waiting)
        self.do(edits.acknowledge_omissions)

    def search_collection(self):
        self.folders.add(folder := self.mark())
        self.do(edits.add_collection, self.folder / folder / f"{self.mark()}.examiner")

    def pin(self):
        known = self.place(self.known())
        label = ", ".join(map(self.contents.name, (self.contents.documents[known.document].writer, known.document)))
        self.do(edits.pin_words, Pin(questioned=self.place(self.contents.questioned), known=known, known_label=label))
        self.do(edits.annotate_pin, self.pick(self.contents.pins), self.mark())
        self.do(edits.unpin_words, self.pick(self.contents.pins, 2)[0])

    def measure(self):
        key, page = self.page()
        self.do(edits.add_measurement, Measurement(document=key, page=page, points=[(30, 30), (90, 90)]))
        self.do(edits.annotate_measurement, self.pick(self.contents.measurements), self.mark())
        self.do(poses.align, Alignment(lower=self.page(), upper=self.page(), pose=Pose(pivot=(0, 0), onto=(0, 0))))
        self.do(edits.delete_measurement, self.pick(self.contents.measurements, 2)[0])

    def conclude(self):
        subject, writer = self.pick(self.contents.questioned).id, self.pick([None, *self.contents.candidate_writers])
        worksheet = {"slant": Observation(mark="similar", note=self.mark())}
        self.do(edits.write_opinion, subject, self.mark(), self.mark(), writer, limitations=self.mark())
        self.do(opinions.write, subject, [writer], worksheet=worksheet)

    def judge_finding(self):
        key, page = self.page(self.contents.all_questioned)
        place = PlacedFinding(document=key, page=page, box=self.pick([BODY, SECRET, REGION]))
        self.do(finding_decisions.decide, finding_decisions.ListedFinding(place), accepted=True, note=self.mark())
        self.do(opinions.write, key, [ALTERATION], conclusion=self.mark())

    def view_blind(self):
        self.do(edits.set_blind, True)
        try:
            self.do(edits.record_view, self.pick(self.contents.questioned).id, None, "", self.mark())
        finally:
            self.do(edits.set_blind, False)
            self.history.clear()

    def draw_figure(self):
        self.do(figure_edits.add_figure, Figure(excerpts=[excerpt_of(self.contents, *self.page(), PAGE)]))
        key = self.pick(self.contents.figures)
        self.do(figure_edits.describe_figure, key, caption=self.mark())
        self.do(figure_edits.add_excerpt, key, excerpt_of(self.contents, *self.page(), PAGE))
        self.do(figure_edits.add_arrow, key, 0, 1, (5, 5), (50, 50))
        self.do(figure_edits.write_note, key, 1, self.mark())
        self.do(figure_edits.move_excerpt, key, 0, 1)
        self.do(figure_edits.swap_figures, *self.pick(self.contents.figures, 2))

    def erase_figure(self):
        figure = self.pick(self.contents.figures.values())
        for index, arrow in [(n, arrow) for n, each in enumerate(figure.excerpts) for arrow in each.arrows][:1]:
            self.do(figure_edits.remove_arrow, figure.id, index, arrow)
        self.do(figure_edits.remove_excerpt, figure.id, 0)
        self.do(figure_edits.remove_figure, self.pick(self.contents.figures, 2)[0])

    def transcribe(self):
        key, page = self.page()
        self.do(
            letter_edits.correct_words,
            key,
            [
                WordCorrection(box_id, page, box, self.mark())
                for box_id, box in [self.pick([("a", WORD), ("b", SECRET)])]
            ],
        )
        correction = self.pick(self.contents.corrections.values(), 2)[0]
        self.do(letter_edits.restore_words, correction.document, [correction])

    def chart_letters(self):
        ours = self.place(self.contents.questioned)
        theirs = self.place(each for each in self.contents.documents.values() if each.id != ours.document)
        if writer := self.contents.documents[theirs.document].writer:
            chart = LetterChart(document=ours.document, writer=writer, writer_label=self.contents.name(writer))
        else:
            chart = LetterChart(document=ours.document, other_document=theirs.document)
        sides = (RowSide(occurrences=[Occurrence(place=each, size=20)], found=1) for each in (ours, theirs))
        row = LetterRow(chart=chart.id, text="th", questioned=next(sides), known=next(sides), approved=True)
        self.do(letter_edits.set_chart, chart, [row], "Fill letter chart", "1 row")
        self.do(letter_edits.annotate_row, self.pick(self.contents.letter_rows), self.mark())
        self.do(letter_edits.toggle_row, self.pick(self.contents.letter_rows))
        self.do(letter_edits.remove_chart, self.pick(self.contents.letter_charts, 2)[0])

    def mask(self):
        self.do(page_edits.mask_region, *self.page(), around(SECRET))

    def mask_freehand(self):
        self.do(page_edits.mask_shape, *self.page(), FreehandShape(corners(around(SECRET))))

    def correct_page(self):
        at, half = self.page(), (30, 200, 50, 60)
        self.do(page_edits.add_word, *at, [], WORD)
        self.do(page_edits.split_word, *at, [WORD], WORD, 80)
        self.do(page_edits.merge_words, *at, [WORD, half], [WORD, half])
        self.do(page_edits.resize_word, *at, [WORD], WORD, half)
        self.do(page_edits.delete_words, *at, [half], [half])
        self.do(page_edits.reset_words, *at)
        self.do(page_edits.rotate_page, *at, 3)
        self.do(page_edits.set_scale, at[0], [at[1]], (200, 200))
        self.do(page_edits.keep_region, *at, PAGE)
        self.do(page_edits.clear_region, *at, PAGE)

    def divide_page(self):
        whole = [each for each in self.contents.documents.values() if not any(e.keep for e in each.edits.values())]
        self.do(dividing.separate_region, *self.page(whole), around(REGION))

    def divide_hands(self):
        self.do(dividing.separate_hands, self.rank())

    def divide_pages(self):
        key, page = self.page(each for each in self.contents.documents.values() if len(each.pages) > 1)
        if self.random.random() < 0.5:
            self.do(dividing.separate_pages, key, [page])
        else:
            self.do(dividing.choose_pages, key, [[page]], *self.why())

    def outline_signature(self):
        key, page = self.page()
        self.do(signature_edits.draw_signature, key, page, corners(around(REGION)))
        self.do(signature_edits.mark_as_signatures, [last := list(self.contents.documents)[-1]])
        self.do(signature_edits.separate_signatures, last, [Signature(np.zeros((1, 1), np.uint8), page, REGION)])
        self.do(signature_edits.name_signer, last, self.pick(self.contents.writers))
        self.do(signature_edits.confirm_signature, last)
        if self.random.random() < 0.3:
            self.do(signature_edits.dismiss_signature, last, self.mark())

    def join(self):
        self.apply(joining.join(self.case, [each.id for each in self.pick(self.contents.questioned, 2)], self.mark()))
        self.done |= {joining.join, joining.preview_join}

    def group(self):
        self.do(series.merge_groups, self.pick(series.groups(self.contents), 2))
        merged = self.pick(each for each in series.groups(self.contents) if len(each.documents) > 1)
        self.do(series.split_group, merged, merged.documents[:1])
        self.do(series.release_groups, [self.pick(series.groups(self.contents))])
        self.do(series.confirm_groups, [self.pick(series.groups(self.contents))])

    def name_and_search_group(self):
        for _ in range(2):
            self.do(series.name_group, series.groups(self.contents)[0], self.mark())
        group = series.groups(self.contents)[0]
        search = GroupSearch(
            basis=group_searches.search_basis(self.contents, group),
            compared=group.documents,
            candidates=[GroupCandidate(writer=self.pick(self.contents.candidate_writers), score=0.5, log10_lr=2.0)],
            **{"amount": 30, "searched": 2, "outcome": "lead", "reason": ""},
        )
        self.do(group_searches.record_search, group, search)

    def confirm_opinions(self):
        self.do(opinions.reaffirm_many, opinions.awaiting_confirmation(self.contents))

    def remove(self):
        contents = self.contents
        self.do(
            removal.remove, [self.pick([*contents.writers, *contents.documents, *contents.collections])], *self.why()
        )

    def withdraw(self):
        self.do(removal.withdraw_opinion, self.pick(opinions.reported_opinions(self.contents)).id, *self.why())

    def reconsider(self):
        key = self.pick(each.id for each in self.contents.removals.values() if each.kept)
        self.do(*self.pick([(removal.restore, key), (removal.redact_set_aside, key, self.mark())]))

    def undo(self):
        self.apply(self.history[-1].undone())

    def review(self):
        self.do(review.start, "Second", self.case.trail())
        try:
            self.conclude()
            self.do(review.abandon if self.random.random() < 0.3 else review.finish)
        finally:
            if blind.review_in_progress(self.contents):
                self.do(review.abandon)
            self.history.clear()
        for name, key in self.keys.items():
            self.do(signing.sign, name, self.mark(), key)
        self.history.clear()

    def issue(self):
        write_pdf(
            self.case,
            self.folder / f"report {len(self.contents.issued) + 1}.pdf",
            issue=self.mark(),
            key=self.keys["First"],
        )
        self.history.clear()

    def work(self):
        """Make every kind of edit in a random order. Those that add come twice, so that there is something to lose."""
        adding = [self.describe, self.pin, self.measure, self.conclude, self.draw_figure, self.transcribe, self.rank]
        adding += [self.chart_letters, self.mask, self.divide_pages, self.judge_finding]
        others = [self.change_writers, self.merge, self.interrupt_import, self.search_collection, self.view_blind]
        others += [self.erase_figure, self.mask_freehand, self.correct_page, self.divide_page, self.divide_hands]
        others += [self.outline_signature, self.join, self.group, self.withdraw, self.review, self.issue]
        others += [self.name_and_search_group, self.confirm_opinions]
        others += [self.remove, self.reconsider, self.undo] * 3
        for edits_to_make in (adding, adding + others):
            for edit in self.random.sample(edits_to_make, len(edits_to_make)):
                with suppress(CaseError, IndexError):
                    edit()
                self.note_names()


@pytest.fixture(scope="session")
def examiner_class():
    return RandomExaminer
