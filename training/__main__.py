"""`python -m examiner_training`, which is how torchrun and the window start training."""

import sys

from .cli import main

if __name__ == "__main__":
    sys.exit(main())
