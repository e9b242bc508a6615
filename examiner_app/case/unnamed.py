"""Cases that have no name yet. They are ordinary case files, kept in one folder until they are saved or discarded."""

from contextlib import suppress
from pathlib import Path

from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.records.base import new_id
from examiner_app.case.store.schema import SUFFIX
from examiner_app.case.store.storage import as_case_errors


def start(folder: Path) -> Case:
    """Create an unnamed case in the folder, creating the folder if necessary."""
    with as_case_errors():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Case.create(folder / f"unnamed-{new_id()}{SUFFIX}")


def is_unnamed(case: Case, folder: Path) -> bool:
    """Return whether a case is one of the unnamed cases in the folder."""
    return case.path.parent == folder.resolve() and case.path.name.startswith("unnamed-")


def give_name(case: Case, path: Path) -> None:
    """Move a case to `path`. The old file is deleted only when the new one is complete."""
    old = case.path
    case.save_as(path)
    if case.path != old:
        with as_case_errors():
            old.unlink(missing_ok=True)


def discard(case: Case) -> None:
    """Close a case and delete its file."""
    case.close()
    with as_case_errors():
        case.path.unlink(missing_ok=True)


def recoverable_cases(folder: Path) -> list[Path]:
    """Return the unnamed cases that hold work and are not open anywhere, newest first. Empty ones are deleted."""
    found = []
    for path in sorted(folder.glob(f"unnamed-*{SUFFIX}"), reverse=True):
        with suppress(CaseError), Case.open(path) as case:
            if case.read_only:
                continue
            if case.contents.holds_work:
                found.append(path)
            else:
                discard(case)
    return found
