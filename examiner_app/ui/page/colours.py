"""The colours of marks on a page. Paper is light in both themes, so these colours do not depend on the theme."""

from examiner_app.bench.shading import ATTENTION, EVIDENCE, INK, LEFT_OUT, MASK, MEASURE, WORD, Stops, cleaned, coloured

__all__ = ["ATTENTION", "EVIDENCE", "INK", "LEFT_OUT", "MASK", "MEASURE", "WORD", "Stops", "cleaned", "coloured"]

CHOSEN = "#d81b7a"
KEEP = "#0b8a6b"
HANDS = ("#0b6e8a", "#8a2be2")
