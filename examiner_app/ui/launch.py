"""Starting the window."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication, QMessageBox

from examiner_app import __version__
from examiner_app.actions import files as case_files
from examiner_app.actions import scans
from examiner_app.case.errors import CaseError
from examiner_app.case.file import is_case_file
from examiner_app.case.schema import SUFFIX
from examiner_app.ui.faults import Faults
from examiner_app.ui.preferences import Preferences
from examiner_app.ui.window import Window
from examiner_app.workflow.processes import processes

SWITCH_INTERVAL = 0.0005
"""Seconds. A call into Qt gives up Python's lock, and by default a busy worker then keeps it ten times as long."""


def make_application() -> QApplication:
    application = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(application, QApplication)
    application.setApplicationName("Examiner")
    application.setDesktopFileName("examiner")
    application.setApplicationVersion(__version__)
    sys.setswitchinterval(SWITCH_INTERVAL)
    if not gc.get_freeze_count():  # a full collection stops every thread, and need not walk the libraries' objects
        gc.freeze()
    return application


def open_window(preferences: Preferences, files: list[Path], sample: bool = False) -> Window:
    """A case file among `files` is opened, and the others are added to it, or to a new case, as questioned."""
    window = Window(preferences)
    window.show()
    case = next((each for each in files if each.suffix == SUFFIX or is_case_file(each)), None)
    if sample:
        window.commands.attempt(case_files.open_sample)
    elif case is None or case_files.open_case(window, case):
        window.commands.attempt(scans.take_files, [each for each in files if each != case])
    return window


def run(files: list[Path], sample: bool = False) -> int:
    application, preferences = make_application(), Preferences()
    faults = Faults(preferences.log)
    faults.watch()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt would sit on Ctrl+C, and everything is saved already
    try:
        window = open_window(preferences, files, sample)
    except CaseError as error:
        QMessageBox.critical(None, "Examiner", f"Examiner cannot start a case in your data folder. {error}")
        return 1
    except Exception as error:
        faults.report(error)
        application.exec()  # until the dialog is closed
        return 1
    window.activateWindow()
    return application.exec()


def main() -> int:
    arguments, processes.allowed = sys.argv[1:], True
    return run([Path(each) for each in arguments if each != "--sample"], sample="--sample" in arguments)
