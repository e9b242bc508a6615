"""Groups of a series keep their numbers and names, and the checklist shows what is stale before a report is issued."""

import pytest

from examiner_app.case import edits
from examiner_app.case.edits import bulk_edits, page_edits
from examiner_app.case.errors import CaseError
from examiner_app.case.findings import group_searches, opinions, series
from examiner_app.case.records import GroupCandidate, GroupSearch
from examiner_app.case.review.checklist import checklist


@pytest.fixture
def letters(case, add):
    """Six questioned documents, of which the first two are Group 1 and the next two Group 2."""
    for number in range(6 - len(case.contents.questioned)):
        add(case, f"letter{number}.png")
    keys = [each.id for each in case.contents.questioned]
    for pair in (keys[:2], keys[2:4]):
        case.apply(series.merge_groups(case.contents, [group_of(case, key) for key in pair]))
    return keys


def group_of(case, key):
    return next(each for each in series.groups(case.contents) if key in each.documents)


def problems(case):
    return {each.topic: " ".join(each.problems) for each in checklist(case.contents, results_due=False)}


def test_a_group_keeps_its_number_and_name_when_a_letter_joins_or_leaves_it(case, letters):
    case.apply(series.name_group(case.contents, group_of(case, letters[0]), "Blue ink"))
    case.apply(series.merge_groups(case.contents, [group_of(case, letters[4]), group_of(case, letters[0])]))
    case.apply(series.split_group(case.contents, group_of(case, letters[0]), letters[:1]))
    titles = [group_of(case, key).title for key in letters]
    assert titles == ["Group 3", "Group 1 (Blue ink)", "Group 2", "Group 2", "Group 1 (Blue ink)", ""]
    with pytest.raises(CaseError, match="Another group has that name"):
        series.name_group(case.contents, group_of(case, letters[2]), "blue  ink")


def test_a_number_is_never_given_to_a_second_group(case, letters):
    case.apply(series.release_groups(case.contents, [group_of(case, letters[2])]))
    case.apply(series.merge_groups(case.contents, [group_of(case, key) for key in letters[4:]]))
    assert [group_of(case, key).title for key in letters[::2]] == ["Group 1", "", "Group 3"]


def test_an_opinion_is_not_said_to_cover_a_letter_that_joined_its_group_later(case, letters):
    case.apply(opinions.write(case.contents, "series", [tuple(letters[:2])], conclusion="One writer"))
    (opinion,) = opinions.reported_opinions(case.contents, "series")
    assert opinions.question_title(case.contents, opinion) == "Group 1"
    case.apply(series.merge_groups(case.contents, [group_of(case, letters[0]), group_of(case, letters[4])]))
    assert opinions.question_title(case.contents, opinion) == "Part of Group 1"
    assert "does not cover all the documents of Group 1" in problems(case)["Groups"]


def test_a_search_for_a_groups_writer_goes_out_of_date_and_leaves_with_its_writer(case, letters, add):
    add(case, "known.png", "Someone")
    group, writer = group_of(case, letters[0]), case.contents.writer_named("Someone").id
    search = GroupSearch(
        basis=group_searches.search_basis(case.contents, group),
        compared=group.documents,
        candidates=[GroupCandidate(writer=writer, score=0.5, log10_lr=2.0)],
        **{"amount": 30, "searched": 1, "outcome": "lead", "reason": ""},
    )
    case.apply(group_searches.record_search(case.contents, group, search))
    assert not problems(case)["Groups"]
    add(case, "more.png", "Someone")
    assert "out of date: Group 1" in problems(case)["Groups"]
    case.apply(edits.remove(case.contents, [writer]))
    assert group_of(case, letters[0]) == group and group_searches.search_of(case.contents, group) is None


def test_the_checklist_empties_as_the_case_is_completed_and_all_opinions_are_confirmed_at_once(case, letters):
    assert all(problems(case)[topic] for topic in ("Case details", "Standing text", "Items", "Opinions", "Review"))
    texts = dict.fromkeys(("client", "request", "method", "declaration", "qualifications"), "x")
    case.apply(edits.set_details(case.contents, **texts))
    receipt = dict.fromkeys(("received", "received_from", "custody"), "x")
    case.apply(bulk_edits.describe_many(case.contents, list(case.contents.documents), form="copy", **receipt))
    for key in letters:
        case.apply(edits.write_opinion(case.contents, key, "Inconclusive", "Too little."))
    assert "No exhibit number is recorded" in problems(case)["Items"]
    case.apply(bulk_edits.describe_many(case.contents, list(case.contents.documents), numbering=("Q", 1)))
    assert [topic for topic, text in problems(case).items() if text] == ["Review"]
    for key in letters[:2]:
        case.apply(page_edits.mask_region(case.contents, key, 0, (0, 0, 5, 5)))
    waiting = opinions.awaiting_confirmation(case.contents)
    assert len(waiting) == 2 and "before the evidence changed" in problems(case)["Opinions"]
    case.apply(opinions.reaffirm_many(case.contents, waiting))
    assert not problems(case)["Opinions"]
