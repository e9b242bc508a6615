"""The entry point for `python -m examiner_training`, with which torchrun and the window start training."""

import sys

from .cli import main

if __name__ == "__main__":
    sys.exit(main())
