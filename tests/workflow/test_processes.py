import multiprocessing
import os
import shutil
import signal
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace

import cv2
import pytest

from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.engine.model import Model, shipped_model
from examiner_app.layout.serialization import layouts_to_bytes
from examiner_app.models.runtime import Device
from examiner_app.scans.page import PageMemoryError, ScanError
from examiner_app.scans.read import read_page
from examiner_app.workflow import inference
from examiner_app.workflow import processes as module
from examiner_app.workflow.batch import for_each_file
from examiner_app.workflow.describe import describe_scan, lay_out_scan
from examiner_app.workflow.examine import import_and_examine
from examiner_app.workflow.intake import arrivals
from examiner_app.workflow.processes import MIN_FILES_FOR_WORKERS, WorkerProcesses
from examiner_training.synthetic import write_page

SCAN = cv2.imencode(".png", write_page(1, 1, lines=2).pixels)[1].tobytes()


def stored(layouts):
    return layouts_to_bytes(tuple(layouts))


@pytest.fixture(scope="module")
def model():
    return Model.load(device="cpu", threads=1)


@pytest.fixture
def processes(monkeypatch):
    monkeypatch.setattr(module, "worker_count", lambda: 2)
    with closing(WorkerProcesses()) as made:
        made.allowed = True
        yield made
    assert not multiprocessing.active_children()


@pytest.fixture
def ready(processes):
    processes.expect(MIN_FILES_FOR_WORKERS)
    assert processes._workers[0].pipe.poll(120)
    return processes


def test_a_few_files_start_no_process(processes):
    processes.expect(MIN_FILES_FOR_WORKERS - 1)
    assert stored(processes.lay_out(SCAN)) == stored(lay_out_scan(SCAN)) and not multiprocessing.active_children()


def test_a_program_that_imports_examiner_is_never_run_again(processes):
    processes.allowed = WorkerProcesses().allowed
    processes.expect(10 * MIN_FILES_FOR_WORKERS)
    assert not multiprocessing.active_children()


def test_a_process_finds_what_this_one_does(ready, model, monkeypatch):
    monkeypatch.setattr(module, "lay_out_scan", None)
    here, there = describe_scan(model, SCAN), ready.description(model, read_page(SCAN, 0))
    assert stored(ready.lay_out(SCAN)) == stored(there.pages) == stored(here.pages)
    assert there.output_bytes() == here.output_bytes()
    for profile in (there.profile, ready.profile(model, SCAN)):
        assert profile.vector == pytest.approx(here.profile.vector, abs=1e-5)


def test_a_refusal_keeps_its_words_and_its_kind(ready, monkeypatch):
    with pytest.raises(ScanError) as here:
        list(lay_out_scan(SCAN[:900]))
    with pytest.raises(ScanError) as there:
        ready.lay_out(SCAN[:900])
    assert str(there.value) == str(here.value)

    def starved(scan):
        raise PageMemoryError(0)

    monkeypatch.setattr(module, "lay_out_scan", starved)
    with pytest.raises(PageMemoryError):
        ready.lay_out(SCAN[:900])


@pytest.mark.parametrize("fate", ["deleted", "replaced"])
def test_a_process_never_uses_another_model_than_the_one_loaded(ready, model, tmp_path, fate):
    if fate == "replaced":
        shutil.copy(shipped_model(), tmp_path / "lab.onnx")
    other = replace(model.back_end, mean=model.back_end.mean + 0.01)
    own = replace(model, back_end=other, sha256="0" * 64, path=tmp_path / "lab.onnx")
    expected = describe_scan(own, SCAN).profile.vector
    assert expected != pytest.approx(describe_scan(model, SCAN).profile.vector, abs=1e-3)
    assert ready.profile(own, SCAN).vector == pytest.approx(expected, abs=1e-5)


def test_the_work_goes_on_when_the_system_ends_the_processes(ready):
    (child,) = multiprocessing.active_children()
    child.kill()
    assert stored(ready.lay_out(SCAN)) == stored(lay_out_scan(SCAN))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot suspend a process with a signal")
def test_the_work_goes_on_when_a_process_is_stuck(ready, monkeypatch):
    monkeypatch.setattr(module, "_STALL_SECONDS", 0.2)
    (child,) = multiprocessing.active_children()
    os.kill(child.pid, signal.SIGSTOP)
    assert stored(ready.lay_out(SCAN)) == stored(lay_out_scan(SCAN))
    child.join(10)
    assert not child.is_alive() and stored(ready.lay_out(SCAN)) == stored(lay_out_scan(SCAN))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot suspend a process with a signal")
def test_an_interrupt_does_not_wait_for_a_stuck_process(ready, tmp_path, request):
    # A shell's background job starts with interrupts ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    (child,) = multiprocessing.active_children()
    os.kill(child.pid, signal.SIGSTOP)
    (tmp_path / "scan.png").write_bytes(SCAN)
    threading.Timer(0.5, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    started = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        list(for_each_file([tmp_path / "scan.png"], ready.lay_out, ready.close))
    assert time.monotonic() - started < module._STALL_SECONDS / 2


def test_an_import_uses_them_and_ends_them(ready, model, tmp_path, monkeypatch):
    monkeypatch.setattr(inference, "processes", ready)
    here, lay_out = [], module.lay_out_scan
    monkeypatch.setattr(module, "lay_out_scan", lambda scan: here.append(scan) or lay_out(scan))
    for number in range(3):
        cv2.imwrite(str(tmp_path / f"{number}.png"), write_page(number, 1, lines=2).pixels)
    scans = arrivals([tmp_path])
    with Case.create(tmp_path / "case.examiner") as case:
        assert import_and_examine(Holdings(case), model, scans) == []
        assert [case.contents.model_output(key).words > 4 for key in case.contents.documents] == [True] * 3
    assert len(here) < 3 and not multiprocessing.active_children()


def test_with_a_gpu_they_only_lay_out(ready, model, monkeypatch):
    expected, ran, run = describe_scan(model, SCAN).profile.vector, [], model.runtime.run
    monkeypatch.setattr(model.runtime, "device", Device("cuda", "A stand-in."))
    monkeypatch.setattr(model.runtime, "run", lambda *arguments: ran.append(arguments) or run(*arguments))
    monkeypatch.setattr(module, "lay_out_scan", None)
    assert ready.profile(model, SCAN).vector == pytest.approx(expected, abs=1e-3) and ran


def test_a_process_with_other_code_is_not_used(ready, monkeypatch):
    monkeypatch.setattr(module, "lay_out_scan", lambda scan: ["laid out here"])
    assert ready.lay_out(SCAN) != ["laid out here"]
    monkeypatch.setattr(module, "source_digests", lambda: {"layout": "before the upgrade"})
    assert ready.lay_out(SCAN) == ["laid out here"]
