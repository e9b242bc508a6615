"""The report's first page: the question, the opinion, its limits and the lines to sign on."""

import base64
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from examiner_app.case import review
from examiner_app.case.findings import opinions
from examiner_app.case.findings.worksheet import opinion_form
from examiner_app.case.keys import Certificate
from examiner_app.case.records import SECTION_TITLES, SERIES, Details, Opinion
from examiner_app.case.records.base import now
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.removals import Manner
from examiner_app.case.records.reviews import IssuedReport
from examiner_app.case.review import signing
from examiner_app.case.review.handover import hand_over_notice
from examiner_app.case.review.issuing import last_issued
from examiner_app.grouping import group_by
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    ACCENT,
    ALERT,
    MUTED,
    SMALL,
    STRONG,
    Cell,
    Picture,
    ReportElement,
    Rule,
    Space,
    TextStyle,
    bidi_isolate,
    bullets,
    format_time,
    heading_element,
    join_names,
    keep_together,
    key_value_table,
    panel,
    paragraph,
    subheading,
    table,
)
from examiner_app.text import counted, in_groups

TITLE = "Handwriting examination report"
_LOGO = 150.0, 46.0
_TEXT, _STRONG, _WARNING = TextStyle(9), TextStyle(9, True), TextStyle(7.5, True, ALERT)
_NAMED_AT_MOST = 12
"""The largest number of documents or writers that one list on the first page names."""
_ROWS_BEFORE_LIMITS = 6
"""A longer table of opinions would push their limits off the first page."""
_ON_HANDWRITING = (
    "A comparison of handwriting can support or oppose the view that two writings are by the same person, but it "
    "cannot prove it."
)
_ALWAYS = "The opinion is based on the material listed in this report, and more material could change it."


def front_page(source: ReportData, issue: IssuedReport | None, edition: str) -> Iterator[ReportElement]:
    """Yield the first page. `edition` describes a report that is not being issued, such as a draft."""
    contents = source.contents
    yield from letterhead(contents.details)
    yield from heading_element(TITLE, 0)
    yield from key_value_table(_particulars(source, issue, edition))
    yield from _notices(source)
    yield from subheading("The question")
    yield from paragraph(contents.details.request or _usual_question(contents))
    rows = list(_conclusion_rows(contents))
    opinion = [*subheading("The examiner's opinion"), *_conclusions(contents, rows)]
    limits = [*subheading("The limits of the opinion"), *bullets(_limits(contents), _TEXT)]
    yield from opinion + limits if len(rows) <= _ROWS_BEFORE_LIMITS else limits + opinion
    yield from _signatures(contents, issue)


def letterhead(details: Details) -> Iterator[ReportElement]:
    """Yield the laboratory's logo, name and address, if the case has any of them."""
    logo: Cell = ""
    if not (image := QImage.fromData(base64.b64decode(details.logo))).isNull():
        scale = min(_LOGO[0] / image.width(), _LOGO[1] / image.height())
        logo = Picture(image, image.width() * scale, image.height() * scale, outlined=False)
    side = Qt.AlignmentFlag.AlignRight if logo else Qt.AlignmentFlag.AlignLeft
    name: Cell = [(details.laboratory, TextStyle(12, True, align=side)), (details.address, replace(SMALL, align=side))]
    if logo or details.laboratory or details.address:
        yield from table([1, 2], [[logo, name]], ruled=False) if logo else table([1], [[name]], ruled=False)
        yield from (Rule(ACCENT, 0.8), Space(12))


