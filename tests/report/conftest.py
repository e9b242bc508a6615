"""A case whose results are put in by hand, so that the report's tests need no model."""

from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from examiner_app.case import edits
from examiner_app.case.edits import page_edits
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import Measurement, Pin, StoredModelCard, WordPlace
from examiner_app.case.records.contents import Change, Step
from examiner_app.case.records.results import Provenance, RankingResult, SeriesResult, StoredWarning
from examiner_app.evidence.results import Candidate
from examiner_app.layout.elements import LAYOUT_VERSION
from examiner_app.provenance import ranking_key, source_digests
from examiner_app.workflow.intake import Arrival, import_files

NAMES = ["<b>Doe & Roe", "=SUM(A1)", "Жуков", "سعيد"]
MADE = Provenance(
    model="ab" * 32,
    layout_version=LAYOUT_VERSION,
    program="9.8.7",
    device="cpu",
    device_reason="No card was found.",
    method=source_digests(),
    method_key=ranking_key(),
)


def _add(case, name, writer=None):
    path = case.path.with_name(name)
    shade = 250 - len(case.contents.documents)
    Image.fromarray(np.full((300, 400), shade, np.uint8)).save(path, dpi=(300, 300))
    assert not import_files(case, [Arrival(path, writer)])
    return list(case.contents.documents)[-1]


def _rank(case, document, **fields):
    snapshot = Holdings(case).snapshot()
    candidates = [
        Candidate(writer=key, score=0.8 - 0.3 * i, log10_lr=2.4 - 1.9 * i, exemplars=tuple(e.id for e in theirs))
        for i, (key, theirs) in enumerate(snapshot.contents.exemplars.items())
    ]
    usual = {"words": 52, "outcome": "lead", "reason": "One writer stands out.", "candidates": candidates}
    questioned = snapshot.contents.input(snapshot.contents.documents[document])
    result = RankingResult(
        subject=document, provenance=MADE, inputs=snapshot.known.digest, questioned=questioned, **usual | fields
    )
    case.store_results([result], snapshot.known.inputs, "Rank writers", "")


def _link(case, groups):
    snapshot = Holdings(case).snapshot()
    documents = [each.id for each in snapshot.contents.questioned]
    label = {member: number for number, group in enumerate(groups) for member in group}
    scores = [[0.8 if label[i] == label[j] else 0.1 for j in range(len(label))] for i in range(len(label))]
    result = SeriesResult(
        provenance=MADE, inputs=snapshot.series_digest, documents=documents, scores=scores, groups=groups
    )
    case.store_results([result], snapshot.series_inputs, "Link series", "")


@pytest.fixture(scope="session")
def make():
    return SimpleNamespace(add=_add, rank=_rank, link=_link, names=NAMES)


@pytest.fixture
def empty(tmp_path):
    with Case.create(tmp_path / "case.examiner") as case:
        yield case


@pytest.fixture
def case(empty):
    """A letter, ranked against four writers with awkward names, masked, measured, pinned and given an opinion."""
    case = empty
    case.apply(edits.set_details(case.contents, reference="24/117 <i>", examiner="The examiner"))
    exemplars = [_add(case, f"known{number}.png", name) for number, name in enumerate(NAMES)]
    letter = _add(case, "letter.png")
    case.apply(edits.describe_exhibit(case.contents, letter, name="", style="cursive", number="Q-7"))
    case.apply(page_edits.mask_region(case.contents, letter, 0, (10, 20, 100, 50)))
    card = StoredModelCard(id=MADE.model, name="trial", limits=["Not tried on capitals."], validation={"Cllr": "0.123"})
    case.apply(Change("Use model", "", (Step(None, card),)))
    warning = StoredWarning(kind="odd-exemplar", message="This exemplar is unlike the rest.", documents=[exemplars[1]])
    _rank(case, letter, warnings=[warning])

    def place(document):
        quad = [(50, 90), (150, 90), (150, 130), (50, 130)]
        original = case.contents.exhibit_of(document).sha256
        return WordPlace(document=document, original=original, page=0, box=(50, 90, 100, 40), quad=quad)

    pin = Pin(questioned=place(letter), known=place(exemplars[0]), known_label="x", note="Same open loop")
    case.apply(edits.pin_words(case.contents, pin))
    case.apply(edits.add_measurement(case.contents, Measurement(document=letter, page=0, points=[(0, 0), (300, 0)])))
    case.apply(edits.write_opinion(case.contents, letter, "Inconclusive", "The loops agree; the spacing does not."))
    return case
