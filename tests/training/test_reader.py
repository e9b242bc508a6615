import csv
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from torch.nn import functional

from examiner_app.case.edits import letter_edits
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.engine.crops import crop_words
from examiner_app.engine.model import Model
from examiner_app.engine.recognizer import TextRecognizer, greedy_decode, shipped_recognizer
from examiner_app.letters.corrections import make_correction
from examiner_app.letters.spelling import COST_STEPS_PER_NAT, SYMBOL_BITS, SpellingModel
from examiner_app.models.files import packaged_network
from examiner_app.workflow import examine, intake
from examiner_app.workflow.describe import lay_out_scan
from examiner_app.workflow.transcripts import TranscriptCache
from examiner_training.cli import main
from examiner_training.data.truth import TruthBox
from examiner_training.processes import DistributedContext
from examiner_training.progress import ProgressReporter
from examiner_training.reader import batches, train
from examiner_training.reader.alphabet import build_alphabet
from examiner_training.reader.corrected import corrected_lines
from examiner_training.reader.fitting import character_error_rate
from examiner_training.reader.lines import transcribed_lines
from examiner_training.reader.network import RecognizerNetwork
from examiner_training.reader.spelling import fit_spelling
from examiner_training.synthetic import write_page
from examiner_training.trainer import Budget, train_task

PAGE = write_page(2, 1, text="The garden gate, my friend, was open\nand nobody had seen them leave")


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    path = tmp_path_factory.mktemp("collection") / "writer" / "page.png"
    path.parent.mkdir()
    Image.fromarray(PAGE.pixels).save(path)
    return path


@pytest.fixture(scope="module")
def lines(scan):
    (page,) = lay_out_scan(scan.read_bytes())
    assert len(crop_words(page)) == len(PAGE.words)
    truth = [TruthBox(box, word) for box, word in zip(PAGE.boxes, PAGE.words, strict=True) if word != "had"]
    return list(transcribed_lines("writer", "page", page, truth))


def test_a_word_without_text_is_left_out_of_its_line(lines):
    assert [(each.text, len(each.spans)) for each in lines] == [
        ("The garden gate my friend was open", 7),
        ("and nobody seen them leave", 5),
    ]


def test_a_new_network_learns_its_lines(lines, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_WIDTH", 1536)
    torch.manual_seed(0)
    alphabet, processes = build_alphabet(each.text for each in lines), DistributedContext()
    network = RecognizerNetwork(len(alphabet))

    def error():
        return character_error_rate(
            lines, (greedy_decode(each, alphabet) for each in train.line_probabilities(network, lines, processes))
        )

    assert error() > 0.7
    quiet = ProgressReporter(quiet=True)
    train_task(train.RecognizerTask(network, alphabet, lines, 1, processes, quiet), Budget(steps=119), None, quiet)
    assert error() < 0.3


def test_the_lenient_loss_has_its_true_gradient():
    logits = torch.randn(9, 4, generator=torch.Generator().manual_seed(0), dtype=torch.float64, requires_grad=True)
    batch = batches.LineBatch(np.zeros(0), [(0, 9)], ["a Aa"])
    assert torch.autograd.gradcheck(lambda each: train._loss(each, batch, " Aa", lenient=True), (logits,))
    strict = functional.ctc_loss(logits.log_softmax(1), torch.tensor([3, 1, 2, 3]), (9,), (4,))
    assert train._loss(logits, batch, " Aa", lenient=True) < strict


def test_a_lab_goes_on_from_the_shipped_reader_with_a_table_and_a_case_s_corrections(scan, tmp_path, stop_and_resume):
    with Case.create(tmp_path / "case.examiner") as case:
        holdings = Holdings(case)
        examine.import_and_examine(holdings, Model.load(device="cpu"), intake.arrivals([scan]))
        (document,) = case.contents.documents
        transcript = TranscriptCache(holdings, shipped_recognizer()).of(case.contents, document)
        words = [
            make_correction(transcript, 1, "κήπος"),
            replace(make_correction(transcript, 2, "s"), spaced=False),
            make_correction(transcript, 5, "was"),
        ]
        case.apply(letter_edits.correct_words(case.contents, document, words))
    assert [each.text for each in corrected_lines(case.path)] == ["κήποςs", "was"]
    with (table := tmp_path / "words.csv").open("w", encoding="utf-8-sig", newline="") as file:
        rows = [["page", *box, word] for box, word in zip(PAGE.boxes, PAGE.words, strict=True)]
        csv.writer(file, delimiter=";").writerows([["Page", *"XYWH", "Text"], *rows])
    (start := tmp_path / "start.onnx").write_bytes(packaged_network("reader.onnx"))
    options = ["--truth", table, "--cases", case.path, "--from", start, "--minutes", 0.01]
    stop_and_resume("reader", scan.parents[1], *options, out=tmp_path / "lab.onnx")
    made, shipped = TextRecognizer.load(tmp_path / "lab.onnx", "cpu"), shipped_recognizer()
    assert made.card.lines_seen > shipped.card.lines_seen and made.card.terms == shipped.card.terms
    assert made.card.alphabet.startswith(shipped.card.alphabet) and "κ" in made.card.alphabet
    with Case.open(case.path) as case:
        assert "nobody" in TranscriptCache(Holdings(case), made).of(case.contents, document).letters.text


def test_a_collection_without_text_is_refused(scan, tmp_path, capsys):
    assert main(["reader", str(scan.parents[1]), "--out", str(tmp_path / "reader.onnx")]) == 2
    assert "No transcribed writing" in capsys.readouterr().err


def test_after_any_letters_the_chances_of_the_next_add_up_to_one():
    rng = np.random.default_rng(0)
    spelling = SpellingModel(
        fit_spelling(" ".join(rng.choice(["abba", "Cab", "bad", "dàb", "12"], 40)) for _ in range(200))
    )
    for history in [0, *(int(rng.integers(1, 7, length) @ 256 ** np.arange(length)) for length in (1, 2, 3, 4, 5) * 8)]:
        costs = np.array([spelling._cost(history << SYMBOL_BITS | number) for number in range(1, 7)])
        assert np.exp(-costs / COST_STEPS_PER_NAT).sum() == pytest.approx(1, abs=0.12)
