"""Questioned words beside a known writer's most similar words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from examiner_app.case.contents import Contents
from examiner_app.case.pictures import place_of
from examiner_app.case.records import Place
from examiner_app.engine.description import Description
from examiner_app.evidence.words import similar_words, telling_words
from examiner_app.layout.geometry import overlaps
from examiner_app.layout.model import Box
from examiner_app.workflow.viewing import Viewer


@dataclass(frozen=True)
class Likeness:
    questioned: Place
    writer: str
    known: tuple[Place, ...]
    """Most similar first."""


def compared_exemplars(contents: Contents, document: str, writer: str) -> list[str]:
    """The writer's exemplars, less those that the ranking found to be copies of the document or of each other."""
    theirs = [each.id for each in contents.exemplars.get(writer, ())]
    result = contents.rankings.get(document)
    for candidate in result.candidates if result else ():
        if candidate.writer == writer:
            return [each for each in theirs if each in candidate.exemplars]
    return theirs


def words_of(viewer: Viewer, contents: Contents, document: str) -> list[Place]:
    description = _description(viewer, contents, document)
    return [place_of(contents, document, page, word) for page, word in description.words] if description else []


def word_at(description: Description, page: int, box: Box) -> int | None:
    """The number of the word that shares most of its area with the box."""
    shared = overlaps([box], [word.box for _, word in description.words])[0] * [
        on == page for on, _ in description.words
    ]
    return int(shared.argmax()) if shared.any() else None


def likenesses(
    viewer: Viewer,
    contents: Contents,
    document: str,
    writers: Sequence[str],
    *,
    chosen: tuple[int, Box] | None = None,
    words: int,
    matches: int,
    checkpoint: Callable[[], None] = lambda: None,
) -> list[Likeness]:
    """For each writer, up to `words` questioned words with that writer's closest. The `chosen` one comes first."""
    questioned, reading = _description(viewer, contents, document), contents.reading(document)
    if questioned is None or reading is None or not questioned.words:
        return []
    first = word_at(questioned, *chosen) if chosen else None
    found = []
    for writer in writers:
        checkpoint()
        exemplars = {}
        for key in compared_exemplars(contents, document, writer):
            # Words are comparable only as read by one and the same model.
            stored = reading.changed(document=key, revision=contents.documents[key].revision).key
            description = viewer.description(contents.readings[stored]) if stored in contents.readings else None
            if description and description.words:
                exemplars[key] = description
        if not exemplars:
            continue
        numbers = [] if first is None else [first]
        if len(numbers) < words:
            numbers += [each for each in telling_words(questioned, exemplars, words) if each != first]
        for number in numbers[:words]:
            known = tuple(
                place_of(contents, match.document, *exemplars[match.document].words[match.word])
                for match in similar_words(questioned, number, exemplars, matches)
            )
            found.append(Likeness(place_of(contents, document, *questioned.words[number]), writer, known))
    return found


def _description(viewer: Viewer, contents: Contents, document: str) -> Description | None:
    reading = contents.reading(document)
    return viewer.description(reading) if reading else None
