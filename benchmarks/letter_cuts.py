"""Measures how many of the cuts that a letter chart shows are wrong, on writers whose pages have transcriptions.

Each page is charted against the same writer's next page, or against itself if there is none. The page's machine text is
aligned with its transcription by edit distance. A cut is wrong if the transcription has other letters there, or another
case or accent, or if a letter directly beside the cut was missed or invented, since its ink may then be in the cut.
Transcriptions give no letter boxes, so a misplaced edge between two correctly read letters is not counted.
"""

import argparse
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rapidfuzz.distance import Levenshtein

from examiner_app.engine.crops import crop_words
from examiner_app.engine.recognizer import TextRecognizer
from examiner_app.letters.chart_rows import CHART_ROWS, rank_chart_rows
from examiner_app.letters.corrections import TranscriptError, align_transcript, apply_corrections
from examiner_app.letters.cuts import Cut, CutFinder
from examiner_app.letters.forms import LetterFormModel
from examiner_app.letters.quality import poorly_read_pages
from examiner_app.letters.search import TextQuery
from examiner_app.letters.transcript import SPACE, Transcript, fold_text, strip_punctuation
from examiner_app.letters.transcription import transcribe
from examiner_app.scans.files import find_scans_by_writer
from examiner_training.data.truth import TruthBox, read_truth
from examiner_training.reader.fitting import letters_and_digits
from examiner_training.reader.lines import cached_first_page

HARDEST_SHARE = 0.1
STRANGERS = 3
"""The number of other writers against whom each writer's letter forms are judged."""
RESAMPLINGS = 2000


class TranscribedPage:
    """A page's transcript, aligned with its true text."""

    def __init__(self, transcript: Transcript, text: str, reader: TextRecognizer) -> None:
        self.transcript, self.text, self.finder = transcript, text, CutFinder([transcript], reader)
        letters = transcript.letters
        self._rows = [row for row in letters.present.tolist() if letters.codes[row, 0] != SPACE]
        places = [index for index, letter in enumerate(text) if letter != " "]
        steps = Levenshtein.opcodes(fold_text(letters.text.replace(" ", "")), fold_text(text.replace(" ", "")))
        self._place_of = {
            self._rows[step.src_start + offset]: places[step.dest_start + offset]
            for step in steps
            if step.tag in ("equal", "replace")
            for offset in range(step.src_end - step.src_start)
        }
        self._read_places = set(self._place_of.values())

    @property
    def errors(self) -> tuple[int, int]:
        """The number of letters misread, and the number written."""
        written = letters_and_digits(self.text)
        return Levenshtein.distance(letters_and_digits(self.transcript.letters.text), written), len(written)

    def is_wrong(self, query: TextQuery, cut: Cut) -> bool:
        """Return whether the transcription says that a cut does not hold exactly the query's letters."""
        rows, letters = cut.hit.rows, self.transcript.letters
        if not set(rows) <= self._place_of.keys():
            return True
        first, last = self._place_of[rows[0]], self._place_of[rows[-1]]
        beside = [at for at in (first - 1, last + 1) if 0 <= at < len(self.text) and self.text[at].isalnum()]
        start, stop = self._rows.index(rows[0]), self._rows.index(rows[-1]) + 1
        invented = [
            row
            for row in self._rows[max(start - 1, 0) : stop + 1]
            if row not in self._place_of and letters.word[row] in letters.word[list(rows)]
        ]
        return (
            self.text[first : last + 1] != query.text
            or bool(beside and query.position == "word")
            or not set(beside) <= self._read_places
            or any(chr(letters.codes[row, 0]).isalnum() for row in invented)
        )


@dataclass(frozen=True)
class WriterResult:
    """The counts for one writer."""

    error_rate: float
    is_poorly_read: bool
    counts: np.ndarray
    """The cuts found, the wrong ones among them, the cuts shown, and the wrong ones among those."""
    typed_counts: np.ndarray
    """The same after the true text was pasted as a transcript."""


def true_text(boxes: Sequence[TruthBox]) -> str:
    """Join a page's transcribed words or lines. Tables of words give an ending such as "'s" a box of its own."""
    return strip_punctuation(re.sub(r" (?='\w{1,2}\b)", "", " ".join(each.text for each in boxes)))


def count_cuts(pages: Sequence[TranscribedPage]) -> np.ndarray:
    """Chart each of one writer's pages against the next, and count its cuts as in `WriterResult.counts`."""
    counts = np.zeros(4, int)
    for page, other in zip(pages, [*pages[1:], pages[0]], strict=True):
        for query in rank_chart_rows(page.finder, other.finder)[:CHART_ROWS]:
            for cut in page.finder.cuts(query):
                wrong, shown = page.is_wrong(query, cut), cut.doubt is None
                counts += (1, wrong, shown, wrong and shown)
    return counts


