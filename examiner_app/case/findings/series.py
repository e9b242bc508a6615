"""The groups in a series of questioned documents. The program proposes them, and the examiner's decisions prevail."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, product
from string import ascii_uppercase
from typing import Literal

from examiner_app.case.errors import CaseError
from examiner_app.case.records import Decision
from examiner_app.case.records.changes import alter, change
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.text import same_name

DecisionKind = Literal["confirmed", "split", "merged"]
PART_OF = "Part of "


@dataclass(frozen=True)
class SeriesGroup:
    """Documents of a series that are proposed or decided to be by one writer."""

    number: int
    """It is permanent for a group that the examiner decided. Proposed groups take the numbers that follow."""
    documents: tuple[str, ...]
    status: DecisionKind | Literal["proposed"]
    near: tuple[int, ...] = ()
    """For a proposed group, the numbers of the examiner's groups to which the program would have joined it."""
    title: str = ""
    """Such as "Group 2", "Group 2 (Blue ink)" or "Proposal A". It is empty for a document that is in no group."""


def _numbered_decisions(contents: Contents) -> dict[int, Decision]:
    """Return the decisions in the order of their group numbers. Those from before format 3 are numbered in order."""
    taken = {each.number for each in contents.decisions.values()}
    unused = (number for number in count(1) if number not in taken)
    numbered = {each.number or next(unused): each for each in contents.decisions.values()}
    return dict(sorted(numbered.items()))


def _last_number(contents: Contents) -> int:
    return max([contents.details.last_group, *_numbered_decisions(contents)])


def _title(number: int, name: str) -> str:
    return f"Group {number} ({name})" if name else f"Group {number}"


def groups(contents: Contents) -> list[SeriesGroup]:
    """Return the questioned documents grouped by presumed writer, each document in exactly one group.

    The groups that the examiner confirmed come first, followed by those that the program proposes. Confirmed groups
    have permanent numbers. Proposals can change when documents are added, so they are titled with letters instead, such
    as "Proposal A".
    """
    free = {each.id: each for each in contents.questioned}

    def take(documents: Sequence[str]) -> tuple[str, ...]:
        return tuple(free.pop(key).id for key in documents if key in free)

    found: list[SeriesGroup] = []
    for number, decision in _numbered_decisions(contents).items():
        if members := take(decision.documents):
            found.append(SeriesGroup(number, members, decision.action, (), _title(number, decision.name)))
    decided = {each: group.number for group in found for each in group.documents}
    result, proposed = contents.series, []
    for linked in [[result.documents[index] for index in group] for group in result.groups] if result else []:
        if members := take(linked):
            proposed.append((members, tuple(sorted({decided[each] for each in linked if each in decided}))))
    proposed += [((each,), ()) for each in free]
    proposed.sort(key=lambda each: (not each[1], -len(each[0])))
    letters = ("".join(each) for length in count(1) for each in product(ascii_uppercase, repeat=length))
    for number, (members, near) in enumerate(proposed, _last_number(contents) + 1):
        title = f"Proposal {next(letters)}" if len(members) > 1 else ""
        found.append(SeriesGroup(number, members, "proposed", near, title))
    return found


def decision_on(contents: Contents, group: SeriesGroup) -> Decision | None:
    """Return the record in which the examiner confirmed, split or merged a group of questioned documents.

    Return None if the program has only proposed the group.
    """
    return _numbered_decisions(contents).get(group.number)


def group_title(contents: Contents, documents: Sequence[str]) -> str:
    """Return the title of the examiner-confirmed group that contains all these documents, or "" if there is none.

    If the group contains other documents too, the title starts with "Part of ".
    """
    questioned = {each.id for each in contents.questioned}
    for number, decision in _numbered_decisions(contents).items():
        if documents and set(documents) <= (members := questioned.intersection(decision.documents)):
            return ("" if set(documents) == members else PART_OF) + _title(number, decision.name)
    return ""


