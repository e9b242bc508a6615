"""Cases that have no name yet. They are case files like any other, kept in one folder until saved or discarded."""

from contextlib import suppress
from pathlib import Path

from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.records import new_id
from examiner_app.case.schema import SUFFIX
from examiner_app.case.storage import plain_errors


def start(folder: Path) -> Case:
    with plain_errors():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Case.create(folder / f"unnamed-{new_id()}{SUFFIX}")


def is_unnamed(case: Case, folder: Path) -> bool:
    return case.path.parent == folder.resolve() and case.path.name.startswith("unnamed-")


def give_name(case: Case, path: Path) -> None:
    """Move the case to `path`. The old file goes only once the new one is whole."""
    old = case.path
    case.save_as(path)
    if case.path != old:
        with plain_errors():
            old.unlink(missing_ok=True)


def discard(case: Case) -> None:
    case.close()
    with plain_errors():
        case.path.unlink(missing_ok=True)


def abandoned(folder: Path) -> list[Path]:
    """Unnamed cases that hold work and that no running program has open, newest first. Empty ones are cleared away."""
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