def _particulars(source: ReportData, issue: IssuedReport | None, edition: str) -> list[tuple[str, Cell]]:
    contents, last = source.contents, last_issued(source.contents)
    details, standing = contents.details, edition
    if issue:
        standing = f"Number {issue.number}, issued {issue.time[:10]}."
    if last and issue:
        standing += f" It replaces report {last.number} of {last.time[:10]}."
    elif last:
        standing += f" It does not replace report {last.number} of {last.time[:10]}."
    material = counted(len(contents.all_questioned), "questioned document")
    if known := source.snapshot.known.writers:
        exemplars = counted(sum(len(contents.known_writing_of(key)) for key in contents.candidate_writers), "exemplar")
        material += f"; {'' if source.snapshot.known.large else f'{exemplars} from '}{counted(known, 'known writer')}"
    if contents.background_writers:
        material += f"; writing by {counted(len(contents.background_writers), 'background writer')}"
    return [
        ("Case", details.reference or "No reference given"),
        ("Report", standing),
        ("Reason for reissue", issue.reason if issue else ""),
        ("Written", "" if issue else format_time(now())),
        ("Examiner", details.examiner or "Not named"),
        ("Material", material),
        ("Taken out", _removal_counts(source)),
        ("Collections", [e.name for key, e in contents.collections.items() if key not in source.snapshot.unavailable]),
    ]


def _removal_counts(source: ReportData) -> str:
    """Return a sentence that counts the removals of each manner, or "" if there are none."""
    counts = Counter(each.manner for each in source.removals)
    words = {Manner.SET_ASIDE: "set aside", Manner.REDACTED: "redacted"}
    found = " and ".join(f"{counted(counts[each], 'item')} {word}" for each, word in words.items() if counts[each])
    return found and f"{found}. The section “{SECTION_TITLES['removals']}” gives the reasons."


def _notices(source: ReportData) -> Iterator[ReportElement]:
    contents, snapshot, notices = source.contents, source.snapshot, list[tuple[str, str]]()
    if contents.details.synthetic:
        notices.append(
            ("Synthetic handwriting", "A computer program generated the handwriting in this case. No person wrote it.")
        )
    if source.alterations:
        notices.append(("The case file has been altered", "\n".join(source.alterations)))
    if notice := hand_over_notice(contents):
        notices.append(("This report was written from a hand-over copy", notice))
    if missing := [each for each in contents.omissions.values() if not each.harmless]:
        title = "An import was interrupted" if contents.waiting else "Some files could not be added"
        notices.append(
            (
                title,
                f"The examination does not include {counted(len(missing), 'submitted file')}. The section “Exhibits” "
                "gives the details.",
            )
        )
    for key, cause in snapshot.unavailable.items():
        notices.append((f"The collection {bidi_isolate(contents.collections[key].name)} cannot be opened", cause))
    if any(snapshot.out_of_date(each) for each in contents.results):
        notices.append(
            (
                "Some results are out of date",
                "The case, the model or the program changed after some results were computed. Each such result is "
                "marked where it appears.",
            )
        )
    if notices:
        cells: list[Cell] = [[(title, _STRONG), (text, _TEXT)] for title, text in notices]
        yield from panel(cells, alert=True)


def _some(contents: Contents, keys: Sequence[str], noun: str) -> str:
    if len(keys) > _NAMED_AT_MOST:
        return f"{counted(len(keys), noun)}, listed among the exhibits"
    return join_names(bidi_isolate(contents.name(key)) for key in keys)


def _usual_question(contents: Contents) -> str:
    """Return the question that the material can answer, for a case whose request was not recorded."""
    asked = "The request was not recorded."
    documents = _some(contents, [each.id for each in contents.all_questioned], "document")
    if contents.all_questioned and contents.candidate_writers:
        who = (
            bidi_isolate(contents.name(min(contents.candidate_writers)))
            if len(contents.candidate_writers) == 1
            else "any of the known writers"
        )
        verb = "signed" if not contents.questioned else "wrote or signed" if contents.signatures[None] else "wrote"
        return f"{asked} The material was examined to assess whether {who} {verb} {documents}."
    if any(each.alteration for each in contents.opinions.values()):
        return f"{asked} The material was examined for signs that {documents} had been altered."
    if len(contents.questioned) > 1:
        return (
            f"{asked} The material was examined to assess which of these documents have the same writer: {documents}."
        )
    return asked


