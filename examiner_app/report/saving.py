"""What the report and the exports share: when they are refused, and how they reach the disk."""

from contextlib import suppress
from pathlib import Path

from examiner_app.case.blind import awaiting_view
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case, is_case_file, sha256


def check_export(case: Case, path: Path) -> None:
    """Raises CaseError before any work is spent."""
    if waiting := awaiting_view(case.contents):
        raise CaseError(
            f"Blind mode is on, and {case.contents.name(waiting[0])} has no view recorded yet. "
            "Record a view of each questioned document, or turn blind mode off."
        )
    if not path.parent.is_dir():
        raise CaseError("The folder to write into does not exist.")
    if is_case_file(path):
        raise CaseError("That would overwrite a case file. Choose another name.")
    with suppress(OSError):
        size = path.stat().st_size
        if any(each.size == size for each in case.contents.exhibits.values()) and case.has_original(
            sha256(path.read_bytes())
        ):
            raise CaseError("That would overwrite one of this case's exhibits. Choose another name.")


def save(path: Path, data: bytes) -> None:
    """Written beside the target and then renamed, so that a full disk spoils no earlier report."""
    partial = path.with_name(path.name + ".part")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        raise CaseError(f"The file cannot be written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()
