"""Edits to figures. Each returns a `Change` for `Case.apply`."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from typing import Any

from examiner_app.case.blind import record_key
from examiner_app.case.edits.summaries import box_text, values_text
from examiner_app.case.errors import CaseError
from examiner_app.case.records import Point
from examiner_app.case.records.bench import MAX_EXCERPTS, Arrow, Excerpt, Figure
from examiner_app.case.records.changes import alter, change
from examiner_app.case.records.contents import Change, Contents, Step


def printed_names(contents: Contents) -> dict[str, str]:
    """Return a title such as "Figure 2" for each figure in the report, by id.

    Figures and plates share one series of numbers. A reviewer's figures, and those that are left out, have none.
    """
    reviewers = {key for each in contents.reviews.values() for key in each.working}
    printed = [e for e in contents.figures.values() if e.placement != "none" and record_key(e) not in reviewers]
    return {each.id: f"{each.placement.capitalize()} {number}" for number, each in enumerate(printed, 1)}


def figure_names(contents: Contents) -> dict[str, str]:
    """Return the title to show for every figure, by id, including those that are not in the report."""
    return dict.fromkeys(contents.figures, "Not in the report") | printed_names(contents)


def next_arrow_number(figure: Figure) -> int:
    """Return the number for the next arrow in a figure: the lowest one, from 1, that fewer than two arrows have.

    Arrows are normally drawn in pairs, with one number marking the same feature in two pieces of writing.
    """
    uses = Counter(arrow.number for excerpt in figure.excerpts for arrow in excerpt.arrows)
    return next(number for number in count(1) if uses[number] < 2)


def _sources(contents: Contents, excerpts: Sequence[Excerpt]) -> str:
    return "; ".join(f"{contents.name(each.document)}, page {each.page + 1}: {box_text(each.box)}" for each in excerpts)


def _edit(contents: Contents, figure: str, action: str, what: str, **fields: Any) -> Change:
    """Set fields of a figure. A note is removed together with the last arrow that has its number."""
    before = contents.figures[figure]
    after = before.changed(**fields)
    after = after.changed(notes={number: note for number in after.numbers if (note := after.notes.get(number))})
    return change(action, f"{figure_names(contents)[figure]}: {what}", Step(before, after))


def _with(figure: Figure, index: int, **fields: Any) -> list[Excerpt]:
    return [each.changed(**fields) if number == index else each for number, each in enumerate(figure.excerpts)]


def add_figure(contents: Contents, figure: Figure) -> Change:
    """Add a figure after the existing ones."""
    summary = ". ".join(filter(None, (figure.caption, _sources(contents, figure.excerpts))))
    return change("Add figure", summary, Step(None, figure))


def remove_figure(contents: Contents, figure: str) -> Change:
    """Remove a figure with its arrows and notes."""
    record = contents.figures[figure]
    return change("Remove figure", f"{figure_names(contents)[figure]}: {record.caption}", Step(record, None))


def describe_figure(contents: Contents, figure: str, **fields: Any) -> Change:
    """Set a figure's caption, enlargement, columns or placement."""
    return _edit(contents, figure, "Edit figure", values_text(fields), **fields)


def swap_figures(contents: Contents, first: str, second: str) -> Change:
    """Exchange the positions of two figures. Each keeps its id."""
    one, other = contents.figures[first], contents.figures[second]
    steps = alter(one, position=other.sort_key), alter(other, position=one.sort_key)
    return change("Reorder figures", " and ".join(figure_names(contents)[each] for each in (first, second)), *steps)


def add_excerpt(contents: Contents, figure: str | None, excerpt: Excerpt) -> Change:
    """Add a region of a page to a report figure. If `figure` is None or has been removed, a new figure is started."""
    if figure is None or figure not in contents.figures:
        return add_figure(contents, Figure(excerpts=(excerpt,)))
    excerpts = contents.figures[figure].excerpts
    if len(excerpts) >= MAX_EXCERPTS:
        raise CaseError(f"A chart holds at most {MAX_EXCERPTS} regions. Start a new chart.")
    return _edit(contents, figure, "Chart region", _sources(contents, [excerpt]), excerpts=(*excerpts, excerpt))


def remove_excerpt(contents: Contents, figure: str, index: int) -> Change:
    """Remove the excerpt at an index. Removing the only excerpt removes the figure."""
    excerpts = list(contents.figures[figure].excerpts)
    gone = excerpts.pop(index)
    if not excerpts:
        return remove_figure(contents, figure)
    return _edit(contents, figure, "Remove region from figure", _sources(contents, [gone]), excerpts=excerpts)


def move_excerpt(contents: Contents, figure: str, index: int, to: int) -> Change:
    """Move the excerpt at one index of a figure to the index `to`."""
    excerpts = list(contents.figures[figure].excerpts)
    excerpts.insert(to, excerpts.pop(index))
    return _edit(contents, figure, "Reorder regions", f"region {index + 1} to place {to + 1}", excerpts=excerpts)


def add_arrow(contents: Contents, figure: str, index: int, number: int, tail: Point, tip: Point) -> Change:
    """Add a numbered arrow to the excerpt at an index. `tail` and `tip` are in the pixels of the page."""
    record = contents.figures[figure]
    arrows = (*record.excerpts[index].arrows, Arrow(number=number, tail=tail, tip=tip))
    what = f"arrow {number} on region {index + 1}, at {tip[0]:.0f}, {tip[1]:.0f}"
    return _edit(contents, figure, "Add arrow", what, excerpts=_with(record, index, arrows=arrows))


def remove_arrow(contents: Contents, figure: str, index: int, arrow: Arrow) -> Change:
    """Remove an arrow from the excerpt at an index."""
    record = contents.figures[figure]
    arrows = [each for each in record.excerpts[index].arrows if each != arrow]
    what = f"arrow {arrow.number} on region {index + 1}"
    return _edit(contents, figure, "Remove arrow", what, excerpts=_with(record, index, arrows=arrows))


def write_note(contents: Contents, figure: str, number: int, note: str) -> Change:
    """Set the note for the arrows that have this number."""
    notes = contents.figures[figure].notes | {number: note}
    return _edit(contents, figure, "Annotate arrow", f"{number}: {note}", notes=notes)
