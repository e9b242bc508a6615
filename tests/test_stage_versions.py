"""Stored output is keyed on `STAGE_VERSIONS`. These probes notice a stage whose output changed under the same version.

When one fails, raise that stage's version, and record the figures that the failure prints in stage_probes.json. After a
change of model, only record them, since the model's own hash is part of every key.
"""

import contextlib
import io
import json
from pathlib import Path

import pytest

from examiner_app.cli.main import main
from examiner_app.engine.model import Model, shipped_model
from examiner_app.provenance import STAGE_VERSIONS
from examiner_app.workflow.describe import describe_scan

SAMPLE = shipped_model().with_name("sample")
LETTER = SAMPLE / "questioned" / "Q1 letter.png"


def first_result(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(printed.getvalue())["results"][0]


def layout():
    signed = min((SAMPLE / "signatures" / "questioned").iterdir())
    pages = [first_result("segment", scan)["pages"][0] for scan in (LETTER, signed)]
    return [sum(word["box"][side] for word in page["words"]) for page in pages for side in range(4)]


def description():
    profile = describe_scan(Model.load(device="cpu"), LETTER.read_bytes()).profile
    measures = [*profile.novelty, profile.proportions.slant, profile.proportions.width, profile.suitability.damage]
    return [profile.amount, *measures, *(10 * profile.vector[:4]).tolist()]


def evidence():
    candidates = first_result("identify", "--known", SAMPLE / "known", LETTER, "--device", "cpu")["candidates"]
    return [each[name] for each in candidates for name in ("score", "log10_lr")]


def text():
    words = first_result("read", LETTER, "--device", "cpu")["pages"][0]["words"]
    letters = [letter for word in words for letter in word["letters"]]
    return [len(letters), sum(word["confidence"] for word in words), sum(letter["box"][2] for letter in letters)]


def signatures():
    scans = sorted((SAMPLE / "signatures" / "questioned").iterdir())
    known = SAMPLE / "signatures" / "known"
    return [first_result("signature", "--known", known, scan)["candidates"][0]["score"] for scan in scans[:2]]


@pytest.mark.parametrize("stage", STAGE_VERSIONS)
def test_a_stage_gives_what_was_recorded_for_its_version(stage):
    recorded = json.loads(Path(__file__).with_name("stage_probes.json").read_bytes())
    found = [round(float(each), 3) for each in globals()[stage]()]
    assert found == pytest.approx(recorded[stage][str(STAGE_VERSIONS[stage])], rel=0.004, abs=0.015), found
