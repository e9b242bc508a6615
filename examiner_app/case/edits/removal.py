"""Takes writers, documents and opinions out of a case, and moves or removes the records that belong to them."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace

from examiner_app.case.blind import check_no_review, current_examiner
from examiner_app.case.edits.page_edits import edited_pages
from examiner_app.case.errors import CaseError
from examiner_app.case.findings.opinions import subject_names, writer_name
from examiner_app.case.masking import boxes_outside, documents_on_pages, hiding_masks, with_masks
from examiner_app.case.records import Collection, Document, Exhibit, Omission, Opinion, StoredPageEdits, Writer
from examiner_app.case.records.base import Record, Relocation
from examiner_app.case.records.changes import alter, change
from examiner_app.case.records.contents import COLLECTION_ID_SEPARATOR, Change, Contents, Step
from examiner_app.case.records.removals import Manner, Removal
from examiner_app.layout.elements import Box
from examiner_app.text import counted, printable, same_name

NO_REASON = "No reason was recorded."


def cascade_removal(records: Iterable[Record], gone: Iterable[str]) -> list[Step]:
    """Return the steps that remove the records whose ids are in `gone`, and remove or trim all that depend on them."""
    before, lost = list(records), set(gone)
    while True:
        steps = [Step(each, each.without(lost)) for each in before]
        # A record may share its document's id, and removing that record must not remove the document.
        went = _ids(before) - _ids(step.after for step in steps if step.after)
        if went <= lost:
            return [step for step in steps if step.after != step.before]
        lost |= went


def _ids(records: Iterable[Record]) -> set[str]:
    return {each.id for record in records for each in (record, *(record.kept if isinstance(record, Removal) else ()))}


def relocations(records: Iterable[Record], move: Relocation, documents: Set[str]) -> list[Step]:
    """Return the steps that update records, such as measurements, after these documents are split or joined.

    `move` says where each page goes. If two records would then have the same `Record.unique_key`, the later one is
    removed.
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


def omissions_of(omissions: Iterable[Omission], writer: Writer) -> list[Omission]:
    """Return those `omissions` (records of files that were not added to the case) that belong to a writer.

    A file belongs to the writer for whom it was submitted or, if there was none, to the writer named like its folder.
    """
    return [each for each in omissions if same_name(writer.name, each.writer or printable(each.file.parent.name))]


def remove(
    contents: Contents, keys: Sequence[str], reason: str = NO_REASON, manner: Manner = Manner.REDACTED
) -> Change:
    """Return the change that takes writers, documents and collections out of the examination, with dependent records.

    `keys` holds their ids. `manner` says whether they are set aside (still disclosed) or redacted (withheld from
    disclosure). Items that were set aside earlier can be redacted too. The original files and the audit trail always
    stay in the case file. The examiner's records about a collection's writers are removed only if the collection is
    redacted.
    """
    check_no_review(contents, "Nothing can be removed until the review is finished.")
    redacts, active = manner is Manner.REDACTED, [each for each in contents.records() if not isinstance(each, Removal)]
    pool = [*active, *contents.set_aside] if redacts else active
    documents = [each for each in pool if isinstance(each, Document)]
    staying = [each for each in documents if each.id not in keys and each.writer not in keys]
    gone = {*keys, *({each.exhibit for each in documents} - {each.exhibit for each in staying})}
    for writer in (each for each in pool if isinstance(each, Writer) and each.id in keys):
        gone.update(each.id for each in omissions_of((e for e in pool if isinstance(e, Omission)), writer))
    if redacts:
        gone.update(key for e in pool for key in e.owner_ids() if key.partition(COLLECTION_ID_SEPARATOR)[0] in keys)
    steps = cascade_removal(contents.records() if redacts else active, gone)
    if not steps:
        raise CaseError("There is nothing to remove. A collection's writers can be removed only with the collection.")
    noun = next((e.display_noun() for e in pool if isinstance(e, Writer | Collection) and e.id in keys), "document")
    names = ", ".join(
        each.name for each in pool if isinstance(each, Writer | Document | Collection) and each.id in keys
    )
    return with_reason(contents, change(f"Remove {noun}", names, *steps), reason, manner)


