"""The choice of a device, with stand-ins for GPUs, and the real WebGPU code on a Vulkan device in software."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import cv2
import onnx
import onnxruntime
import pytest

from examiner_app.engine.describe import describe, describe_crops
from examiner_app.engine.model import Model, ModelError
from examiner_app.models import runtime, sessions
from examiner_app.models.files import packaged_network
from examiner_app.models.float_graph import without_quantization
from examiner_app.workflow.describe import describe_scan
from examiner_app.workflow.self_check import TOLERANCE, run_example
from examiner_training.synthetic import write_page

VULKAN = Path(__file__).resolve().parents[1] / "build" / "vulkan"


@pytest.fixture(scope="module")
def on_cpu():
    return Model.load(device="cpu")


@pytest.fixture(scope="module")
def described(on_cpu):
    return describe_scan(on_cpu, cv2.imencode(".png", write_page(1, 1, lines=3).pixels)[1].tobytes())


class PretendGpu:
    """Runs a GPU's form of the network on the CPU. Each run takes `seconds` on the test's clock."""

    def __init__(self, seconds=0.0, error=1.0):
        self.seconds, self.error, self.broken, self.shapes = seconds, error, False, set()

    def run(self, names, feed):
        if self.broken:
            raise RuntimeError(f"call.cc:154 {'std::conditional_t<THRW> ' * 20} CUDA failure 2: out of memory ; GPU=0")
        self.clock.now += self.seconds
        self.shapes.add(feed["items"].shape)
        return [each * self.error for each in self.session.run(names, feed)]


@pytest.fixture
def load(monkeypatch):
    """Load the model on a computer that has the given stand-ins for GPUs."""
    clock = SimpleNamespace(now=0.0)

    def tick():
        clock.now += 1e-3
        return clock.now

    def loading(device="auto", **gpus):
        def check_present(gpu, allow_software):
            if gpu not in gpus:
                raise sessions.GpuUnavailableError("It is absent.")

        def open_on_gpu(model, gpu):
            gpus[gpu].session, gpus[gpu].clock = sessions.open_on_cpu(model, 0), clock
            return gpus[gpu]

        monkeypatch.setattr(sessions, "check_present", check_present)
        monkeypatch.setattr(sessions, "open_on_gpu", open_on_gpu)
        return Model.load(device=device)

    monkeypatch.setattr(runtime, "_preferred", "auto")
    monkeypatch.setattr(runtime, "time", SimpleNamespace(perf_counter=tick))
    return loading


def test_the_fastest_device_that_is_right_is_taken(load):
    assert load(cuda=PretendGpu(0.01), webgpu=PretendGpu(0.001)).device.name == "webgpu"
    assert load(cuda=PretendGpu(0.01), webgpu=PretendGpu(0.001, error=1.2)).device.name == "cuda"
    slow = load(webgpu=PretendGpu(10)).device
    assert slow.name == "cpu" and "faster" in slow.reason


def test_a_gpu_that_is_named_is_used_although_it_is_slow_but_not_if_it_is_wrong(load):
    assert load("webgpu", webgpu=PretendGpu(10)).device.name == "webgpu"
    with pytest.raises(ModelError, match=r"WebGPU was asked for.*wrong results"):
        load("webgpu", webgpu=PretendGpu(error=float("nan")))
    with pytest.raises(ModelError, match="CUDA was asked for"):
        load("cuda")


def test_a_preferred_gpu_that_is_gone_leaves_the_cpu(load):
    runtime.set_default_device("cuda")
    assert load().device == runtime.Device("cpu", "It is absent.")


def test_a_cuda_session_that_came_up_on_the_cpu_is_not_believed(monkeypatch):
    opened = sessions._open
    monkeypatch.setattr(sessions, "_load_cuda", lambda: None)
    monkeypatch.setattr(sessions, "_open", lambda model, options, providers: opened(model, options, [sessions.CPU]))
    with pytest.raises(sessions.GpuUnavailableError, match="cuDNN"):
        sessions.open_on_gpu(packaged_network("gaps.onnx"), "cuda")


@pytest.mark.parametrize(("kind", "vendor"), [("CPU", 0x1022), ("GPU", 0x1414)])
def test_a_gpu_in_software_is_only_used_when_it_is_named(monkeypatch, kind, vendor):
    hardware = SimpleNamespace(type=getattr(onnxruntime.OrtHardwareDeviceType, kind), vendor_id=vendor)
    monkeypatch.setattr(sessions, "_webgpu_devices", lambda: [SimpleNamespace(device=hardware)])
    sessions.check_present("webgpu", allow_software=True)
    with pytest.raises(sessions.GpuUnavailableError):
        sessions.check_present("webgpu", allow_software=False)


def test_work_goes_on_on_the_cpu_when_the_gpu_fails(load, described):
    loaded = load(cuda=(gpu := PretendGpu()))
    assert describe(loaded, described.pages).profile.vector == pytest.approx(described.profile.vector, abs=2e-3)
    assert loaded.device.name == "cuda"
    gpu.broken = True
    assert describe(loaded, described.pages).profile.vector == pytest.approx(described.profile.vector, abs=2e-3)
    assert loaded.device.name == "cpu" and loaded.device.reason.endswith("CPU: CUDA failure 2: out of memory")


def test_on_a_gpu_every_batch_has_one_shape(load, described):
    loaded, (page,) = load(cuda=(gpu := PretendGpu())), described.pages
    for crops in (described.crops[0][:1], described.crops[0]):
        describe_crops(loaded, [(page, crops)])
    assert len(gpu.shapes) == 1


def test_the_form_of_the_network_that_a_gpu_gets_gives_the_same_scores(load, on_cpu):
    expected, found = run_example(on_cpu).scores, run_example(load("cuda", cuda=PretendGpu())).scores
    assert found != expected and found == pytest.approx(expected, abs=TOLERANCE)


@pytest.mark.parametrize("name", ["grn-compact.onnx", "reader.onnx"])
def test_a_gpu_gets_no_quantization_node(name):
    def quantizes(data):
        return any("uantize" in node.op_type for node in onnx.load_from_string(data).graph.node)

    assert quantizes(packaged_network(name)) and not quantizes(without_quantization(packaged_network(name)))


def test_a_real_gpu_gives_the_same_scores(on_cpu):
    if not (loaded := Model.load()).device.is_gpu:
        pytest.skip(f"needs a GPU: {loaded.device.reason}")
    found = run_example(loaded).scores
    assert loaded.device.is_gpu and found == pytest.approx(run_example(on_cpu).scores, abs=TOLERANCE)


ON_WEBGPU = """
import json, sys
from examiner_app.engine.model import Model
from examiner_app.models import shared_batches
from examiner_app.workflow.batch import for_each_file
from examiner_app.workflow.describe import describe_scan
from pathlib import Path

