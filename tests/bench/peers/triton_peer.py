"""LeakyRelu through Triton, as PyTriton ships it: triton_peer.py MODEL PORT"""

import sys

import numpy as np
from leaky_session import leaky_relu
from pytriton.model_config import ModelConfig, Tensor
from pytriton.triton import Triton, TritonConfig


def infer(requests):
    return [{"y": leaky_relu(request["x"])} for request in requests]


config = TritonConfig(
    http_address="127.0.0.1", http_port=int(sys.argv[2]), allow_grpc=False, allow_metrics=False
)
with Triton(config=config) as triton:
    triton.bind(
        "leaky",
        infer,
        inputs=[Tensor((-1,), np.float32, "x")],
        outputs=[Tensor((-1,), np.float32, "y")],
        config=ModelConfig(batching=False),
    )
    triton.serve()
