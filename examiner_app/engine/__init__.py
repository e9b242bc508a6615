"""The model file, its ONNX session, and the description of a document."""
