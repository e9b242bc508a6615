"""The colours of what is drawn on a page. Paper is light in either theme, so they do not change with it."""

from examiner_app.bench.shading import ATTENTION, EVIDENCE, INK, LEFT_OUT, MASK, MEASURE, WORD, Stops, cleaned, coloured

__all__ = ["ATTENTION", "EVIDENCE", "INK", "LEFT_OUT", "MASK", "MEASURE", "WORD", "Stops", "cleaned", "coloured"]

CHOSEN = "#d81b7a"
KEEP = "#0b8a6b"
HANDS = ("#0b6e8a", "#8a2be2")
