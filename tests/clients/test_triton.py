"""NVIDIA's tritonclient, unmodified. Expected values are NumPy's."""

import asyncio

import numpy as np
import pytest
import tritonclient.http as triton
import tritonclient.http.aio as triton_aio
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

SPECIAL = [np.nan, np.inf, -np.inf, -0.0, 1.5, -3]
ARRAYS = {
    "matrix": np.float32([[0, 1, 3], [1, -1, -2]]),
    "special": np.float32(SPECIAL),
    "fp16": np.float16(SPECIAL),
    "fp64": np.float64([0.1, -1e300]),
    "scalar": np.array(-2, np.float32),
    "empty": np.zeros((2, 0, 3), np.float16),
    "large": np.random.default_rng(0).standard_normal((3, 100_000), np.float32),
}


@pytest.fixture(scope="module")
def client(server):
    with triton.InferenceServerClient(f"127.0.0.1:{server.port}") as connected:
        yield connected


def tensor(name, array, binary=True):
    given = triton.InferInput(name, list(array.shape), np_to_triton_dtype(array.dtype))
    return given.set_data_from_numpy(array, binary_data=binary)


def assert_halved(got, x):
    wanted = np.where(x < 0, x * x.dtype.type(0.5), x)
    np.testing.assert_array_equal(got, wanted, strict=True)
    np.testing.assert_array_equal(np.signbit(got[got == 0]), np.signbit(wanted[wanted == 0]))


def test_health_and_metadata(client):
    assert client.is_server_live() and client.is_server_ready()
    assert client.is_model_ready("mindspore.PReLU") and client.is_model_ready("PReLU", "1")
    assert not client.is_model_ready("Missing") and not client.is_model_ready("PReLU", "2")
    assert "binary_tensor_data" in client.get_server_metadata()["extensions"]
    metadata = client.get_model_metadata("PReLU-fp16")
    assert metadata["name"] == "PReLU-fp16"
    assert metadata["inputs"] == [
        {"name": name, "datatype": "FP16", "shape": [-1]} for name in ("input_x", "weight")
    ]
    assert client.get_model_config("PReLU")["max_batch_size"] == 0
    index = client.get_model_repository_index()
    assert {"name": "circle.LeakyRelu", "version": "1", "state": "READY"} in index


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("kind", ARRAYS)
def test_values_survive(client, kind, binary):
    x = ARRAYS[kind]
    result = client.infer(
        "LeakyRelu",
        [tensor("x", x, binary)],
        outputs=None if binary else [triton.InferRequestedOutput("output", binary_data=False)],
        parameters={"negative_slope": 0.5},
        request_id="7",
    )
    assert result.get_response()["id"] == "7"
    assert_halved(result.as_numpy("output"), x)


@pytest.mark.parametrize("sent", [None, "gzip", "deflate"])
@pytest.mark.parametrize("received", [None, "gzip", "deflate"])
def test_compression(client, sent, received):
    x = ARRAYS["large"]
    result = client.infer(
        "LeakyRelu",
        [tensor("x", x)],
        parameters={"negative_slope": 0.5},
        request_compression_algorithm=sent,
        response_compression_algorithm=received,
    )
    assert_halved(result.as_numpy("output"), x)


def test_binary_and_json_inputs_mix_in_any_order(client):
    inputs = [tensor("weight", np.float32([0.5]), False), tensor("input_x", ARRAYS["matrix"])]
    assert_halved(client.infer("PReLU", inputs).as_numpy("output"), ARRAYS["matrix"])


def test_quantization_travels_as_parameters(client):
    parameters = {"alpha": 0.5, "input.scale": 0.5, "input.zero_point": 128}
    parameters |= {"output.scale": 0.25, "output.zero_point": 100}
    x = np.uint8([120, 128, 130])  # -4, 0 and 1
    result = client.infer("circle.LeakyRelu", [tensor("input", x)], parameters=parameters)
    np.testing.assert_array_equal(result.as_numpy("output"), np.uint8([92, 100, 104]), strict=True)
    assert result.get_response()["parameters"] == {"output.scale": 0.25, "output.zero_point": 100}


@pytest.mark.parametrize(
    ("model", "parameters", "status", "word"),
    [
        ("LeakyRelo", {}, "404", "LeakyRelu"),
        ("LeakyRelu", {"negative_slop": 1}, "400", "negative_slope"),
        ("LeakyRelu-fp16", {}, "400", "FP16"),
        ("PReLU", {}, "400", "weight"),
    ],
)
def test_errors_are_readable(client, model, parameters, status, word):
    with pytest.raises(InferenceServerException) as raised:
        client.infer(
            model,
            [tensor("x", ARRAYS["matrix"])],
            parameters=parameters,
            response_compression_algorithm="gzip",
        )
    assert raised.value.status() == status and word in raised.value.message()


def test_statistics_count_each_request_once(client):
    def counts():
        (entry,) = client.get_inference_statistics("Log1p")["model_stats"]
        return entry["inference_count"], entry["inference_stats"]["fail"]["count"]

    assert counts() == (0, 0)
    client.infer("Log1p", [tensor("x", ARRAYS["matrix"])])
    client.infer("mindspore.Log1p-fp32", [tensor("x", ARRAYS["large"])])
    with pytest.raises(InferenceServerException):
        client.infer("Log1p", [tensor("x", ARRAYS["matrix"])], parameters={"base": 2})
    assert counts() == (2, 1)
    assert "mindspore.Log1p" in [
        m["name"] for m in client.get_inference_statistics()["model_stats"]
    ]


def test_asyncio_client(server):
    async def talk():
        async with triton_aio.InferenceServerClient(f"127.0.0.1:{server.port}") as client:
            assert await client.is_server_ready()
            assert (await client.get_model_metadata("LeakyRelu"))["inputs"][0]["name"] == "x"
            assert await client.get_model_repository_index()
            with pytest.raises(InferenceServerException, match="LeakyRelu"):
                await client.infer("LeakyRelo", [tensor("x", ARRAYS["matrix"])])
            calls = [
                client.infer(
                    "LeakyRelu",
                    [tensor("x", x, binary)],
                    parameters={"negative_slope": 0.5},
                    response_compression_algorithm=coding,
                )
                for binary, coding in ((True, None), (False, None), (True, "gzip"))
                for x in ARRAYS.values()
            ]
            return await asyncio.gather(*calls)

    for result, x in zip(asyncio.run(talk()), 3 * list(ARRAYS.values()), strict=True):
        assert_halved(result.as_numpy("output"), x)