def concluded_opinions(contents: Contents) -> list[Opinion]:
    """Return the current opinions that have a conclusion.

    They are ordered by document, and then from the strongest support for a writer to the strongest support against one.
    """
    order = {key: place for place, key in enumerate((SERIES, *contents.documents, *contents.candidate_writers))}
    given = [each for each in opinions.reported_opinions(contents) if each.conclusion.strip()]

    def place(opinion: Opinion) -> tuple[int, ...]:
        scale = opinion_form(contents, opinion).grades
        grade = scale.index(opinion.conclusion) if opinion.conclusion in scale else -1
        return order.get(opinion.subject, 0), opinion.alteration, grade, order.get(opinion.writer or "", -1)

    return sorted(given, key=place)


def writer_list(contents: Contents, alike: Sequence[Opinion]) -> str:
    """List the writers that these opinions concern. The text is empty for an opinion on a document as a whole."""
    return join_names(bidi_isolate(opinions.writer_name(contents, each)) for each in alike if each.writer)


def document_list(contents: Contents, opinion: Opinion) -> str:
    """List the questioned documents that an opinion concerns."""
    return join_names(map(bidi_isolate, opinions.subject_names(contents, opinion)))


def opinion_title(contents: Contents, alike: Sequence[Opinion]) -> str:
    """Return a title for opinions on one subject, such as "Q1, compared with A and B"."""
    subject, writers = document_list(contents, alike[0]), writer_list(contents, alike)
    if alike[0].alteration:
        return f"{subject}: whether it was altered"
    against = "one another" if alike[0].documents else writers
    return f"{subject}, compared with {against}" if against else subject


def group_opinions(
    given: Iterable[Opinion], key: Callable[[Opinion], object] = lambda each: None
) -> list[list[Opinion]]:
    """Group the opinions that have the same subject and the same `key`, and so differ only in their writers."""
    return list(
        group_by(
            given, lambda each: (each.subject, each.documents, each.alteration, bool(each.writer), key(each))
        ).values()
    )


def _conclusion_rows(contents: Contents) -> Iterator[list[Cell]]:
    for those in group_opinions(
        concluded_opinions(contents), lambda e: (e.conclusion, e.examiner, opinions.evidence_changed(contents, e))
    ):
        first = those[0]
        by = (
            f"Given by {bidi_isolate(first.examiner)}." if first.examiner not in ("", contents.details.examiner) else ""
        )
        moved = opinions.EVIDENCE_CHANGED * opinions.evidence_changed(contents, first)
        by += "" if first.evidence else f" {opinions.EVIDENCE_NOT_RECORDED}"
        whole = "The known writing as a whole" if contents.candidate_writers else "–"
        against = "One another" if first.subject == SERIES else writer_list(contents, those) or whole
        against = "Inspected for alteration" if first.alteration else against
        yield [
            document_list(contents, first),
            against,
            [(first.conclusion, _STRONG), (by.strip(), SMALL), (moved, _WARNING)],
        ]


def _conclusions(contents: Contents, rows: list[list[Cell]]) -> Iterator[ReportElement]:
    given = concluded_opinions(contents)
    if not given:
        yield from paragraph(
            "No opinion has been recorded. The program's findings are not an opinion and cannot replace one."
        )
        return
    shares = [2, 0.9, 1.6] if any(each.documents for each in given) else [1, 1.7, 1.6]
    yield from table(shares, rows, ["Questioned", "Compared with", "Opinion"], styles=[_TEXT] * 3)
    covered = {key for each in given for key in each.documents or [each.subject]}
    covered.update(each.id for each in contents.questioned if SERIES in covered)
    if without := [each.id for each in contents.all_questioned if each.id not in covered]:
        yield from paragraph(f"No opinion is given on {_some(contents, without, 'other document')}.", _TEXT)
    named = [
        {each.writer for each in given if each.subject == key and not each.alteration}
        for key in {each.subject for each in given if each.writer}
    ]
    if any(None not in writers and contents.candidate_writers.keys() - writers for writers in named):
        yield from paragraph("No opinion is given on any known writer who is not named above.", _TEXT)


