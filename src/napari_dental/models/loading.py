"""Loading an ONNX model to predict with."""

from onnxruntime import InferenceSession, SessionOptions


def load_network(model: bytes) -> InferenceSession:
    """On one CPU thread: our views are too small to share, so callers run several at once."""
    options = SessionOptions()
    options.intra_op_num_threads = 1
    return InferenceSession(model, options, ["CPUExecutionProvider"])
