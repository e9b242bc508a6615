from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from examiner_app.layout.elements import Line, PageLayout, Region, Word
from examiner_app.layout.ids import inherit_ids, layout_element_id

BOXES = st.lists(st.tuples(*[st.integers(0, 12)] * 2, *[st.integers(3, 8)] * 2), min_size=1, max_size=8, unique=True)


def page_with(boxes):
    words = [Word(layout_element_id("word", 0, box), box, np.ones((2, 2), np.uint8), (0, 0)) for box in boxes]
    lines = tuple(
        Line(layout_element_id("line", 0, words[at].box), tuple(words[at : at + 3])) for at in range(0, len(words), 3)
    )
    return PageLayout(
        0, 30, 30, None, 0, (Region(layout_element_id("region", 0, boxes[0]), np.eye(3), 1, 1, False, lines),), ()
    )


@given(BOXES, BOXES, BOXES)
def test_ids_stay_unique_and_an_unmoved_word_keeps_its_own(first, second, third):
    before = inherit_ids(page_with(second), page_with(first))
    after = inherit_ids(page_with(third), before)
    ids = [each.id for each in (*after.words, *after.lines, *after.regions)]
    assert len(ids) == len(set(ids))
    earlier = {word.box: word.id for word in before.words}
    assert all(word.id == earlier[word.box] for word in after.words if word.box in earlier)


def test_a_page_that_lost_all_its_words_has_no_ids_to_keep():
    page = page_with([(0, 0, 5, 5)])
    assert inherit_ids(replace(page, regions=()), page).words == ()