def _limits(contents: Contents) -> Iterator[str]:
    given, where = concluded_opinions(contents), dict[str, list[Opinion]]()
    for opinion in given:
        for text in opinions.limitations_of(opinion):
            where.setdefault(text, []).append(opinion)

    def scope_of(text: str) -> str:
        titles = (opinion_title(contents, each) for each in group_opinions(where[text]))
        return "" if len(where[text]) == len(given) else "; ".join(titles)

    for scope, texts in group_by(where, scope_of).items():
        yield from [f"On {scope}:\n" + "\n".join(texts)] if scope else texts
    copies = [each.id for each in contents.all_questioned if contents.exhibit_of(each.id).form == "copy"]
    if copies:
        yield (
            "The examiner received a copy, and not the original, of all or part of "
            f"{_some(contents, copies, 'questioned document')}."
        )
    if reviewed := review.latest_review(contents):
        for those in group_opinions(review.dissenting_opinions(contents, reviewed), lambda each: each.conclusion):
            subject, conclusion = opinion_title(contents, those), those[0].conclusion
            yield f"On {subject}, the reviewer reached a different conclusion: “{conclusion}”."
        yield from review.caveats(contents, reviewed)
    if not given or not all(each.alteration for each in given):
        yield _ON_HANDWRITING
    yield _ALWAYS


def _signatures(contents: Contents, issue: IssuedReport | None) -> Iterator[ReportElement]:
    reviewed, examiner = review.latest_review(contents), contents.details.examiner
    yield from subheading("Review")
    signers = [(examiner, "Examiner")]
    if reviewed:
        text = f"Reviewed by {bidi_isolate(reviewed.reviewer)} on {reviewed.ended[:10]}. "
        text += review.outcome(contents, reviewed)
        signers = [(reviewed.examiner, "Examiner"), (reviewed.reviewer, "Reviewer")]
        signers += [(examiner, "Examiner")] * (examiner not in dict(signers))
    else:
        text = "No second examiner has reviewed this opinion."
    if others := len(contents.reviews) - bool(reviewed):
        text += f" This report also records {counted(others, 'earlier or abandoned review')}."

    def block(name: str, role: str) -> Cell:
        approval = signing.signing_of(reviewed, name) if reviewed else None
        texts, certificate = [f"{role}."], None
        if reviewed and name in (reviewed.examiner, reviewed.reviewer):
            texts.append(signing.signature_text(contents, reviewed, name))
            if approval and name not in signing.unsigned_examiners(contents, reviewed):
                certificate = signing.certificate_of(reviewed, approval)
        if issue and name == issue.examiner:
            certificate = Certificate.from_pem(issue.certificate) if issue.certificate else None
            texts.append("This PDF is signed digitally." if certificate else "This report is signed on paper.")
        if certificate is None or issue is None:
            return [Space(26), Rule(MUTED), Space(2), (bidi_isolate(name), STRONG), (" ".join(texts), SMALL)]
        texts.append(
            f"The certificate of the signing key is in the name of {bidi_isolate(certificate.holder)}, "
            f"{certificate.origin}."
        )
        fingerprint = f"Its fingerprint is {in_groups(certificate.fingerprint)}."
        return [Space(4), (bidi_isolate(name), STRONG), (" ".join(texts), SMALL), (fingerprint, SMALL)]

    # The signature lines must never be alone on a page, apart from the text that is signed.
    yield from keep_together(paragraph(text, _TEXT))
    yield from table([1] * max(len(signers), 2), [[block(*each) for each in signers]], ruled=False)
