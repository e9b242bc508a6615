"""Edits to a case. Each function returns a `Change` for `Case.apply`, and alters nothing itself.

This module has the edits to details, writers, documents, pins and measurements. The package's modules have the others.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from examiner_app.case.blind import check_no_review, page_keys, seen_pages
from examiner_app.case.edits import removal
from examiner_app.case.edits.summaries import values_text
from examiner_app.case.errors import CaseError
from examiner_app.case.findings import opinions
from examiner_app.case.records import (
    BlindView,
    Collection,
    Document,
    Exhibit,
    Measurement,
    Pin,
    Writer,
)
from examiner_app.case.records.base import Relocation
from examiner_app.case.records.changes import alter, change
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.case.records.removals import Removal
from examiner_app.text import counted

remove = removal.remove


def _differences(*steps: Step) -> str:
    new_values = {
        name: getattr(step.after, name)
        for step in steps
        for name in type(step.record).model_fields
        if getattr(step.before, name) != getattr(step.after, name)
    }
    return values_text(new_values)


def set_details(contents: Contents, **fields: Any) -> Change:
    """Set fields of the case's `Details`, such as its reference or its examiner.

    Qualifications belong to a person, so naming another examiner clears them unless new ones are given.
    """
    check_no_review(contents, "The case details can be changed when the review is finished.")
    if (examiner := contents.details.examiner) and fields.get("examiner", examiner) != examiner:
        fields.setdefault("qualifications", "")
    step = alter(contents.details, **fields)
    return change("Edit case details", _differences(step), step)


def set_blind(contents: Contents, blind: bool) -> Change:
    """Turn blind mode, which hides writers' names and scores from the examiner, on or off.

    Turning it on records which documents already have a result, because the examiner may have seen those results.
    """
    check_no_review(contents, "Names and scores are shown when the review is finished.")
    details = contents.details
    ranked = [*contents.rankings, *contents.signature_results] if blind and not details.blind else []
    step = alter(details, blind=blind, shown=sorted({*details.shown, *ranked}), seen_pages=seen_pages(contents, ranked))
    return change("Turn blind mode on" if blind else "Turn blind mode off", "", step)


def _free_name(contents: Contents, name: str, owner: str | None = None) -> str:
    if not name.strip():
        raise CaseError("A writer needs a name or a code.")
    other = contents.writer_named(name)
    if other and other.id != owner:
        raise CaseError(f"There is a writer called {name} already. To make them one person, merge the two.")
    return name


def add_writer(contents: Contents, name: str) -> Change:
    """Add a known writer who has no exemplars yet. Raises CaseError if the name is empty or in use."""
    return change("Add writer", name, Step(None, Writer(name=_free_name(contents, name))))


def rename_writer(contents: Contents, writer: str, name: str) -> Change:
    """Give a writer another name. Raises CaseError if the name is empty or in use."""
    record = contents.writers[writer]
    step = alter(record, name=_free_name(contents, name, writer))
    return change("Rename writer", f"{record.name} to {name}", *_rename_omissions(contents, writer, name), step)


def _rename_omissions(contents: Contents, writer: str, name: str) -> list[Step]:
    """Omissions hold their writer's name, not an id. A questioned file that still waits to be added has no writer."""
    theirs = removal.omissions_of(contents.omissions.values(), contents.writers[writer])
    return [alter(each, writer=name) for each in theirs if each.writer or each.cause]


def set_background(contents: Contents, writers: Sequence[str], background: bool) -> Change:
    """Make these writers part of the reference population, or make them candidates again."""
    check_no_review(contents, "The role of a writer can be changed when the review is finished.")
    if background and any(each.writer in writers for each in opinions.reported_opinions(contents)):
        raise CaseError("There is an opinion on that writer. Withdraw it before you make them a background writer.")
    steps = (alter(contents.writers[each], background=background) for each in writers)
    action = "Make background writer" if background else "Make candidate"
    return change(action, ", ".join(map(contents.name, writers)), *steps)


def merge_writers(contents: Contents, writer: str, into: str) -> Change:
    """Give all of `writer`'s known writing to the writer `into`, and remove `writer` and their remaining records."""
    if writer == into:
        raise CaseError("Choose another writer to merge into.")
    check_no_review(contents, "Writers can be merged when the review is finished.")
    moves = [alter(each, writer=into) for each in contents.known_writing_of(writer)]
    moves += _rename_omissions(contents, writer, contents.name(into))
    summary = f"{contents.name(writer)} into {contents.name(into)}"
    if any(each.writer == writer for each in opinions.reported_opinions(contents)):
        raise CaseError("There is an opinion on that writer. Withdraw it first, and record it again after merging.")
    merging = Relocation(lambda document, page, area: (document, page), {writer: into})
    moves += removal.relocations(contents.removals.values(), merging, {writer})
    others = (each for each in contents.records() if not isinstance(each, Document | Removal))
    return change("Merge writers", summary, *moves, *removal.cascade_removal(others, [writer]))


