"""The first page: for a reader with no time, the question, the opinion and its limits."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from examiner_app.case import opinions, review
from examiner_app.case.contents import Contents
from examiner_app.case.handover import hand_over_notice
from examiner_app.case.issuing import last_issued
from examiner_app.case.records import SERIES, Details, Opinion, now
from examiner_app.case.review_records import IssuedReport
from examiner_app.case.worksheet import grades
from examiner_app.report.source import Source
from examiner_app.report.typeset import (
    ACCENT,
    ALERT,
    MUTED,
    SMALL,
    STRONG,
    Cell,
    Picture,
    Strip,
    Style,
    bullets,
    facts,
    heading,
    isolated,
    listed,
    panel,
    paragraph,
    rule,
    space,
    subheading,
    table,
    together,
    when,
)
from examiner_app.text import counted

TITLE = "Handwriting examination report"
_LOGO = 150.0, 46.0
_TEXT, _STRONG, _WARNING = Style(9), Style(9, True), Style(7.5, True, ALERT)
_NAMED_AT_MOST = 12
"""Documents or writers in one list of the first page."""
_ALWAYS = (
    "A comparison of handwriting can support or oppose common authorship, and cannot prove it. The opinion is on the "
    "material listed in this report, and more material could change it."
)


def front(source: Source, issue: IssuedReport | None, edition: str) -> Iterator[Strip]:
    """`edition` says what this is where it is not being issued."""
    contents = source.contents
    yield from letterhead(contents.details)
    yield from heading(TITLE, 0)
    yield from facts(_particulars(source, issue, edition))
    yield from _notices(source)
    yield from subheading("The question")
    yield from paragraph(contents.details.request or _usual_question(contents))
    yield from subheading("The examiner's opinion")
    yield from _conclusions(contents)
    yield from subheading("Its limits")
    yield from bullets(_limits(contents), _TEXT)
    yield from _signatures(contents)


def letterhead(details: Details) -> Iterator[Strip]:
    logo: Cell = ""
    if not (image := QImage.fromData(base64.b64decode(details.logo))).isNull():
        scale = min(_LOGO[0] / image.width(), _LOGO[1] / image.height())
        logo = Picture(image, image.width() * scale, image.height() * scale, outlined=False)
    side = Qt.AlignmentFlag.AlignRight if logo else Qt.AlignmentFlag.AlignLeft
    name: Cell = [(details.laboratory, Style(12, True, align=side)), (details.address, replace(SMALL, align=side))]
    if logo or details.laboratory or details.address:
        yield from table([1, 2], [[logo, name]], ruled=False) if logo else table([1], [[name]], ruled=False)
        yield from (rule(ACCENT, 0.8), space(12))


def _particulars(source: Source, issue: IssuedReport | None, edition: str) -> list[tuple[str, Cell]]:
    contents, last = source.contents, last_issued(source.contents)
    details, standing = contents.details, edition
    if issue:
        standing = f"Number {issue.number}, issued {issue.time[:10]}."
    if last and issue:
        standing += f" It replaces report {last.number} of {last.time[:10]}."
    elif last:
        standing += f" It does not replace report {last.number} of {last.time[:10]}."
    material = counted(len(contents.all_questioned), "questioned document")
    if contents.writers:
        exemplars = len(contents.documents) - len(contents.all_questioned)
        material += f"; {counted(exemplars, 'exemplar')} from {counted(len(contents.writers), 'known writer')}"
    return [
        ("Case", details.reference or "No reference given"),
        ("Report", standing),
        ("Replaced because", issue.reason if issue else ""),
        ("Written", "" if issue else when(now())),
        ("Examiner", details.examiner or "Not named"),
        ("Material", material),
        ("Collections", [e.name for key, e in contents.collections.items() if key not in source.snapshot.unavailable]),
    ]


def _notices(source: Source) -> Iterator[Strip]:
    contents, snapshot, notices = source.contents, source.snapshot, list[tuple[str, str]]()
    if contents.details.synthetic:
        notices.append(("Synthetic handwriting", "A program drew these pages. No person wrote them."))
    if source.alterations:
        notices.append(("The case file has been altered", "\n".join(source.alterations)))
    if notice := hand_over_notice(contents):
        notices.append(("Written from a hand-over copy", notice))
    if missing := [each for each in contents.omissions.values() if not each.harmless]:
        title = "An import was interrupted" if contents.waiting else "Some files could not be added"
        notices.append((title, f"{counted(len(missing), 'file')} handed over took no part: see the exhibits."))
    for key, cause in snapshot.unavailable.items():
        notices.append((f"The collection {isolated(contents.collections[key].name)} cannot be opened", cause))
    if any(snapshot.out_of_date(each) for each in contents.results):
        notices.append(("Some results are out of date", "Each is marked where it appears."))
    if notices:
        yield from panel(*([(title, _STRONG), (text, _TEXT)] for title, text in notices), alert=True)


def _some(contents: Contents, keys: Sequence[str], noun: str) -> str:
    if len(keys) > _NAMED_AT_MOST:
        return f"{counted(len(keys), noun)}, listed among the exhibits"
    return listed(isolated(contents.name(key)) for key in keys)


def _usual_question(contents: Contents) -> str:
    """Where the request was not recorded, what the material allows."""
    asked = "The request was not recorded."
    documents = _some(contents, [each.id for each in contents.all_questioned], "document")
    if contents.all_questioned and contents.writers:
        who = isolated(contents.name(*contents.writers)) if len(contents.writers) == 1 else "any of the known writers"
        verb = "signed" if not contents.questioned else "wrote or signed" if contents.signatures[None] else "wrote"
        return f"{asked} The material bears on whether {who} {verb} {documents}."
    if len(contents.questioned) > 1:
        return f"{asked} The material bears on which of these share a writer: {documents}."
    return asked


def concluded(contents: Contents) -> list[Opinion]:
    """In the order of the documents, and within each from the strongest for a writer to the strongest against."""
    order = {key: place for place, key in enumerate((SERIES, *contents.documents, *contents.writers))}
    given = [each for each in opinions.standing(contents) if each.conclusion.strip()]
    scale = {grade: place for place, grade in enumerate(grades(contents.details))}
    return sorted(
        given,
        key=lambda each: (order.get(each.subject, 0), scale.get(each.conclusion, -1), order.get(each.writer or "", -1)),
    )


def about(contents: Contents, alike: Sequence[Opinion]) -> str:
    """The writers of some opinions on one subject. Empty where they are on the subject as a whole."""
    return listed(isolated(opinions.writer_name(contents, each)) for each in alike if each.writer)


def _conclusions(contents: Contents) -> Iterator[Strip]:
    given = concluded(contents)
    if not given:
        yield from paragraph("No opinion has been recorded. The program's findings are no opinion, and replace none.")
        return
    alike: dict[tuple[str, str, str, bool, bool], list[Opinion]] = {}
    for each in given:
        key = each.subject, each.conclusion, each.examiner, opinions.has_moved_on(contents, each), bool(each.writer)
        alike.setdefault(key, []).append(each)
    rows: list[list[Cell]] = []
    for (subject, conclusion, author, moved, _), those in alike.items():
        by = f"Given by {isolated(author)}." if author not in ("", contents.details.examiner) else ""
        said: Cell = [(conclusion, _STRONG), (by, SMALL), (opinions.MOVED_ON * moved, _WARNING)]
        whole = "One another" if subject == SERIES else "The known writing as a whole" if contents.writers else "–"
        rows.append([opinions.subject_name(contents, subject), about(contents, those) or whole, said])
    yield from table([1, 1.7, 1.6], rows, ["Questioned", "Compared with", "Opinion"], styles=[_TEXT] * 3)
    subjects = {each.subject for each in given}
    if SERIES not in subjects and (without := [each.id for each in contents.all_questioned if each.id not in subjects]):
        yield from paragraph(f"No opinion has been recorded on {_some(contents, without, 'other document')}.", _TEXT)
    partial = (key for key in subjects if key != SERIES)
    if any(
        None not in (on := {e.writer for e in given if e.subject == key}) and contents.writers.keys() - on
        for key in partial
    ):
        yield from paragraph("No opinion is given on a known writer who is not named above.", _TEXT)


def _limits(contents: Contents) -> Iterator[str]:
    given, where = concluded(contents), dict[str, list[Opinion]]()
    for opinion in given:
        for text in opinions.limits_of(opinion):
            where.setdefault(text, []).append(opinion)
    for text, those in where.items():
        subjects = dict.fromkeys(each.subject for each in those)
        scopes = (
            " with ".join(filter(None, (isolated(opinions.subject_name(contents, key)), about(contents, on_it))))
            for key in subjects
            for on_it in [[each for each in those if each.subject == key]]
        )
        yield text if len(those) == len(given) else f"{text} ({'; '.join(scopes)})"
    copies = [each.id for each in contents.all_questioned if contents.exhibit_of(each.id).form == "copy"]
    if copies:
        yield f"Only a copy was received of {_some(contents, copies, 'questioned document')}."
    if reviewed := review.latest_review(contents):
        yield from review.caveats(contents, reviewed)
    yield _ALWAYS


def _signatures(contents: Contents) -> Iterator[Strip]:
    reviewed, examiner = review.latest_review(contents), contents.details.examiner
    yield from subheading("Review")
    signers = [(examiner, "Examiner")]
    if reviewed:
        text = (
            f"Reviewed by {isolated(reviewed.reviewer)} on {reviewed.ended[:10]}. {review.outcome(contents, reviewed)}"
        )
        signers = [(reviewed.examiner, "Examiner"), (reviewed.reviewer, "Reviewer")]
        signers += [(examiner, "Examiner")] * (examiner not in dict(signers))
    else:
        text = "No second examiner has reviewed this opinion."
    if abandoned := sum(each.abandoned for each in contents.reviews.values()):
        text += f" {counted(abandoned, 'review')} began and did not finish."

    def block(name: str, role: str) -> Cell:
        in_review = reviewed and name in (reviewed.examiner, reviewed.reviewer)
        signed = review.signature_text(contents, reviewed, name) if reviewed and in_review else "Signature and date"
        return [
            space(26),
            rule(MUTED),
            space(2),
            (isolated(name), STRONG),
            (f"{role}. {signed}", SMALL),
        ]

    # The lines to sign on never stand on a page without some of what is signed.
    yield from together(paragraph(text, _TEXT))
    yield from table([1] * max(len(signers), 2), [[block(*each) for each in signers]], ruled=False)
