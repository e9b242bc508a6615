"""Makes, calibrates and validates the models that Examiner runs."""

import examiner_app  # noqa: F401  (turns telemetry off before onnxruntime loads)
