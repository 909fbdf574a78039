"""KServe's REST client, unmodified. Expected values are NumPy's."""

import asyncio

import httpx
import numpy as np
import pytest
from kserve import InferenceRESTClient, InferInput, InferRequest, RESTConfig
from kserve.utils.numpy_codec import from_np_dtype


def call(server, method, *arguments, **keywords):
    async def talk():
        client = InferenceRESTClient(RESTConfig(protocol="v2", retries=0))
        try:
            return await getattr(client, method)(server.url, *arguments, **keywords)
        finally:
            await client.close()

    return asyncio.run(talk())


def infer(server, model, name, x, binary, parameters, own=None):
    given = InferInput(name, list(x.shape), from_np_dtype(x.dtype), parameters=own)
    given.set_data_from_numpy(x, binary_data=binary)
    request = InferRequest(model, [given], request_id="9", parameters=parameters)
    return call(server, "infer", request, model_name=model)


def test_health(server):
    assert call(server, "is_server_live") and call(server, "is_server_ready")
    assert call(server, "is_model_ready", "PReLU")


@pytest.mark.parametrize("binary_reply", [False, True])
@pytest.mark.parametrize(
    ("x", "binary"),
    [
        (np.float32([[0, 1, 3], [1, -1, -2]]), False),
        (np.float32([np.nan, np.inf, -np.inf, -1]), True),
        (np.float16([np.nan, 0.1, -1]), True),
        (np.array(-2, np.float32), False),
        (np.array(-2, np.float32), True),
        (np.zeros((0, 3), np.float32), False),
        (np.zeros((0, 3), np.float32), True),
    ],
)
def test_values_survive(server, x, binary, binary_reply):
    parameters = {"negative_slope": 0.5, "binary_data_output": binary_reply}
    response = infer(server, "LeakyRelu", "x", x, binary, parameters)
    assert (response.id, response.model_name) == ("9", "LeakyRelu")
    wanted = np.where(x < 0, x * x.dtype.type(0.5), x)
    np.testing.assert_array_equal(response.outputs[0].as_numpy(), wanted, strict=True)


def test_a_tensor_carries_its_own_quantization(server):
    parameters = {"alpha": 0.5, "output.scale": 0.25, "output.zero_point": 100}
    own = {"scale": 0.5, "zero_point": 128}
    x = np.uint8([120, 128, 130])  # -4, 0 and 1
    response = infer(server, "circle.LeakyRelu", "input", x, True, parameters, own)
    assert response.outputs[0].as_numpy().tolist() == [92, 100, 104]


def test_errors_are_readable(server):
    with pytest.raises(httpx.HTTPStatusError, match="negative_slope"):
        infer(server, "LeakyRelu", "x", np.float32([1]), False, {"negative_slop": 1})
    with pytest.raises(httpx.HTTPStatusError, match="element 1 .*null"):
        infer(server, "LeakyRelu", "x", np.float32([1, np.nan]), False, {})
