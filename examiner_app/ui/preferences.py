"""What the program remembers between cases. Nothing of any case is kept here, not even its file's name."""

from pathlib import Path

from pydantic import ValidationError
from PySide6.QtCore import QByteArray, QSettings, QStandardPaths

from examiner_app.case.records import Details

_CARRIED_OVER = {"examiner", "laboratory", "address", "logo", "scale", "grades"}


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

    def remember_details(self, details: Details) -> None:
        self.set("details", details.model_dump_json(include=_CARRIED_OVER))

    def usual_details(self) -> dict[str, object]:
        """The examiner, letterhead and scales that a new case starts with."""
        try:
            return Details.model_validate_json(self.text("details", "{}")).model_dump(include=_CARRIED_OVER)
        except ValidationError:
            return {}
