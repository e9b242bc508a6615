"""Take the README's picture of the sample case: python scripts/screenshot.py docs/screenshot.png"""

import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from examiner_app.ui import launch
from examiner_app.ui.preferences import Preferences
from examiner_app.ui.window import MainWindow


def wait_until_settled(window: MainWindow) -> None:
    """Run the event loop until the window has finished all its background work."""
    loop, timer = QEventLoop(), QTimer(interval=300)
    timer.timeout.connect(lambda: loop.quit() if window.session.settled else None)
    timer.start()
    loop.exec()
    timer.stop()


def main() -> None:
    """Open the sample case, and save a picture of the window to the path on the command line."""
    application = launch.make_application()
    with tempfile.TemporaryDirectory() as folder:
        window = launch.open_window(Preferences(Path(folder)), [], sample=True)
        window.set_theme("light")
        window.resize(1440, 900)
        wait_until_settled(window)
        window.candidates.list.setCurrentRow(0)
        window.page_workspace.fit(width=True)
        wait_until_settled(window)
        window.grab().save(sys.argv[1])
        window.close()
    application.quit()


if __name__ == "__main__":
    main()
