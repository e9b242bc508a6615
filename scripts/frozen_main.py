"""What both programs in the PyInstaller folder run. They differ in name, and in having a console."""

import multiprocessing
import sys
from pathlib import Path

if __name__ == "__main__":
    multiprocessing.freeze_support()  # before the heavy imports, which a child process must not repeat
    if Path(sys.executable).stem.endswith("-gui"):
        from examiner_app.ui import launch

        sys.exit(launch.main())

    from examiner_app.cli import main as command_line

    sys.exit(command_line.main())