shared_batches._MAX_ITEMS, shared_batches._MAX_PAGES = 6, 2  # A GPU in software is slow.
def scores(model):
    first, *others = for_each_file(list(map(Path, sys.argv[1:])), lambda data: describe_scan(model, data).profile)
    return {"device": model.device.name, "scores": [float(first.vector @ each.vector) for each in others]}

found = [scores(Model.load()), scores(model := Model.load(device="webgpu"))]
run, allowed = model.runtime._session.run, iter(range(1))
model.runtime._session.run = lambda *arguments: (next(allowed), run(*arguments))[1]
print(json.dumps([*found, scores(model)]))
"""


@pytest.mark.skipif(not VULKAN.is_dir(), reason="needs the Vulkan device in software that .ci/run installs")
def test_webgpu_gives_the_scores_of_the_cpu_in_shared_batches_and_after_a_failure_in_mid_job(tmp_path):
    (tmp_path / "libvulkan.so.1").symlink_to(VULKAN / "lib" / "libvulkan.so.1")
    (driver,) = VULKAN.glob("share/vulkan/icd.d/lvp_icd*.json")
    vulkan = {"VK_ICD_FILENAMES": driver, "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1", "LD_LIBRARY_PATH": tmp_path}
    scans = [tmp_path / f"{number}.png" for number in range(3)]
    for number, scan in enumerate(scans):
        cv2.imwrite(str(scan), write_page(number // 2, number, words=7).pixels)
    command = [sys.executable, "-c", ON_WEBGPU, *scans]
    answers = json.loads(subprocess.run(command, env=os.environ | vulkan, capture_output=True, check=True).stdout)
    assert [each["device"] for each in answers] == ["cpu", "webgpu", "cpu"]
    assert all(each["scores"] == pytest.approx(answers[0]["scores"], abs=TOLERANCE) for each in answers[1:])
