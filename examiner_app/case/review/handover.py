"""Writes a copy of a case for someone else, from what may be disclosed. The copy has its own trail, and verifies."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from examiner_app.case.errors import DamagedOutputError
from examiner_app.case.file import Case
from examiner_app.case.records import Details
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.case.records.reviews import HandOver, TrailLine
from examiner_app.case.review.disclosure import disclosed_contents, disclosed_trail, joined_ids
from examiner_app.grouping import group_by
from examiner_app.text import counted

Progress = Callable[[int, int], None]


def hand_over_notice(contents: Contents) -> str:
    """Return the notice that says what a hand-over copy lacks, or "" if the case is not such a copy."""
    copy = next(iter(contents.handovers.values()), None)
    if copy is None:
        return ""
    by = f" by {copy.examiner}" if copy.examiner else ""
    scans = f", including {counted(copy.originals_left_out, 'scan')}" if copy.originals_left_out else ""
    reports = "".join(
        f" Report {number} is left out, because it refers to such material." for number in copy.reports_left_out
    )
    reviews = (
        " A review still shows the earlier form of a revised opinion that it compared." if contents.reviews else ""
    )
    return (
        f"This is a hand-over copy, made on {copy.time[:10]}{by}. It does not contain superseded results, or material "
        f"that had been removed or withdrawn from the case{scans}.{reports} The full case contains all of these."
        f"{reviews} Each file in this copy is whole, so it includes masked regions and pages that were not examined."
    )


def write_hand_over_copy(case: Case, path: Path, progress: Progress = lambda done, total: None) -> None:
    """Write a hand-over copy at `path`, which must not exist. Raises CaseError."""
    with case.storage.mutex:
        contents, trail = disclosed_contents(case.contents), case.trail()
    material = contents.writers.keys() | contents.documents.keys() | joined_ids(contents)
    withheld = [each for each in contents.issued.values() if not material.issuperset(each.material)]
    records = [each for each in contents.records() if not isinstance(each, Details)]
    stored = case.stored_originals()
    originals = sorted(stored & {text for each in records if each not in withheld for text in each.texts()})
    reports = case.report_hashes()
    inside = {each.sha256 for exhibit in contents.exhibits.values() for each in exhibit.joined}
    lines = [asdict(each) for each in disclosed_trail(trail, contents)]
    notice = HandOver(
        examiner=contents.details.examiner,
        trail=tuple(TrailLine(**{name: each[name] for name in TrailLine.model_fields}) for each in lines),
        originals_left_out=len(stored - reports - inside - set(originals)),
        reports_left_out=tuple(each.number for each in withheld),
    )
    # Model output shows the words legibly, so none is copied for a collection's writing or from before a mask was set.
    revisions = {(each.id, each.revision) for each in contents.documents.values()}
    model_outputs = [each for each in contents.model_outputs.values() if (each.document, each.revision) in revisions]
    total = len(originals) + len(model_outputs)
    with Case.create(path, account="hand-over") as copy:
        steps = Step(copy.contents.details, contents.details), *(Step(None, each) for each in (*records, notice))
        summary = f"Of a case whose trail ended at entry {trail[-1].number}, with hash {trail[-1].hash}"
        copy.apply(Change("Make hand-over copy", summary, steps))
        pages: dict[str, set[int]] = {}
        for document in contents.documents.values():
            pages.setdefault(contents.exhibits[document.exhibit].sha256, set()).update(document.pages)
        for done, sha in enumerate(originals):
            progress(done, total)
            pictures = {(sha, page): jpeg for page in pages.get(sha, ()) if (jpeg := case.thumbnail(sha, page))}
            copy.apply(Change("Copy file", f"SHA-256 {sha}", ()), originals=[case.original(sha)], thumbnails=pictures)
        batches = group_by(contents.results, lambda each: (each.inputs, each.provenance.model_output_key("", "")))
        for batch in batches.values():
            copy.store_results(batch, case.inputs(batch[0]), "Copy results", counted(len(batch), "result"))
        for done, model_output in enumerate(model_outputs, len(originals)):
            progress(done, total)
            with suppress(DamagedOutputError):  # The recipient's program computes it again.
                parts = case.profile(model_output.key), case.description(model_output.key)
                copy.store_model_output(
                    model_output, *parts, "Copied from the full case", case.layout(model_output.layout_key)
                )
        copy.record_alterations(case.alterations)  # Otherwise a copy of an altered case would look intact.
