"""Removes or moves the records that belong to writers and documents, whatever their kind."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set

from examiner_app.case.blind import check_no_review
from examiner_app.case.records import Exhibit, Omission, Writer
from examiner_app.case.records.base import Record, Relocation
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.text import counted, printable, same_name


def cascade_removal(records: Iterable[Record], gone: Iterable[str]) -> list[Step]:
    """Return the steps that `Record.without` requires when the `gone` ids are removed, following every chain."""
    before, lost = list(records), set(gone)
    while True:
        steps = [Step(each, each.without(lost)) for each in before]
        # A record may share its document's id, and removing that record must not remove the document.
        went = {step.record.id for step in steps} - {step.record.id for step in steps if step.after}
        if went <= lost:
            return [step for step in steps if step.after != step.before]
        lost |= went


def relocations(records: Iterable[Record], move: Relocation, documents: Set[str]) -> list[Step]:
    """Return the steps that make the records which belong to these documents follow a move.

    If two records would then have the same `Record.unique_key`, the later one is removed.
    """
    steps, taken = [], set()
    for record in (each for each in records if not documents.isdisjoint(each.owner_ids())):
        moved = record.relocated(move)
        if (key := (moved.kind, moved.unique_key)) in taken and moved != record:
            steps.append(Step(record, None))
        elif moved.id != record.id:
            steps += Step(record, None), Step(None, moved)
        elif moved != record:
            steps.append(Step(record, moved))
        taken.add(key)
    return steps


def omissions_of(contents: Contents, writer: str) -> list[Omission]:
    """Return the files that were handed in for a writer, or lay in the writer's folder, and were not added."""
    name = contents.writers[writer].name
    return [e for e in contents.omissions.values() if same_name(name, e.writer or printable(e.file.parent.name))]


def remove(contents: Contents, keys: Sequence[str]) -> Change:
    """Remove writers and documents, with every record that belongs to them. The originals and the trail stay."""
    check_no_review(contents, "Nothing can be removed until the review is finished.")
    writers = [key for key in keys if key in contents.writers]
    kept = {each.exhibit for each in contents.documents.values() if each.id not in keys and each.writer not in keys}
    omissions = [each.id for writer in writers for each in omissions_of(contents, writer)]
    steps = cascade_removal(contents.records(), [*keys, *contents.exhibits.keys() - kept, *omissions])
    return Change("Remove writer" if writers else "Remove document", ", ".join(map(contents.name, keys)), tuple(steps))


def count_by_kind(records: Iterable[Record]) -> str:
    """Count records by kind, in words such as "2 pinned pairs, 1 opinion"."""
    return ", ".join(counted(count, noun) for noun, count in Counter(each.display_noun() for each in records).items())


def work_lost(change: Change) -> str:
    """Return a count in words of the examiner's own work that a change removes or reduces, or "" if there is none."""
    earlier = [step.before for step in change.steps if step.before]
    notes = sum(isinstance(each, Writer | Exhibit) and bool(each.notes) for each in earlier)
    work = count_by_kind(each for each in earlier if each.noun or not each.neutral)
    return ", ".join(filter(None, [work, counted(notes, "note") if notes else ""]))
