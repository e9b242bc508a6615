"""Examiner: offline writer identification for forensic document examiners."""

import os

__version__ = "0.1.0"

# onnxruntime reads this when it is first imported, and uploads usage data without it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
