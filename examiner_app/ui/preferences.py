"""What the program remembers between cases. Nothing of any case is kept here, nor its file's name unless asked."""

import json
import os
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote_to_bytes

from pydantic import TypeAdapter, ValidationError
from PySide6.QtCore import QByteArray, QSettings, QStandardPaths

from examiner_app.case.records import Details, encoded_path

_CARRIED_OVER = {"examiner", "laboratory", "address", "logo", "scale", "grades"}
MOST_RECENT = 8
T = TypeVar("T")


class Preferences:
    def __init__(self, folder: Path | None = None) -> None:
        folder = folder or Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
        self.unnamed_folder = folder / "unnamed cases"
        self.models_folder = folder / "models"
        self.log = folder / "errors.log"
        self._settings = QSettings(str(folder / "preferences.ini"), QSettings.Format.IniFormat)

    def text(self, key: str, default: str = "") -> str:
        return str(self._settings.value(key, default))

    def layout(self, key: str) -> QByteArray:
        value = self._settings.value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    def set(self, key: str, value: str | QByteArray) -> None:
        self._settings.setValue(key, value)

    def value(self, key: str, kind: TypeAdapter[T]) -> T | None:
        """None if there is none, or if it has been spoilt."""
        try:
            return kind.validate_json(self.text(key))
        except ValidationError:
            return None

    def recent_cases(self) -> list[Path] | None:
        """The latest first. None unless a list is to be kept."""
        paths = self.value("recent", TypeAdapter(list[str]))
        return None if paths is None else [Path(os.fsdecode(unquote_to_bytes(each))) for each in paths]

    def keep_recent_cases(self, keep: bool) -> None:
        """Turning it off erases the list."""
        self.set("recent", "[]" if keep else "")

    def note_case(self, path: Path) -> None:
        if (recent := self.recent_cases()) is not None and recent[:1] != [path]:
            paths = list(dict.fromkeys([path, *recent]))[:MOST_RECENT]
            self.set("recent", json.dumps([encoded_path(each) for each in paths]))

    def remember_details(self, details: Details) -> None:
        self.set("details", details.model_dump_json(include=_CARRIED_OVER))

    def usual_details(self) -> dict[str, object]:
        """The examiner, letterhead and scales that a new case starts with."""
        try:
            return Details.model_validate_json(self.text("details", "{}")).model_dump(include=_CARRIED_OVER)
        except ValidationError:
            return {}
