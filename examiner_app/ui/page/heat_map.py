"""A heat map from the model, drawn over a page."""

import numpy as np

from examiner_app.bench.overlay_colours import GRADIENTS, apply_gradient
from examiner_app.case.figures.excerpts import encode_heat_map
from examiner_app.case.records import PageSize
from examiner_app.case.records.bench import StoredHeatMap
from examiner_app.layout.elements import Box
from examiner_app.layout.geometry import scaling_matrix
from examiner_app.ui.page.image_pyramid import ImagePyramid


class HeatMapOverlay(ImagePyramid):
    """The coloured image of an attention map or an evidence map."""

    def __init__(self, values: np.ndarray, page_size: PageSize, about: StoredHeatMap) -> None:
        """`values` is a 2D array from 0 to 1 that covers the whole page. `about` says what the map shows."""
        super().__init__(apply_gradient(values, GRADIENTS[about.kind]), page_size.width, page_size.height)
        self._values, self._about = values, about

    def for_figure(self, box: Box, opacity: float) -> StoredHeatMap:
        """Return the part of the heat map inside the page region `box`, encoded for storage in a report figure."""
        to_values = scaling_matrix(
            self._values.shape[1] / self.area.width(), self._values.shape[0] / self.area.height()
        )
        return self._about.changed(values=encode_heat_map(self._values, to_values, box), opacity=opacity)
