"""A heat map from the model, drawn over a page."""

import numpy as np

from examiner_app.bench.shading import RAMPS, coloured
from examiner_app.case.bench_records import ModelMap
from examiner_app.case.excerpts import packed_map
from examiner_app.case.records import PageSize
from examiner_app.layout.geometry import scaling
from examiner_app.layout.model import Box
from examiner_app.ui.page.raster import ImagePyramid


class HeatMapOverlay(ImagePyramid):
    """The coloured image of an attention map or an evidence map."""

    def __init__(self, values: np.ndarray, page_size: PageSize, about: ModelMap) -> None:
        """`values` is a 2D array from 0 to 1 that covers the whole page. `about` says what the map shows."""
        super().__init__(coloured(values, RAMPS[about.kind]), page_size.width, page_size.height)
        self._values, self._about = values, about

    def for_figure(self, box: Box, opacity: float) -> ModelMap:
        """Return the part of the map in `box`, in the form that a figure stores."""
        to_values = scaling(self._values.shape[1] / self.area.width(), self._values.shape[0] / self.area.height())
        return self._about.changed(values=packed_map(self._values, to_values, box), opacity=opacity)
