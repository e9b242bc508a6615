"""The report's first page: the question, the opinion, its limits and the review."""

import base64
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from examiner_app.case import review
from examiner_app.case.findings import opinions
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
    SMALL,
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
    key_value_table,
    panel,
    paragraph,
    subheading,
    table,
)
from examiner_app.report.inspection import inspected_documents
from examiner_app.report.prompts import without_prompts
from examiner_app.report.titles import (
    concluded_opinions,
    document_list,
    group_opinions,
    opinion_title,
    short_list,
    whole_group,
    writer_list,
)
from examiner_app.text import counted

_LOGO = 150.0, 46.0
_TEXT, _STRONG, _WARNING = TextStyle(9), TextStyle(9, True), TextStyle(7.5, True, ALERT)
_ROWS_BEFORE_LIMITS = 6
"""A longer table of opinions would push their limits off the first page."""
_ON_HANDWRITING = (
    "A comparison of handwriting can support or oppose the view that two writings are by the same person, but it "
    "cannot prove it."
)
_ALWAYS = "The opinion is based on the material listed in this report, and more material could change it."


def report_title(contents: Contents) -> str:
    """Return the report's title, which speaks of documents if the examiner has looked for alterations."""
    return "Document examination report" if inspected_documents(contents) else "Handwriting examination report"


def front_page(
    source: ReportData, issue: IssuedReport | None, edition: str, summary: Sequence[str]
) -> Iterator[ReportElement]:
    """Yield the report's opening, up to the table of contents: the particulars, question, opinion and limits.

    `issue` is the record of the report's formal issue. If it is None, `edition` says what the report is instead, such
    as a draft. `summary` holds sentences that sum up the grouping of documents by writer or a search of many writers.
    """
    contents = source.contents
    yield from letterhead(contents.details)
    yield from heading_element(report_title(contents), 0)
    yield from key_value_table(_particulars(source, issue, edition))
    yield from notices(source)
    yield from subheading("The question")
    yield from paragraph(contents.details.request or _usual_question(contents))
    if summary:
        yield from subheading("Summary of the examination")
        yield from paragraph(" ".join(summary))
    rows = list(_conclusion_rows(contents))
    opinion = [*subheading("The examiner's opinion"), *_conclusions(contents, rows)]
    limits = [*subheading("The limits of the opinion"), *bullets(_limits(contents), _TEXT)]
    yield from opinion + limits if len(rows) <= _ROWS_BEFORE_LIMITS else limits + opinion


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
        ("Client", details.client),
        ("Client's reference", details.client_reference),
        ("Examiner", details.examiner or "Not named"),
        ("Review", _review_text(contents)),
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


def notices(source: ReportData) -> Iterator[ReportElement]:
    """Yield a panel of warnings about the case for the report's first page, or nothing if none applies.

    It warns of synthetic handwriting, an altered case file, missing files or collections, and out-of-date results. It
    also says if the case is a hand-over copy, which is a copy made for disclosure to another party.
    """
    contents, snapshot, found = source.contents, source.snapshot, list[tuple[str, str]]()
    if contents.details.synthetic:
        found.append(
            ("Synthetic handwriting", "A computer program generated the handwriting in this case. No person wrote it.")
        )
    if source.alterations:
        found.append(("The case file has been altered", "\n".join(source.alterations)))
    if notice := hand_over_notice(contents):
        found.append(("This report was written from a hand-over copy", notice))
    if missing := [each for each in contents.omissions.values() if not each.harmless]:
        title = "An import was interrupted" if contents.waiting else "Some files could not be added"
        found.append(
            (
                title,
                f"The examination does not include {counted(len(missing), 'submitted file')}. "
                f"The section “{SECTION_TITLES['items']}” gives the details.",
            )
        )
    for key, cause in snapshot.unavailable.items():
        found.append(
            (f"The collection {bidi_isolate(contents.collections[key].name)} cannot be opened", without_prompts(cause))
        )
    if any(snapshot.out_of_date(each) for each in contents.results):
        found.append(
            (
                "Some results are out of date",
                "The case, the model or the program changed after some results were computed. Each such result is "
                "marked where it appears.",
            )
        )
    if found:
        cells: list[Cell] = [[(title, _STRONG), (text, _TEXT)] for title, text in found]
        yield from panel(cells, alert=True)


def _usual_question(contents: Contents) -> str:
    """Return the question that the material can answer, for a case whose request was not recorded."""
    asked = "The request was not recorded."
    documents = short_list(contents, [each.id for each in contents.all_questioned], "document")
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
        members = short_list(contents, first.documents, "document") if whole_group(contents, first) else ""
        yield [
            [document_list(contents, first), (members, SMALL)],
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
    if without := opinions.without_opinion(contents):
        yield from paragraph(f"No opinion is given on {short_list(contents, without, 'other document')}.", _TEXT)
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
            f"{short_list(contents, copies, 'questioned document')}."
        )
    if reviewed := review.latest_review(contents):
        for those in group_opinions(review.dissenting_opinions(contents, reviewed), lambda each: each.conclusion):
            subject, conclusion = opinion_title(contents, those), those[0].conclusion
            yield f"On {subject}, the reviewer reached a different conclusion: “{conclusion}”."
        yield from review.caveats(contents, reviewed)
    if not given or not all(each.alteration for each in given):
        yield _ON_HANDWRITING
    yield _ALWAYS


def _review_text(contents: Contents) -> str:
    reviewed, text = review.latest_review(contents), "No second examiner has reviewed this opinion."
    if reviewed:
        text = f"Reviewed by {bidi_isolate(reviewed.reviewer)} on {reviewed.ended[:10]}. "
        text += f"{review.outcome(contents, reviewed)} {signing.missing_signatures_text(contents, reviewed)}".strip()
    if others := len(contents.reviews) - bool(reviewed):
        text += f" This report also records {counted(others, 'earlier or abandoned review')}."
    return text
