"""The ONNX policy, its node and the shipped policies."""
