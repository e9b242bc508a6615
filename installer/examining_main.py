"""What the packaged `examiner` and `examiner-gui` run. They differ in name, and in having a console."""

import multiprocessing
import sys
from pathlib import Path

if __name__ == "__main__":
    multiprocessing.freeze_support()  # where this is one of the processes that read scans
    if Path(sys.argv[0]).stem.endswith("-gui"):
        from examiner_app.ui import launch

        sys.exit(launch.main())

    from examiner_app.cli import main as command_line

    sys.exit(command_line.main())
