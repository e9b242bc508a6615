"""Starting the program's window."""

import gc
import os
import signal
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication, QMessageBox

from examiner_app import __version__
from examiner_app.actions import files as case_files
from examiner_app.actions import scans
from examiner_app.case.errors import CaseError
from examiner_app.models.selection import select_models
from examiner_app.ui.error_reporter import ErrorReporter
from examiner_app.ui.preferences import Preferences
from examiner_app.ui.window import MainWindow
from examiner_app.workflow.processes import processes

SWITCH_INTERVAL = 0.0005
"""Python's thread switch interval in seconds.

Every call into Qt releases the interpreter lock, and by default a busy worker would then keep it ten times as long.
"""


def make_application() -> QApplication:
    """Return the Qt application, creating it if necessary."""
    application = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(application, QApplication)
    application.setApplicationName("Examiner")
    application.setDesktopFileName("examiner")
    application.setApplicationVersion(__version__)
    sys.setswitchinterval(SWITCH_INTERVAL)
    # A full garbage collection stops every thread, so the libraries' objects are left out of it.
    if not gc.get_freeze_count():
        gc.freeze()
    return application


def open_window(preferences: Preferences, files: list[Path], sample: bool = False) -> MainWindow:
    """Show and return a new main window, with the sample case if `sample` is true.

    Otherwise open the first case file among `files`, if any, and add the other files as questioned documents.
    """
    window = MainWindow(preferences)
    window.show()
    case = next((each for each in files if case_files.names_a_case(each)), None)
    if sample:
        window.commands.attempt(case_files.open_sample)
    elif case is None or case_files.open_case(window.context, case):
        window.commands.attempt(scans.add_questioned_paths, [each for each in files if each != case])
    return window


def run(files: list[Path], sample: bool = False) -> int:
    """Open the window, run the event loop until it closes, and return the exit status."""
    application, preferences = make_application(), Preferences()
    faults = ErrorReporter(preferences.log)
    faults.watch()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt would ignore Ctrl+C. Everything is already saved.
    try:
        window = open_window(preferences, files, sample)
    except CaseError as error:
        QMessageBox.critical(None, "Examiner", f"Examiner cannot create a case in your data folder. {error}")
        return 1
    except Exception as error:
        faults.report(error)
        application.exec()  # This returns when the error dialog is closed.
        return 1
    window.activateWindow()
    return application.exec()


def main() -> int:
    """Run the `examiner-gui` command, and return its exit status."""
    arguments, processes.allowed = sys.argv[1:], True
    select_models(os.environ)
    return run([Path(each) for each in arguments if each != "--sample"], sample="--sample" in arguments)
