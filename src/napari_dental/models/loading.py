"""Loading an ONNX model to predict with."""

from onnxruntime import InferenceSession, SessionOptions


def load_network(model: bytes) -> InferenceSession:
    """A session that runs the contents of an ONNX file on one CPU thread.

    Our inputs are too small to share between threads, so callers run several at once.
    """
    options = SessionOptions()
    options.intra_op_num_threads = 1
    return InferenceSession(model, options, providers=["CPUExecutionProvider"])
