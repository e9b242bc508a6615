"""How format-1.examiner and format-1.onnx were made. It runs at commit 6f005bd only: never make them again."""

import sys
import tempfile
from pathlib import Path

import onnx
from PIL import Image

from examiner_app.case import edits, page_edits, series
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import Measurement, Pin
from examiner_app.engine.model import Model
from examiner_app.workflow.examine import examine, import_and_examine
from examiner_app.workflow.intake import arrivals, enrolments
from examiner_app.workflow.viewing import place_of
from examiner_training.cli import main
from examiner_training.export import model_file
from examiner_training.synthetic import write_page


def write(path, writer, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(write_page(writer, seed, lines=3, width=1100, x_height=22, pen=3.5).pixels > 170).save(path)


def make(out, scans):
    for name, writer, seed in [("known/A/a.png", 6, 0), ("known/B/b.png", 4, 1), ("q1.png", 6, 2), ("q2.png", 6, 3)]:
        write(scans / name, writer, seed)
    model = Model.load(device="cpu")
    with Case.create(out / "format-1.examiner") as case:
        holdings = Holdings(case)
        case.apply(edits.set_details(case.contents, reference="Case 1", examiner="Examiner 1", blind=True))
        import_and_examine(holdings, model, enrolments(scans / "known") + arrivals(sorted(scans.glob("q*"))))
        known, _, first, second = case.contents.documents
        boxes = [word.box for _, word in holdings.description(case.contents.reading(first)).words]
        case.apply(page_edits.delete_words(case.contents, first, 0, boxes, boxes[:1]))
        case.apply(page_edits.mask_region(case.contents, second, 0, (0, 0, 300, 140)))
        examine(holdings, model, series=True)
        words = [holdings.description(case.contents.reading(key)).words[2] for key in (first, known)]
        places = [place_of(case.contents, key, *word) for key, word in zip((first, known), words, strict=True)]
        case.apply(edits.pin_words(case.contents, Pin(questioned=places[0], known=places[1], note="The loop")))
        case.apply(edits.add_measurement(case.contents, Measurement(document=first, page=0, points=((0, 0), (30, 40)))))
        for key in (first, second):
            case.apply(edits.record_view(case.contents, key, next(iter(case.contents.writers)), "Hand A", "The g"))
        case.apply(edits.write_opinion(case.contents, first, "Inconclusive", "Образец"))
        case.apply(series.confirm_groups(case.contents, series.groups(case.contents)[:1]))
    trained = scans / "lab.onnx"
    main(["train", str(scans / "known"), "--out", str(trained), "--from", "none", "--width", "16", "--steps", "8"])
    small = Model.load(trained, "cpu")
    card = small.card.model_copy(update={"calibration": model.card.calibration})  # as a larger collection gives
    (out / "format-1.onnx").write_bytes(model_file(onnx.load(trained), card, small.back_end))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(Path(sys.argv[1]), Path(folder))
