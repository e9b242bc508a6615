"""The groups in a series of questioned documents. The program proposes them, and the examiner's decisions prevail."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from examiner_app.case.errors import CaseError
from examiner_app.case.records import Decision
from examiner_app.case.records.changes import alter, change
from examiner_app.case.records.contents import Change, Contents, Step

DecisionKind = Literal["confirmed", "split", "merged"]


@dataclass(frozen=True)
class SeriesGroup:
    """Documents of a series that are proposed or decided to be by one writer."""

    number: int
    documents: tuple[str, ...]
    status: DecisionKind | Literal["proposed"]
    near: tuple[int, ...] = ()
    """For a proposed group, the numbers of the examiner's groups to which the program would have joined it."""


def groups(contents: Contents) -> list[SeriesGroup]:
    """Return the questioned documents grouped by presumed writer, each document in exactly one group.

    The groups that the examiner decided come first, followed by those that the program proposes.
    """
    free = {each.id: each for each in contents.questioned}

    def take(documents: Sequence[str]) -> tuple[str, ...]:
        return tuple(free.pop(key).id for key in documents if key in free)

    found: list[SeriesGroup] = []
    for decision in contents.decisions.values():
        if members := take(decision.documents):
            found.append(SeriesGroup(len(found) + 1, members, decision.action))
    decided = {each: group.number for group in found for each in group.documents}
    result, proposed = contents.series, []
    for linked in [[result.documents[index] for index in group] for group in result.groups] if result else []:
        if members := take(linked):
            proposed.append((members, tuple(sorted({decided[each] for each in linked if each in decided}))))
    proposed += [((each,), ()) for each in free]
    for members, near in sorted(proposed, key=lambda each: (not each[1], -len(each[0]))):
        found.append(SeriesGroup(len(found) + 1, members, "proposed", near))
    return found


def _decide(contents: Contents, title: str, action: DecisionKind, *parts: Sequence[str]) -> Change:
    taken = {each for part in parts for each in part}
    steps = []
    for decision in contents.decisions.values():
        rest = tuple(each for each in decision.documents if each not in taken)
        steps.append(alter(decision, documents=rest) if rest else Step(decision, None))
    steps += [Step(None, Decision(documents=tuple(part), action=action)) for part in parts]
    return change(title, " | ".join(", ".join(map(contents.name, part)) for part in parts), *steps)


def confirm_groups(contents: Contents, chosen: Sequence[SeriesGroup]) -> Change:
    """Record that the examiner accepts these groups as they are."""
    return _decide(contents, "Confirm group", "confirmed", *(each.documents for each in chosen))


def split_group(contents: Contents, group: SeriesGroup, documents: Sequence[str]) -> Change:
    """Make `documents` a group of their own, apart from the rest of their group."""
    leaving = [each for each in group.documents if each in documents]
    staying = [each for each in group.documents if each not in documents]
    if not leaving or not staying:
        raise CaseError("Choose some of the group's documents, but not all of them.")
    return _decide(contents, "Split group", "split", staying, leaving)


def merge_groups(contents: Contents, chosen: Sequence[SeriesGroup]) -> Change:
    """Make one group out of two or more."""
    if len(chosen) < 2:
        raise CaseError("Choose two or more groups to merge.")
    return _decide(contents, "Merge groups", "merged", [each for group in chosen for each in group.documents])


def release_groups(contents: Contents, chosen: Sequence[SeriesGroup]) -> Change:
    """Withdraw the decisions on these groups, so that the program's proposal shows again."""
    members = [each for group in chosen for each in group.documents]
    steps = [Step(each, None) for each in contents.decisions.values() if set(members) & set(each.documents)]
    return change("Withdraw decision", ", ".join(map(contents.name, members)), *steps)
