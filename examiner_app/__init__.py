"""Examiner: offline writer identification for forensic document examiners."""

import os

__version__ = "0.1.0"

# onnxruntime reads this when it is first imported, and uploads usage data without it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# NumPy's and OpenCV's idle threads would spin for a tenth of a second after each job, on cores that have other work.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
