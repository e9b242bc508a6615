"""The entry point of the packaged `examiner` and `examiner-gui`. Only the first has a console."""

import multiprocessing
import sys
from pathlib import Path

if __name__ == "__main__":
    multiprocessing.freeze_support()  # a worker process starts here too
    if Path(sys.argv[0]).stem.endswith("-gui"):
        from examiner_app.ui import launch

        sys.exit(launch.main())

    from examiner_app.cli import main as command_line

    sys.exit(command_line.main())
