"""A frozen linear layer that multiplies in 8 bits, forwards as the server does and backwards in the same way.

On a processor with no 16-bit products, that halves the time of training."""

from typing import Any

import onnxruntime
import torch
from onnx import TensorProto
from torch import Tensor, nn

from language.engine.layers import Graph
from language.engine.transformer import session_options

MAGNIFIED = 2.0**16


class Product(Graph):
    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        product = self._in_8_bits("inputs", weight.numpy())
        graph = self._serialised([("inputs", TensorProto.FLOAT, None)], [product])
        options = session_options()
        options.enable_cpu_mem_arena = False  # There is a session for each matrix.
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def __call__(self, inputs: Tensor) -> Tensor:
        return torch.from_numpy(self._session.run(None, {"inputs": inputs.detach().contiguous().numpy()})[0])


class EightBits(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.forwards, self.backwards, self.bias = Product(layer.weight), Product(layer.weight.T), layer.bias

    def forward(self, inputs: Tensor) -> Tensor:
        return _Multiplied.apply(inputs, self) + self.bias


class _Multiplied(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: EightBits) -> Tensor:
        context.layer = layer
        return layer.forwards(inputs)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        # A product takes a token whose values are all under a millionth for zero.
        return context.layer.backwards(gradient * MAGNIFIED) / MAGNIFIED, None
