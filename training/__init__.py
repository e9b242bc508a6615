"""Training, calibrating and validating the models that Examiner runs."""

import examiner_app  # noqa: F401  (turns telemetry off before onnxruntime loads)
