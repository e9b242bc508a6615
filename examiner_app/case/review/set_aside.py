"""Describes what was set aside, for the window and the report."""

from examiner_app.case.edits.removal import count_by_kind
from examiner_app.case.findings import opinions
from examiner_app.case.records import Collection, Document, Omission, Opinion, Writer
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.removals import Removal


def kept_items(contents: Contents, removal: Removal) -> list[str]:
    """Return a line of text that describes each item, such as a writer or a document, that a removal set aside."""
    lines, exhibits, writers = [], contents.exhibits_on_record, {e.id: e.name for e in contents.on_record(Writer)}
    for each in removal.kept:
        match each:
            case Writer():
                lines.append(f"The known writer {each.name}")
            case Collection():
                lines.append(f"The collection {each.name}")
            case Omission():
                lines.append(f"The file {each.label}, which had not been added")
            case Document():
                role = f"an exemplar of {writers.get(each.writer, '')}" if each.writer else "a questioned document"
                exhibit = exhibits[each.exhibit]
                name = " · ".join(filter(None, (exhibit.number, each.name)))
                lines.append(f"{name}, {role} (SHA-256 {exhibit.sha256[:16]}…)")
            case Opinion() if each.conclusion:
                about = " and ".join(
                    filter(None, [*opinions.subject_names(contents, each), opinions.writer_name(contents, each)])
                )
                wording = " ".join(filter(None, (f"“{each.conclusion}”.", each.reasons, each.limitations)))
                lines.append(f"The opinion{f' of {each.examiner}' if each.examiner else ''} on {about}: {wording}")
    work = count_by_kind(e for e in removal.kept if (e.noun or not e.neutral) and not isinstance(e, Opinion))
    return [*lines, f"Work on this material: {work}"] if work else lines
