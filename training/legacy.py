"""Brings the parts of a model from an earlier release into today's form, for recalibrating or for further training."""

import base64
from dataclasses import replace

import numpy as np
import onnx

from examiner_app.arrays import unpack_arrays
from examiner_app.engine.card import BACK_END_KEY
from examiner_app.engine.pooling import BackEnd, Projection

from .fitting.projection import principal_axes

OPTIONAL_WEIGHTS = ("vlad",)
"""The prefixes of the weights that a starting model may lack. Format 1 had no NetVLAD heads."""


def with_reference_axes(back_end: BackEnd, network: onnx.ModelProto) -> BackEnd:
    """Upgrade an older model's back end by rotating its projection onto the principal axes of its training writers.

    Model files from before format 3 store those writers' vectors. A newer back end is returned unchanged.
    """
    metadata = {each.key: each.value for each in network.metadata_props}
    cohort = unpack_arrays(base64.b64decode(metadata[BACK_END_KEY])).get("cohort", ())
    if not len(cohort):
        return back_end
    rotation, reference_axes = principal_axes(np.asarray(cohort, np.float32))
    projection = Projection.of(back_end.projection.codes * back_end.projection.steps @ rotation)
    return replace(back_end, projection=projection, reference_axes=reference_axes)