def with_reason(contents: Contents, taking_out: Change, reason: str, manner: Manner) -> Change:
    """Return `taking_out`, a change that removes items from a case, with a `Removal` record added to it.

    The record holds the `reason`, and the `manner`: whether the items are set aside (still disclosed) or redacted
    (withheld from disclosure). Raises CaseError if the reason is blank.
    """
    if not reason.strip():
        raise CaseError("Give the reason. It will be printed in the report.")
    after = contents.after(taking_out.steps)
    left = {(each.kind, each.id) for each in (*after.records(), *after.set_aside)}
    added = [step.after for step in taking_out.steps if step.after and not step.before]
    lost = [each for each in (*contents.records(), *contents.set_aside, *added) if (each.kind, each.id) not in left]
    record = Removal(
        manner=manner, what=count_material(lost), reason=reason.strip(), examiner=current_examiner(contents)
    )
    if manner is Manner.SET_ASIDE:
        return replace(taking_out, steps=(*taking_out.steps, Step(None, record.changed(kept=lost))))
    masked = _masks_for_redaction(contents, after, {each.id for each in lost if isinstance(each, Document)})
    shared = sorted({sha for each in masked.values() for sha in after.exhibits_on_record[each.exhibit].files})
    steps = [Step(after.documents[key], each) for key, each in masked.items() if key in after.documents]
    for other in after.removals.values():
        steps.append(alter(other, kept=[masked.get(e.id, e) if isinstance(e, Document) else e for e in other.kept]))
    steps.append(Step(None, record.changed(shared_files=shared)))
    return replace(taking_out, steps=(*taking_out.steps, *(each for each in steps if each.before != each.after)))


def withdraw_opinion(contents: Contents, opinion: str, reason: str, manner: Manner) -> Change:
    """Withdraw one of the examiner's opinions, with its worksheet."""
    record = contents.opinions[opinion]
    about = ", ".join(filter(None, [*subject_names(contents, record), writer_name(contents, record)]))
    return with_reason(contents, change("Withdraw opinion", about, Step(record, None)), reason, manner)


def count_material(records: Iterable[Record]) -> str:
    """Return a phrase such as "1 writer, 2 documents" for some records. It contains no names."""

    def noun(record: Record) -> str:
        if isinstance(record, Document):
            return "exemplar" if record.writer else "questioned document"
        return "known writer" if isinstance(record, Writer) else record.display_noun()

    nouns = Counter(noun(each) for each in records if isinstance(each, Writer | Document | Collection | Opinion))
    return ", ".join(counted(count, name) for name, count in nouns.items())


def _area(edits: StoredPageEdits, whole_page: Box) -> list[Box]:
    """Return the boxes that hold a document's writing on one page."""
    return boxes_outside((edits.words or edits.keep) if edits.keep else [whole_page], edits.masks)


def _masks_for_redaction(before: Contents, after: Contents, redacted: Set[str]) -> dict[str, Document]:
    """Return each document that shares a page with a redacted one, with that one's writing and masks masked in it."""
    masked: dict[str, Document] = {}
    for key, staying in documents_on_pages(after).items():
        earlier = documents_on_pages(before).get(key, [])
        if leaving := [(each, page) for each, page in earlier if each.id in redacted]:
            size = after.exhibits_on_record[staying[0][0].exhibit].sheets[staying[0][1]]
            theirs, ours = (
                [box for each, page in some for box in _area(each.edits_on(page), (0, 0, size.width, size.height))]
                for some in (leaving, staying)
            )
            hiding = hiding_masks([each.edits_on(page) for each, page in earlier])
            hiding = with_masks(hiding, StoredPageEdits(masks=tuple(boxes_outside(theirs, ours))))
            for each, page in staying:
                document = masked.get(each.id, each)
                edits = edited_pages(document.edits | {page: with_masks(document.edits_on(page), hiding)})
                masked[each.id] = document.changed(edits=edits)
    return masked


