"""The examiners' opinions, the evidence on which they were formed, and the edit that writes them."""

from collections.abc import Iterable, Sequence
from typing import Any

from examiner_app.case.blind import current_examiner, review_in_progress
from examiner_app.case.findings.series import group_title, groups
from examiner_app.case.findings.worksheet import IMPLIED_LIMITATIONS
from examiner_app.case.records import ALTERATION, SERIES, Document, Opinion
from examiner_app.case.records.base import digest, new_id, now
from examiner_app.case.records.contents import Change, Contents, Step, is_collection_id
from examiner_app.text import counted

EVIDENCE_CHANGED = "The documents or the program's findings have changed since this opinion was written."
EVIDENCE_NOT_RECORDED = (
    "This opinion was saved by an older version of the program, so the program cannot tell whether the evidence has "
    "changed since."
)
Party = str | tuple[str, ...] | None
"""What an opinion compares its subject with: a known writer's id, some documents of a series, or None for neither.

It is `ALTERATION` for an opinion on whether the subject was altered.
"""
_WORDING = ("conclusion", "reasons", "limitations")


def reported_opinions(contents: Contents, subject: str | None = None) -> list[Opinion]:
    """Return the opinions that the case reports, on one subject or on all. A reviewer's opinions are not included."""
    return [each for each in contents.opinions.values() if not each.review and subject in (None, each.subject)]


def party_of(opinion: Opinion) -> Party:
    """Return what the questioned writing is compared with in an opinion.

    This is a known writer's id, the ids of the questioned documents that are compared with one another, or `ALTERATION`
    for an opinion on whether a document was altered. It is None for a general opinion that names no writer.
    """
    return ALTERATION if opinion.alteration else opinion.documents or opinion.writer


def question_of(opinion: Opinion) -> tuple[str, Party]:
    """Return a key for the question that an opinion answers: which questioned writing, and compared with whom."""
    return opinion.subject, party_of(opinion)


def own_opinions(contents: Contents, subject: str) -> dict[Party, Opinion]:
    """Return the opinions on `subject` that the current examiner may edit.

    `subject` is a questioned document's id, or `SERIES` for all the questioned documents together. Each opinion is
    keyed by the writer or documents that it compares (see `party_of`). Unless a blind review is in progress, opinions
    that were written before the case named an examiner are included.
    """
    if review := review_in_progress(contents):
        return {party_of(e): e for e in contents.opinions.values() if (e.review, e.subject) == (review.id, subject)}
    on_it, names = reported_opinions(contents, subject), ("", contents.details.examiner)
    return {party_of(each): each for name in names for each in on_it if each.examiner == name}


def wording_of(opinion: Opinion) -> tuple[str, ...]:
    """Return an opinion's conclusion, reasons and limitations."""
    return tuple(getattr(opinion, name) for name in _WORDING)


def limitations_of(opinion: Opinion) -> list[str]:
    """Return the limitations of an opinion, starting with the text that the examiner wrote.

    A standard limitation follows for each relevant item that is marked "no" on the opinion's examination worksheet.
    """
    lacking = [
        text
        for line, text in IMPLIED_LIMITATIONS.items()
        if (seen := opinion.worksheet.get(line)) and seen.mark == "no"
    ]
    return [*filter(None, [opinion.limitations.strip()]), *lacking]


def compared_material(contents: Contents, documents: Iterable[Document]) -> list[object]:
    """Return the facts about these documents that are hashed to detect a change in an opinion's evidence.

    Exemplars from a collection are left out, because they are not always loaded.
    """
    return [
        [
            contents.input(each).model_dump(exclude_defaults=True),
            [contents.page_size(each.id, page).set_dpi for page in each.pages],
        ]
        for each in documents
        if not is_collection_id(each.id)
    ]


def program_finding(contents: Contents, subject: str, writer: str | None = None) -> object:
    """Return the program's results for `subject` as plain data, which is hashed to detect changes after an opinion.

    `subject` is a questioned document's id, or `SERIES` for the grouping of all questioned documents by writer. If
    `writer` is given, the likelihood ratios of the other candidate writers are left out.
    """
    if subject == SERIES:
        decided = sorted(each.documents for each in contents.decisions.values() if each.action != "confirmed")
        return [contents.series and [contents.series.documents, contents.series.groups], decided]
    if subject in contents.documents and contents.documents[subject].is_signature:
        return (signed := contents.signature_results.get(subject)) and signed.finding
    result = contents.rankings.get(subject)
    if result is None or not result.candidates:
        return result and result.outcome
    ratios = [(each.writer, each.log10_lr) for each in result.candidates if writer in (None, each.writer)]
    return [result.outcome, writer == result.candidates[0].writer, ratios]


def evidence_digest(contents: Contents, subject: str, party: Party = None) -> str:
    """Return a digest of the evidence for an opinion: the writing that is compared, and the program's finding on it.

    `subject` is a questioned document's id, or `SERIES` for all the questioned documents together. `party` says what it
    is compared with (see `party_of`). For an opinion on alteration, only the document itself is hashed.
    """
    if party == ALTERATION:
        return digest(compared_material(contents, (e for e in contents.documents.values() if e.id == subject)))[:16]
    documents: Sequence[Document] = contents.questioned
    if isinstance(party, tuple):
        documents = [each for each in documents if each.id in party]
        finding: object = len({each.number for each in groups(contents) if set(party) & set(each.documents)})
    else:
        finding = program_finding(contents, subject, party)
    if subject != SERIES:
        documents = [
            each
            for each in contents.documents.values()
            if each.id == subject or (each.writer and party in (None, each.writer))
        ]
    return digest([compared_material(contents, documents), finding])[:16]


