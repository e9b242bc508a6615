"""The colours that a page has both on screen and in a figure. Paper is light in either theme."""

import numpy as np

from examiner_app.bench.habits import Habit
from examiner_app.layout.model import Reason

Stops = tuple[tuple[int, int, int, int], ...]

INK = "#14181f"
WORD = "#00a37a"
MASK = "#5b6470"
MEASURE = "#c2410c"
LEFT_OUT = {Reason.PRINT: "#d55e00", Reason.RULING: "#3a9bd5", Reason.NOT_WRITING: "#b566a0", Reason.MASKED: "#8f969f"}
HABIT_COLOURS = {
    Habit.SLANT: ("violet", "#8a2be2"),
    Habit.HEIGHT: ("light blue", "#0891b2"),
    Habit.ASCENDERS: ("pink", "#d81b7a"),
    Habit.DESCENDERS: ("orange", "#d55e00"),
    Habit.WIDTH: ("red", "#b91c1c"),
    Habit.WORD_GAP: ("green", "#15803d"),
    Habit.LINE_GAP: ("brown", "#8f6a00"),
}
"""Each in words, and as it is drawn."""

ATTENTION: Stops = ((255, 236, 130, 0), (255, 214, 70, 130), (250, 140, 40, 220), (215, 35, 60, 255))
EVIDENCE: Stops = ((225, 85, 0, 255), (245, 150, 60, 170), (255, 255, 255, 0), (70, 150, 245, 170), (10, 85, 220, 255))
"""Orange against and blue for, which stay apart for colour-blind eyes."""
RAMPS = {"attention": ATTENTION, "evidence": EVIDENCE}


def coloured(values: np.ndarray, stops: Stops) -> np.ndarray:
    """Values from 0 to 1 as premultiplied RGBA."""
    steps, at = np.linspace(0, 1, 255), np.linspace(0, 1, len(stops))
    table = np.stack([np.interp(steps, at, channel) for channel in zip(*stops, strict=True)], axis=1)
    table[:, :3] *= table[:, 3:] / 255
    packed = np.ascontiguousarray(table.round().astype(np.uint8)).view(np.uint32).ravel()
    return packed[(values * 254 + 0.5).astype(np.uint8)].view(np.uint8).reshape(*values.shape, 4)


def cleaned(labels: np.ndarray) -> np.ndarray:
    """The layout's labels as a picture: handwriting black on white, and what was left out in its reason's colour."""
    names = ["#ffffff", INK, *(LEFT_OUT.get(reason, MASK) for reason in Reason)]
    return np.array([list(bytes.fromhex(name[1:])) for name in names], np.uint8)[labels]


def highlighted(pixels: np.ndarray, values: np.ndarray, stops: Stops, opacity: float) -> np.ndarray:
    """RGB pixels under a map, as under a highlighter: the ink stays dark."""
    colours = coloured(values, stops).astype(np.float32) * (opacity / 255)
    return (pixels * (1 - colours[..., 3:] + colours[..., :3])).astype(np.uint8)
