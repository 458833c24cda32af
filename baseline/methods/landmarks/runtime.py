"""Running one TFLite network: with LiteRT, or more slowly with OpenCV where that has no wheel."""

from collections.abc import Callable
from importlib.util import find_spec

import cv2
import numpy as np

from baseline.arrays import Array

Network = Callable[[Array], list[Array]]  # From one input to each output, flattened.


def load_network(content: bytes) -> Network:
    return _with_litert(content) if find_spec("ai_edge_litert") else _with_opencv(content)


def _with_litert(content: bytes) -> Network:
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(model_content=content, num_threads=1)
    interpreter.allocate_tensors()
    source = interpreter.get_input_details()[0]["index"]
    outputs = [output["index"] for output in interpreter.get_output_details()]

    def run(values: Array) -> list[Array]:
        interpreter.set_tensor(source, np.asarray(values[None], np.float32))
        interpreter.invoke()
        return [interpreter.get_tensor(output).ravel() for output in outputs]

    return run


def _with_opencv(content: bytes) -> Network:
    network = cv2.dnn.readNetFromTFLite(np.frombuffer(content, np.uint8))
    outputs = network.getUnconnectedOutLayersNames()

    def run(values: Array) -> list[Array]:
        if values.ndim == 3:
            values = values.transpose(2, 0, 1)  # OpenCV wants a picture's colours first.
        network.setInput(np.ascontiguousarray(values[None], np.float32))
        return [output.flatten() for output in network.forward(outputs)]

    return run
