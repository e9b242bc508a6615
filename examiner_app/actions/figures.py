"""Making a figure from the current view, and saving images and measurements as files."""

from collections.abc import Callable, Sequence
from pathlib import Path

from examiner_app.actions import files
from examiner_app.actions.context import Context
from examiner_app.actions.forms import CheckListField, ChoiceField, Form, FormField, FormValues, TextField
from examiner_app.case import blind
from examiner_app.case.edits import figure_edits
from examiner_app.case.records.bench import Excerpt, Figure
from examiner_app.report.saving import check_recordable
from examiner_app.workflow.task import Task

PLACEMENTS = {
    "figure": "A figure within the text",
    "plate": "A plate, on a page of its own",
    "none": "Not in the report for now",
}
_MARKS = {
    "measurements": "My measurements",
    "habits": "The program's measurements",
    "map": "The model's overlay",
    "word_boxes": "Word boxes",
}
_TICKED_BY_DEFAULT = ("measurements", "habits")
"""The other marks are on screen by default, so their presence does not mean that they are wanted."""


def add_figure(context: Context, excerpts: Sequence[Excerpt], columns: int = 0) -> str | None:
    """Ask for a caption and add a report figure of these page regions. Return its id, or None on Cancel."""
    session, key = context.session, Figure(excerpts=tuple(excerpts)).id
    marks = [name for name in _MARKS if any(getattr(each, name) for each in excerpts)]
    asked = [*_TICKED_BY_DEFAULT, *(["map"] if context.option("overlay") == "evidence" else [])]
    fields: dict[str, FormField] = {
        "caption": TextField("Caption", lines=2),
        "placement": ChoiceField("In the report", PLACEMENTS),
    }
    if marks:
        ticked = [number for number, name in enumerate(marks) if name in asked]
        fields["marks"] = CheckListField("Show", [_MARKS[name] for name in marks], ticked)

    def save(values: FormValues) -> bool:
        dropped = {name: Excerpt.model_fields[name].default for n, name in enumerate(marks) if n not in values["marks"]}
        chosen = tuple(each.changed(**dropped) for each in excerpts)
        figure = Figure(
            id=key, excerpts=chosen, caption=values["caption"].strip(), placement=values["placement"], columns=columns
        )
        return session.commit(figure_edits.add_figure(session.unredacted, figure))

    note = "The figure is drawn from the original scan with your adjustments. The report states how it was made."
    return key if context.dialogs.show_form(Form("Add the view to the report", fields, "Add", note), save) else None


def save_to_file(context: Context, what: str, ending: str, write: Callable[[Path, Task], object]) -> None:
    """Ask where to save a file, and call `write` with that path in the background.

    `what` names the file in messages. The suggested file name is the name of the case, followed by `ending`.
    """
    session = context.session
    context.save_pending_text()
    blind.check_revealed(session.case.contents)
    check_recordable(session.case)
    beside = files.suggested_path(context, Path(ending).suffix)
    suggestion = beside.with_name(f"{beside.stem} {ending}")
    if path := context.dialogs.choose_save_path(f"Save the {what}", suggestion, suggestion.suffix[1:].upper()):
        session.jobs.work(
            f"Saving the {what}", lambda task: write(path, task), lambda _: context.show_written_file(path), owed=True
        )
