"""Making a figure of what is in view, and writing pictures and measurements out."""

from collections.abc import Callable, Sequence
from pathlib import Path

from examiner_app.actions import files
from examiner_app.actions.context import Context
from examiner_app.actions.forms import Choice, Field, Form, Several, Text, Values
from examiner_app.case import blind, figure_edits
from examiner_app.case.bench_records import Excerpt, Figure
from examiner_app.report.saving import check_recordable
from examiner_app.workflow.task import Task

PLACEMENTS = {"figure": "A figure among the text", "plate": "A plate, on a page of its own", "none": "Left out for now"}
_MARKS = {
    "measurements": "My measurements",
    "habits": "The program's measurements",
    "map": "The model's overlay",
    "word_boxes": "Word boxes",
}
_UNASKED = ("measurements", "habits")
"""The others are on screen from the start, so their being there says nothing of what is wanted."""


def add_figure(context: Context, excerpts: Sequence[Excerpt], columns: int = 0) -> str | None:
    """Gives the new figure's id, unless it is cancelled."""
    session, key = context.session, Figure(excerpts=tuple(excerpts)).id
    marks = [name for name in _MARKS if any(getattr(each, name) for each in excerpts)]
    asked = [*_UNASKED, *(["map"] if context.option("overlay") == "evidence" else [])]
    fields: dict[str, Field] = {"caption": Text("Caption", lines=2), "placement": Choice("In the report", PLACEMENTS)}
    if marks:
        ticked = [number for number, name in enumerate(marks) if name in asked]
        fields["marks"] = Several("Show", [_MARKS[name] for name in marks], ticked)

    def save(values: Values) -> bool:
        dropped = {name: Excerpt.model_fields[name].default for n, name in enumerate(marks) if n not in values["marks"]}
        chosen = tuple(each.changed(**dropped) for each in excerpts)
        figure = Figure(
            id=key, excerpts=chosen, caption=values["caption"].strip(), placement=values["placement"], columns=columns
        )
        return session.commit(figure_edits.add_figure(session.contents, figure))

    note = "It is drawn afresh from the original, with your adjustments, and says how it was made."
    return key if context.dialogs.fill_in(Form("Add the view to the report", fields, "Add", note), save) else None


def write_out(context: Context, what: str, ending: str, write: Callable[[Path, Task], object]) -> None:
    """`ending` follows the case's name in the file's."""
    session = context.session
    context.save_typing()
    blind.check_revealed(session.case.contents)
    check_recordable(session.case)
    beside = files.suggested_path(context, Path(ending).suffix)
    suggestion = beside.with_name(f"{beside.stem} {ending}")
    if path := context.dialogs.choose_target(f"Save the {what}", suggestion, suggestion.suffix[1:].upper()):
        session.jobs.work(
            f"Saving the {what}", lambda task: write(path, task), lambda _: context.say_written(path), owed=True
        )
