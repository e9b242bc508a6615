"""Writes the text below a figure, which gives each excerpt's original file, region, scale and processing."""

from collections.abc import Callable, Iterator, Sequence

from examiner_app.bench.enhancement import Adjustment
from examiner_app.bench.overlay_colours import HABIT_COLOURS
from examiner_app.case.edits.summaries import box_text
from examiner_app.case.figures.excerpts import ExcerptImage
from examiner_app.case.figures.measuring import scale_text
from examiner_app.case.figures.poses import pose_text
from examiner_app.case.records.bench import Excerpt, StoredHeatMap, Superimposed
from examiner_app.case.records.contents import Contents
from examiner_app.report.elements import bidi_isolate

Namer = Callable[[str], str]
"""Returns the name to show for a writer or document id. In blind mode this is an alias."""
HASH_DIGITS = 16
_CLOSEST = "Even a person who did not write the document will have some similar-looking words."
_BLENDS = {
    "tinted": "The lower page is tinted blue and the upper red",
    "plain": "Both pages keep their own colours",
    "difference": "Ink that is only on the lower page is blue, and ink that is only on the upper page is red",
}


def full_name(contents: Contents, name: Namer, document: str) -> str:
    """Return a document's name, preceded by its writer's name if it is an exemplar."""
    record = contents.documents.get(document)
    return ", ".join(bidi_isolate(name(each)) for each in (record and record.writer, document) if each)


def label_of(contents: Contents, name: Namer, excerpt: Excerpt) -> str:
    """Return the short label that is printed above an excerpt."""
    document = contents.documents.get(excerpt.document)
    if document is None:
        return "From a collection"
    label = f"{'Known' if document.writer else 'Questioned'}: {full_name(contents, name, document.id)}"
    return f"{label}, under {full_name(contents, name, excerpt.over.document)}" if excerpt.over else label


def provenance_of(contents: Contents, name: Namer, excerpt: Excerpt, cut: ExcerptImage) -> str:
    """Return the sentences that state where an excerpt comes from and how it was processed."""
    where = _where(excerpt)
    if cut.absent:
        return f"SHA-256 {excerpt.original[:HASH_DIGITS]}, {where}. {cut.absent}"
    size = contents.page_size(excerpt.document, excerpt.page)
    scale = scale_text(size) if size.resolution else "resolution unknown, so not to scale"
    sentences = [f"{_original(contents, name, excerpt)}, {where}, {scale}", *_processing(contents, name, excerpt)]
    return ". ".join(sentences + ["Masked regions are hatched"] * cut.masked) + "."


def remarks_on(excerpts: Sequence[Excerpt], letters: Sequence[str]) -> str:
    """Return the remarks that are printed under a figure made of excerpts from documents.

    They say which excerpts have had no image enhancement, and which ones the program suggested as most similar.
    `letters` holds the excerpts' labels, such as "(a)".
    """

    def which(chosen: list[bool]) -> str:
        return ", ".join(letter for letter, each in zip(letters, chosen, strict=True) if each)

    plain, offered, remarks = [each.is_plain for each in excerpts], [each.offered for each in excerpts], []
    if any(plain):
        remarks.append(
            "No enhancement was applied." if all(plain) else f"No enhancement was applied to {which(plain)}."
        )
    if any(offered):
        remarks.append(f"The program offered {which(offered) or 'this'} as most similar. {_CLOSEST}")
    return " ".join(remarks)


def _where(source: Excerpt | Superimposed) -> str:
    region = f", {box_text(source.box)}" if source.box else ""
    return f"page {source.page + 1}{region}"


def _original(contents: Contents, name: Namer, source: Excerpt | Superimposed) -> str:
    return f"{full_name(contents, name, source.document)} (SHA-256 {source.original[:HASH_DIGITS]})"


def _adjusted(adjustment: Adjustment, title: str) -> list[str]:
    return [f"{title}: {'; '.join(steps)}"] if (steps := adjustment.steps()) else []


def _processing(contents: Contents, name: Namer, excerpt: Excerpt) -> Iterator[str]:
    if turns := excerpt.quarter_turns % 4:
        yield f"The picture is turned {90 * turns}° anticlockwise"
    if excerpt.cleaned:
        yield (
            "The program redrew this picture. Ink that it treated as handwriting is black, and ink that it left out "
            "is coloured or grey"
        )
    elif over := excerpt.over:
        sizes = contents.page_size(excerpt.document, excerpt.page), contents.page_size(over.document, over.page)
        yield f"Superimposed on it is {_original(contents, name, over)}, {_where(over)}, {pose_text(over.pose, *sizes)}"
        faded = f". The upper page is shown at {over.opacity:.0%} opacity" * (
            over.opacity < 1 and over.blend != "difference"
        )
        yield f"The paper of both pages is brightened to white. {_BLENDS[over.blend]}{faded}"
        yield from _adjusted(excerpt.adjustment, "Processing of the lower page")
        yield from _adjusted(over.adjustment, "Processing of the upper page")
    else:
        yield from _adjusted(excerpt.adjustment, "Processing")
    if excerpt.map:
        yield _map(contents, name, excerpt.map, excerpt.document)
    if excerpt.word_boxes:
        yield "Green boxes mark the words that were examined when the figure was made"
    if excerpt.habits:
        keys = ", ".join(f"{each.lower()} in {HABIT_COLOURS[each][0]}" for each in excerpt.habits)
        yield f"Lines show where the program measured: {keys}"


def _map(contents: Contents, name: Namer, kept: StoredHeatMap, document: str) -> str:
    if kept.writer:
        what = (
            f"Blue marks ink that raised the score for {bidi_isolate(name(kept.writer))}, and orange marks ink that "
            "lowered it"
        )
    else:
        what = f"Yellow and red mark the strokes that count most at stage {kept.stage + 1} of the model"
    stale = " before the document was last edited" * (kept.revision != contents.documents[document].revision)
    return (
        f"{what}. The colours show how model {kept.model[:HASH_DIGITS]} responded{stale}. They are not evidence in "
        "themselves"
    )