def evidence_changed(contents: Contents, opinion: Opinion) -> bool:
    """Return whether the evidence has changed since the opinion was written."""
    return bool(opinion.evidence) and opinion.evidence != evidence_digest(contents, *question_of(opinion))


def subject_names(contents: Contents, opinion: Opinion) -> list[str]:
    """Return the names of the questioned documents that an opinion is about."""
    if opinion.subject != SERIES:
        return [contents.name(opinion.subject)]
    return list(map(contents.name, opinion.documents)) or ["The series"]


def party_name(contents: Contents, opinion: Opinion) -> str:
    """Return a label for what an opinion is about, which is usually the name of a known writer.

    For an opinion on whether a document was altered, the label is "Whether it was altered". For any other opinion that
    names no writer, it is "".
    """
    return "Whether it was altered" if opinion.alteration else writer_name(contents, opinion)


def writer_name(contents: Contents, opinion: Opinion) -> str:
    """Return the name of the writer that an opinion is about, or "" if it is on its subject as a whole."""
    result = contents.rankings.get(opinion.subject) or contents.signature_results.get(opinion.subject)
    return contents.name(opinion.writer, result) if opinion.writer else ""


def _step(contents: Contents, subject: str, party: Party, fields: dict[str, Any], reaffirm: bool) -> Step:
    before, review = own_opinions(contents, subject).get(party), review_in_progress(contents)
    key = new_id() if party or review or any(each.id == subject for each in contents.on_record(Opinion)) else subject
    about: dict[str, Any] = {"documents" if isinstance(party, tuple) else "writer": party}
    about = {"alteration": True} if party == ALTERATION else about
    after = (before or Opinion(id=key, subject=subject, review=review.id if review else "", **about)).changed(**fields)
    if not any(wording_of(after)) and not after.worksheet:
        return Step(before, None)
    if after != before or reaffirm:
        after = after.changed(examiner=current_examiner(contents))
    # Editing the worksheet or the reasons does not confirm that the conclusion holds for changed evidence.
    if reaffirm or before is None or not before.conclusion or after.conclusion != before.conclusion:
        after = after.changed(evidence=evidence_digest(contents, subject, party))
    return Step(before, after if after == before else after.changed(time=now()))


def write(
    contents: Contents, subject: str, parties: Sequence[Party], *, reaffirm: bool = False, **fields: Any
) -> Change:
    """Return the change that writes the current examiner's opinions on questioned writing.

    `subject` is a questioned document's id, or `SERIES` for all the questioned documents together. There is one opinion
    for each of the `parties`, which are the writers or groups of documents that are compared, and `fields` are set on
    each. An opinion that becomes empty is withdrawn. Another examiner's opinion is never changed. `reaffirm` records
    that the opinions hold for the evidence as it is now.
    """
    steps = [_step(contents, subject, party, fields, reaffirm) for party in parties]
    steps = [each for each in steps if each.before != each.after]
    keys = (
        key
        for party in parties
        if party and party != ALTERATION
        for key in ([party] if isinstance(party, str) else party)
    )
    about = ", ".join(["The series" if subject == SERIES else contents.name(subject), *map(contents.name, keys)])
    written = next((each.after for each in steps if isinstance(each.after, Opinion)), None)
    action = "Reaffirm opinion" if reaffirm else "Write opinion" if written else "Withdraw opinion"
    return Change(action, f"{about}: {written.conclusion}" if written and written.conclusion else about, tuple(steps))


def without_opinion(contents: Contents) -> list[str]:
    """Return the ids of the questioned documents on which the report does not yet give the examiner's conclusion."""
    given = (each for each in reported_opinions(contents) if each.conclusion.strip())
    covered = {key for each in given for key in each.documents or [each.subject]}
    covered.update(each.id for each in contents.questioned if SERIES in covered)
    return [each.id for each in contents.all_questioned if each.id not in covered]


def awaiting_confirmation(contents: Contents) -> list[Opinion]:
    """Return the current examiner's opinions that have a conclusion and need to be confirmed again.

    That is the case if the evidence has changed since the opinion was written, or if no digest of the evidence was
    stored with it.
    """
    subjects = dict.fromkeys(each.subject for each in contents.opinions.values())
    own = (each for subject in subjects for each in own_opinions(contents, subject).values())
    return [each for each in own if each.conclusion and (not each.evidence or evidence_changed(contents, each))]


def reaffirm_many(contents: Contents, chosen: Sequence[Opinion]) -> Change:
    """Return one change that records that all these opinions hold for the evidence as it is now."""
    steps = [_step(contents, *question_of(each), {}, reaffirm=True) for each in chosen]
    steps = [each for each in steps if each.before != each.after]
    return Change("Reaffirm opinions", counted(len(steps), "opinion"), tuple(steps))


def question_title(contents: Contents, opinion: Opinion) -> str:
    """Return a short name for the question that an opinion answers, such as "letter.png, Suspect 1" or "Group 2"."""
    subject = group_title(contents, opinion.documents) or ", ".join(subject_names(contents, opinion))
    return ", ".join(filter(None, (subject, party_name(contents, opinion))))
