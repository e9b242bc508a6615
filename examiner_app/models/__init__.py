"""Loading, checking, choosing and running the ONNX model files."""
