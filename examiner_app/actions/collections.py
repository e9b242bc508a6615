"""Making a case search a standing collection."""

from pathlib import Path

from examiner_app.actions import conditions
from examiner_app.actions.action import Action
from examiner_app.actions.context import Context
from examiner_app.case import edits
from examiner_app.case.errors import CaseError
from examiner_app.case.volumes import volumes_of
from examiner_app.text import printable


def search_folder(context: Context, path: Path | None = None) -> None:
    session = context.session
    for folder in [path] if path else context.dialogs.choose_folder("Search a folder of case files"):
        if folder.resolve() == session.case.path.parent:
            raise CaseError("That folder holds this case itself.")
        if not volumes_of(folder):
            raise CaseError(f"{printable(folder.name)} holds no case files.")
        if session.edit(edits.add_collection, folder.resolve()):
            session.examine()


ACTIONS = {"collection-folder": Action("Search a Collection’s Fo&lder…", search_folder, enabled=conditions.editable)}
