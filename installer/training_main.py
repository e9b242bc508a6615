"""The entry point of the packaged `examiner-train`."""

import multiprocessing
import sys

if __name__ == "__main__":
    multiprocessing.freeze_support()  # before the heavy imports, which a loader process must not repeat
    from examiner_training.cli import main

    sys.exit(main())
