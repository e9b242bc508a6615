"""The script that made format-2.examiner and format-2-collection at commit 3e093cb. Never make them again."""

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from PIL import Image
from PySide6.QtWidgets import QApplication

from examiner_app.case import edits, figure_edits, letter_edits, opinions, page_edits, poses, review, series
from examiner_app.case.bench_records import Alignment, Figure, Pose
from examiner_app.case.excerpts import excerpt_of
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.pictures import place_of
from examiner_app.case.records import Measurement, Observation, Pin
from examiner_app.engine.model import Model
from examiner_app.engine.reader import Reader
from examiner_app.letters.corrections import WordText
from examiner_app.report.pdf import write_pdf
from examiner_app.workflow.collecting import collect
from examiner_app.workflow.examine import examine, import_and_examine
from examiner_app.workflow.intake import arrivals, enrolments
from examiner_app.workflow.letter_chart import ChartMaker
from examiner_app.workflow.transcripts import Transcripts
from examiner_training.synthetic import sign, write_page


def page(writer, seed):
    return Image.fromarray(write_page(writer, seed, lines=3, width=1100, x_height=22, pen=3.5).pixels > 170)


def write_scans(scans):
    pictures = {"known/A/a": page(6, 0), "known/B/b": page(4, 1), "q2": page(6, 3)}
    pictures |= {"lab/C/c": page(7, 4), "lab/D/d": page(8, 5), "signed": Image.fromarray(sign(0, 50) > 170)}
    pictures |= {f"signatures/A/s{seed}": Image.fromarray(sign(0, seed) > 170) for seed in range(3)}
    for name, picture in pictures.items():
        (scans / name).parent.mkdir(parents=True, exist_ok=True)
        picture.save(scans / f"{name}.png", dpi=(300, 300))
    page(6, 2).save(scans / "q1.tif", save_all=True, append_images=[page(6, 6)], dpi=(300, 300), compression="group4")
    (scans / "known/B/notes.txt").write_text("This is no scan.")


def work_on_second_page(case, holdings, letter, known):
    def apply(edit, *arguments):
        case.apply(edit(case.contents, *arguments))

    words = [holdings.description(case.contents.reading(key)).words[-1] for key in (letter, known)]
    ours, theirs = (place_of(case.contents, key, *word) for key, word in zip((letter, known), words, strict=True))
    apply(edits.pin_words, Pin(questioned=ours, known=theirs, note="The loop"))
    apply(edits.add_measurement, Measurement(document=letter, page=1, points=((0, 0), (30, 40))))
    apply(poses.align, Alignment(lower=(letter, 1), upper=(known, 0), pose=Pose(pivot=(5, 5), onto=(9, 9))))
    for caption, place in (("Questioned", ours), ("Known", theirs)):
        excerpt = excerpt_of(case.contents, place.document, place.page, place.box)
        apply(figure_edits.add_figure, Figure(excerpts=(excerpt,), caption=caption))
    apply(letter_edits.correct_words, letter, [WordText(words[0][1].word, 1, ours.box, "corrected")])
    texts, writer = Transcripts(holdings, Reader.load(device="cpu")), case.contents.documents[known].writer
    maker = ChartMaker(texts, case.contents, letter, writer, lambda: None)
    apply(letter_edits.set_chart, maker.chart, maker.filled()[:3], "Fill letter chart", "3 rows")
    texts.store(letter)


def make(scans):
    write_scans(scans)
    model = Model.load(device="cpu")
    collect(Path("format-2-collection"), model, enrolments(scans / "lab"))
    with Case.create(Path("format-2.examiner")) as case:

        def apply(edit, *arguments, **fields):
            case.apply(edit(case.contents, *arguments, **fields))

        holdings = Holdings(case)
        apply(edits.set_details, reference="Case 2", examiner="First", blind=True, left_out=["trail"])
        apply(edits.add_collection, Path("format-2-collection"))
        holdings.refresh()
        signed = [
            replace(e, signature=True) for e in enrolments(scans / "signatures") + arrivals([scans / "signed.png"])
        ]
        import_and_examine(holdings, model, enrolments(scans / "known") + arrivals(sorted(scans.glob("q*"))) + signed)
        (letter, other), writer = (each.id for each in case.contents.questioned), case.contents.writer_named("A").id
        apply(page_edits.mask_region, other, 0, (0, 0, 300, 140))
        examine(holdings, model, series=True)
        for each in case.contents.all_questioned:
            apply(edits.record_view, each.id, writer, "Hand A", "The g")
        work_on_second_page(case, holdings, letter, case.contents.exemplars[writer][0].id)
        apply(series.confirm_groups, series.groups(case.contents)[:1])
        subjects = letter, case.contents.signatures[None][0].id
        for subject in subjects:
            sheet = {"slant": Observation(mark="similar", note="Upright")}
            apply(opinions.write, subject, [writer], conclusion="Inconclusive", reasons="Образец", worksheet=sheet)
        apply(review.start, "Second", case.trail())
        for subject in subjects:
            apply(opinions.write, subject, [writer], conclusion="Inconclusive")
        apply(review.finish)
        for name in ("First", "Second"):
            apply(review.sign, name, "")
        write_pdf(case, scans / "report.pdf", issue="")


if __name__ == "__main__":
    os.environ["LOGNAME"] = "lab-account"
    os.chdir(sys.argv[1])
    application = QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        make(Path(folder))
