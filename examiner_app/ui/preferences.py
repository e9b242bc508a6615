"""The settings that are kept between cases. They hold nothing from a case, and its path only if the examiner asks."""

import json
import os
from pathlib import Path
from typing import TypeVar, get_args
from urllib.parse import unquote_to_bytes

from pydantic import TypeAdapter, ValidationError
from PySide6.QtCore import QByteArray, QSettings, QStandardPaths

from examiner_app.case.records import Details, encoded_path
from examiner_app.models.runtime import DeviceChoice

_CARRIED_OVER = {"examiner", "laboratory", "address", "logo", "scale", "grades"}
MAX_RECENT_CASES = 8
T = TypeVar("T")


class Preferences:
    """The user's settings, and the paths of the program's data files. `folder` overrides the default data folder."""

    def __init__(self, folder: Path | None = None) -> None:
        folder = folder or Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
        self.unnamed_folder = folder / "unnamed cases"
        self.models_folder = folder / "models"
        self.keys_folder = folder / "keys"
        self.log = folder / "errors.log"
        self._settings = QSettings(str(folder / "preferences.ini"), QSettings.Format.IniFormat)

    def text(self, key: str, default: str = "") -> str:
        """Return a setting as text."""
        return str(self._settings.value(key, default))

    def path(self, key: str) -> Path | None:
        """Return a setting as a path, or None if it is empty."""
        return Path(text) if (text := self.text(key)) else None

    @property
    def theme(self) -> str:
        """The chosen theme: "light", "dark" or "system"."""
        return self.text("theme", "system")

    @property
    def device(self) -> DeviceChoice:
        """The device on which the examiner chose to run the models, such as "auto" or "cpu"."""
        return next((each for each in get_args(DeviceChoice) if each == self.text("device")), "auto")

    def layout(self, key: str) -> QByteArray:
        """Return a saved Qt geometry or state, which is empty if there is none."""
        value = self._settings.value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    def set(self, key: str, value: str | QByteArray) -> None:
        """Store a setting."""
        self._settings.setValue(key, value)

    def value(self, key: str, kind: TypeAdapter[T]) -> T | None:
        """Return a setting that is stored as JSON, or None if it is missing or not valid."""
        try:
            return kind.validate_json(self.text(key))
        except ValidationError:
            return None

    def recent_cases(self) -> list[Path] | None:
        """Return the recent cases with the latest first, or None if the examiner has not asked for a list."""
        paths = self.value("recent", TypeAdapter(list[str]))
        return None if paths is None else [Path(os.fsdecode(unquote_to_bytes(each))) for each in paths]

    def keep_recent_cases(self, keep: bool) -> None:
        """Start a list of recent cases, or stop keeping one and erase it."""
        self.set("recent", "[]" if keep else "")

    def note_case(self, path: Path) -> None:
        """Put a case first in the list of recent cases, if a list is kept."""
        if (recent := self.recent_cases()) is not None and recent[:1] != [path]:
            paths = list(dict.fromkeys([path, *recent]))[:MAX_RECENT_CASES]
            self.set("recent", json.dumps([encoded_path(each) for each in paths]))

    def remember_details(self, details: Details) -> None:
        """Store the examiner, letterhead and scales for use in new cases."""
        self.set("details", details.model_dump_json(include=_CARRIED_OVER))

    def default_details(self) -> dict[str, object]:
        """Return the examiner, letterhead and scales that a new case starts with, as fields of `Details`."""
        try:
            return Details.model_validate_json(self.text("details", "{}")).model_dump(include=_CARRIED_OVER)
        except ValidationError:
            return {}
