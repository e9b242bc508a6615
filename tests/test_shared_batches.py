import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examiner_app.models.shared_batches import SharedBatches


def feed_of(page, count, branch=True):
    items = np.arange(count, dtype=np.float32).reshape(-1, 1) + 1000 * page
    return {"items": items, "patches": np.full((1, 1), page + 1.0), "page_index": np.full(count, 0 if branch else -1)}


def network(outputs, feed):
    return [feed["items"] + feed["patches"][feed["page_index"]] * (feed["page_index"] >= 0)[:, None] / 10]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 300), st.booleans()), min_size=1, max_size=12))
def test_each_page_gets_what_it_would_alone(pages):
    feeds = [feed_of(page, *each) for page, each in enumerate(pages)]
    shared = SharedBatches(lambda outputs, feed: time.sleep(0.001) or network(outputs, feed))
    with ThreadPoolExecutor(12) as pool:
        for feed, found in zip(feeds, pool.map(lambda feed: shared.run(["y"], feed), feeds), strict=True):
            assert np.array_equal(found[0], network([], feed)[0])


def waiting_behind_one(run, pages):
    """The first page holds the device until the others have queued."""
    started, go = threading.Event(), threading.Event()
    shared = SharedBatches(lambda outputs, feed: (started.set(), go.wait(), run(outputs, feed))[2])
    with ThreadPoolExecutor(pages) as pool:
        futures = [pool.submit(shared.run, ["y"], feed_of(0, 10))]
        started.wait()
        futures += [pool.submit(shared.run, ["y"], feed_of(page, 10)) for page in range(1, pages)]
        while len(shared._waiting) < pages:
            time.sleep(0.001)
        go.set()
    return futures


def test_pages_that_wait_go_in_one_batch():
    batches = []
    waiting_behind_one(lambda outputs, feed: batches.append(feed) or network(outputs, feed), 6)
    assert [len(np.unique(each["patches"])) for each in batches] == [1, 5]


def test_a_failure_reaches_every_page_and_holds_none_up():
    for future in waiting_behind_one(lambda outputs, feed: 1 / 0, 4):
        with pytest.raises(ZeroDivisionError):
            future.result()