def add_exhibit(
    contents: Contents, exhibit: Exhibit, writer_name: str | None = None, *, background: bool = False
) -> Change:
    """Return the change that adds a file as a questioned document or, given `writer_name`, as that writer's exemplar.

    A writer who is not in the case yet is created. With `background`, the new writer belongs to the reference
    population and is not a candidate.
    """
    steps, writer = [], None
    if writer_name is not None:
        writer = contents.writer_named(writer_name)
        if writer is None:
            writer = Writer(name=_free_name(contents, writer_name), background=background)
            steps.append(Step(None, writer))
    pages = tuple(range(len(exhibit.sheets)))
    document = Document(exhibit=exhibit.id, name=exhibit.file_name, pages=pages, writer=writer.id if writer else None)
    action = "Add exemplar" if writer else "Add questioned document"
    summary = f"{exhibit.file_name}{f' for {writer.name}' if writer else ''}, SHA-256 {exhibit.sha256}"
    return change(action, summary, *steps, Step(None, exhibit), Step(None, document))


def describe_exhibit(
    contents: Contents, document: str, *, name: str, style: str, script: str | None = None, **exhibit: Any
) -> Change:
    """Return the change that sets a document's name, writing style and script, and the details of its exhibit.

    `exhibit` holds new values for fields of `Exhibit`, such as its number, date, source and notes.
    """
    record = contents.documents[document]
    stated = {"name": name or record.name, "style": style, "script": record.script if script is None else script}
    steps = alter(record, **stated), alter(contents.exhibit_of(document), **exhibit)
    return change("Edit exhibit details", f"{contents.name(document)}: {_differences(*steps)}", *steps)


def move_documents(contents: Contents, documents: Sequence[str], writer: str | None) -> Change:
    """Make documents exemplars of a writer or, if `writer` is None, questioned documents."""
    summary = f"{', '.join(map(contents.name, documents))} to {contents.name(writer) if writer else 'questioned'}"
    return change("Move document", summary, *(alter(contents.documents[each], writer=writer) for each in documents))


def leave_out_waiting(contents: Contents) -> Change:
    """Return the change that gives up on the files still waiting after an interrupted import.

    The case then lists them as files that the examiner chose not to add.
    """
    steps = [
        alter(each, cause="The examiner chose not to add this file to the case.", acknowledged=True)
        for each in contents.waiting
    ]
    return change("Leave out files", counted(len(steps), "file"), *steps)


def acknowledge_omissions(contents: Contents) -> Change:
    """Record that the examiner has seen the list of files that were not added."""
    steps = [
        alter(each, acknowledged=True) for each in contents.omissions.values() if each.cause and not each.acknowledged
    ]
    return change("Acknowledge files not added", counted(len(steps), "file"), *steps)


def add_collection(contents: Contents, path: Path) -> Change:
    """Make the case search the collection at `path`, which is a case file or a folder of them."""
    if any(each.path == str(path) for each in contents.collections.values()):
        raise CaseError("This case searches that collection already.")
    return change("Search collection", path.name, Step(None, Collection(name=path.stem, path=str(path))))


def pin_words(contents: Contents, pin: Pin) -> Change:
    """Keep a questioned word and a known word side by side for the comparison chart."""
    return change("Pin words", f"{contents.name(pin.questioned.document)} beside {pin.known_label}", Step(None, pin))


def annotate_pin(contents: Contents, pin: str, note: str) -> Change:
    """Set the note on a pinned pair of words."""
    return change("Annotate words", note, alter(contents.pins[pin], note=note))


def unpin_words(contents: Contents, pin: str) -> Change:
    """Remove a pinned pair of words."""
    record = contents.pins[pin]
    summary = f"{contents.name(record.questioned.document)} beside {record.known_label}"
    return change("Unpin words", summary, Step(record, None))


def add_measurement(contents: Contents, measurement: Measurement) -> Change:
    """Add a length or an angle that the examiner measured."""
    return change(
        "Measure", f"{contents.name(measurement.document)}, page {measurement.page + 1}", Step(None, measurement)
    )


def annotate_measurement(contents: Contents, measurement: str, note: str) -> Change:
    """Set the note on a measurement, which also serves as its name."""
    return change("Annotate measurement", note, alter(contents.measurements[measurement], note=note))


def delete_measurement(contents: Contents, measurement: str) -> Change:
    """Remove a measurement."""
    record = contents.measurements[measurement]
    return change("Delete measurement", contents.name(record.document), Step(record, None))


def write_opinion(
    contents: Contents, subject: str, conclusion: str, reasons: str, writer: str | None = None, **more: Any
) -> Change:
    """Write the examiner's opinion on a questioned document and one writer, or on the document as a whole."""
    return opinions.write(contents, subject, [writer], conclusion=conclusion, reasons=reasons, **more)


def record_view(
    contents: Contents, document: str, writer: str | None, alias: str, text: str, *, seen: bool = False
) -> Change:
    """Record who the examiner thinks wrote a document, while blind mode still hides the names and scores.

    This reveals the document's names and scores, so a second attempt raises CaseError. `writer` is the chosen writer's
    id, or None for none of the writers, and `alias` is the anonymous label that this writer had on screen. Set `seen`
    if a result was already visible for another scan of the same writing.
    """
    check_no_review(contents, "Record your conclusion in the Opinion tab.")
    if document in contents.views:
        raise CaseError(
            "You have already recorded who you think wrote this document. In blind mode, that cannot be changed."
        )
    details, seen = contents.details, seen or not page_keys(contents, document).isdisjoint(seen_pages(contents))
    view = BlindView(id=document, writer=writer, alias=alias, text=text, examiner=details.examiner, after_ranking=seen)
    shown = sorted({*details.shown, document})
    steps = alter(details, shown=shown, seen_pages=seen_pages(contents, [document])), Step(None, view)
    return change("Record blind view", f"{contents.name(document)}: {alias or 'none of the writers'}", *steps)
