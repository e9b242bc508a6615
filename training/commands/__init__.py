"""The commands of `examiner-train`.

Each module has a one-line `SUMMARY`, `add_arguments(parser)` and `run(options, progress)`. It imports the training
code inside `run`, because torch takes seconds to load and may not be installed, and `--help` must work without it.
All the imports are ordinary statements, so that PyInstaller finds them.
"""

from types import ModuleType

from . import gaps, ink, reader, recalibrate, signature_ink, signatures, sorter, suitability, tables, train, validate

COMMANDS: dict[str, ModuleType] = {
    "train": train,
    "validate": validate,
    "recalibrate": recalibrate,
    "tables": tables,
    "sorter": sorter,
    "suitability": suitability,
    "ink": ink,
    "gaps": gaps,
    "reader": reader,
    "signatures": signatures,
    "signature-ink": signature_ink,
}
