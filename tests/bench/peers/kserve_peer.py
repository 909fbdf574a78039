"""LeakyRelu through KServe's Python server: kserve_peer.py MODEL PORT"""

import logging
import sys

import kserve
import uvicorn
from leaky_session import leaky_relu


class LeakyRelu(kserve.Model):
    async def predict(self, payload, headers=None):
        y = leaky_relu(payload.inputs[0].as_numpy())
        output = kserve.InferOutput("y", list(y.shape), "FP32")
        output.set_data_from_numpy(y, binary_data=payload.use_binary_outputs)
        return kserve.InferResponse(
            payload.id,
            self.name,
            [output],
            use_binary_outputs=payload.use_binary_outputs,
            requested_outputs=payload.request_outputs,
        )


class LoopbackConfig(uvicorn.Config):
    """KServe has no setting for the address that it listens on."""

    def __init__(self, *arguments, **settings):
        super().__init__(*arguments, **settings | {"host": "127.0.0.1", "access_log": False})


uvicorn.Config = LoopbackConfig
model = LeakyRelu("leaky")
model.ready = True
server = kserve.ModelServer(int(sys.argv[2]), enable_grpc=False, enable_latency_logging=False)
logging.disable(logging.INFO)
server.start([model])
