"""The drop-down list that the Letters workspace uses to choose a writer or a document."""

from collections.abc import Mapping

from PySide6.QtWidgets import QComboBox


class KeyedComboBox(QComboBox):
    """A drop-down list of names whose current data is the chosen name's key. Long names do not widen it."""

    def __init__(self, accessible_name: str) -> None:
        super().__init__(minimumContentsLength=8)
        self.setAccessibleName(accessible_name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)

    def show_names(self, names: Mapping[str, str], chosen: str | None) -> None:
        """Replace the list with these names, which are given by key, and select the key `chosen`."""
        self.clear()
        for key, name in names.items():
            self.addItem(name, key)
        self.setCurrentIndex(self.findData(chosen))
