"""The action that makes a case search a collection which is kept as a folder of case files."""

from pathlib import Path

from examiner_app.actions import conditions
from examiner_app.actions.action import Action
from examiner_app.actions.context import Context
from examiner_app.case import edits
from examiner_app.case.collections.volumes import list_volumes
from examiner_app.case.errors import CaseError
from examiner_app.text import printable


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


ACTIONS = {"collection-folder": Action("Search a Collection’s Fo&lder…", search_folder, enabled=conditions.editable)}
