"""Measures the text recogniser on a folder of writers: its error rate, and how often letter charts mislead."""

import argparse
import statistics
import time
from pathlib import Path

import numpy as np
from measuring import machine
from rapidfuzz.distance import Levenshtein

from examiner_app.engine.crops import crop_words
from examiner_app.engine.recognizer import TextRecognizer
from examiner_app.layout.geometry import pairwise_iou
from examiner_app.letters.forms import LetterFormModel, letter_descriptors
from examiner_app.letters.transcript import Transcript
from examiner_app.letters.transcription import transcribe
from examiner_app.scans.files import find_scans_by_writer
from examiner_app.workflow.describe import lay_out_scan
from examiner_training.data.truth import TruthBox, read_truth
from examiner_training.reader.fitting import RecognizedPage, letters_and_digits, misleading_rates


def misread(transcript: Transcript, truth: list[TruthBox]) -> tuple[int, int]:
    """Return the number of letters misread and the number written. Words outside the truth boxes are left out."""
    transcribed = pairwise_iou([word.box for word in transcript.words], [each.box for each in truth]).any(1)
    read = letters_and_digits("".join(transcript.letters_of(int(index)).text for index in np.flatnonzero(transcribed)))
    written = letters_and_digits("".join(each.text for each in truth))
    return Levenshtein.distance(read, written), len(written)


def main() -> None:
    """Run the benchmark, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="one sub-folder of scans a writer")
    parser.add_argument("--truth", type=Path, nargs="+", default=[], metavar="CSV")
    parser.add_argument("--pages", type=int, default=2, help="of each writer")
    parser.add_argument("--reader", type=Path)
    arguments = parser.parse_args()
    print(machine())
    reader, truth, pages, errors, seconds = (
        TextRecognizer.load(arguments.reader),
        read_truth(arguments.truth),
        [],
        [],
        [],
    )
    for writer, scans in find_scans_by_writer(arguments.data).items():
        for scan in scans[: arguments.pages]:
            started = time.perf_counter()
            layouts = [(page, crop_words(page)) for page in lay_out_scan(scan.read_bytes())]
            laid_out, transcript = time.perf_counter(), transcribe(reader, layouts)
            seconds.append((time.perf_counter() - started, time.perf_counter() - laid_out))
            errors += [misread(transcript, truth[scan.stem])] if scan.stem in truth else []
            letters = transcript.letters
            pages.append(
                RecognizedPage(
                    writer, letters.text, letter_descriptors(transcript.image, letters.columns[letters.present])
                )
            )
    whole, reading = map(statistics.median, zip(*seconds, strict=True))
    print(f"{len(pages)} pages: a median of {whole:.2f} s from file to text, of which {reading:.2f} s is reading")
    print(f"{sum(not page.text.strip() for page in pages)} pages were not read")
    if errors:
        wrong, total = np.sum(errors, 0)
        print(f"Letters misread: {wrong / total:.1%} of {total:,}")
    if forms := LetterFormModel.of(reader.arrays):
        for name, rate in misleading_rates(forms, pages).items():
            print(f"{name}: {rate}")


if __name__ == "__main__":
    main()
