import multiprocessing
from contextlib import closing

import cv2
import pytest

from examiner_app.layout.stored import layouts_to_bytes
from examiner_app.scans.page import ScanError
from examiner_app.workflow import layout_processes
from examiner_app.workflow.describe import lay_out_scan
from examiner_app.workflow.layout_processes import LEAST_FILES, LayoutProcesses
from examiner_training.synthetic import write_page

SCAN = cv2.imencode(".png", write_page(1, 1, lines=2).pixels)[1].tobytes()


def stored(layouts):
    return layouts_to_bytes(tuple(layouts))


@pytest.fixture
def processes(monkeypatch):
    monkeypatch.setattr(layout_processes, "workers", lambda: 2)
    with closing(LayoutProcesses()) as started:
        yield started
    assert not multiprocessing.active_children()


def test_a_few_files_start_no_process(processes):
    processes.expect(LEAST_FILES - 1)
    assert stored(processes.lay_out(SCAN)) == stored(lay_out_scan(SCAN)) and not multiprocessing.active_children()


def test_processes_give_the_same_layout_and_the_same_refusal(processes, monkeypatch):
    processes.expect(LEAST_FILES)
    with pytest.raises(ScanError) as here:
        list(lay_out_scan(SCAN[:900]))
    monkeypatch.setattr(layout_processes, "lay_out_scan", None)
    with pytest.raises(ScanError) as there:
        processes.lay_out(SCAN[:900])
    assert str(there.value) == str(here.value)
    assert stored(processes.lay_out(SCAN)) == stored(lay_out_scan(SCAN))


def test_the_work_goes_on_when_the_system_ends_the_processes(processes):
    processes.expect(LEAST_FILES)
    children = multiprocessing.active_children()
    assert len(children) == 2
    for child in children:
        child.kill()
    assert stored(processes.lay_out(SCAN)) == stored(lay_out_scan(SCAN))
