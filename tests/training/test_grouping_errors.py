"""The count of errors in the grouping of a series."""

from examiner_training.fitting.grouping_errors import GroupingErrors


def test_a_mixed_group_and_the_pairs_that_were_kept_apart_are_counted():
    errors = GroupingErrors.of("aaabbc", [(0, 1), (2,), (3, 4, 5)])
    assert errors == GroupingErrors(pages=6, writers=3, groups=2, mixed_groups=1, pairs=4, missed_pairs=2)
    assert "6 pages by 3 writers, 1 of 2 groups" in errors.text