def with_true_text(page: TranscribedPage, reader: TextRecognizer) -> TranscribedPage:
    """Return a page after its true text was pasted, or unchanged if the program refuses the text."""
    try:
        corrections = align_transcript(page.transcript, page.text)
    except TranscriptError:
        return page
    return TranscribedPage(apply_corrections(page.transcript, corrections), page.text, reader)


def findings(forms: LetterFormModel, ours: CutFinder, theirs: CutFinder, *, held_back: bool) -> Iterator[bool]:
    """Yield whether each judged row of a chart is within the writer's range, if every row is approved unchecked."""
    for query in rank_chart_rows(ours, theirs)[:CHART_ROWS]:
        questioned, known = (
            forms.forms_of(query.text, side.descriptors([e for e in side.cuts(query) if not (held_back and e.doubt)]))
            for side in (ours, theirs)
        )
        if found := forms.compare(query.text, questioned, known):
            yield found.within


def print_cuts(name: str, writers: Sequence[WriterResult]) -> None:
    """Print the shares of wrong and of held-back cuts, with an interval from resampling the writers."""
    counts, typed = np.array([e.counts for e in writers]), np.sum([e.typed_counts for e in writers], 0)
    found, wrong, shown, wrong_shown = counts.sum(0)
    drawn = counts[np.random.default_rng(0).integers(len(counts), size=(RESAMPLINGS, len(counts)))].sum(1)
    low, high = np.quantile(drawn[:, 3] / np.maximum(drawn[:, 2], 1), [0.025, 0.975])
    print(
        f"{name}: {len(writers)} writers, of whom {sum(each.is_poorly_read for each in writers)} are asked for a "
        f"transcript, and {sum(not each.counts[0] for each in writers)} get no chart without one\n"
        f"  wrong among all {found:,} cuts found: {wrong / max(found, 1):.1%}\n"
        f"  wrong among the {shown:,} shown: {wrong_shown / max(shown, 1):.1%} (95% interval {low:.1%} to {high:.1%})\n"
        f"  held back: {1 - shown / max(found, 1):.0%}, or {1 - typed[2] / max(typed[0], 1):.0%} with a transcript"
    )


def print_findings(forms: LetterFormModel, writers: Sequence[Sequence[TranscribedPage]]) -> None:
    """Print how often the comparison of letter forms misleads, with and without the doubtful cuts."""
    own = [(pages[0], pages[1]) for pages in writers if len(pages) > 1]
    steps = range(1, min(STRANGERS + 1, len(writers)))
    others = [(writers[at][0], writers[at - step][-1]) for at, step in product(range(len(writers)), steps)]
    for name, pairs, misleading in (("Own rows outside the range", own, False), ("Strangers' within it", others, True)):
        for held_back, cuts in ((False, "all cuts"), (True, "the cuts shown")):
            rows = [e == misleading for a, b in pairs for e in findings(forms, a.finder, b.finder, held_back=held_back)]
            print(f"{name}, from {cuts}: {sum(rows) / max(len(rows), 1):.1%} of {len(rows):,}")


def main() -> None:
    """Run the benchmark, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with one sub-folder of scans for each writer")
    parser.add_argument("--truth", type=Path, nargs="+", required=True, metavar="CSV")
    parser.add_argument("--pages", type=int, default=2, help="the most pages of each writer")
    parser.add_argument("--layouts", type=Path, metavar="FOLDER", help="keep the pages' layouts here for later runs")
    parser.add_argument("--reader", type=Path)
    arguments = parser.parse_args()
    reader, truth, writers, results = (
        TextRecognizer.load(arguments.reader, threads=1),
        read_truth(arguments.truth),
        [],
        [],
    )
    with TemporaryDirectory() as temporary:
        (layouts := arguments.layouts or Path(temporary)).mkdir(parents=True, exist_ok=True)
        for scans in find_scans_by_writer(arguments.data).values():
            pages = []
            for scan in [each for each in scans if each.stem in truth][: arguments.pages]:
                layout = cached_first_page(scan, layouts)
                transcript = transcribe(reader, [(layout, crop_words(layout))])
                pages.append(TranscribedPage(transcript, true_text(truth[scan.stem]), reader))
            writers += [pages] * bool(pages)
    if not writers:
        parser.error("No scan in the folder has a transcription in the tables.")
    for pages in writers:
        misread, written = np.sum([page.errors for page in pages], 0)
        is_poor, typed = any(poorly_read_pages(e.transcript) for e in pages), [with_true_text(e, reader) for e in pages]
        results.append(WriterResult(misread / written, is_poor, count_cuts(pages), count_cuts(typed)))
    print_cuts("All", results)
    hardest = sorted(results, key=lambda each: -each.error_rate)[: int(np.ceil(HARDEST_SHARE * len(results)))]
    print_cuts(f"The hardest tenth, with at least {hardest[-1].error_rate:.0%} of letters misread", hardest)
    if forms := LetterFormModel.of(reader.arrays):
        print_findings(forms, writers)


if __name__ == "__main__":
    main()
