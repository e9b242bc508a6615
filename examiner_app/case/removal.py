"""Removing writers and documents, with every record of any kind that hangs on them."""

from collections import Counter
from collections.abc import Iterable, Sequence

from examiner_app.case.blind import check_no_review
from examiner_app.case.contents import Change, Contents, Step
from examiner_app.case.records import Exhibit, Record, Writer
from examiner_app.text import counted, printable, same_name


def dependants(records: Iterable[Record], gone: Iterable[str]) -> list[Step]:
    """What `Record.without` makes of these records when the `gone` ids go, and then those that went with them."""
    before, lost = list(records), set(gone)
    while True:
        steps = [Step(each, each.without(lost)) for each in before]
        # A record may borrow its document's id, and does not take the document with it.
        went = {step.record.id for step in steps} - {step.record.id for step in steps if step.after}
        if went <= lost:
            return [step for step in steps if step.after != step.before]
        lost |= went


def remove(contents: Contents, keys: Sequence[str]) -> Change:
    """Remove writers and documents, with what hangs on them. The originals and the trail keep the evidence."""
    check_no_review(contents, "Nothing can be removed until that is finished.")
    names = [contents.writers[key].name for key in keys if key in contents.writers]
    kept = {each.exhibit for each in contents.documents.values() if each.id not in keys and each.writer not in keys}
    theirs = [
        each.id
        for each in contents.omissions.values()
        if any(same_name(name, each.writer or printable(each.file.parent.name)) for name in names)
    ]
    steps = dependants(contents.records(), [*keys, *contents.exhibits.keys() - kept, *theirs])
    return Change("Remove writer" if names else "Remove document", ", ".join(map(contents.name, keys)), tuple(steps))


def noun_of(kind: type[Record]) -> str:
    return kind.noun or kind.kind.removesuffix("s").replace("_", " ")


def tally(records: Iterable[Record]) -> str:
    """Such as "2 pinned pairs, 1 opinion"."""
    return ", ".join(counted(count, noun) for noun, count in Counter(noun_of(type(each)) for each in records).items())


def work_lost(change: Change) -> str:
    """The examiner's own work that a change takes away or cuts down. Empty if there is none."""
    earlier = [step.before for step in change.steps if step.before]
    notes = sum(isinstance(each, Writer | Exhibit) and bool(each.notes) for each in earlier)
    work = tally(each for each in earlier if each.noun or not each.neutral)
    return ", ".join(filter(None, [work, counted(notes, "note") if notes else ""]))
