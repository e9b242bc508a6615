"""The colours of marks on a page. Paper is light in both themes, so these colours do not depend on the theme."""

from examiner_app.bench.overlay_colours import (
    ATTENTION_GRADIENT,
    EVIDENCE_GRADIENT,
    EXCLUSION_COLOURS,
    INK,
    MASK,
    MEASURE,
    WORD,
    GradientStops,
    apply_gradient,
    colour_pixel_labels,
)

__all__ = [
    "ATTENTION_GRADIENT",
    "EVIDENCE_GRADIENT",
    "EXCLUSION_COLOURS",
    "INK",
    "MASK",
    "MEASURE",
    "WORD",
    "GradientStops",
    "apply_gradient",
    "colour_pixel_labels",
]

CHOSEN = "#d81b7a"
KEEP = "#0b8a6b"
HANDS = ("#0b6e8a", "#8a2be2")
