"""Finds a known writer's most similar words for the words of a questioned document."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from examiner_app.case.figures.pictures import place_of
from examiner_app.case.findings.letter_charts import compared_exemplars
from examiner_app.case.records import WordPlace
from examiner_app.case.records.contents import Contents
from examiner_app.engine.description import Description
from examiner_app.evidence.words import best_matched_words, similar_words
from examiner_app.layout.elements import Box
from examiner_app.layout.geometry import pairwise_iou
from examiner_app.workflow.viewing import ViewCache


@dataclass(frozen=True)
class SimilarWordMatch:
    """A questioned word with one writer's most similar words."""

    questioned: WordPlace
    writer: str
    known: tuple[WordPlace, ...]
    """The writer's words, with the most similar first."""


def words_of(viewer: ViewCache, contents: Contents, document: str) -> list[WordPlace]:
    """Return the place of every word that the model examined in a document."""
    description = _description(viewer, contents, document)
    return [place_of(contents, document, page, word) for page, word in description.words] if description else []


def word_at(description: Description, page: int, box: Box) -> int | None:
    """Return the index of the word that overlaps a box most, or None if no word overlaps it."""
    shared = pairwise_iou([box], [word.box for _, word in description.words])[0] * [
        on == page for on, _ in description.words
    ]
    return int(shared.argmax()) if shared.any() else None


def match_similar_words(
    viewer: ViewCache,
    contents: Contents,
    document: str,
    writers: Sequence[str],
    *,
    chosen: tuple[int, Box] | None = None,
    words: int,
    matches: int,
    checkpoint: Callable[[], None] = lambda: None,
) -> list[SimilarWordMatch]:
    """Return questioned words, each paired with the most similar-looking words in each writer's exemplars.

    `words` is the largest number of questioned words to return, and `matches` the number of known words for each
    writer. `chosen` is the page and box of a questioned word that must come first.
    """
    questioned, reading = _description(viewer, contents, document), contents.model_output(document)
    if questioned is None or reading is None or not questioned.words:
        return []
    first = word_at(questioned, *chosen) if chosen else None
    found = []
    for writer in writers:
        checkpoint()
        exemplars = {}
        for key in compared_exemplars(contents, document, writer):
            # Words can be compared only if the same model described them.
            stored = reading.changed(document=key, revision=contents.documents[key].revision).key
            description = (
                viewer.description(contents.model_outputs[stored]) if stored in contents.model_outputs else None
            )
            if description and description.words:
                exemplars[key] = description
        if not exemplars:
            continue
        numbers = [] if first is None else [first]
        if len(numbers) < words:
            numbers += [each for each in best_matched_words(questioned, exemplars, words) if each != first]
        for number in numbers[:words]:
            known = tuple(
                place_of(contents, match.document, *exemplars[match.document].words[match.word])
                for match in similar_words(questioned, number, exemplars, matches)
            )
            found.append(SimilarWordMatch(place_of(contents, document, *questioned.words[number]), writer, known))
    return found


def _description(viewer: ViewCache, contents: Contents, document: str) -> Description | None:
    reading = contents.model_output(document)
    return viewer.description(reading) if reading else None