def redact_set_aside(contents: Contents, removal: str, reason: str) -> Change:
    """Return the change that redacts items which were set aside earlier, so that they are no longer disclosed.

    `removal` is the id of the record of that earlier removal. The reason given for it is withheld too, because it may
    describe the items.
    """
    check_no_review(contents, "Nothing can be removed until the review is finished.")
    record = contents.removals[removal]
    keys = [each.id for each in record.kept if isinstance(each, Writer | Document | Collection)]
    steps = remove(contents, keys).steps[:-1] if keys else ()
    rest = contents.after(steps).removals[removal]
    still_needed = (Step(None, each) for each in rest.kept if isinstance(each, Exhibit))  # by other set-aside documents
    redaction = Change("Redact", record.what, (*steps, Step(rest, None), *still_needed))
    return with_reason(contents, redaction, reason, Manner.REDACTED)


def restore(contents: Contents, removal: str) -> Change:
    """Bring what was set aside back into the examination. Raises CaseError if it no longer fits into the case."""
    check_no_review(contents, "Material that was set aside cannot be returned until the review is finished.")
    record, present = contents.removals[removal], contents.records()
    back = record.kept
    ids, taken = {each.id for each in (*present, *back)}, {(each.kind, each.unique_key) for each in present}
    if any(key not in ids for each in back for key in each.owner_ids() & {e.id for e in contents.set_aside}):
        raise CaseError(
            "This item belongs to another item, such as a writer, that is also set aside. Return that item to "
            "the case first."
        )
    if any((e.kind, e.unique_key) in taken or (e.kind, e.id) in taken for e in back):
        raise CaseError(
            "This cannot be restored, because the case now has another opinion or chart on the same question. "
            "Withdraw that one first."
        )
    for writer in (each for each in back if isinstance(each, Writer) and contents.writer_named(each.name)):
        raise CaseError(f"The case now has another writer called {writer.name}. Rename that writer first.")
    return change("Bring back", record.what, Step(record, None), *(Step(None, each) for each in back))


def needs_reason(contents: Contents, taking_out: Change) -> bool:
    """Return whether the examiner must give a reason before the change `taking_out` is applied.

    That is so if it removes a file that has already been analysed, and does not yet include a record of the reason.
    """
    if any(isinstance(step.after, Removal) and not step.before for step in taking_out.steps):
        return False
    removed = [step.before for step in taking_out.steps if isinstance(step.before, Document) and not step.after]
    examined = [each for each in removed if was_examined(contents, each)]
    after = contents.after(taking_out.steps) if examined else contents
    files = {sha for each in after.exhibits.values() for sha in each.files}
    return any(not files.issuperset(contents.exhibits[each.exhibit].files) for each in examined)


def was_examined(contents: Contents, document: Document) -> bool:
    """Return whether the program has analysed a document, so that the examiner may have seen a result for it."""
    if document.is_signature:
        return bool(contents.signature_results)
    return contents.latest_model_output(document.id) is not None


def count_by_kind(records: Iterable[Record]) -> str:
    """Count records by kind, in words such as "2 pinned pairs, 1 opinion"."""
    return ", ".join(counted(count, noun) for noun, count in Counter(each.display_noun() for each in records).items())


def work_lost(taking_out: Change) -> str:
    """Return a phrase, such as "1 opinion, 2 notes", for the examiner's work that a change would discard, or ""."""
    earlier = [step.before for step in taking_out.steps if step.before and not isinstance(step.before, Removal)]
    notes = sum(isinstance(each, Writer | Exhibit) and bool(each.notes) for each in earlier)
    work = count_by_kind(each for each in earlier if each.noun or not each.neutral)
    return ", ".join(filter(None, [work, counted(notes, "note") if notes else ""]))
