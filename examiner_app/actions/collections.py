"""The actions that make, fill and search a collection which is kept as a folder of case files."""

from collections.abc import Sequence
from pathlib import Path

from examiner_app.actions import conditions
from examiner_app.actions.action import Action
from examiner_app.actions.context import Context
from examiner_app.actions.forms import Form, LabelField, TableField
from examiner_app.case import edits
from examiner_app.case.collections.volumes import list_volumes
from examiner_app.case.errors import CaseError
from examiner_app.text import counted, printable
from examiner_app.workflow.collecting import collect
from examiner_app.workflow.intake import enrolments
from examiner_app.workflow.task import Task


def search_folder(context: Context, path: Path | None = None) -> None:
    """Add a folder of case files as a collection, and examine again. Without `path`, ask for the folder."""
    session = context.session
    for folder in [path] if path else context.dialogs.choose_folder("Choose a folder of case files to search"):
        if folder.resolve() == session.case.path.parent:
            raise CaseError("That folder contains the open case, so it cannot be searched as a collection.")
        if not list_volumes(folder):
            raise CaseError(f"The folder {printable(folder.name)} contains no case files.")
        if session.edit(edits.add_collection, folder.resolve()):
            session.examine()


def fill(context: Context, folders: Sequence[Path] = ()) -> None:
    """Add writers' scans to a new or an existing collection, in the background.

    `folders` holds one folder of scans for each writer. If it is not given, the examiner is asked for them.
    """
    session, dialogs = context.session, context.dialogs
    folders = folders or dialogs.choose_folder("Choose a folder with one sub-folder for each writer")
    if not all(each.is_dir() for each in folders):
        raise CaseError("Drop folders and not single scans. Each writer takes the name of a folder.")
    chosen = folders and dialogs.choose_folder(
        "Choose the collection's folder, or an empty folder for a new collection"
    )
    if not chosen:
        return
    path = chosen[0].resolve()
    if path == session.case.path.parent or (any(path.glob("[!.]*")) and not list_volumes(path)):
        raise CaseError("That folder holds other files. Choose a collection's folder, or an empty one.")

    def work(task: Task) -> tuple[int, list[tuple[str, str]]]:
        problems = list[tuple[str, str]]()

        def note_copy(new: str, old: str) -> None:
            problems.append(
                (
                    new,
                    f"This is the same writing as {old}. At least one of the two scans is filed under the "
                    "wrong writer.",
                )
            )

        scans = [each for folder in folders for each in enrolments(folder)]
        collection, failures = collect(path, session.wait_for_model(task), scans, task, note_copy)
        problems += [(printable(f"{e.path.parent.name}/{e.path.name}"), e.cause) for e in failures if not e.harmless]
        return collection.writers, problems + [("The collection", each) for each in collection.shortcomings()]

    def show(done: tuple[int, list[tuple[str, str]]]) -> None:
        writers, problems = done
        note = (
            f"The collection {printable(path.name)} now holds {counted(writers, 'writer')}. To search it from a case, "
            "choose Case › Search a Collection’s Folder."
        )
        listed = TableField("Problems", ["File", "Problem"], problems) if problems else LabelField("Problems", "None")
        fields = {"problems": listed}
        dialogs.show_form(Form("The collection is ready", fields, "OK", note, wide=bool(problems)))

    session.jobs.work("Filling the collection", work, show, owed=True)


ACTIONS = {
    "collection-folder": Action("Search a Collection’s Fo&lder…", search_folder, enabled=conditions.editable),
    "collect": Action("Make or Fill a Co&llection…", fill),
}
