"""A laboratory's model of format 2, as commit 3e093cb wrote it, must keep ranking and be open to recalibration."""

import io
from pathlib import Path

import onnx
import pytest
from PIL import Image

from examiner_app.engine.model import Model
from examiner_app.evidence.ranking import KnownWriters
from examiner_app.workflow.describe import describe_scan
from examiner_training.legacy import with_reference_axes
from examiner_training.synthetic import write_page

PATH = Path(__file__).with_name("format-2.onnx")


def profile(model, writer, seed):
    Image.fromarray(write_page(writer, seed, lines=3, width=1400).pixels).save(file := io.BytesIO(), "PNG")
    return describe_scan(model, file.getvalue()).profile


def test_it_ranks_and_says_that_its_ratios_wait_for_a_recalibration():
    model = Model.load(PATH, "cpu")
    known = {str(writer): {"a": profile(model, writer, writer)} for writer in range(3)}
    first = KnownWriters(known, model.card.scope).rank(profile(model, 1, 9)).candidates[0]
    assert (first.writer, first.log10_lr, model.card.format) == ("1", None, 2)
    assert "recalibrated" in model.card.limits[0] and not model.card.normalizes


def test_recalibrating_orders_its_axes_by_its_cohort_and_keeps_all_distances():
    before = Model.load(PATH, "cpu").back_end
    after = with_reference_axes(before, onnx.load(PATH))
    old, new = (each.projection.codes[:400] * each.projection.steps for each in (before, after))
    assert (before.reference_axes, bool(after.reference_axes)) == (0, True)
    assert (new**2).sum(1).mean() == pytest.approx((old**2).sum(1).mean(), rel=0.05)
