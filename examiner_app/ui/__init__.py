"""The main window and its dialogs, built with Qt."""