def _decide(
    contents: Contents,
    title: str,
    action: DecisionKind,
    *parts: tuple[SeriesGroup | None, Sequence[str]],
    **fields: str,
) -> Change:
    """Make a group of each part's documents. It continues the part's group if the examiner had decided that one."""
    taken, decisions = {each for _, part in parts for each in part}, _numbered_decisions(contents)
    last, steps = _last_number(contents), []
    for group, part in parts:
        if group and (decision := decisions.pop(group.number, None)):
            steps.append(alter(decision, documents=part, action=action, number=group.number, **fields))
        else:
            last += 1
            steps.append(Step(None, Decision(documents=tuple(part), action=action, number=last).changed(**fields)))
    for number, decision in decisions.items():
        rest = tuple(each for each in decision.documents if each not in taken)
        steps.append(alter(decision, documents=rest, number=number) if rest else Step(decision, None))
    summary = " | ".join(", ".join(map(contents.name, part)) for _, part in parts)
    summary += "".join(f": {each}" for each in fields.values() if each)
    return change(title, summary, *steps, alter(contents.details, last_group=last))


def confirm_groups(contents: Contents, chosen: Sequence[SeriesGroup]) -> Change:
    """Record that the examiner accepts these groups as they are. A proposed group gets its permanent number."""
    return _decide(contents, "Confirm group", "confirmed", *((each, each.documents) for each in chosen))


def name_group(contents: Contents, group: SeriesGroup, name: str) -> Change:
    """Return the change that names a group of questioned documents, or removes its name if `name` is empty.

    The group keeps its number. Naming a group that the program only proposed also confirms it. Raises CaseError if
    another group has that name.
    """
    name = " ".join(name.split())
    others = (each for number, each in _numbered_decisions(contents).items() if number != group.number)
    if name and any(same_name(each.name.casefold(), name.casefold()) for each in others):
        raise CaseError("Another group has that name. To make them one group, merge the two.")
    action = "confirmed" if group.status == "proposed" else group.status
    return _decide(contents, "Name group", action, (group, group.documents), name=name)


def split_group(contents: Contents, group: SeriesGroup, documents: Sequence[str]) -> Change:
    """Make `documents` a new group. The rest of their group keeps its number and its name."""
    leaving = [each for each in group.documents if each in documents]
    staying = [each for each in group.documents if each not in documents]
    if not leaving or not staying:
        raise CaseError("Choose some of the group's documents, but not all of them.")
    return _decide(contents, "Split group", "split", (group, staying), (None, leaving))


def merge_groups(contents: Contents, chosen: Sequence[SeriesGroup]) -> Change:
    """Return the change that merges two or more groups of questioned documents into one.

    The merged group takes the number and name of one of the chosen groups. Groups that the examiner has confirmed are
    preferred, then groups that have a name, and then the largest.
    """
    if len(chosen) < 2:
        raise CaseError("Choose two or more groups to merge.")

    def claim(group: SeriesGroup) -> tuple[bool, bool, int, int]:
        decision = decision_on(contents, group)
        return decision is not None, bool(decision and decision.name), len(group.documents), -group.number

    documents = [each for group in chosen for each in group.documents]
    return _decide(contents, "Merge groups", "merged", (max(chosen, key=claim), documents))


def release_groups(contents: Contents, chosen: Sequence[SeriesGroup]) -> Change:
    """Return the change that withdraws the examiner's decisions on the chosen groups of questioned documents.

    The program's automatic grouping by writer then applies to those documents again.
    """
    members = [each for group in chosen for each in group.documents]
    steps = [
        alter(each, number=number) if set(members).isdisjoint(each.documents) else Step(each, None)
        for number, each in _numbered_decisions(contents).items()
    ]
    retired = alter(contents.details, last_group=_last_number(contents))
    return change("Withdraw decision", ", ".join(map(contents.name, members)), *steps, retired)
