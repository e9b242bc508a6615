"""One of the model's overlays on a page."""

import numpy as np

from examiner_app.bench.shading import RAMPS, coloured
from examiner_app.case.bench_records import ModelMap
from examiner_app.case.excerpts import packed_map
from examiner_app.case.records import PageSize
from examiner_app.layout.geometry import scaling
from examiner_app.layout.model import Box
from examiner_app.ui.page.raster import Raster


class Shading(Raster):
    def __init__(self, values: np.ndarray, page_size: PageSize, about: ModelMap) -> None:
        """`values` run from 0 to 1, and cover the page."""
        super().__init__(coloured(values, RAMPS[about.kind]), page_size.width, page_size.height)
        self._values, self._about = values, about

    def kept(self, box: Box, opacity: float) -> ModelMap:
        """As a figure keeps it."""
        to_values = scaling(self._values.shape[1] / self.area.width(), self._values.shape[0] / self.area.height())
        return self._about.changed(values=packed_map(self._values, to_values, box), opacity=opacity)
