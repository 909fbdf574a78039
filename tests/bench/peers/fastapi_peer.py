"""LeakyRelu through FastAPI, orjson and onnxruntime: fastapi_peer.py MODEL WORKERS PORT"""

import sys

import numpy as np
import orjson
import uvicorn
from fastapi import FastAPI, Request, Response
from leaky_session import leaky_relu

app = FastAPI()


@app.post("/json")
async def run_json(request: Request):
    given = orjson.loads(await request.body())["inputs"][0]
    y = leaky_relu(np.array(given["data"], np.float32))
    reply = {"outputs": [{"datatype": "FP32", "shape": given["shape"], "data": y}]}
    return Response(orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY))


@app.post("/binary")
async def run_binary(request: Request):
    return Response(leaky_relu(np.frombuffer(await request.body(), np.float32)).data.cast("B"))


if __name__ == "__main__":
    workers, port = map(int, sys.argv[2:])
    uvicorn.run("fastapi_peer:app", port=port, workers=workers, access_log=False, log_level="error")
