"""The colours of the overlays on a page, on screen and in figures. They assume light paper in both themes."""

import numpy as np

from examiner_app.bench.habits import Habit
from examiner_app.layout.elements import ExclusionReason

GradientStops = tuple[tuple[int, int, int, int], ...]
"""The RGBA colours of a gradient, evenly spaced from the value 0 to the value 1."""

INK = "#14181f"
"""The colour of handwriting on the cleaned page."""
WORD = "#00a37a"
"""The colour of word boxes."""
MASK = "#5b6470"
"""The colour of masked areas."""
MEASURE = "#c2410c"
"""The colour of the examiner's own measurements."""
EXCLUSION_COLOURS = {
    ExclusionReason.PRINT: "#d55e00",
    ExclusionReason.RULING: "#3a9bd5",
    ExclusionReason.NOT_WRITING: "#b566a0",
    ExclusionReason.MASKED: "#8f969f",
}
"""The colour of excluded ink, by the reason for excluding it."""
HABIT_COLOURS = {
    Habit.SLANT: ("violet", "#8a2be2"),
    Habit.HEIGHT: ("light blue", "#0891b2"),
    Habit.ASCENDERS: ("pink", "#d81b7a"),
    Habit.DESCENDERS: ("orange", "#d55e00"),
    Habit.WIDTH: ("red", "#b91c1c"),
    Habit.WORD_GAP: ("green", "#15803d"),
    Habit.LINE_GAP: ("brown", "#8f6a00"),
}
"""For each habit, the name of its colour for use in text, and the colour itself."""

ATTENTION_GRADIENT: GradientStops = ((255, 236, 130, 0), (255, 214, 70, 130), (250, 140, 40, 220), (215, 35, 60, 255))
"""The gradient that shows how much each stroke counts in the score."""
EVIDENCE_GRADIENT: GradientStops = (
    (225, 85, 0, 255),
    (245, 150, 60, 170),
    (255, 255, 255, 0),
    (70, 150, 245, 170),
    (10, 85, 220, 255),
)
"""Orange counts against a writer and blue counts for the writer. Colour-blind people can tell the two apart."""
GRADIENTS = {"attention": ATTENTION_GRADIENT, "evidence": EVIDENCE_GRADIENT}


def apply_gradient(values: np.ndarray, stops: GradientStops) -> np.ndarray:
    """Map values from 0 to 1 through a gradient, and return premultiplied uint8 RGBA along a new last axis."""
    steps, at = np.linspace(0, 1, 255), np.linspace(0, 1, len(stops))
    table = np.stack([np.interp(steps, at, channel) for channel in zip(*stops, strict=True)], axis=1)
    table[:, :3] *= table[:, 3:] / 255
    packed = np.ascontiguousarray(table.round().astype(np.uint8)).view(np.uint32).ravel()
    return packed[(values * 254 + 0.5).astype(np.uint8)].view(np.uint8).reshape(*values.shape, 4)


def colour_pixel_labels(labels: np.ndarray) -> np.ndarray:
    """Return an RGB picture of a page's pixel labels: handwriting in black, and excluded ink in its reason's colour."""
    names = ["#ffffff", INK, *(EXCLUSION_COLOURS.get(reason, MASK) for reason in ExclusionReason)]
    return np.array([list(bytes.fromhex(name[1:])) for name in names], np.uint8)[labels]


def overlay_heat_map(pixels: np.ndarray, values: np.ndarray, stops: GradientStops, opacity: float) -> np.ndarray:
    """Return RGB pixels tinted by a map of values from 0 to 1, as by a highlighter, so that the ink stays dark."""
    colours = apply_gradient(values, stops).astype(np.float32) * (opacity / 255)
    return (pixels * (1 - colours[..., 3:] + colours[..., :3])).astype(np.uint8)
